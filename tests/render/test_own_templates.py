"""A user's settings and templates change the report, but never hide a failed check."""

import base64
import io
import re
from pathlib import Path
from typing import get_args

import docx
import pytest
from lxml import html
from PIL import Image

import survreport
from support import EXAMPLES, values
from survreport.errors import InputError
from survreport.study.report import OptionalSection, OwnText, Report


@pytest.fixture
def results(example):
    return example("trial-crossing")


def with_settings(results, **settings):
    return results.model_copy(update={"study": results.study.model_copy(update={"report": Report(**settings)})})


def failed_checks(page):
    return page.xpath("//section[@id='answer']/div[@id='failed-checks']//@data-check")


def test_the_manuals_template_replaces_its_section_alone(results, page_of, text_of):
    manual = (Path(__file__).parents[2] / "docs" / "report.md").read_text(encoding="utf-8")
    page = page_of(results, {"sections/discussion.html": re.search("```html\n(.*?)```", manual, re.DOTALL)[1]})
    assert re.search(
        r"For the committee There were 348 events \(Table \d\)\.", text_of(page.get_element_by_id("discussion"))
    )
    assert page.get_element_by_id("checks") is not None


def test_the_manuals_wording_replaces_its_macros_alone(results, page_of, text_of):
    manual = (Path(__file__).parents[2] / "docs" / "report.md").read_text(encoding="utf-8")
    page = page_of(results, {"wording/checks.jinja": re.search("```jinja\n(.*?)```", manual, re.DOTALL)[1]})
    checks, usual = text_of(page.get_element_by_id("checks")), text_of(page_of(results).get_element_by_id("checks"))
    assert checks == usual.replace("Model checks", "Diagnostics").replace(
        "Tests of proportional hazards.", "Whether the hazard ratio of death is constant over time."
    )
    assert checks != usual


OWN_SECTION = """{% import "macros.html" as m %}{% set arms = [] %}
{% for arm in find("cox", "hr", model="final") %}{% do arms.append(arm) %}{% endfor %}
<section id="discussion" class="house"><h2>For the committee</h2>
Loose words.
<div class="callout"><h3 id="ours">Our part</h3><p>It was <em>{{ m.estimate(arms[0], "hr") }}</em>, {{ m.p(arms[0]) }}
{{- m.see("table-ours", "table-missing", "figure-ours") }}. See {{ m.ref("ours") }}.</p></div>
<ul><li>One<ul><li>Two</li></ul></li></ul>
{% call m.table("ours", "Ours & theirs.", ["Arm", "Ratio"], "A note.") %}
  {{ m.group("All", 2) }}{{ m.row("<b>", arms[0].hr, kind="indent") }}
{% endcall %}
<table border="1"><tr><td rowspan="2">Raw</td><td>a</td></tr><tr><td>b</td></tr></table>
{{ m.panels("ours", figures.cox_snell.panels, "Residuals.", "Two panels.") }}
{{ m.figure("picture", "PICTURE", "A picture.", "Navy.") }}
<p class="screen">Only here.</p>
</section>"""


def test_a_section_of_ones_own_is_numbered_and_reaches_every_format(results, write, text_of):
    Image.new("RGB", (40, 20), "navy").save(picture := io.BytesIO(), "PNG")
    template = OWN_SECTION.replace("PICTURE", f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}")
    folder = write(results, "html", "docx", own_files={"sections/discussion.html": template.encode()})
    page = html.fromstring((folder / "report.html").read_text(encoding="utf-8"))
    section = page.get_element_by_id("discussion")
    ratio = f"{values(results, 'cox', 'final', results.study.treatment, results.answer.leads[0].key.level)['hr']:.2f}"
    sentence = rf"It was {ratio} \(95% CI .*\), p . [\d.]+ \(Table (\d+), Figure (\d+)\)\. See Section \d\.1\."
    table, figure = re.fullmatch(sentence, text_of(section.find_class("callout")[0].find("p"))).groups()
    assert section.get("class") == "house"
    assert section.xpath(".//table[@border]//@rowspan") == ["2"]
    assert "Our part" in text_of(page.get_element_by_id("contents"))

    saved = (folder / "tables" / f"{int(table):02}-ours.csv").read_text(encoding="utf-8-sig")
    assert saved.split() == ["Arm,Ratio", "All,", f"<b>,{ratio}"]
    assert (folder / "figures" / f"{int(figure):02}-ours.svg").exists()

    word = docx.Document(folder / "report.docx")
    paragraphs = {" ".join(each.text.split()): each.style.name for each in word.paragraphs}
    assert any(re.fullmatch(sentence, each) for each in paragraphs)
    assert [
        paragraphs[each] for each in ("Loose words.", "One", "Two", "A note.", f"Table {table}. Ours & theirs.")
    ] == [*("Normal", "List Bullet", "List Bullet", "Note", "Caption")]
    assert "Only here." not in paragraphs
    assert len(word.inline_shapes) == len(page.xpath("//img"))
    assert ["<b>", ratio] in [[cell.text for cell in each.rows[-1].cells] for each in word.tables]


@pytest.mark.parametrize("template", ["", "<!--", "<div hidden>", "</section><details>", "<script>"])
def test_no_template_leaves_out_a_failed_check(results, page_of, template):
    overrides = {"sections/answer.html": template, "sections/main_figure.html": ""}
    assert "proportional_hazards" in failed_checks(page_of(results, overrides))


def test_omitting_every_section_keeps_the_failed_checks_and_leaves_no_dead_link(results, page_of):
    page = page_of(with_settings(results, omit=get_args(OptionalSection)))
    assert "proportional_hazards" in failed_checks(page)
    assert page.xpath("//main/section/@id") == ["answer"]
    assert page.xpath("//a/@href") == ["../../index.html", "#contents"]


def test_a_style_sheet_cannot_hide_the_failed_checks(results, write, tab):
    folder = write(results, "html", own_files={"style.css": b".box, .box ul, .box li { display: none !important }"})
    tab.goto((folder / "report.html").as_uri())
    assert tab.locator("[data-check=proportional_hazards]").is_visible()


def test_the_authors_text_is_placed_as_plain_paragraphs(results, page_of):
    page = page_of(with_settings(results, text=OwnText(question="Does it <em>work</em>?", discussion="One.\n\nTwo.")))
    assert "Does it <em>work</em>?" in page.get_element_by_id("answer").text_content()
    assert page.xpath("//section[@id='discussion']/p/text()") == ["One.", "Two."]


@pytest.mark.parametrize(
    ("name", "template", "message"),
    [
        ("sections/study.html", "{{ get('cox', 'final').misspelt }}", "misspelt"),
        ("sections/study.html", "{{ study.__class__ }}", "unsafe"),
        ("wording/checks.jinja", "{% macro title() %}{{ misspelt }}{% endmacro %}", "checks.jinja, title.*misspelt"),
        ("wording/checks.jinja", "{% macro title() %}{{ label.__self__ }}{% endmacro %}", "unsafe"),
        ("sections/study.html", "{{ study.parse_file('study.yaml') }}", "unsafe"),
    ],
)
def test_a_faulty_template_is_the_users_to_mend(results, page_of, name, template, message):
    with pytest.raises(InputError, match=message):
        page_of(results, {name: template})


def test_the_pdf_reads_no_file_that_a_template_names(results, write, tmp_path):
    (tmp_path / "private.svg").write_text("<svg xmlns='http://www.w3.org/2000/svg'/>")
    template = f"<img src='{(tmp_path / 'private.svg').as_uri()}' alt='x'>"
    with pytest.raises(InputError, match="data: URL"):
        write(results, "pdf", own_files={"sections/answer.html": template.encode()})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("sections/study.html", "{% if %}", "sections/study.html, line 1"),
        ("sections/stduy.html", "", "would replace nothing"),
        ("failed_checks.html", "", "would replace nothing"),
        ("sections/study.html", '{% import "facts.html" as f %}', "uses facts.html, but a section can import only"),
        ("wording/failed_checks.jinja", "", "would replace nothing"),
        ("wording/further.jinja", "{% macro titel() %}More{% endmacro %}", r"titel\(\), which would replace nothing"),
        ("wording/imputation.jinja", "{% macro columns() %}Before{% endmacro %}", "needs 1 bars"),
        ("logo.png", "not a picture", r"report\.logo"),
    ],
)
def test_a_file_that_cannot_serve_is_named_before_any_analysis(tmp_path, name, content, message):
    (tmp_path / "own" / name).parent.mkdir(parents=True)
    (tmp_path / "own" / name).write_text(content)
    setting = "logo: own/logo.png" if name == "logo.png" else "templates: own"
    study, data = tmp_path / "study.yaml", EXAMPLES / "data" / "gehan.csv"
    study.write_text(f"{(EXAMPLES / 'trial-small.yaml').read_text()}report: {{{setting}}}\n")
    with pytest.raises(InputError, match=message):
        survreport.check(study, data)
    with pytest.raises(InputError, match=message):
        survreport.run(study, data, out=tmp_path / "out", formats=[])
    assert not (tmp_path / "out").exists()
