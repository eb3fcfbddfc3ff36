"""Rules that span several keys of a study. They apply to a study as written, not to one stored with its defaults."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from pathlib import PurePath

from survreport.study.codes import Codes, as_number, listing, loose, quoted, suggestion
from survreport.study.combinations import unsound_combinations
from survreport.study.days import DAY_ZERO, plain_day
from survreport.study.document import Fault, Place
from survreport.study.fields import Section
from survreport.study.models import Multistate, Outcome, Study, Variable
from survreport.study.roles import role_faults
from survreport.study.sources import Join, Keep, Source, Update


def broken_rules(study: Study) -> Iterator[Fault]:
    yield from _source(study, study.data, ("data",))
    if external := study.validation.data:
        yield from _source(study, external, ("validation", "data"))
        if not (external.path or external.url):
            yield ("validation", "data"), "give `path`, or `url` and `query`."
    yield from _columns_of(study.outcome)
    yield from _status_codes(study)
    for name, variable in study.variables.items():
        yield from _variable(study, name, variable)
    if study.multistate:
        yield from _multistate(study.multistate, study.outcome)
    faults = list(role_faults(study))
    yield from faults or unsound_combinations(study)


def _unused(section: Section, place: Place, keys: tuple[str, ...], why: str) -> Iterator[Fault]:
    for key in keys:
        if key in section.model_fields_set and getattr(section, key) not in (None, ()):
            yield (*place, key), f"{why}. Remove it."


def _source(study: Study, source: Source, place: Place) -> Iterator[Fault]:
    if source.url:
        yield from _unused(
            source, place, ("path", "sheet", "encoding"), "this is for a file, and `url` names a database"
        )
        yield from _url(source.url, (*place, "url"))
        if source.password_env and not source.password_env.isidentifier():
            yield (*place, "password_env"), "this is not a variable's name. Give a name such as DB_PASSWORD, with no $."
        if not source.query:
            yield (*place, "query"), "`url` needs a query, such as `SELECT * FROM subjects`. Add it."
    else:
        yield from _unused(source, place, ("query", "password_env"), "this is for a database, and there is no `url`")
    yield from _file(source, place)
    for position, join in enumerate(source.join):
        yield from _file(join, (*place, "join", position))
    for position, rule in enumerate(source.keep):
        yield from _keep(rule, (*place, "keep", position))
    for position, update in enumerate(source.updates):
        yield from _update(study, update, (*place, "updates", position))
    if source.updates and not (source.id or study.outcome.paramcd):
        yield (*place, "updates"), "updates are matched to subjects, so give `id` too."
    updated = [name for update in source.updates for name in update.variables]
    for name in dict.fromkeys(name for name in updated if updated.count(name) > 1):
        yield (*place, "updates"), f"{quoted(name)} is updated twice. Take it from one file."


def _url(typed: str, place: Place) -> Iterator[Fault]:
    """The value is never shown, for it may hold a password."""
    from sqlalchemy import make_url
    from sqlalchemy.exc import ArgumentError

    try:
        url = make_url(typed)
    except (ArgumentError, ValueError):
        expected = "sqlite:///FILE or postgresql://USER@HOST/NAME, and name any password's variable in `password_env`"
        yield place, f"this is not a URL. Write {expected}."
        return
    if url.password or {"password", "sslpassword", "passwd", "pwd"} & {key.strip().lower() for key in url.query}:
        yield (
            place,
            "this holds a password, and a study is stored with each run. "
            "Put the password in an environment variable, and give that variable's name as `password_env`.",
        )


def _file(file: Source | Join | Update, place: Place) -> Iterator[Fault]:
    suffix = PurePath(file.path or "").suffix.lower()
    is_workbook = suffix.startswith(".xls") or suffix == ".ods"
    if suffix and not is_workbook:
        yield from _unused(file, place, ("sheet",), "only a workbook has sheets")
    if is_workbook or suffix == ".parquet":
        yield from _unused(file, place, ("encoding",), "this kind of file states its own encoding")


def _keep(rule: Keep, place: Place) -> Iterator[Fault]:
    if not rule.bounds and not rule.among:
        yield place, f"the rule on {quoted(rule.column)} tests nothing. Give `in`, `min` or `max`."
    elif rule.is_dated and None in map(plain_day, rule.bounds):
        yield place, f"found {listing(rule.bounds)}; `min` and `max` are numbers, or dates as 2020-12-31."


def _update(study: Study, update: Update, place: Place) -> Iterator[Fault]:
    yield from _file(update, place)
    if not update.variables and not update.status:
        yield place, "this file changes nothing. Give `values`, `indicator`, `count` or `status`."
    if update.status and study.outcome.paramcd:
        yield (*place, "status"), "`paramcd` leaves no codes for this column. Use `time`, `status` and their codes."
    for name in update.variables:
        if name not in study.variables:
            yield place, f"{quoted(name)} is not under `variables`.{suggestion(name, study.variables)} Declare it."
        elif name == update.count and study.variables[name].type != "continuous":
            yield (*place, "count"), f"{quoted(name)} is a count, so make it `continuous`; `cut` can group it."
        elif name in (update.count, update.indicator):
            variable = study.variables[name]
            why = "this variable is made from `updates` and starts at 0"
            yield from _unused(variable, ("variables", name), ("column", "missing", "transform"), why)
            if variable.type != "continuous" and set(map(loose, variable.levels or ())) != {0, 1}:
                yield ("variables", name, "levels"), "an indicator is 0 or 1. Give `levels: {0: No, 1: Yes}`."


def _columns_of(outcome: Outcome) -> Iterator[Fault]:
    place = ("outcome",)
    if outcome.paramcd:
        replaced = ("time", "start", "end", "status", "event", "censored", "competing")
        yield from _unused(outcome, place, replaced, "`paramcd` stands for this, through AVAL and CNSR")
    else:
        if outcome.time:
            yield from _unused(outcome, place, ("start", "end"), "`time` is given too; a row's start is `entry`")
        elif not (outcome.start and outcome.end):
            yield place, "follow-up needs `time`; or both `start` and `end`; or `paramcd`. Add it."
        for key in ("status", "event"):
            if not getattr(outcome, key):
                yield (*place, key), "this is required, as no column's or code's meaning is guessed. Fill it in."
    if not outcome.start:
        yield from _unused(outcome, place, ("cutoff",), "this needs follow-up from `start` and `end` dates")
    if outcome.cutoff and plain_day(outcome.cutoff) is None:
        yield (*place, "cutoff"), f"found {quoted(outcome.cutoff)}; expected a date as 2020-12-31."
    if outcome.date_format and not _is_date_format(outcome.date_format):
        expected = 'a day, month and year, as "%d/%m/%Y" or "%d%b%y"; or excel, sas or stata'
        yield (*place, "date_format"), f"found {quoted(outcome.date_format)}; expected {expected}."
    columns = {
        key: loose(name) for key in ("time", "start", "end", "entry", "status") if (name := getattr(outcome, key))
    }
    for first, second in itertools.combinations(columns, 2):
        if columns[first] == columns[second]:
            yield (*place, second), f"this is the same column as `{first}`. Name another."


def _is_date_format(spelling: str) -> bool:
    day = datetime(2003, 11, 25, tzinfo=UTC)
    try:
        return spelling in DAY_ZERO or datetime.strptime(day.strftime(spelling), spelling).date() == day.date()
    except (ValueError, re.error):
        return False


def _status_codes(study: Study) -> Iterator[Fault]:
    outcome = study.outcome
    roles = {"event": outcome.event, "censored": outcome.censored, "competing": outcome.competing}
    for first, second in itertools.combinations(roles, 2):
        taken = set(map(_identity, roles[first]))
        for code in roles[second]:
            if _identity(code) in taken:
                yield ("outcome", second), f"{quoted(code)} is also under `{first}`. Give each code one role."
    for code in outcome.labels:
        if not (outcome.paramcd or outcome.censoring_reason or code in Codes((*outcome.censored, *outcome.competing))):
            yield ("outcome", "labels", code), "this is not a `censored` or `competing` code. Remove it."
    if not (outcome.start or any(rule.is_dated for rule in study.data.keep)):
        yield from _unused(outcome, ("outcome",), ("date_format",), "no dates are read without `start` and `end`")


def _identity(code: str) -> str | float:
    """Codes that differ in letter case can be told apart; 1 and 1.0 cannot."""
    number = as_number(code)
    return code.strip() if number is None else number


def _variable(study: Study, name: str, variable: Variable) -> Iterator[Fault]:
    place, outcome = ("variables", name), study.outcome
    if not name.strip() or ":" in name or "=" in name:
        yield place, "a variable's name cannot be empty or have : or = in it. Rename it, and give its `column`."
    for key in ("time", "end", "status"):
        if loose(study.column(name)) == loose(getattr(outcome, key) or ""):
            yield place, f"this column is `outcome.{key}`, so it cannot also explain the outcome. Remove it."
    if study.id_column and variable.type == "continuous" and loose(study.column(name)) == loose(study.id_column):
        yield place, "this column identifies subjects, and a report would show its values. Remove it."
    if variable.type != "continuous":
        yield from _unused(variable, place, ("per", "transform", "cut", "degree", "spline"), "this is for `continuous`")
    elif variable.cut:
        yield from _unused(variable, place, ("per", "transform", "degree", "spline"), "`cut` makes groups instead")
        if any(low >= high for low, high in itertools.pairwise(variable.cut)):
            yield (*place, "cut"), "the values must rise. Put them in order."
        if variable.levels is not None and len(variable.levels) != len(variable.cut) + 1:
            yield (*place, "levels"), f"`cut` makes {len(variable.cut) + 1} groups. Give one name for each."
    else:
        yield from _unused(variable, place, ("levels",), "a continuous variable has levels only with `cut`")
        if variable.degree and variable.spline:
            yield (*place, "spline"), "`degree` is given too. Choose one shape."
    if variable.levels is not None:
        yield from _levels(variable.levels, (*place, "levels"), study.most_levels(name))


def _levels(levels: dict[str, str], place: Place, most: int) -> Iterator[Fault]:
    if not 0 < len(levels) <= most:
        yield place, f"there are {len(levels):,}, and the limit is 1 to {most:,}. Correct the list."
    for first, second in _equal(levels, _identity):
        yield place, f"{quoted(first)} and {quoted(second)} are one code. List it once."
    for first, second in _equal(levels, levels.__getitem__):
        yield place, f"{quoted(first)} and {quoted(second)} share a label. Levels are not merged: give each its own."


def _equal(codes: Iterable[str], key: Callable[[str], object]) -> Iterator[tuple[str, str]]:
    seen: dict[object, str] = {}
    for code in codes:
        if (first := seen.setdefault(key(code), code)) != code:
            yield first, code


def _multistate(multistate: Multistate, outcome: Outcome) -> Iterator[Fault]:
    place, names = ("multistate", "transitions"), multistate.names
    unknown = [name for move in multistate.transitions for name in move if name not in names]
    if unknown:
        yield place, f"{listing(dict.fromkeys(unknown))} is not a state. Use the names {listing(names)}."
        return
    for origin, target in multistate.transitions:
        if origin == target:
            yield place, f"{quoted(origin)} leads to itself. Remove this, or use `outcome.recurrent` instead."
    for name in names:
        if name not in multistate.reachable(multistate.initial):
            yield place, f"none leads from {quoted(multistate.initial)} to {quoted(name)}. Add one."
    for code in (*outcome.event, *outcome.competing):
        if code not in multistate.states:
            yield ("multistate", "states"), f"the outcome's code {quoted(code)} leads to no state. Add it."
        elif len(multistate.reachable(multistate.states[code])) > 1:
            yield (
                ("outcome", "event" if code in outcome.event else "competing"),
                f"subjects move on from {quoted(multistate.states[code])}, so it does not end follow-up. Name a "
                "final state; every transition gets its own model anyway.",
            )
    for code in outcome.censored:
        if code in multistate.states:
            yield ("outcome", "censored"), f"{quoted(code)} also leads to a state. Give each code one role."
