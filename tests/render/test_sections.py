"""One contract over every section of every example."""

import re
from collections import Counter

import pytest

from support import EXAMPLES, analyse_whole_plan
from survreport.render.numbers import Formatter
from survreport.render.tables import result_rows

QUICK = ("trial", "trial-crossing", "exposure", "delayed-entry", "frailty", "recurrent", "survey")
NAMES = [
    path.stem if path.stem in QUICK else pytest.param(path.stem, marks=pytest.mark.slow)
    for path in sorted(EXAMPLES.glob("*.yaml"))
    if path.stem != "matrix"
]
LEAKS = re.compile(
    r"\b(nan|NaN|inf|Infinity|None|Undefined|True|False)\b|p = 0\.000\b|\de[+-]?\d\b|[{}]|&\w+;|<[a-z]| [,.;)]|\(\)"
)


@pytest.fixture(scope="module", params=NAMES)
def analyses(request, example):
    path = EXAMPLES / f"{request.param}.yaml"
    return analyse_whole_plan(path) if "\nanalyses:" in path.read_text("utf-8") else {"primary": example(path.stem)}


@pytest.fixture(scope="module")
def results(analyses):
    return analyses["primary"]


@pytest.fixture(scope="module")
def further(analyses):
    return {name: results for name, results in analyses.items() if name != "primary"}


@pytest.fixture(scope="module")
def canvases(results):
    return []


@pytest.fixture(scope="module")
def page(results, further, page_of, canvases):
    return page_of(results, canvases=canvases, further=further)


def own_words(results):
    """The user's labels, the longest first."""
    variables, study = results.description.variables.values(), results.study
    labels = {text for v in variables for text in (v.label, v.unit or "", *v.levels.values())}
    labels |= {study.title, *results.description.censoring_reasons, *study.patterns}
    return sorted(filter(None, labels), key=len, reverse=True)


def test_no_programming_value_or_stray_mark_reaches_the_reader(results, page, canvases, text_of):
    shown = " ".join([text_of(page.body), *(text.text for canvas in canvases for text in canvas.texts)])
    if "None" in own_words(results):
        shown = shown.replace("None", "no")
    assert [shown[max(found.start() - 40, 0) : found.end() + 20] for found in LEAKS.finditer(shown)] == []


def test_ids_are_unique_and_every_link_has_a_target(page):
    ids = Counter(page.xpath("//@id"))
    assert [name for name, count in ids.items() if count > 1] == []
    assert {href.removeprefix("#") for href in page.xpath("//a/@href")} <= {*ids, "../../index.html"}
    assert "the saved results" not in page.text_content()


def test_tables_and_figures_are_numbered_captioned_and_whole(page):
    for name, tag in (("Table", "table"), ("Figure", "figure")):
        numbers = [element.xpath("string((caption | figcaption)/span)") for element in page.iter(tag)]
        assert numbers == [f"{name} {i}. " for i in range(1, len(numbers) + 1)]
    assert all(image.get("alt") for image in page.iter("img"))
    for table in page.iter("table"):
        widths = [sum(int(cell.get("colspan", 1)) for cell in row) for row in table.iter("tr")]
        assert len(widths) > 1, table.get("id")
        assert len(set(widths)) == 1, table.get("id")


def test_page_one_has_every_failed_check(results, page):
    listed = page.xpath("//*[@id='answer']//@data-check")
    failed = {finding.check for finding in results.findings if finding.failed}
    # A prediction's page one has this only where it harms the risks.
    harmless = (
        {"proportional_hazards"} - set(results.answer.failed_checks) if results.study.type == "prediction" else set()
    )
    assert set(listed) == failed - harmless


def test_figures_keep_their_text_inside_and_apart(page, canvases, text_faults):
    assert [fault for canvas in canvases for fault in text_faults(canvas)] == []


def test_each_number_in_the_tables_and_findings_is_in_results_csv(results, further, page_of, text_of, monkeypatch):
    in_csv = {row[7] for each in (results, *further.values()) for row in result_rows(each)}
    display = Formatter.display
    monkeypatch.setattr(Formatter, "display", lambda *arguments: f"⟦{display(*arguments)}⟧")
    page = page_of(results, further=further)
    # The checklist's numbers are its items', and the provenance's are hashes.
    cells = page.xpath("//section[@id!='checklist' and @id!='provenance']//td | //*[@data-check]")
    traced, untraced = [], []
    for cell in cells:
        text = text_of(cell)
        traced += re.findall("⟦(.*?)⟧", text)
        rest = re.sub(r"⟦.*?⟧|spline part \d", "", text)
        for label in own_words(results):
            rest = re.sub(re.escape(label), "", rest, flags=re.IGNORECASE) if re.search(r"\d", label) else rest
        # What is left may only point elsewhere, or repeat a setting or a time that the study declares.
        rest = re.sub(
            r"(Table|Figure|Section|Appendix) [\dA-Z.]+|95% CI|where 1 is ideal|threshold 0\.05|[Aa]t [\d.]+ \w+"
            r"|^\d+ years$",
            "",
            rest,
        )
        untraced += [text] * bool(re.search(r"\d", rest))
    assert len(traced) > 50
    assert set(traced) <= in_csv
    assert untraced == []
