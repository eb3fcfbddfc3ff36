"""The treatments of a prediction model's performance and of its equation."""

from survreport.disclosure.absolute import in_a_sample, true_risk
from survreport.disclosure.rounding import round_step, to_step
from survreport.disclosure.source import Source
from survreport.disclosure.treatments import HIDDEN, estimate, treatment
from survreport.results import Key, Step, Value


def _performance_behind(source: Source, key: Key) -> Key:
    """The record with the observed risk of the same subjects at the same time."""
    kind = key.model.step if isinstance(key.model, Step) else key.model
    keys = [key, *(Key("performance", model, at=key.at) for model in (kind, "external", "apparent"))]
    return next((each for each in keys if "observed_risk" in source.record(each)), key)


@treatment(None)
def by_a_time(source: Source, key: Key, name: str) -> Value:
    """A measure of the predictions, which at a report time rests on the events by then."""
    behind = _performance_behind(source, key)
    lacks_events = true_risk(source, behind) is not None and in_a_sample(source, behind) is None
    return HIDDEN if lacks_events else estimate.apply(source, key, name)


@treatment("recomputed")
def against_observed(source: Source, key: Key, name: str) -> Value:
    """The observed risk over the expected one moves as the observed risk did."""
    value, before, after = by_a_time.apply(source, key, name), true_risk(source, key), in_a_sample(source, key)
    return value * after.value / (before.value or 1) if isinstance(value, float) and before and after else value


@treatment("recomputed")
def at_a_threshold(source: Source, key: Key, name: str) -> Value:
    """The share acted for, and net benefits, are counts over the sample's size."""
    value, share = by_a_time.apply(source, key, name), source.number(key, "share")
    size, rounding = source.number(_performance_behind(source, key)._replace(at=""), "n"), source.rounding
    if not isinstance(value, float):
        return value
    if not size > 0 or rounding.is_small(share * size) or rounding.is_small((1 - share) * size):
        return HIDDEN
    if name == "share":
        return rounding.rounded(share * size) / rounding.rounded(size)
    return to_step(value, round_step(rounding.base / size))


def has_usable_equation(source: Source, key: Key | None = None) -> bool:
    """It would give wrong risks with a weight hidden, or with the knots rounded that are subjects' values."""
    model = source.results.saved_model
    if model is None or model.causes or not model.terms:
        return False
    if source.results.study.published:
        return True
    are_declared = all(each.variable.knots or not each.knots for each in model.predictors.values())
    return are_declared and not source.support.model_has_a_thin_level


@treatment(None)
def baseline(source: Source, key: Key, name: str) -> Value:
    """One that these data gave rests on the events by its time, in each stratum."""
    course, is_published = source.course(), source.results.study.published and not key.model
    has_events = course and key.time in course.knots and not source.support.model_has_a_thin_level
    return source.record(key)[name] if is_published or has_events else HIDDEN
