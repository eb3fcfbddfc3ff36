"""Names, codes and keys as a reader would say them."""

import math

from survreport.render.lookup import Lookup
from survreport.render.numbers import Formatter, plain
from survreport.render.outcome import is_death
from survreport.render.words import words
from survreport.results import At, ModelName, Results, Where
from survreport.results.keys import model_text
from survreport.study.families import FAMILIES
from survreport.study.terms import Level, Product, Term, parts_of
from survreport.study.units import TimeUnit

QUARTILES = ("q25", "q50", "q75")


class Labels:
    def __init__(self, results: Results, formatter: Formatter) -> None:
        self.lookup = Lookup(results, formatter)
        self.description = results.description
        self.variables = results.description.variables
        self.formatter = formatter
        self.own_names = results.study.report.names
        # The colours that the study chose, by the term whose curves take them.
        self.colours: dict[Term, tuple[str, ...]] = {results.study.focus or "": results.study.report.curves.colours}
        self.treatment, self.recurrent = results.study.treatment, results.design.recurrent
        self.has_landmark = bool(results.study.outcome.landmark)
        self.own_times = _in_own_unit(results, formatter)
        self.of_deaths = is_death(results.description.causes[0])

    def phrase(self, heading: str, name: str, **fields: object) -> str:
        """A phrase from templates/words, with the time unit and the outcome filled in."""
        units = words()["units"]
        shown = self.description.shown_unit
        return words()[heading][name].format(
            unit=shown, one_unit=units[shown], outcome=self.description.causes[0], **fields
        )

    def axis(self, quantity: str, term: str, log: bool) -> str:
        """An axis's title, in the words that suit the outcome."""
        quantity = "alive" if quantity == "survival" and self.of_deaths else quantity
        if quantity == "time":
            quantity = "log_time" if log else "landmark_time" if self.has_landmark else quantity
        of_rates = self.recurrent and quantity in words()["rate_axes"]
        return self.phrase("rate_axes" if of_rates else "axes", quantity, term=term)

    def role(self, role: str) -> str:
        """Roles without a phrase are the user's own names, such as a pattern's or a cause's."""
        if role in FAMILIES:
            return FAMILIES[role].label[0].upper() + FAMILIES[role].label[1:]
        return self.phrase("roles", role) if role in words()["roles"] else role

    def model(self, model: ModelName) -> str:
        """The user's own name for a cause, a reason for censoring or a state."""
        return model_text(model, self.description)

    def term(self, term: Term) -> str:
        return " × ".join(self.variables[name].label for name in parts_of(term))

    def with_unit(self, term: Term, measured: bool = False) -> str:
        """A grouped variable's name takes the unit only where its `measured` values are meant, not its levels."""
        variable = self.variables.get(term) if isinstance(term, str) else None
        return (
            f"{variable.label} ({variable.unit})"
            if variable and variable.unit and (measured or not variable.is_factor)
            else self.term(term)
        )

    def level(self, term: Term, code: Level) -> str:
        """A level's label, or the words for a quartile group or a column of a curved term."""
        if isinstance(term, Product) or isinstance(code, Product):
            sides = zip(parts_of(term), parts_of(code or Product("", "")), strict=True)
            return " × ".join(self.level(name, side) or self.step(name) for name, side in sides)
        if bounds := self.lookup.get("quartile_group", "", term, code):
            is_last = bounds.key == self.lookup.find("quartile_group", term=term)[-1].key
            place = "lowest" if code == "q1" else "highest" if is_last else "between"
            return self.phrase("quartile_groups", place, low=bounds["from"], high=bounds["to"])
        levels = self.variables[term].levels if term in self.variables else {}
        if code in levels:
            return levels[code]
        name = words()["levels"].get(code, code)
        value = self._quartile(term, code)
        return f"{name} ({value})" if value else name

    def contrast(self, term: Term, code: Level = "") -> str:
        """What a ratio compares: a level with the reference, or two values one step apart."""
        if isinstance(term, Product) or isinstance(code, Product):
            return self.level(term, code)
        if term in self.variables and code in (levels := self.variables[term].levels):
            pair = {each: levels[each] for each in (code, self.reference(term))}
            # Quantile groups go by their numbers, since tables give their ranges.
            brief = {each: each if name.startswith(f"{each} (") else name for each, name in pair.items()}
            names = brief if self.variables[term].closed_on_the_right else pair
            return self.phrase("contrasts", "levels", level=names[code], reference=names[self.reference(term)])
        if code in ("q25", "q75"):
            return self.phrase(
                "contrasts", "levels", level=self.level(term, code), reference=self.curve_reference(term)
            )
        return self.level(term, code) or self.step(term)

    def curve_reference(self, term: str) -> str:
        """The value with which a curve's others are compared."""
        declared = self.variables[term].reference
        return self.level(term, "q50") if declared is None else f"{words()['levels']['declared']} ({plain(declared)})"

    def step(self, term: str) -> str:
        variable = self.variables[term]
        if variable.is_shown_doubled:
            return self.phrase("contrasts", "doubling")
        if variable.log:
            return self.phrase("contrasts", "fold", size=plain(float(f"{math.exp(min(variable.per, 20)):.3g}")))
        if variable.per == 1:
            one = words()["units"].get(variable.unit or "")
            return self.phrase(
                "contrasts",
                "step",
                size=one or (f"1 {variable.unit}" if variable.unit else words()["contrasts"]["unit"]),
            )
        unit = variable.unit or words()["contrasts"]["units"]
        # As in 100 × 10⁹/L.
        size = f"{plain(variable.per)} × {unit}" if unit[0].isdigit() else f"{plain(variable.per)} {unit}"
        return self.phrase("contrasts", "step", size=size)

    def when(self, at: At) -> str:
        """The `at` of a key: a time, a period, or the value of another variable."""
        if isinstance(at, Where):
            return f"{self.with_unit(at.variable)}: {self.level(at.variable, at.code)}"
        if isinstance(at, str):
            return words()["periods"][at]
        shown, unit = self.own_times.get(float(at)) or (self.formatter.time(float(at)), self.description.shown_unit)
        return f"{shown} {words()['units'][unit] if shown == '1' else unit}"

    def reference(self, term: str) -> str:
        """The first level, unless missing values left it out of the models."""
        fitted = (*self.lookup.find("cox", "reference", term=term), *self.lookup.find("aft", "reference", term=term))
        return next(
            (record.key.code for record in fitted if record["reference"]),
            next(iter(self.variables[term].levels)),
        )

    def _quartile(self, term: str, code: str) -> str:
        """The value of a variable at a quartile where the models evaluate it."""
        held = [record[code] for record in self.lookup.find("shape", code, term=term)] if code in QUARTILES else []
        held += [record["value"] for record in self.lookup.find("modifier", "value", at=Where(term, code))]
        held += [record["value"] for record in self.lookup.find("standardised", "value", term=term, level=code)]
        return str(held[0]) if held else ""


def _in_own_unit(results: Results, formatter: Formatter) -> dict[float, tuple[str, TimeUnit]]:
    """Report times that are round only as the study gave them: 180 days, and not 5.9 months."""
    study = results.study
    halves = [2 * time * formatter.shown_per_unit for time in study.times]
    are_round = all(math.isclose(each, round(each), rel_tol=0.01) for each in halves)
    if are_round or study.report.time_unit or not all(float(time).is_integer() for time in study.times):
        return {}
    return {time: (plain(time), study.outcome.unit) for time in study.times}
