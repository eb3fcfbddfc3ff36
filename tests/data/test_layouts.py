"""R's files, folders, headers of two rows, rows of units, and the rarer ways to write a number or a date."""

import gzip
from pathlib import Path

import openpyxl
import pandas as pd
import pyreadstat
import pytest

from inputs import ROWS, assert_is_rows, cohort, notes, refusal

HERE = Path(__file__).parent
DATED = {"time": None, "start": "start", "end": "stop"}
TWO_ROWS = "id,arm,age,Survival,,Relapse,\n,,,Days,Event,Days,Event\n" + "".join(
    f"{line},5,0\n" for line in ROWS.splitlines()[1:]
)


def read(path, **keys):
    return cohort(path.parent, None, **keys | {"data": {"path": path.name, **keys.get("data", {})}})


@pytest.fixture
def frame(tmp_path):
    (tmp_path / "rows.csv").write_text(ROWS)
    return pd.read_csv(tmp_path / "rows.csv")


@pytest.mark.parametrize("name", ["rows.rds", "rows.rda"])
@pytest.mark.parametrize(
    "outcome",
    [
        {},
        DATED,
        DATED | {"end": "moment"},
        {"time": "weeks"},
        {"status": "dead", "event": ["TRUE"], "censored": ["FALSE"]},
    ],
)
def test_rs_own_files(name, outcome):
    assert_is_rows(read(HERE / name, outcome=outcome))


def test_rs_factors_labels_and_text():
    sex = read(HERE / "rows.rds", variables={"sex": {"type": "categorical", "levels": [1, 2]}}).variables["sex"]
    assert (sex.label, sex.levels) == ("Sex at birth", {"1": "Male", "2": "Female"})
    declared = {"town": {"type": "categorical", "levels": ["Köln", "Nîmes"]}, "grade": {"type": "ordinal"}}
    values = read(HERE / "rows.rds", variables=declared).values
    assert values["town"][[0, 2]].tolist() == [1, 0] and values["grade"][:2].tolist() == [0, 1]
    assert "a list or a matrix" in refusal(read, HERE / "rows.rds", outcome={"time": "both"})
    assert "there is no column 'time'" in refusal(read, HERE / "rows.rda", data={"sheet": "sites"})


def test_an_r_file_that_is_cut_off(tmp_path):
    whole = gzip.decompress((HERE / "rows.rds").read_bytes())
    for size in range(3, len(whole), 37):
        (tmp_path / "cut.rds").write_bytes(whole[:size])
        assert "cut.rds" in refusal(read, tmp_path / "cut.rds")


def test_a_parquet_folder(tmp_path, frame):
    frame.to_parquet(tmp_path / "parts", partition_cols=["arm"])
    (tmp_path / "parts" / "_SUCCESS").touch()
    assert_is_rows(read(tmp_path / "parts"))
    assert "must hold Parquet files" in refusal(read, tmp_path)


@pytest.mark.parametrize("title", ["", "Trial 12\n\n"])
def test_two_header_rows(tmp_path, title):
    outcome = {"time": "Survival / Days", "status": "survival / event"}
    assert_is_rows(cohort(tmp_path, title + TWO_ROWS, outcome=outcome))
    book = openpyxl.Workbook()
    for line in (title + TWO_ROWS).splitlines():
        book.active.append([cell or None for cell in line.split(",")])
    top = 1 + title.count("\n")
    for cells in (f"A{top}:A{top + 1}", f"D{top}:E{top}"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "data.xlsx")
    assert_is_rows(read(tmp_path / "data.xlsx", outcome=outcome))


def test_a_sheet_without_a_header(tmp_path, frame):
    frame.to_excel(tmp_path / "data.xlsx", header=False, index=False, startrow=1, startcol=2)
    assert_is_rows(read(tmp_path / "data.xlsx", data={"columns": list(frame)}))


@pytest.mark.parametrize("units", [",,years,days,", ",,(years),(days),0/1", "text,A or B,y,[d],1=dead"])
def test_a_row_of_units(tmp_path, units):
    text = ROWS.replace("\n", f"\n{units}\n", 1)
    assert_is_rows(found := cohort(tmp_path, text))
    assert notes(found) == [("units_row", 0)]
    assert "the row of units gives" in refusal(cohort, tmp_path, text, outcome={"unit": "months"})


def test_a_row_of_units_that_names_none(tmp_path):
    assert_is_rows(cohort(tmp_path, ROWS.replace("\n", "\n,,-,-,\n", 1)))


def test_a_first_row_of_words_is_no_row_of_units(tmp_path):
    assert "line 2" in refusal(cohort, tmp_path, ROWS.replace("\n", "\nX,A,old,unknown,lost\n", 1))


def test_full_width_digits(tmp_path):
    assert_is_rows(cohort(tmp_path, ROWS.replace("61.5,10,1", "６１．５,１０,１").replace("1400", "１４００")))


@pytest.mark.parametrize(
    ("write", "shown", "per_day", "zero"),
    [
        (pyreadstat.write_dta, "%tdDD/NN/CCYY", 1, "1960-01-01"),
        (pyreadstat.write_dta, "%tcDDmonCCYY_HH:MM", 86_400_000, "1960-01-01"),
        (pyreadstat.write_xport, "WORDDATE18.", 1, "1960-01-01"),
        (pyreadstat.write_xport, "MONYY7.", 1, "1960-01-01"),
        (pyreadstat.write_sav, "MOYR8", 86_400, "1582-10-14"),
    ],
)
def test_a_rarer_date_format(tmp_path, frame, write, shown, per_day, zero):
    start = pd.Period("2020-02-01", "D").ordinal - pd.Period(zero, "D").ordinal
    frame = frame.assign(start="2020-02-01", stop=(start + frame.time) * float(per_day))
    write(frame, path := tmp_path / "data", variable_format={"stop": shown})
    assert_is_rows(read(path, outcome=DATED))
