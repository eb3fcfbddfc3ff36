"""Which results rest on so few subjects or events that their counts are hidden."""

from functools import cached_property

from survreport.disclosure.rounding import Rounding
from survreport.results import Key, ModelName, Results, Where
from survreport.study.terms import Level, Product, Term, partners_of, parts_of

SIZES = ("n", "subjects")
EVENTS = ("events", "with_event")
# Their records of a level compare it with no other.
OF_ONE_GROUP = ("performance", "extrapolation")
# Their keys name another variable, whose bearing on the treatment or exposure they measure.
AGAINST_THE_FOCUS = ("interaction", "modification", "confounding", "mediation")


class Support:
    """A result rests on its model's subjects and events, on those of its level, and on those of the reference level.

    Where it records no counts, those of the same model stand in, and so do those of the final model and of the sample.
    """

    def __init__(self, results: Results, rounding: Rounding) -> None:
        self._results, self._rounding = results, rounding
        self._variables = results.description.variables
        self._few_subjects: set[Key] = set()
        self._few: set[Key] = set()
        self._references: dict[tuple[ModelName, Term], Level] = {}
        for key, found in results.by_key.items():
            if "events" in found and (found.keys() & SIZES or key.analysis == "period"):
                # A level without a term, such as a risk group, means something in its own analysis alone.
                place = key if key.level and not key.term else key._replace(analysis="")
                if any(rounding.is_small(found.get(name)) for name in SIZES):
                    self._few_subjects.add(place)
                if any(rounding.is_small(found.get(name)) for name in (*SIZES, *EVENTS)):
                    self._few.add(place)
            elif key.analysis == "baseline" and key.level and not key.at and rounding.is_small(found["n"]):
                self._few_subjects.add(key._replace(analysis=""))
            if found.get("reference") == 1:
                self._references.setdefault((key.model, key.term), key.level)
        self._few |= self._few_subjects

    def has_few_subjects(self, key: Key) -> bool:
        """Whether the record's own group is small, so that even a zero would tell of each of its members."""
        return self._is_among(self._few_subjects, key)

    def is_sparse(self, key: Key) -> bool:
        """Whether the record's own group has few subjects or few events."""
        return self._is_among(self._few, key)

    def is_thin(self, key: Key) -> bool:
        """Whether an estimate or a test under this key rests on a hidden count."""
        if self.is_sparse(key._replace(term="", level="")) or self._is_of_a_sparse_cell(key):
            return True
        focus = self._results.study.focus
        if focus and key.analysis in AGAINST_THE_FOCUS and self.is_thin(Key("answer", term=focus)):
            return True
        model = self._results.models.get(key.model, self._results.models.get("final"))
        if not key.term and model and model.terms:
            # What is said of a whole model is said of its terms, if every one of them is hidden.
            return all(self.is_thin(key._replace(term=term, level="")) for term in model.terms)
        codes = parts_of(key.level) if isinstance(key.level, Product) else (key.level,) * 2
        return any(self._term_is_thin(key, name, code) for name, code in zip(parts_of(key.term), codes, strict=False))

    @cached_property
    def model_has_a_thin_level(self) -> bool:
        """Whether any coefficient or stratum of the final model rests on a hidden count."""
        results = self._results
        fits = (results.design.family.form.analysis, "penalised")
        final = (key for key in results.by_key if key.model == "final" and key.analysis in fits)
        strata = (Key("", "", name, code) for name in results.study.strata for code in self._variables[name].levels)
        return any(map(self.is_thin, final)) or any(map(self.is_sparse, strata))

    def _term_is_thin(self, key: Key, name: str, code: str) -> bool:
        def is_sparse(level: Level) -> bool:
            return self.is_sparse(key._replace(term=name, level=level))

        levels = self._variables[name].levels if name in self._variables else {}
        if code in levels and key.analysis in OF_ONE_GROUP:
            return is_sparse(code)
        if code in levels:
            final = self._references.get(("final", name), next(iter(levels)))
            return is_sparse(code) or is_sparse(self._references.get((key.model, name), final))
        # A test of all the levels together needs two that are shown.
        return is_sparse(code) or (len(levels) > 1 and sum(not is_sparse(level) for level in levels) < 2)

    def _is_among(self, places: set[Key], key: Key) -> bool:
        groups: list[tuple[Term, Level]] = [("", ""), (key.term, key.level)]
        groups += [key.at] if isinstance(key.at, Where) else []
        groups += [(key.at.variable, "")] if isinstance(key.at, Where) else []
        return key._replace(at="") in places or any(
            Key("", model, term, level, at) in places
            for model in (key.model, "", "final")
            for term, level in groups
            for at in ("", key.at)
        )

    def _is_of_a_sparse_cell(self, key: Key) -> bool:
        """A level within a period, or within another factor's level, has no count of its own.

        The variance of a log ratio is at least 1/d for each cell of d events, so a small error shows that d is large.
        """
        found = self._results.by_key.get(key, {})
        error = found.get("se")
        if not (key.level and self._are_factors(key.term) and isinstance(error, float) and "lower" in found):
            return False
        model = self._results.models.get(key.model)
        partners = partners_of(model.terms, key.term) if model and isinstance(key.term, str) else ()
        within_a_level = isinstance(key.at, Where) and self._are_factors(key.at.variable) and "events" not in found
        is_cell = isinstance(key.term, Product) or within_a_level or key.analysis == "time_split"
        return (
            (is_cell or any(map(self._are_factors, partners)))
            and key.time is None
            and (error**2 * self._rounding.threshold >= 1)
        )

    def _are_factors(self, term: Term) -> bool:
        return all(name in self._variables and self._variables[name].is_factor for name in parts_of(term))
