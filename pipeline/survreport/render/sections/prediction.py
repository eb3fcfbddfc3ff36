"""How well a prediction model predicts: its performance, discrimination, calibration, use and sample size."""

from collections.abc import Iterator, Sequence

from survreport.render.document import (
    Blocks,
    Content,
    Heading,
    Paragraph,
    Row,
    Section,
    Table,
    Text,
    group,
    joined,
    row,
    table,
)
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.render.numbers import plain
from survreport.render.pieces.figures import panels
from survreport.render.pieces.phrases import cell, interval
from survreport.render.pieces.validation import estimate_kinds
from survreport.render.sections.prediction_use import prediction_use
from survreport.render.words import words
from survreport.results import At

OVERALL = ("n", "events", "concordance", "calibration_slope")
AVERAGED = ("mean_auc", "integrated_brier", "horizon")
AT_EACH_TIME = ("auc", "uno", "brier", "scaled_brier", "oe_ratio")


def prediction(facts: Facts) -> Blocks:
    if not (kinds := estimate_kinds(facts)):
        return
    blocks = [*_performance(facts, kinds)]
    if "calibration" in facts.figures and facts.terms:
        blocks += [*_discrimination(facts, kinds), *_calibration(facts, kinds), *_net_benefit(facts, kinds)]
    yield Section("prediction", facts.wording("prediction")("title"), [*blocks, *_sample_size(facts)])
    yield from prediction_use(facts)


def _performance(facts: Facts, kinds: Sequence[str]) -> Blocks:
    say = facts.wording("prediction")
    sentences = [say("apparent")]
    if "corrected" in kinds:
        sentences.append(say("corrected", facts.get("validation", "corrected"), facts.study.selection_method != "full"))
    if "external" in kinds:
        sentences.append(say("external", facts.get("validation", "external")))
        if facts.design.clustered and "clusters" not in facts.get("validation", "external"):
            sentences.append(say("external_without_clusters"))
    if facts.competing:
        sentences.append(say("competing_risks"))
    yield Paragraph(joined(sentences))

    def measures(statistics: Sequence[str], at: At = "") -> Iterator[Row]:
        for statistic in statistics:
            cells = (_measure(facts, facts.get("performance", kind, at=at), statistic) for kind in kinds)
            yield row(facts.labels.phrase("performance_measures", statistic), *cells, style="indent")

    rows = [group(say("overall")), *measures(OVERALL + AVERAGED if "calibration" in facts.figures else OVERALL)]
    for each in facts.find("performance", "auc", model="apparent"):
        rows += [group(say("at", each.key.at)), *measures(AT_EACH_TIME, each.key.at)]
    headings = (words()["estimate_kinds"][kind] for kind in kinds)
    note = say("performance_note", stratified=bool(facts.study.strata), corrected="corrected" in kinds)
    yield table("performance", say("performance_caption"), [say("measure"), *headings], rows, note)


def _measure(facts: Facts, performance: Record, statistic: str) -> Content:
    if statistic == "horizon" and performance.has(statistic):
        return facts.labels.when(float(performance[statistic].value))
    return interval(performance, statistic)


def _discrimination(facts: Facts, kinds: Sequence[str]) -> Blocks:
    say, risk_groups = facts.wording("prediction"), facts.panels("risk_groups")
    yield Heading("discrimination", say("discrimination_heading"))
    yield Paragraph(say("discrimination", grouped=bool(risk_groups), external="external" in kinds))
    yield from panels(facts, "roc", facts.panels("roc"), say("roc_caption"), say("roc_alt"))
    if risk_groups:
        yield from panels(facts, "risk-groups", risk_groups, say("groups_caption"), say("groups_alt"))
        yield _risk_groups(facts, validated="external" in kinds)


def _risk_groups(facts: Facts, validated: bool) -> Table:
    say, rows = facts.wording("prediction"), []
    time = facts.find("risk_group", "observed_risk", model="apparent")[-1].key.at
    samples = {"apparent": "development", "external": "external"} if validated else {"apparent": "development"}
    for kind, role in samples.items():
        if validated:
            rows.append(group(facts.labels.role(role)))
        for each in facts.find("risk_group", "n", model=kind):
            risks = facts.get(*each.key._replace(at=time))
            bounds = _risk_range(facts, facts.get("risk_group", level=each.key.level))
            cells = bounds, each["n"], each["events"], cell(risks, "expected_risk"), interval(risks, "observed_risk")
            rows.append(row(facts.labels.level("", each.key.level), *cells, style="indent" if validated else ""))
    return table("risk-groups", say("groups_table_caption", time), say.each("groups_columns"), rows)


def _risk_range(facts: Facts, bounds: Record) -> Text:
    place = "lowest" if not bounds["risk_from"] else "highest" if bounds["risk_to"].value == 1 else "middle"
    return facts.wording("prediction")(f"{place}_risks", bounds)


def _calibration(facts: Facts, kinds: Sequence[str]) -> Blocks:
    say = facts.wording("prediction")
    yield Heading("calibration", say("calibration_heading"))
    yield Paragraph(say("calibration"))
    caption = say("calibration_caption", corrected="corrected" in kinds)
    yield from panels(facts, "calibration", facts.panels("calibration"), caption, say("calibration_alt"))


def _net_benefit(facts: Facts, kinds: Sequence[str]) -> Blocks:
    say, best = facts.wording("prediction"), kinds[-1]
    thresholds = [_useful_thresholds(facts, each) for each in facts.find("net_benefit", "useful", model=best)]
    yield Heading("net-benefit", say("net_benefit_heading"))
    yield Paragraph(say("net_benefit", say(f"in_{best}"), thresholds))
    caption = say("decision_caption", corrected="corrected" in kinds)
    yield from panels(facts, "decision-curve", facts.panels("decision_curve"), caption, say("decision_alt"))


def _useful_thresholds(facts: Facts, benefit: Record) -> Text:
    say = facts.wording("prediction")
    if not benefit["useful"]:
        return say("no_threshold", benefit)
    return say("one_threshold" if benefit["risk_from"].value == benefit["risk_to"].value else "thresholds", benefit)


def _sample_size(facts: Facts) -> Blocks:
    if not (size := facts.get("riley")):
        return
    say = facts.wording("prediction")
    shrinkage, optimism, precision = (facts.get("riley", name) for name in ("shrinkage", "optimism", "precision"))
    rows = [
        row(say("shrinkage_criterion", _target(shrinkage)), shrinkage["needed"], size["n"], shrinkage["met"]),
        row(say("optimism_criterion", _target(optimism)), optimism["needed"], size["n"], optimism["met"]),
        row(say("precision_criterion"), say("at_most", precision["tolerated"]), precision["margin"], precision["met"]),
    ]
    yield Heading("sample-size", say("sample_size_heading"))
    yield Paragraph(say("sample_size", size))
    yield table("riley", say("riley_caption"), say.each("riley_columns"), rows, say("riley_note"))
    if facts.terms:
        factors = facts.get("shrinkage")
        needless = factors.has("factor") and float(factors["factor"].value) >= 1
        yield Paragraph(say("shrinkage", factors, factors.has("factor"), needless), attributes={"id": "shrinkage"})


def _target(criterion: Record) -> str:
    return plain(float(criterion["target"].value))
