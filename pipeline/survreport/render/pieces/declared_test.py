"""The name of the test that decides page one."""

from survreport.render.facts import Facts
from survreport.render.numbers import plain
from survreport.render.words import words


def test_name(facts: Facts) -> str:
    """In a trial with strata, it says whether the test has them."""
    test, study = facts.answer.test, facts.study
    assert test
    if not facts.trial or test not in ("wald", "robust_wald", "fleming-harrington", "maxcombo", "rmst"):
        return words()["tests"][test]
    powers = ", ".join(map(plain, study.to_test.powers[0])) if study.to_test.powers else ""
    is_stratified = test != "rmst" or facts.answer.risk_source == "weighted"
    is_robust = bool(study.to_test.powers) and (facts.design.clustered or bool(study.frailty))
    name = words()["tests"][test].format(powers=powers)
    return str(facts.wording("hypothesis")("test_name", name, bool(study.strata), is_stratified, is_robust))


def log_rank_name(facts: Facts, stratified: bool = True) -> str:
    """The log-rank test in the form that the design requires."""
    is_stratified = stratified and bool(facts.study.strata)
    if facts.design.clustered or facts.study.frailty:
        return words()["tests"]["stratified_robust_score" if is_stratified else "robust_score"]
    return words()["tests"]["stratified" if is_stratified else "logrank"]
