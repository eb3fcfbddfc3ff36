"""The printed equation, the nomogram, the calculator and `predict` give the same risks."""

import json
import math
import re
from statistics import NormalDist

import numpy as np
import pytest
from lxml import html

import survreport
from support import public_data
from survreport.history.runs import open_run
from survreport.results import Where

VARIABLES = {
    "age": {"type": "continuous", "label": "Age", "per": 10, "spline": 4},
    "bili": {"type": "continuous", "label": "Bilirubin", "transform": "log"},
    "albumin": {"type": "continuous", "label": "Albumin", "degree": 2, "cap": [2.0, 4.5], "valid": [1, 6]},
    "edema": {"type": "categorical", "label": "Oedema", "levels": {"0": "none", "0.5": "mild", "1": "severe"}},
    "sex": {"type": "categorical", "label": "Sex", "levels": {"m": "male", "f": "female"}},
}
AGE_WITH_KNOTS = VARIABLES["age"] | {"knots": [35.5, 45.5, 55.5, 68.5]}
WRITTEN_OUT = {
    "coefficients": {
        "age": {"linear": 0.4, "spline1": -0.2, "spline2": 0.5},
        "bili": 0.7,
        "albumin": {"linear": -1.5, "quadratic": 0.1},
        "edema": {"mild": 0.3, "severe": 0.9},
        "sex": -0.2,
    },
    "centre": -1.9,
    "baseline": {1000: 0.9},
}
KINDS = {
    "stratified": {"strata": ["sex"], "interactions": ["edema:bili"]},
    "competing": {"outcome": {"competing": [1], "censored": [0]}},
    "loglogistic": {"model": "loglogistic"},
    "lognormal": {"model": "lognormal"},
    "shrunk": {"shrink": True},
    "lasso": {"selection": {"method": "lasso", "penalty": 0.005}},
    "published": {"published": WRITTEN_OUT, "variables": VARIABLES | {"age": AGE_WITH_KNOTS}},
}
SUBJECTS = public_data("pbc").iloc[[0, 1, 2, 7]]


@pytest.fixture(
    scope="module", params=["stratified", *(pytest.param(kind, marks=pytest.mark.slow) for kind in list(KINDS)[1:])]
)
def run(request, tmp_path_factory):
    folder, more = tmp_path_factory.mktemp("prediction"), KINDS[request.param]
    outcome = {"time": "time", "unit": "days", "status": "status", "event": [2], "censored": [0, 1]}
    study = {
        "title": "Test",
        "type": "prediction",
        "data": {"path": "pbc.csv"},
        "variables": VARIABLES,
        "candidates": [name for name in VARIABLES if name not in more.get("strata", ())],
        "validation": {"bootstrap": 0},
        "times": [1000],
        **more,
        "outcome": outcome | more.get("outcome", {}),
    }
    (folder / "study.yaml").write_text(json.dumps(study))
    return survreport.run(folder / "study.yaml", public_data("pbc"), out=folder / "out", formats="html", jobs=1)


@pytest.fixture(scope="module")
def predicted(run):
    return survreport.predict(run.folder, SUBJECTS).risk_1000.tolist()


def code_of(value):
    return value if isinstance(value, str) else f"{value:g}"


def as_python(element):
    text = html.tostring(element, encoding="unicode", with_tail=False)
    text = re.sub(r"s<sub>(\d)</sub>\(", r"spline(\1, ", text).replace("<sup>", "**")
    text = re.sub(r"\[(\w+): (\w+)\]", r"(\1 == '\2')", re.sub("<[^>]+>", "", text))
    return text.replace("×", "*").replace("−", "-").strip()


def by_printed_equation(page, subject, recalibrated=0):
    knots = [float(knot) for knot in re.findall(r"\d+\.\d+", page.find_class("knots")[0].text_content())]

    def spline(j, x):
        t, c = knots, [max(x - knot, 0) ** 3 for knot in knots]
        tail = (c[-2] * (t[-1] - t[j - 1]) - c[-1] * (t[-2] - t[j - 1])) / (t[-1] - t[-2])
        return (c[j - 1] - tail) / (t[-1] - t[0]) ** 2

    names = {"ln": math.log, "exp": math.exp, "Φ": NormalDist().cdf, "spline": spline}
    for name, variable in VARIABLES.items():
        names[variable["label"]] = variable["levels"][code_of(subject[name])] if "levels" in variable else subject[name]
    rows = page.xpath("//table[@id='table-equation']/tbody/tr")
    score = sum(eval(as_python(row[0]), names) * float(as_python(row[-1])) for row in rows)
    if recalibrated:
        slope, baseline = page.xpath(
            f"//table[@id='table-recalibration']/tbody/tr[position() < 3]/td[{recalibrated + 1}]"
        )
        names |= {"slope": float(as_python(slope)), "B": float(as_python(baseline)), "score": score}
        return eval(as_python(page.get_element_by_id("recalibrated-formula")), names)
    baselines = page.xpath("//table[@id='table-equation-baseline']/tbody/tr/td[1]")
    baseline = float(as_python(baselines[-1 if subject.sex == "f" else 0]))
    return eval(as_python(page.get_element_by_id("formula")), names | {"B": baseline, "score": score})


def test_the_printed_equation(run, predicted):
    page = html.fromstring(run.paths["report.html"].read_text(encoding="utf-8"))
    if causes := open_run(run.folder).saved_model.causes:
        # No formula is printed, but each cause's weights are.
        rows = page.xpath("//table[@id='table-equation']/tbody/tr")
        for column, cause in enumerate(causes, 2):
            weights = [float(as_python(row[column])) for row in rows]
            assert weights == pytest.approx([cause.intercept, *cause.coefficients], rel=1e-5)
        return
    printed = [by_printed_equation(page, subject) for _, subject in SUBJECTS.iterrows()]
    assert printed == pytest.approx(predicted, abs=5e-5)


def test_the_nomogram(run, predicted):
    results = open_run(run.folder).results
    if results.design.competing:
        assert "nomogram" not in results.figures
        assert "no one total of points gives the risk" in run.paths["report.html"].read_text(encoding="utf-8")
        return
    panels = results.figures["nomogram"].panels
    for (_, subject), risk in zip(SUBJECTS.iterrows(), predicted, strict=True):
        points = 0
        for panel in panels:
            if panel.term and panel.at in ("", Where("edema", code_of(subject.edema))):
                levels, value = VARIABLES[panel.term].get("levels"), subject[panel.term]
                mark = list(levels).index(code_of(value)) if levels else value
                points += np.interp(mark, panel.series[0].y, panel.series[0].x)
        ruler = [panel for panel in panels if not panel.term][-1 if subject.sex == "f" else 0].series[0]
        assert np.interp(points, ruler.x, ruler.y) == pytest.approx(risk, abs=0.03)


def test_the_calculator(run, predicted, tab):
    tab.goto(run.paths["report.html"].as_uri())
    calculator, shown = tab.locator("#calculator"), []
    for _, subject in SUBJECTS.iterrows():
        for name, variable in VARIABLES.items():
            field = calculator.locator(f"[data-variable={name}]")
            if "levels" in variable:
                field.select_option(code_of(subject[name]))
            else:
                field.fill(str(subject[name]))
        shown.append(float(calculator.locator("output").get_attribute("data-risk")))
    assert shown == pytest.approx(predicted, abs=1e-12)
    assert calculator.locator("output").inner_text() == f"{predicted[-1]:.1%}"

    calculator.get_by_label("Age").fill("90")
    assert "Age is outside the" in calculator.inner_text()
    calculator.get_by_label("Bilirubin").fill("0")
    assert "Bilirubin is far outside" in calculator.inner_text()
    assert calculator.locator("output").inner_text() == "–"


def filled_in(tab, run):
    tab.goto(run.paths["report.html"].as_uri())
    calculator = tab.locator("#calculator")
    assert [field.input_value() for field in calculator.locator("[data-variable]").all()] == [""] * len(VARIABLES)
    for name, value in {"age": "50", "bili": "2.5", "albumin": "3.5", "edema": "0", "sex": "f"}.items():
        assert calculator.locator("output").inner_text() == "–" and "Fill in every field" in calculator.inner_text()
        field = calculator.locator(f"[data-variable={name}]")
        field.select_option(value) if "levels" in VARIABLES[name] else field.fill(value)
    assert calculator.locator("output").inner_text().endswith("%")
    return calculator


@pytest.mark.parametrize("run", [pytest.param("published", marks=pytest.mark.slow)], indirect=True)
def test_the_recalibrated_models(run, tab):
    page, calculator = html.fromstring(run.paths["report.html"].read_text(encoding="utf-8")), filled_in(tab, run)
    subject = SUBJECTS.iloc[:1].assign(age=50, bili=2.5, albumin=3.5, edema=0, sex="f")
    risks = {survreport.predict(run.folder, subject).risk_1000.item()}
    for position, name in enumerate(("baseline", "slope"), 1):
        risks.add(risk := survreport.predict(run.folder, subject, recalibrated=name).risk_1000.item())
        calculator.locator("[data-version]").select_option(index=position)
        assert float(calculator.locator("output").get_attribute("data-risk")) == pytest.approx(risk, abs=1e-12)
        assert by_printed_equation(page, subject.iloc[0], position) == pytest.approx(risk, abs=5e-5)
    assert len(risks) == 3
    with pytest.raises(survreport.InputError, match="Give `baseline` or `slope`"):
        survreport.predict(run.folder, subject, recalibrated="intercept")


def test_page_one_links_to_the_calculator(run):
    page = html.fromstring(run.paths["report.html"].read_text(encoding="utf-8"))
    [link] = page.xpath("//p[contains(., 'use the calculator')]/a[1]/@href")
    assert page.get_element_by_id(link[1:]).xpath("following::form[1]/@id") == ["calculator"]


# The form does not depend on the kind of model.
@pytest.mark.parametrize("run", ["stratified"], indirect=True)
def test_the_calculator_starts_empty_and_reads_what_is_typed(run, tab):
    calculator = filled_in(tab, run)
    risk, field = calculator.locator("output").inner_text(), calculator.get_by_label("Bilirubin")
    field.hover()
    field.focus()
    tab.mouse.wheel(0, -120)
    field.press("ArrowUp")
    assert field.input_value() == "2.5"
    reasons = dict.fromkeys(("1/2", "44%", "2 5", "2.5 mg", "0x10", "Infinity", "1.2.3", "<1"), "is not a number")
    reasons |= {"2,500": "decimals or thousands", "-1": "never negative", "250": "far outside", "1e999": "far outside"}
    for typed, reason in {**reasons, "2,5": "", " 2.50 ": ""}.items():
        field.fill("")
        field.press_sequentially(typed)
        assert calculator.locator("output").inner_text() == ("–" if reason else risk), typed
        assert reason in calculator.inner_text(), typed


def test_the_calculator_and_predict_refuse_the_same_values(run, tab):
    calculator, ages = filled_in(tab, run), [-50, 0, 12, 13, 25, 80, 107, 108, 500]
    found = survreport.predict(run.folder, SUBJECTS.iloc[[0] * len(ages)].assign(age=ages))
    far, outside = "no prediction: age is far outside", "extrapolated: age is outside"
    notes = ["no prediction: age is negative", far, far, outside, "", "", outside, far, far]
    for age, risk, note, expected in zip(ages, found.risk_1000, found.note, notes, strict=True):
        calculator.get_by_label("Age").fill(str(age))
        refused = expected.startswith("no prediction")
        assert note.startswith(expected) and bool(note) == bool(expected)
        assert math.isnan(risk) == (calculator.locator("output").inner_text() == "–") == refused


def test_the_calculator_and_predict_cap_a_value_and_refuse_an_invalid_one(run, tab):
    calculator, risks = filled_in(tab, run), []
    for albumin in ("4.5", "5.9", "6.1"):
        calculator.get_by_label("Albumin").fill(albumin)
        risks.append(calculator.locator("output").inner_text())
    assert risks[0] == risks[1] != risks[2] == "–" and "must lie between 1 and 6" in calculator.inner_text()
    capped = survreport.predict(run.folder, SUBJECTS.iloc[[0, 0]].assign(albumin=[4.5, 5.9])).risk_1000
    assert capped.iloc[0] == capped.iloc[1]
    with pytest.raises(survreport.InputError, match="valid"):
        survreport.predict(run.folder, SUBJECTS.assign(albumin=6.1))
