"""Results as they come in. Each is declared, and each is written once."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from survreport.results.answer import Answer
from survreport.results.declared import CAVEATS, CHECKS, RULES, UndeclaredError, declared, statistics_of
from survreport.results.design import LeftOut
from survreport.results.figures import Figure, SubjectFigure
from survreport.results.keys import Key, ModelName
from survreport.results.records import Decision, Finding, ModelTerms, Numbers, PerRow, Value
from survreport.results.saved_model import Recalibrated, Recalibration, SavedModel

Output = (
    Numbers
    | Decision
    | Finding
    | ModelTerms
    | Figure
    | SubjectFigure
    | PerRow
    | SavedModel
    | Recalibrated
    | LeftOut
    | Answer
)
Name = TypeVar("Name")
Item = TypeVar("Item")


class WrittenTwiceError(ValueError):
    pass


@dataclass(kw_only=True)
class Ledger:
    numbers: dict[Key, dict[str, Value]] = field(default_factory=dict)
    models: dict[ModelName, ModelTerms] = field(default_factory=dict)
    decisions: list[Decision] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    figures: dict[str, Figure] = field(default_factory=dict)
    per_row: list[PerRow] = field(default_factory=list)
    subject_figures: list[SubjectFigure] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    saved_model: SavedModel | None = None
    recalibrated: dict[Recalibration, SavedModel] = field(default_factory=dict)
    answer: Answer | None = None

    def record(self, outputs: Iterable[Output]) -> None:
        for output in outputs:
            match output:
                case Numbers(key, values):
                    self._add_numbers(key, values)
                case ModelTerms():
                    _add(self.models, output.name, output)
                case Figure():
                    _add(self.figures, output.name, output)
                case Decision():
                    _require(output.rule, RULES, CHECKS)
                    self.decisions.append(output)
                case Finding():
                    _require(output.check, CHECKS, () if output.failed else CAVEATS)
                    self.findings.append(output)
                case SavedModel():
                    if self.saved_model:
                        raise WrittenTwiceError("the prediction model")
                    self.saved_model = output
                case Recalibrated():
                    _add(self.recalibrated, output.name, output.model)
                case SubjectFigure():
                    self.subject_figures.append(output)
                case Answer():
                    if self.answer:
                        raise WrittenTwiceError("the answer")
                    self.answer = output
                case PerRow():
                    self.per_row.append(output)
                case LeftOut():
                    self.left_out.append(output)

    def values(self, key: Key) -> dict[str, Value]:
        """What has been recorded under this key, if anything."""
        statistics_of(key.analysis)
        return self.numbers.get(key, {})

    def _add_numbers(self, key: Key, values: dict[str, Value]) -> None:
        for statistic in values.keys() - statistics_of(key.analysis).keys():
            declared(key.analysis, statistic)
        held = self.numbers.setdefault(key, {})
        if repeated := held.keys() & values.keys():
            raise WrittenTwiceError(f"{', '.join(sorted(repeated))} under {key}")
        held.update(values)


def _add(held: dict[Name, Item], name: Name, item: Item) -> None:
    if name in held:
        raise WrittenTwiceError(f"{type(item).__name__} {name!r}")
    held[name] = item


def _require(name: str, *among: tuple[str, ...]) -> None:
    if not any(name in names for names in among):
        raise UndeclaredError(f"no check or rule that could give this is named {name!r}")
