"""A published model, recalibrated to the study's subjects."""

from collections.abc import Iterator, Sequence

from survreport.render.document import Blocks, Content, Heading, Paragraph, Row, group, row, table
from survreport.render.facts import Facts
from survreport.render.pieces.phrases import cell
from survreport.render.pieces.validation import measure_rows, report_times
from survreport.render.words import words
from survreport.results import Key, Where, at_time
from survreport.results.saved_model import Baseline, SavedModel

RECALIBRATED_MEASURES = ("expected_risk", "oe_ratio", "ici", "brier")


def recalibration(facts: Facts, saved: SavedModel) -> Blocks:
    if not (names := list(facts.results.recalibrated)):
        return
    say, models = facts.wording("prediction_use"), ["external", *(f"recalibrated_{name}" for name in names)]
    headings: list[Content] = [say("as_published"), *(words()["estimate_kinds"][model] for model in models[1:])]
    formula = "" if saved.causes else say(f"{saved.link}_recalibrated")
    yield Heading("recalibration", say("recalibration_heading"))
    yield Paragraph(say("recalibration", formula, "slope" in names))
    rows = list(_recalibrated_equation(facts, saved, names))
    for time in report_times(facts):
        rows += [
            group(say("fit_at", time)),
            *measure_rows(facts, models, RECALIBRATED_MEASURES, time, with_limits=False),
        ]
    yield table("recalibration", say("recalibration_caption"), ["", *headings], rows, say("recalibration_note"))


def _recalibrated_equation(facts: Facts, saved: SavedModel, names: Sequence[str]) -> Iterator[Row]:
    say = facts.wording("prediction_use")
    for position, each in enumerate(facts.find("recalibration", level=names[0])):
        slopes = (facts.get(*each.key._replace(level=name))["slope"] for name in names)
        yield row(say("slope", facts.description.causes[position] if saved.causes else ""), say("slope_kept"), *slopes)
    versions: dict[str, SavedModel] = dict([("", saved), *facts.results.recalibrated.items()])
    # These data may lack some of the model's strata, so each version numbers its own.
    numbers = [{each.levels: str(n) for n, each in enumerate(model.baselines, 1)} for model in versions.values()]
    for baseline in versions[names[0]].baselines if facts.find("equation_baseline", model=names[0]) else ():
        for time in map(at_time, saved.times):
            keys = (
                Key("equation_baseline", name, "", own[baseline.levels], time)
                for name, own in zip(versions, numbers, strict=True)
            )
            title = say("baseline_at", time, stratum_name(facts, saved, baseline))
            yield row(title, *(cell(facts.get(*key), "baseline") for key in keys))


def stratum_name(facts: Facts, saved: SavedModel, baseline: Baseline) -> str:
    return "; ".join(facts.labels.when(Where(*level)) for level in zip(saved.strata, baseline.levels, strict=True))
