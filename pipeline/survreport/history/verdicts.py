"""The claims, checks and decisions whose outcome differs between two runs."""

from collections.abc import Iterable, Iterator

from survreport.results import Key, Results
from survreport.results.keys import Transition, Where, at_text, model_text
from survreport.results.run import Estimate, Flip, Move
from survreport.study.terms import parts_of, spelt

# The outcome of each rule, by the rule and the whole key of its evidence.
Outcomes = dict[tuple[str, Key], str]
# These come up again and again for one term. The final model shows where they led.
STEPS_OF_A_SEARCH = ("drop", "add", "cycle")
JUDGED_BY_THE_WORST_LEVEL = ("log_log", "influence")
CLAIMS = {-1: "less_often", 0: "no_claim", 1: "more_often"}


def answer_flips(moves: Iterable[Move]) -> Iterator[Flip]:
    """Page one's claim is listed apart from the interval wherever the interval does not tell it."""
    for move in moves:
        if (before := move.before) and (after := move.after):
            if before.claim != after.claim and not (_interval_agrees(before) and _interval_agrees(after)):
                yield Flip("claim", after.label, CLAIMS[before.claim], CLAIMS[after.claim])
            if _side(before) != _side(after):
                yield Flip("interval", after.label, _side(before), _side(after))


def _side(estimate: Estimate) -> str | None:
    """Where a ratio's interval lies in relation to 1."""
    if not estimate.is_ratio:
        return None
    if not isinstance(estimate.lower, float) or not isinstance(estimate.upper, float):
        return "unknown"
    return "above" if estimate.lower > 1 else "below" if estimate.upper < 1 else "across"


def _interval_agrees(estimate: Estimate) -> bool:
    return bool(estimate.claim) == (_side(estimate) in ("above", "below"))


def flips(before: Results, after: Results) -> Iterator[Flip]:
    """A rule that came up in one run alone is news only if it is a failed check, or puts a term in the final model."""
    old, new = _outcomes(before), _outcomes(after)
    news = _notable(before) | _notable(after)
    for rule, key in new | old:
        was, now = old.get((rule, key)), new.get((rule, key))
        if was != now and ((was and now) or (rule, key) in news):
            yield Flip(rule, _about(rule, key, after if now else before), was, now)


def _outcomes(results: Results) -> Outcomes:
    decisions = (each for each in results.decisions if each.rule not in STEPS_OF_A_SEARCH)
    hypotheses = {
        ("hypothesis", lead.key): "met" if lead.met else "not_met"
        for lead in results.answer.leads
        if lead.met is not None
    }
    return (
        _notable(results)
        | hypotheses
        | {(each.rule, _subject(each.rule, each.evidence, each.outcome)): each.outcome for each in decisions}
    )


def _subject(rule: str, evidence: Key, outcome: str) -> Key:
    """What was judged. The evidence can say more: which level was worst, or which model was chosen."""
    if rule in JUDGED_BY_THE_WORST_LEVEL:
        return evidence._replace(level="")
    return evidence._replace(model="") if evidence.model == outcome else evidence


def _notable(results: Results) -> Outcomes:
    final = results.models.get("final")
    kept = {("final_model", Key("", term=term)): "in" for term in (final.terms if final else ())}
    failed = (each for each in results.findings if each.failed)
    return kept | {(each.check, _subject(each.check, each.evidence, "failed")): "failed" for each in failed}


def _about(rule: str, key: Key, results: Results) -> str:
    """Each part of the key that tells this verdict from others of its rule, by the user's labels."""
    variables, multistate = results.description.variables, results.study.multistate

    def level(name: str, code: str) -> str:
        return variables[name].levels.get(code, code) if name in variables else code

    def label(name: str) -> str:
        return variables[name].label if name in variables else name

    if isinstance(key.model, Transition) and multistate:
        model = " → ".join(multistate.transitions[key.model.transition - 1])
    else:
        model = "" if key.model in ("final", rule) else model_text(key.model, results.description)
    at = f"{label(key.at.variable)}: {level(*key.at)}" if isinstance(key.at, Where) else at_text(key.at)
    term = " × ".join(map(label, parts_of(key.term)))
    return ", ".join(filter(None, (term, level(spelt(key.term), spelt(key.level)), model, at)))
