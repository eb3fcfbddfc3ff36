"""What a reader finds: labels that are true of the design, and sentences as a person writes them."""

import re

import pandas as pd
import pytest

from support import analyse, public_data

OUTCOME = {"time": "time", "unit": "days", "status": "status", "event": [1], "censored": [0]}
# Each is a sign of machine-made prose.
NEVER = (r"\) \((Table|Figure|Section) ", r"2\.72-fold", r"\d\.0 events", r"per 1 unit", r"higher [A-Z][a-z]{3}")
CLAIMS = {
    "trial": (
        ["between D-penicillamine and placebo.", "9.39 (8.46 to 10.5)", "125 events for the one parameter"],
        ["Event-free", "the hazard of the event", "Treated", "Before adjustment"],
    ),
    "exposure": (
        ["Adjusted hazard ratio", "Difference in percentage points", "subjects.html names", "owes to chance"],
        ["Largest change in any"],
    ),
    "recurrent": (
        ["By 300 days, the mean number of events was 0.28 for interferon gamma", "log cumulative rates"],
        ["Events/subjects", "9.9 months", "log cumulative hazards"],
    ),
    "delayed-entry": (
        ["for males and 70.8% for females", "Whoever enters or is censored"],
        ["tandardised", "Before adj"],
    ),
    "trial-crossing": (["up to 1 year, and", "Up to 5 years, the restricted"], ["to 0.98 years", "5.00 years"]),
    "landmark": (["Subjects at the landmark.", "Time from the landmark to death."], ["start of follow-up"]),
    "frailty": (["take the subjects to be independent", "At 180 days"], ["thin lines", "A + marks"]),
}


@pytest.fixture(scope="module")
def read(example, page_of, text_of):
    return lambda name: text_of(page_of(example(name)).find(".//main"))


@pytest.mark.parametrize("name", CLAIMS)
def test_an_example_says_what_is_true_of_its_design(name, read):
    whole, (present, absent) = read(name), CLAIMS[name]
    assert [words for words in present if words not in whole] == []
    assert [words for words in absent if words in whole] == []
    assert [pattern for pattern in NEVER if re.search(pattern, whole)] == []


def test_the_axes_of_recurrent_events_name_rates(example, page_of):
    page_of(example("recurrent"), canvases=(canvases := []))
    titles = " ".join(text.text for canvas in canvases for text in canvas.texts)
    assert "Log rate ratio" in titles
    assert "hazard ratio" not in titles


def test_a_subgroup_forest_is_headed_by_its_arms_however_long_their_names(page_of, text_faults):
    levels = {1: "Standard chemotherapy with best supportive care alone", 2: "Hydroxychloroquine with chemotherapy"}
    variables = {"trt": {"type": "categorical", "levels": levels}, "celltype": {"type": "categorical"}}
    study = {"type": "rct", "outcome": OUTCOME, "variables": variables, "treatment": "trt", "subgroups": ["celltype"]}
    page_of(analyse(study, public_data("veteran")), canvases=(canvases := []))
    [forest] = (canvas for canvas in canvases if any(text.text == "Interaction" for text in canvas.texts))
    assert {"Standard", "Hydroxychloroquine"} <= {text.text for text in forest.texts if text.bold}
    assert list(text_faults(forest)) == []


def test_a_change_on_adding_back_stands_once(example, page_of):
    rows = page_of(example("exposure")).xpath("//table[@id='table-added-back']//tr[th='With sex']")
    assert sorted(row[-1].text_content() for row in rows) == ["", "2.8%"]


def test_competing_events_are_named_where_they_end_a_range_or_an_interval(page_of, text_of):
    frame = public_data("veteran").assign(status=lambda rows: rows.status.where(rows.index % 4 > 0, 2))
    outcome = OUTCOME | {"label": "Relapse", "competing": [2]}
    study = {"type": "description", "outcome": outcome, "variables": {"trt": {"type": "categorical", "levels": [1, 2]}}}
    whole = text_of(page_of(analyse(study | {"by": "trt"}, frame)))
    assert "Range of times to an event of any kind" in whole
    assert "Cumulative incidence at its end" in whole
    assert "Restricted mean time lost to relapse" in whole


@pytest.mark.parametrize(("last", "has_footnote"), [([0, 0], True), ([1, 0], False)])
def test_every_median_of_a_curve_that_ends_on_one_half_has_its_footnote(last, has_footnote, page_of, text_of):
    """Two of four die by day 10, and the others are followed to day 100: R's quantile() gives 55."""
    frame = pd.DataFrame(
        {"time": [5, 10, 50, 100, 2, 4, 6, 8], "status": [1, 1, *last, 1, 1, 1, 1], "arm": [*"aaaabbbb"]}
    )
    variables = {"arm": {"type": "categorical", "levels": ["a", "b"]}}
    page = page_of(analyse({"type": "description", "outcome": OUTCOME, "variables": variables, "by": "arm"}, frame))
    tables = [table for table in page.find_class("table") if "Median" in text_of(table)]
    assert len(tables) == 2
    for table in tables:
        assert ("The time 55 belongs to a curve that ends exactly" in text_of(table)) == has_footnote
