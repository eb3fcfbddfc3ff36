"""A variable's formula as a tree of plain data. Python's parser reads it, and nothing ever runs it as code."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from survreport.study import limits
from survreport.study.codes import narrow, quoted

# How many arguments each takes, at least and at most.
FUNCTIONS = {"log": (1, 1), "exp": (1, 1), "sqrt": (1, 1), "abs": (1, 1), "min": (2, 100), "max": (2, 100)}
_OPERATORS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Pow: "**",
    ast.USub: "negative",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.And: "and",
    ast.Or: "or",
    ast.Not: "not",
}
# As R, Stata and a word processor spell them.
_SPELLINGS = {"^": "**", "−": "-", "–": "-", "×": "*", "≤": "<=", "≥": ">=", "≠": "!="}
_TOKEN = re.compile(
    r"""`(?P<odd>[^`]+)`|"(?P<double>[^"]*)"|'(?P<single>[^']*)'"""
    r"|(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)|(?P<name>[^\W\d][\w.]*)(?P<call>\s*\()?|(?P<sign>\S)"
)
_ALLOWED = f"A formula has columns, numbers, + - * / **, comparisons, and, or, not, and {', '.join(FUNCTIONS)}"


@dataclass(frozen=True)
class Operand:
    column: str


@dataclass(frozen=True)
class Operation:
    operator: str
    arguments: tuple["Term", ...]


# A text is a code or a date that was typed in quotes.
Term = float | str | Operand | Operation


@dataclass(frozen=True)
class Formula:
    term: Term
    columns: tuple[str, ...]


@lru_cache(maxsize=limits.PARAMETERS)
def parse_formula(text: str) -> Formula:
    """Raises ValueError, with what to tell the user."""
    if len(text) > limits.FORMULA_CHARACTERS:
        raise ValueError(f"a formula is limited to {limits.FORMULA_CHARACTERS:,} characters")
    leaves: list[Term] = []
    # Python sees only signs and our own placeholders, so a column may be called `class` or `ph.ecog`.
    spelt = " ".join(_placeholder(token, leaves) for token in _TOKEN.finditer(text))
    try:
        tree = ast.parse(spelt.replace("* *", "**").replace(" =", "="), mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise ValueError(
            "this is not a formula. Close each bracket, write == to compare, and put `backquotes` around a name "
            "that has spaces or signs"
        ) from None
    term = _term(tree.body, lambda name: leaves[int(name[1:])], depth=1)
    columns = tuple(dict.fromkeys(leaf.column for leaf in leaves if isinstance(leaf, Operand)))
    if not columns:
        raise ValueError("this formula has no column in it, so it never varies. Name one")
    return Formula(term, columns)


def _placeholder(token: re.Match[str], leaves: list[Term]) -> str:
    name, sign = token["name"], narrow(token["sign"] or "")
    if sign:
        if sign not in _SPELLINGS and sign not in "+-*/<>=!(),":
            raise ValueError(f"{quoted(sign)} has no meaning here. {_ALLOWED}")
        return _SPELLINGS.get(sign, sign)
    if name in ("and", "or", "not") or (token["call"] and name in FUNCTIONS):
        return f"{name} (" if token["call"] else name
    if token["call"]:
        raise ValueError(f"there is no function {quoted(name)}. {_ALLOWED}")
    if token["number"]:
        leaves.append(float(token["number"]))
    else:
        column = name or token["odd"]
        leaves.append(Operand(column) if column else token["double"] or token["single"] or "")
    return f"_{len(leaves) - 1}"


def _term(node: ast.expr, leaf: Callable[[str], Term], depth: int) -> Term:
    def operation(operator: str, *arguments: ast.expr) -> Operation:
        return Operation(operator, tuple(_term(argument, leaf, depth + 1) for argument in arguments))

    if depth > limits.FORMULA_DEPTH:
        raise ValueError(f"nesting in a formula is limited to {limits.FORMULA_DEPTH} levels")
    match node:
        case ast.Name(name) if name not in FUNCTIONS:
            return leaf(name)
        case ast.UnaryOp(ast.UAdd(), operand):
            return _term(operand, leaf, depth + 1)
        case ast.UnaryOp(sign, operand):
            return operation(_OPERATORS[type(sign)], operand)
        case ast.BinOp(left, ast.Pow(), right):
            return _checked_power(operation("**", left, right))
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return operation(_OPERATORS[type(sign)], left, right)
        case ast.BoolOp(word, values):
            return operation(_OPERATORS[type(word)], *values)
        case ast.Compare(left, [sign], [right]) if type(sign) in _OPERATORS:
            return operation(_OPERATORS[type(sign)], left, right)
        case ast.Compare():
            raise ValueError("compare two things at a time, as in `age >= 18 and age < 65`")
        case ast.Call(ast.Name(name), arguments, []) if name in FUNCTIONS:
            fewest, most = FUNCTIONS[name]
            if not fewest <= len(arguments) <= most:
                raise ValueError(f"`{name}` takes {'one argument' if most == 1 else f'{fewest} to {most} arguments'}")
            return operation(name, *arguments)
    raise ValueError(f"this is not a formula. {_ALLOWED}; decimals take a point")


def _checked_power(power: Operation) -> Operation:
    exponent = power.arguments[1]
    while isinstance(exponent, Operation) and exponent.operator == "negative":
        exponent = exponent.arguments[0]
    match exponent:
        case Operation("**", (float(), _)):
            raise ValueError(f"a power is limited to {limits.FORMULA_POWER}, and cannot be a power of a number itself")
        case float() if exponent > limits.FORMULA_POWER:
            raise ValueError(f"a power is limited to {limits.FORMULA_POWER}")
    return power
