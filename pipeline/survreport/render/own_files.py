"""The user's logo and templates, checked as far as they can be before there are results."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field

from survreport.errors import InputError
from survreport.render.words import words
from survreport.study.report import PAGE_ONE, SECTIONS

LOGO_PIXELS = (900, 240)
# No template can leave a failed check out.
REPLACEABLE = [f"sections/{name}.html" for name in (*PAGE_ONE, *SECTIONS) if name != "failed_checks"]


@dataclass(frozen=True)
class OwnFiles:
    """`logo` is a PNG image, and `templates` go by the names of those that they replace."""

    logo: bytes = b""
    templates: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def checked(cls, files: Mapping[str, bytes]) -> "OwnFiles":
        templates = {name: content.decode("utf-8-sig", "replace") for name, content in files.items() if name != "logo"}
        if templates:
            _check_templates(templates)
        return cls(_as_png(files["logo"]) if "logo" in files else b"", templates)


def _check_templates(templates: Mapping[str, str]) -> None:
    # Most studies have no templates, and `check` then needs no Jinja.
    from jinja2 import TemplateSyntaxError

    from survreport.render.environment import environment

    jinja, faults = environment(templates), words()["faults"]
    found = []
    if strays := sorted(set(templates) - {"style.css", *REPLACEABLE}):
        found.append(faults["stray"].format(found=", ".join(strays), known=", ".join(["style.css", *REPLACEABLE])))
    for name in filter(templates.__contains__, REPLACEABLE):
        try:
            jinja.get_template(name)
        except TemplateSyntaxError as error:
            found.append(faults["template"].format(where=f"{name}, line {error.lineno}", error=error.message))
    if found:
        raise InputError(*found)


def _as_png(logo: bytes) -> bytes:
    from PIL import Image

    try:
        image = Image.open(io.BytesIO(logo), formats=("PNG", "JPEG")).convert("RGBA")
    except (OSError, Image.DecompressionBombError):
        raise InputError(words()["faults"]["logo"]) from None
    image.thumbnail(LOGO_PIXELS)
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()
