"""What a CDISC ADTTE file says of itself, held against the study, whether or not that uses `paramcd`."""

import re

from survreport.data.assembly import Reading
from survreport.data.table import Column, Table
from survreport.study.codes import Codes, loose
from survreport.study.outcome import Outcome
from survreport.study.units import TimeUnit, unit_named

ADAM_COLUMNS = ("PARAMCD", "PARAM", "AVALU", "EVNTDESC", "ANL01FL")
_OTHER_SPELLINGS = {"m": "months", "a": "years"}


def check_adam(reading: Reading, table: Table, outcome: Outcome) -> None:
    ends, statuses = set(map(loose, outcome.ends)), set(map(loose, outcome.statuses))
    if "PARAMCD" not in table.columns or not (ends & {"aval", "adt", "adtm", "ady"} or "cnsr" in statuses):
        return
    endpoints = table["PARAMCD"]
    is_other = endpoints.positions(Codes(endpoints.texts[:1])) < 0
    choice = "a `keep` rule on PARAMCD" if outcome.start else "`outcome.paramcd`"
    reading.faults += endpoints.fault(is_other, f"the file stacks several endpoints. Choose one with {choice}.")
    for status, censored in ((outcome.status, outcome.censored), *((c.status, c.censored) for c in outcome.first_of)):
        if loose(status or "") == "cnsr" and "0" in Codes(censored):
            reading.faults.append(
                f"{table.origin.file}: in ADaM, CNSR 0 is the event, not censoring. "
                "Use `outcome.paramcd`, or write `event: [0]` and `censored: [1]`."
            )
    if "aval" in ends:
        _check_unit(reading, table, outcome.unit)
    is_chosen = any(re.fullmatch(r"ANL\d\dFL", rule.name.strip().upper()) for rule in reading.source.keep)
    if (flag := table.columns.get("ANL01FL")) and not is_chosen:
        is_analysed = flag.positions(Codes(("Y",))) >= 0
        reading.faults += flag.fault(
            ~is_analysed & is_analysed.any(),
            "the file does not flag these rows for analysis. Leave them out with `keep: {column: ANL01FL, in: [Y]}`; "
            'to analyse them too, add their code to that list, "" for a blank.',
        )


def _check_unit(reading: Reading, table: Table, unit: TimeUnit) -> None:
    problem = f"`outcome.unit` is {unit}. Correct it, or if this means {unit}, write it so in the file."
    if (units := table.columns.get("AVALU")) and (is_given := ~units.among(reading.missing())).any():
        agrees = units.spread([unit in _units_in(text) for text in _labelled(units)], bool)
        reading.faults += units.fault(is_given & ~agrees, problem)
    elif described := table.columns.get("PARAM"):
        stated = [unit_in_brackets(text) for text in _labelled(described)]
        reading.faults += described.fault(
            described.spread([each not in (None, unit) for each in stated], bool), problem
        )


def unit_in_brackets(text: str) -> TimeUnit | None:
    """The unit of `Overall survival (days)`. `Death (within 30 days)` states none."""
    return next(filter(None, map(unit_named, re.findall(r"[(\[](?:in )?(\w{2,})[)\]]", text, re.IGNORECASE))), None)


def _units_in(text: str) -> set[str | None]:
    return {unit_named(word) or _OTHER_SPELLINGS.get(word) for word in re.findall(r"\w+", text.lower())}


def _labelled(column: Column) -> list[str]:
    return [column.value_labels.get(text, text) for text in column.texts]
