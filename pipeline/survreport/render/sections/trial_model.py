"""A trial's estimates: primary, adjusted for covariates, and within subgroups."""

from survreport.render.document import Blocks, Heading, Paragraph, Text
from survreport.render.facts import Facts
from survreport.render.pieces.phrases import listing
from survreport.render.pieces.ratios import estimates, model_column, side_by_side
from survreport.render.pieces.subgroups import MOST_ARMS_IN_TEXT, subgroup_forests, subgroup_medians
from survreport.render.sections.trial_tests import pairwise, weighted_tests


def trial_model(facts: Facts) -> Blocks:
    say, adjusted = facts.wording("trial_model"), facts.models.get("adjusted")
    primary_heading, adjusted_heading = say.each("columns")
    columns = [model_column(facts, primary_heading, "final", with_p=not adjusted)]
    if adjusted:
        columns.append(model_column(facts, adjusted_heading, "adjusted", with_p=True))
        yield Heading("adjusted", say("adjusted_heading"))
        yield Paragraph(
            say(
                "adjusted",
                covariates=adjusted.terms[1:],
                fit=facts.get(facts.fit, "adjusted"),
                ratios=estimates(facts, facts.find(facts.fit, facts.ratio, model="adjusted", term=facts.focus)),
                is_average=bool(facts.focus_varies),
                few_events=facts.few_events("adjusted"),
            )
        )
    yield side_by_side(facts, "estimates", say("caption"), adjusted.terms if adjusted else facts.terms, columns)
    yield from weighted_tests(facts)
    yield from pairwise(facts)
    if facts.study.subgroups and facts.effects:
        yield from _subgroups(facts)


def _subgroups(facts: Facts) -> Blocks:
    say, verdicts = facts.wording("subgroups"), facts.decisions("subgroup")
    several = sum(each.outcome != "untestable" for each in verdicts) > 1

    def tested(outcome: str) -> list[Text]:
        return [say("tested", each.term, facts.evidence(each), several) for each in verdicts if each.outcome == outcome]

    has_gaps = any(not each.has(facts.ratio) for each in facts.find("subgroup", facts.ratio))
    yield Heading("subgroups", say("heading"))
    yield Paragraph(
        say(
            "verdicts",
            differing=listing(tested("differs")),
            consistent=listing(tested("consistent"), "or"),
            untestable=listing([facts.label(each.term) for each in verdicts if each.outcome == "untestable"], "or"),
            robust_with_gaps=has_gaps and bool(facts.design.clustered or facts.study.frailty),
            several=several,
        )
    )
    if len(facts.effects) <= MOST_ARMS_IN_TEXT:
        yield from subgroup_forests(facts)
    yield from subgroup_medians(facts)
