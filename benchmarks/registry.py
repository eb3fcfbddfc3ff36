"""A simulated heart-failure registry of twelve variables, and a study of each type on it."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from scipy.special import expit

NUMBER = {"type": "continuous"}
VARIABLES = {
    "drug": {"type": "categorical", "levels": ["no", "yes"]},
    "age": NUMBER | {"per": 5},
    "female": {"type": "categorical", "levels": [0, 1]},
    "nyha": {"type": "ordinal", "levels": [1, 2, 3, 4]},
    "cause": {"type": "categorical", "levels": ["ischaemic", "valvular", "other"]},
    "hospital": {"type": "categorical", "levels": list("abcde")},
    "fibrillation": {"type": "categorical", "levels": [0, 1]},
    "lives_alone": {"type": "categorical", "levels": [0, 1]},
    "ejection": NUMBER | {"per": 5},
    "peptide": NUMBER | {"transform": "log"},
    "sodium": NUMBER,
    "pulse": NUMBER | {"per": 10},
}
OTHERS = list(VARIABLES)[1:]
ROLES = {
    "rct": {"treatment": "drug", "covariates": OTHERS, "subgroups": ["female", "nyha", "cause"]},
    "exposure-effect": {"exposure": "drug", "confounders": OTHERS},
    "association": {"candidates": list(VARIABLES)},
    "prediction": {"candidates": list(VARIABLES), "validation": {"bootstrap": 50}},
}


def simulate(rows: int, *, tied: bool) -> pd.DataFrame:
    random = np.random.default_rng(7)
    frail = random.normal(size=rows)

    def with_frailty(mean: float, sd: float, correlation: float) -> np.ndarray:
        return mean + sd * (correlation * frail + np.sqrt(1 - correlation**2) * random.normal(size=rows))

    people = pd.DataFrame({"id": np.arange(rows), "age": with_frailty(72, 10, 0.4).round()})
    people["nyha"] = 1 + np.searchsorted([-1, 0.2, 1.3], with_frailty(0, 1, 0.6))
    people["ejection"] = with_frailty(40, 9, -0.5).round()
    people["peptide"] = np.ceil(np.exp(with_frailty(7, 0.9, 0.6)))
    people["sodium"] = np.where(random.random(rows) < 0.03, np.nan, with_frailty(139, 3, -0.2).round())
    people["pulse"] = with_frailty(76, 12, 0).round()
    for name, share in (("female", 0.45), ("fibrillation", 0.35), ("lives_alone", 0.3)):
        people[name] = 1 * (random.random(rows) < share)
    for name in ("cause", "hospital"):
        people[name] = pd.Categorical.from_codes(
            random.integers(len(VARIABLES[name]["levels"]), size=rows), VARIABLES[name]["levels"]
        )
    on_drug = random.random(rows) < expit((72 - people.age) / 20 + (40 - people.ejection) / 25)
    score = (people.age - 72) / 30 + (people.nyha - 2) / 4 + (np.log(people.peptide) - 7) / 3 - on_drug / 4
    score += (people.fibrillation - people.female) / 5 + (40 - people.ejection) / 80
    death, last_seen = random.exponential(4500 * np.exp(-score)), random.uniform(20, 3300, rows)
    time = np.minimum(death, last_seen)
    return people.assign(
        drug=pd.Categorical.from_codes(1 * on_drug, ["no", "yes"]),
        time=np.ceil(time).astype(int) if tied else time.round(5) + 0.1,
        status=1 * (death < last_seen),
    )


def write_registry(folder: Path, rows: int, *, tied: bool = True) -> None:
    folder.mkdir()
    simulate(rows, tied=tied).to_csv(folder / "registry.csv", index=False)
    outcome = {"label": "Death", "time": "time", "unit": "days", "status": "status", "event": [1], "censored": [0]}
    for kind, roles in ROLES.items():
        study = {"title": "Heart failure", "type": kind, "data": {"path": "registry.csv", "id": "id"}}
        study |= {"outcome": outcome, "variables": VARIABLES, "times": [365, 1095], **roles}
        # The lists are copied, since PyYAML writes an alias for one that it meets twice.
        (folder / f"{kind}.yaml").write_text(yaml.safe_dump(json.loads(json.dumps(study)), sort_keys=False))
