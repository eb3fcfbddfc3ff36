"""Choosing terms by their tests. The main analysis and every resample run this same code."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from survreport.modelling.modeller import Modeller, Test
from survreport.stats.inference import ChiSquare
from survreport.study import Study
from survreport.study.terms import Term, Terms, in_order, without

Move = Callable[[Terms, int], Terms]


@dataclass(frozen=True)
class RoundOfTests:
    """Each of some terms tested against `model`, and the one, if any, that was then dropped or added."""

    step: int
    move: str
    model: Terms
    tests: dict[Term, Test]
    moved: Term | None = None


@dataclass(frozen=True)
class Selected:
    terms: Terms
    rounds: list[RoundOfTests]


def all_terms(study: Study) -> Terms:
    return (*study.others, *study.products)


def fixed_terms(study: Study) -> Terms:
    """The forced variables, and the declared interactions with their variables."""
    return in_order((*study.forced, *study.interacting, *study.products), all_terms(study))


def passes(test: Test, alpha: float) -> bool:
    return _log_p(test) < math.log(alpha)


def _log_p(test: Test) -> float:
    # A term that cannot be tested is the first to go and never comes in.
    return test.log_p if isinstance(test, ChiSquare) else math.inf


def select(modeller: Modeller, study: Study) -> Selected:
    """Apply the study's method of selection."""
    if study.selection_method == "full":
        return Selected(all_terms(study), [])
    search = _Search(modeller, all_terms(study), fixed_terms(study), study.selection.alpha)
    terms = search.collett() if study.selection_method == "collett" else search.settle(search.pool, search.drop, 3)
    return Selected(terms, search.rounds)


class _Search:
    """Steps are numbered as in docs/methods.md."""

    def __init__(self, modeller: Modeller, pool: Terms, fixed: Terms, alpha: float) -> None:
        self.modeller, self.pool, self.fixed, self.alpha = modeller, pool, fixed, alpha
        self.rounds: list[RoundOfTests] = []

    def collett(self) -> Terms:
        alone = {term: self.modeller.test((term,), term) for term in without(self.pool, *self.fixed)}
        self.rounds.append(RoundOfTests(1, "screen", (), alone))
        failed = tuple(term for term, test in alone.items() if not passes(test, self.alpha))
        terms = self.settle(without(self.pool, *failed), self.drop, 3)
        terms = self.settle(terms, lambda terms, step: self.add(terms, step, failed), 5)
        return self.settle(terms, self.drop_or_add, 6)

    def settle(self, terms: Terms, move: Move, step: int) -> Terms:
        visited = {terms}
        while (after := move(terms, step)) not in visited:
            visited.add(terms := after)
        if after != terms:
            undone = self.rounds.pop()
            self.rounds.append(RoundOfTests(step, "cycle", undone.model, undone.tests))
        return terms

    def drop(self, terms: Terms, step: int) -> Terms:
        tests = {term: self.modeller.test(terms, term) for term in without(terms, *self.fixed)}
        if not tests:
            return terms
        # Of two that are aliased with each other, the later one goes.
        weakest = max(reversed(tests), key=lambda term: _log_p(tests[term]))
        moved = None if passes(tests[weakest], self.alpha) else weakest
        self.rounds.append(RoundOfTests(step, "drop", terms, tests, moved))
        return without(terms, moved or "")

    def add(self, terms: Terms, step: int, offered: Terms) -> Terms:
        larger = {term: in_order((*terms, term), self.pool) for term in without(offered, *terms)}
        tests = {term: self.modeller.test(model, term) for term, model in larger.items()}
        if not tests:
            return terms
        strongest = min(tests, key=lambda term: _log_p(tests[term]))
        moved = strongest if passes(tests[strongest], self.alpha) else None
        self.rounds.append(RoundOfTests(step, "add", terms, tests, moved))
        return larger[moved] if moved else terms

    def drop_or_add(self, terms: Terms, step: int) -> Terms:
        fewer = self.drop(terms, step)
        return fewer if fewer != terms else self.add(terms, step, self.pool)
