"""A trial's answer: the primary model's ratios, and the declared test of each arm against the first."""

import math
from collections.abc import Generator, Mapping
from dataclasses import replace

from survreport.modelling.arms import Evidence, TwoArms
from survreport.modelling.dependence import clustered, few_clusters
from survreport.modelling.estimates import Estimated, Statistics, ratio_values
from survreport.modelling.modeller import Model
from survreport.results import Key, NotEstimable, Output, Value, known, numbers
from survreport.results.answer import Answer, DeclaredTest, Lead
from survreport.stages.answer.leads import Deciding, adjusted_by_holm, ratios_of, wald_test
from survreport.stages.context import Analysis
from survreport.stages.trials.comparisons import weighted_name
from survreport.stats.inference import Estimate


def trial_answer(analysis: Analysis) -> Deciding:
    model, treatment = clustered(analysis.final), analysis.focus
    if not (ratios := ratios_of(model, treatment)):
        return Answer("one_group")
    evidence = {arm: _declared_test(analysis, model, arm, ratio) for arm, ratio in ratios.items()}
    leads = yield from _leads(analysis, model, ratios, evidence)
    return Answer("answered", leads, _test_name(analysis, model), few_clusters=few_clusters(model.cohort))


def _declared_test(analysis: Analysis, model: Model, arm: str, ratio: Estimated) -> Evidence:
    hypothesis, treatment = analysis.study.to_test, analysis.focus
    if hypothesis.powers:
        name = "maxcombo" if hypothesis.kind == "maxcombo" else weighted_name(hypothesis.powers[0])
        found = analysis.values(Key("weighted_logrank", name, treatment, arm))
        return Evidence.of(known(found, "z"), known(found, "p"))
    if hypothesis.margin or hypothesis.kind == "wald":
        two_sided = _wald(model, ratio, hypothesis.margin or 1)
    elif hypothesis.kind == "rmst":
        mean = _mean(analysis, arm)
        # More time lost to the event, or less time free of it, means that events come more often.
        z = known(mean, "difference") / known(mean, "difference_se") * (1 if analysis.design.competing else -1)
        two_sided = Evidence.of(z, known(mean, "p"))
    else:
        two_sided = TwoArms(model.modeller, treatment, arm).log_rank()
    return two_sided.on_the_sides_of(hypothesis)


def _wald(model: Model, ratio: Estimated, null: float) -> Evidence:
    if not (isinstance(ratio, Estimate) and ratio.se > 0):
        return Evidence(z=math.nan)
    gap = replace(ratio, value=ratio.value - math.log(null))
    return Evidence.of(model.form.direction * gap.value / gap.se, gap.p)


def _mean(analysis: Analysis, arm: str) -> Mapping[str, Value]:
    """The arm's restricted mean as page one gives it, with its difference from the reference."""
    found = (values for key, values in analysis.numbers.items() if key.analysis == "absolute_mean" and key.level == arm)
    return next(found, {})


def _leads(
    analysis: Analysis, model: Model, ratios: Mapping[str, Estimated], evidence: Mapping[str, Evidence]
) -> Generator[Output, None, tuple[Lead, ...]]:
    """Several arms share the level, under Holm's correction."""
    study, hypothesis, treatment = analysis.study, analysis.study.to_test, analysis.focus
    adjusted = adjusted_by_holm({arm: each.p for arm, each in evidence.items()})
    claims = {arm: each.direction if adjusted[arm] < study.alpha else 0 for arm, each in evidence.items()}
    met = {arm: claim != 0 and hypothesis.direction in (0, claim) for arm, claim in claims.items()}
    if hypothesis.margin:
        claims = yield from _superiority(analysis, model, met)
    leads = []
    for arm, ratio in ratios.items():
        found, key, measure = evidence[arm], Key("answer", "", treatment, arm), analysis.design.measure
        whole = ratio_values(ratio, study, "estimate")
        values: Statistics = {name: whole[name] for name in ("estimate", "lower", "upper")}
        if hypothesis.kind == "rmst":
            yield numbers(key._replace(analysis="answer_ratio"), values)
            mean, names = _mean(analysis, arm), ("difference", "difference_lower", "difference_upper")
            values = dict(zip(values, (mean.get(name, NotEstimable.UNDEFINED) for name in names), strict=True))
        values |= {"z": found.z or 0.0, "p": found.p} | ({"p_adjusted": adjusted[arm]} if len(ratios) > 1 else {})
        values |= {"threshold": study.alpha, "claim": claims[arm]}
        values |= {"met": met[arm]} if study.has_hypothesis else {}
        values |= {"margin": hypothesis.margin} if hypothesis.margin else {}
        row = numbers(key, values)
        yield row
        leads.append(
            Lead(
                key,
                Key(model.form.analysis, "final", treatment, arm),
                analysis.design.mean if hypothesis.kind == "rmst" else measure,
                row.values["estimate"],
                row.values["lower"],
                row.values["upper"],
                claims[arm],
                met[arm] if study.has_hypothesis else None,
            )
        )
    return tuple(leads)


def _superiority(
    analysis: Analysis, model: Model, non_inferior: Mapping[str, bool]
) -> Generator[Output, None, dict[str, int]]:
    """Each arm's claim. The level passes on to the log-rank tests only once every arm is non-inferior."""
    study, hypothesis, claims = analysis.study, analysis.study.to_test, {}
    pairs = (TwoArms(model.modeller, analysis.focus, arm) for arm in non_inferior)
    tests = {pair.arm: pair.log_rank().on_the_sides_of(hypothesis) for pair in pairs}
    adjusted = adjusted_by_holm({arm: each.p for arm, each in tests.items()})
    for arm, test in tests.items():
        is_superior = adjusted[arm] < study.alpha and test.direction == hypothesis.direction
        claims[arm] = test.direction if is_superior and all(non_inferior.values()) else 0
        values = {"z": test.z or 0.0, "p": test.p} | ({"p_adjusted": adjusted[arm]} if len(tests) > 1 else {})
        yield numbers(Key("superiority", "", analysis.focus, arm), values | {"threshold": study.alpha})
    return claims


def _test_name(analysis: Analysis, model: Model) -> DeclaredTest:
    hypothesis = analysis.study.to_test
    if hypothesis.margin or hypothesis.kind == "wald":
        return wald_test(model)
    if hypothesis.kind != "logrank":
        return hypothesis.kind
    if model.modeller.robust:
        return "stratified_robust_score" if model.modeller.strata else "robust_score"
    return "stratified" if model.modeller.strata else "logrank"
