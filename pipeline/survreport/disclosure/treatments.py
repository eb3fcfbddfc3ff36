"""What can be done to one number of a record. `absolute.py` has the treatments of curves' heights."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from survreport.disclosure.rounding import round_step, to_figures, to_step, without_last_digits
from survreport.disclosure.source import Source
from survreport.results import Key, NotEstimable, Value
from survreport.results.declared import Kind, declared
from survreport.results.run import Change
from survreport.stats.curves.rates import exact_limits
from survreport.stats.inference import normal_quantile
from survreport.study.codes import as_number

HIDDEN = NotEstimable.HIDDEN
# Estimates keep one figure more than any report shows of them.
FIGURES, FIGURES_OF_FITS = 4, 8
FIGURES_OF_ONE_VALUE = 2


@dataclass(frozen=True)
class Treatment:
    """`change` is how the list of changes names it. A number that it hides is listed as hidden."""

    change: Change | None
    apply: Callable[[Source, Key, str], Value]


def treatment(change: Change | None) -> Callable[[Callable[[Source, Key, str], Value]], Treatment]:
    return lambda apply: Treatment(change, apply)


@treatment(None)
def as_it_is(source: Source, key: Key, name: str) -> Value:
    """A setting, a verdict, or a count of something other than subjects and events."""
    return source.record(key)[name]


@treatment("withheld")
def withheld(source: Source, key: Key, name: str) -> Value:
    return NotEstimable.WITHHELD


@treatment("rounded")
def count(source: Source, key: Key, name: str) -> Value:
    value = source.record(key)[name]
    return source.count(value, key) if isinstance(value, float) else value


@treatment("rounded")
def at_risk(source: Source, key: Key, name: str) -> Value:
    """A zero would tell when the last one left."""
    return count.apply(source, key, name) or NotEstimable.SMALL_COUNT


@treatment("rounded")
def strata(source: Source, key: Key, name: str) -> Value:
    """Small ones are matched sets, whose number is that of their cases."""
    are_small = source.number(Key("sample"), "subjects") <= source.rounding.threshold * source.number(key, name)
    return count.apply(source, key, name) if are_small else source.record(key)[name]


@treatment(None)
def estimate(source: Source, key: Key, name: str) -> Value:
    """From a model or a test, and no simple function of counts."""
    value = source.record(key)[name]
    if source.support.is_thin(key) or key.model in source.unanswered or _follows_from_counts(source, key, name):
        return HIDDEN
    figures = FIGURES_OF_FITS if declared(key.analysis, name).kind in (Kind.FIT, Kind.PRECISE) else FIGURES
    return without_last_digits(value, figures) if isinstance(value, float) else value


def _follows_from_counts(source: Source, key: Key, name: str) -> bool:
    """In an exponential model of one factor, a ratio's variance is 1/d₁ + 1/d₂, for the two levels' events."""
    results = source.results
    if not (key.level and name in ("se", "lower", "upper", "p", "p_adjusted", "z", "rmst_lower", "rmst_upper")):
        return False
    if "exponential" not in (key.model, results.design.model):
        return False
    model = results.models.get(key.model, results.models.get("final"))
    return key.analysis == "extrapolation" or key.model == "univariable" or model is None or len(model.terms) == 1


@treatment(None)
def claim(source: Source, key: Key, name: str) -> Value:
    return 0.0 if source.support.is_thin(key) or key.model in source.unanswered else source.record(key)[name]


def share_of(part: str) -> Treatment:
    """The count `part` over its whole, both rounded."""

    def apply(source: Source, key: Key, name: str) -> Value:
        share, true, shown = source.record(key)[name], source.number(key, part), count.apply(source, key, part)
        if not isinstance(shown, float):
            return HIDDEN
        if not (isinstance(share, float) and share and true):
            return share
        return min(shown / source.rounding.rounded(true / share), 1.0)

    return Treatment("recomputed", apply)


def share_of_all(whole: str) -> Treatment:
    """Of the sample's subjects or events, where the part is not recorded."""

    def apply(source: Source, key: Key, name: str) -> Value:
        share, total, rounding = source.record(key)[name], source.number(Key("sample"), whole), source.rounding
        if not isinstance(share, float) or share in (0, 1):
            return share
        is_small = rounding.is_small(share * total) or rounding.is_small((1 - share) * total)
        return HIDDEN if is_small else rounding.rounded(share * total) / rounding.rounded(total)

    return Treatment("recomputed", apply)


@treatment("recomputed")
def events_per_parameter(source: Source, key: Key, name: str) -> Value:
    parameters = source.number(key, "parameters")
    if math.isnan(events := source.number(key, name) * parameters):
        return HIDDEN
    shown = source.count(events, key)
    return shown / parameters if isinstance(shown, float) else HIDDEN


@treatment("coarsened")
def person_time(source: Source, key: Key, name: str) -> Value:
    """To the time of several subjects, so that a total less its parts gives nobody's."""
    time, subjects = source.number(key, name) * source.shown_per_unit, source.number(key, "n")
    if source.rounding.is_small(subjects):
        return HIDDEN
    step = time and min(round_step(source.rounding.base * time / subjects), round_step(time / 10))
    return step and to_step(time, step) / source.shown_per_unit


@treatment("recomputed")
def rate(source: Source, key: Key, name: str) -> Value:
    true, events = source.record(key)[name], count.apply(source, key, "events")
    time = person_time.apply(source, key, "person_time")
    if not (isinstance(events, float) and isinstance(time, float)):
        return HIDDEN
    if not (isinstance(true, float) and events and time):
        return true
    # A weighted rate is not the events over the time, but moves as they do.
    return true * (events / source.number(key, "events")) * (source.number(key, "person_time") / time)


@treatment("recomputed")
def rate_limit(source: Source, key: Key, name: str) -> Value:
    """Exact for the rounded events. A robust interval stands for 1/se² events, which are rounded in the same way."""
    shown, side = rate.apply(source, key, "rate"), ("rate_lower", "rate_upper").index(name)
    if not (isinstance(shown, float) and isinstance(source.record(key)[name], float)):
        return source.record(key)[name] if isinstance(shown, float) else HIDDEN
    confidence, events = source.results.study.settings.confidence, source.number(key, "events")
    limits = source.number(key, "rate_lower"), source.number(key, "rate_upper")
    if math.isclose(limits[1], exact_limits(int(events), source.number(key, "person_time"), confidence)[1]):
        time = float(person_time.apply(source, key, "person_time"))
        return exact_limits(int(source.rounding.rounded(events)), time, confidence)[side]
    z = normal_quantile(confidence)
    effective = source.rounding.rounded((2 * z / (math.log(limits[1] / limits[0]) or math.inf)) ** 2)
    return shown * math.exp((-z, z)[side] / math.sqrt(effective or math.inf))


@treatment("coarsened")
def typical_time(source: Source, key: Key, name: str) -> Value:
    """A median is one subject's time. A time that the study declares stays."""
    value = source.record(key)[name]
    if not isinstance(value, float) or value in source.results.study.settings.periods:
        return value
    if source.support.is_sparse(Key("sample")) or source.rounding.is_small(source.number(key, "censored")):
        return HIDDEN
    return to_figures(value * source.shown_per_unit, FIGURES_OF_ONE_VALUE) / source.shown_per_unit


@treatment("coarsened")
def roughly(source: Source, key: Key, name: str) -> Value:
    """A centile, which is one subject's value; or a bound from which the number of subjects would follow."""
    value = source.record(key)[name]
    return to_figures(value, FIGURES_OF_ONE_VALUE) if isinstance(value, float) else value


def _measure(source: Source, key: Key, name: str, summary: Key) -> Value:
    value, step = source.record(key)[name], source.step_of(summary)
    if step is None or not isinstance(value, float):
        return HIDDEN
    if not step:
        return to_figures(value, FIGURES_OF_ONE_VALUE)
    # The low values of a skewed variable lie close together, and must not come out as zero.
    return to_figures(value, 1) if value < step and source.number(summary, "q25") > 0 else to_step(value, step)


@treatment("coarsened")
def in_a_column(source: Source, key: Key, name: str) -> Value:
    """A summary of a variable among the record's own subjects."""
    return _measure(source, key, name, key)


@treatment("coarsened")
def measure(source: Source, key: Key, name: str) -> Value:
    """A value of a variable that the data chose, such as a quartile or a knot. One that the study declares stays."""
    variable = source.results.study.variables[key.variable]
    declared_values = (*variable.knots, as_number(str(variable.reference)))
    if any(each is not None and math.isclose(source.number(key, name), each) for each in declared_values):
        return source.record(key)[name]
    return _measure(source, key, name, Key("baseline", term=key.term))


@treatment("coarsened")
def median_of_a_group(source: Source, key: Key, name: str) -> Value:
    return HIDDEN if source.support.has_few_subjects(key) else measure.apply(source, key, name)


@treatment("coarsened")
def inner_bound(source: Source, key: Key, name: str) -> Value:
    """The outer bounds of quartile groups are the variable's range."""
    position = int(key.code.removeprefix("q")) + (1 if name == "to" else -1)
    is_inner = source.record(key._replace(level=f"q{position}"))
    return measure.apply(source, key, name) if is_inner else NotEstimable.WITHHELD


@treatment("coarsened")
def standardised_difference(source: Source, key: Key, name: str) -> Value:
    """That of a factor is a function of its counts, and so is made as coarse as they are."""
    results, value = source.results, source.record(key)[name]
    variable = results.description.variables.get(key.term) if isinstance(key.term, str) else None
    smallest = source.smallest_column
    if source.rounding.is_small(smallest):
        return HIDDEN
    if not isinstance(value, float) or (variable and not variable.is_factor):
        return without_last_digits(value, FIGURES) if isinstance(value, float) else value
    return to_step(value, round_step(2 * source.rounding.base / smallest))
