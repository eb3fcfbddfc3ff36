"""Rules for `data`: its files, and the rows that are kept."""

from collections.abc import Iterator
from pathlib import PurePath

from survreport.study.codes import listing, loose, quoted, suggestion
from survreport.study.days import plain_day
from survreport.study.document import Fault, Place
from survreport.study.fields import each_of
from survreport.study.models import Study
from survreport.study.rules.unused import unused
from survreport.study.sources import Join, Keep, Source, Update


def source_faults(study: Study, source: Source, place: Place) -> Iterator[Fault]:
    if source.url:
        yield from unused(
            source, place, ("path", "sheet", "columns", "encoding"), "this is for a file, and `url` names a database"
        )
        yield from _url(source.url, (*place, "url"))
        if source.password_env and not source.password_env.isidentifier():
            yield (*place, "password_env"), "this is not a variable's name. Give a name such as DB_PASSWORD, with no $."
        if not source.query:
            yield (*place, "query"), "`url` needs a query, such as `SELECT * FROM subjects`. Add it."
    else:
        yield from unused(source, place, ("query", "password_env"), "this is for a database, and there is no `url`")
    yield from _file(source, place)
    for position, join in enumerate(source.join):
        yield from _file(join, (*place, "join", position))
    for position, rule in enumerate(source.keep):
        yield from _keep(study, rule, (*place, "keep", position))
    for position, update in enumerate(source.updates):
        yield from _update(study, update, (*place, "updates", position))
    yield from _rows_and_subjects(study, source, place)
    if source.updates and not (source.id or study.outcome.paramcd):
        yield (*place, "updates"), "updates are matched to subjects, so give `id` too."
    updated = [name for update in source.updates for name in update.variables]
    for name in dict.fromkeys(name for name in updated if updated.count(name) > 1):
        yield (*place, "updates"), f"{quoted(name)} is updated twice. Take it from one file."


def _rows_and_subjects(study: Study, source: Source, place: Place) -> Iterator[Fault]:
    is_identified = source.id or study.outcome.paramcd
    if source.distinct and not is_identified:
        yield (*place, "distinct"), "this merges the rows of one subject, so give `id` too."
    if source.frequency and is_identified:
        yield (*place, "frequency"), "a row that stands for several subjects has no identifier. Remove this, or `id`."
    if source.frequency and loose(source.frequency) in map(loose, study.outcome.columns):
        yield (*place, "frequency"), "this column is part of the outcome. Name the column of counts."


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
    suffixes = {PurePath(path).suffix.lower() for path in each_of(file.path)} or {""}
    workbooks = {suffix for suffix in suffixes if suffix.startswith(".xls") or suffix == ".ods"}
    if not workbooks and suffixes.isdisjoint(("", ".rda", ".rdata")):
        yield from unused(file, place, ("sheet",), "only a workbook has sheets")
    if suffixes <= {*workbooks, ".parquet"}:
        yield from unused(file, place, ("encoding",), "this kind of file states its own encoding")


def _keep(study: Study, rule: Keep, place: Place) -> Iterator[Fault]:
    if bool(rule.column) == bool(rule.variable):
        yield place, "a rule tests one thing. Give `column` or `variable`."
    elif rule.variable and rule.variable not in study.variables:
        yield (
            place,
            f"{quoted(rule.name)} is not under `variables`.{suggestion(rule.name, study.variables)} Declare it.",
        )
    elif not (rule.bounds or rule.among or rule.not_in):
        yield place, f"the rule on {quoted(rule.name)} tests nothing. Give `in`, `not_in`, `min` or `max`."
    elif rule.is_dated and None in map(plain_day, rule.bounds):
        yield place, f"found {listing(rule.bounds)}; `min` and `max` are numbers, or dates as 2020-12-31."
    elif rule.variable and study.variables[rule.variable].quantiles and (rule.among or rule.not_in):
        yield place, "quantiles are cut among the rows that are kept, so they cannot choose them. Use `min` or `max`."


def _update(study: Study, update: Update, place: Place) -> Iterator[Fault]:
    yield from _file(update, place)
    if not update.variables and not update.status:
        yield place, "this file changes nothing. Give `values`, `indicator`, `count` or `status`."
    if update.status and not study.outcome.status:
        yield (*place, "status"), "the outcome has no codes for this column. Use `time`, `status` and their codes."
    for name in update.variables:
        if name not in study.variables:
            yield place, f"{quoted(name)} is not under `variables`.{suggestion(name, study.variables)} Declare it."
        elif name == update.count and study.variables[name].type != "continuous":
            yield (*place, "count"), f"{quoted(name)} is a count, so make it `continuous`; `cut` can group it."
        elif name in (update.count, update.indicator):
            variable = study.variables[name]
            why = "this variable is made from `updates` and starts at 0"
            yield from unused(
                variable, ("variables", name), ("column", "formula", "groups", "missing", "transform"), why
            )
            if variable.type != "continuous" and set(map(loose, variable.levels or ())) != {0, 1}:
                yield ("variables", name, "levels"), "an indicator is 0 or 1. Give `levels: {0: No, 1: Yes}`."
