"""Which tests a search must make: bounds on the evidence for each term, from one fit."""

import math
from typing import NamedTuple

import numpy as np

from survreport.modelling.modeller import Modeller
from survreport.stats.cox.model import Cox
from survreport.stats.cox.neighbours import bounds_of_adding, bounds_of_dropping
from survreport.stats.inference import ChiSquare
from survreport.study.terms import Term, Terms

# For fewer terms, the tests themselves take no longer.
FEWEST_BOUNDED = 4


class LogP(NamedTuple):
    """The range within which a test's log p lies. One that cannot be made counts as infinite."""

    least: float = -math.inf
    most: float = math.inf


def bound_tests(modeller: Modeller, terms: Terms, tested: Terms) -> dict[Term, LogP]:
    """For dropping each of `tested` from the model, or else for adding each to it. Only Cox's likelihood has bounds."""
    unknown = dict.fromkeys(tested, LogP())
    is_plain_cox = type(modeller) is Modeller and not modeller.robust and type(modeller.likelihood) is Cox
    if len(tested) < FEWEST_BOUNDED or not is_plain_cox or not modeller.cohort.event.any():
        return unknown
    maximum, is_dropping = modeller.maximum(terms), tested[0] in terms
    moved = terms if is_dropping else tested
    widths = [modeller.width(term) for term in moved]
    if not (maximum.regular and maximum.free.all() and all(widths)):
        return unknown
    x = modeller.stacked(terms if is_dropping else (*terms, *tested))
    point = modeller.likelihood.objective(x)(np.append(maximum.estimate, np.zeros(len(x) - len(maximum.estimate))))
    if is_dropping:
        bounds = bounds_of_dropping(point, maximum.estimate, widths)
    else:
        bounds = bounds_of_adding(point, len(maximum.estimate), widths)
    found = {
        term: LogP(ChiSquare(upper, width).log_p if upper < math.inf else -math.inf, ChiSquare(lower, width).log_p)
        for term, width, (lower, upper) in zip(moved, widths, bounds.tolist(), strict=True)
        if lower > 0
    }
    return {term: found.get(term, LogP()) for term in tested}
