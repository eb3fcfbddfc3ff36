"""The groups of the treatment or exposure as the columns of a table."""

from collections.abc import Sequence
from dataclasses import dataclass

from survreport.render.document import Text
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.render.pieces.phrases import named
from survreport.results import At, ModelName, Where


@dataclass(frozen=True)
class Columns:
    """Some levels of the treatment or exposure. Without a `term`, the one column is everyone's."""

    facts: Facts
    term: str
    codes: Sequence[str]

    def get(self, analysis: str, model: ModelName = "", at: At = "") -> list[Record]:
        return [self.facts.get(analysis, model, self.term, code, at) for code in self.codes]

    def components(self) -> dict[str, list[Record]]:
        """How often each component of a composite endpoint came first, by its label."""
        places: list[At] = [Where(self.term, code) if self.term else "" for code in self.codes]
        labels = [each.key.code for each in self.facts.find("component", at="")]
        labels = labels if len(labels) > 1 or self.facts.study.outcome.first_of else []
        return {label: [self.facts.get("component", level=label, at=at) for at in places] for label in labels}

    def censoring_reasons(self) -> dict[str, list[Record]]:
        """By their labels, where there are several."""
        facts = self.facts
        # In a multi-state study the other status codes are states, not reasons.
        if (facts.study.multistate or facts.recurrent) and not facts.study.outcome.censoring_reason:
            return {}
        reasons = [each.key.model for each in facts.find("censoring", term="") if each["n"]]
        return {facts.labels.model(reason): self.get("censoring", reason) for reason in reasons if len(reasons) > 1}

    @property
    def report_times(self) -> list[float]:
        times = (each.key.time for each in self.facts.find(self.facts.curve, term=""))
        return [time for time in times if time is not None]

    @property
    def control_code(self) -> str:
        """The first arm that a trial's primary model holds."""
        fitted = self.facts.find(self.facts.fit, "reference", model="final")
        return next(each.key.code for each in fitted if each["reference"])

    @property
    def control(self) -> Text:
        return named(self.facts.labels, self.term, self.control_code)
