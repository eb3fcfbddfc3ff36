"""What a plan's analyses may claim together. Each is judged alone first, so the others only ever withdraw a claim."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from survreport.results import Finding, Key, Results, Value, known, numbers
from survreport.results.answer import Lead
from survreport.results.declared import CHECKS
from survreport.results.looks import Looks
from survreport.stages.answer.leads import adjusted_by_holm
from survreport.stages.answer.revising import changed, with_leads
from survreport.stages.trials.monitoring import at_its_look
from survreport.stages.trials.tipping_point import with_turning_factor
from survreport.study.analyses import within_analysis
from survreport.study.plan import PRIMARY, Holm


def judged_together(found: Mapping[str, Results], logged: Looks) -> dict[str, Results]:
    """`logged` are the looks that the audit trail holds."""
    analyses = {}
    for name, results in found.items():
        with within_analysis(name):
            analyses[name] = at_its_look(results, logged.get(name, ()))
    study, judged = analyses[PRIMARY].study, dict(analyses)
    if isinstance(study.testing, Holm):
        judged |= _under_holm({name: analyses[name] for name in study.tested})
    else:
        is_reached = True
        for name in study.tested:
            judged[name] = _tested(analyses[name], is_reached)
            is_reached = is_reached and _passes(analyses[name])
    for name, entry in study.analyses.items():
        is_left_out = study.tested and entry.role == "secondary"
        # Repeated looks would inflate the error of any claim that has no boundary of its own.
        is_unguarded = study.monitoring and not analyses[name].study.monitoring and entry.role != "negative-control"
        if name not in study.tested and (is_left_out or is_unguarded):
            judged[name] = _tested(analyses[name], False)
    judged = {name: with_turning_factor(results) for name, results in judged.items()}
    controls = {name: analyses[name] for name, entry in study.analyses.items() if entry.role == "negative-control"}
    return judged | {PRIMARY: _with_negative_controls(judged[PRIMARY], controls)} if controls else judged


def _passes(results: Results) -> bool:
    """A comparison that failed has used up its part of the level, so all of them must succeed."""
    leads = results.answer.leads
    return bool(leads) and all(lead.succeeds for lead in leads)


def _tested(results: Results, is_tested: bool) -> Results:
    leads = results.answer.leads
    return _revised(results, is_tested, {lead.key: {} for lead in leads}, withdrawn=() if is_tested else leads)


def _under_holm(analyses: Mapping[str, Results]) -> dict[str, Results]:
    """Every comparison of every analysis is one hypothesis. An analysis that has none still counts as one."""
    p = {
        (name, key): known(results.by_key.get(key, {}), "p")
        for name, results in analyses.items()
        for key in [lead.key for lead in results.answer.leads] or [Key("answer")]
    }
    adjusted, judged = adjusted_by_holm(p), {}
    for name, results in analyses.items():
        leads = results.answer.leads
        failing = [lead for lead in leads if not adjusted[name, lead.key] < results.study.alpha]
        rows = {lead.key: numbers(lead.key, {"p_adjusted": adjusted[name, lead.key]}).values for lead in leads}
        judged[name] = _revised(results, True, rows, failing)
    return _with_superiority_last(judged)


def _with_superiority_last(family: Mapping[str, Results]) -> dict[str, Results]:
    """The level passes on from non-inferiority to superiority only once the whole family has succeeded."""
    following = {name: results for name, results in family.items() if results.study.to_test.margin}
    p = {
        (name, lead.key): known(results.by_key[lead.key._replace(analysis="superiority")], "p")
        for name, results in following.items()
        for lead in results.answer.leads
    }
    adjusted, is_reached, judged = adjusted_by_holm(p), all(map(_passes, family.values())), dict(family)
    for name, results in following.items():
        leads = tuple(
            lead if is_reached and adjusted[name, lead.key] < results.study.alpha else replace(lead, claim=0)
            for lead in results.answer.leads
        )
        judged[name] = with_leads(results, leads)
    return judged


def _revised(
    results: Results, is_tested: bool, rows: Mapping[Key, Mapping[str, Value]], withdrawn: Iterable[Lead]
) -> Results:
    lost = {lead.key for lead in withdrawn}
    leads = tuple(lead.withdrawn() if lead.key in lost else lead for lead in results.answer.leads)
    associated = results.answer.associated if any(lead.claim for lead in leads) or not lost else ()
    changes = {lead.key: {**rows[lead.key], "tested": float(is_tested)} for lead in leads}
    answer = replace(results.answer, tested=is_tested, associated=associated)
    return with_leads(changed(results, changes, answer=answer), leads)


def _with_negative_controls(primary: Results, controls: Mapping[str, Results]) -> Results:
    """They share the level of tests, under Holm's correction."""
    p = {
        Key("negative_control", name, *lead.key[2:]): known(results.by_key[lead.key], "p")
        for name, results in controls.items()
        for lead in results.answer.leads
    }
    alpha, rows, findings = primary.study.settings.alpha, {}, []
    for key, adjusted in adjusted_by_holm(p).items():
        own = controls[key.model_name].by_key[Key("answer", "", *key[2:])]
        shown = {name: own[name] for name in ("estimate", "lower", "upper", "p")}
        rows[key] = numbers(
            key, shown | {"p_adjusted": adjusted, "threshold": alpha, "failed": adjusted < alpha}
        ).values
        if adjusted < alpha:
            findings.append(Finding("negative_control", key))
    failed = tuple(check for check in CHECKS if check in (*primary.answer.failed_checks, *(f.check for f in findings)))
    rows[Key("answer")] = {"failed_checks": float(len(failed))}
    answer = replace(primary.answer, failed_checks=failed)
    return changed(primary, rows, answer=answer, findings=(*primary.findings, *findings))
