"""The numbers of page one."""

from survreport.results.declared.kinds import (
    COUNT,
    FLAG,
    HEIGHT,
    HEIGHT_DIFFERENCE,
    LEAD,
    NUMBER,
    PROPORTION,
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
    "answer": {
        "estimate": LEAD,
        "margin": RATIO,
        "claim": NUMBER,
        "failed_checks": COUNT,
        "tested": FLAG,
        "met": FLAG,
        "missing_information": PROPORTION,
        **limits(LEAD),
        "follow_up": FLAG,
        **_TEST,
    },
    # Page one's ratio, where its estimate is a difference of restricted means.
    "answer_ratio": {"estimate": RATIO} | limits(RATIO),
    # The log-rank test that follows non-inferiority.
    "superiority": _TEST,
    "negative_control": {"estimate": RATIO, "failed": FLAG} | limits(RATIO) | _TEST,
    "answer_candidate": threshold(P, "p p_adjusted"),
    "answer_risk": estimate("risk", HEIGHT) | difference(HEIGHT_DIFFERENCE),
}
