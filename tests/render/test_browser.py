"""The HTML report in real Chromium."""

import os
import shutil
from pathlib import Path

import pytest

import survreport
from support import EXAMPLES


@pytest.fixture(
    scope="module",
    params=[
        "trial",
        *(pytest.param(name, marks=pytest.mark.slow) for name in ("exposure", "association", "prediction")),
    ],
)
def report(request, example, write):
    return (write(example(request.param), "html") / "report.html").as_uri()


def test_it_loads_whole_with_no_request_and_no_error(tab, report):
    requests, errors = [], []
    tab.on("request", lambda request: requests.append(request.url))
    tab.on("console", lambda message: errors.append(message.text))
    tab.on("pageerror", lambda error: errors.append(str(error)))
    tab.goto(report)
    assert [url for url in requests if not url.startswith("data:")] == [report]
    assert errors == []
    assert tab.evaluate("document.images.length > 0 && [...document.images].every(image => image.naturalWidth > 0)")


def test_the_page_does_not_scroll_sideways_on_a_phone(tab, report):
    tab.set_viewport_size({"width": 340, "height": 700})
    tab.goto(report)
    assert tab.evaluate("document.documentElement.scrollWidth") <= 340


@pytest.fixture(scope="module")
def phone(browser, report):
    with browser.new_page(viewport={"width": 390, "height": 844}, is_mobile=True, has_touch=True) as page:
        page.goto(report)
        yield page


def test_on_a_phone_the_whole_contents_are_one_tap_away(phone):
    phone.locator("#provenance").scroll_into_view_if_needed()
    button = phone.locator(".to-contents").bounding_box()
    phone.touchscreen.tap(button["x"] + 10, button["y"] + 10)
    phone.wait_for_function("() => Math.abs(document.getElementById('contents').getBoundingClientRect().top) < 5")
    assert phone.locator("#contents a:visible").count() == phone.locator("section > h2, section h3").count()


def test_on_a_phone_a_tap_makes_a_figure_legible(phone):
    image = phone.locator("figure img").first
    image.tap()
    # A drawing is 482 points wide, and its least text is of 7.5.
    assert image.bounding_box()["width"] * 7.5 / 482 >= 12
    assert phone.evaluate("document.documentElement.scrollWidth") == 390
    image.tap()
    assert image.bounding_box()["width"] < 390


TABLES = """() => [...document.querySelectorAll('.table .scroll')].map(box => {
    const table = box.querySelector('table'), frame = box.getBoundingClientRect();
    const whole = cell => {
        const place = cell.getBoundingClientRect();
        return place.left >= frame.left - 1 && place.right <= frame.right + 1;
    };
    const verdicts = [...table.querySelectorAll('tbody tr > td:last-child')].every(whole);
    box.scrollLeft = box.scrollWidth;
    return {
        id: table.id,
        scrolls: box.scrollLeft > 0,
        cued: getComputedStyle(box, '::before').visibility == 'visible',
        names: [...table.querySelectorAll('caption, .across, tr > :first-child:not([colspan])')].every(whole),
        judges: /Verdict|Outcome|Decision/.test(table.querySelector('thead th:last-child').textContent),
        verdicts,
    };
})"""


def test_on_a_phone_tables_say_that_they_scroll_and_keep_their_row_names_and_verdicts(phone):
    tables = phone.evaluate(TABLES)
    assert {table["scrolls"] for table in tables} == {True, False}
    assert any(table["judges"] and table["scrolls"] for table in tables)
    assert [table["id"] for table in tables if table["cued"] != table["scrolls"]] == []
    assert [table["id"] for table in tables if not table["names"]] == []
    assert [table["id"] for table in tables if table["judges"] and not table["verdicts"]] == []


def test_a_copied_table_has_one_line_for_each_row(phone):
    copied = phone.evaluate("""() => [...document.querySelectorAll('table')].map(table => {
        getSelection().setBaseAndExtent(table.tHead, 0, table, table.childNodes.length);
        return [getSelection().toString().trim().split('\\n').length, table.rows.length];
    })""")
    assert [lines for lines, _ in copied] == [rows for _, rows in copied]
    assert phone.locator("table br").count() == 0


def test_a_report_and_its_latest_copy_link_to_the_index_and_the_compared_run(tab, tmp_path):
    study, out = EXAMPLES / "trial-small.yaml", tmp_path / "out"
    first = survreport.run(study, out=out, formats="html", jobs=1)
    second = survreport.run(study, out=out, formats="html", jobs=1, reason="For the <b>March</b> meeting")
    for report in (second.folder / "report.html", out / "latest.html"):
        tab.goto(report.as_uri())
        links = tab.locator(".trail a:visible").evaluate_all("links => links.map(link => link.href)")
        assert links == [(out / "index.html").as_uri(), (first.folder / "report.html").as_uri()]
    assert "“For the <b>March</b> meeting”" in tab.inner_text("#changes")
    tab.goto(Path(shutil.copy(out / "latest.html", tmp_path / "sent.html")).as_uri())
    assert tab.locator(".trail a:visible").count() == 0


@pytest.mark.parametrize("width", [390, pytest.param(1280, marks=pytest.mark.slow)])
def test_axe_finds_nothing_serious(tab, report, width):
    tab.set_viewport_size({"width": width, "height": 800})
    if "AXE_CORE" not in os.environ:
        pytest.skip("AXE_CORE does not name axe.min.js")
    tab.goto(report)
    tab.evaluate(Path(os.environ["AXE_CORE"]).read_text(encoding="utf-8"))
    violations = tab.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    assert [(v["id"], v["nodes"][0]["html"]) for v in violations if v["impact"] in ("serious", "critical")] == []
