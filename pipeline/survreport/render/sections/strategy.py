"""The prescribed steps of each type of study, with the evidence for every decision."""

from survreport.render.document import Blocks, Section
from survreport.render.facts import Facts
from survreport.render.sections.exposure_steps import exposure_steps
from survreport.render.sections.penalised import penalised_steps
from survreport.render.sections.selection_steps import selection_steps
from survreport.render.sections.trial_steps import trial_steps


def strategy(facts: Facts) -> Blocks:
    if facts.get("penalty", "final"):
        yield Section("strategy", facts.wording("strategy")("title"), list(penalised_steps(facts)))
    elif facts.fitted and (facts.trial or facts.study.others):
        steps = trial_steps if facts.trial else exposure_steps if facts.focus else selection_steps
        yield Section("strategy", facts.wording("strategy")("title"), list(steps(facts)))
