"""Identifiers and marker values are planted in every role of every study type. None may show outside private/.

The saved results are walked as plain JSON, so these tests hold whatever shape the results take.
"""

import base64
import json
import re
import shutil
import subprocess
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from lxml import html

import survreport
from survreport.render.pdf import unavailable

SUBJECTS, SEVERAL = 240, 5
MEASURES = ("age", "marker")
OTHERS = ("age", "marker", "stage", "job")
# Each belongs to one subject.
EXTREMES = {"age": (12.3457, 117.913), "marker": (0.0123457, 987.654)}
EXTREME_WEIGHTS = (123.457, 45678.9)
RARE_JOB, RARE_REASON = "Lighthouse keeper at Zennor", "Pregnancy"
STUDIES = {
    "trial": {"type": "rct", "treatment": "arm", "covariates": OTHERS, "subgroups": ["job"], "strata": ["set"]},
    "clustered trial": {"type": "rct", "treatment": "arm", "covariates": OTHERS, "cluster": "household"},
    "exposure": {
        "type": "exposure-effect",
        "exposure": "arm",
        "confounders": OTHERS,
        "propensity": ["weighting", "matching", "stratification"],
    },
    "matched": {"type": "exposure-effect", "exposure": "arm", "confounders": OTHERS, "strata": ["set"]},
    "association": {"type": "association", "candidates": OTHERS, "frailty": "household"},
    "competing": {"type": "association", "candidates": OTHERS, "outcome": {"competing": [2], "censored": [0]}},
    "delayed entry": {"type": "association", "candidates": OTHERS, "outcome": {"entry": "entry"}},
    "recurrent": {"type": "association", "candidates": OTHERS, "outcome": {"entry": "entry", "recurrent": True}},
    "parametric": {"type": "exposure-effect", "exposure": "arm", "confounders": OTHERS, "model": "weibull"},
    "survey": {
        "type": "exposure-effect",
        "exposure": "arm",
        "confounders": OTHERS,
        "models": {"Basic": ["age"]},
        "subgroups": ["stage"],
        "propensity": ["weighting", "overlap"],
        "weights": "weight",
        "survey": {"strata": "district", "cluster": "household"},
    },
    "imputed": {
        "type": "exposure-effect",
        "exposure": "dose",
        "confounders": OTHERS,
        "selection": {"method": "full"},
        "imputation": {"datasets": 2},
    },
    "prediction": {
        "type": "prediction",
        "candidates": OTHERS,
        "selection": {"method": "full"},
        "validation": {"bootstrap": 0, "data": {"path": "data.csv", "id": "record"}},
    },
    "penalised": {
        "type": "prediction",
        "candidates": OTHERS,
        "selection": {"method": "lasso", "penalty": 0.01},
        "validation": {"bootstrap": 0},
    },
    "description": {"type": "description", "by": "arm", "covariates": OTHERS},
    "multi-state": {
        "type": "exposure-effect",
        "exposure": "arm",
        "confounders": OTHERS,
        "selection": {"method": "full"},
        "updates": [{"path": "visits.csv", "time": "day", "status": "relapse"}],
        "multistate": {
            "initial": "Well",
            "states": {"relapsed": "Ill", "1": "Dead"},
            "transitions": [["Well", "Ill"], ["Well", "Dead"], ["Ill", "Dead"]],
        },
    },
    "time-updated": {
        "type": "association",
        "candidates": OTHERS,
        "selection": {"method": "full"},
        "updates": [{"path": "visits.csv", "time": "day", "values": ["marker"]}],
    },
    "plan": {
        "type": "rct",
        "treatment": "arm",
        "covariates": OTHERS,
        "extrapolation": {"horizon": 4000},
        "report": {"curves": {"censor_marks": True}},
        "analyses": {
            "late": {"role": "sensitivity", "data": {"keep": [{"variable": "stage", "in": ["late"]}]}},
            "older": {"role": "secondary", "data": {"keep": [{"variable": "age", "min": 60}]}},
            "staged": {
                "role": "negative-control",
                "treatment": "stage",
                "covariates": ["age"],
                "variables": {"stage": {"levels": ["early", "middle", "late"]}},
            },
            "any": {"role": "secondary", "outcome": {"event": [1, 2], "censored": [0]}},
        },
    },
}
QUICK = ("matched", "prediction")
# Every format is made from one document, so a few studies serve for all but HTML.
PRINTED = ("trial", "exposure", "recurrent", "plan")


def subjects():
    random = np.random.default_rng(7)
    data = pd.DataFrame({"record": [f"MRN{number}" for number in random.permutation(900_000)[:SUBJECTS] + 100_000]})
    data["set"] = data.record[::3].repeat(3).to_numpy()
    data["household"] = data.record[::8].repeat(8).str.replace("MRN", "HOME").to_numpy()
    data["arm"] = np.resize(["exposed", "unexposed", "unexposed"], SUBJECTS)
    data["age"] = random.normal(60, 9, SUBJECTS).round(4)
    data["marker"] = random.lognormal(1, 0.6, SUBJECTS).round(5)
    data["stage"] = random.choice(["early", "middle", "late"], SUBJECTS)
    data["job"] = random.choice(["manual", "office"], SUBJECTS).astype(object)
    score = (data.age - 60) / 20 + np.log(data.marker) / 2 + (data.stage == "late") / 2
    event, leaving = random.exponential(900 * np.exp(-score)), random.uniform(200, 2000, SUBJECTS)
    data["time"] = (np.minimum(event, leaving) + 10).round(1) + 0.03
    data["entry"] = (data.time * random.uniform(0, 0.4, SUBJECTS)).round()
    data["status"] = np.where(event < leaving, np.where(random.random(SUBJECTS) < 0.15, 2, 1), 0)
    data["reason"] = "End of study"
    censored, died = data.index[data.status == 0], data.index[data.status == 1]
    data.loc[censored[0], "reason"] = RARE_REASON
    data.loc[censored[1:7], "reason"] = f"Moved in with {data.record[0]}"
    data.loc[died[5], "job"] = RARE_JOB
    for rows, (name, extremes) in zip((died[:2], died[2:4]), EXTREMES.items(), strict=True):
        data.loc[rows, name] = extremes
    data["district"] = data.record[::40].repeat(40).str.replace("MRN", "HOME").to_numpy()
    data["weight"] = random.uniform(2000, 9000, SUBJECTS).round(1)
    data.loc[died[6:8], "weight"] = EXTREME_WEIGHTS
    data["dose"] = random.gamma(4, 5, SUBJECTS).round(4)
    return data


DATA = subjects()
# Every other subject comes back once, with a new value of the marker and a relapse.
VISITS = DATA[::2].assign(
    day=lambda rows: (rows.time / 2).round(1) + 0.07,
    marker=lambda rows: (rows.marker * 1.37).round(5),
    relapse="relapsed",
)[["record", "day", "marker", "relapse"]]


@dataclass
class Shared:
    """A run, and the text of each file that stands outside private/."""

    run: survreport.Run
    out: Path
    texts: dict[Path, str]

    @property
    def study(self):
        return json.loads((self.out.parent / "study.yaml").read_text())

    @property
    def has_residuals(self):
        return self.study["type"] != "description" and "penalty" not in self.study.get("selection", {})

    @property
    def documents(self):
        return [json.loads(text) for path, text in self.texts.items() if path.suffix == ".json"]


def text_of(path):
    if path.suffix in (".docx", ".xlsx"):
        with zipfile.ZipFile(path) as archive:
            return " ".join(archive.read(name).decode() for name in archive.namelist() if name.endswith(".xml"))
    if path.suffix == ".pdf":
        return subprocess.check_output(["pdftotext", path, "-"], encoding="utf-8")
    if path.suffix == ".rtf":
        return re.sub(r"\{\\pict[^}]*\}", "", path.read_text(encoding="latin-1"))

    def unpacked(found):
        return base64.b64decode(found[2]).decode() if "svg" in found[1] else ""

    return re.sub(r"data:([\w/+]+);base64,([\w/+=]+)", unpacked, path.read_bytes().decode(errors="replace"))


@pytest.fixture(
    scope="module", params=[pytest.param(name, marks=() if name in QUICK else pytest.mark.slow) for name in STUDIES]
)
def shared(request, tmp_path_factory):
    folder, keys = tmp_path_factory.mktemp("markers"), STUDIES[request.param]
    outcome = {"time": "time", "unit": "days", "status": "status", "event": [1], "censored": [0, 2]}
    variables = {"age": {"type": "continuous", "spline": 3}, "marker": {"type": "continuous", "transform": "log"}}
    variables |= {name: {"type": "categorical"} for name in ("stage", "job", *keys.get("strata", ()))}
    variables["arm"] = {"type": "categorical", "levels": ["unexposed", "exposed"]}
    if keys.get("exposure") == "dose":
        variables["dose"] = {"type": "continuous", "spline": 3}
    study = {"title": "Markers", "data": {"path": "data.csv", "id": "record"}, "variables": variables, **keys}
    if "updates" in study:
        study["data"]["updates"] = study.pop("updates")
        VISITS.to_csv(folder / "visits.csv", index=False)
    study["outcome"] = outcome | {"censoring_reason": "reason"} | keys.get("outcome", {})
    study["times"] = [365, 730]
    (folder / "study.yaml").write_text(json.dumps(study))
    gaps = {"marker": DATA.marker.mask(DATA.index % 7 == 6)} if "imputation" in keys else {}
    DATA.assign(**gaps).to_csv(folder / "data.csv", index=False)
    printed = request.param in PRINTED and not unavailable() and shutil.which("pdftotext")
    out = folder / "out"
    run = survreport.run(
        folder / "study.yaml", out=out, formats="html,docx,pdf,rtf,xlsx" if printed else "html", jobs=1
    )
    files = [path for path in out.rglob("*") if path.is_file() and path.relative_to(out).parts[0] != "private"]
    return Shared(run, out, {path: text_of(path) for path in files})


def walk(node, words=frozenset()):
    """Each list of numbers and each single number, with the texts that stand beside it or above it."""
    if isinstance(node, dict):
        words |= {value for value in node.values() if isinstance(value, str)}
        for name, value in node.items():
            yield from walk(value, words | {name})
    elif isinstance(node, list) and node and all(isinstance(value, int | float) for value in node):
        yield np.array(node, float), words
    elif isinstance(node, list):
        for value in node:
            yield from walk(value, words)
    elif isinstance(node, int | float):
        yield np.array([node], float), words


def arrays(shared):
    return [found for document in shared.documents for found in walk(document)]


def among(values, secrets):
    """Which values are one of the secrets, to the five figures that a saved figure has."""
    return np.isclose(values[:, None], np.asarray(secrets, float), rtol=5.1e-5, atol=0).any(axis=1)


def test_no_identifier_or_rare_label_is_in_any_file(shared):
    assert {".html", ".svg", ".json", ".jsonl", ".csv", ".R"} <= {path.suffix for path in shared.texts}
    for path, text in shared.texts.items():
        assert not re.findall(rf"MRN\d+|HOME\d+|Zennor|Lighthouse|{RARE_REASON}|Moved in", text), path


def test_no_extreme_value_is_in_any_file(shared):
    extremes = [value for pair in (*EXTREMES.values(), EXTREME_WEIGHTS) for value in pair]
    spellings = "|".join(re.escape(f"{value:.{figures}g}") for value in extremes for figures in (5, 6))
    for path, text in shared.texts.items():
        # The coordinates of a drawing are arbitrary numbers.
        text = re.sub(r'\b(d|x|y|transform)="[^"]*"', "", text)
        assert not re.findall(rf"(?<![\d.])({spellings})(?!\d)", text), path
    for values, words in arrays(shared):
        assert not (among(values, extremes).any() and words & {*MEASURES}), words


def test_no_array_holds_the_subjects_values_lines_or_residuals(shared):
    residuals = shared.run.per_row.get("residuals", pd.DataFrame()).select_dtypes("floating").dropna()
    columns = [
        *(DATA[name] for name in (*MEASURES, "dose")),
        VISITS.marker,
        *(residuals[name][residuals[name] != 0] for name in residuals),
    ]
    for values, words in arrays(shared):
        distinct = np.unique(values)
        assert not (len(distinct) > 60 and np.isin(distinct, np.arange(SUBJECTS + 2)).all()), words
        # A few chance matches are to be expected among so many numbers.
        for column in columns if len(distinct) > SEVERAL else ():
            assert among(distinct, column).sum() <= max(3, len(distinct) / 5), (column.name, words)


@pytest.mark.slow
@pytest.mark.parametrize("shared", ["survey"], indirect=True)
def test_no_weight_is_saved_or_told_by_a_step(shared):
    relative = DATA.weight / DATA.weight.mean()
    for values, words in arrays(shared):
        distinct = np.unique(values)
        assert among(distinct, [*DATA.weight, *relative]).sum() <= max(3, len(distinct) / 5), words
        # A curve that stepped at each event would fall by that subject's weight.
        assert among(distinct, DATA.time[DATA.status == 1]).sum() <= (DATA.status == 1).sum() / SEVERAL + 1, words
    saved = shared.run.results.query("analysis == 'weights' and statistic in ('least', 'greatest')").value
    assert relative.nsmallest(2).max() < saved.min() < saved.max() < relative.nlargest(2).min()


def test_no_drawing_has_a_mark_for_each_subject(shared):
    def dots(text):
        return len(re.findall(r"M [\d.]+ [\d.]+\s+L", " ".join(re.findall(r'<path[^>]*linecap="round"[^>]*', text))))

    private = [text_of(path) for path in shared.out.glob("private/runs/*/subjects.html")]
    assert bool(private) == shared.has_residuals and all(dots(text) > SUBJECTS for text in private)
    assert max(dots(text) for path, text in shared.texts.items() if path.suffix == ".svg") < SUBJECTS / 4


def test_curves_cannot_be_joined_on_their_times(shared):
    events = np.sort(DATA.time[DATA.status == 1])
    curves = [
        values[among(values, DATA.time)]
        for values, words in arrays(shared)
        if words & {*OTHERS, "risk1", "risk2", "risk3", "risk4", "standardised"}
        and len(values) > 1
        and among(values[1:], DATA.time).all()
    ]
    assert curves or shared.study.keys() & {"treatment", "by"}
    grid = np.unique(np.concatenate([[0], *curves]))
    # The last may be the end of all follow-up.
    grid = grid[grid <= events[-1] + 0.1]
    assert (np.diff(np.searchsorted(events, grid + 0.06)) >= SEVERAL).all()


@pytest.mark.slow
@pytest.mark.parametrize("shared", ["plan"], indirect=True)
def test_no_further_analysis_tells_who_is_in_its_subset_or_groups(shared):
    analyses = json.loads(shared.texts[shared.run.paths["results.json"]])["analyses"]

    def times_told(name):
        return max(among(values, DATA.time).sum() for values, _ in walk(analyses[name]["figures"]))

    assert max(map(times_told, ("late", "older", "staged"))) <= 3
    # Another endpoint of the same subjects has a main curve of its own.
    assert times_told("any") > SUBJECTS / 2


@pytest.mark.slow
@pytest.mark.parametrize("shared", ["time-updated"], indirect=True)
def test_no_curve_steps_at_a_visit(shared):
    assert max(among(np.unique(values), VISITS.day).sum() for values, _ in arrays(shared)) <= 3


def test_a_level_of_one_subject_does_not_tell_their_time(shared):
    table = pd.read_csv(shared.run.paths["results.csv"], dtype=str, keep_default_na=False)
    rows = table[(table.term == "job") & (table.value != "")]
    [time] = DATA.time[DATA.job == RARE_JOB]
    assert not among(rows.value.astype(float).to_numpy(), [time, 1 / time]).any()
    at_risk = table[(table.analysis == "summary") & (table.statistic == "person_time") & (table.value != "")]
    left = (
        at_risk.value[at_risk.term == ""].astype(float).sum() - at_risk.value[at_risk.term == "job"].astype(float).sum()
    )
    assert left > 10 * time


def test_the_report_says_where_the_records_are_listed(shared):
    assert survreport.verify(shared.out).faults == []
    if not shared.has_residuals:
        return
    [private] = shared.out.glob("private/runs/*/subjects.html")
    assert private.relative_to(shared.out).as_posix() in shared.texts[shared.run.paths["report.html"]]
    residuals = shared.run.per_row["residuals"]
    line, identifier, _ = html.parse(private).xpath("//table[@id='outlying']/tbody/tr[1]/td/text()")
    assert residuals.deviance[residuals.id == identifier].abs().max() == residuals.deviance.abs().max()
    assert DATA.record[int(line) - 2] == identifier


@pytest.mark.parametrize("shared", ["prediction"], indirect=True)
def test_a_withheld_level_is_scored_with_the_private_key_alone(shared, tmp_path):
    keeper = DATA[DATA.job == RARE_JOB]
    assert survreport.predict(shared.out, keeper).risk_365.between(0, 1).all()
    copy = shutil.copytree(shared.out, tmp_path / "copy", ignore=shutil.ignore_patterns("private"))
    common = DATA[DATA.job != RARE_JOB]
    pd.testing.assert_frame_equal(survreport.predict(copy, common), survreport.predict(shared.out, common))
    with pytest.raises(survreport.InputError, match="not a level"):
        survreport.predict(copy, keeper)
