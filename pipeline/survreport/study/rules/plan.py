"""Rules for a trial's plan: each part must be one that can be honoured as it is written."""

from collections.abc import Iterator

from survreport.study.combinations import features
from survreport.study.document import Fault
from survreport.study.models import Study
from survreport.study.plan import Hypothesis


def plan_faults(study: Study) -> Iterator[Fault]:
    periods = study.settings.periods
    if list(periods) != sorted(set(periods)):
        yield ("settings", "periods"), "the times must rise. List each once, the earliest first."
    if study.hypothesis:
        yield from _test(study, study.hypothesis)
        yield from _margin(study, study.hypothesis)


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
