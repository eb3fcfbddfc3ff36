"""The drawings that templates can ask for. Each takes the report's labels and plain data, and returns a canvas."""

from collections.abc import Callable

from survreport.render.drawing.balance import draw_balance
from survreport.render.drawing.canvas import Canvas
from survreport.render.drawing.curves import draw_curves
from survreport.render.drawing.flow import draw_flow
from survreport.render.drawing.forest import draw_forest
from survreport.render.drawing.matrix import draw_matrix
from survreport.render.drawing.nomogram import draw_nomogram
from survreport.render.drawing.panels import draw_panels
from survreport.render.drawing.states import draw_states

DRAWINGS: dict[str, Callable[..., Canvas]] = {
    "balance": draw_balance,
    "curves": draw_curves,
    "flow": draw_flow,
    "forest": draw_forest,
    "matrix": draw_matrix,
    "nomogram": draw_nomogram,
    "panels": draw_panels,
    "states": draw_states,
}
