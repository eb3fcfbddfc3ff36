"""The user's logo and templates, checked as far as they can be before there are results."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field

from survreport.errors import InputError
from survreport.render.words import words

LOGO_PIXELS = (900, 240)


@dataclass(frozen=True)
class OwnFiles:
    """`logo` is a PNG image, and `templates` go by the names of those that they replace."""

    logo: bytes = b""
    templates: Mapping[str, str] = field(default_factory=dict)

    @property
    def wording(self) -> dict[str, str]:
        return {name: source for name, source in self.templates.items() if name.startswith("wording/")}

    @classmethod
    def checked(cls, files: Mapping[str, bytes]) -> "OwnFiles":
        templates = {name: content.decode("utf-8-sig", "replace") for name, content in files.items() if name != "logo"}
        if templates:
            # Most studies have no templates, and `check` then needs no Jinja.
            from survreport.render.own_checks import faults_of

            if faults := list(faults_of(templates)):
                raise InputError(*faults)
        return cls(_as_png(files["logo"]) if "logo" in files else b"", templates)


def _as_png(logo: bytes) -> bytes:
    from PIL import Image

    try:
        image = Image.open(io.BytesIO(logo), formats=("PNG", "JPEG")).convert("RGBA")
    except (OSError, Image.DecompressionBombError):
        raise InputError(words()["faults"]["logo"]) from None
    image.thumbnail(LOGO_PIXELS)
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()
