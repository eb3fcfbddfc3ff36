"""What page one says of the design in every type of study, and its names for the groups that it compares."""

from collections.abc import Iterator, Sequence

from survreport.render.document import Content, Text
from survreport.render.facts import Facts
from survreport.render.pieces.phrases import listing, named
from survreport.results.answer import Lead

MOST_NAMED = 3


def design_remarks(facts: Facts) -> Iterator[Text]:
    say, study, found = facts.wording("answer"), facts.study, facts.answer
    if study.strata:
        yield say("strata", study.strata, only_ratios=found.test == "rmst")
    if facts.competing and not facts.cox and study.type != "prediction" and found.test != "rmst":
        yield say("cause_specific_time")
    if study.weights:
        yield say("weights", survey=bool(study.survey))
    if study.cluster or study.frailty:
        yield say("clusters", few=found.few_clusters is not None)
    if found.conditional_on is not None and not facts.recurrent:
        yield say("conditional", found.conditional_on)


def level_name(facts: Facts, level: str) -> Content:
    if facts.groups:
        return named(facts.labels, facts.focus, level)
    return str(facts.wording("comparison")("quartile", facts.labels.level(facts.focus, level)))


def reference_name(facts: Facts) -> Content:
    if facts.groups:
        return level_name(facts, facts.labels.reference(facts.focus))
    return str(facts.wording("comparison")("quartile", facts.labels.curve_reference(facts.focus)))


def level_names(facts: Facts, leads: Sequence[Lead], last: str = "and") -> Content:
    if len(leads) > MOST_NAMED:
        return facts.wording("comparison")("many", len(leads))
    return listing([level_name(facts, lead.key.code) for lead in leads], last)
