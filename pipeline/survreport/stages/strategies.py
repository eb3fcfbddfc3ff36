"""Each study type's stages, in the order of docs/methods.md."""

from survreport.stages.context import Stage
from survreport.study.models import StudyType

STRATEGIES: dict[StudyType, tuple[Stage, ...]] = {}
