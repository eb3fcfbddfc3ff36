"""Rules that span several keys of a study."""

from collections.abc import Iterator

from survreport.study.document import Fault
from survreport.study.models import Study


def broken_rules(study: Study) -> Iterator[Fault]:
    yield from ()
