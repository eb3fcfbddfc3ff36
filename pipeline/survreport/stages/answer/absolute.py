"""Page one's absolute results: one time, and the risks and means that are adjusted as its ratios are."""

from dataclasses import replace

from survreport.modelling.subjects import Subjects, origin_of
from survreport.results import Key, ModelName, Value, at_time, numbers
from survreport.results.answer import Answer
from survreport.stages.answer.leads import Deciding
from survreport.stages.context import Analysis

# A trial has one of the first two. An exposure's separate baselines need no proportional hazards, and so come first.
RISK_SOURCES = ("observed", "weighted", "separate", "final")
SHOWN = ("risk", "lower", "upper", "difference", "difference_lower", "difference_upper")


def with_absolute_results(found: Answer, analysis: Analysis) -> Deciding:
    time = _time(analysis)
    found = replace(found, time=time, conditional_on=_conditional_on(analysis))
    if found.status != "answered" or not analysis.study.focus or time is None:
        return found
    by_source: dict[ModelName, dict[Key, dict[str, Value]]] = {}
    for key, values in analysis.numbers.items():
        if key.analysis == "absolute_risk" and key.time == time:
            by_source.setdefault(key.model, {})[key] = values
    offered = [source for source in RISK_SOURCES if source in by_source]
    if not offered:
        return found
    complete = (each for each in offered if all(isinstance(row["risk"], float) for row in by_source[each].values()))
    source = next(complete, offered[-1])
    for key, values in by_source[source].items():
        yield numbers(Key("answer_risk", "", *key[2:]), {name: values[name] for name in SHOWN if name in values})
    return replace(found, risk_source=source, means=_means(analysis))


def _time(analysis: Analysis) -> float | None:
    """The last report time that is well followed in every group, or else the first."""
    focus, curve = analysis.study.focus, analysis.design.curve
    term = focus if focus and analysis.cohort.variables[focus].is_factor else ""
    times = [at_time(time) for time in analysis.description.times if time > origin_of(analysis.cohort)]
    doubtful = {
        key.time
        for key, values in analysis.numbers.items()
        if (key.analysis, key.term) == (curve, term) and not values.get("well_followed", True)
    }
    return next((time for time in reversed(times) if time not in doubtful), times[0] if times else None)


def _conditional_on(analysis: Analysis) -> float | None:
    cohort, origin = analysis.cohort, origin_of(analysis.cohort)
    if cohort.entry is None:
        return None
    return origin if origin > 0 or cohort.entry[Subjects(cohort).first_rows].max() > origin else None


def _means(analysis: Analysis) -> tuple[Key, ...]:
    """One set, reference first. The final model's are there only where the separate baselines' fall short."""
    keys = [key for key in analysis.numbers if key.analysis == "absolute_mean"]
    return tuple(key for key in keys if key.model == keys[-1].model)
