"""What a cohort paper prints: the main table, the curve behind a grouped exposure, and the subgroups."""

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
    joined,
    row,
    table,
)
from survreport.render.facts import Facts
from survreport.render.pieces.dose_response import curve_record, dose_response_figure, shape_of_the_curve
from survreport.render.pieces.figures import in_parts
from survreport.render.pieces.phrases import capital, cell, interval, ratio_cell
from survreport.render.pieces.subgroups import subgroup_results
from survreport.results import ModelName, Step
from survreport.study.terms import without

MOST_MODELS_ABREAST = 4


def main_table(facts: Facts) -> Blocks:
    if not (facts.study.exposure and facts.fitted):
        return
    if blocks := [*_declared_models(facts), *_curve(facts), *subgroup_results(facts)]:
        yield Section("main-table", facts.wording("main_table")("title"), blocks)


def _declared_models(facts: Facts) -> Blocks:
    if not (everyone := facts.get("summary", "models")):
        return
    say = facts.wording("main_table")
    titles: dict[ModelName, Content] = {Step("model", title): title for title in facts.study.models}
    # A declared model that adjusts for nothing is the crude one.
    if all(facts.study.models.values()):
        titles = {"unadjusted": say("crude"), **titles}
    yield Heading("declared-models", say("heading"))
    yield Paragraph(say("opening", everyone, complete_only=everyone["n"].value != facts.sample["subjects"].value))
    parts = in_parts(facts, "table", "main", say("caption", bool(facts.groups)), list(titles), MOST_MODELS_ABREAST)
    for position, (name, caption, models) in enumerate(parts):
        yield _table(facts, name, caption, {model: titles[model] for model in models}, with_rates=not position)


def _table(facts: Facts, name: str, caption: Text, titles: dict[ModelName, Content], with_rates: bool) -> Table:
    say, labels, models = facts.wording("main_table"), facts.labels, list(titles)
    variable = labels.variables[facts.focus]
    descriptive = say.each("rate_columns") if with_rates and facts.groups else []
    rows = []
    if facts.groups:
        for code in (facts.groups[position] for position in variable.rising):
            rates = _rates(facts, code) if descriptive else []
            rows.append(row(labels.level(facts.focus, code), *rates, *_ratios(facts, models, code)))
    else:
        for effect in facts.find("effect", facts.ratio, model="overall"):
            code = effect.key.code
            rows.append(row(capital(labels.contrast(facts.focus, code)), *_ratios(facts, models, code)))
    rows += _below(facts, models, 1 + len(descriptive))
    return table(name, caption, [labels.term(facts.focus), *descriptive, *titles.values()], rows, _note(facts, titles))


def _rates(facts: Facts, code: str) -> list[Content]:
    found = facts.get("summary", "models", facts.focus, code)
    return [facts.wording("main_table")("counts", found), found["person_time"], interval(found, "rate")]


def _ratios(facts: Facts, models: Sequence[ModelName], code: str) -> list[Text]:
    return [ratio_cell(facts.ratio_of(facts.fit, model, facts.focus, code), facts.ratio) for model in models]


def _below(facts: Facts, models: Sequence[ModelName], width: int) -> Iterator[Row]:
    say, focus = facts.wording("main_table"), facts.focus
    lines = [(say("overall_test"), [cell(facts.get("exposure_test", model, focus), "p") for model in models])]
    if facts.get("trend", models[0], focus, "score"):
        lines.append((say("trend"), [cell(facts.get("trend", model, focus, "score"), "p") for model in models]))
    if spread := facts.get("per_sd", term=focus):
        title = say("per_sd", spread, facts.labels.variables[focus].unit)
        lines.append((title, [interval(facts.get("per_sd", model, focus), facts.ratio) for model in models]))
    for position, (title, cells) in enumerate(lines):
        line = row(title, *cells, style="" if position else "total")
        line.cells[0].columns = width
        yield line


def _note(facts: Facts, titles: dict[ModelName, Content]) -> Text:
    say, notes = facts.wording("main_table"), []
    adjusted = {model: facts.models[model].terms[1:] for model in titles if model != "unadjusted"}
    for earlier, model in zip([None, *adjusted], adjusted, strict=False):
        if earlier and adjusted[earlier] and set(adjusted[earlier]) < set(adjusted[model]):
            notes.append(say("adds", titles[model], titles[earlier], without(adjusted[model], *adjusted[earlier])))
        else:
            notes.append(say("adjusts", titles[model], adjusted[model]))
    medians = facts.find("summary", "median", model="models")
    rising = [medians[position]["median"] for position in facts.labels.variables[facts.focus].rising] if medians else []
    has_trend, robust = bool(facts.find("trend", level="score")), facts.design.clustered or bool(facts.study.frailty)
    notes.append(say("note", facts.study.strata, bool(facts.groups), robust, has_trend, rising))
    return joined(notes)


def _curve(facts: Facts) -> Blocks:
    if not (facts.groups and facts.panels("dose_response")):
        return
    say, overall = facts.wording("dose_response"), curve_record(facts, "overall")
    shape = shape_of_the_curve(facts, bool(overall["significant"]))
    yield Heading("dose-response", say("heading"))
    yield Paragraph(joined([say("behind_the_groups", overall), *shape]))
    yield dose_response_figure(facts, "dose-response")
