"""The report on single subjects, which is kept under private/: whose records to look at, and each one's residuals."""

import base64
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass

from survreport.render.drawing.canvas import Canvas
from survreport.render.drawing.panels import draw_panels
from survreport.render.environment import environment
from survreport.render.labels import Labels
from survreport.render.numbers import Formatter
from survreport.results import Results, SubjectFigure
from survreport.study.terms import Level, Term


@dataclass(frozen=True)
class Record:
    """Where a subject stands in the data, and the residual that draws attention to them."""

    line: int
    identifier: str
    value: float


@dataclass(frozen=True)
class Notable:
    """`influential` has one record for each coefficient, by its term and level."""

    outlying: Sequence[Record]
    influential: Mapping[tuple[Term, Level], Record]


def subjects_page(
    results: Results, run: str, figures: Sequence[SubjectFigure], notable: Notable, executor: Executor
) -> Future[bytes]:
    """The page is painted on the executor, so that the main report need not wait for it."""
    labels = Labels(results, Formatter(results))
    canvases = {figure.name: draw_panels(labels, figure.panels) for figure in figures}
    influential = {
        ": ".join(filter(None, (labels.term(term), labels.level(term, level)))): record
        for (term, level), record in notable.influential.items()
    }
    facts = {"title": results.study.title, "run": run, "outlying": notable.outlying, "influential": influential}
    return executor.submit(_render, canvases, facts)


def _render(canvases: Mapping[str, Canvas], facts: Mapping[str, object]) -> bytes:
    from survreport.render.drawing.painting import paint

    pictures = {name: base64.b64encode(paint(canvas, "svg")).decode() for name, canvas in canvases.items()}
    return environment().get_template("history/subjects.html").render(facts, pictures=pictures).encode()
