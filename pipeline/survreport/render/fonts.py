"""The typeface that comes with the package, so that pages break and figures fit alike on every machine."""

import unicodedata
from functools import cache
from importlib.resources import files

FAMILY = "Source Sans 3"
FILES = {
    weight: files("survreport.templates") / "fonts" / f"SourceSans3-{name}.ttf"
    for weight, name in ((400, "Regular"), (600, "Semibold"))
}
# A browser sets figures in Arial or Helvetica, which run this much wider.
BROWSER_WIDTH = 1.13


def text_width(text: str, size: float) -> float:
    """The room that text needs. A character that the typeface lacks is taken to be square, as in Chinese."""
    widths = _widths()
    return size * sum(widths.get(ord(character), 1.0) for character in text)


def needs_shaping(text: str) -> bool:
    """Whether its letters cannot be set one by one from the left, as in Arabic, Hebrew or Hindi."""
    return any(unicodedata.bidirectional(each) in ("R", "AL") or unicodedata.category(each)[0] == "M" for each in text)


@cache
def _widths() -> dict[int, float]:
    from fontTools.ttLib import TTFont

    with FILES[400].open("rb") as file:
        font = TTFont(file, lazy=True)
        scale, metrics = BROWSER_WIDTH / font["head"].unitsPerEm, font["hmtx"]
        return {code: scale * metrics[glyph][0] for code, glyph in font.getBestCmap().items()}
