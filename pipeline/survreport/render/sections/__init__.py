"""A builder for each section: it reads the facts, and yields blocks. study/report.py gives their order."""

from collections.abc import Callable

from survreport.render.document import Blocks
from survreport.render.facts import Facts
from survreport.render.sections.checks import checks
from survreport.render.sections.decisions import decisions
from survreport.render.sections.discussion import discussion
from survreport.render.sections.further import further
from survreport.render.sections.model import model
from survreport.render.sections.strategy import strategy

BUILDERS: dict[str, Callable[[Facts], Blocks]] = {
    "strategy": strategy,
    "model": model,
    "checks": checks,
    "decisions": decisions,
    "discussion": discussion,
    "further": further,
}
