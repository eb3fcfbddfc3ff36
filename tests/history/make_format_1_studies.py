"""Makes format-1-studies/: an output folder of each type of study, and what release 0.1.0 said of each.

It has been run, with that release installed, and its output is never made again.
"""

import json
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import yaml

import survreport
from survreport.history import formats

KEPT = Path(__file__).parent / "format-1-studies"
DATA = Path(__file__).parents[2] / "configs" / "examples" / "data"
COMPETING = {"label": "Death", "time": "ptime", "unit": "months", "status": "first", "censored": ["none"]} | {
    "event": ["death"],
    "competing": ["progression"],
}
GAMMOPATHY = {
    "sex": {"type": "categorical", "label": "Sex", "levels": {"F": "Female", "M": "Male"}},
    "age": {"type": "continuous", "label": "Age", "unit": "years", "per": 10},
    "hgb": {"type": "continuous", "label": "Haemoglobin"},
}
RECURRENCE = {"label": "Recurrence", "time": "rfstime", "unit": "days", "status": "rfs", "event": [1], "censored": [0]}
BREAST = {
    "age": {"type": "continuous", "label": "Age", "spline": 3},
    "nodes": {"type": "continuous", "label": "Nodes", "transform": "log"},
    "hormon": {"type": "categorical", "label": "Hormonal therapy", "levels": {0: "No", 1: "Yes"}},
}
PREDICTION = {"type": "prediction", "validation": {"bootstrap": 5}}
STUDIES = {
    "trial": {
        "type": "rct",
        "outcome": {"label": "Death", "time": "time", "unit": "days", "status": "status", "event": 1, "censored": 0},
        "variables": {
            "rx": {"type": "categorical", "label": "Treatment", "levels": ["Obs", "Lev", "Lev+5FU"]},
            "sex": {"type": "categorical", "label": "Sex"},
        },
        "treatment": "rx",
        "strata": ["sex"],
        "settings": {"alpha": 0.01},
    },
    "exposure": {
        "type": "exposure-effect",
        "outcome": COMPETING,
        "variables": GAMMOPATHY,
        "exposure": "sex",
        "confounders": ["age", "hgb"],
    },
    "association": {
        "type": "association",
        "outcome": RECURRENCE,
        "variables": BREAST,
        "candidates": ["nodes", "hormon"],
        "forced": ["age"],
        "selection": {"bootstrap": 5},
        "model": "weibull",
    },
    "prediction": PREDICTION | {"outcome": RECURRENCE, "variables": BREAST, "candidates": list(BREAST), "times": [730]},
    "competing-prediction": PREDICTION
    | {"outcome": COMPETING, "variables": GAMMOPATHY, "candidates": list(GAMMOPATHY), "times": [60, 120]},
}


def rows_of(study):
    """Some 120 subjects of a public data set."""
    name, step = {"ptime": ("mgus2", 11), "rfstime": ("gbsg", 6), "time": ("colon", 8)}[study["outcome"]["time"]]
    data = pd.read_csv(DATA / f"{name}.csv").rename(columns={"pid": "id"})
    data = data.query("etype == 2") if name == "colon" else data
    return data[["id", study["outcome"]["time"], study["outcome"]["status"], *study["variables"]]][::step]


def make(folder, study, key):
    """A lock, two cuts of the data and a signature. Returns what the release says of them."""
    folder.mkdir()
    path, out, data = folder / "trial.yaml", folder / "out", rows_of(study)
    whole = {"title": f"A study: {folder.name}", "data": {"path": "data.csv", "id": "id"}} | study
    path.write_text(yaml.safe_dump(whole, sort_keys=False))
    survreport.lock(path, out=out, reason="Before the first cut")
    runs = []
    for cut in (data[:70], data):
        cut.to_csv(folder / "data.csv", index=False)
        runs.append(survreport.run(path, out=out, formats="html" if cut is data and "treatment" in study else "none"))
    survreport.sign(out, key=key, meaning="approval")
    verified, changes = survreport.verify(out), survreport.diff(*runs)
    said = {
        "head": verified.head,
        "files": verified.files,
        "log": [[event.kind, event.run] for event in survreport.audit_log(out)],
        "estimates": [run.estimates.to_dict("list") for run in runs],
        "subjects": vars(changes.subjects),
        "counts": [[summary.subjects, summary.events] for summary in (changes.before, changes.after)],
        "flips": [list(vars(flip).values()) for flip in changes.flips],
    }
    if study["type"] == "prediction":
        said["predicted"] = survreport.predict(out, data.dropna()[:5]).to_dict("list")
    return said


def anonymous(member):
    """The data are public, so here private/ is kept too."""
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


if __name__ == "__main__":
    assert formats.Head(entries=0, hash="").format == 1
    with tempfile.TemporaryDirectory() as scratch, patch("survreport.history.folder.current_user", lambda: "example"):
        key = Path(scratch, "key")
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", key], check=True)
        said = {name: make(Path(scratch, name), study, key) for name, study in STUDIES.items()}
        KEPT.mkdir()
        (KEPT / "said.json").write_text(json.dumps(said, indent=1) + "\n")
        shutil.copyfile(key.with_suffix(".pub"), KEPT / "key.pub")
        with tarfile.open(KEPT / "folders.tar.xz", "w:xz") as archive:
            for name in STUDIES:
                archive.add(Path(scratch, name), name, filter=anonymous)
