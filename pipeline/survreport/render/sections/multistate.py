"""Moves between states: their counts and rates, who is in which state, and a model for each transition."""

from collections.abc import Iterator, Sequence

from survreport.render.document import Blocks, Heading, Paragraph, Row, Section, figure, group, joined, row, table
from survreport.render.drawing.states import draw_states
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.render.pieces.figures import in_parts, panels
from survreport.render.pieces.names import move
from survreport.render.pieces.phrases import interval, known
from survreport.results import State, at_time
from survreport.study.models import Multistate

MOST_TIMES, MOST_TRANSITIONS = 4, 3


def multistate(facts: Facts) -> Blocks:
    if (states := facts.study.multistate) and facts.find("transition"):
        blocks = [*_moves(facts, states), *_occupation(facts), *_models(facts)]
        yield Section("multistate", facts.wording("multistate")("title"), blocks)


def _moves(facts: Facts, states: Multistate) -> Blocks:
    say, transitions = facts.wording("multistate"), facts.find("transition")
    yield Paragraph(say("introduction", states.initial))
    boxes = [[facts.labels.model(each.key.model), *map(str, say.each("state", each))] for each in facts.find("state")]
    drawing = draw_states(facts.labels, boxes, states.moves, [str(each["events"]) for each in transitions])
    yield figure("states", drawing, say("states_caption"), say("states_alt"))
    rows = (
        row(move(facts, each.key.model), each["n"], each["events"], each["person_time"], each["rate"])
        for each in transitions
    )
    yield table("transitions", say("transitions_caption"), say.each("transitions_columns"), rows)


def _occupation(facts: Facts) -> Blocks:
    say = facts.wording("multistate")
    yield Heading("occupation", say("occupation_heading"))
    yield Paragraph(say("occupation"))
    yield from panels(facts, "occupation", facts.panels("occupation"), say("curves_caption"), say("curves_alt"))
    parts = in_parts(facts, "table", "occupation", say("occupation_caption"), facts.description.times, MOST_TIMES)
    for name, caption, times in parts:
        headings = map(facts.labels.when, times)
        yield table(name, caption, [say("state_column"), *headings], _occupation_rows(facts, times))


def _occupation_rows(facts: Facts, times: Sequence[float]) -> Iterator[Row]:
    groups = facts.panels("occupation")
    for panel in groups:
        if len(groups) > 1:
            yield group(facts.wording("multistate")("group", panel.term, panel.level))
        for position, name in enumerate(facts.description.states):
            found = (facts.get("occupation", State(position), panel.term, panel.level, at_time(time)) for time in times)
            yield row(name, *(interval(each, "probability") for each in found), style="indent" if groups[1:] else "")


def _models(facts: Facts) -> Blocks:
    if not (fits := facts.find("transition_model", term="")):
        return
    say = facts.wording("multistate")
    unfitted = (
        say("no_moves", move(facts, each.evidence.model)) for each in facts.findings("transition_without_events")
    )
    yield Heading("transition-models", say("models_heading"))
    yield Paragraph(joined([say("models"), *unfitted]))
    parts = in_parts(facts, "table", "transition-models", say("models_caption"), fits, MOST_TRANSITIONS)
    for name, caption, part in parts:
        headings = (move(facts, fit.key.model) for fit in part)
        yield table(name, caption, [say("term_column"), *headings], _model_rows(facts, part))


def _model_rows(facts: Facts, fits: Sequence[Record]) -> Iterator[Row]:
    say, models = facts.wording("multistate"), [fit.key.model for fit in fits]
    yield row(say("subjects_row"), *(fit["subjects"] for fit in fits))
    yield row(say("moves"), *(fit["events"] for fit in fits))
    for effect in facts.find("transition_effect", model=models[0]):
        ratios = (interval(facts.get(*effect.key._replace(model=model)), facts.ratio) for model in models)
        yield row(say("effect", effect.key), *ratios)
    tests = (known(facts.get("transition_ph_test", model), "p") for model in models)
    yield row(say("proportional_hazards", facts.design.clustered), *tests, style="total")
