"""The numbers of page one."""

from survreport.results.declared.kinds import (
    COUNT,
    FLAG,
    HEIGHT,
    HEIGHT_DIFFERENCE,
    NUMBER,
    RATIO,
    STATISTIC,
    P,
    Statistics,
    difference,
    estimate,
    limits,
    threshold,
)

_TEST = threshold(P, "p p_adjusted") | {"z": STATISTIC, "significant": FLAG}

ANALYSES: dict[str, Statistics] = {
    "answer": {"estimate": RATIO, "claim": NUMBER, "failed_checks": COUNT, "tested": FLAG} | limits(RATIO) | _TEST,
    "negative_control": {"estimate": RATIO, "failed": FLAG} | limits(RATIO) | _TEST,
    "answer_candidate": threshold(P, "p p_adjusted"),
    "answer_risk": estimate("risk", HEIGHT) | difference(HEIGHT_DIFFERENCE),
}
