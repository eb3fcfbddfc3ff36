"""Rules for a trial's plan: each part must be one that can be honoured as it is written."""

from collections.abc import Iterator

from survreport.study.combinations import features
from survreport.study.document import Fault
from survreport.study.models import Study
from survreport.study.plan import Hypothesis, Monitoring

_NO_INFORMATION = "counts of events give the information only of first events in independent subjects who count equally"
_NOT_ALONE = "each subject's time would be imputed as if it were independent, and counted equally"
_REFUSED = {
    "monitoring": dict.fromkeys(("cluster", "frailty", "recurrent", "weights"), _NO_INFORMATION),
    "tipping_point": {
        **dict.fromkeys(("cluster", "frailty", "weights"), _NOT_ALONE),
        **dict.fromkeys(("recurrent", "multistate"), "it imputes one event, which ends follow-up"),
        "updates": "it needs one row for each subject",
    },
    "extrapolation": {
        "competing": "a curve of one cause is nobody's survival; extrapolate the time to any event",
        "recurrent": "recurrent events have no survival curve",
        "weights": "parametric models take no weights",
    },
}
_ONE_PAIR = "Choose two arms with `keep`, and give any other pair an entry in `analyses`"


def plan_faults(study: Study) -> Iterator[Fault]:
    periods = study.settings.periods
    if list(periods) != sorted(set(periods)):
        yield ("settings", "periods"), "the times must rise. List each once, the earliest first."
    if study.hypothesis:
        yield from _test(study, study.hypothesis)
        yield from _margin(study, study.hypothesis)
    if study.monitoring:
        yield from _monitoring(study, study.monitoring)
    if study.tipping_point:
        yield from _tipping_point(study)
    if study.extrapolation and max(study.extrapolation.times, default=0) > study.extrapolation.horizon:
        yield ("extrapolation", "times"), "a time is past the `horizon`. Remove it, or move the horizon."
    asked = features(study)
    for key, reasons in _REFUSED.items():
        for feature in filter(asked.__contains__, reasons) if getattr(study, key) else ():
            yield (key,), f"this does not combine with `{feature}`: {reasons[feature]}. Remove one of them."


def _test(study: Study, hypothesis: Hypothesis) -> Iterator[Fault]:
    place, asked = ("hypothesis", "test"), features(study)
    if hypothesis.sides == 1 and not (hypothesis.benefit or hypothesis.margin):
        yield ("hypothesis", "sides"), "a one-sided test needs a direction. Add `benefit: lower` or `benefit: higher`."
    if any(len(powers) != 2 for powers in hypothesis.powers):
        yield place, "the weights take two powers, ρ and γ. Write them as `{fleming-harrington: [0, 1]}`."
    if "recurrent" in asked and hypothesis.kind not in ("logrank", "wald"):
        yield place, "this test rests on a survival curve, and recurrent events have none. Use `logrank` or `wald`."
    if "weights" in asked and hypothesis.powers:
        yield place, "a weighted log-rank test does not combine with `weights`. Use `logrank`, `wald` or `rmst`."


def _margin(study: Study, hypothesis: Hypothesis) -> Iterator[Fault]:
    place, margin = ("hypothesis", "margin"), hypothesis.margin
    if margin is None:
        return
    if not hypothesis.benefit:
        yield place, "a margin needs a direction. Add `benefit: lower` or `benefit: higher`."
    elif (margin - 1) * hypothesis.direction >= 0:
        side = "above" if hypothesis.benefit == "lower" else "below"
        yield place, f"with `benefit: {hypothesis.benefit}` a margin lies {side} 1. Correct one of them."
    if hypothesis.kind not in ("logrank", "wald"):
        yield place, "a margin is a hazard ratio, which Wald's statistic tests. Remove it, or remove `test`."
    if study.family.parametric:
        yield place, "a margin is a hazard ratio, and this model gives time ratios. Use `model: cox`."


def _monitoring(study: Study, monitoring: Monitoring) -> Iterator[Fault]:
    place = ("monitoring",)
    for key, counts in (("at", monitoring.at), ("earlier", monitoring.earlier)):
        if list(counts) != sorted(set(counts)):
            yield (*place, key), "the counts must rise. List each once, the earliest first."
    if max(monitoring.at, default=0) > monitoring.events:
        yield (*place, "at"), f"the final analysis is planned at {monitoring.events:,} events. List only earlier looks."
    if study.to_test.kind not in ("logrank", "wald"):
        problem = "counts of events give the information of the log-rank and Wald tests only."
        yield place, f"{problem} Use one of them as `hypothesis.test`, or remove this."
    if _arms(study) > 2:
        yield place, f"a boundary is for one comparison. {_ONE_PAIR}, each with its share of `hypothesis.alpha`."


def _tipping_point(study: Study) -> Iterator[Fault]:
    place = ("tipping_point",)
    if study.to_test.kind not in ("logrank", "wald") or study.family.parametric:
        yield place, "this repeats a Cox model and the log-rank or Wald test. Use those, or remove this."
    if _arms(study) > 2:
        yield place, f"a tipping point is for one comparison. {_ONE_PAIR}."


def _arms(study: Study) -> int:
    treatment = study.variables[study.treatment or ""]
    return treatment.intervals or len(treatment.declared_levels)
