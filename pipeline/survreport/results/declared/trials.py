"""What is recorded of a trial's plan."""

from survreport.results.declared.kinds import (
    COUNT,
    DATE,
    FIT,
    FLAG,
    NUMBER,
    PRECISE,
    PROPORTION,
    RATIO,
    RATIOS,
    STATISTIC,
    TIME,
    P,
    Statistics,
    each,
    limits,
    of_one_subject,
    threshold,
    with_limits,
)

_Z_TEST = {"z": STATISTIC, "p": P}
_PROGRESS = {"events": COUNT, "information": PROPORTION}
# `evidence` is z with the sign that makes it positive where it favours the treatment.
_LOOK = _PROGRESS | threshold(STATISTIC, "evidence", name="boundary") | each(NUMBER, "spent nominal_alpha")

ANALYSES: dict[str, Statistics] = {
    "weighted_logrank": _Z_TEST | each(NUMBER, "rho gamma"),
    # Its `z` and `p` are the two-sided log-rank test's.
    "pairwise": RATIOS | _Z_TEST,
    "unstratified_test": _Z_TEST,
    "monitoring": {
        **_LOOK,
        **each(FLAG, "crossed final"),
        **limits(RATIO, "repeated_"),
        "z": STATISTIC,
        "conditional_power": PROPORTION,
    },
    # The planned looks that are still to come, as their boundaries would be.
    "monitoring_ahead": _LOOK,
    "progress": _PROGRESS | each(COUNT, "planned next_look") | {"expected_date": DATE, "expected_wait": TIME},
    # The row without a factor in its key has the `factor` at which the verdict turns.
    "tipping_point": {
        **each(COUNT, "subjects imputations"),
        **each(FLAG, "raised holds"),
        **limits(RATIO),
        **threshold(P, "p"),
        "factor": NUMBER,
        "hr": RATIO,
        "z": STATISTIC,
    },
    "extrapolation": {
        **each(FIT, "loglik aic bic"),
        **each(FLAG, "lowest_aic lowest_bic"),
        **with_limits("rmst", TIME),
        **limits(PROPORTION),
        "survival": PROPORTION,
        "parameters": COUNT,
    },
    "extrapolation_parameter": each(PRECISE, "estimate se"),
    "extrapolation_covariance": {"covariance": PRECISE},
    "extrapolation_knot": {"log_time": of_one_subject(PRECISE)},
    "dry_run": {"seed": COUNT},
}
