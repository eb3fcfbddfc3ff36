"""The layouts that programs and registries export, and which of a file's columns hold the outcome."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np

from survreport.data.identifiers import repeats
from survreport.data.misreadings.adam import unit_in_brackets
from survreport.data.misreadings.rows import NAMES_A_COUNT, NAMES_A_SUBJECT
from survreport.data.survey import Survey, survey
from survreport.data.table import Table
from survreport.runner.draft.names import names_a_status, names_a_time, unit_in, words_of
from survreport.study.codes import DEFAULT_MISSING, Codes
from survreport.study.units import TimeUnit

# What cBioPortal, the GDC and SEER write for a missing value.
_NO_VALUE = re.compile(r"\[(Not \w+|Unknown|Discrepancy|Completed|Pending)\]|'?--|Blank\(s\)")
_MARKED_TIME = re.compile(r"\d+(?:[.,]\d+)? ?([+*])")
_OF_A_PERSON = re.compile(r"usubjid|patient|subject|participant|case|record|person|seqn", re.IGNORECASE)


@dataclass
class Layout:
    """What a draft says of a file. Where `times` or `statuses` has several, the reader chooses."""

    columns: list[Survey]
    missing: list[str]
    is_western: bool
    name: str = ""
    type: str = "association"
    id: Survey | None = None
    distinct: bool = False
    frequency: Survey | None = None
    # Each rule's column, codes and reason.
    keep: list[tuple[str, list[str], str]] = field(default_factory=list)
    endpoints: list[str] = field(default_factory=list)
    label: str = "Event"
    times: list[Survey] = field(default_factory=list)
    # The times are one list, of which the first with a value counts.
    times_add_up: bool = False
    entry: Survey | None = None
    statuses: list[Survey] = field(default_factory=list)
    censored_mark: str = ""
    unit: TimeUnit | None = None

    def named(self, pattern: str) -> Survey | None:
        """The first column that has values, and whose name's words fit."""
        fitting = (each for each in self.columns if re.fullmatch(pattern, " ".join(words_of(each.name))))
        return next((each for each in fitting if each.kind != "empty"), None)

    def exactly(self, name: str) -> Survey | None:
        return next((each for each in self.columns if each.name.lower() == name.lower()), None)

    @property
    def outcome(self) -> list[Survey]:
        """The columns of the outcome, if it is settled."""
        is_settled = (len(self.times) == 1 or self.times_add_up) and len(self.statuses) <= 1
        return [*self.times, *self.statuses] if is_settled else []


def recognise(table: Table) -> Layout:
    found = {text for column in table.columns.values() for text in column.texts[:1000] if _NO_VALUE.fullmatch(text)}
    missing = Codes((*DEFAULT_MISSING, *found))
    table, keep = _rows_to_keep(table)
    columns = [survey(column, missing) for column in table.columns.values()]
    is_garbled = table.origin.taken_as_western and not all(
        text.isascii() for each in columns for text in (each.name, *each.codes)
    )
    layout = Layout(columns, sorted(found), is_garbled, keep=keep)
    recognisers: tuple[Callable[[Layout], bool], ...] = (_adam, _stset, _gdc, _seer, _cbioportal, _any_file)
    any(recogniser(layout) for recogniser in recognisers)
    if layout.outcome and not layout.unit:
        time = layout.times[0]
        layout.unit = unit_in(time.column.unit) or unit_in(time.name, time.label)
    if not layout.endpoints:
        _rows_and_subjects(layout)
    return layout


def _rows_to_keep(table: Table) -> tuple[Table, list[tuple[str, list[str], str]]]:
    """Stata marks the rows that it analyses. REDCap gives each event and each repeated form a row of its own."""
    keep = []
    for name, code, reason in (
        ("_st", "1", "Left out by stset"),
        ("redcap_repeat_instrument", "", "A row of a repeated form"),
        ("redcap_event_name", _event_with_outcome(table), "Another event of the record"),
    ):
        if code is not None and name in table.columns:
            rows = table[name].positions(Codes((code,))) >= 0
            if rows.any() and not rows.all():
                table = table.where(rows)
                keep.append((name, [code], reason))
    return table, keep


def _event_with_outcome(table: Table) -> str | None:
    if (events := table.columns.get("redcap_event_name")) is None:
        return None
    filled = [~column.among(Codes(("",))) for name, column in table.columns.items() if names_a_status(name)]
    holding = events.take(np.flatnonzero(np.any(filled, axis=0))).texts if filled else []
    return holding[0] if len(holding) == 1 else None


def _adam(layout: Layout) -> bool:
    endpoints, time, status = map(layout.exactly, ("PARAMCD", "AVAL", "CNSR"))
    if not (endpoints and time and status):
        return False
    layout.name, layout.endpoints = "a CDISC ADaM file", sorted(filter(None, endpoints.column.texts))
    layout.times, layout.statuses = [time], [status]
    layout.type = "rct" if layout.named(r"trt( \d+ )?p|arm") else layout.type
    units, described = layout.exactly("AVALU"), layout.exactly("PARAM")
    stated = {unit_in_brackets(text) for text in described.column.texts} if described else set()
    layout.unit = unit_in(*units.column.texts) if units else stated.pop() if len(stated) == 1 else None
    if (flag := layout.exactly("ANL01FL")) and "Y" in flag.codes and len(flag.column.texts) > 1:
        layout.keep.append((flag.name, ["Y"], "Not flagged for analysis"))
    return True


def _stset(layout: Layout) -> bool:
    time, status, entry = map(layout.exactly, ("_t", "_d", "_t0"))
    if not (time and status):
        return False
    layout.name, layout.times, layout.statuses = "a Stata file after stset", [time], [status]
    layout.entry = entry if entry and (entry.numbers > 0).any() else None
    return True


def _gdc(layout: Layout) -> bool:
    death, seen = layout.named("days to death"), layout.named("days to last follow ?up")
    statuses = [each for each in layout.columns if each.kind == "factor" and names_a_status(each.name)]
    status = layout.named("vital status") or (statuses[0] if len(statuses) == 1 else None)
    if not (death and seen and status):
        return False
    layout.name, layout.label, layout.unit = "a GDC clinical file", "Death", "days"
    layout.times, layout.times_add_up, layout.statuses = [death, seen], True, [status]
    layout.id = layout.named("(case )?submitter id|bcr patient barcode")
    return True


def _seer(layout: Layout) -> bool:
    time, status = layout.named("survival months"), layout.named("vital status recode.*")
    if not (time and status):
        return False
    layout.name, layout.label, layout.times, layout.statuses = "a SEER case listing", "Death", [time], [status]
    layout.missing += [code for code in time.codes if time.kind == "number" and code == "Unknown"]
    return True


def _cbioportal(layout: Layout) -> bool:
    time, status = layout.named("(os|overall survival) months"), layout.named("(os|overall survival) status")
    if not (time and status):
        return False
    layout.name, layout.label, layout.times, layout.statuses = "a cBioPortal file", "Death", [time], [status]
    return True


def _any_file(layout: Layout) -> bool:
    def fits(column: Survey, test: Callable[[str], bool]) -> bool:
        return test(column.name) or bool(column.label and test(column.label))

    timed = [each for each in layout.columns if fits(each, names_a_time)]
    for each in timed:
        marks = {mark[1] for text in each.column.texts if (mark := _MARKED_TIME.fullmatch(text))}
        if len(marks) == 1:
            layout.times, layout.censored_mark = [each], marks.pop()
            return True
    factors = [each for each in layout.columns if each.kind == "factor"]
    layout.times = [each for each in timed if each.kind == "number"] or [
        each for each in timed if each.is_numeric and len(each.codes) > 2
    ]
    layout.statuses = [each for each in factors if fits(each, names_a_status) and each not in layout.times]
    entry = layout.named("t?start( time)?|entry( time)?|t 0")
    if entry and entry.is_numeric and len(layout.times) == 1 and not (entry.numbers > layout.times[0].numbers).any():
        layout.entry = entry
    return True


def _rows_and_subjects(layout: Layout) -> None:
    named = [each for each in layout.columns if each.kind == "identifier" and NAMES_A_SUBJECT.search(each.name)]
    # A patient's identifier, and not that of a sample or a visit; failing that, the one with most values.
    ranked = sorted(named, key=lambda each: (_names_a_person(each.name), len(each.column.texts)), reverse=True)
    unnamed = (each for each in layout.columns if each.kind == "identifier" and each.is_unique)
    layout.id = layout.id or next(iter([each for each in ranked if each.cells.min() >= 0] or unnamed), None)
    if layout.id in layout.times:
        layout.id = None
    if layout.id and not layout.id.is_unique:
        outcome = layout.outcome or [*layout.times, *layout.statuses]
        layout.distinct = bool(outcome) and not layout.entry and not any(varying_within(layout.id, outcome))
    elif not named:
        layout.frequency = next((each for each in layout.columns if _counts_rows(each, layout)), None)
        layout.id = None if layout.frequency else layout.id


def _names_a_person(name: str) -> bool:
    return bool(_OF_A_PERSON.search(name)) and "other" not in words_of(name)


def varying_within(subjects: Survey, columns: Iterable[Survey]) -> list[Survey]:
    earlier = repeats(subjects.cells)
    return [each for each in columns if (each.cells != each.cells[earlier])[earlier >= 0].any()]


def _counts_rows(column: Survey, layout: Layout) -> bool:
    """Whole numbers beside factors and the outcome, whose combinations each come once."""
    counts = column.numbers
    if not (NAMES_A_COUNT.search(column.name) and ((counts >= 0) & (counts % 1 == 0)).all() and counts.max() > 1):
        return False
    others = [each for each in layout.columns if each is not column and each.kind != "empty"]
    is_tabled = all(each.kind == "factor" or each in layout.times for each in others)
    is_numbering = np.array_equal(counts, np.arange(1, len(counts) + 1))
    combinations = set(zip(*(each.cells.tolist() for each in others), strict=True))
    return is_tabled and not is_numbering and len(combinations) == len(counts)
