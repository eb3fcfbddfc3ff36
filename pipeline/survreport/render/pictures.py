"""A report's drawings, each painted once in each format, on the run's executor."""

from concurrent.futures import Executor, Future

from survreport.render.drawing.canvas import Canvas, Format


class Pictures:
    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self._started: dict[tuple[Canvas, Format], Future[bytes]] = {}

    def start(self, canvas: Canvas, format: Format) -> Future[bytes]:
        if (canvas, format) not in self._started:
            self._started[canvas, format] = self._executor.submit(_paint, canvas, format)
        return self._started[canvas, format]

    def svg(self, canvas: Canvas) -> bytes:
        return self.start(canvas, "svg").result()

    def png(self, canvas: Canvas) -> bytes:
        return self.start(canvas, "png").result()


def _paint(canvas: Canvas, format: Format) -> bytes:
    """Imports matplotlib's figures only where the painting is done."""
    from survreport.render.drawing.painting import paint

    return paint(canvas, format)
