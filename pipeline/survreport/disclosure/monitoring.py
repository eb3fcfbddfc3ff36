"""A monitored trial's boundaries are functions of its events so far, and so must be as coarse as those are."""

from scipy.special import ndtr

from survreport.disclosure.rounding import round_step, to_step
from survreport.disclosure.source import Source
from survreport.disclosure.treatments import HIDDEN, treatment
from survreport.results import Key, Value
from survreport.results.looks import Look


def _coarse(source: Source, z: float, events: float) -> float:
    """A boundary moves by up to z/2d with each of d events. The step spans twice the rounding of d."""
    return to_step(z, round_step(z * min(source.rounding.base / max(events, 1), 0.2)))


@treatment("coarsened")
def boundary(source: Source, key: Key, name: str) -> Value:
    z, events = source.record(key)["boundary"], source.number(key, "events")
    if source.rounding.is_small(events):
        return HIDDEN
    return _coarse(source, z, events) if isinstance(z, float) else z


@treatment("recomputed")
def nominal_alpha(source: Source, key: Key, name: str) -> Value:
    z = boundary.apply(source, key, "boundary")
    return source.results.study.to_test.sides * float(ndtr(-z)) if isinstance(z, float) else z


@treatment("recomputed")
def information(source: Source, key: Key, name: str) -> Value:
    """The events over those that were planned."""
    events = source.number(key, "events")
    shown = source.count(events, key)
    return events and source.number(key, name) * shown / events if isinstance(shown, float) else HIDDEN


def released_look(source: Source, look: Look) -> Look:
    return Look(
        int(source.rounding.rounded(look.events)),
        boundary=look.boundary and _coarse(source, look.boundary, look.events),
        final=look.final,
        crossed=look.crossed,
        met=look.met,
        claim=look.claim,
        tested=look.tested,
    )
