"""Outliers, influence, overall fit and the other checks that take one row each."""

from collections.abc import Iterator

from survreport.render.document import Blocks, Heading, Paragraph, Row, Text, row, table
from survreport.render.facts import Facts
from survreport.render.pieces.phrases import interval
from survreport.render.pieces.verdicts import verdict
from survreport.render.words import words
from survreport.results import Decision
from survreport.results.declared import typical

FURTHER_CHECKS = ("outliers", "influence", "overall_fit", "second_fit")
FAULTS_OF_THE_DATA = ("extreme_value", "events_at_zero", "randomised_missing", "untested_term")


def further_checks(facts: Facts) -> Blocks:
    say = facts.wording("further_checks")
    yield Heading("residuals", say("heading"))
    rows, note = [*_rows(facts), *_faults_of_the_data(facts)], say("recurrent_note") if facts.recurrent else ""
    yield table("residuals", say("caption"), say.each("columns"), rows, note, prose=True, verdicts=True)
    if "deviance" in facts.figures:
        yield Paragraph(say("where_subjects_are_listed"))


def _rows(facts: Facts) -> Iterator[Row]:
    say = facts.wording("further_checks")
    for decision in facts.decisions(*FURTHER_CHECKS):
        outcome = decision.outcome if decision.outcome in ("passed", "failed") else "skipped"
        yield row(words()["rules"][decision.rule], _evidence(facts, decision), verdict(outcome))
    if size := facts.get("sample_size", "final"):
        cells = say.each("enough_events", size, several=size["parameters"].value != 1)
        yield row(*cells, verdict("failed" if size["failed"] else "passed"))
    if strata := facts.get("strata", "final"):
        yield row(*say.each("sparse_strata", strata), verdict("failed" if strata["failed"] else "passed"))


def _faults_of_the_data(facts: Facts) -> Iterator[Row]:
    """These leave a record only where they fail."""
    say = facts.wording("further_checks")
    for check in FAULTS_OF_THE_DATA:
        for finding in facts.findings(check):
            yield row(*say.each(check, facts.evidence(finding), finding.terms), verdict("failed"))


def _evidence(facts: Facts, decision: Decision) -> Text:
    say, found, failed = facts.wording("further_checks"), facts.evidence(decision), decision.outcome == "failed"
    if decision.rule == "second_fit" and found["skipped"]:
        return say("second_fit_skipped", why=words()["second_fit_skipped"][decision.outcome])
    if decision.rule != "influence":
        return say(decision.rule, found, failed)
    term, level = found.key.term, found.key.level
    without = facts.ratio_of(facts.fit, "without_most_influential", term, level)
    # A curved term has no one ratio to quote.
    if facts.ratio not in without or facts.get(typical(facts.fit), "final", term, "q25"):
        return say("influence", found, failed)
    whole = facts.ratio_of(facts.fit, "final", term, level)[facts.ratio]
    return say("influence", found, failed, without=interval(without, facts.ratio), whole=whole)
