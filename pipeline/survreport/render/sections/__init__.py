"""A builder for each section: it reads the facts, and yields blocks. study/report.py gives their order."""

from collections.abc import Callable

from survreport.render.document import Blocks
from survreport.render.facts import Facts
from survreport.render.page_one.analyses import plan_summary
from survreport.render.page_one.answer import answer
from survreport.render.page_one.failed_checks import failed_checks
from survreport.render.page_one.figure import main_figure
from survreport.render.sections.analyses import analyses
from survreport.render.sections.changes import changes
from survreport.render.sections.checklist import checklist
from survreport.render.sections.checks import checks
from survreport.render.sections.decisions import decisions
from survreport.render.sections.details import details
from survreport.render.sections.disclosure import disclosure
from survreport.render.sections.discussion import discussion
from survreport.render.sections.extrapolation import extrapolation
from survreport.render.sections.further import further
from survreport.render.sections.main_table import main_table
from survreport.render.sections.methods import methods
from survreport.render.sections.model import model
from survreport.render.sections.monitoring import monitoring
from survreport.render.sections.multistate import multistate
from survreport.render.sections.prediction import prediction
from survreport.render.sections.preliminary import preliminary
from survreport.render.sections.provenance import provenance
from survreport.render.sections.strategy import strategy
from survreport.render.sections.study import study

BUILDERS: dict[str, Callable[[Facts], Blocks]] = {
    "answer": answer,
    "plan_summary": plan_summary,
    "failed_checks": failed_checks,
    "main_figure": main_figure,
    "changes": changes,
    "monitoring": monitoring,
    "study": study,
    "preliminary": preliminary,
    "strategy": strategy,
    "main_table": main_table,
    "model": model,
    "prediction": prediction,
    "checks": checks,
    "further": further,
    "extrapolation": extrapolation,
    "multistate": multistate,
    "analyses": analyses,
    "discussion": discussion,
    "methods": methods,
    "decisions": decisions,
    "details": details,
    "checklist": checklist,
    "provenance": provenance,
    "disclosure": disclosure,
}
