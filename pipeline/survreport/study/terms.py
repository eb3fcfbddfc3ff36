"""The terms of a model: variables, by their names, and products of two."""

from collections.abc import Iterable
from typing import NamedTuple, TypeVar


class Product(NamedTuple):
    """An interaction of two variables; or, as a level of one, a level of each."""

    first: str
    second: str


Term = str | Product
Level = str | Product
Terms = tuple[Term, ...]
VariableNames = tuple[str, ...]
T = TypeVar("T", bound=Term)


def parse_term(text: str) -> Term:
    """A term as a study file or model.json writes it. No variable's name holds a colon."""
    first, colon, second = text.partition(":")
    return Product(first, second) if colon else text


def parts_of(term: Term | Level) -> tuple[str, ...]:
    return (term,) if isinstance(term, str) else tuple(term)


def spelt(term: Term | Level) -> str:
    return ":".join(parts_of(term))


def variables_of(terms: Iterable[Term]) -> VariableNames:
    return tuple(dict.fromkeys(name for term in terms for name in parts_of(term)))


def main_effects(terms: Iterable[Term]) -> VariableNames:
    return tuple(term for term in terms if isinstance(term, str))


def without(terms: Iterable[T], *dropped: Term) -> tuple[T, ...]:
    gone = set(dropped)
    return tuple(term for term in terms if term not in gone)


def in_order(terms: Iterable[Term], order: Iterable[T]) -> tuple[T, ...]:
    """These terms as `order` lists them, so that one model has one name and one order of aliasing."""
    wanted = set(terms)
    return tuple(term for term in order if term in wanted)


def terms_with(terms: Iterable[Term], name: Term) -> Terms:
    """A variable's own term, and the products that it is part of."""
    return tuple(term for term in terms if name in parts_of(term))


def partners_of(terms: Iterable[Term], name: str) -> VariableNames:
    """The variables that modify this one's effect."""
    return without(variables_of(terms_with(terms, name)), name)
