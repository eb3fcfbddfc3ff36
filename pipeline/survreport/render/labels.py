"""Names, codes and keys as a reader would say them."""

import math

from survreport.render.lookup import Lookup
from survreport.render.numbers import Formatter, plain
from survreport.render.words import words
from survreport.results import Results


class Labels:
    def __init__(self, results: Results, formatter: Formatter) -> None:
        self.lookup = Lookup(results, formatter)
        self.description = results.description
        self.variables = results.description.variables
        self.formatter = formatter

    def phrase(self, heading: str, name: str, **fields: object) -> str:
        """A phrase from templates/words, with the time unit and the outcome filled in."""
        units = words()["units"]
        shown = self.description.shown_unit
        return words()[heading][name].format(
            unit=shown, one_unit=units[shown], outcome=self.description.causes[0], **fields
        )

    def role(self, role: str) -> str:
        """Roles without a phrase are the user's own names, such as a pattern's or a cause's."""
        return self.phrase("roles", role) if role in words()["roles"] else role

    def term(self, term: str) -> str:
        return " × ".join(self.variables[name].label for name in term.split(":"))

    def with_unit(self, term: str) -> str:
        unit = self.variables[term].unit if term in self.variables else None
        return f"{self.term(term)} ({unit})" if unit and not self.variables[term].is_factor else self.term(term)

    def level(self, term: str, code: str, brief: bool = False) -> str:
        """A level's label, or the words for a quartile group or a column of a curved term."""
        if ":" in term:
            sides = zip(term.split(":"), self._sides(term, code), strict=True)
            return " × ".join(self.level(name, side) or self.step(name) for name, side in sides)
        if bounds := self.lookup.get("quartile_group", "", term, code):
            is_last = bounds.key == self.lookup.find("quartile_group", term=term)[-1].key
            place = "lowest" if code == "q1" else "highest" if is_last else "next" if brief else "between"
            return self.phrase("quartile_groups", place, low=bounds["from"], high=bounds["to"])
        levels = self.variables[term].levels if term in self.variables else {}
        if code in levels:
            return levels[code]
        name = words()["levels"].get(code, code)
        value = self._quartile(term, code)
        return f"{name} ({value})" if value else name

    def contrast(self, term: str, code: str = "") -> str:
        """What a ratio compares: a level with the reference, or two values one step apart."""
        if term in self.variables and code in (levels := self.variables[term].levels):
            return self.phrase("contrasts", "levels", level=levels[code], reference=levels[self._reference(term)])
        if code in ("q25", "q75"):
            return self.phrase("contrasts", "levels", level=self.level(term, code), reference=self.level(term, "q50"))
        return self.level(term, code) or self.step(term)

    def step(self, term: str) -> str:
        variable = self.variables[term]
        if variable.log:
            return self.phrase("contrasts", "fold", size=plain(float(f"{math.exp(min(variable.per, 20)):.3g}")))
        if variable.per == 1:
            one = words()["units"].get(variable.unit or "")
            return self.phrase("contrasts", "step", size=one or f"1 {variable.unit or words()['contrasts']['unit']}")
        size = f"{plain(variable.per)} {variable.unit or words()['contrasts']['units']}"
        return self.phrase("contrasts", "step", size=size)

    def when(self, at: str | float) -> str:
        """The `at` of a key: a time, a period, or the value of another variable."""
        if at in words()["periods"]:
            return words()["periods"][str(at)]
        name, equals, code = str(at).partition("=")
        if equals:
            return f"{self.with_unit(name)}: {self.level(name, code)}"
        shown, unit = self.formatter.time(float(at)), self.description.shown_unit
        return f"{shown} {words()['units'][unit] if shown == '1' else unit}"

    def _reference(self, term: str) -> str:
        """The first level, unless missing values left it out of the models."""
        fitted = (*self.lookup.find("cox", "reference", term=term), *self.lookup.find("aft", "reference", term=term))
        return next(
            (record.key.level for record in fitted if record["reference"]), next(iter(self.variables[term].levels))
        )

    def _quartile(self, term: str, code: str) -> str:
        """The value of a variable at a quartile where the models evaluate it."""
        held = [record[code] for record in self.lookup.find("shape", code, term=term)] if code.startswith("q") else []
        held += [record["value"] for record in self.lookup.find("modifier", "value", at=f"{term}={code}")]
        held += [record["value"] for record in self.lookup.find("standardised", "value", term=term, level=code)]
        return str(held[0]) if held else ""

    def _sides(self, term: str, code: str) -> tuple[str, str]:
        """The two codes of an interaction's level, either of which may hold a colon itself."""
        for first in self.variables[term.partition(":")[0]].levels:
            if code.startswith(f"{first}:"):
                return first, code.removeprefix(f"{first}:")
        first, _, second = code.partition(":")
        return first, second
