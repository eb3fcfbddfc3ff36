"""The calculator of a prediction model, which the HTML report alone holds."""

from dataclasses import dataclass

from survreport.render.document import Blocks, Box, Heading, Paragraph, Verbatim
from survreport.render.environment import environment
from survreport.render.facts import Facts
from survreport.render.numbers import plain
from survreport.render.words import words
from survreport.results.saved_model import Predictor, SavedModel

# Nobody would type in more.
MOST_FIELDS = 150


@dataclass(frozen=True)
class Option:
    """`position` counts all the variable's levels, the ones without an option too."""

    code: str
    position: int
    label: str


@dataclass(frozen=True)
class Field:
    """A number is typed, and has a `range`; a level is chosen among `options`."""

    name: str
    label: str
    label_with_unit: str
    range: tuple[str, ...]
    can_be_negative: bool
    options: tuple[Option, ...]
    formula: str | None
    valid: tuple[str, ...]


def has_calculator(saved: SavedModel) -> bool:
    return 0 < len(saved.predictors) <= MOST_FIELDS


def calculator(facts: Facts, saved: SavedModel) -> Blocks:
    if not has_calculator(saved):
        return
    say = facts.wording("prediction_use")
    versions = [
        (words()["estimate_kinds"][f"recalibrated_{name}"], model.as_dict())
        for name, model in facts.results.recalibrated.items()
    ]
    form = environment(purpose="calculator").get_template("calculator.html")
    markup = form.render(
        fields=[_field(facts, name, predictor) for name, predictor in saved.predictors.items()],
        times=[facts.labels.when(time) for time in saved.times],
        event=facts.event,
        model=saved.as_dict(),
        versions=[name for name, _ in versions],
        recalibrated=[model for _, model in versions],
        data=facts.study.range_comes_from,
    )
    yield Heading("risk-calculator", say("calculator_heading"))
    yield Paragraph(say("calculator"))
    yield Box([Verbatim(markup)], style="screen")


def _field(facts: Facts, name: str, predictor: Predictor) -> Field:
    limits = predictor.range or ()
    options = tuple(
        Option(code, position, _with_codes(label, predictor.variable.groups.get(code, ())))
        for position, (code, label) in enumerate(predictor.variable.levels.items())
        if code not in predictor.levels_without_events
    )
    negative = any(limit < 0 for limit in limits)
    labels, variable = (facts.labels.term(name), facts.labels.with_unit(name)), predictor.variable
    valid = tuple(map(plain, variable.valid))
    return Field(name, *labels, tuple(map(plain, limits)), negative, options, variable.formula, valid)


def _with_codes(label: str, codes: tuple[str, ...]) -> str:
    return f"{label} ({', '.join(codes)})" if codes else label
