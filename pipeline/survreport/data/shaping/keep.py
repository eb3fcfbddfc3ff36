"""The rows that pass a study's `keep` rules."""

import re
from dataclasses import replace

import numpy as np

from survreport.arrays import Flags
from survreport.data import arrow
from survreport.data.assembly import Reading, require
from survreport.data.labels import as_named
from survreport.data.numbers import read_numbers
from survreport.data.shaping.formulas import with_formulas
from survreport.data.shaping.grouping import cut_levels, interval_of
from survreport.data.table import Column, Table
from survreport.errors import InputError
from survreport.results.description import ExclusionRule
from survreport.study import Study
from survreport.study.codes import Codes, as_number, listing, quoted, suggestion
from survreport.study.days import plain_day
from survreport.study.models import Variable
from survreport.study.sources import Keep


def kept(reading: Reading, study: Study, table: Table) -> Table:
    if study.outcome.paramcd:
        endpoint = Keep.model_validate({"column": "PARAMCD", "in": [study.outcome.paramcd]})
        table = _apply(reading, table, endpoint, table["PARAMCD"], reading.missing(), "other_endpoint")
    for file, lines in reading.unmatched:
        reading.note("unmatched_join", np.count_nonzero(np.isin(table.lines, lines)), file)
    for rule in reading.source.keep:
        if rule.variable or rule.name not in table.columns:
            require(table, dict.fromkeys(study.sources(rule.name), "keep"))
            table = with_formulas(reading, table, study, [rule.name])
            column, missing = _as_declared(reading, table[study.column(rule.name)], study.variables[rule.name], rule)
        else:
            column, missing = table[rule.name], reading.missing(*study.missing_codes(rule.name))
        table = _apply(reading, table, rule, column, missing, "keep")
    return table


def _as_declared(reading: Reading, column: Column, variable: Variable, rule: Keep) -> tuple[Column, Codes]:
    """A variable's values, labelled with its levels, and the codes that are missing among them."""
    missing = reading.missing_in(variable)
    if variable.type != "continuous":
        declared = {code: group for group, codes in variable.groups.items() for code in codes} or variable.levels or {}
        column = as_named(column, Codes(declared), reading.faults)
        positions, labels = column.by_text(column.positions(Codes(declared))), list(declared.values())
        named = {text: labels[at] for text, at in zip(column.texts, positions, strict=True) if at >= 0}
        return replace(column, value_labels=column.value_labels | named), missing
    values = read_numbers(column, missing, reading.faults)
    if variable.cap:
        values = np.clip(values, variable.cap[0], variable.cap[1])
    if not variable.cut or rule.bounds:
        return replace(column, cells=arrow.from_numpy(values), value_labels={}), Codes(("NaN",))
    levels = cut_levels(variable)
    groups = np.nan_to_num(interval_of(values, variable.cut), nan=-1).astype(np.intp)
    return replace(column, cells=arrow.take(arrow.from_texts(levels), groups), value_labels=levels), Codes(("",))


def _apply(reading: Reading, table: Table, rule: Keep, column: Column, missing: Codes, step: ExclusionRule) -> Table:
    passes, known = np.ones(len(table), bool), np.ones(len(table), bool)
    if rule.among is not None or rule.not_in is not None:
        known = ~column.among(missing)
    if rule.among is not None:
        passes = _is_listed(reading, column, rule.among, known, "keep" if step == "keep" else "paramcd")
    if rule.not_in is not None:
        passes &= known & ~_is_excluded(reading, column, rule.not_in)
    if rule.bounds:
        if rule.is_dated:
            values = np.floor(reading.dates([column], missing)[0])
        else:
            values = read_numbers(column, missing, reading.faults)
        parse = plain_day if rule.is_dated else as_number
        known &= ~np.isnan(values)
        passes &= values >= (-np.inf if rule.min is None else parse(rule.min))
        passes &= values <= (np.inf if rule.max is None else parse(rule.max))
    if not passes.any():
        reading.stop_at_faults()
        raise InputError(f"{table.origin.file}: no row passes the `keep` rule on {quoted(rule.name)}. Widen it.")
    reading.exclude(step, table.lines[~passes], rule.name, rule.reason or "")
    reading.note("missing_in_keep", np.count_nonzero(~passes & ~known), rule.name)
    return table.where(passes)


def _is_listed(reading: Reading, column: Column, codes: tuple[str, ...], known: Flags, key: str) -> Flags:
    column = as_named(column, Codes(codes), reading.faults, some=True)
    positions = column.positions(Codes(codes))
    passes = positions >= 0
    seen = np.bincount(positions + 1, minlength=len(codes) + 1)[1:]
    # A code that matches nothing, while other values are dropped, is likely a slip for one of them.
    if not seen.all() and (known & ~passes).any():
        _refuse_absent(reading, column, [code for code, count in zip(codes, seen, strict=True) if not count], key)
    return passes


def _is_excluded(reading: Reading, column: Column, codes: tuple[str, ...]) -> Flags:
    """A later cut of the data may lack a code. But one that nearly spells a value would keep what it should drop."""
    column = as_named(column, Codes(codes), reading.faults, some=True)
    positions = column.positions(Codes(codes))
    seen = np.bincount(positions + 1, minlength=len(codes) + 1)[1:]
    absent = [code for code, count in zip(codes, seen, strict=True) if not count]
    if absent:
        others = [text for text in column.take(np.flatnonzero(positions < 0)).texts[:1000] if text]
        others += [column.value_labels[text] for text in others if text in column.value_labels]
        if slips := [code for code in absent if not re.search(r"\d", code) and suggestion(code, others)]:
            _refuse_absent(reading, column, slips, "keep")
    return positions >= 0


def _refuse_absent(reading: Reading, column: Column, absent: list[str], key: str) -> None:
    values = listing(sorted(set(column.texts)))
    reading.faults.append(
        f"{column.origin.file}: `{key}` lists {listing(absent)}, which no row has in column {quoted(column.name)}. "
        f"Its values are {values}. Correct or remove the code.{column.origin.encoding_advice(values)}"
    )
