"""A commented draft study from a data file. It never decides what a status code means."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from survreport.data.inputs import as_input
from survreport.data.readers import read_table
from survreport.data.survey import Kind, Survey, survey
from survreport.errors import InputError
from survreport.study.codes import as_number
from survreport.study.files import as_path
from survreport.study.sources import DataFile

_STATUS = re.compile(r"status|event|cens|de(ad|ath)|died|outcome|fustat|relapse", re.IGNORECASE)
# Not prothrombin time.
_TIME = re.compile(r"(?<!pro)time|days|weeks|months|years|surv|follow|dur|stop|^t$", re.IGNORECASE)
_ADAM_OUTCOME = re.compile(r"PARAM|AVAL|CNSR|CNSDTDSC|EVNTDESC|SRC", re.IGNORECASE)
_ROLES = """
# Give the variables their roles. Keep the lines of the study's type and delete the rest.
#   rct:              treatment: NAME, and optionally covariates: [...] and subgroups: [...]
#   exposure-effect:  exposure: NAME and confounders: [...]
#   association, prediction:  candidates: [...]
# Take out anything that was not known at time zero."""


def init(data: Path | str, out: Path | str | None = None, sheet: str | None = None) -> Path:
    """Write a draft, by default here and named after the data file, and return its path."""
    data = as_path(data)
    path = as_path(out or f"{data.name.partition('.')[0]}.yaml")
    if path.exists():
        raise InputError(f"{path} exists, and a draft never replaces a file. Choose another name with --out.")
    table = read_table(as_input(data), None, DataFile(sheet=sheet or None))
    if not len(table):
        raise InputError(f"{data.name}: there are no rows below the header.")
    columns = [survey(column) for column in table.columns.values()]
    location = Path(os.path.relpath(data, path.parent)).as_posix() if not data.is_absolute() else str(data)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(_draft(columns, location, sheet)) + "\n", "utf-8")
    return path


def _draft(columns: list[Survey], location: str, sheet: str | None) -> Iterator[str]:
    def of_kind(kind: Kind, pattern: re.Pattern[str] | None = None) -> list[Survey]:
        return [each for each in columns if each.kind == kind and (not pattern or pattern.search(each.name))]

    by_name = {each.name.upper(): each for each in columns}
    is_adam = {"PARAMCD", "AVAL", "CNSR"} <= set(by_name)
    statuses = of_kind("factor", _STATUS)
    few_times = [
        each for each in of_kind("factor", _TIME) if len(each.codes) > 2 and None not in map(as_number, each.codes)
    ]
    times = of_kind("number", _TIME) or few_times
    yield "# A draft: fill in each line marked TODO, look over the rest, then run `survreport check` on it."
    yield f"title: {_text(Path(location).name.partition('.')[0] or 'Study')}"
    yield "type: association  # or rct, exposure-effect, prediction"
    yield from ("", "data:", f"  path: {_text(location)}")
    if sheet:
        yield f"  sheet: {_text(sheet)}"
    for each in [each for each in of_kind("identifier") if each.is_unique and not is_adam][:1]:
        yield f"  id: {_text(each.name)}"
    yield "  # keep: [{column: NAME, in: [CODE], reason: Why the others are left out}]"
    yield from ("", "outcome:", "  label: Event  # its name in the report")
    if is_adam:
        yield f"  paramcd:  # TODO: one of {_names(by_name['PARAMCD'].codes)}"
    else:
        yield from _follow_up(times, of_kind("date"))
        yield from _status(statuses)
    yield "  unit:  # TODO: days, weeks, months or years"
    outcomes = [each for each in columns if _ADAM_OUTCOME.match(each.name)]
    yield from _variables(columns, [*statuses, *times, *(outcomes if is_adam else ())])


def _follow_up(times: list[Survey], dates: list[Survey]) -> Iterator[str]:
    choices = _names(each.name for each in dates)
    if len(times) == 1:
        yield f"  time: {_text(times[0].name)}  # guessed from its name"
    elif times or len(dates) < 2:
        yield f"  time:  # TODO: the column of follow-up times, such as {_names(each.name for each in times) or 'DAYS'}"
    if len(dates) > 1 and times:
        yield f"  # Or, in place of `time`, give `start` and `end` from the dates {choices}."
    elif len(dates) > 1:
        yield f"  start:  # TODO: the date on which follow-up starts, one of {choices}"
        yield "  end:  # TODO: the date of the event or censoring"


def _status(statuses: list[Survey]) -> Iterator[str]:
    if len(statuses) == 1:
        yield f"  status: {_text(statuses[0].name)}  # guessed from its name"
    else:
        yield "  status:  # TODO: the column that says how follow-up ended"
    for each in statuses:
        yield f"  # The codes in {_text(each.name)} are {_levels(each)}."
    yield "  event:  # TODO: the codes that mean the event, as [CODE]"
    yield "  censored:  # TODO: the codes that mean censoring"
    yield "  # competing: []  # the codes of events that prevent it"


def _variables(columns: list[Survey], outcomes: list[Survey]) -> Iterator[str]:
    yield from (
        "",
        "# The first level is the reference. Add labels, as levels: {0: No, 1: Yes}, and units.",
        "variables:",
    )
    candidates = []
    for each in columns:
        name = re.sub("[:=]", "_", each.name)
        if each.kind not in ("number", "factor"):
            what = {"empty": "is empty", "date": "holds dates", "identifier": "holds identifiers or free text"}
            yield f"  # {_text(name)} {what[each.kind]}."
            continue
        keys = [f"type: {'continuous' if each.kind == 'number' else 'categorical'}"]
        keys += [f"column: {_text(each.name)}"] if name != each.name else []
        keys += [f"label: {_text(each.label)}"] if each.label else []
        keys += [f"levels: {_levels(each)}"] if each.kind == "factor" else []
        line = f"{_text(name)}: {{{', '.join(keys)}}}"
        if each in outcomes:
            yield f"  # {line}  # seems to be part of the outcome"
        elif each.kind == "factor" and len(each.codes) == 1:
            yield f"  # {line}  # never varies"
        else:
            candidates.append(name)
            is_mixed = each.kind == "number" and each.codes
            yield f"  {line}" + (f"  # TODO: correct {_names(each.codes)}, or list under `missing`" if is_mixed else "")
    yield from (_ROLES, f"candidates: [{_names(candidates)}]")


def _levels(column: Survey) -> str:
    if all(code == label for code, label in column.codes.items()):
        return f"[{_names(column.codes)}]"
    return "{" + ", ".join(f"{_text(code)}: {_text(label)}" for code, label in column.codes.items()) + "}"


def _names(texts: Iterable[str]) -> str:
    return ", ".join(map(_text, texts))


def _text(text: str) -> str:
    """Text as YAML that reads back the same, on one line."""
    is_plain = re.fullmatch(r"-?\w[\w ./+()-]*(?<! )", text)
    return text if is_plain else json.dumps(text, ensure_ascii=not text.isprintable())
