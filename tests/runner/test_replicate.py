"""replicate.R runs in R and agrees with results.csv, for each kind of study."""

import json
import subprocess

import pandas as pd
import pytest

import survreport
from support import EXAMPLES, public_data
from trails import needs

pytestmark = [pytest.mark.slow, needs("Rscript")]

FACTOR, NUMBER = {"type": "categorical"}, {"type": "continuous"}
FEW = {"selection": {"method": "full", "bootstrap": 0}}
PBC = {
    "data": {"path": "pbc.csv"},
    "outcome": {"time": "time", "unit": "days", "status": "status", "event": [2], "censored": [0, 1]},
    "variables": {
        "trt": FACTOR | {"levels": [2, 1]},
        "edema": {"type": "ordinal", "levels": [0, 0.5, 1]},
        "sex": FACTOR,
        "age": NUMBER | {"per": 10},
        "bili": NUMBER | {"transform": "log", "spline": 4},
        "albumin": NUMBER | {"degree": 3},
        "chol": NUMBER | {"cut": [250, 400]},
    },
}
COMPETING = PBC | {"outcome": PBC["outcome"] | {"censored": [0], "competing": [1]}}
HEART = {
    "data": {"path": "heart.csv", "id": "id"},
    "outcome": {"entry": "start", "time": "stop", "unit": "days", "status": "event", "event": [1], "censored": [0]},
    "variables": {"surgery": FACTOR | {"levels": [0, 1]}, "transplant": FACTOR, "age": NUMBER},
}
TRIAL = {"type": "rct", "treatment": "trt"}
EXPOSURE = {"type": "exposure-effect", "exposure": "edema", "confounders": ["age", "sex", "chol"]}
ASSOCIATION = {"type": "association", "candidates": ["age", "sex", "edema"], **FEW}
SURGERY = {"type": "exposure-effect", "exposure": "surgery", "confounders": ["transplant"], "forced": ["age"]}
STUDIES = {
    "trial": PBC | TRIAL,
    "strata": PBC | TRIAL | {"strata": ["sex", "edema"], "settings": {"ties": "breslow", "ph_transform": "rank"}},
    "subgroups of three arms": PBC | TRIAL | {"treatment": "edema", "subgroups": ["sex", "trt"], "strata": ["trt"]},
    "trial in few clusters": PBC | TRIAL | {"subgroups": ["sex"], "cluster": "protime"},
    "exposure in unequal clusters": PBC | EXPOSURE | FEW | {"cluster": "protime"},
    "trial with frailty": PBC | TRIAL | {"frailty": "protime", "settings": {"alpha": 0.01, "confidence": 0.9}},
    "trial with entry": HEART | {"type": "rct", "treatment": "surgery"},
    "competing trial": COMPETING | TRIAL,
    "exposure": PBC | EXPOSURE | {"selection": {"bootstrap": 0}},
    "products": PBC | ASSOCIATION | {"interactions": ["edema:age", "sex:chol"]},
    "splines": PBC | {"type": "prediction", "candidates": ["bili", "albumin", "chol"], "validation": {"bootstrap": 5}},
    "competing": COMPETING | ASSOCIATION,
    "entry and cluster": HEART | SURGERY | {"cluster": "id", "selection": {"bootstrap": 0}},
    "weibull": PBC | ASSOCIATION | {"model": "weibull"},
    "lognormal": PBC | TRIAL | {"model": "lognormal"},
    "imputed": PBC | ASSOCIATION | {"candidates": ["bili", "chol"], "imputation": {"datasets": 2}},
    "weights": PBC | EXPOSURE | FEW | {"weights": "albumin"},
    "survey": COMPETING | ASSOCIATION | {"weights": "albumin", "survey": {"strata": "edema", "cluster": "time"}},
    "weibull with entry": HEART | SURGERY | {"model": "weibull", "selection": {"bootstrap": 0}},
}


def replicate(folder, study, data=None):
    path = folder / "a study.yaml"
    source = study["data"] | {"path": str(EXAMPLES / "data" / study["data"]["path"])}
    path.write_text(json.dumps({"title": "Test", **study, "data": source}))
    run = survreport.run(path, data, out=folder / "the output", formats="none", jobs=1)
    return run, rscript(run)


def rscript(run):
    return subprocess.run(["Rscript", run.folder / "replicate.R"], capture_output=True, text=True)


@pytest.mark.parametrize("kind", STUDIES)
def test_r_agrees(kind, tmp_path):
    run, done = replicate(tmp_path, STUDIES[kind])
    assert done.returncode == 0, done.stdout + done.stderr
    model = "complete_cases" if kind == "imputed" else "final"
    assert f",{model},,,,loglik" in done.stdout
    if kind != "weibull with entry":
        errors = run.results.query("analysis in ('cox', 'aft') and model == @model and statistic == 'se'").dropna()
        assert all(f",{model},{row.term},{row.level},,se" in done.stdout for row in errors.itertuples())
    assert ("fine_gray" in done.stdout) == kind.startswith("competing")
    if STUDIES[kind]["type"] == "rct":
        leads = run.results.query("analysis == 'answer' and statistic in ('p', 'lower')")
        ratios = run.results.query("analysis == 'subgroup' and statistic == 'lower'").dropna()
        medians = run.results.query("analysis == 'km' and level != '' and statistic == 'median'").dropna()
        for row in pd.concat([leads, ratios, medians]).itertuples(index=False):
            assert ",".join(row[:6]) in done.stdout


def test_a_users_text_stays_text_and_a_wrong_number_is_caught(tmp_path):
    codes = {1: 'é"); stop("ran', 2: "=1+1 \\ `x`"}
    data = public_data("pbc").dropna(subset="trt")
    data["trt"] = data.trt.map(codes)
    variables = {"time": FACTOR | {"column": "trt", "levels": list(codes.values())}, "if": NUMBER | {"column": "age"}}
    study = PBC | ASSOCIATION | {"title": 'A\nstop("ran")', "variables": variables, "candidates": ["time", "if"]}
    run, done = replicate(tmp_path, study, data)
    assert done.returncode == 0, done.stdout + done.stderr

    results = run.paths["results.csv"]
    results.write_bytes(results.read_bytes().replace(b"sample,,,,,events,125,", b"sample,,,,,events,126,"))
    assert "differ in 1 of" in rscript(run).stderr
