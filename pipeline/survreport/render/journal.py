"""Figures as a journal asks for them: singly, at its column widths, and with their legends in a list apart."""

from pathlib import Path

from survreport.render.document import Document
from survreport.render.drawing.canvas import WIDTH, Canvas
from survreport.render.exhibits import cited, file_stem
from survreport.render.pictures import Pictures

POINTS_IN_MM = 72 / 25.4
# The report's own drawings span two columns, or 170 mm.
ONE_COLUMN = WIDTH / 2
# A figure in one column may be no taller than a journal's page.
TALLEST = 225 * POINTS_IN_MM


def write_journal_figures(document: Document, pictures: Pictures, legends: Path) -> None:
    """A narrow figure is laid out afresh, so that its text keeps its size."""
    drawn, files = [], {}
    for figure in document.figures:
        if not (figure.number and isinstance(figure.picture, Canvas)):
            continue
        drawn.append(figure)
        narrow = figure.redraw and figure.redraw(ONE_COLUMN)
        for canvas in [figure.picture, *([narrow] if narrow and narrow.height <= TALLEST else [])]:
            stem = f"{file_stem(figure)}-{canvas.width / POINTS_IN_MM:.0f}mm"
            files[f"{stem}.pdf"] = pictures.start(canvas, "pdf")
            files[f"{stem}.tiff"] = pictures.start(canvas, "tiff")
    for name, painting in files.items():
        legends.with_name(name).write_bytes(painting.result())
    legends.write_text("\n".join(f"{cited(figure)}. {figure.caption}\n" for figure in drawn), encoding="utf-8")
