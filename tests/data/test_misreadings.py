"""Each misreading is refused with its remedy, and the sound file that looks most like it is not."""

import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from inputs import cohort, notes, refusal
from support import public_data

SIZE = 60
NO_ID = {"id": None}
DATED = {"time": None, "start": "start", "end": "end"}
ADAM = {"time": "AVAL", "status": "CNSR", "event": [0], "censored": [1]}


@pytest.fixture
def rows():
    random = np.random.default_rng(3)
    frame = pd.DataFrame({"id": np.arange(SIZE), "arm": ["A", "B"] * 30, "age": random.uniform(30, 90, SIZE).round(1)})
    frame = frame.assign(time=random.integers(1, 900, SIZE), status=random.integers(0, 2, SIZE))
    start = pd.Timestamp("2015-01-01") + pd.to_timedelta(random.integers(0, 900, SIZE), "D")
    return frame.assign(start=start, end=start + pd.to_timedelta(frame.time, "D"))


def workbook(sheets, edit=lambda book: None, **replacements):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, frame in sheets.items():
        sheet = book.create_sheet(name)
        for row in [list(frame.columns), *frame.values.tolist()]:
            sheet.append(row)
    edit(book)
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(changed := io.BytesIO(), "w") as target:
        for name in source.namelist():
            content = source.read(name)
            for old, new in replacements.values():
                content = content.replace(old, new)
            target.writestr(name, content)
    return changed.getvalue()


def read(folder, content, data=None, **keys):
    (folder / "data.xlsx").write_bytes(content)
    return cohort(folder, None, data={"path": "data.xlsx", **(data or {})}, **keys)


@pytest.mark.parametrize("name", ["patient_id", "Subject No.", "USUBJID", "Patient"])
@pytest.mark.parametrize("repeated", [slice(None), slice(3)])
def test_repeated_subjects(tmp_path, rows, name, repeated):
    copies = pd.concat([rows, rows[repeated]]).rename(columns={"id": name})
    assert f"`id: {name}` and `distinct: true`" in refusal(cohort, tmp_path, copies, data=NO_ID)
    assert len(cohort(tmp_path, copies, data=NO_ID | {"distinct": False})) == len(copies)


def test_a_cluster_whose_rows_are_copies(tmp_path, rows):
    copies = pd.concat([rows] * 3).rename(columns={"id": "who"})
    assert "`distinct: true`" in refusal(cohort, tmp_path, copies, data=NO_ID, cluster="who")
    matched_with_replacement = pd.concat([rows, rows[:10]])
    assert len(cohort(tmp_path, matched_with_replacement, data=NO_ID, cluster="id")) == SIZE + 10


def test_rows_that_share_an_identifier_and_often_differ_pass(tmp_path, rows):
    eyes = public_data("retinopathy").assign(
        time=lambda each: each.futime, arm=lambda each: each.trt.map({0: "A", 1: "B"})
    )
    assert len(cohort(tmp_path, eyes, data=NO_ID, cluster="id")) == len(eyes)
    survivors = rows.assign(site_id=rows.id % 3, time=np.where(rows.id < 3, rows.id + 5, 28), status=(rows.id < 3) * 1)
    assert len(cohort(tmp_path, survivors, data=NO_ID)) == SIZE


@pytest.mark.parametrize("name", ["count", "Freq", "n", "No. of animals"])
@pytest.mark.parametrize("as_variable", [True, False])
def test_a_column_of_counts(tmp_path, name, as_variable):
    table = pd.DataFrame(
        {"arm": list("AAABBB"), "time": [3, 6, 9] * 2, "status": [1, 1, 0] * 2, name: [5, 2, 7, 1, 5, 9]}
    )
    keys = {"variables": {"age": {"column": name}}} if as_variable else {"variables": {"age": None}, "covariates": None}
    assert f"`frequency: {name}`" in refusal(cohort, tmp_path, table, data=NO_ID, **keys)
    assert len(cohort(tmp_path, table, data=NO_ID, variables={"age": {"column": name, "unit": "tumours"}})) == 6


def test_a_measured_count_passes(tmp_path, rows):
    measured = rows.assign(count=rows.id % 7 + 1).drop(columns="id")
    assert len(cohort(tmp_path, measured, data=NO_ID, variables={"age": {"column": "count"}})) == SIZE


def test_deaths_without_times(tmp_path, rows):
    deaths = rows.index[rows.status == 1]
    message = refusal(cohort, tmp_path, rows.assign(time=rows.time.drop(deaths[3:])))
    assert "would understate the risk" in message and "`time: [EVENT_COLUMN, time]`" in message
    assert len(cohort(tmp_path, rows.assign(time=rows.time.drop(deaths[:5])))) == SIZE - 5
    assert len(cohort(tmp_path, rows.assign(time=rows.time[:30]))) == 30


@pytest.mark.parametrize("stand_in", ["2099-12-31", "2050-01-01", "2100-01-01"])
@pytest.mark.parametrize("some", [slice(1), slice(None)])
def test_a_far_date(tmp_path, rows, stand_in, some):
    rows.loc[rows.index[rows.status == 0][some], "end"] = pd.Timestamp(stand_in)
    assert stand_in in refusal(cohort, tmp_path, rows, outcome=DATED)
    assert cohort(tmp_path, rows, outcome=DATED | {"cutoff": "2021-01-01"}).time.max() < 2200


@pytest.mark.parametrize("some", [slice(2), slice(None)])
def test_a_bare_year_in_a_date_cell(tmp_path, rows, some):
    rows.loc[rows.index[some], "start"] = pd.Timestamp("1899-12-30") + pd.Timedelta(days=2015)
    assert "'1905-07-07" in (message := refusal(cohort, tmp_path, rows, outcome=DATED)) and "bare year" in message


def test_shifted_and_old_dates_pass(tmp_path, rows):
    shifts = [pd.Timedelta(days=36525), pd.to_timedelta(36525 + rows.id**2 * 10, "D"), pd.Timedelta(days=-40300)]
    for shift in shifts:
        shifted = rows.assign(start=rows.start + shift, end=rows.end + shift)
        assert cohort(tmp_path, shifted, outcome=DATED).time.tolist() == sorted(rows.time)
    born = rows.assign(start=pd.Timestamp("1905-06-01") + pd.to_timedelta(rows.id * 300, "D"))
    assert len(cohort(tmp_path, born, outcome=DATED)) == SIZE


@pytest.fixture
def adtte(rows):
    named = rows.rename(columns={"time": "AVAL", "start": "STARTDT", "end": "ADT"})
    return named.assign(PARAMCD="OS", CNSR=1 - rows.status)


def test_adam_through_its_dates(tmp_path, adtte):
    dated = ADAM | {"time": None, "start": "STARTDT", "end": "ADT", "unit": "months"}
    assert len(cohort(tmp_path, adtte.assign(PARAM="Survival (days)"), outcome=dated)) == SIZE
    assert "CNSR 0 is the event" in refusal(cohort, tmp_path, adtte, outcome=dated | {"event": [1], "censored": [0]})
    stacked = pd.concat([adtte, adtte.assign(PARAMCD="PFS", AVAL=1)])
    assert "stacks several endpoints" in refusal(cohort, tmp_path, stacked, outcome=dated, data=NO_ID)


def test_the_unit_in_param(tmp_path, adtte):
    months = ADAM | {"unit": "months"}
    assert "`outcome.unit` is months" in refusal(
        cohort, tmp_path, adtte.assign(PARAM="Survival (days)"), outcome=months
    )
    for param in ("Survival (Months)", "Death (within 30 days)", "Survival (OS)"):
        assert len(cohort(tmp_path, adtte.assign(PARAM=param), outcome=months)) == SIZE


def test_rows_not_flagged_for_analysis(tmp_path, adtte):
    flagged = adtte.assign(ANL01FL=np.where(adtte.id < 50, "Y", ""))
    assert "`keep: {column: ANL01FL, in: [Y]}`" in refusal(cohort, tmp_path, flagged, outcome=ADAM)
    for codes, size in ((["Y"], 50), (["Y", ""], SIZE)):
        assert len(cohort(tmp_path, flagged, outcome=ADAM, data={"keep": {"column": "ANL01FL", "in": codes}})) == size


def test_a_hidden_sheet_is_read_only_if_named(tmp_path, rows):
    def hide(book):
        book["Old"].sheet_state = "hidden"

    content = workbook({"New": rows.rename(columns={"age": "Age (y)"}), "Old": rows[:9]}, hide)
    message = refusal(read, tmp_path, content)
    assert "sheet 'New': there is no column 'age'" in message and "The hidden sheet 'Old'" in message
    assert len(read(tmp_path, content, {"sheet": "Old"})) == 9
    found = read(
        tmp_path, workbook({"Old": rows[:9], "New": rows}, lambda book: (hide(book), setattr(book, "active", 1)))
    )
    assert (len(found), found.notes[0].about) == (SIZE, "data.xlsx, sheet 'New'")


def test_formulas_stored_as_zero(tmp_path, rows):
    formulas = {"Data": rows.assign(age="=1+1")}
    assert "never calculated" in refusal(
        read, tmp_path, workbook(formulas, empty=(b"<v></v>", b"<v>0</v>"), short=(b"<v />", b"<v>0</v>"))
    )
    stored = workbook(formulas, empty=(b"<v></v>", b"<v>2</v>"), short=(b"<v />", b"<v>2</v>"))
    assert set(read(tmp_path, stored).values["age"]) == {2}


def test_day_numbers_in_a_1904_workbook(tmp_path, rows):
    def from_1904(book):
        book.epoch = CALENDAR_MAC_1904

    def days(dates):
        return (dates - pd.Timestamp("1904-01-01")).dt.days

    mixed = workbook({"Data": rows.assign(start=days(rows.start))}, from_1904)
    assert "`date_format: excel1904`" in refusal(read, tmp_path, mixed, outcome=DATED | {"date_format": "excel"})
    assert read(tmp_path, mixed, outcome=DATED | {"date_format": "excel1904"}).time.tolist() == sorted(rows.time)
    both = workbook({"Data": rows.assign(start=days(rows.start), end=days(rows.end))}, from_1904)
    assert read(tmp_path, both, outcome=DATED | {"date_format": "excel"}).time.tolist() == sorted(rows.time)


def test_a_workbook_whose_extent_is_whole_rows(tmp_path, rows):
    content = workbook({"Data": rows}, extent=(b'ref="A1:G61"', b'ref="1:61"'))
    assert b'ref="1:61"' in content
    assert notes(read(tmp_path, content)) == [("sheet_read", 0)]


@pytest.mark.parametrize(("name", "codes"), [("x", ["EU", "NA", "AS"]), ("country", ["ZA", "NA", "BW"])])
def test_na_beside_the_codes_of_places(tmp_path, rows, name, codes):
    text = rows.assign(**{name: codes * 20}).to_csv(index=False)

    def stratified(**keys):
        return cohort(tmp_path, text, variables={name: {"type": "categorical", **keys}}, strata=[name])

    assert "North America" in refusal(stratified)
    assert stratified(levels=codes).known([name]).all()
    assert stratified(missing=["NA"]).known([name]).sum() == 40


@pytest.mark.parametrize("codes", [["CR", "PD", "NA"], ["No", "Yes", "NA"], ["HS", "IS", "NA"]])
def test_na_beside_other_codes_is_missing(tmp_path, rows, codes):
    found = cohort(
        tmp_path, rows.assign(age=codes * 20).to_csv(index=False), variables={"age": {"type": "categorical"}}
    )
    assert found.known(["age"]).sum() == 40
