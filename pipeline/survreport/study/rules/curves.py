"""Rules for `report.curves`."""

from collections.abc import Iterator

from survreport.study.document import Fault
from survreport.study.models import Study

PLACE = ("report", "curves")


def curve_faults(study: Study) -> Iterator[Fault]:
    curves, outcome = study.report.curves, study.outcome
    if curves.direction == "down" and (outcome.rivals or outcome.recurrent):
        yield (
            (*PLACE, "direction"),
            "with competing or recurrent events a curve is no survival, and rises. Remove this.",
        )
    for axis, ticks, limits in (("x", curves.x_ticks, curves.x_limits), ("y", curves.y_ticks, curves.y_limits)):
        if limits and not all(limits[0] <= tick <= limits[1] for tick in ticks):
            yield (*PLACE, f"{axis}_ticks"), f"some lie outside `{axis}_limits`. Remove them, or widen the limits."
    # Events that repeat within clusters are counted too.
    if not (outcome.recurrent or study.cluster or study.frailty):
        for key, heights in (("y_limits", curves.y_limits or ()), ("y_ticks", curves.y_ticks)):
            if max(heights, default=0) > 1:
                yield (*PLACE, key), "these are proportions, so none is above 1. Write 50% as 0.5."
    if curves.censor_marks and study.weights:
        yield (*PLACE, "censor_marks"), "weighted curves show no single subject's time. Remove this."
