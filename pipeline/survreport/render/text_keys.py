"""The results as users' own templates see them: by the text of results.csv's columns."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from survreport.render.labels import Labels
from survreport.render.lookup import Number, Record
from survreport.results import At, Key, Results, TextKey, Where
from survreport.results.declared import typical
from survreport.results.keys import at_text, model_text
from survreport.study.terms import Level, Product, Term, parse_term, spelt


class TextRecord:
    """A `Record` with a key of text. Asked for what it lacks, it is false or undefined, and does not raise."""

    def __init__(self, key: TextKey, record: Record | None) -> None:
        self.key, self._record = key, record
        self._values = record.values if record else {}

    def __getitem__(self, statistic: str) -> Number:
        if self._record is None or statistic not in self._values:
            raise KeyError(statistic)
        return self._record[statistic]

    def __contains__(self, statistic: str) -> bool:
        return statistic in self._values

    def __bool__(self) -> bool:
        return bool(self._values)

    def __repr__(self) -> str:
        return f"the results under {','.join(self.key)}"

    def has(self, statistic: str) -> bool:
        return isinstance(self._values.get(statistic), float)

    def side(self, null: float, prefix: str = "") -> str:
        return self._record.side(null, prefix) if self._record else "unknown"


def structured(record: TextRecord) -> Record | None:
    return record._record


class TextVocabulary:
    def __init__(self, results: Results, labels: Labels) -> None:
        self._results, self._labels = results, labels
        self._keys: dict[TextKey, Key] = {key.as_text(results.description): key for key in results.by_key}
        self._by_analysis: dict[tuple[str, str | None], list[TextKey]] = defaultdict(list)
        for text in self._keys:
            self._by_analysis[text.analysis, None].append(text)
            self._by_analysis[text.analysis, text.term].append(text)
        self._levels = {(text.term, text.level): key.level for text, key in self._keys.items()}
        self._ats = {text.at: key.at for text, key in self._keys.items()}

    def names(self) -> dict[str, Any]:
        results, description = self._results, self._results.description

        def as_text(item: Any, **parts: object) -> Any:
            if hasattr(item, "evidence"):
                parts["evidence"] = item.evidence.as_text(description)
            if hasattr(item, "terms"):
                parts["terms"] = tuple(map(spelt, item.terms))
            return replace(item, **parts)

        models = (as_text(model, name=model_text(model.name, description)) for model in results.model_terms)
        return {
            "models": {model.name: model for model in models},
            "decisions": tuple(as_text(decision, term=spelt(decision.term)) for decision in results.decisions),
            "findings": tuple(map(as_text, results.findings)),
            "get": self.get,
            "ratio_of": self.ratio_of,
            "find": self.find,
            "label": lambda term: self._labels.term(self._term(term)),
            "label_with_unit": lambda term: self._labels.with_unit(self._term(term)),
            "level": lambda term, code: self._labels.level(self._term(term), self._level(term, code)),
            "contrast": lambda term, code="": self._labels.contrast(self._term(term), self._level(term, code)),
            "when": lambda at: self._labels.when(self._at(at)),
        }

    def get(self, analysis: str, model: str = "", term: Term = "", level: Level = "", at: At = "") -> TextRecord:
        text = TextKey(analysis, model, spelt(term), spelt(level), at_text(at))
        key = self._keys.get(text)
        return TextRecord(text, self._labels.lookup.get(*key) if key else None)

    def ratio_of(self, analysis: str, model: str, term: str, level: str = "") -> TextRecord:
        return self.get(typical(analysis), model, term, level) or self.get(analysis, model, term, level)

    def find(self, analysis: str, having: str = "", **parts: str) -> list[TextRecord]:
        return [
            self.get(*text)
            for text in self._by_analysis[analysis, parts.get("term")]
            if all(getattr(text, name) == part for name, part in parts.items())
            and (not having or having in self._results.by_key[self._keys[text]])
        ]

    def _term(self, term: Term) -> Term:
        return term if isinstance(term, Product) else parse_term(term)

    def _level(self, term: Term, code: Level) -> Level:
        return self._levels.get((spelt(term), spelt(code)), code)

    def _at(self, at: At) -> At:
        if not isinstance(at, str):
            return at
        if at in self._ats:
            return self._ats[at]
        variable, equals, code = at.partition("=")
        return Where(variable, code) if equals else at if at.isalpha() else float(at)
