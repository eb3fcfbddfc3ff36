"""What page one says of the design, in every type of study."""

from collections.abc import Iterator

from survreport.render.document import Text
from survreport.render.facts import Facts


def design_remarks(facts: Facts) -> Iterator[Text]:
    say, study, found = facts.wording("answer"), facts.study, facts.answer
    if study.strata:
        yield say("strata", study.strata)
    if study.weights:
        yield say("weights", survey=bool(study.survey))
    if study.cluster or study.frailty:
        yield say("clusters", few=found.few_clusters is not None)
    if found.conditional_on is not None and not facts.recurrent:
        yield say("conditional", found.conditional_on)
