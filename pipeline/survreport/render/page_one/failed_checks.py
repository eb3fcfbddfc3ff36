"""Every failed check. No setting or template of the user's reaches this box, and no style sheet hides it."""

from collections.abc import Callable, Iterator, Sequence

from survreport.render.document import Block, Blocks, Box, Content, Paragraph, Text, joined
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.render.page_one.absolute import competing_name
from survreport.render.page_one.analyses import title_of
from survreport.render.pieces.names import move, unknowns
from survreport.render.pieces.phrases import listing
from survreport.render.words import words
from survreport.results.declared import CHECKS
from survreport.results.run import Edit

MOST_NAMED, MOST_EDITS_NAMED = 6, 3
# In a release, the words of these checks still serve where some of their numbers are hidden.
TOLD_WHEN_HIDDEN = (
    "no_events",
    "not_converged",
    "untested_term",
    "outliers",
    "negative_control",
    "no_predictions",
    "resamples_failed",
)
SHOWN = "display: {} !important; visibility: visible !important"


def failed_checks(facts: Facts) -> Blocks:
    say, failed = facts.wording("failed_checks"), facts.answer.failed_checks
    items = [
        Paragraph(
            describe(facts, check), tag="li", attributes={"data-check": check, "style": SHOWN.format("list-item")}
        )
        for check in failed
    ]
    items += [Paragraph(caution, tag="li") for caution in _cautions(facts)]
    blocks: list[Block] = [Paragraph(say("title"), style="box-title") if failed else Paragraph(_passed(facts))]
    if items:
        blocks.append(Box(list(items), tag="ul", attributes={"style": SHOWN.format("block")}))
    yield Box(
        blocks, "box failed" if items else "box", attributes={"id": "failed-checks", "style": SHOWN.format("block")}
    )


def _passed(facts: Facts) -> Text:
    # A prediction study's hazards may have failed their test, and done no harm.
    passed = (each.rule for each in facts.decisions(*CHECKS) if each.outcome == "passed")
    rules = dict.fromkeys(rule for rule in passed if not facts.findings(rule))
    names = [words()["rules"][rule].lower() for rule in rules]
    say = facts.wording("failed_checks")
    if facts.is_open:
        return facts.wording("open_report")("data_quality", facts.get("missing"), facts.get("excluded_as_unknown"))
    if names:
        return say("none_that_matters" if facts.get("hazards_harm") else "none_failed", listing(names))
    if facts.study.penalised:
        return say("only_the_data")
    return say("nothing_to_check" if facts.study.fits_models else "no_model")


def _cautions(facts: Facts) -> Iterator[Text]:
    say, run = facts.wording("failed_checks"), facts.run
    if facts.unguarded_looks:
        yield say("repeated_looks", run.looks)
    told = {edit.key for edit in run.plan.deviations} if run.plan else set()
    if untold := [edit for edit in run.changed_after_a_look if edit.key not in told]:
        yield say("changed_after_a_look", _edits(facts, untold))
    if run.plan and run.plan.deviations:
        yield say("deviates", _edits(facts, run.plan.deviations))
    if run.plan and run.plan.amendments:
        yield say("amended", _edits(facts, run.plan.amended))


def _edits(facts: Facts, edits: Sequence[Edit]) -> Text:
    say = facts.wording("failed_checks")
    more = say("more_edits", len(edits) - MOST_EDITS_NAMED) if len(edits) > MOST_EDITS_NAMED else ""
    return joined([*(say("edit", edit) for edit in edits[:MOST_EDITS_NAMED]), more], "; ")


def describe(facts: Facts, check: str) -> Text:
    """Each check has a macro of its name. It gets the first failure's evidence and, for some, a list of all."""
    say = facts.wording("failed_checks")
    found = [facts.evidence(finding) for finding in facts.findings(check) if finding.failed]
    if facts.released and not all(each and not each.is_hidden for each in found) and check not in TOLD_WHEN_HIDDEN:
        return say("details_hidden", words()["failures"].get(check, check.replace("_", " ").capitalize()))
    if check in DETAILS:
        return say(check, found[0], *DETAILS[check](facts, found))
    return say(check, found[0])


def _each(facts: Facts, macro: str, found: Sequence[Record]) -> Text:
    say = facts.wording("failed_checks")
    named_ones: list[Content] = [say(macro, each) for each in found[:MOST_NAMED]]
    return listing([*named_ones, say("others")] if len(found) > MOST_NAMED else named_ones)


def _listed_by(macro: str) -> Callable[[Facts, list[Record]], Sequence[object]]:
    return lambda facts, found: (_each(facts, macro, found), len(found))


def _hazards(facts: Facts, found: list[Record]) -> Sequence[object]:
    of_terms = [each for each in found if each.key.term]
    return _each(facts, "term_with_p", of_terms), len(of_terms)


def _negative_controls(facts: Facts, found: list[Record]) -> Sequence[object]:
    say = facts.wording("failed_checks")
    return [listing([say("control", title_of(facts, each.key.model_name), each) for each in found[:MOST_NAMED]])]


def _rows_lost(facts: Facts, found: list[Record]) -> Sequence[object]:
    return [_each(facts, "term_lost", [each for each in facts.find("complete_cases") if each.key.term])]


def _unknowns(facts: Facts, found: list[Record]) -> Sequence[object]:
    """A trial's primary model also lacks those whose strata are unknown."""
    strata = [each.key.term for each in facts.find("complete_cases") if each.key.term and facts.trial]
    return [listing(list(filter(None, (unknowns(facts), *map(facts.label, strata)))), "or")]


def _competing(facts: Facts, found: list[Record]) -> Sequence[object]:
    say, causes = facts.wording("failed_checks"), []
    for test in found:
        ratios = facts.find("cause_specific_effect", facts.ratio, model=test.key.model)
        ratio = ratios[0][facts.ratio] if len(ratios) == 1 and ratios[0].has(facts.ratio) else None
        contrast = facts.labels.contrast(facts.focus, ratios[0].key.level) if ratio else ""
        name = competing_name(facts, facts.labels.model(test.key.model))
        causes.append(say("cause_with_p", name, test, ratio, contrast))
    return [listing(causes)]


def _transitions(facts: Facts, found: list[Record]) -> Sequence[object]:
    say = facts.wording("failed_checks")
    moves = [say("move_with_p", move(facts, each.key.model), each) for each in found]
    return listing(moves), len(moves)


def _slope(facts: Facts, found: list[Record]) -> Sequence[object]:
    slope = found[0]
    return slope.side(0, "calibration_slope_") == "above", slope.side(1, "calibration_slope_") == "below"


def _external_risks(facts: Facts, found: list[Record]) -> Sequence[object]:
    say = facts.wording("failed_checks")
    return [joined(say("risk_at", each, understates=each.side(1, "oe_ratio_") == "above") for each in found)]


DETAILS: dict[str, Callable[[Facts, list[Record]], Sequence[object]]] = {
    "not_estimable": _listed_by("term_with_reason"),
    "untested_term": _listed_by("term_alone"),
    "extreme_value": _listed_by("term_with_subjects"),
    "sparse_level": _listed_by("level_with_events"),
    "functional_form": _listed_by("term_with_p"),
    "balance": _listed_by("method_with_difference"),
    "proportional_hazards": _hazards,
    "negative_control": _negative_controls,
    "rows_lost": _rows_lost,
    "rows_excluded": _unknowns,
    "randomised_missing": _unknowns,
    "competing_event": _competing,
    "transition_hazards": _transitions,
    "external_slope": _slope,
    "external_risk": _external_risks,
}
