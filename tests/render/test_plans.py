"""A trial's plan as its report words it."""

import pytest

from inputs import merged
from support import analyse, public_data
from survreport.stages.answer.together import judged_together

COLON = {
    "type": "rct",
    "outcome": {"label": "Death", "time": "time", "unit": "days", "status": "status", "event": [1], "censored": [0]},
    "variables": {"rx": {"type": "categorical", "levels": ["Obs", "Lev+5FU"]}, "node4": {"type": "categorical"}},
    "treatment": "rx",
    "strata": ["node4"],
}
DEATHS = public_data("colon").query("etype == 2")
ONE_SIDED = {"sides": 1, "benefit": "lower"}
THREE_ARMS = {"variables": {"rx": {"levels": ["Obs", "Lev", "Lev+5FU"]}}}


@pytest.mark.parametrize(
    ("keys", "phrases"),
    [
        ({"hypothesis": ONE_SIDED}, ["The trial met its hypothesis", "one-sided p < 0.001, against a level of 0.025"]),
        (
            {"hypothesis": {"benefit": "higher"}},
            ["did not meet its hypothesis. Contrary to it, the hazard of death was lower"],
        ),
        ({"hypothesis": {"sides": 1, "benefit": "higher"}}, ["did not meet", "wholly on the unfavourable side of 1"]),
        ({"hypothesis": {"alpha": 0.0001}}, ["did not meet", "excludes 1, but the test decides"]),
        (
            {"hypothesis": ONE_SIDED | {"margin": 1.3}},
            ["non-inferior to Obs, within a margin of 1.3", "Superiority was tested"],
        ),
        ({"hypothesis": {"test": "rmst"}}, ["unstratified test of restricted means", "The hazard ratio is stratified"]),
        (
            {"hypothesis": {"test": "maxcombo"}},
            ["stratified MaxCombo test", "the part of follow-up that the test stresses"],
        ),
        (
            {"hypothesis": ONE_SIDED} | THREE_ARMS,
            ["met its hypothesis for Lev+5FU alone", "lower with Lev than with Obs"],
        ),
        ({"settings": {"periods": ["1 year", "3 years"]}}, ["up to 1 year,", "from 1 year to 3 years, and"]),
        ({"monitoring": {"events": 900}}, ["not crossed at interim look 1", "±3.77", "chance of crossing"]),
        ({"monitoring": {"events": 400}}, ["met its hypothesis at interim look 1", "tends to overstate"]),
        ({"monitoring": {"events": 200, "earlier": [210]}}, ["this report has no verdict", "claim nothing new"]),
    ],
)
def test_page_one_says_what_the_plan_allows(page_of, text_of, keys, phrases):
    study = merged(COLON, keys)
    results = analyse(study, DEATHS[DEATHS.rx.isin(study["variables"]["rx"]["levels"])])
    page = page_of(judged_together({"primary": results}, {})["primary"])
    said = text_of(page.get_element_by_id("answer"))
    assert [phrase for phrase in phrases if phrase not in said] == []
    # No other section draws a verdict from the plain log-rank test.
    assert ("gave evidence of a difference" in text_of(page)) == ("settings" in keys)
