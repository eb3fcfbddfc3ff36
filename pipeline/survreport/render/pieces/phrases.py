"""Numbers and names in the forms that cells and sentences share. Each number stays a number within its text."""

import re
from collections.abc import Sequence

from survreport.render.document import NBSP, Content, Label, Paragraph, Text, joined, text
from survreport.render.labels import Labels
from survreport.render.lookup import Number, Record
from survreport.render.outcome import within_sentence
from survreport.render.words import words
from survreport.results import Key
from survreport.study.terms import Level, Term, parts_of

DASH = "–"
# Levels that say nothing without their variable.
VAGUE_LEVELS = ("yes", "no", "true", "false", "present", "absent", "positive", "negative", "low", "high")


def cell(record: Record, statistic: str) -> Text:
    """A statistic, or a dash where it does not apply."""
    return text(record[statistic]) if statistic in record else text(DASH)


def known(record: Record, statistic: str) -> Text:
    """The same, where another cell of the row already says why there is no number."""
    return text(record[statistic] if record.has(statistic) else DASH)


def count_and_share(record: Record, count: str, share: str) -> Text:
    if record.has(share):
        return text(record[count], " (", record[share], ")")
    return text(record[count] if record.is_hidden else DASH)


def limits(record: Record, prefix: str = "") -> Text:
    """`prefix` names the limits: "median_" for median_lower and median_upper."""
    return text(record[f"{prefix}lower"], f"{NBSP}{words()['joints']['to']}{NBSP}", record[f"{prefix}upper"])


def interval(record: Record, statistic: str, lead: str = "") -> Text:
    """An estimate with its limits in brackets, if it has any."""
    prefix = f"{statistic}_" if f"{statistic}_lower" in record.values else ""
    lower, upper = f"{prefix}lower", f"{prefix}upper"
    if statistic in record and (record.has(lower) or record.has(upper)) and record[lower].value != record[upper].value:
        return text(record[statistic], f" ({lead}", limits(record, prefix), ")")
    return cell(record, statistic)


def estimate(record: Record, statistic: str, confidence: str) -> Text:
    """The same within a sentence, which names the interval."""
    return interval(record, statistic, f"{confidence}{NBSP}{words()['joints']['interval']} ")


def ratio_cell(record: Record, statistic: str) -> Text:
    return text(words()["joints"]["reference"]) if is_reference(record) else interval(record, statistic)


def is_reference(record: Record) -> bool:
    return "reference" in record and bool(record["reference"])


def p(record: Record, statistic: str = "p") -> Text:
    value = record[statistic]
    if not value.known:
        return text("p ", value)
    if value.display[0] in "<>":
        return text(f"p{NBSP}{value.display[0]}{NBSP}{value.display[1:]}")
    return text(f"p{NBSP}={NBSP}", value)


def events(record: Record) -> Text:
    """Events/subjects; or events (subjects) where they recur, since a fraction would read as the share affected."""
    if "events" not in record.values:
        return Text()
    if record.counts_events:
        return text(record["events"], " (", record["subjects"], ")")
    return text(record["events"], "/", record["subjects"])


def subjects(record: Record) -> Number:
    """A model counts its rows as `n`, and a group of subjects has nothing else to count."""
    return record["subjects" if "subjects" in record.values else "n"]


def with_article(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def listing(items: Sequence[Content], last: str = "and") -> Text:
    return joined([joined(items[:-1], ", "), *items[-1:]], f" {words()['joints'][last]} ")


def capital(phrase: str) -> str:
    """With a capital first letter, and the rest as it is."""
    return phrase[:1].upper() + phrase[1:]


def label(labels: Labels, term: Term, with_unit: bool = False) -> Text:
    """A term within a sentence."""
    sides = [labels.with_unit(term)] if with_unit else map(labels.term, parts_of(term))
    forms = ((side, within_sentence(side, labels.own_names)) for side in sides)
    return joined((written if written == within else Label(written, within) for written, within in forms), " × ")


def named(labels: Labels, term: str, code: str) -> Text:
    """A group within a sentence. An arm is a noun, but "Yes" needs its variable, and "Former" needs quotes."""
    name, levels = labels.level(term, code), labels.variables[term].levels.values()
    within = within_sentence(name, labels.own_names)
    if name[:1].isdigit() and not any(map(str.isalpha, name.replace(" or ", ""))):
        return text(label(labels, term), f" {name}")
    if name.lower() == "none" or any(joint in level for level in levels for joint in (" or ", " and ", ",")):
        return text(f"“{name}”")
    if sorted(level.lower() for level in levels) in (["no", "yes"], ["absent", "present"]):
        variable = within_sentence(labels.term(term), labels.own_names)
        return text(
            words()["joints"]["without"].format(variable=variable) if name.lower() in ("no", "absent") else variable
        )
    if name.lower() in VAGUE_LEVELS:
        return text(label(labels, term), f" ({name.lower()})")
    if people := words()["people"].get(name.lower()):
        return text(Label(capital(people), people))
    # An arm such as "Obs" or "Lev+5FU" is an abbreviation.
    if within == name or (term == labels.treatment and re.match(r"\w{3}$|\w+\+", name)):
        return text(name)
    return text(Label(name, within) if term == labels.treatment else f"“{name}”")


def term_level(labels: Labels, key: Key) -> Text:
    return text(label(labels, key.term), f" ({labels.level(key.term, key.level)})" if key.level else "")


def term_contrast(labels: Labels, key: Key) -> str:
    """What a ratio is of, as the name of a row."""
    return f"{labels.term(key.term)}{': ' if key.level else ', '}{labels.contrast(key.term, key.level)}"


def by_level(records: Sequence[Record]) -> dict[Level, list[Record]]:
    """Each level's records, with the levels in their own order."""
    levels = dict.fromkeys(record.key.level for record in records)
    return {level: [record for record in records if record.key.level == level] for level in levels}


def own_paragraphs(written: str | None) -> list[Paragraph]:
    """The author's own text, in which an empty line starts a new paragraph."""
    return [Paragraph(text(each.strip())) for each in (written or "").split("\n\n") if each.strip()]
