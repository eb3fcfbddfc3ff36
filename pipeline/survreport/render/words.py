"""The short phrases under templates/words: axis titles, legends, reasons, and the kind of each statistic."""

from functools import cache
from importlib.resources import files

import yaml

Words = dict[str, dict[str, str]]


@cache
def words() -> Words:
    """Every file's phrases, merged heading by heading."""
    merged: Words = {}
    for file in sorted((files("survreport.templates") / "words").iterdir(), key=lambda file: file.name):
        for heading, phrases in yaml.load(file.read_text(encoding="utf-8"), yaml.CBaseLoader).items():
            merged.setdefault(heading, {}).update(phrases)
    return merged
