import gzip
import io
from datetime import date, datetime
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from inputs import ROWS, assert_is_rows, cohort, refusal

WRITERS = {
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "xpt": lambda frame, path: pyreadstat.write_xport(frame, path, file_format_version=5),
    "v8.xpt": pyreadstat.write_xport,
    "dta": pyreadstat.write_dta,
    "old.dta": lambda frame, path: frame.to_stata(path, version=114, write_index=False),
    "sav": pyreadstat.write_sav,
    "zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
}
DATED = {"time": None, "start": "start", "end": "stop"}


@pytest.fixture
def frame():
    return pd.read_csv(io.StringIO(ROWS))


def read(path, data=None, **changes):
    return cohort(path.parent, None, data={"path": path.name, **(data or {})}, **changes)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def cells(frame):
    return [list(frame), *frame.astype(object).where(frame.notna(), None).to_numpy().tolist()]


@pytest.mark.parametrize("suffix", WRITERS)
def test_each_format_gives_the_same_cohort(tmp_path, frame, suffix):
    WRITERS[suffix](frame, path := tmp_path / f"data.{suffix}")
    assert_is_rows(read(path))


@pytest.mark.parametrize("suffix", sorted(WRITERS.keys() - {"old.dta"}))
def test_each_format_has_its_dates_read(tmp_path, frame, suffix):
    frame["start"] = date(2020, 2, 1)
    frame["stop"] = pd.Timestamp("2020-02-01") + pd.to_timedelta(frame.pop("time"), "D")
    WRITERS[suffix](frame, path := tmp_path / f"data.{suffix}")
    assert_is_rows(read(path, outcome=DATED))


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("kept", [0.3, 0.9])
def test_a_cut_off_file_is_refused(tmp_path, frame, suffix, kept):
    WRITERS[suffix](pd.concat([frame] * 100, ignore_index=True), path := tmp_path / f"data.{suffix}")
    # At a whole record, where a transport file gives least sign of it.
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept) // 80 * 80])
    assert "again" in refusal(read, path, data={"id": None})


@pytest.mark.parametrize("suffix", ["dta", "sav"])
def test_labels_come_from_the_file(tmp_path, frame, suffix):
    frame["stage"] = [3, 1, 2, 1]
    labels = {"stage": {1: "Early", 2: "Late", 3: "Late"}, "status": {0: "Alive", 1: "Dead"}}
    WRITERS[suffix](
        frame, path := tmp_path / f"data.{suffix}", column_labels={"age": "Age at entry"}, variable_value_labels=labels
    )
    found = read(path, variables={"stage": {"type": "ordinal"}}, outcome={"event": ["Dead"], "censored": ["Alive"]})
    assert_is_rows(found)
    assert found.variables["age"].label == "Age at entry"
    assert found.withheld["stage"].levels == {"1": "Early", "2": "Late (2)", "3": "Late (3)"}


def test_a_sas_data_set(tmp_path):
    content = Path(__file__).with_name("rows.sas7bdat").read_bytes()
    found = cohort(tmp_path, content, outcome=DATED)
    assert_is_rows(found)
    assert found.variables["age"].label == "Age at entry"
    assert "again" in refusal(cohort, tmp_path, content[:-100])


def test_special_missing_values_are_missing(tmp_path, frame):
    pyreadstat.write_sav(frame.fillna(-9), tmp_path / "data.sav", missing_ranges={"age": [-9]})
    assert_is_rows(read(tmp_path / "data.sav"))
    frame["age"] = [61.5, 70.0, "a", 48.25]
    pyreadstat.write_dta(frame, tmp_path / "data.dta", missing_user_values={"age": ["a"]})
    assert_is_rows(read(tmp_path / "data.dta"))


def test_a_code_labelled_unknown_is_no_measurement(tmp_path, frame):
    pyreadstat.write_sav(
        frame.fillna(999), path := tmp_path / "data.sav", variable_value_labels={"age": {999: "Unknown"}}
    )
    assert "row 3: column 'age' has '999'" in refusal(read, path)
    assert_is_rows(read(path, variables={"age": {"missing": [999]}}))


def test_a_single_precision_code_matches_as_typed(tmp_path, frame):
    frame["arm"] = np.array([0.1, 0.7, 0.1, 0.7], np.float32)
    frame.to_stata(path := tmp_path / "data.dta", write_index=False)
    assert_is_rows(read(path, variables={"arm": {"levels": [0.1, 0.7]}}))


def test_a_transport_file_in_another_encoding_says_so(tmp_path, frame):
    pyreadstat.write_xport(frame.replace("A", "QQ"), path := tmp_path / "data.xpt")
    path.write_bytes(path.read_bytes().replace(b"QQ", "éé".encode("cp1252")))
    arm = {"arm": {"levels": ["éé", "B"]}}
    assert "Set `encoding`" in refusal(read, path, variables=arm)
    assert_is_rows(read(path, data={"encoding": "windows-1252"}, variables=arm))


def test_the_sheet_is_the_one_with_the_columns(tmp_path, frame):
    path = workbook(tmp_path / "data.xlsx", Notes=[["Read me", "age"]], Data=[["Trial 12"], [], *cells(frame)])
    found = read(path)
    assert_is_rows(found)
    assert found.line.tolist() == [4, 5, 6, 7]


def test_two_sheets_that_fit_need_a_choice(tmp_path, frame):
    path = workbook(tmp_path / "data.xlsx", May=cells(frame.head(2)), June=cells(frame))
    assert "'May', 'June'. Save one as a file of its own" in refusal(read, path)
    assert "no sheet 'July'" in refusal(read, path, data={"sheet": "July"})
    assert_is_rows(read(path, data={"sheet": "june"}))


def test_number_cells_keep_their_value_among_typed_ones(tmp_path, frame):
    frame["age"] = ["61,5", 1.234, "NA", 48]
    found = read(workbook(tmp_path / "data.xlsx", Data=cells(frame.assign(age=["61.5", 1.234, "NA", 48]))))
    np.testing.assert_array_equal(found.values["age"], [61.5, 1.234, np.nan, 48])
    assert "mixes decimal" in refusal(read, workbook(tmp_path / "data.xlsx", Data=cells(frame)))


def test_a_cell_merged_down_holds_for_each_row(tmp_path, frame):
    book = openpyxl.load_workbook(path := workbook(tmp_path / "data.xlsx", Data=cells(frame.sort_values("arm"))))
    book["Data"].merge_cells("B2:B3")
    book.save(path)
    assert_is_rows(read(path))


def test_a_number_that_became_a_date_is_refused(tmp_path, frame):
    frame["age"] = [datetime(2024, 5, 1), 70, None, 48]
    assert "row 2: column 'age' has '2024-05-01'" in refusal(read, workbook(tmp_path / "data.xlsx", Data=cells(frame)))


def test_a_stray_cell_in_a_far_corner_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1000000"] = "id", " "
    book.save(path := tmp_path / "data.xlsx")
    assert "reaches cell XFD1000000" in refusal(read, path)


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame,
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.astype(str),
        lambda frame: frame.set_index("id"),
        lambda frame: frame.astype({"arm": "category", "time": "uint16", "age": "float32"}),
        lambda frame: frame.assign(age=[61.5, "70", None, 48.25], other=[[1], {}, 1j, None]),
    ],
)
def test_a_dataframe_of_any_types(tmp_path, frame, change):
    assert_is_rows(cohort(tmp_path, change(frame)))


def test_an_ordered_category_keeps_its_order(tmp_path, frame):
    frame["grade"] = pd.Categorical(["high", "low", "mid", "low"], ["low", "mid", "high"], ordered=True)
    found = cohort(tmp_path, frame, variables={"grade": {"type": "ordinal"}})
    assert list(found.withheld["grade"].levels) == ["low", "mid", "high"]


@pytest.mark.parametrize(
    ("grade", "levels"),
    [
        (pd.cut([150, 90, 120, 95], [80, 100, 140, 180]), ["(80, 100]", "(100, 140]", "(140, 180]"]),
        (pd.Categorical([1, 3, 2, 3], [3, 2, 1], ordered=True), ["3", "2", "1"]),
        (pd.Categorical([0.5, 3.0, 2.0, 3.0], [3.0, 2.0, 0.5], ordered=True), ["3", "2", "0.5"]),
    ],
)
def test_an_ordered_category_of_any_type_keeps_its_order(tmp_path, frame, grade, levels):
    found = cohort(tmp_path, frame.assign(grade=grade), variables={"grade": {"type": "ordinal"}})
    assert (list((found.variables | found.withheld)["grade"].levels), found.values["grade"].tolist()) == (
        levels,
        [2, 0, 1, 0],
    )


def test_a_header_of_two_rows_with_cells_merged_down(tmp_path, frame):
    rows = [["id", "arm", "Baseline", "Outcome"], [None, None, "age", "time", "status"], *cells(frame)[1:]]
    book = openpyxl.load_workbook(path := workbook(tmp_path / "data.xlsx", Data=rows))
    for merged in ("A1:A2", "B1:B2", "D1:E1"):
        book["Data"].merge_cells(merged)
    book.save(path)
    assert_is_rows(read(path))


def test_a_formula_without_a_value_is_refused_only_where_it_is_read(tmp_path, frame):
    uncalculated = cells(frame.assign(age=[61.5, "=35*2", None, 48.25]))
    path = workbook(tmp_path / "data.xlsx", Old=uncalculated, New=cells(frame.assign(other="=1+1")))
    assert "row 3: column 'age' has a formula that was never" in refusal(read, path, data={"sheet": "Old"})
    assert_is_rows(read(path, data={"sheet": "New"}))


@pytest.mark.parametrize(
    ("write", "said"),
    [
        (lambda frame, path: frame.to_csv(path, compression="zip"), "a zip archive, not a workbook"),
        (lambda _, path: path.write_bytes(b"7z\xbc\xaf\x27\x1c"), "Unpack it"),
        (lambda frame, path: frame.to_feather(path), "a Feather file"),
        (lambda _, path: path.write_bytes(gzip.compress(b"X\n\0\0\0\3\0\4\3\1")), "cannot be read as an R file"),
    ],
)
def test_a_format_without_a_reader_is_named(tmp_path, frame, write, said):
    write(frame, path := tmp_path / "data")
    assert said in refusal(read, path)


@pytest.mark.parametrize("suffix", ["parquet", "dta", "sav", "xlsx"])
def test_a_stand_in_date_is_missing_among_timestamps(tmp_path, frame, suffix):
    frame["start"] = pd.to_datetime(["2020-02-01"] * 4)
    frame["stop"] = pd.to_datetime(["2020-02-11", "2020-02-21", "2020-03-02", "2099-12-31"])
    WRITERS[suffix](frame, path := tmp_path / f"data.{suffix}")
    assert read(path, {"missing": ["2099-12-31"]}, outcome=DATED).time.tolist() == [10, 20, 30]


@pytest.mark.parametrize("compression", ["bz2", "xz"])
def test_a_packed_file(tmp_path, frame, compression):
    frame.to_csv(path := tmp_path / "data", compression=compression, index=False)
    assert_is_rows(read(path))


@pytest.mark.parametrize("suffix", ["parquet", "csv"])
def test_a_duration_is_converted_to_the_studys_unit(tmp_path, frame, suffix):
    frame = frame.assign(time=pd.to_timedelta(frame.time, "h"))
    getattr(frame, f"to_{suffix}")(path := tmp_path / f"data.{suffix}")
    assert_is_rows(read(path, outcome={"unit": "hours"}))
    assert read(path).time.tolist() == pytest.approx([10 / 24, 20 / 24, 30 / 24, 1400 / 24])


def test_a_duration_is_no_measurement(tmp_path, frame):
    assert "column 'age'" in refusal(cohort, tmp_path, frame.assign(age=pd.to_timedelta(frame.time, "D")))


@pytest.mark.parametrize(
    ("column", "keys"),
    [("age", {}), ("site", {"variables": {"site": {"type": "categorical"}}}), ("site", {"cluster": "site"})],
)
def test_an_error_cell_is_refused_unless_listed_as_missing(tmp_path, frame, column, keys):
    frame = frame.assign(site=list("xyxy")).astype(object)
    frame.loc[2, column] = "#N/A"
    path = workbook(tmp_path / "data.xlsx", Data=cells(frame))
    assert openpyxl.load_workbook(path)["Data"].cell(4, list(frame).index(column) + 1).data_type == "e"
    assert f"row 4: column '{column}' has '#N/A'" in refusal(read, path, **keys)
    assert read(path, {"missing": ["#N/A"]}, **keys).rows_read == 4
