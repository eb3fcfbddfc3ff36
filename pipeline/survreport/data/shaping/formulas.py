"""A formula's values, from the columns that it names."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from survreport.arrays import Flags, Floats
from survreport.data import arrow
from survreport.data.assembly import Reading
from survreport.data.dates import is_mostly_dates, on_one_clock
from survreport.data.labels import as_named
from survreport.data.misreadings.dates import bare_years
from survreport.data.numbers import outside_valid, read_numbers
from survreport.data.table import Column, Table
from survreport.errors import InputError
from survreport.study import Study, limits
from survreport.study.codes import Codes, listing, loose, quoted
from survreport.study.days import plain_day
from survreport.study.formulas import Operand, Operation, Term, parse_formula

_ARITHMETIC: dict[str, Callable[..., Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "**": np.power,
    "negative": np.negative,
    "log": np.log,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
}
_TESTS: dict[str, Callable[..., Flags]] = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
    "and": lambda *values: reduce(np.logical_and, values),
    "or": lambda *values: reduce(np.logical_or, values),
    "not": np.logical_not,
}
# These can give infinity or no number from sound ones, and a later step could hide that.
_CAN_FAIL = ("*", "/", "**", "log", "exp", "sqrt")


def with_formulas(reading: Reading, table: Table, study: Study, names: Iterable[str]) -> Table:
    """The table with a column for each of these variables that has a formula, and whose columns it has."""
    columns = dict(table.columns)
    for name in names:
        formula = study.variables[name].formula
        if formula and study.column(name) not in columns and set(study.sources(name)) <= set(columns):
            values = _Evaluation(reading, table, study, name).result(formula)
            columns[study.column(name)] = Column(name, arrow.from_numpy(values), table.lines, table.origin)
    return replace(table, columns=columns)


@dataclass(frozen=True)
class _Value:
    numbers: Floats
    is_date: bool = False


class _Evaluation:
    def __init__(self, reading: Reading, table: Table, study: Study, name: str) -> None:
        self.reading, self.table, self.study, self.name = reading, table, study, name
        self.operands: dict[str, _Value] = {}
        self.unknown = np.zeros(len(table), bool)
        self.impossible = np.zeros(len(table), bool)

    def result(self, text: str) -> Floats:
        formula = parse_formula(text)
        self._read_dates(formula.columns)
        with np.errstate(all="ignore"):
            value = self._value(formula.term)
        if value.is_date:
            raise self._refusal("gives a date. Subtract another date, for a number of days")
        self.impossible |= np.abs(value.numbers) > limits.MAGNITUDE
        if (rows := np.flatnonzero(self.impossible & ~self.unknown)).size:
            cells = (f"{name} is {quoted(self.table[name].take(rows[:1]).texts[0])}" for name in formula.columns[:5])
            self.reading.faults.append(
                f"{self.table.origin.places(self.table.lines[rows])}: the formula of {quoted(self.name)} has no result "
                f"where {' and '.join(cells)}: it divides by zero, takes the logarithm or root of too low a number, or "
                "overflows. Correct the value or the formula, or list the value under `missing`."
            )
        # Minus zero would be a level of its own.
        return np.where(self.unknown | self.impossible, np.nan, value.numbers + 0.0)

    def _missing(self, column: str) -> Codes:
        return self.reading.missing(*self.study.variables[self.name].missing, *self.study.missing_codes(column))

    def _read_dates(self, names: Iterable[str]) -> None:
        """A formula's dates are read together, as one may settle the order of day and month in another."""
        start, spelling = loose(self.study.outcome.start or ""), self.reading.date_format
        dated = [
            name
            for name in names
            if (loose(name) == start and spelling) or is_mostly_dates(self.table[name], spelling, self._missing(name))
        ]
        if not dated:
            return
        columns = [self.table[name] for name in dated]
        missing = self.reading.missing(*(code for name in dated for code in self._missing(name).codes))
        dates = on_one_clock(self.reading.dates(columns, missing))
        self.reading.faults += bare_years(columns, dates)
        self.operands |= {name: _Value(days, is_date=True) for name, days in zip(dated, dates, strict=True)}

    def _operand(self, name: str) -> _Value:
        if name not in self.operands:
            column = self.table[name]
            numbers = read_numbers(column, self._missing(name), self.reading.faults)
            for variable in self.study.declared_on(name):
                self.reading.faults += outside_valid(column, numbers, variable.valid)
            self.operands[name] = _Value(numbers)
        self.unknown |= np.isnan(self.operands[name].numbers)
        return self.operands[name]

    def _value(self, term: Term) -> _Value:
        match term:
            case float():
                return _Value(np.array(term))
            case str() if (day := plain_day(term)) is not None:
                return _Value(np.array(float(day)), is_date=True)
            case Operand(name):
                return self._operand(name)
            case Operation("==" | "!=" as test, (Operand(name), str(code)) | (str(code), Operand(name))) if (
                plain_day(code) is None
            ):
                return _Value((self._has_code(name, code) == (test == "==")).astype(float))
            case Operation(operator, arguments):
                return self._operation(operator, [self._value(argument) for argument in arguments])
        raise self._refusal(
            f"has the text {quoted(str(term))}. Compare a column with it by == or !=; or use `backquotes` for a name"
        )

    def _has_code(self, name: str, code: str) -> Flags:
        column = self.table[name]
        self.reading.faults += column.failed_formulas(self._missing(name))
        found = as_named(column, Codes((code,)), self.reading.faults, some=True).positions(Codes((code,))) >= 0
        self.unknown |= column.among(self._missing(name)) & ~found
        return found

    def _operation(self, operator: str, arguments: list[_Value]) -> _Value:
        is_date = self._gives_date(operator, [argument.is_date for argument in arguments])
        numbers = [argument.numbers for argument in arguments]
        if operator in _TESTS:
            return _Value(np.asarray(_TESTS[operator](*numbers), float))
        result = _ARITHMETIC[operator](*numbers)
        if operator in _CAN_FAIL:
            self.impossible |= ~np.isfinite(result)
        return _Value(result, is_date)

    def _gives_date(self, operator: str, dated: list[bool]) -> bool:
        if not any(dated) or (all(dated) and operator in ("-", "<", "<=", ">", ">=", "==", "!=")):
            return False
        is_shift = (operator == "+" and not all(dated)) or (operator == "-" and dated[0])
        if is_shift or (all(dated) and operator in ("min", "max")):
            return True
        dates = listing(name for name, value in self.operands.items() if value.is_date) or "the one in quotes"
        raise self._refusal(f"uses a date as a number. Dates, here {dates}, can be compared or subtracted")

    def _refusal(self, problem: str) -> InputError:
        return InputError(f"{self.table.origin.file}: the formula of {quoted(self.name)} {problem}.")
