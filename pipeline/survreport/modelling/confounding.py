"""The seven steps that choose an exposure's confounders and modifiers, for the main analysis and every resample."""

from dataclasses import dataclass

import numpy as np

from survreport.modelling.coding import on_model_scale
from survreport.modelling.estimates import Effects, effects
from survreport.modelling.modeller import Model, Modeller, Test
from survreport.modelling.selection import all_terms, fixed_terms
from survreport.results import NotEstimable, Value
from survreport.stats.inference import ChiSquare, Estimate, holm
from survreport.study import Study
from survreport.study.terms import Product, Terms, VariableNames, in_order, without


@dataclass(frozen=True)
class Trial:
    """The exposure's effects once one more variable is added, and how far that moved them."""

    effects: Effects
    change: Value
    counts: bool


@dataclass(frozen=True)
class Interaction:
    terms: Terms
    test: Test
    # Holm's, unless the modifiers were declared.
    p: Value
    counts: bool


class Confounding:
    """Making one takes the seven steps; its attributes hold the evidence of each."""

    def __init__(self, modeller: Modeller, study: Study, exposure: str) -> None:
        self.modeller, self.study, self.exposure = modeller, study, exposure
        self.spread = self._spread()
        self.crude = self._effects(())
        self.one_at_a_time = {name: self._try(name, (), (), self.crude) for name in study.others}
        self.confounders = tuple(name for name, trial in self.one_at_a_time.items() if trial.counts)
        adjusted_for = (*fixed_terms(study), *self.confounders)
        self.interactions = self._test_interactions(adjusted_for)
        self.modifiers = tuple(name for name, interaction in self.interactions.items() if interaction.counts)
        self.provisional = (*adjusted_for, *self.modifiers)
        self.provisional_effects = self._effects(self.provisional, self.modifiers)
        self.added_back = {
            name: self._try(name, self.provisional, self.modifiers, self.provisional_effects)
            for name in without(study.others, *self.provisional)
        }
        late = [name for name, trial in self.added_back.items() if trial.counts]
        self.kept = in_order((*self.provisional, *late), all_terms(study))

    def terms(self, adjusted_for: Terms, modifiers: VariableNames = ()) -> Terms:
        products = (Product(self.exposure, name) for name in modifiers)
        return (self.exposure, *in_order(adjusted_for, all_terms(self.study)), *products)

    def model(self, adjusted_for: Terms, modifiers: VariableNames = ()) -> Model:
        return self.modeller.model(self.terms(adjusted_for, modifiers))

    def _effects(self, adjusted_for: Terms, modifiers: VariableNames = ()) -> Effects:
        return effects(self.model(adjusted_for, modifiers), self.exposure, modifiers)

    def _spread(self) -> float:
        """A straight-line exposure is judged per standard deviation, so that its unit cannot decide."""
        coding, values = self.modeller.codings.coding(self.exposure), self.modeller.cohort.values[self.exposure]
        if coding.info.is_factor or coding.curved or len(values) < 2:
            return 1.0
        return float(on_model_scale(coding.info, values).std(ddof=1))

    def _try(self, name: str, adjusted_for: Terms, modifiers: VariableNames, before: Effects) -> Trial:
        after = self._effects((*adjusted_for, name), modifiers)
        change = largest_change(before, after, self.spread)
        return Trial(after, change, isinstance(change, float) and change >= self.study.settings.change_in_estimate)

    def _test_interactions(self, adjusted_for: Terms) -> dict[str, Interaction]:
        study = self.study
        tested = study.others if study.modifiers is None else in_order(study.modifiers, study.others)
        models = {name: self.terms((*adjusted_for, name), (name,)) for name in tested}
        tests = {name: self.modeller.test(terms, terms[-1]) for name, terms in models.items()}
        p = {name: test.p for name, test in tests.items() if isinstance(test, ChiSquare)}
        if study.modifiers is None:
            p = dict(zip(p, holm(list(p.values())), strict=True))
        return {
            name: Interaction(
                models[name],
                test,
                test if isinstance(test, NotEstimable) else p[name],
                p.get(name, 1) < study.settings.alpha,
            )
            for name, test in tests.items()
        }


def largest_change(before: Effects, after: Effects, spread: float = 1.0) -> Value:
    """The largest |after / before - 1| among the ratios that both models estimate."""
    pairs = [(before[key], after[key]) for key in before]
    moves = [new.value - old.value for old, new in pairs if isinstance(old, Estimate) and isinstance(new, Estimate)]
    if moves:
        return float(np.abs(np.expm1(np.minimum(spread * np.array(moves), 700))).max())
    return next((why for pair in pairs for why in pair if isinstance(why, NotEstimable)), NotEstimable.ONE_GROUP)
