"""The steps between the data as supplied and the rows analysed, beyond those that the flow diagram counts."""

from collections.abc import Iterator

from survreport.render.document import Blocks, Paragraph, Text, bullets
from survreport.render.facts import Facts
from survreport.render.numbers import plain
from survreport.render.outcome import within_sentence
from survreport.render.pieces.phrases import listing
from survreport.results import VariableInfo
from survreport.results.description import NoteKind
from survreport.study.fields import each_of
from survreport.study.outcome import Recording
from survreport.study.units import in_words

Steps = Iterator[Text]


def shaping(facts: Facts) -> Blocks:
    say, external = facts.wording("shaping"), facts.study.validation.outcome
    steps = [*_rows(facts), *_outcome(facts, facts.study.outcome), *_follow_up(facts)]
    steps += [step for variable in facts.description.variables.values() for step in _variable(facts, variable)]
    if external:
        steps.append(say("validation", listing(list(external.columns))))
    if steps:
        yield from (Paragraph(say("introduction")), bullets(steps))


def _noted(facts: Facts, kind: NoteKind) -> dict[str, str]:
    """What each note of this kind is about, with its count of rows."""
    return {note.about: facts.labels.formatter.rows(note.rows) for note in facts.description.notes if note.kind == kind}


def _rows(facts: Facts) -> Steps:
    say, source = facts.wording("shaping"), facts.study.data
    yield from (say("sheet", name) for name in _noted(facts, "sheet_read"))
    yield from (say("units_row", name) for name in _noted(facts, "units_row"))
    if source.columns:
        yield say("no_header", source.columns)
    if files := _noted(facts, "file_stacked"):
        yield say("stacked", listing([say("file", name, rows) for name, rows in files.items()]))
    yield from (say("frequency", column, rows) for column, rows in _noted(facts, "rows_counted").items())
    if source.distinct:
        yield say("distinct")


def _outcome(facts: Facts, outcome: Recording) -> Steps:
    say = facts.wording("shaping")
    if outcome.first_of:
        names = (within_sentence(each.label, facts.labels.own_names) for each in outcome.first_of)
        parts = [
            say("component", name, each, listing(list(each.ends), "or"))
            for name, each in zip(names, outcome.first_of, strict=True)
        ]
        yield say(
            "first_of", listing(parts), listing(list(each_of(outcome.last_seen)), "or") if outcome.last_seen else ""
        )
    elif len(outcome.ends) > 1:
        rows = _noted(facts, "time_from_column")
        yield say("first_known", listing([say("file", name, rows.get(name, 0)) for name in outcome.ends]))
    if outcome.all_events:
        yield say("all_events")
    if outcome.censored_mark:
        yield say("censored_mark", outcome.censored_mark)


def _follow_up(facts: Facts) -> Steps:
    say, outcome = facts.wording("shaping"), facts.study.outcome
    if outcome.add_day:
        yield say("add_day")
    if outcome.blank_end:
        yield say("blank_end", _noted(facts, "followed_to_cutoff").get("", 0))
    if outcome.censor_at:
        horizon = in_words(outcome.censor_at, outcome.unit)
        yield say("censor_at", horizon, _noted(facts, "censored_at_horizon").get("", 0), bool(outcome.landmark))


def _variable(facts: Facts, variable: VariableInfo) -> Steps:
    say, name = facts.wording("shaping"), variable.name
    if variable.formula:
        yield say("formula", name, variable.formula)
    if variable.valid:
        yield say("valid", name, *map(plain, variable.valid))
    if variable.cap:
        yield say("cap", name, *map(plain, variable.cap), _noted(facts, "values_capped").get(name, 0))
    if variable.groups:
        yield say("groups", name, [(group, listing(list(codes), "or")) for group, codes in variable.groups.items()])
    if variable.closed_on_the_right:
        yield say("quantiles", name, len(variable.levels))
    if variable.order:
        yield say("reference", name, next(iter(variable.levels.values())))
