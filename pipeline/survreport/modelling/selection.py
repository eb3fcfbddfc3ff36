"""Choosing terms by their tests. The main analysis and every resample run this same code."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from survreport.modelling.modeller import Modeller, Test
from survreport.modelling.neighbours import LogP, bound_tests
from survreport.stats.inference import ChiSquare
from survreport.study import Study
from survreport.study.terms import Term, Terms, in_order, without

Move = Callable[[Terms, int], Terms]
# Among more terms, even a recorded search makes only the tests that could decide a move.
MOST_TESTED_IN_FULL = 50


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


def select(modeller: Modeller, study: Study, *, recorded: bool = False) -> Selected:
    """Apply the study's method of selection. Its rounds have every test only if they are to be `recorded`."""
    if study.selection_method == "full":
        return Selected(all_terms(study), [])
    search = _Search(modeller, all_terms(study), fixed_terms(study), study.selection.alpha, recorded)
    terms = search.collett() if study.selection_method == "collett" else search.settle(search.pool, search.drop, 3)
    return Selected(terms, search.rounds)


class _Search:
    """Steps are numbered as in docs/methods.md."""

    def __init__(self, modeller: Modeller, pool: Terms, fixed: Terms, alpha: float, recorded: bool) -> None:
        self.modeller, self.pool, self.fixed, self.alpha = modeller, pool, fixed, alpha
        self.recorded = recorded
        self.rounds: list[RoundOfTests] = []

    def collett(self) -> Terms:
        offered = without(self.pool, *self.fixed)
        bounds = dict.fromkeys(offered, LogP()) if self.recorded else bound_tests(self.modeller, (), offered)
        level = math.log(self.alpha)
        in_doubt = [term for term, log_p in bounds.items() if log_p.least < level <= log_p.most]
        alone = {term: self.modeller.test((term,), term) for term in in_doubt}
        self.rounds.append(RoundOfTests(1, "screen", (), alone))
        failed = tuple(
            term for term in offered if (_log_p(alone[term]) if term in alone else bounds[term].least) >= level
        )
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
        tests = self._contenders(terms, without(terms, *self.fixed), weakest=True)
        if not tests:
            return terms
        # Of two that are aliased with each other, the later one goes.
        weakest = max(reversed(tests), key=lambda term: _log_p(tests[term]))
        moved = None if passes(tests[weakest], self.alpha) else weakest
        self.rounds.append(RoundOfTests(step, "drop", terms, tests, moved))
        return without(terms, moved or "")

    def add(self, terms: Terms, step: int, offered: Terms) -> Terms:
        tests = self._contenders(terms, without(offered, *terms), weakest=False)
        if not tests:
            return terms
        strongest = min(tests, key=lambda term: _log_p(tests[term]))
        moved = strongest if passes(tests[strongest], self.alpha) else None
        self.rounds.append(RoundOfTests(step, "add", terms, tests, moved))
        return in_order((*terms, moved), self.pool) if moved else terms

    def drop_or_add(self, terms: Terms, step: int) -> Terms:
        fewer = self.drop(terms, step)
        return fewer if fewer != terms else self.add(terms, step, self.pool)

    def _contenders(self, terms: Terms, tested: Terms, *, weakest: bool) -> dict[Term, Test]:
        """The tests of those terms that could be the weakest and fail, or else the strongest and pass."""
        in_full = self.recorded and len(self.pool) <= MOST_TESTED_IN_FULL
        bounds = dict.fromkeys(tested, LogP()) if in_full else bound_tests(self.modeller, terms, tested)
        sign = 1 if weakest else -1
        at_best = {term: log_p.most if weakest else -log_p.least for term, log_p in bounds.items()}
        tests: dict[Term, Test] = {}
        to_beat = sign * math.log(self.alpha)
        for term in sorted(tested, key=at_best.__getitem__, reverse=True):
            # A record keeps the nearest miss, as the evidence for stopping.
            if at_best[term] < to_beat and (tests or not self.recorded):
                break
            tests[term] = self.modeller.test(terms if weakest else in_order((*terms, term), self.pool), term)
            to_beat = max(to_beat, sign * _log_p(tests[term]))
        return {term: tests[term] for term in tested if term in tests}
