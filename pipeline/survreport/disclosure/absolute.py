"""The treatments of absolute results: heights of curves, their differences and their quartiles."""

import math
from collections.abc import Callable

from survreport.disclosure.heights import Risk
from survreport.disclosure.source import Source
from survreport.disclosure.treatments import HIDDEN, Treatment, treatment
from survreport.results import Key, NotEstimable, Value, at_time, numbers
from survreport.stats.inference import Estimate, normal_quantile

# The statistics that can be a record's height. Only the first falls as the risk rises.
HEIGHTS = ("survival", "cif", "mean_count", "risk", "observed_risk", "probability")
QUARTILES = {"q25": 0.25, "median": 0.5, "q75": 0.75}
MOST_DRIFT = 0.1
Release = Callable[[Source, Key], Risk | None]


def _height_of(source: Source, key: Key) -> str:
    return next((name for name in HEIGHTS if name in source.record(key)), "")


def true_risk(source: Source, key: Key) -> Risk | None:
    if not (name := _height_of(source, key)) or math.isnan(value := source.number(key, name)):
        return None
    risk = Risk(value, source.number(key, "lower"), source.number(key, "upper"))
    return risk.complement() if name == "survival" else risk


def on_a_curve(source: Source, key: Key) -> Risk | None:
    """Only where the observed curve behind it has a point."""
    course, risk = source.course(key.term, key.level, key.model), true_risk(source, key)
    if not (course and risk and key.time in course.knots) or course.heights.is_extreme(risk.value):
        return None
    return course.heights.released(risk)


def of_a_pattern(source: Source, key: Key) -> Risk | None:
    """A prediction rests on every coefficient."""
    return None if source.support.model_has_a_thin_level else on_a_curve(source, key)


def in_a_sample(source: Source, key: Key) -> Risk | None:
    """A risk whose curve is not stored. Its effective size shows whether enough had the event, and enough were left."""
    size = source.number(key._replace(at=""), "n")
    return lone_risk(source, true_risk(source, key), size) if not source.support.is_sparse(key) else None


def lone_risk(source: Source, risk: Risk | None, size: float) -> Risk | None:
    if not (risk and size > 0):
        return None
    heights = source.heights(size)
    effective = source.heights(min(heights.effective_size(risk), size))
    return None if effective.is_extreme(risk.value) else heights.released(risk)


def in_a_state(source: Source, key: Key) -> Risk | None:
    course, risk = source.course(key.term, key.level), true_risk(source, key)
    if not (course and risk and key.time is not None and course.reaches(key.time)):
        return None
    heights = source.heights(course.heights.size, "cif")
    return None if heights.is_extreme(risk.value) else heights.released(risk)


def height(release: Release) -> Treatment:
    """For a record's height, its limits and its standard error."""

    def apply(source: Source, key: Key, name: str) -> Value:
        if (risk := release(source, key)) is None:
            return HIDDEN
        shown = risk.complement() if _height_of(source, key) == "survival" else risk
        return numbers(key, {name: shown.value if name in HEIGHTS else getattr(shown, name)}).values[name]

    return Treatment("recomputed", apply)


@treatment("recomputed")
def difference(source: Source, key: Key, name: str) -> Value:
    """Between the two released heights. Its error moves as theirs did, and so keeps any allowance for shared units."""
    own = key if _height_of(source, key) else key._replace(analysis=source.results.design.curve)
    pair = own, _reference(source, own)
    first, second = (on_a_curve(source, each) for each in pair)
    if not (first and second):
        return 0.0 if name == "significant" else HIDDEN
    settings, heights = source.results.study.settings, source.heights(math.inf)
    before = math.hypot(*(heights.error(true_risk(source, each) or Risk(0)) for each in pair))
    width = source.number(key, "difference_upper") - source.number(key, "difference_lower")
    se = width / (2 * normal_quantile(settings.confidence)) * math.hypot(first.se, second.se) / (before or math.nan)
    gap = Estimate((first.value - second.value) * (-1 if _height_of(source, own) == "survival" else 1), se)
    lower, upper = gap.limits(settings.confidence)
    found = {"difference": gap.value, "difference_se": se, "difference_lower": lower, "difference_upper": upper}
    return numbers(key, found | {"p": gap.p, "significant": gap.p < settings.alpha}).values[name]


def _reference(source: Source, key: Key) -> Key:
    """The first level that has this result, and no difference of its own."""
    alike = (each for each in source.results.by_key if each._replace(level=key.level) == key)
    return next(each for each in alike if "difference" not in source.record(each))


@treatment("recomputed")
def quartile(source: Source, key: Key, name: str) -> Value:
    """Read from the released curve, unless that is too rough to give it fairly."""
    course, (which, _, limit) = source.course(key.term, key.level), name.partition("_")
    if course and source.record(key)[name] is NotEstimable.NOT_REACHED is source.record(key)[which]:
        return NotEstimable.NOT_REACHED
    found = dict(zip(("", "lower", "upper"), course.quantile(QUARTILES[which]), strict=True)) if course else {}
    true = source.number(key, which)
    if not (course and abs(found[""] - true) <= MOST_DRIFT * (true - course.start)):
        return HIDDEN
    return NotEstimable.CURVE_STOPPED if math.isnan(found[limit]) else found[limit]


def has_a_shared_span(source: Source, key: Key) -> bool:
    """Whether a restricted mean runs between times that are no one subject's, with enough events in each group."""
    groups = (each for each in source.results.by_key if each._replace(level=key.level) == key)
    horizon, courses = source.number(key, "horizon"), [source.course(each.term, each.level) for each in groups]
    if source.number(key, "origin") > 0:
        return False
    is_declared, threshold = source.results.study.settings.rmst_time is not None, source.rounding.threshold
    return all(
        course and (is_declared or course.reaches(at_time(horizon))) and course.events(0, horizon) > threshold
        for course in courses
    )
