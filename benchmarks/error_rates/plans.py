"""Simulated trials with a whole plan, each rerun as its events accumulate. Some of their endpoints have no effect."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import yaml
from scipy.special import ndtr

from survreport.data.inputs import Input
from survreport.data.loading import Dataset, load_plan
from survreport.results import Results
from survreport.runner.executors import Inline
from survreport.runner.looks import looks_made
from survreport.stages.answer import answer
from survreport.stages.answer.together import judged_together
from survreport.stages.choice.trial import primary_model
from survreport.stages.context import Analysis
from survreport.study import Study
from survreport.study.loading import parse_plan

SUBJECTS, EVENTS, RECRUITMENT_YEARS, BASE_RATE = 400, 200, 2.0, 0.4
# Between the normal scores of one subject's endpoints.
CORRELATION = 0.8
ONE_SIDED = {"sides": 1, "benefit": "lower"}


@dataclass(frozen=True)
class Plan:
    """`ratios` are the true ones of the primary endpoint and each secondary one. The `promise` says at what level."""

    promise: str
    ratios: tuple[float, ...]
    looks: int = 1
    hypothesis: dict[str, Any] | None = None
    spending: str | None = None
    under_holm: bool = False
    # Two strata that differ in their hazards, and a competing event.
    is_awkward: bool = False

    @property
    def names(self) -> list[str]:
        return ["primary", *(f"secondary{number}" for number in range(1, len(self.ratios)))]

    @cached_property
    def studies(self) -> dict[str, Study]:
        own = {
            name: {"outcome": {"time": f"time_{name}", "status": f"status_{name}"}}
            | ({"monitoring": {"events": EVENTS, "spending": self.spending}} if self.spending else {})
            for name in self.names
        }
        study = own.pop("primary")
        study["outcome"] |= {"unit": "years", "event": [1], "censored": [0]}
        study |= {
            "title": "A simulated plan",
            "type": "rct",
            "data": {"path": "data.csv", "id": "id"},
            "treatment": "a",
        }
        study["variables"] = {"a": {"type": "categorical", "levels": [0, 1]}, "site": {"type": "categorical"}}
        if self.is_awkward:
            study["strata"], study["outcome"]["competing"] = ["site"], [2]
        if self.hypothesis:
            study["hypothesis"] = self.hypothesis
        study["analyses"] = {name: {"role": "secondary", **keys} for name, keys in own.items()}
        study["testing"] = {"holm": self.names} if self.under_holm else self.names
        return parse_plan(yaml.safe_dump(study, sort_keys=False), "plan")

    def cuts(self, random: np.random.Generator) -> list[pd.DataFrame]:
        """The data as they stand at equal steps of the primary endpoint's events."""
        people = pd.DataFrame({"id": range(SUBJECTS), "a": random.permutation(SUBJECTS) % 2})
        people["site"] = random.integers(2, size=SUBJECTS) * self.is_awkward
        start, shared = random.uniform(0, RECRUITMENT_YEARS, SUBJECTS), random.normal(size=SUBJECTS)
        other = random.exponential(10, SUBJECTS) if self.is_awkward else np.full(SUBJECTS, np.inf)
        times = {}
        for name, ratio in zip(self.names, self.ratios, strict=True):
            luck = np.sqrt(CORRELATION) * shared + np.sqrt(1 - CORRELATION) * random.normal(size=SUBJECTS)
            times[name] = -np.log(ndtr(luck)) / (BASE_RATE * ratio**people.a * 2.0**people.site).to_numpy()
        event_days = np.sort((start + times["primary"])[times["primary"] < other])
        cuts = []
        for day in event_days[np.arange(1, self.looks + 1) * EVENTS // self.looks - 1] + 1e-9:
            columns = {}
            for name, time in times.items():
                ends = np.array([day - start, time, other])
                columns |= {f"time_{name}": ends.min(axis=0), f"status_{name}": ends.argmin(axis=0)}
            cuts.append(people.assign(**columns)[start < day])
        return cuts

    def claims_falsely(self, random: np.random.Generator) -> bool:
        """Whether any run's page one says that an endpoint without an effect has one."""
        null = (self.hypothesis or {}).get("margin", 1)
        without_effect = [name for name, ratio in zip(self.names, self.ratios, strict=True) if ratio == null]
        logged = defaultdict(list)
        for rows in self.cuts(random):
            datasets = load_plan(self.studies, {"data": Input("data.csv", rows.to_csv(index=False).encode())})
            analyses = judged_together({name: _analysed(each) for name, each in datasets.items()}, logged)
            if any(lead.claim or lead.met for name in without_effect for lead in analyses[name].answer.leads):
                return True
            for name, look in looks_made(analyses).items():
                logged[name].append(look)
        return False


def _analysed(dataset: Dataset) -> Results:
    """Through the only stages that a verdict rests on."""
    analysis = Analysis(dataset.study, dataset.cohort, Inline())
    for stage in (primary_model, answer):
        analysis.record(stage(analysis))
    return analysis.results()


PLANS = {
    "plan/ten looks": Plan("met", (1,), 10, ONE_SIDED, "obrien-fleming"),
    "plan/ten looks, two sides, strata+competing": Plan("claim", (1,), 10, None, "pocock", is_awkward=True),
    "plan/three looks at a margin": Plan("met", (1.3,), 3, ONE_SIDED | {"margin": 1.3}, "obrien-fleming"),
    "plan/three endpoints in sequence": Plan("claim", (1, 1, 1)),
    "plan/two useless endpoints after a useful one": Plan("claim", (0.5, 1, 1)),
    "plan/three endpoints under Holm": Plan("claim", (1, 1, 1), under_holm=True),
    "plan/useless endpoint behind a monitored one": Plan("met", (0.7, 1), 4, ONE_SIDED, "obrien-fleming"),
}
