"""A table or figure that stands alone, away from the report's text: its title, its notes and its file's name."""

import re
from collections.abc import Iterator

from survreport.render.document import Basis, Figure, Table, Text, text
from survreport.render.words import words
from survreport.results.run import RunInfo

Exhibit = Table | Figure
# The full stop before a capital. Labels are parts of their own in a caption, but levels are not.
SENTENCE_END = re.compile(r"(?<!\bvs)(?<!\bSt)(?<!\b[A-Z])\. (?=[A-Z]|$)")


def cited(exhibit: Exhibit) -> str:
    """Table 3."""
    return f"{words()['outline']['table' if isinstance(exhibit, Table) else 'figure']} {exhibit.number}"


def file_stem(exhibit: Exhibit) -> str:
    name = re.sub(r"[^A-Za-z0-9]+", "-", re.sub("^(table|figure)-", "", exhibit.id))
    return f"{exhibit.number.zfill(2) if exhibit.number.isdigit() else exhibit.number}-{name[:50]}"


def title_and_notes(exhibit: Exhibit) -> tuple[Text, list[Text]]:
    """The caption's first sentence is the title. The rest of it goes under the exhibit, before a table's note."""
    title, rest = _first_sentence(exhibit.caption)
    return title, [note for note in (rest, exhibit.note if isinstance(exhibit, Table) else Text()) if str(note)]


def basis_lines(exhibit: Exhibit) -> Iterator[str]:
    basis, phrases = exhibit.basis or Basis(), words()["exhibits"]
    yield phrases["population"].format(population=basis.population or phrases["unnamed_population"])
    yield phrases["cutoff"].format(cutoff=basis.cutoff or phrases["unstated_cutoff"])


def source_line(run: RunInfo) -> str:
    files = dict.fromkeys(stored.name for stored in run.provenance.inputs.values())
    sources = (", ".join(files), words()["exhibits"]["program"].format(version=run.version, run=run.id))
    return words()["exhibits"]["source"].format(sources="; ".join(filter(None, sources)))


def _first_sentence(caption: Text) -> tuple[Text, Text]:
    parts = caption.parts
    for place, part in enumerate(parts):
        if not isinstance(part, str):
            continue
        # Sentences that were joined have the space between them as a part.
        follows = " " if parts[place + 1 : place + 2] in ((), (" ",)) else ""
        if end := SENTENCE_END.search(part + follows):
            return text(*parts[:place], part[: end.start()]), text(part[end.end() :], *parts[place + 1 :])
    return caption, Text()
