"""The files that are written, from a study whose every text looks like markup, a formula or a template."""

import csv
import io
import os
import re
import shutil
import subprocess
import sys

import docx
import openpyxl
import pytest
from lxml import etree, html
from PIL import Image

from support import analyse, public_data
from survreport.render.pdf import unavailable
from survreport.render.report import WRITERS
from survreport.render.tables import write_all_results
from survreport.report_formats import REPORT_FORMATS

TITLE = "Names & labels <b>stay</b> text {{ 1 + 1 }}"
LABEL = "<script>x = 1</script>"
LEVELS = {1: "_none", 2: "$10%-$20% & <i>"}
FORMULA = "=1+1"
# What RTF or a workbook would take for its own, in several scripts.
POPULATION = r"{\b All} \par x^2 _x0041_ é Ж 🔒"
STUDY = {
    "title": TITLE,
    "type": "rct",
    "population": POPULATION,
    "outcome": {"time": "time", "unit": "days", "status": "status", "event": [1], "censored": [0]},
    "variables": {
        "trt": {"type": "categorical", "label": LABEL, "levels": LEVELS},
        "karno": {"type": "continuous", "label": FORMULA},
        "prior": {"type": "categorical", "levels": {0: "007", 10: "#N/A"}},
    },
    "treatment": "trt",
    "covariates": ["karno", "prior"],
    "report": {"authors": ["<u>Unit</u>"], "protocol": "P-1", "draft": True, "paper": "letter", "logo": "logo.png"},
}


@pytest.fixture(scope="module")
def results():
    return analyse(STUDY, public_data("veteran"))


@pytest.fixture(scope="module")
def folder(results, write):
    Image.new("RGB", (40, 20), "navy").save(logo := io.BytesIO(), "JPEG")
    formats = ("html", "docx", "rtf", "xlsx", *([] if unavailable() else ["pdf"]))
    return write(results, *formats, own_files={"logo": logo.getvalue()})


@pytest.fixture(scope="module")
def page(folder):
    return html.fromstring((folder / "report.html").read_text(encoding="utf-8"))


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_text_stays_text_in_html(page):
    assert page.findtext(".//h1") == TITLE
    assert page.xpath("//script[not(@id='trail')] | //b | //i | //u") == []
    assert {LABEL, *LEVELS.values()} <= {cell.text for cell in page.iter("th")}
    assert "<u>Unit</u> · Protocol P-1" in page.text_content()


def test_each_figure_is_saved_singly_with_its_text_as_text(folder, page):
    files = sorted((folder / "figures").iterdir())
    assert len(files) == len(page.xpath("//figure"))
    texts = {element.text for element in etree.parse(files[0]).iter("{*}text")}
    assert set(LEVELS.values()) <= texts


def test_each_table_is_saved_singly_with_no_formula_and_with_negative_numbers(folder, page):
    files = list((folder / "tables").iterdir())
    cells = {cell for file in files for row in rows_of(file) for cell in row}
    assert len(files) == len(page.xpath("//table"))
    assert f"'{FORMULA}" in cells
    assert not any(cell.startswith(("=", "+", "@")) for cell in cells)
    assert min(float(cell.replace(",", "")) for cell in cells if cell.startswith("-")) < 0


def test_results_csv_has_every_number_at_full_precision(results, tmp_path):
    write_all_results({"primary": results}, tmp_path)
    heading, *rows = rows_of(tmp_path / "results.csv")
    assert heading == ["analysis", "model", "term", "level", "at", "statistic", "value", "display", "note"]
    for row, (key, statistic, value) in zip(rows, results.rows(), strict=True):
        assert row[:6] == [*key.as_text(results.description), statistic]
        assert (float(row[6]), row[8]) == (value, "") if isinstance(value, float) else row[6] == "" != row[8]


def test_word_has_the_same_headings_tables_and_pictures(folder, page, text_of):
    document = docx.Document(folder / "report.docx")

    def styled(name):
        return [paragraph.text for paragraph in document.paragraphs if paragraph.style.name == name]

    assert styled("Title") == [TITLE]
    assert styled("Heading 1") == [text_of(heading) for heading in page.xpath("//section/h2")]
    assert len(document.inline_shapes) == len(page.xpath("//img"))
    for table, source in zip(document.tables, page.iter("table"), strict=True):
        last_row = [" ".join(cell.text.split()) for cell in table.rows[-1].cells]
        assert last_row == [text_of(cell) for cell in source.xpath(".//tr")[-1]]
    assert document.sections[0].header.paragraphs[0].text == "DRAFT"


def test_the_pdf_has_its_furniture_and_every_figure(folder, page, pdf_pages, run_info):
    if unavailable():
        pytest.skip("Pango is not installed")
    pages = pdf_pages(folder)
    assert TITLE in pages[0]
    assert pages[1].startswith("Contents")
    for number, text in enumerate(pages, 1):
        assert f"Page {number} of {len(pages)}" in text
        assert run_info.id in text
    assert all(f"Figure {i}. " in " ".join(pages) for i in range(1, len(page.xpath("//figure")) + 1))
    assert "612 x 792" in subprocess.check_output(["pdfinfo", folder / "report.pdf"], text=True)
    assert "pdfaid" in subprocess.check_output(["pdfinfo", "-meta", folder / "report.pdf"], text=True)


def test_every_format_has_a_writer():
    assert WRITERS.keys() == REPORT_FORMATS.keys()


def test_each_rtf_file_stands_alone_and_its_text_stays_text(folder, page, run_info):
    files = list((folder / "rtf").iterdir())
    assert len(files) == len(page.xpath("//table | //figure"))
    # By hand, from the RTF specification: signed UTF-16 units.
    population = r"\{\\b All\} \\par x^2 _x0041_ \u233\'3f \u1046\'3f \u-10179\'3f\u-8942\'3f"
    for file in files:
        source, (kind, number, *_) = file.read_text(encoding="ascii"), file.name.split("-")
        furniture = (f"{kind.title()} {int(number)}: ", f"Population: {population}", "Data cut-off: not stated")
        for wanted in (*furniture, "Protocol P-1", "DRAFT", "Source: data.csv", run_info.id, "NUMPAGES"):
            assert wanted in source
        bare = re.sub(r"\\[\\{}]", "", source)
        assert bare.count("{") == bare.count("}")
        assert (r"\pngblip" if kind == "figure" else r"\trhdr") in source


def test_the_workbook_has_every_table_with_numbers_as_numbers_and_no_formula(folder, page, results):
    book = openpyxl.load_workbook(folder / "report.xlsx")
    assert book.sheetnames == ["Contents", *(f"Table {i}" for i in range(1, len(page.xpath("//table")) + 1))]
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.value is not None]
    assert {cell.data_type for cell in cells} == {"s", "n"}
    assert {FORMULA, "007", "#N/A", LABEL} <= {cell.value for cell in cells if cell.data_type == "s"}
    # R's survdiff(Surv(time, status) ~ trt, veteran) gives p = 0.928.
    [p] = (cell.offset(column=2) for cell in cells if cell.value == "Log-rank test, p")
    assert (p.value, p.number_format) == (0.93, "0.00")
    assert min(cell.value for cell in cells if cell.data_type == "n") < 0


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
@pytest.mark.parametrize("file", ["report.rtf", "report.xlsx"])
def test_libreoffice_opens_it_and_shows_the_text_as_typed(file, folder, page, pdf_pages, tmp_path):
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--convert-to", "pdf", "--outdir", tmp_path, folder / file], check=True)
    pages = pdf_pages(tmp_path)
    whole = " ".join(pages)
    assert POPULATION.removesuffix(" 🔒") in whole
    assert FORMULA in whole
    assert all(f"Table {i}: " in whole for i in range(1, len(page.xpath("//table")) + 1))
    if file == "report.rtf":
        for number, text in enumerate(pages, 1):
            assert f"Page {number} of {len(pages)}" in text
            assert re.search(r"(Table|Figure) \d+: ", text)


@pytest.mark.slow
@pytest.mark.skipif("VERAPDF" not in os.environ, reason="VERAPDF does not name the program")
def test_verapdf_passes_the_pdf_with_its_logo(folder):
    command = [os.environ["VERAPDF"], "--flavour", "3b", "--format", "text", folder / "report.pdf"]
    assert subprocess.check_output(command, text=True).startswith("PASS")


def test_without_pango_the_advice_suits_the_system_and_nothing_is_printed(tmp_path, monkeypatch, capsys):
    (tmp_path / "weasyprint.py").write_text("print('advice of its own')\nraise OSError('no pango')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "weasyprint", raising=False)
    monkeypatch.setattr(sys, "platform", "darwin")
    assert "brew install pango" in unavailable()
    assert capsys.readouterr().out == ""
