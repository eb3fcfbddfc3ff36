"""Every number in the release of every example, in each format and in its figures' data."""

import getpass
import platform
import re
import shutil
from functools import cache
from pathlib import Path

import pytest

import survreport
from custodian import check_curves, check_results, is_allowed, numbers_in, shown_by, texts_of, worded_counts
from support import EXAMPLES, prepare
from survreport.disclosure import control
from survreport.history.runs import open_run
from survreport.render.compose import compose
from survreport.render.own_files import OwnFiles
from survreport.render.pdf import unavailable
from survreport.report_formats import REPORT_FORMATS
from survreport.results.run import Provenance, RunInfo
from survreport.study.disclosure import Disclosure

NAMES = sorted(path.stem for path in EXAMPLES.glob("*.yaml") if path.stem != "matrix")
QUICK = ("trial", "description")
each_example = pytest.mark.parametrize(
    "name", [name if name in QUICK else pytest.param(name, marks=pytest.mark.slow) for name in NAMES]
)


@pytest.fixture(scope="module")
def run_of(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    return cache(lambda name: survreport.run(EXAMPLES / f"{name}.yaml", out=folder / name, formats="none", jobs=1))


def check_package(run, folder):
    """Each count that is worded as one is allowed, and no other number is one that the run alone has."""
    stored = open_run(Path(run))
    released = control(stored.analyses).analyses
    rule, texts = stored.study.disclosure, texts_of(folder)
    for name, results in released.items():
        check_results(stored.analyses[name], results)
    true, shown = (set().union(*map(shown_by, each.values())) for each in (stored.analyses, released))
    typed = numbers_in(stored.read("study.yaml").decode())
    # Shorter numbers also serve for sections, axes and checklists.
    secret = {number for number in true - shown - typed if len(re.sub(r"\D", "", number).strip("0")) > 2}
    assert secret
    for name, text in texts.items():
        assert not [count for count in worded_counts(text) if not is_allowed(count, rule)], name
        assert f"{getpass.getuser()}@" not in text and f"@{platform.node()}" not in text, name
        if name.startswith(("report", "tables")):
            assert (numbers_in(text) & secret) - derived_in(text) == set(), name
    for name in (name for name in texts if name.startswith("report")):
        assert len(worded_counts(texts[name])) >= 3, name
    return texts


def derived_in(text):
    """Numbers of tables, figures, sections, versions and the hash."""
    return set(re.findall(r"(?:Table |Figure |Section |survreport |CONSORT |SHA-)(\d[\d.]*\d)", text))


@each_example
def test_no_count_is_small_unrounded_or_follows_from_others(run_of, name, tmp_path):
    run = run_of(name)
    texts = check_package(run, survreport.release(run, out=tmp_path / "release", formats="html"))
    assert {"report.html", "changes.csv", "figure-data.csv"} <= texts.keys()
    check_curves(control(open_run(run.folder).analyses).analyses["primary"], prepare(EXAMPLES / f"{name}.yaml").cohort)


@pytest.mark.slow
@pytest.mark.skipif(bool(unavailable()) or not shutil.which("pdftotext"), reason="needs Pango and Poppler")
@pytest.mark.parametrize("name", ["trial", "competing-risks", "prediction"])
def test_nor_in_any_other_format(run_of, name, tmp_path):
    formats = [each for each in REPORT_FORMATS if each != "figures" or name == "trial"]
    texts = check_package(run_of(name), survreport.release(run_of(name), out=tmp_path / "release", formats=formats))
    assert {REPORT_FORMATS[each].file for each in formats} <= texts.keys()


@each_example
@pytest.mark.parametrize(("threshold", "base"), [(10, 10), (40, 5), (200, 6)])
def test_a_stricter_rule_hides_more_and_still_gives_a_report(run_of, name, threshold, base):
    stored = open_run(run_of(name).folder)
    rule = {"disclosure": Disclosure(threshold=threshold, round=base)}
    analyses = {
        n: each.model_copy(update={"study": each.study.model_copy(update=rule)}) for n, each in stored.analyses.items()
    }
    released = control(analyses).analyses
    for analysis, results in released.items():
        check_results(analyses[analysis], results)
    provenance = Provenance("", {}, {}, "", "", {"survreport": "0"})
    primary = released.pop("primary")
    document = compose(primary, RunInfo("run", stored.manifest.time, "", "", provenance), OwnFiles(), released)
    cells = " | ".join(str(cell.text) for table in document.tables for row in table.rows for cell in row.cells)
    assert all(is_allowed(count, rule["disclosure"]) for count in worded_counts(cells))
