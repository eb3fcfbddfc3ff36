"""The report as PDF/A, through WeasyPrint."""

import ctypes.util
import sys

from survreport.render.words import words


def unavailable() -> str | None:
    """How to get the PDF on this system, if it cannot be made now."""
    if ctypes.util.find_library("pango-1.0"):
        return None
    return words()["pango"].get(sys.platform, "")
