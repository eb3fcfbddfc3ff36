import gzip
import subprocess
import sys

import pytest

from inputs import ROWS, assert_is_rows, cohort, refusal, study_text
from survreport.data.inputs import Input
from survreport.data.readers import read_table
from survreport.study import limits
from survreport.study.sources import DataFile

EUROPEAN = ROWS.replace(",", ";").replace(".", ",")
WITH_NOTES = "".join(
    f"{line},{note}\n" for line, note in zip(ROWS.split(), ["note", '"two\nlines"', "", "5'11\"", ""], strict=True)
)
R_TABLE = """\
"id" "arm" "age" "time" "status"
"1" 1 "A" 61.5 10 1
"2" 2 "B" 70 20 0
"5" 3 "A" NA 30 1
"7" 4 "B" 48.25 1400 1
"""
ALIGNED = "Trial 12 as it stood on the first of May\n" + ROWS.replace(",,", ",NA,").replace(",", "   ")
RESAVED = {
    "semicolons and decimal commas": EUROPEAN,
    "a point that groups thousands": EUROPEAN.replace("1400", "1.400"),
    "a space that groups thousands": EUROPEAN.replace("1400", "1\u202f400"),
    "a comma that groups thousands": ROWS.replace("1400", '"1,400"'),
    "tabs": ROWS.replace(",", "\t"),
    "bars": ROWS.replace(",", "|"),
    "spaces": ROWS.replace(",,", ",NA,").replace(",", " "),
    "R's row names": R_TABLE,
    "R's row names and commas": R_TABLE.replace(" ", ","),
    "R's row names, tabs and no quotes": R_TABLE.replace(" ", "\t").replace('"', ""),
    "Windows-1252": ("Étude n° 1\n" + ROWS).replace("\n", "\r\n").encode("cp1252"),
    "UTF-16": ROWS.replace(",", "\t").encode("utf-16"),
    "a byte-order mark": ROWS.encode("utf-8-sig"),
    "carriage returns": ROWS.replace("\n", "\r"),
    "gzip": gzip.compress(ROWS.encode()),
    "a title": 'Trial 12, "final" export\nsep=,\n\n' + ROWS,
    "empty rows": ROWS.replace("\n2,", "\n\n,,,,\n  \n2,") + ",,,,\n\n",
    "empty columns": "".join(f",{line},,\n" for line in ROWS.split()),
    "trailing separators": ROWS.replace("\n", ",\n").replace("status,", "status"),
    "stray spaces": ROWS.replace(",", " , "),
    "spaces before quotes": ROWS.replace(",A,", ', "A",'),
    "letter case": ROWS.swapcase(),
    "codes with decimals": ROWS.replace(",1\n", ",1.0\n"),
    "missing codes": ROWS.replace(",,", ",n/a,"),
    "free text": WITH_NOTES,
    "no last line end": ROWS.rstrip(),
}


@pytest.mark.parametrize("content", RESAVED.values(), ids=RESAVED)
def test_a_resaved_file_gives_the_clean_result(tmp_path, content):
    assert_is_rows(cohort(tmp_path, content))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("code", ["€", "ÅÄÖ", "µ"])
def test_signs_and_accents_survive_each_encoding(tmp_path, encoding, code):
    content = EUROPEAN.replace(";A;", f";{code};").encode(encoding)
    assert_is_rows(cohort(tmp_path, content, variables={"arm": {"levels": [code, "B"]}}))


@pytest.mark.parametrize("content", [R_TABLE, ALIGNED])
def test_spaces_separate_where_no_study_names_the_columns(content):
    table = read_table(Input("data.txt", content.encode()), None, DataFile())
    assert list(table.columns) == ["id", "arm", "age", "time", "status"]
    assert table["time"].texts == ["10", "20", "30", "1400"]


def test_another_encoding_can_be_named(tmp_path):
    content = ROWS.replace(",A,", ",対照,").encode("shift_jis")
    assert_is_rows(
        cohort(tmp_path, content, data={"encoding": "shift_jis"}, variables={"arm": {"levels": ["対照", "B"]}})
    )


@pytest.mark.parametrize(
    ("content", "line"),
    [(ROWS, 5), ("Title\n\n" + ROWS, 7), (ROWS.replace("\n2,", "\n\n,,,,\n2,"), 7), (WITH_NOTES, 6)],
)
def test_a_fault_has_its_true_line(tmp_path, content, line):
    assert f"data.csv, line {line}: column 'age' has 'old'" in refusal(
        cohort, tmp_path, content.replace("48.25", "old")
    )


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (ROWS[:-8], "line 5: found 3 cells"),
        (ROWS + "Total\n", "line 6: found 1 cell where"),
        ("id,arm,age,time,status\n1,A,61,5,10,1\n2,B,70,5,20,1\n", "found 6 cells where the header has 5"),
        (ROWS.replace("61.5", "61,5"), "line 2: found 6 cells"),
        (WITH_NOTES.replace('lines"', "lines").replace("5'11\"", ""), "line 2: a quotation mark is not closed"),
        (ROWS[:-2] + '"1', "line 5: a quotation mark is not closed"),
        (gzip.compress(ROWS.encode())[:-9], "cut off"),
        (
            ROWS.replace("\n", ",0\n").replace("status,0", "status,TIME,time").replace(",0\n", ",0,0\n"),
            "each named 'time'",
        ),
        (ROWS.replace("age", "age_y"), "no column 'age', which `variables.age` names. Did you mean 'age_y'?"),
        (ROWS.split()[0], "no rows below the header"),
        ("", "no line names the columns"),
    ],
)
def test_a_broken_file_is_refused(tmp_path, content, said):
    assert said in refusal(cohort, tmp_path, content)


@pytest.mark.parametrize(
    ("separator", "typed", "decimal", "value"),
    [
        (",", '"1,234"', "point", 1234),
        (",", '"1,234"', "comma", 1.234),
        (";", "1.234", "point", 1.234),
        (";", "1.234", "comma", 1234),
    ],
)
def test_a_number_that_reads_two_ways_needs_its_mark(tmp_path, separator, typed, decimal, value):
    content = "id,arm,age,time,status\n1,A,X,1,1\n2,B,7,2,0\n".replace(",", separator).replace("X", typed)
    assert "line 2: column 'age'" in refusal(cohort, tmp_path, content)
    assert cohort(tmp_path, content, data={"decimal": decimal}).values["age"][0] == value


def test_one_stray_comma_does_not_turn_decimals_into_thousands(tmp_path):
    content = 'id,arm,age,time,status\n1,A,"63,1",1.250,1\n2,B,70,2.125,0\n'
    assert "column 'time' has '1.250'" in refusal(cohort, tmp_path, content)


def test_mixed_decimal_marks_are_refused(tmp_path):
    assert "mixes decimal points and commas" in refusal(cohort, tmp_path, EUROPEAN.replace("61,5", "61.5"))


@pytest.mark.parametrize(
    ("limit", "size", "content", "said"),
    [
        ("ROWS", 3, ROWS, "4 rows, and the limit is 3"),
        ("COLUMNS", 4, ROWS, "5 columns, and the limit is 4"),
        ("FILE_BYTES", 50, ROWS, "limited to 50 bytes"),
        ("FILE_BYTES", 500, gzip.compress(ROWS.encode() + b"\n" * 1000), "unpacked size is limited to 500"),
    ],
)
def test_a_limit_is_named(tmp_path, monkeypatch, limit, size, content, said):
    monkeypatch.setattr(limits, limit, size)
    assert said in refusal(cohort, tmp_path, content)


def test_reading_a_csv_imports_no_heavy_package(tmp_path):
    (tmp_path / "data.csv").write_text(EUROPEAN)
    (tmp_path / "study.yaml").write_text(study_text(cluster="arm"))
    code = "import sys, survreport; survreport.check('study.yaml'); print({'pandas', 'sqlalchemy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True) == "set()\n"
