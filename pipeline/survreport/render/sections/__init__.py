"""A builder for each section: it reads the facts, and yields blocks. study/report.py gives their order."""

from collections.abc import Callable

from survreport.render.document import Blocks
from survreport.render.facts import Facts
from survreport.render.sections.discussion import discussion
from survreport.render.sections.further import further

BUILDERS: dict[str, Callable[[Facts], Blocks]] = {
    "discussion": discussion,
    "further": further,
}
