"""The states of a multi-state model on an ellipse, where no arrow between two of them passes through a third."""

from collections.abc import Sequence

import numpy as np

from survreport.arrays import Floats
from survreport.render.drawing.canvas import LEADING, WIDTH, Canvas, wrap
from survreport.render.drawing.flow import ARROW, EDGE, PADDING
from survreport.render.fonts import text_width
from survreport.render.labels import Labels

BOX_WIDTH = 96.0


def draw_states(
    labels: Labels, states: Sequence[Sequence[str]], moves: Sequence[tuple[int, int]], counts: Sequence[str]
) -> Canvas:
    """Each state is given as its name and some short lines about it; each move has a count."""
    texts = [(wrap(name, (BOX_WIDTH - 2 * PADDING) / 1.06), about) for name, *about in states]
    half = np.array([BOX_WIDTH / 2, PADDING + LEADING * max(len(name) + len(about) for name, about in texts) / 2])
    angles = np.pi * (1 + (2 * np.arange(len(states)) - (len(states) == 3) / 2) / len(states))
    reach = np.array([min(WIDTH / 2 - half[0] - 1, 50 * len(states)), (half[1] + 2) * len(states)])
    centres = reach * np.column_stack([np.cos(angles), np.sin(angles)])
    centres += [WIDTH / 2 - (centres[:, 0].min() + centres[:, 0].max()) / 2, half[1] + 1 - centres[:, 1].min()]
    canvas = Canvas(centres[:, 1].max() + half[1] + 2)
    for (x, y), (name, about) in zip(centres, texts, strict=True):
        canvas.box(x - half[0], y - half[1], 2 * half[0], 2 * half[1], "#f2f5f8", EDGE)
        end = canvas.lines(x, y - LEADING * len(name + about) / 2, name, "center", bold=True)
        canvas.lines(x, end, about, "center")
    for (origin, target), count in zip(moves, counts, strict=True):
        _draw_move(canvas, centres[origin], centres[target], half, count, two_way=(target, origin) in moves)
    return canvas


def _draw_move(canvas: Canvas, origin: Floats, target: Floats, half: Floats, count: str, two_way: bool) -> None:
    along = (target - origin) / np.linalg.norm(target - origin)
    aside = np.array([along[1], -along[0]])
    shift = aside * 4 * two_way
    start, end = (
        centre + shift + way * (2 + np.min((half - np.sign(way) * shift) / np.maximum(np.abs(way), 1e-9)))
        for centre, way in ((origin, along), (target, -along))
    )
    canvas.arrow(start[0], start[1], end[0], end[1], ARROW)
    # Off centre, where the arrows across the ellipse would meet.
    x, y = start + 0.38 * (end - start) + aside * (3 + np.abs(aside) @ [text_width(count, 8) / 2, LEADING / 2])
    canvas.text(x, y, count, "center")
