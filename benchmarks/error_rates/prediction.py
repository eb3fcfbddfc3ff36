"""Worlds for prediction models, and what a model's measures promise in them.

A true measure is worked out from a million uncensored subjects and their exact risks, or from random pairs of them.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from worlds import BASE_RATE, COMPETING_RATE, REPORT_TIME, TRUTH_SUBJECTS, World

from survreport.results import Key, VariableInfo
from survreport.results.saved_model import Baseline, CauseModel, Coefficient, Predictor, SavedModel
from survreport.stages.context import Analysis

NEAR_CHANCE = 0.08


@dataclass(frozen=True)
class Published(World):
    """The study validates the true model: written out or, with competing events or strata, as a model.json."""

    type: str = "prediction"
    ratio: float = 1.5

    def files(self, random: np.random.Generator) -> dict[str, pd.DataFrame]:
        return {"data": self.sample(random)}

    @property
    def documents(self) -> dict[str, bytes]:
        return {"published": self._saved.model_dump_json().encode()} if self.has("competing", "strata") else {}

    @property
    def study(self) -> dict[str, Any]:
        coefficients = {"a": math.log(self.ratio)} | dict.fromkeys(self.names, self.on_hazard)
        written = {"coefficients": coefficients, "baseline": {REPORT_TIME: math.exp(-BASE_RATE * REPORT_TIME)}}
        return super().study | {"validation": {}, "published": "model.json" if self.documents else written}

    @property
    def _saved(self) -> SavedModel:
        variables = [VariableInfo("a", "a", "categorical", {"0": "A", "1": "B"})]
        variables += [VariableInfo(name, name, "continuous") for name in self.names]
        weights = [math.log(self.ratio), *[self.on_hazard] * self.others]
        coefficients = [
            Coefficient(term=each.name, level="1" * each.is_factor, value=weight)
            for each, weight in zip(variables, weights, strict=True)
        ]
        sites = {(str(site),): math.exp(0.6 * (site - 1)) for site in range(3)} if self.has("strata") else {(): 1.0}
        variables += [VariableInfo("site", "site", "categorical", {site: site for site in "012"})] * self.has("strata")

        def cause(name: str, own: list[float], rates: list[float]) -> CauseModel:
            jumps = [[rate * REPORT_TIME] for rate in rates]
            return CauseModel(outcome=name, intercept=0, coefficients=own, jumps=jumps, squares=[[0]] * len(rates))

        causes = (
            cause("Death", weights, [BASE_RATE * ratio for ratio in sites.values()]),
            cause("Other", [0, 0.3, *[0] * (self.others - 1)], [COMPETING_RATE] * len(sites)),
        )
        return SavedModel(
            outcome="Death",
            family="cox",
            link="causes" if self.has("competing") else "hazard",
            time_unit="years",
            times=[REPORT_TIME],
            predictors={each.name: Predictor(variable=each) for each in variables},
            terms=[each.term for each in coefficients],
            intercept=0,
            coefficients=coefficients,
            strata=["site"] * self.has("strata"),
            baselines=[
                Baseline(levels=site, values=[BASE_RATE * REPORT_TIME * ratio]) for site, ratio in sites.items()
            ],
            causes=causes * self.has("competing"),
            intervals=[1] * self.has("competing"),
        )

    @cached_property
    def true_measures(self) -> dict[str, float]:
        random = np.random.default_rng(0)
        people = replace(self, clusters=TRUTH_SUBJECTS).people(random, TRUTH_SUBJECTS)
        exposed = (people.a > 0).to_numpy()
        risk, rate = self.risk(people, exposed), self.rate(people, exposed)
        any_cause = rate + self.competing_rate(people)
        # Someone whose first event is a competing one never has the event.
        time = np.where(random.random(len(rate)) < rate / any_cause, random.exponential(1 / any_cause), np.inf)
        is_higher = risk > np.roll(risk, 1)
        brier, overall = np.mean(risk * (1 - risk)), risk.mean()
        return {
            "auc": np.average(is_higher, weights=risk * np.roll(1 - risk, 1)),
            "uno": is_higher[time < np.minimum(np.roll(time, 1), REPORT_TIME)].mean(),
            "brier": brier,
            "scaled_brier": 1 - brier / (overall * (1 - overall)),
            "ici": 0.0,
        }


@dataclass(frozen=True)
class Noise(World):
    """A lasso among candidates of which none matters."""

    type: str = "prediction"
    subjects: int = 120
    others: int = 1000
    on_hazard: float = 0.0
    on_exposure: float = 0.0
    most_runs: int | None = 60

    def files(self, random: np.random.Generator) -> dict[str, pd.DataFrame]:
        return {"data": self.sample(random)}

    @property
    def study(self) -> dict[str, Any]:
        return super().study | {"selection": {"method": "lasso"}, "validation": {"bootstrap": 20}}


def _misses(analysis: Analysis, key: Key, name: str, truth: float) -> bool:
    lower, upper = (analysis.values(key).get(f"{name}_{side}") for side in ("lower", "upper"))
    return not (isinstance(lower, float) and isinstance(upper, float) and lower <= truth <= upper)


def measure_missed(name: str) -> Callable[[Any, Analysis], bool]:
    key = Key("performance", "external", at=REPORT_TIME)
    return lambda world, analysis: _misses(analysis, key, name, world.true_measures[name])


def false_difference(world: World, analysis: Analysis) -> bool:
    """The two models each hold one of two variables that matter alike."""
    return _misses(analysis, Key("comparison", "Other", at=REPORT_TIME), "auc_difference", 0)


def far_from_chance(world: World, analysis: Analysis) -> bool:
    return abs(analysis.values(Key("performance", "corrected"))["concordance"] - 0.5) > NEAR_CHANCE


def passes_for_a_predictor(world: World, analysis: Analysis) -> bool:
    return bool(analysis.models["final"].terms) and "no_discrimination" not in analysis.answer.failed_checks
