"""A trial's estimates: primary, adjusted for covariates, and within subgroups."""

from survreport.render.document import Blocks, Heading, Paragraph
from survreport.render.facts import Facts
from survreport.render.pieces.ratios import estimates, model_column, side_by_side
from survreport.render.pieces.subgroups import subgroup_medians, subgroup_results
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
    yield from subgroup_results(facts)
    yield from subgroup_medians(facts)
