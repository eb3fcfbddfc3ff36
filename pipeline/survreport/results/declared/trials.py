"""What is recorded of a trial's plan."""

from survreport.results.declared.kinds import NUMBER, RATIOS, STATISTIC, P, Statistics, each

_Z_TEST = {"z": STATISTIC, "p": P}

ANALYSES: dict[str, Statistics] = {
    "weighted_logrank": _Z_TEST | each(NUMBER, "rho gamma"),
    # Its `z` and `p` are the two-sided log-rank test's.
    "pairwise": RATIOS | _Z_TEST,
    "unstratified_test": _Z_TEST,
}
