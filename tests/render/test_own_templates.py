"""A user's settings and templates change the report, but never hide a failed check."""

import re
from pathlib import Path
from typing import get_args

import pytest

import survreport
from support import EXAMPLES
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


@pytest.mark.parametrize("template", ["", "<!--", "<div hidden>", "</section><details>", "<script>"])
def test_no_template_leaves_out_a_failed_check(results, page_of, template):
    overrides = {"sections/answer.html": template, "sections/main_figure.html": ""}
    assert "proportional_hazards" in failed_checks(page_of(results, overrides))


def test_omitting_every_section_keeps_the_failed_checks_and_leaves_no_dead_link(results, page_of):
    page = page_of(with_settings(results, omit=get_args(OptionalSection)))
    assert "proportional_hazards" in failed_checks(page)
    assert page.xpath("//main/section/@id") == ["answer"]
    assert page.xpath("//a") == []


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
        ("logo.png", "not a picture", r"report\.logo"),
    ],
)
def test_a_file_that_cannot_serve_is_named_before_any_analysis(tmp_path, name, content, message):
    (tmp_path / "own" / "sections").mkdir(parents=True)
    (tmp_path / "own" / name).write_text(content)
    setting = "logo: own/logo.png" if name == "logo.png" else "templates: own"
    study, data = tmp_path / "study.yaml", EXAMPLES / "data" / "gehan.csv"
    study.write_text(f"{(EXAMPLES / 'trial-small.yaml').read_text()}report: {{{setting}}}\n")
    with pytest.raises(InputError, match=message):
        survreport.check(study, data)
    with pytest.raises(InputError, match=message):
        survreport.run(study, data, out=tmp_path / "out", formats=[])
    assert not (tmp_path / "out").exists()
