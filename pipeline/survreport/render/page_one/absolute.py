"""Page one's sentences on absolute risks and restricted means."""

from collections.abc import Iterator

from survreport.render.document import Text
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.render.outcome import within_sentence
from survreport.render.pieces.phrases import named
from survreport.results import Cause

MOST_COMPETING_NAMED = 2


def absolute_results(facts: Facts) -> Iterator[Text]:
    say, found = facts.wording("absolute"), facts.answer
    risks = [each for each in facts.find("answer_risk") if each.has("risk")]
    if len(risks) > 1 and len(facts.groups) <= 2:
        first, last = risks[0], risks[-1]
        yield say("risks", found.time, found.risk_source, (last, _name(facts, last)), (first, _name(facts, first)))
    if risks and found.risk_source == "weighted":
        yield say("weighted")
    if risks and found.risk_source == "final" and facts.groups and facts.cox:
        yield say("from_the_final_model", facts.is_average)
    means = [facts.get(*key) for key in found.means]
    if len(means) == 2 and means[1].has("difference") and (facts.trial or facts.is_average):
        groups = [(each[facts.mean], _name(facts, each)) for each in reversed(means)]
        origin, horizon = (float(means[1][end].value) if means[1].has(end) else 0.0 for end in ("origin", "horizon"))
        yield say("means", means[1], origin, horizon, *groups, with_difference=found.test != "rmst")
    if facts.focus in facts.varying:
        yield say("varying")
    if found.risk_source == "observed" and len(facts.groups) == 2:
        yield from _competing_risks(facts)


def _competing_risks(facts: Facts) -> Iterator[Text]:
    """These are crude, and so are given only beside crude risks of the event."""
    time = facts.answer.time
    for number, name in enumerate(facts.description.causes[1 : 1 + MOST_COMPETING_NAMED], 2):
        pair = facts.find("competing_cif", model=Cause(number), term=facts.focus, at=time)
        if len(pair) == 2 and all(each.has("cif") for each in pair):
            yield facts.wording("absolute")("competing_risk", competing_name(facts, name), time, pair[1], pair[0])


def competing_name(facts: Facts, name: str) -> Text:
    within = within_sentence(name, facts.labels.own_names)
    return facts.wording("answer")("competing_event", within, is_unnamed=name.startswith("Competing event"))


def _name(facts: Facts, record: Record) -> Text:
    say, code = facts.wording("absolute"), record.key.code
    if facts.groups:
        return say("for_group", named(facts.labels, facts.focus, code))
    return say("at_value", facts.labels.level(facts.focus, code))
