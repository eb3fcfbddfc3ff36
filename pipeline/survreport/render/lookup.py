"""How the report asks for numbers: by key, already rounded."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from markupsafe import Markup, escape

from survreport.render.numbers import Formatter, reason
from survreport.render.words import words
from survreport.results import At, Key, ModelName, NotEstimable, Results, Value
from survreport.results.declared import DOUBLED, STATISTIC_NAMES, UndeclaredError, declared, statistics_of
from survreport.results.declared.models import typical
from survreport.results.records import NOT_RELEASED
from survreport.study.terms import Level, Term


@dataclass(frozen=True)
class Number:
    """Prints as in the `display` column of results.csv. It is true unless it is zero or not estimable."""

    value: Value
    display: str
    # A sentence for the note of any table that shows it.
    remark: str = ""

    def __str__(self) -> str:
        return self.display

    def __html__(self) -> Markup:
        """A missing number carries its reason, which is then listed under its table."""
        absent = Markup('<span class="absent" title="{}">{}</span>')
        return escape(self.display) if self.known else absent.format(self.why, self.display)

    def __bool__(self) -> bool:
        return self.value is NotEstimable.SMALL_COUNT or (self.known and self.value != 0)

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
        self.values = values
        self._formatter = formatter

    def __getitem__(self, statistic: str) -> Number:
        if statistic not in self:
            raise KeyError(f"{self!r} have no {statistic}")
        display = self._formatter.display(self.key, statistic, self.values)
        is_midway = self.values.get(f"{statistic}_midway") == 1 and self.has(statistic)
        return Number(self.values[statistic], display, words()["remarks"]["midway"].format(shown=display) * is_midway)

    def __contains__(self, statistic: str) -> bool:
        # Shared cells ask this of every kind of record, so only a name that no analysis has is a mistake.
        if statistic not in STATISTIC_NAMES:
            raise UndeclaredError(f"no statistic is named {statistic!r}")
        return statistic in self.values

    def __bool__(self) -> bool:
        return bool(self.values)

    def __repr__(self) -> str:
        return f"the results under {self.key}"

    @property
    def counts_events(self) -> bool:
        """Whether a subject can have several of its events."""
        return self._formatter.counts_events

    def has(self, statistic: str) -> bool:
        """Whether this statistic was recorded and could be estimated."""
        return statistic in self and isinstance(self.values[statistic], float)

    @property
    def is_hidden(self) -> bool:
        """Whether a release hid or withheld any of these statistics."""
        return any(value in NOT_RELEASED for value in self.values.values())

    def side(self, null: float, prefix: str = "") -> str:
        """Where the interval lies: `above` or `below` the null value, `across` it, or `unknown`."""
        lower, upper = self.values.get(f"{prefix}lower"), self.values.get(f"{prefix}upper")
        if not (isinstance(lower, float) and isinstance(upper, float)):
            return "unknown"
        return "above" if lower > null else "below" if upper < null else "across"


class Lookup:
    """A name that is not declared raises. One that is declared, but was not recorded, gives an empty record."""

    def __init__(self, results: Results, formatter: Formatter) -> None:
        self._numbers = dict(results.by_key)
        # Where a ratio was also recorded for a doubling, that is the one to show.
        for key, values in results.by_key.items():
            if key.analysis in DOUBLED and (twin := self._numbers.get(key._replace(analysis=DOUBLED[key.analysis]))):
                self._numbers[key] = {**values, **twin}
        self._formatter = formatter
        # By analysis, and within it by term, which a report of many variables asks for in turn.
        self._keys: dict[tuple[str, Term | None], list[Key]] = defaultdict(list)
        for key in self._numbers:
            self._keys[key.analysis, None].append(key)
            self._keys[key.analysis, key.term].append(key)

    def get(self, analysis: str, model: ModelName = "", term: Term = "", level: Level = "", at: At = "") -> Record:
        statistics_of(analysis)
        key = Key(analysis, model, term, level, at)
        return Record(key, self._numbers.get(key, {}), self._formatter)

    def ratio(self, analysis: str, model: ModelName, term: Term, level: Level = "") -> Record:
        """A term's ratio at typical values, where its coefficient is no use to a reader."""
        return self.get(typical(analysis), model, term, level) or self.get(analysis, model, term, level)

    def find(
        self,
        analysis: str,
        having: str = "",
        *,
        model: ModelName | None = None,
        term: Term | None = None,
        level: Level | None = None,
        at: At | None = None,
    ) -> list[Record]:
        """The records whose keys have these parts and which hold the statistic `having`, in the order of analysis."""
        if having:
            declared(analysis, having)
        statistics_of(analysis)
        return [
            Record(key, self._numbers[key], self._formatter)
            for key in self._keys[analysis, term]
            if model in (None, key.model) and level in (None, key.level) and at in (None, key.at)
            if not having or having in self._numbers[key]
        ]
