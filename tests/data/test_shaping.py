"""Each shaping key gives the cohort of the same step done beforehand, on seeded random rows."""

import numpy as np
import pandas as pd
import pytest

from inputs import cohort, dataset, notes, refusal, steps

SIZE = 80
NO_STATUS = {"status": None, "event": None, "censored": None}
DATED = {"time": None, "start": "start", "end": "end"}
DAY_ZERO = pd.Timestamp("2019-01-01")


@pytest.fixture(params=range(3))
def rows(request):
    random = np.random.default_rng(request.param)
    whole = {"time": (1, 40), "status": (0, 2), "other": (1, 40), "relapse": (0, 2), "stage": (1, 5), "day": (0, 30)}
    frame = pd.DataFrame({name: random.integers(*span, SIZE) for name, span in whole.items()})
    age = np.where(random.random(SIZE) < 0.1, np.nan, random.uniform(20, 90, SIZE).round(1))
    frame = frame.assign(id=np.arange(SIZE), arm=random.choice(["A", "B"], SIZE), age=age)
    start = DAY_ZERO + pd.to_timedelta(frame.day, "D")
    return frame.assign(start=start, end=start + pd.to_timedelta(frame.time, "D"))


@pytest.fixture
def same(tmp_path):
    def compare(raw, keys, prepared, both=None):
        """`keys` shape the raw rows, and `both` are further keys that apply to the prepared ones too."""
        both = both or {}
        together = both | {key: both.get(key, {}) | section for key, section in keys.items()}
        shaped = cohort(tmp_path, raw.to_csv(index=False), **together)
        expected = cohort(tmp_path, prepared.to_csv(index=False), **both)
        assert table_of(shaped) == table_of(expected)
        return shaped

    return compare


def table_of(found):
    """Its rows, with each factor's codes, in an order that does not depend on how they are coded."""
    columns = {"time": found.time.round(9), "cause": found.cause, "entry": found.entry}
    for name, info in found.variables.items():
        values = pd.Series(found.values[name])
        columns[name] = values.map(dict(enumerate(info.levels))) if info.is_factor else values.round(9)
    return sorted(pd.DataFrame(columns).astype(str).values.tolist())


def component(label, time, status=None, **keys):
    return {"label": label, "time": time, **({"status": status, "event": 1, "censored": 0} if status else {}), **keys}


def test_stacked_files(tmp_path, rows, same):
    rows[30:55].to_parquet(tmp_path / "b.parquet")
    rows[55:][rows.columns[::-1]].to_csv(tmp_path / "c.csv", index=False)
    shaped = same(rows[:30], {"data": {"path": ["data.csv", "b.parquet", "c.csv"]}}, rows)
    assert notes(shaped) == [("file_stacked", 30), ("file_stacked", 25), ("file_stacked", 25)]


@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
def test_a_file_without_a_header(tmp_path, rows, separator):
    names = ["id", "arm", "age", "time", "status"]
    expected = table_of(cohort(tmp_path, rows))
    for header in (False, True):
        text = rows[names].to_csv(index=False, header=header, sep=separator, na_rep="NA")
        assert table_of(cohort(tmp_path, text, data={"columns": names})) == expected


def test_frequency(rows, same):
    rows["n"] = rows.stage - 1
    both = {"data": {"id": None, "distinct": False, "keep": {"column": "day", "min": 5}}, "outcome": {"landmark": 8}}
    keys = {"data": {"frequency": "n"}}
    shaped = same(rows, keys, rows.loc[rows.index.repeat(rows.n)].drop(columns="n"), both)
    assert shaped.rows_read == rows.n.sum() == len(shaped) + sum(count for _, count in steps(shaped))


def test_distinct(rows, same):
    repeated = rows.loc[rows.index.repeat(rows.stage)].assign(visit=lambda each: range(len(each)))
    repeated["time"] = [
        f"{time}.0" if visit % 2 else time for time, visit in zip(repeated.time, repeated.visit, strict=True)
    ]
    shaped = same(repeated.sample(frac=1, random_state=1), {"data": {"distinct": True}}, rows)
    assert steps(shaped) == [("repeated_row", len(repeated) - SIZE)]


def test_distinct_intervals(rows, same):
    pieces = pd.concat([rows.assign(entry=0, time=0.5, status=0), rows.assign(entry=0.5)])
    same(pd.concat([pieces, pieces[::3]]), {"data": {"distinct": True}}, pieces, {"outcome": {"entry": "entry"}})


def test_keep_by_not_in_and_by_a_variable(rows, same):
    variables = {
        "decades": {"type": "continuous", "formula": "age / 10"},
        "late": {"type": "categorical", "column": "stage", "groups": {"No": [1, 2], "Yes": [3, 4]}},
        "band": {"type": "continuous", "column": "other", "cut": [5, 35]},
    }
    rules = [
        {"column": "day", "not_in": [3, 4, 77]},
        {"variable": "decades", "min": 3},
        {"column": "late", "in": "Yes"},
        {"variable": "band", "not_in": "Under 5"},
    ]
    kept = rows[~rows.day.isin([3, 4]) & (rows.age >= 30) & (rows.stage > 2) & (rows.other >= 5)]
    same(rows, {"data": {"keep": rules}}, kept, {"variables": variables})


def test_the_first_column_with_a_time(rows, same):
    raw = rows.assign(death=rows.time.where(rows.status == 1), seen=rows.time.where(rows.status == 0, -1))
    shaped = same(raw, {"outcome": {"time": ["death", "seen"]}}, rows)
    assert notes(shaped) == [("time_from_column", rows.status.sum()), ("time_from_column", SIZE - rows.status.sum())]
    raw = rows.assign(death=rows.end.where(rows.status == 1), seen=rows.end.where(rows.status == 0, rows.start))
    same(raw, {"outcome": DATED | {"end": ["death", "seen"]}}, rows)


@pytest.mark.parametrize("competing", [False, True])
def test_first_of(rows, same, competing):
    relapse, death = np.where(rows.relapse == 1, rows.other, np.inf), np.where(rows.status == 1, rows.time, np.inf)
    first = np.minimum(relapse, death)
    status = np.where(np.isinf(first), 0, np.where(relapse <= death, 1, 1 + competing))
    prepared = rows.assign(time=np.where(status > 0, first, np.minimum(rows.time, rows.other)), status=status)
    first_of = [component("Relapse", "other", "relapse"), component("Death", "time", "status", competing=competing)]
    keys = {"outcome": {"time": None, **NO_STATUS, "competing": None, "first_of": first_of}}
    shaped = same(rows, keys, prepared, {"outcome": {"competing": [2]}})
    assert np.count_nonzero(shaped.component == 0) == ((relapse <= death) & (status > 0)).sum()
    assert shaped.causes == ("Event", "Death")[: 1 + competing]


def test_first_of_dates_that_are_there_only_where_it_happened(rows, same):
    early = rows.start + pd.to_timedelta(rows.time // 2, "D")
    raw = rows.assign(stroke=early.where(rows.relapse == 1), death=rows.end.where(rows.status == 1))
    first_of = [{"label": "Stroke", "end": "stroke"}, {"label": "Death", "end": "death"}]
    keys = {"outcome": {"time": None, **NO_STATUS, "start": "start", "last_seen": "end", "first_of": first_of}}
    same(
        raw,
        keys,
        rows.assign(time=rows.time.where(rows.relapse == 0, rows.time // 2), status=rows.status | rows.relapse),
    )


def test_an_unknown_component_excludes_a_row_only_if_it_could_have_come_first(tmp_path):
    text = "id,arm,age,rt,r,time,status\n1,A,1,9,,5,1\n2,B,2,3,,5,1\n3,A,3,,1,5,1\n4,B,4,,0,6,0\n5,B,5,7,0,8,0\n"
    first_of = [component("Relapse", "rt", "r"), component("Death", "time", "status")]
    found = cohort(tmp_path, text, outcome={"time": None, **NO_STATUS, "first_of": first_of})
    assert (found.time.tolist(), found.cause.tolist()) == ([5, 6, 7], [1, 0, 0])
    assert steps(found) == [("missing_time", 1), ("missing_status", 1)]


def test_censor_at(rows, same):
    rows["entry"] = rows.time // 2 * rows.relapse
    prepared = rows.assign(time=rows.time.clip(upper=14), status=rows.status * (rows.time <= 14))[rows.entry < 14]
    shaped = same(rows, {"outcome": {"censor_at": "2 weeks"}}, prepared, {"outcome": {"entry": "entry"}})
    assert steps(shaped) == [("after_horizon", SIZE - len(prepared))]


def test_an_event_at_the_horizon_counts_in_any_unit(tmp_path):
    text = "id,arm,age,start,end,status\n1,A,1,2020-01-01,2020-04-10,1\n2,B,2,2020-01-01,2020-04-11,1\n"
    for unit in ("hours", "weeks", "months", "years"):
        assert cohort(tmp_path, text, outcome=DATED | {"unit": unit, "censor_at": "100 days"}).cause.tolist() == [1, 0]


def test_blank_end_and_add_day(rows, same):
    cutoff = DAY_ZERO + pd.Timedelta(days=25)
    is_open = (rows.status == 0) & (rows.relapse == 1)
    end = rows.end.where(~is_open, cutoff).clip(upper=cutoff)
    prepared = rows.assign(time=(end - rows.start).dt.days + 1, status=rows.status * (rows.end <= cutoff))
    keys = DATED | {"cutoff": f"{cutoff:%F}", "blank_end": "cutoff", "add_day": True}
    same(rows.assign(end=rows.end.where(~is_open)), {"outcome": keys}, prepared[rows.start <= cutoff])


def test_all_events(rows, same):
    same(rows.drop(columns="status"), {"outcome": NO_STATUS | {"all_events": True}}, rows.assign(status=1))


@pytest.mark.parametrize(("mark", "form"), [("+", "{}+"), ("+", "{} +"), ("*", "{}*"), (">", ">{}")])
def test_censored_mark(rows, same, mark, form):
    raw = rows.assign(time=rows.time.map(form.format).where(rows.status == 0, rows.time)).drop(columns="status")
    same(raw, {"outcome": NO_STATUS | {"censored_mark": mark}}, rows)


def test_formula_then_cap(rows, same):
    keys = {"variables": {"age": {"formula": "log(age) * stage ^ 2 - (age > 50)", "cap": [5, 50], "valid": [0, 99]}}}
    values = np.log(rows.age) * rows.stage**2 - (rows.age > 50)
    shaped = same(rows, keys, rows.assign(age=values.clip(5, 50)))
    assert notes(shaped) == [("values_capped", ((values < 5) | (values > 50)).sum())]


def test_groups(rows, same):
    keys = {"variables": {"arm": {"column": "stage", "levels": None, "groups": {"A": [1, 4], "B": [2, 3]}}}}
    same(rows, keys, rows.assign(arm=rows.stage.map({1: "A", 2: "B", 3: "B", 4: "A"})))


def test_quantiles_of_the_analysed_rows_with_a_reference(tmp_path, rows):
    keys = {"data": {"keep": {"column": "day", "min": 5}}}
    shaped = cohort(tmp_path, rows, variables={"age": {"column": "other", "quantiles": 4, "reference": 39}}, **keys)
    kept = rows[rows.day >= 5]
    prepared = kept.assign(age=pd.qcut(kept.other, 4, ["Q1", "Q2", "Q3", "Q4"]))
    assert table_of(shaped) == table_of(cohort(tmp_path, prepared, variables={"age": {"type": "ordinal"}}))
    info = shaped.variables["age"]
    assert (list(info.levels), info.rising) == (["Q4", "Q1", "Q2", "Q3"], (1, 2, 3, 0))


def test_wildcards(tmp_path, rows):
    rows = rows.assign(gene_a=rows.day, Gene_B=rows.other, gene_time=rows.time, gene_c=rows.stage)
    variables = {"gene_*": {"type": "continuous"}, "gene_c": {"type": "categorical"}}
    found = dataset(tmp_path, rows, variables=variables, covariates=["age", "gene_*"], outcome={"time": "gene_time"})
    assert found.study.covariates == ("age", "gene_a", "Gene_B", "gene_c")
    assert [found.cohort.variables[name].type for name in ("Gene_B", "gene_c")] == ["continuous", "categorical"]
    assert "no column matches 'gene_x*'" in refusal(dataset, tmp_path, rows, variables=variables, covariates="gene_x*")
    assert "no column 'rna_*'" in refusal(dataset, tmp_path, rows, variables={"rna_*": {"type": "continuous"}})


def test_validation_data_is_shaped_with_the_development_datas_bounds(tmp_path, rows):
    other = rows.assign(months=rows.time, gone=rows.status + 1, n=2, other=rows.other + 10).drop(
        columns=["time", "status"]
    )
    other.to_csv(tmp_path / "other.csv", index=False)
    outcome = {"time": "months", "status": "gone", "event": 2, "censored": 1}
    found = dataset(
        tmp_path,
        rows.assign(n=1),
        type="prediction",
        treatment=None,
        covariates=None,
        candidates=["age"],
        data={"id": None, "frequency": "n"},
        outcome={"censor_at": 30},
        variables={"age": {"formula": "2 * other", "quantiles": 2, "reference": 78}},
        validation={"data": {"path": "other.csv"}, "outcome": outcome},
    )
    assert (len(found.external), found.external.time.max()) == (2 * SIZE, 30)
    assert found.external.event.sum() == 2 * (rows.status * (rows.time <= 30)).sum()
    assert (found.external.values["age"] == 0).sum() == 2 * (other.other > rows.other.median()).sum()


TEXT = "id,arm,age,time,status,n\n1,A,61,10,1,2\n2,B,70,20,0,3\n3,A,130,30,1,{}\n"


@pytest.mark.parametrize(
    ("text", "keys", "said"),
    [
        (TEXT.format(1.5), {"data": {"id": None, "frequency": "n"}}, "line 4: column 'n' has '1.5'"),
        (TEXT.format(""), {"data": {"id": None, "frequency": "n"}}, "line 4: column 'n' has an empty cell"),
        (TEXT.format("1e12"), {"data": {"id": None, "frequency": "n"}}, "1 to 10,000,000 rows"),
        (
            TEXT.format(4) + "1,A,62,10,1,9\n",
            {"data": {"distinct": True}},
            "line 5: column 'age' has '62': the same subject",
        ),
        (TEXT.format(4), {"data": {"columns": ["a", "b"]}}, "`columns` has 2 names"),
        (TEXT.format(4), {"variables": {"age": {"valid": [0, 120]}}}, "line 4: column 'age' has '130': `valid` allows"),
        (TEXT.format(4), {"variables": {"arm": {"levels": None, "groups": {"X": "A", "Y": "C"}}}}, "in no group"),
        (TEXT.format(3), {"variables": {"age": {"column": "n", "quantiles": 3}}}, "would be empty"),
        (
            TEXT.format(4),
            {"variables": {"age": {"cut": [20], "reference": 10}}},
            "no analysed row is at the `reference`",
        ),
        (TEXT.format(4), {"outcome": NO_STATUS | {"censored_mark": "+"}}, "no time in 'time' has the `censored_mark`"),
    ],
)
def test_a_fault_is_named(tmp_path, text, keys, said):
    assert said in refusal(cohort, tmp_path, text, **keys)


def test_a_fault_in_a_stacked_file_names_its_own_line(tmp_path):
    keys = {"data": {"path": ["data.csv", "more.csv"]}}
    (tmp_path / "more.csv").write_text("id,arm,age,time,status\n4,B,old,9,1\n")
    assert "line 2 of more.csv: column 'age' has 'old'" in refusal(cohort, tmp_path, TEXT.format(1), **keys)
    (tmp_path / "more.csv").write_text("id,arm,time,status\n4,B,9,1\n")
    assert "more.csv: there is no column 'age'" in refusal(cohort, tmp_path, TEXT.format(1), **keys)


def test_a_code_under_not_in_that_nearly_spells_a_value_is_a_slip(tmp_path, rows):
    rows["site"] = rows.arm.map({"A": "Screen failure", "B": "Enrolled"})
    assert "which no row has" in refusal(
        cohort, tmp_path, rows, data={"keep": {"column": "site", "not_in": "Screen failures"}}
    )
