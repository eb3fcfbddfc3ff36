"""Simulated populations whose truth is known, and the study that a careful user would write for each.

Hazards are constant given the variables, so that every model, every landmark and every true risk is exact.
Dependent subjects are joined by a copula, which leaves each one's own hazard as it is.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr

REPORT_TIME, LANDMARK = 2.0, 0.5
BASE_RATE, COMPETING_RATE, ILLNESS_RATE = 0.25, 0.2, 0.3
WITHIN_CLUSTER = 0.2
MOST_RECURRENCES = 25
OTHERS_WEIGHT, REGIONS = 2.5, 10
TRUTH_SUBJECTS = 1_000_000


@dataclass(frozen=True)
class World:
    """`features` are those of docs/combinations.md. `a` is the treatment or exposure, and `x0` onwards the others."""

    type: str
    features: tuple[str, ...] = ()
    subjects: int = 500
    ratio: float = 1.0
    # Of every variable but `a`: its log hazard ratio, and its log odds ratio for being exposed.
    others: int = 2
    on_hazard: float = 0.4
    on_exposure: float = 0.4
    arms: int = 2
    clusters: int = 40
    # The standard deviation of the logarithm of a cluster's size, and the log odds of a trial's second arm.
    cluster_spread: float = 0.0
    allocation: float = 0.0
    # Whether the other variables describe the cluster, not the subject.
    of_clusters: bool = False
    # Departures that the study does not declare: another ratio after one year, and a square of x0.
    late_ratio: float | None = None
    square: float = 0.0
    # The log hazard ratio of `a` × x0, and the form in which the study declares x0.
    product: float = 0.0
    form: dict[str, Any] = field(default_factory=dict)
    # Times are rounded up to this.
    visits: float = 0.0
    keys: dict[str, Any] = field(default_factory=dict)
    # For a world whose studies are slow.
    most_runs: int | None = None

    def has(self, *features: str) -> bool:
        return any(feature in self.features for feature in features)

    @property
    def names(self) -> list[str]:
        return [f"x{i}" for i in range(self.others)]

    @property
    def counts_events(self) -> bool:
        return self.has("recurrent", "repeats")

    def people(self, random: np.random.Generator, n: int) -> pd.DataFrame:
        people = pd.DataFrame(random.normal(size=(n, self.others)), columns=self.names)
        people["id"], people["group"] = np.arange(n), np.arange(n) % self.clusters
        if self.cluster_spread:
            sizes = random.lognormal(0, self.cluster_spread, self.clusters)
            people["group"] = random.choice(self.clusters, n, p=sizes / sizes.sum())
        if self.of_clusters:
            people[self.names] = people[self.names].to_numpy()[people.group]
        people["site"] = random.integers(3, size=n) if self.has("strata") else 1
        people["sex"] = random.integers(2, size=n)
        # Sites differ in allocation too, which a trial's absolute results must allow for.
        odds = 0.7 * (people.site - 1) + (self.type != "rct") * self.on_exposure * people[self.names].sum(axis=1)
        odds += self.allocation
        draw = random.random(n)
        if self.has("cluster", "frailty", "survey"):
            draw = random.random(self.clusters)[people.group]
        people["a"] = (draw * self.arms).astype(int) if self.arms > 2 else (draw < expit(odds)).astype(int)
        # The last variable takes a new value at `change`. Under a landmark, that happens before it.
        people["change"] = random.uniform(0, LANDMARK if self.has("landmark") else 4, n)
        people["later"] = random.normal(size=n) if self.has("updates") else people[self.names[-1]]
        return people

    def rate(self, people: pd.DataFrame, exposed: Any, *, later: bool = False) -> np.ndarray:
        values = people[self.names].assign(**{self.names[-1]: people.later} if later else {})
        # A trial's primary model has the treatment alone, and is right only if nothing else matters.
        score = (self.type != "rct") * self.on_hazard * values.sum(axis=1) + self.square * (values.x0**2 - 1)
        score += self.product * exposed * values.x0
        return np.asarray(BASE_RATE * np.exp(score + 0.6 * (people.site - 1)) * self.ratio**exposed)

    def competing_rate(self, people: pd.DataFrame) -> np.ndarray:
        of_variable = np.exp(0.3 * people.x0.to_numpy() * (self.type != "rct"))
        return COMPETING_RATE * self.has("competing") * of_variable

    def _time_to(self, hazard: np.ndarray, people: pd.DataFrame) -> np.ndarray:
        """When each subject's cumulative hazard reaches `hazard`, which has subjects along its last axis."""
        exposed = (people.a > 0).to_numpy()
        first, second, turn = (
            self.rate(people, exposed),
            self.rate(people, exposed, later=True),
            people.change.to_numpy(),
        )
        if self.late_ratio:
            second, turn = first * (self.late_ratio / self.ratio) ** exposed, 1.0
        return np.where(hazard < first * turn, hazard / first, turn + (hazard - first * turn) / second)

    def _unit_exponentials(self, random: np.random.Generator, people: pd.DataFrame) -> np.ndarray:
        luck = random.normal(size=len(people))
        if self.has("cluster", "frailty", "survey"):
            shared = random.normal(size=self.clusters)[people.group]
            luck = np.sqrt(1 - WITHIN_CLUSTER) * luck + np.sqrt(WITHIN_CLUSTER) * shared
        return -np.log(ndtr(luck))

    def _follow(self, random: np.random.Generator, people: pd.DataFrame, end: np.ndarray) -> pd.DataFrame:
        """(start, time] rows. Status 1 is the event, 2 a competing one, and 3 an illness that alters no hazard."""
        n = len(people)
        with np.errstate(divide="ignore"):
            other = random.exponential(size=n) / self.competing_rate(people)
        if self.counts_events:
            # Subjects differ in their rates, about a mean of one.
            frailty = self._unit_exponentials(random, people)
            earlier = self._time_to(np.cumsum(random.exponential(size=(MOST_RECURRENCES, n)), axis=0) / frailty, people)
            last, status, earlier_status = end, np.zeros(n, int), 1
        else:
            event = self._time_to(self._unit_exponentials(random, people), people)
            last = np.minimum.reduce([event, other, end])
            status, earlier_status = np.select([last == event, last == other], [1, 2]), 3
            illness = self._unit_exponentials(random, people) / (ILLNESS_RATE * self.ratio ** (people.a > 0).to_numpy())
            earlier = illness[None] if self.has("multistate") else np.empty((0, n))
        number, subject = np.nonzero(earlier < last)
        before = people.iloc[subject].assign(time=earlier[number, subject], status=earlier_status)
        rows = pd.concat([before, people.assign(time=last, status=status)]).sort_values(["id", "time"])
        return rows.assign(start=rows.groupby("id").time.shift(fill_value=0.0)).reset_index(drop=True)

    def sample(self, random: np.random.Generator) -> pd.DataFrame:
        people = self.people(random, self.subjects * (2 if self.has("weights", "survey") else 1))
        # The exposed are followed for less time, which must bias nothing.
        end = np.minimum(random.uniform(2.8, 5, len(people)), random.exponential(np.where(people.a > 0, 8, 20)))
        if self.visits:
            end = np.ceil(end / self.visits) * self.visits
        rows = self._follow(random, people, end)
        if self.visits:
            rows["time"] = np.ceil(rows.time / self.visits - 1e-9) * self.visits
        if self.has("entry"):
            entry = np.where(random.random(len(people)) < 0.4, 0, random.uniform(0, 1.5, len(people)))[rows.id]
            # A multi-state study's subjects all start in its first state.
            too_late = rows.id[(rows.time <= entry) & (rows.status == 3)]
            rows = rows.assign(start=np.maximum(rows.start, entry))[(rows.time > entry) & ~rows.id.isin(too_late)]
        # Both depend on the outcome, so that ignoring either would invent an effect.
        is_exposed_case = rows.id.isin(rows.id[(rows.status == 1) & (rows.a > 0)])
        if self.has("imputation"):
            rows.loc[random.random(len(rows)) < np.where(is_exposed_case, 0.45, 0.15), "x0"] = np.nan
        if self.has("weights", "survey"):
            rows = rows.assign(weight=np.where(is_exposed_case, 1, OTHERS_WEIGHT), region=rows.group % REGIONS)
            rows = rows[random.random(len(people))[rows.id] < 1 / rows.weight]
        return rows

    def files(self, random: np.random.Generator) -> dict[str, pd.DataFrame]:
        """One draw of each input, by its role."""
        files = {}
        for role in ("data", "validation") if self.type == "prediction" else ("data",):
            files[role] = rows = self.sample(random)
            if self.has("updates"):
                changes = rows.drop_duplicates("id")[["id", "change", "later"]]
                files[f"{role}.updates.1"] = changes.rename(columns={"later": self.names[-1]})
        return files

    @property
    def documents(self) -> dict[str, bytes]:
        """The inputs that are no tables, by their roles."""
        return {}

    def risk(self, people: pd.DataFrame, exposed: Any) -> np.ndarray:
        """Each subject's risk, or mean count, by the report time, if their values stay as they are at its start."""
        rate, other = self.rate(people, exposed, later=self.has("landmark")), self.competing_rate(people)
        if self.late_ratio:
            rate = rate * (1 + (REPORT_TIME - 1) * (self.late_ratio / self.ratio) ** exposed) / REPORT_TIME
        if self.counts_events:
            return rate * REPORT_TIME
        return rate / (rate + other) * -np.expm1(-(rate + other) * REPORT_TIME)

    @cached_property
    def true_risks(self) -> dict[str, float]:
        """If nobody were exposed, if all were, and as things are."""
        random = np.random.default_rng(0)
        people = replace(self, clusters=TRUTH_SUBJECTS).people(random, TRUTH_SUBJECTS)
        if self.has("landmark"):
            with np.errstate(divide="ignore"):
                other = random.exponential(size=len(people)) / self.competing_rate(people)
            censored = random.exponential(np.where(people.a > 0, 8, 20))
            event = self._time_to(random.exponential(size=len(people)), people)
            people = people[np.minimum.reduce([event, other, censored]) > LANDMARK]
        settings = {"unexposed": 0, "exposed": 1, "as_is": (people.a > 0).to_numpy()}
        return {name: float(self.risk(people, exposed).mean()) for name, exposed in settings.items()}

    @property
    def study(self) -> dict[str, Any]:
        has = self.has
        source = {"path": "data.csv", "id": "id"}
        if has("updates"):
            source["updates"] = [{"path": "updates.csv", "time": "change", "values": [self.names[-1]]}]
        outcome = {
            "label": "Death" if not self.counts_events else "Admission",
            "time": "time",
            "entry": "start" if has("entry", "recurrent", "repeats", "multistate") else None,
            "unit": "years",
            "status": "status",
            "event": [1],
            "censored": [0],
            "competing": [2] if has("competing") and not has("multistate") else None,
            "recurrent": has("recurrent"),
            "landmark": has("landmark") and LANDMARK,
        }
        variables = {"a": {"type": "categorical", "label": "Group", "levels": dict(enumerate("ABCDEFGH"[: self.arms]))}}
        variables |= {name: {"type": "continuous"} for name in self.names}
        variables["x0"] |= self.form
        variables |= {
            name: {"type": "categorical"} for name in ["site"] * has("strata") + ["sex"] * (self.type == "rct")
        }
        roles = {
            "rct": {"treatment": "a", "covariates": self.names, "subgroups": ["sex"]},
            "exposure-effect": {"exposure": "a", "confounders": self.names, "selection": {"bootstrap": 0}},
            "association": {"candidates": ["a", *self.names], "selection": {"bootstrap": 0}},
            "prediction": {
                "candidates": ["a", *self.names],
                "validation": {"bootstrap": 0, "data": {"path": "new.csv"}},
            },
        }[self.type]
        design = {
            "strata": has("strata") and ["site"],
            "cluster": "group" if has("cluster") else has("repeats") and "id",
            "frailty": has("frailty") and "group",
            "model": has("model") and "weibull",
            "propensity": has("propensity") and ["weighting"],
            "weights": has("weights", "survey") and "weight",
            "survey": has("survey") and {"strata": "region", "cluster": "group"},
            "imputation": has("imputation") and {"datasets": 5},
            "multistate": has("multistate") and self._states,
        }
        whole = {"title": "A simulated study", "type": self.type, "data": source, "outcome": _given(outcome)}
        return whole | {"variables": variables, "times": [REPORT_TIME]} | roles | _given(design) | self.keys

    @property
    def _states(self) -> dict[str, Any]:
        ends = {1: "Dead"} | ({2: "Transplanted"} if self.has("competing") else {})
        moves = [["Well", "Ill"], *([origin, end] for origin in ("Well", "Ill") for end in ends.values())]
        return {"initial": "Well", "states": {3: "Ill"} | ends, "transitions": moves}


def _given(keys: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if value}
