"""Format 1 held keys as the text of results.csv, with labels for causes, reasons and states."""

from dataclasses import dataclass
from typing import Any

# The analyses whose model is a label, by how their names start.
_NAMED_MODELS = {
    "causes": ("cause_specific", "competing_test", "competing_cif"),
    "censoring_reasons": ("censoring",),
    "states": ("state", "occupation"),
}


@dataclass(frozen=True)
class Keys:
    """Reads the keys of one run, by that run's `description`."""

    description: dict[str, Any]

    def key(self, text: list[str]) -> list[object]:
        analysis, model, term, level, at = text
        return [analysis, self.model(model, analysis), self.term(term), self.level(term, level), self.at(at)]

    def model(self, text: str, analysis: str = "") -> object:
        names = {kind: self.description[kind] for kind, users in _NAMED_MODELS.items() if analysis.startswith(users)}
        if text in names.get("causes", ()):
            return {"cause": names["causes"].index(text) + 1}
        if text in names.get("censoring_reasons", ()):
            return {"reason": names["censoring_reasons"].index(text)}
        if text in names.get("states", ()):
            return {"state": names["states"].index(text)}
        kind, colon, rest = text.partition(":")
        if colon and kind in ("round", "transition"):
            return {kind: int(rest)}
        return {"step": kind, "variable": rest} if colon else text

    def term(self, text: str) -> object:
        first, colon, second = text.partition(":")
        return [first, second] if colon else text

    def level(self, term: str, text: str) -> object:
        """The level of a product is a code of each of its variables, and a code may hold a colon itself."""
        if ":" not in term or ":" not in text:
            return text
        codes = self.description["variables"].get(term.partition(":")[0], {}).get("levels", ())
        first = next((code for code in codes if text.startswith(f"{code}:")), text.partition(":")[0])
        return [first, text.removeprefix(f"{first}:")]

    def at(self, text: str) -> object:
        variable, equals, code = text.partition("=")
        if equals:
            return [variable, code]
        return float(text) if text[:1].isdigit() else text
