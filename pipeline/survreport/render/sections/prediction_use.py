"""Using a prediction model: its equation, its nomogram and its calculator."""

from collections.abc import Iterator

from survreport.render.document import (
    Blocks,
    Content,
    Heading,
    Paragraph,
    Row,
    Section,
    Text,
    figure,
    group,
    joined,
    row,
    table,
)
from survreport.render.drawing.nomogram import draw_nomogram
from survreport.render.facts import Facts
from survreport.render.numbers import plain
from survreport.render.pieces.phrases import by_level, listing
from survreport.render.sections.calculator import calculator
from survreport.render.sections.recalibration import recalibration, stratum_name
from survreport.results import Panel
from survreport.results.saved_model import SavedModel
from survreport.study.families import FAMILIES
from survreport.study.terms import Product, Term, spelt

MOST_WEIGHTS_PRINTED = 150


def prediction_use(facts: Facts) -> Blocks:
    say = facts.wording("prediction_use")
    if saved := facts.results.saved_model:
        parts = (calculator, _equation, _splines, _eventless_levels, _baselines, _patterns, recalibration, _nomogram)
        shown = [part for part in parts if not (facts.released and part in (calculator, _nomogram))]
        yield Section("using", say("title"), [block for part in shown for block in part(facts, saved)])
    elif facts.released:
        yield Section("using", say("title"), [Paragraph(say("withheld"))])


def _equation(facts: Facts, saved: SavedModel) -> Blocks:
    say = facts.wording("prediction_use")
    if saved.causes:
        equation = say("causes_equation")
        weights = [say("weight_of", name) for name in facts.description.causes]
    else:
        equation = say(
            "equation",
            say(f"{saved.link}_formula"),
            stratified=bool(saved.strata),
            centred=not facts.study.published,
            parametric=saved.family in FAMILIES and FAMILIES[saved.family].parametric,
        )
        weights = [say("weight")]
    model_file = "" if facts.released else say("model_file")
    if len(saved.coefficients) > MOST_WEIGHTS_PRINTED:
        yield Heading("equation", say("equation_heading"))
        yield Paragraph(joined([say("too_long", f"{len(saved.coefficients):,}"), model_file]))
        return
    rows = [row("1", *[""] * (not facts.released), *(each["weight"] for each in facts.find("equation", term="")))]
    rows += [each for term in saved.model_terms for each in _weights(facts, saved, term)]
    yield Heading("equation", say("equation_heading"))
    shaped = [each.variable for each in saved.predictors.values() if each.variable.formula or each.variable.cap]
    inputs = [say("shaped", each.name, each.formula, list(map(plain, each.cap))) for each in shaped]
    yield Paragraph(joined([equation, *inputs, model_file]))
    yield table(
        "equation",
        say("equation_caption"),
        [*say.each("equation_columns", facts.study.range_comes_from), *weights],
        rows,
    )


def _weights(facts: Facts, saved: SavedModel, term: Term) -> Iterator[Row]:
    """A row for each of the term's quantities, with its weight in the score of each cause."""
    span = Text()
    if (limits := facts.get("predictor", term=term)) and not facts.released:
        span = facts.wording("prediction_use")("span", limits, saved.predictors[spelt(term)].variable.unit)
    columns = by_level(facts.find("equation", term=term)).values()
    for quantity, weights in zip(_quantities(facts, saved, term), columns, strict=True):
        yield row(quantity, *[span] * (not facts.released), *(each["weight"] for each in weights))
        span = Text()


def _quantities(facts: Facts, saved: SavedModel, term: Term) -> list[Text]:
    """A term's columns, in the model's order."""
    if isinstance(term, Product):
        firsts, seconds = (_quantities(facts, saved, name) for name in term)
        return [joined([first, second], " × ") for second in seconds for first in firsts]
    say, predictor = facts.wording("prediction_use"), saved.predictors[term]
    variable = predictor.variable
    if variable.is_factor:
        return [say("indicator", term, code) for i, code in enumerate(variable.levels) if i != predictor.reference]
    scaled = _scaled(facts, saved, term)
    splines = [say("spline", number, scaled) for number in range(1, len(predictor.knots) - 1)]
    powers = range(2, (variable.degree or 1) + 1)
    return [scaled, *splines, *(say("power", scaled, facts.get("predictor", term=term), power) for power in powers)]


def _scaled(facts: Facts, saved: SavedModel, name: str, in_sentence: bool = False) -> Text:
    """A continuous variable on the model's scale."""
    variable = saved.predictors[name].variable
    divisor = variable.per if variable.per != 1 else None
    return facts.wording("prediction_use")("scaled", name, variable.log, divisor, in_sentence)


def _splines(facts: Facts, saved: SavedModel) -> Blocks:
    say, knots = facts.wording("prediction_use"), []
    for name in saved.predictors if len(saved.coefficients) <= MOST_WEIGHTS_PRINTED else ():
        if positions := [each["position"] for each in facts.find("equation_knot", term=name)]:
            knots.append(say("knots", _scaled(facts, saved, name, in_sentence=True), listing(positions)))
    if knots:
        yield from map(Paragraph, (say("spline_introduction"), say("spline_formula"), joined(knots)))


def _eventless_levels(facts: Facts, saved: SavedModel) -> Blocks:
    for name, predictor in saved.predictors.items():
        if levels := [facts.labels.level(name, code) for code in predictor.levels_without_events]:
            yield Paragraph(facts.wording("prediction_use")("no_risk", name, listing(levels, "or")))


def _baselines(facts: Facts, saved: SavedModel) -> Blocks:
    if not facts.find("equation_baseline"):
        return
    say, rows, style = facts.wording("prediction_use"), [], "indent" if saved.strata else ""
    for number, baseline in enumerate(saved.baselines, 1):
        if saved.strata:
            rows.append(group(stratum_name(facts, saved, baseline)))
        for each in facts.find("equation_baseline", model="", level=str(number)):
            rows.append(row(facts.labels.when(each.key.at), each["baseline"], each["baseline_survival"], style=style))
    yield table("equation-baseline", say("baseline_caption"), say.each("baseline_columns"), rows)


def _patterns(facts: Facts, saved: SavedModel) -> Blocks:
    if by_pattern := by_level(facts.find("pattern_risk")):
        say = facts.wording("prediction_use")
        rows = [row(spelt(name), *(each["expected_risk"] for each in risks)) for name, risks in by_pattern.items()]
        headings: list[Content] = [say("pattern"), *(facts.labels.when(time) for time in saved.times)]
        used = {
            name: [pair for pair in pattern.items() if pair[0] in saved.predictors]
            for name, pattern in facts.study.patterns.items()
        }
        yield table(
            "patterns", say("patterns_caption"), headings, rows, facts.wording("model")("patterns_note", used, [])
        )


def _nomogram(facts: Facts, saved: SavedModel) -> Blocks:
    say = facts.wording("prediction_use")
    if rulers := facts.panels("nomogram"):
        titles = [str(_ruler_title(facts, saved, ruler)) for ruler in rulers]
        drawing = draw_nomogram(facts.labels, rulers, titles, float(facts.get("nomogram")["most_points"].value))
        yield Heading("nomogram", say("nomogram_heading"))
        yield figure("nomogram", drawing, say("nomogram_caption"), say("nomogram_alt"))
    elif saved.terms:
        yield Paragraph(say("no_nomogram_of_causes" if saved.causes else "no_nomogram"))


def _ruler_title(facts: Facts, saved: SavedModel, ruler: Panel) -> Text:
    say = facts.wording("prediction_use")
    if ruler.term:
        return say("predictor_ruler", ruler.term, ruler.at)
    return say("risk_ruler", ruler.at, stratum_name(facts, saved, saved.baselines[int(spelt(ruler.level))]))
