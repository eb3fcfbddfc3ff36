"""The eight steps that choose an exposure's confounders and modifiers, for the main analysis and every resample."""

from dataclasses import dataclass

import numpy as np

from survreport.modelling.coding import on_model_scale
from survreport.modelling.estimates import Effects, Estimated, effects
from survreport.modelling.modeller import Model, Modeller, Test
from survreport.modelling.selection import all_terms, fixed_terms
from survreport.results import NotEstimable, Value
from survreport.stats.balance.baseline_table import moments
from survreport.stats.inference import ChiSquare, Estimate, holm, normal_quantile
from survreport.study import Study
from survreport.study.terms import Product, Terms, VariableNames, in_order, without

# How far the selected model's limits may lie from the full model's, in the full model's standard errors.
MOST_GAP = 0.2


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
    """Making one takes the eight steps; its attributes hold the evidence of each."""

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
        self.selected = in_order((*self.provisional, *late), all_terms(study))
        self.keeps_all = study.selection_method == "full"
        self.full_effects = self._effects(all_terms(study))
        self.gap = self.gap_of(self.selected)
        self.restored = () if self.keeps_all else self._restore()
        self.kept = all_terms(study) if self.keeps_all else in_order((*self.selected, *self.restored), all_terms(study))
        # Where every confounder is kept, the steps only describe, and add no interaction.
        self.kept_modifiers = () if self.keeps_all else self.modifiers

    def terms(self, adjusted_for: Terms, modifiers: VariableNames = ()) -> Terms:
        products = (Product(self.exposure, name) for name in modifiers)
        return (self.exposure, *in_order(adjusted_for, all_terms(self.study)), *products)

    def model(self, adjusted_for: Terms, modifiers: VariableNames = ()) -> Model:
        return self.modeller.model(self.terms(adjusted_for, modifiers))

    def gap_of(self, adjusted_for: Terms) -> Value:
        """How far this model's confidence limits lie from those of the model with every confounder."""
        is_full = len(adjusted_for) == len(all_terms(self.study))
        found = self.full_effects if is_full else self._effects(adjusted_for)
        return largest_gap(found, self.full_effects, self.study.settings.confidence)

    def _restore(self) -> VariableNames:
        """Step 8. Confounders that each move the ratio little can together move it far."""

        def change(name: str) -> float:
            moved = self.added_back[name].change
            return moved if isinstance(moved, float) else 0.0

        waiting = sorted(without(self.added_back, *self.selected), key=change, reverse=True)
        gap, restored = self.gap, []
        while waiting and isinstance(gap, float) and gap > MOST_GAP:
            restored.append(waiting.pop(0))
            gap = self.gap_of((*self.selected, *restored))
        return tuple(restored)

    def _effects(self, adjusted_for: Terms, modifiers: VariableNames = ()) -> Effects:
        return effects(self.model(adjusted_for, modifiers), self.exposure, modifiers)

    def _spread(self) -> float:
        """A straight-line exposure is judged per standard deviation, so that its unit cannot decide."""
        coding, values = self.modeller.codings.coding(self.exposure), self.modeller.cohort.values[self.exposure]
        if coding.info.is_factor or coding.curved or len(values) < 2:
            return 1.0
        return moments(on_model_scale(coding.info, values), self.modeller.cohort.weights)[1] ** 0.5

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
    return _reason(pairs)


def largest_gap(selected: Effects, full: Effects, confidence: float) -> Value:
    """The largest distance between two models' limits for a log ratio, in the full model's standard errors."""
    pairs = [(selected[key], full[key]) for key in full]
    z = normal_quantile(confidence)
    gaps = [
        (abs(own.value - whole.value) + z * abs(own.se - whole.se)) / whole.se
        for own, whole in pairs
        if isinstance(own, Estimate) and isinstance(whole, Estimate) and whole.se
    ]
    return float(max(gaps)) if gaps else _reason(pairs)


def _reason(pairs: list[tuple[Estimated, Estimated]]) -> NotEstimable:
    return next((why for pair in pairs for why in pair if isinstance(why, NotEstimable)), NotEstimable.ONE_GROUP)
