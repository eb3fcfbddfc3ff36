"""How well a prediction model predicts: its performance, discrimination, calibration, use and sample size."""

from collections.abc import Iterator, Sequence

from survreport.render.document import (
    Blocks,
    Content,
    Heading,
    Paragraph,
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
from survreport.render.pieces.validation import estimate_kinds, every_measure, lacks_a_curve
from survreport.render.sections.prediction_comparison import comparison
from survreport.render.sections.prediction_subsets import by_group, by_left_out_centre
from survreport.render.sections.prediction_use import prediction_use
from survreport.render.words import words
from survreport.results import ModelName, Step


def prediction(facts: Facts) -> Blocks:
    if not (kinds := estimate_kinds(facts)):
        return
    blocks = [*_performance(facts, kinds)]
    if facts.find("net_benefit") and facts.terms:
        blocks += [*_discrimination(facts, kinds), *_calibration(facts, kinds), *_net_benefit(facts, kinds)]
    blocks += [*comparison(facts, kinds), *by_group(facts, kinds[-1]), *by_left_out_centre(facts)]
    yield Section("prediction", facts.wording("prediction")("title"), [*blocks, *_sample_size(facts)])
    yield from prediction_use(facts)


def _performance(facts: Facts, kinds: Sequence[str]) -> Blocks:
    say, study = facts.wording("prediction"), facts.study
    saved = facts.results.saved_model
    yield Paragraph(joined(_origins(facts, kinds)))
    headings = (words()["estimate_kinds"][kind] for kind in kinds)
    note = say(
        "performance_note", bool(study.strata), "corrected" in kinds, study.penalised, bool(saved and saved.causes)
    )
    yield table(
        "performance", say("performance_caption"), [say("measure"), *headings], every_measure(facts, kinds), note
    )


def _origins(facts: Facts, kinds: Sequence[str]) -> Iterator[Text]:
    """Where each kind of estimate comes from."""
    say, study, external = facts.wording("prediction"), facts.study, facts.get("validation", "external")
    if study.published:
        yield say("published", external)
        return
    yield say("apparent")
    if "corrected" in kinds:
        bootstrap = facts.get("validation", "corrected")
        if study.penalised:
            yield say("corrected_penalised", bootstrap, chosen=not study.selection.penalty)
        else:
            yield say("corrected", bootstrap, study.selection_method != "full")
        yield say("failed_fits", bootstrap)
    if "external" in kinds:
        yield say("external", external)
        if study.cluster and "clusters" not in external:
            yield say("external_without_clusters")
        if study.weights and not external["weighted"]:
            yield say("external_without_weights")
    if facts.competing:
        yield say("competing_risks")
    if study.shrink:
        yield say("of_the_shrunk_model")


def _discrimination(facts: Facts, kinds: Sequence[str]) -> Blocks:
    say, risk_groups = facts.wording("prediction"), facts.panels("risk_groups")
    if facts.released:
        if facts.find("risk_group", "n"):
            yield from (Heading("discrimination", say("groups_heading")), _risk_groups(facts, kinds))
        return
    yield Heading("discrimination", say("discrimination_heading"))
    yield Paragraph(say("discrimination", bool(risk_groups), "external" in kinds, bool(facts.study.published)))
    yield from panels(facts, "roc", facts.panels("roc"), say("roc_caption"), say("roc_alt"))
    if risk_groups:
        caption = say("groups_caption", lacks_a_curve(risk_groups))
        yield from panels(facts, "risk-groups", risk_groups, caption, say("groups_alt"))
        yield _risk_groups(facts, kinds)


def _risk_groups(facts: Facts, kinds: Sequence[str]) -> Table:
    say, rows = facts.wording("prediction"), []
    time = facts.find("risk_group", "observed_risk", model=kinds[0])[-1].key.at
    samples = {kind: "development" if kind == "apparent" else kind for kind in kinds if kind != "corrected"}
    validated = len(samples) > 1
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
    if facts.find("benefit_at"):
        yield _at_declared_thresholds(facts, [kind for kind in kinds if kind != "apparent" or "corrected" not in kinds])


def _at_declared_thresholds(facts: Facts, kinds: Sequence[str]) -> Table:
    say, rows = facts.wording("prediction"), []
    for kind in kinds:
        models: list[ModelName] = [kind, *(Step(kind, name) for name in facts.study.compare)]
        rows.append(group(say(f"in_{kind}")))
        for each in facts.find("benefit_at", model=kind):
            benefits = (cell(facts.get(*each.key._replace(model=model)), "net_benefit") for model in models)
            rows.append(row(say("threshold", each), each["share"], *benefits, each["treat_all"], style="indent"))
    threshold, share, own, everyone = say.each("benefit_columns")
    headings: list[Content] = [threshold, share, own, *facts.study.compare, everyone]
    return table("net-benefit", say("benefit_caption"), headings, rows, say("benefit_note"))


def _useful_thresholds(facts: Facts, benefit: Record) -> Text:
    say = facts.wording("prediction")
    if not benefit["useful"]:
        return say("no_threshold", benefit)
    return say("one_threshold" if benefit["risk_from"].value == benefit["risk_to"].value else "thresholds", benefit)


def _sample_size(facts: Facts) -> Blocks:
    say, size, factors = facts.wording("prediction"), facts.get("riley"), facts.get("shrinkage")
    if size or (factors and facts.terms):
        yield Heading("sample-size", say("sample_size_heading", bool(size)))
    if size:
        yield from _riley(facts, size)
    if factors and facts.terms:
        yield Paragraph(_shrinkage(facts, factors), attributes={"id": "shrinkage"})


def _shrinkage(facts: Facts, factors: Record) -> Text:
    say = facts.wording("prediction")
    if facts.study.penalised:
        return say("penalised_slope", factors)
    if facts.study.shrink:
        others = [
            (facts.labels.model(each.key.model), each) for each in facts.find("shrinkage", "applied") if each.key.model
        ]
        return say("shrunk", factors, "factor" in factors, others)
    needless = factors.has("factor") and float(factors["factor"].value) >= 1
    return say("shrinkage", factors, "factor" in factors, "heuristic" in factors, needless)


def _riley(facts: Facts, size: Record) -> Blocks:
    say = facts.wording("prediction")
    shrinkage, optimism, precision = (facts.get("riley", name) for name in ("shrinkage", "optimism", "precision"))
    rows = [
        row(say("shrinkage_criterion", _target(shrinkage)), shrinkage["needed"], size["n"], shrinkage["met"]),
        row(say("optimism_criterion", _target(optimism)), optimism["needed"], size["n"], optimism["met"]),
        row(say("precision_criterion"), say("at_most", precision["tolerated"]), precision["margin"], precision["met"]),
    ]
    yield Paragraph(say("sample_size", size))
    yield table("riley", say("riley_caption"), say.each("riley_columns"), rows, say("riley_note"))


def _target(criterion: Record) -> str:
    return plain(float(criterion["target"].value))
