import json
from pathlib import Path

import jsonschema
import pytest
import yaml

from inputs import refusal, study, study_text
from support import EXAMPLES
from survreport.study import Study, limits
from survreport.study.loading import load_study, parse_study
from survreport.study.reference import json_schema, manual_page

TEXT = """\
title: No
type: RCT
data: {path: data.csv}
outcome: {time: time, unit: days, status: status, event: 010, censored: [2:1]}
variables:
  arm: {type: categorical, levels: {No: Off, 1.0: null}}
treatment: arm
"""
NOT_A_TRIAL = {"treatment": None, "covariates": None}
EXPOSURE = {**NOT_A_TRIAL, "type": "exposure-effect", "exposure": "arm", "confounders": ["age"]}
ASSOCIATION = {**NOT_A_TRIAL, "type": "association", "candidates": ["arm", "age"]}
DATED = {"time": None, "start": "a", "end": "b"}
STATES = {"initial": "Well", "states": {2: "Ill", 1: "Dead"}, "transitions": [["Well", "Ill"], ["Ill", "Dead"]]}


def test_values_stay_as_typed():
    parsed = parse_study(TEXT, "study.yaml")
    assert (parsed.title, parsed.type) == ("No", "rct")
    assert (parsed.outcome.event, parsed.outcome.censored) == (("010",), ("2:1",))
    assert parsed.variables["arm"].levels == {"No": "Off", "1.0": "null"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_study_saved_on_windows(tmp_path, encoding):
    (tmp_path / "study.yaml").write_text(TEXT.replace("title: No", "title: Étude"), encoding, newline="\r\n")
    assert load_study(tmp_path / "study.yaml").title == "Étude"


def test_faults_come_together_with_line_key_value_and_remedy():
    text = TEXT.replace("days", "moons").replace("{path:", "{paht:") + "times: [1, soon]\ntreatment: arm\n"
    assert refusal(parse_study, text, "study.yaml").splitlines() == [
        "study.yaml, line 9: the key 'treatment' repeats that on line 7. Keep one of them.",
        "study.yaml, line 3: data.paht: unknown key. Did you mean 'path'?",
        "study.yaml, line 4: outcome.unit: found 'moons'; expected 'minutes', 'hours', 'days', 'weeks', 'months' or "
        "'years'.",
        "study.yaml, line 8: times: found 'soon'; expected a number, with a point for decimals.",
    ]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (TEXT + "covariates: [>65]", "line 8: this is not valid YAML"),
        (TEXT + "a: &x [1]\nb: *x", "line 8: YAML anchors"),
        (TEXT + "a: !!python/name:os.system x", "tags (!) are not allowed"),
        (TEXT + "a: " + "[" * 5000, "nesting is limited to 12"),
        (TEXT + "#" * limits.STUDY_BYTES, "limited to 1,000,000 bytes"),
        (TEXT.replace("[2:1]", ""), "outcome.censored: found nothing"),
        (TEXT + "matrix: {}", "survreport batch"),
        ("id,arm\n1,A", "this is not a study"),
    ],
    ids=range(8),
)
def test_faulty_yaml(text, said):
    assert said in refusal(parse_study, text, "study.yaml")


@pytest.mark.parametrize(
    "line",
    [
        "data: {url: 'postgresql://me:hunter2@db/trial', query: SELECT 1}",
        "data: {url: 'postgresql://me:hunter2 x@db/trial', query: SELECT 1}",
        "data: {url: 'postgresql://db/trial?password=hunter2', query: SELECT 1}",
        "data: {url: 'postgresql://me:12/hunter2@db/trial', query: SELECT 1}",
        "data: {url: host=db user=me password=hunter2, query: SELECT 1}",
        "data: {url: 'DSN=trial;UID=me;PWD=hunter2', query: SELECT 1}",
        "data: {url: 'PWD=hunter2', query: SELECT 1}",
        "data: {url: 'me:hunter2@db/trial', query: SELECT 1}",
        "data: {url: 'jdbc:postgresql://db/trial?user=me&password=hunter2', query: SELECT 1}",
        "data: {url: 'postgresql://db/my trial?pwd=hunter2', query: SELECT 1}",
    ],
)
def test_a_password_is_refused_and_not_repeated(line):
    message = refusal(parse_study, TEXT.replace("data: {path: data.csv}", line), "study.yaml")
    assert "line 3" in message
    assert "`password_env`" in message
    assert "hunter2" not in message


@pytest.mark.parametrize(
    "title", ["Falls (PWD = people with dementia)", "https://clinicaltrials.gov: queries to office@trial.org"]
)
def test_only_the_url_can_hold_a_password(title):
    assert study(title=title).title == title


def test_a_password_in_place_of_its_variable_is_not_repeated():
    source = {"path": None, "url": "postgresql://me@db/trial", "query": "SELECT 1", "password_env": "hunter2!"}
    message = refusal(study, data=source)
    assert "data.password_env: this is not a variable's name" in message and "hunter2" not in message


def with_missing(typed):
    return parse_study(TEXT.replace("data: {path: data.csv}", f"data:\n  missing: {typed}"), "study.yaml")


@pytest.mark.parametrize("typed", ["888, 999", "888,999", "888 999", "888; 999", "ND, UNK", "[888 999]"])
def test_several_values_are_not_taken_for_one(typed):
    assert f"line 4: data.missing: found '{typed.strip('[]')}', which would be one" in refusal(with_missing, typed)


@pytest.mark.parametrize(
    ("typed", "codes"),
    [
        ('"888, 999"', ("888, 999",)),
        ("Not done", ("Not done",)),
        ("\n  - Unknown, not asked", ("Unknown, not asked",)),
        ("[365,730]", ("365", "730")),
        ("[30,365,\n    730,1095]", ("30", "365", "730", "1095")),
        ("[0,1,999]", ("0", "1", "999")),
        ("[001,002]", ("001", "002")),
        ("[1, 825]", ("1", "825")),
    ],
)
def test_a_list_that_is_clear_stays_as_typed(typed, codes):
    assert with_missing(typed).data.missing == codes


@pytest.mark.parametrize(("typed", "times"), [("1,365", (1, 365)), ("7,365", (7, 365)), ("7, 180,365", (7, 180, 365))])
def test_every_comma_of_a_list_separates(typed, times):
    assert parse_study(f"{TEXT}times: [{typed}]", "study.yaml").times == times


def test_no_break_spaces_and_full_width_digits_are_read_as_typed():
    plain = TEXT + "times:\n  - 365\n  - 730\n"
    copied = plain.replace(" ", "\xa0").replace("365", "３６５").replace("No:\xa0Off,\xa01.0:\xa0", "No: Off, 1.0: ")
    assert parse_study(copied, "study.yaml") == parse_study(plain, "study.yaml")
    assert parse_study(TEXT.replace("title: No", "title: 5\xa0mg"), "study.yaml").title == "5\xa0mg"


def test_a_line_of_authors_needs_no_brackets():
    assert study(report={"authors": "A Smith, B Jones"}).report.authors == ("A Smith, B Jones",)


def test_one_rule_stands_for_a_list_of_one():
    one = {"keep": {"column": "age", "min": 60}, "join": {"path": "more.csv", "by": "id"}}
    assert study(data=one) == study(data={key: [value] for key, value in one.items()})
    jsonschema.validate(yaml.safe_load(study_text(data=one)), json.loads(json_schema()))


def test_a_path_may_start_at_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    parsed = study(data={"path": "~/a.csv", "join": {"path": "~old.csv", "by": "id"}}, report={"logo": "~/a.png"})
    assert (parsed.data.path, parsed.report.logo) == (str(tmp_path / "a.csv"), str(tmp_path / "a.png"))
    assert parsed.data.join[0].path == "~old.csv"


def test_an_interaction_with_the_treatment_is_one_fault():
    assert len(refusal(study, interactions=["arm:age"]).splitlines()) == 1


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"confounders": ["age"]}, "confounders: this is for exposure-effect studies"),
        ({"selection": {"alpha": 0.2}}, "selection: this is for"),
        ({"settings": {"change_in_estimate": 0.2}}, "settings.change_in_estimate: this is for"),
        (ASSOCIATION | {"selection": {"method": "full", "alpha": 0.2}}, "`full` selects nothing"),
        (ASSOCIATION | {"candidates": None}, "candidates: this is required"),
        ({"treatment": None}, "treatment: this is required"),
        ({"covariates": ["agee"]}, "'agee' is not declared. Did you mean 'age'?"),
        ({"covariates": ["age", "age"]}, "listed twice"),
        ({"covariates": ["arm"]}, "'arm' is also under `treatment`"),
        ({"strata": ["arm"]}, "stratifying variable has no estimate"),
        ({"subgroups": ["age"]}, "'age' is continuous"),
        ({"interactions": ["arm:age"]}, "under `subgroups`"),
        ({"interactions": ["age:age"]}, "two different variables"),
        (EXPOSURE | {"interactions": ["arm:age"]}, "under `modifiers`"),
        (EXPOSURE | {"mediators": ["age"]}, "A mediator is not adjusted for"),
        (EXPOSURE | {"propensity": "matching", "variables": {"arm": {"levels": [1, 2, 3]}}}, "must have two levels"),
        ({"variables": {"arm": {"levels": None}}}, "the reference first"),
        ({"variables": {"arm": {"levels": ["1", "1.0"]}}}, "are one code"),
        ({"variables": {"arm": {"per": 10}}}, "variables.arm.per: this is for `continuous`"),
        ({"variables": {"age": {"cut": [60, 50]}}}, "must rise"),
        ({"variables": {"age": {"cut": [50], "spline": 3}}}, "`cut` makes groups"),
        ({"variables": {"age": {"degree": 2, "spline": 3}}}, "Choose one shape"),
        ({"variables": {"age": {"column": "Time"}}}, "cannot also explain the outcome"),
        ({"variables": {"age": {"column": "id"}}}, "identifies subjects"),
        ({"variables": {"a:b": {"type": "continuous"}}}, "Rename it"),
        ({"variables": {"age": {"cap": [5]}}}, "the least and the greatest"),
        ({"variables": {"age": {"knots": [1, 2]}}}, "3 to 7 knots"),
        ({"variables": {"age": {"cut": [50], "quantiles": 4}}}, "`cut` makes groups"),
        ({"variables": {"age": {"reference": 50}}}, "a straight line"),
        ({"variables": {"arm": {"reference": "C"}}}, "one of the levels"),
        ({"variables": {"arm": {"levels": None, "groups": {"X": [1, 2], "Y": [2.0]}}}}, "is in both 'X' and 'Y'"),
        ({"outcome": {"all_events": True}}, "outcome.status: `all_events` leaves no use"),
        ({"outcome": {"first_of": {"label": "A", "time": "a"}}}, "outcome.last_seen: no component has a `status`"),
        ({"outcome": DATED | {"blank_end": "cutoff"}}, "give `cutoff` too"),
        ({"outcome": {"censor_at": "1 year", "landmark": 400}}, "must be after `landmark`"),
        ({"data": {"frequency": "n"}}, "has no identifier"),
        ({"data": {"id": None, "distinct": True}}, "give `id` too"),
        ({"data": {"keep": {"variable": "bmi", "min": 1}}}, "'bmi' is not under `variables`"),
        ({"times": ["6 m"]}, "a time's unit is minutes"),
        ({"covariates": ["gene_*"]}, "'gene_*' is not declared"),
        ({"outcome": {"event": None}}, "outcome.event: this is required"),
        ({"outcome": {"censored": ["1.0"]}}, "Give each code one role"),
        ({"outcome": {"paramcd": "OS"}}, "outcome.time: `paramcd` stands for this"),
        ({"outcome": {"cutoff": "2020-01-01"}}, "needs follow-up from `start` and `end`"),
        ({"outcome": DATED | {"cutoff": "01/02/2020"}}, "expected a date as 2020-12-31"),
        ({"outcome": DATED | {"date_format": "DD/MM/YYYY"}}, 'as "%d/%m/%Y"'),
        ({"outcome": {"recurrent": True}}, "(start, stop] rows"),
        ({"data": {"keep": [{"column": "age"}]}}, "tests nothing"),
        ({"data": {"keep": [{"column": "age", "min": "adult"}]}}, "found 'adult'"),
        ({"data": {"sheet": "Data"}}, "only a workbook has sheets"),
        ({"data": {"url": "sqlite:///a.db"}}, "data.path: this is for a file"),
        ({"data": {"updates": [{"path": "a.csv", "time": "day"}]}}, "changes nothing"),
        ({"patterns": {"p": {}}}, "no value for 'arm'"),
        ({"patterns": {"p": {"arm": "C"}}}, "one of the levels 'A', 'B'"),
        (ASSOCIATION | {"patterns": {"p": {"arm": "A", "age": "old"}}}, "expected a number"),
        ({"multistate": STATES | {"transitions": [["Well", "Gone"]]}}, "'Gone' is not a state"),
        ({"multistate": STATES, "outcome": {"event": [2]}}, "Name a final state"),
        ({"settings": {"alpha": 5}}, "less than 1"),
        ({"times": list(range(51))}, "the limit is 50"),
        ({"report": {"omit": ["answer"]}}, "found 'answer'"),
    ],
)
def test_a_broken_rule(changes, said):
    assert said in refusal(study, **changes)


def test_a_time_may_name_its_unit():
    outcome = {"unit": "Months", "censor_at": "5 years", "landmark": "30.4375d"}
    parsed = study(outcome=outcome, times=["1 year", "1.5 Yrs", 7], settings={"rmst_time": "3 y"})
    assert (parsed.times, parsed.settings.rmst_time) == ((12, 18, 7), 36)
    assert (parsed.outcome.censor_at, parsed.outcome.landmark) == (60, 1)


def test_interacting_variables_join_the_models():
    parsed = study(variables={"sex": {"type": "categorical"}}, interactions=["age:sex"])
    assert parsed.others == ("age", "sex")


def test_a_stored_study_opens_as_it_was():
    parsed = study(data={"keep": [{"column": "age", "in": [1]}]}, multistate=STATES)
    assert Study.model_validate_json(parsed.model_dump_json(by_alias=True)) == parsed


def test_the_schema_takes_the_examples_and_refuses_a_misspelt_key():
    schema = jsonschema.Draft202012Validator(json.loads(json_schema()))
    schema.check_schema(schema.schema)
    for path in EXAMPLES.glob("*.yaml"):
        schema.validate(json.loads(json.dumps(yaml.safe_load(path.read_text("utf-8")), default=str)))
    assert not schema.is_valid(yaml.safe_load(study_text(covarates=["age"])))


def test_the_manuals_page_is_current():
    page = Path(__file__).parents[2] / "docs" / "study-file.md"
    assert page.read_text("utf-8") == manual_page(), "Run: survreport schema --markdown > docs/study-file.md"
