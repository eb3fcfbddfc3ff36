"""The HTML report in real Chromium."""

import os
from pathlib import Path

import pytest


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


def test_axe_finds_nothing_serious(tab, report):
    if "AXE_CORE" not in os.environ:
        pytest.skip("AXE_CORE does not name axe.min.js")
    tab.goto(report)
    tab.evaluate(Path(os.environ["AXE_CORE"]).read_text(encoding="utf-8"))
    violations = tab.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    assert [(v["id"], v["nodes"][0]["html"]) for v in violations if v["impact"] in ("serious", "critical")] == []
