"""How templates ask for numbers: by key, already rounded."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from markupsafe import Markup, escape

from survreport.render.numbers import Formatter, reason
from survreport.results import Key, NotEstimable, Results, Value


@dataclass(frozen=True)
class Number:
    """Prints as in the `display` column of results.csv. It is true where it is known and not zero."""

    value: Value
    display: str

    def __str__(self) -> str:
        return self.display

    def __html__(self) -> Markup:
        """A missing number carries its reason, which is then listed under its table."""
        absent = Markup('<span class="absent" title="{}">{}</span>')
        return escape(self.display) if self.known else absent.format(self.why, self.display)

    def __bool__(self) -> bool:
        return self.known and self.value != 0

    @property
    def known(self) -> bool:
        return not isinstance(self.value, NotEstimable)

    @property
    def why(self) -> str:
        return reason(self.value)


class Record:
    """The statistics under one key; false where nothing was recorded."""

    def __init__(self, key: Key, values: Mapping[str, Value], formatter: Formatter) -> None:
        self.key = key
        self._values = values
        self._formatter = formatter

    def __getitem__(self, statistic: str) -> Number:
        return Number(self._values[statistic], self._formatter.display(self.key, statistic, self._values))

    def __contains__(self, statistic: str) -> bool:
        return statistic in self._values

    def __bool__(self) -> bool:
        return bool(self._values)

    def __repr__(self) -> str:
        return f"the results under {','.join(self.key)}"

    def has(self, statistic: str) -> bool:
        """Whether this statistic was recorded and could be estimated."""
        return isinstance(self._values.get(statistic), float)

    def side(self, null: float, prefix: str = "") -> str:
        """Where the interval lies: `above` or `below` the null value, `across` it, or `unknown`."""
        lower, upper = self._values.get(f"{prefix}lower"), self._values.get(f"{prefix}upper")
        if not (isinstance(lower, float) and isinstance(upper, float)):
            return "unknown"
        return "above" if lower > null else "below" if upper < null else "across"


class Lookup:
    def __init__(self, results: Results, formatter: Formatter) -> None:
        self._numbers = results.by_key
        self._formatter = formatter
        # By analysis, and within it by term, which a report of many variables asks for in turn.
        self._keys: dict[tuple[str, str | None], list[Key]] = defaultdict(list)
        for key in self._numbers:
            self._keys[key.analysis, None].append(key)
            self._keys[key.analysis, key.term].append(key)

    def get(self, analysis: str, model: str = "", term: str = "", level: str = "", at: str = "") -> Record:
        key = Key(analysis, model, term, level, at)
        return Record(key, self._numbers.get(key, {}), self._formatter)

    def ratio(self, analysis: str, model: str, term: str, level: str = "") -> Record:
        """A term's ratio at typical values, where its coefficient is no use to a reader."""
        return self.get(f"{analysis}_typical", model, term, level) or self.get(analysis, model, term, level)

    def find(self, analysis: str, having: str = "", **parts: str) -> list[Record]:
        """The records whose keys have these parts and which hold the statistic `having`, in the order of analysis."""
        return [
            self.get(*key)
            for key in self._keys[analysis, parts.get("term")]
            if all(getattr(key, name) == part for name, part in parts.items())
            and (not having or having in self._numbers[key])
        ]


def by_level(records: list[Record]) -> list[Record]:
    """With each level's records together, and the levels in their own order."""
    levels = list(dict.fromkeys(record.key.level for record in records))
    return sorted(records, key=lambda record: levels.index(record.key.level))
