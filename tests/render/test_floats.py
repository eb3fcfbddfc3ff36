"""Tall figures in the PDF: whole on one page, and with no third of a page left empty before them."""

import pytest
from lxml import html

from survreport.render.pdf import unavailable, write_pdf


def figure(name, millimetres):
    picture = f'<div style="height: {millimetres}mm">top{name}</div>'
    return f'<figure style="break-inside: avoid; margin: 0">{picture}<figcaption>end{name}</figcaption></figure>'


def paragraphs(*names):
    return "".join(f'<p style="height: 20mm; margin: 0">text{name}</p>' for name in names)


@pytest.fixture
def printed(tmp_path, pdf_pages):
    """The words on each page after the first, of 250 mm each."""
    if unavailable():
        pytest.skip("Pango is not installed")

    def pages(blocks):
        style = "<style>@page { size: 200mm 270mm; margin: 10mm } #answer { break-after: page }</style>"
        body = f'<main><section id="answer">one</section><section id="rest">{blocks}</section></main>'
        write_pdf(html.document_fromstring(f"<head>{style}</head><body>{body}"), {}, tmp_path / "report.pdf")
        return [page.split() for page in pdf_pages(tmp_path)[1:]]

    return pages


def test_text_fills_the_room_before_a_tall_figure_and_figures_keep_their_order(printed):
    first, second, *_ = printed(paragraphs(*"abcde") + figure(1, 170) + figure(2, 30) + paragraphs(*"fghijklm"))
    assert first == [f"text{name}" for name in "abcdefghijkl"]
    assert second[:4] == ["top1", "end1", "top2", "end2"]


def test_a_figure_stays_in_its_place_where_it_leaves_little_empty(printed):
    first, second = printed(paragraphs(*"abcdefghij") + figure(1, 170) + paragraphs("k"))
    assert (first[-1], second) == ("textj", ["top1", "end1", "textk"])


def test_a_figure_at_the_very_end_is_not_lost(printed):
    assert printed(paragraphs(*"abcde") + figure(1, 170))[-1] == ["top1", "end1"]
