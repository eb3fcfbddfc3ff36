"""What a clinical study report or a journal asks for: numbers, decimals, TTET01, and figures at column widths."""

import subprocess
from dataclasses import replace
from shutil import which

import pytest
import yaml
from PIL import Image

from support import EXAMPLES, analyse, public_data
from survreport.errors import InputError
from survreport.render.compose import compose
from survreport.render.document import Figure, Table, joined, text
from survreport.render.exhibits import title_and_notes
from survreport.render.journal import ONE_COLUMN, write_journal_figures
from survreport.render.numbers import rounded
from survreport.render.own_files import OwnFiles
from survreport.render.pictures import Pictures
from survreport.render.rtf import Writer
from survreport.runner.executors import Inline

GEHAN = yaml.safe_load((EXAMPLES / "trial-small.yaml").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def document_of(run_info):
    def composed(**report):
        return compose(analyse(GEHAN | {"times": [10], "report": report}, public_data("gehan")), run_info, OwnFiles())

    return composed


def rows_in_full(document):
    [table] = (table.for_study_report for table in document.tables if table.for_study_report)
    return [[str(cell.text) for cell in row.cells] for row in table.body]


def test_the_time_to_event_table_follows_ttet01(document_of):
    """R's survfit(conf.type = "log-log"), survdiff and coxph on Gehan's data. The difference is by hand from them."""
    assert rows_in_full(document_of()) == [
        ["Subjects with the event (%)", "21 (100.0%)", "9 (42.9%)"],
        ["Subjects without the event (%)", "0 (0.0%)", "12 (57.1%)"],
        ["Time to the event (weeks)"],
        ["Median", "8", "23"],
        ["95% CI", "(4 to 11)", "(13 to not reached)"],
        ["25th and 75th percentiles", "4, 12", "13, not reached"],
        ["Range", "1 to 23", "6 to 35+"],
        ["Unstratified analysis, against placebo"],
        ["p-value (log-rank test)", "", "<0.001"],
        ["Hazard ratio", "", "0.21"],
        ["95% CI", "", "(0.093 to 0.47)"],
        ["At 10 weeks"],
        ["Subjects remaining at risk", "8", "15"],
        ["Event-free", "38.1%", "75.3%"],
        ["95% CI", "(18.3% to 57.8%)", "(50.3% to 88.9%)"],
        ["Difference, in percentage points", "", "37.2"],
        ["95% CI", "", "(9.1 to 65.3)"],
        ["p-value (Z-test)", "", "0.009"],
    ]


def test_a_stratified_trial_has_both_analyses(run_info):
    """R's survdiff and coxph of Surv(time, status) ~ trt on the veteran data, with and without strata(celltype)."""
    variables = {
        "trt": {"type": "categorical", "levels": {1: "Standard", 2: "Test"}},
        "celltype": {"type": "categorical"},
    }
    outcome = {"time": "time", "unit": "days", "status": "status", "event": [1], "censored": [0]}
    study = {"type": "rct", "outcome": outcome, "variables": variables, "treatment": "trt", "strata": ["celltype"]}
    rows = rows_in_full(compose(analyse(study, public_data("veteran")), run_info, OwnFiles()))
    first = rows.index(["Stratified analysis, against standard"])
    assert [row[-1] for row in rows[first + 1 : first + 8]] == [
        *("0.40", "1.18", "(0.80 to 1.75)"),
        *("Unstratified analysis, against standard", "0.93", "1.02", "(0.71 to 1.45)"),
    ]


def test_a_long_table_breaks_between_its_groups_and_has_its_title_headings_and_notes_on_each_page(example, run_info):
    document = compose(results := example("trial"), run_info, OwnFiles())
    [table] = (table for table in document.tables if table.for_study_report)
    first, second = Writer(document, None, results.study.report, run_info).pages(table).split("\\sect\n")
    for page in (first, second):
        assert all(each in page for each in ("Time to death, by treatment", "D-penicillamine", "A + marks"))
        assert page.count("Subjects remaining at risk") == page.count("Z-test") > 0
    assert "(continued)" in second


def test_digits_set_the_decimals(document_of):
    cells = {
        cell for row in rows_in_full(document_of(digits={"ratio": 3, "p": 4, "percent": 0, "time": 1})) for cell in row
    }
    assert {"0.208", "(0.093 to 0.466)", "<0.0001", "0.0094", "9 (43%)", "37", "(4.0 to 11.0)"} <= cells


def test_few_digits_contradict_no_verdict_and_round_no_ratio_to_zero():
    assert rounded(0.0496, "p", 0.05, chosen=2) == "0.0496"
    assert rounded(0.004, "p", 0.005, chosen=2) == "0.004"
    assert rounded(1.02, "ratio", 1, chosen=1) == "1.02"
    assert rounded(0.02, "ratio", chosen=1) == "0.02"


def test_numbering_reaches_every_reference_and_skips_the_fixed_numbers(document_of):
    numbering = {"tables": "14.2", "figures": "S", "fixed": {"table-time-to-event": "14.2.1"}}
    document = document_of(numbering=numbering, cutoff="30 June 1963")
    numbers = {each.id: each.number for each in document.exhibits}
    assert (numbers["table-time-to-event"], document.tables[0].number) == ("14.2.1", "14.2.2")
    assert [figure.number for figure in document.figures[:2]] == ["S1", "S2"]
    assert len(set(numbers.values())) == len(numbers)
    assert any("(Table 14.2.1)" in str(getattr(block, "text", "")) for block in document.sections[1].blocks)
    assert {each.basis.cutoff for each in document.exhibits} == {"30 June 1963"}


@pytest.mark.parametrize(
    ("numbering", "message"),
    [
        ({"fixed": {"table-basline": "1"}}, "has no table-basline.*table-time-to-event"),
        ({"fixed": {"baseline": "1"}}, "begins with table- or figure-"),
        ({"fixed": {"table-a": "1", "table-b": "1"}}, "both 1"),
        ({"tables": "../14"}, "numbering.tables"),
    ],
)
def test_numbering_that_cannot_be_honoured_is_refused(document_of, numbering, message):
    with pytest.raises(InputError, match=message):
        document_of(numbering=numbering)


@pytest.mark.parametrize(
    ("caption", "title", "notes"),
    [
        (text("Risk, by 0.5 mg vs. Placebo. Bands are 95%."), "Risk, by 0.5 mg vs. Placebo", ["Bands are 95%."]),
        (joined([text("Risk."), text("Bands are 95%.")]), "Risk", ["Bands are 95%."]),
        (text("Risk with St. John’s wort."), "Risk with St. John’s wort", []),
    ],
)
def test_a_title_is_the_first_sentence_of_the_caption(caption, title, notes):
    found, rest = title_and_notes(Table("table-x", caption, [], []))
    assert (str(found), list(map(str, rest))) == (title, notes)


def test_journal_figures_have_their_widths_at_600_dpi(document_of, tmp_path):
    document = document_of()
    main = next(block for block in document.page_one if isinstance(block, Figure))
    write_journal_figures(replace(document, page_one=[main], body=[]), Pictures(Inline()), tmp_path / "legends.txt")
    for mm in (85, 170):
        with Image.open(tmp_path / f"01-main-{mm}mm.tiff") as image:
            assert (image.mode, image.info["dpi"], image.info["compression"]) == ("RGB", (600, 600), "tiff_lzw")
            assert image.width / 600 * 25.4 == pytest.approx(mm, abs=0.1)
        if which("pdftotext"):
            assert "At risk" in subprocess.check_output(["pdftotext", tmp_path / f"01-main-{mm}mm.pdf", "-"], text=True)
    assert (tmp_path / "legends.txt").read_text(encoding="utf-8").startswith("Figure 1. Kaplan–Meier estimate")


@pytest.mark.parametrize("name", ["trial", "competing-risks"])
def test_a_figure_in_one_column_keeps_its_text_whole_and_apart(name, example, run_info, text_faults):
    narrow = [each.redraw(ONE_COLUMN) for each in compose(example(name), run_info, OwnFiles()).figures if each.redraw]
    assert len(narrow) > 5
    assert [fault for canvas in narrow for fault in text_faults(canvas)] == []
