"""A canvas as a picture, through matplotlib."""

import io
import logging
import threading
import warnings
from functools import cache
from typing import Any

import matplotlib as mpl
import numpy as np
from lxml import etree
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager, get_font
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.patheffects import Normal
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Transform
from PIL import Image

from survreport.render import fonts
from survreport.render.drawing.canvas import Canvas, Format, Shape

SETTINGS: dict[Any, object] = {
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "font.sans-serif": [fonts.FAMILY, "Arial", "Helvetica"],
    "lines.scale_dashes": False,
    "path.simplify_threshold": 0.15,
    "path.snap": False,
    "pdf.fonttype": 42,
    "savefig.bbox": None,
    "svg.fonttype": "none",
    "svg.hashsalt": "survreport",
    "text.parse_math": False,
    "text.usetex": False,
}
# Without a date or a maker's name, the same drawing gives the same file.
OPTIONS: dict[Format, dict[str, Any]] = {
    "svg": {"metadata": dict.fromkeys(("Creator", "Date", "Format", "Type"))},
    "png": {"dpi": 300, "metadata": {"Software": None}},
    "pdf": {"metadata": dict.fromkeys(("Creator", "Producer", "CreationDate"))},
    "tiff": {"dpi": 600},
}
LAST_RESORT = "Last Resort"
# Matplotlib's settings are shared among threads.
_ONE_AT_A_TIME = threading.Lock()


def paint(canvas: Canvas, format: Format) -> bytes:
    with _ONE_AT_A_TIME, mpl.rc_context(SETTINGS), warnings.catch_warnings():
        _register_fonts()
        # SVG holds text as text, and the viewer finds a font for it.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        height = round(canvas.height)
        figure = Figure((canvas.width / 72, height / 72), dpi=72, facecolor="white")
        transform = Affine2D().translate(0, -height).scale(1 / 72, -1 / 72) + figure.dpi_scale_trans
        for shape in canvas.shapes:
            figure.add_artist(_patch(shape, transform))
        for text in canvas.texts:
            # WeasyPrint sets an SVG's text letter by letter from the left, so shaped text goes as outlines if it can.
            outlined = fonts.needs_shaping(text.text) and LAST_RESORT not in " ".join(_families(text.text))
            as_text = format == "svg" and not outlined
            families = ("sans-serif",) if as_text else _families(text.text)
            font = FontProperties(family=list(families), size=text.size, weight=600 if text.bold else 400)
            artist = Text(text.x, text.y, text.text, color=text.colour, fontproperties=font, transform=transform)
            artist.set(ha=text.align, rotation=90 * text.upright, rotation_mode="anchor")
            artist.set_path_effects([Normal()] if format == "svg" and outlined else [])
            figure.add_artist(artist)
        file = io.BytesIO()
        figure.savefig(file, format=format, **OPTIONS[format])
    if format == "tiff":
        # Journals take no alpha channel.
        Image.open(file).convert("RGB").save(file := io.BytesIO(), "TIFF", dpi=(600, 600), compression="tiff_lzw")
    return _lean(file.getvalue()) if format == "svg" else file.getvalue()


def _lean(svg: bytes) -> bytes:
    """Without the groups and inline styles on which WeasyPrint would spend half its drawing time."""
    root = etree.fromstring(svg, etree.XMLParser(remove_blank_text=True))
    etree.strip_tags(root, "{*}g")
    etree.strip_elements(root, "{*}defs")
    root.set("stroke-linejoin", "round")
    for element in root:
        element.attrib.update(rule.split(": ") for rule in element.attrib.pop("style", "").split("; ") if rule)
        if family := element.attrib.pop("font-family", None):
            root.set("font-family", family)
        if element.get("transform", "").startswith("rotate(-0 "):
            del element.attrib["transform"]
    return etree.tostring(root, encoding="utf-8")


def _patch(shape: Shape, transform: Transform) -> PathPatch:
    points, pen = shape.points, shape.pen
    if shape.kind == "dots":
        # Short strokes with round ends: one path, however many the dots.
        path = Path(
            np.stack([points, points + np.array([0.01, 0])], 1).reshape(-1, 2), [Path.MOVETO, Path.LINETO] * len(points)
        )
        path.should_simplify = False
    else:
        path = Path(points)
    return PathPatch(
        path,
        transform=transform,
        facecolor=(pen.colour, pen.opacity) if shape.kind == "area" else "none",
        edgecolor="none" if shape.kind == "area" else (pen.colour, pen.opacity),
        linewidth=pen.width,
        linestyle=(0, pen.dashes) if pen.dashes else "solid",
        capstyle="round" if shape.kind == "dots" else "butt",
        joinstyle="round",
    )


@cache
def _register_fonts() -> None:
    # Another script's font seldom has a semibold, and its bold will do.
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    for file in fonts.FILES.values():
        fontManager.addfont(str(file))


def _families(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys((fonts.FAMILY, *map(_family_with, text))))


@cache
def _family_with(character: str) -> str:
    """Our typeface, or else an installed one that has this character."""
    installed = sorted(fontManager.ttflist, key=lambda font: (font.name != fonts.FAMILY, LAST_RESORT in font.name))
    having = (font.name for font in installed if ord(character) in _characters(font.fname))
    return next(having, fonts.FAMILY)


@cache
def _characters(file: str) -> frozenset[int]:
    return frozenset(get_font(file).get_charmap())
