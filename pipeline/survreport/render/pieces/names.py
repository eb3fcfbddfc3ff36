"""Names that follow from a study's data, and that several sections give."""

from survreport.render.document import BREAK, Content, Text, text
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.render.outcome import within_sentence
from survreport.render.pieces.phrases import listing
from survreport.render.words import words
from survreport.results import ModelName, Transition


def column_label(facts: Facts, column: str) -> str:
    """A variable's label, or the name of a column or file that is no variable."""
    return facts.labels.term(column) if column in facts.description.variables else column


def unknowns(facts: Facts) -> Text:
    """What the records that missing values excluded were lacking."""
    steps = (step for step in facts.description.exclusions if step.rule in words()["unknowns"])
    about = ((step.rule, within_sentence(column_label(facts, step.column), facts.labels.own_names)) for step in steps)
    names = (facts.labels.phrase("unknowns", rule, about=label) for rule, label in about)
    return listing(list(dict.fromkeys(names)), "or")


def move(facts: Facts, model: ModelName) -> str:
    """A transition, by the states that it joins."""
    assert facts.study.multistate and isinstance(model, Transition)
    return " → ".join(facts.study.multistate.transitions[model.transition - 1])


def group_heading(facts: Facts, title: Content, group: Record) -> Text:
    """A column's title, over the size of its group."""
    return text(title, " ", BREAK, facts.wording("study")("group_size", group))
