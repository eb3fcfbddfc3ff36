"""A check's verdict, as a table shows it."""

from survreport.render.document import Span, Text, text
from survreport.render.lookup import Record
from survreport.render.words import words
from survreport.results import Decision


def verdict(outcome: str) -> Text:
    word = text(words()["outcomes"][outcome])
    return text(Span("strong", word, {"class": "flag"})) if outcome == "failed" else word


def outcome_of(decision: Decision, evidence: Record) -> str:
    """A bare "passed" beside evidence beyond its threshold would look like a mistake."""
    if decision.rule == "balance" and decision.outcome == "passed" and evidence.has("largest_smd"):
        return "by_chance" if float(evidence["largest_smd"].value) > float(evidence["threshold"].value) else "passed"
    return "slight" if is_slight(evidence) else decision.outcome


def is_slight(test: Record) -> bool:
    """Whether a check passed only because the departure is too small to matter."""
    if "least_size" not in test.values or not test.has("p_adjusted") or test["failed"]:
        return False
    return float(test["p_adjusted"].value) < float(test["threshold"].value)
