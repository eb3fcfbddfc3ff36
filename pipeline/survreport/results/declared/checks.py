"""The checks and rules, and the evidence that they record."""

from survreport.results.declared.kinds import (
    COUNT,
    DISCREPANCY,
    FLAG,
    NUMBER,
    PROPORTION,
    STATISTIC,
    TEST,
    Statistics,
    each,
    of_one_subject,
    threshold,
)

_FAILED = {"failed": FLAG}
_LOST = each(COUNT, "lost subjects") | threshold(PROPORTION, "share") | _FAILED
_DEPARTURE = TEST | each(STATISTIC, "size least_size")

ANALYSES: dict[str, Statistics] = {
    "excluded_as_unknown": _LOST,
    "complete_cases": _LOST,
    "randomised_missing": _LOST,
    "events_at_zero": {"events": COUNT} | threshold(PROPORTION, "share"),
    "extreme_value": {"subjects": COUNT},
    "sample_size": threshold(NUMBER, "events_per_parameter") | {"parameters": COUNT} | _FAILED,
    "sparse_level": threshold(COUNT, "events"),
    "strata": each(COUNT, "strata sparse threshold") | {"share": PROPORTION} | _FAILED,
    "clusters": threshold(COUNT, "clusters") | _FAILED,
    "ph_test": _DEPARTURE,
    "time_interaction": TEST,
    "time_steps": {"steps": COUNT, "coarsened": FLAG},
    "functional_form": _DEPARTURE | {"best": FLAG},
    "residuals": {
        **threshold(of_one_subject(STATISTIC), "deviance_max"),
        **each(of_one_subject(NUMBER), "martingale_min dfbeta_max score_max"),
        "dfbetas_max": of_one_subject(STATISTIC),
        "outliers": COUNT,
        **_FAILED,
    },
    "influence": threshold(of_one_subject(STATISTIC), "dfbetas_max") | _FAILED,
    "overall_fit": threshold(STATISTIC, "distance") | _FAILED,
    "second_fit": {
        **threshold(DISCREPANCY, "largest_difference"),
        **each(FLAG, "skipped subsampled failed"),
        "n": COUNT,
        "loglik_difference": NUMBER,
    },
    "competing_test": _DEPARTURE,
    "transition_ph_test": _DEPARTURE,
    "overlap": {
        **threshold(PROPORTION, "outside_share"),
        **each(of_one_subject(NUMBER), "common_from common_to"),
        "outside": COUNT,
        **_FAILED,
    },
    "balance": threshold(STATISTIC, "largest_smd")
    | each(STATISTIC, "smd chance_se by_chance")
    | each(FLAG, "imbalanced failed"),
}

# What a `Finding` can be. One of these may fail, and page one then has words for it.
CHECKS = (
    "no_events",
    "not_converged",
    "not_estimable",
    "untested_term",
    "negative_control",
    "extreme_value",
    "randomised_missing",
    "events_at_zero",
    "few_events",
    "sparse_level",
    "sparse_strata",
    "few_clusters",
    "rows_excluded",
    "rows_lost",
    "curve_ends_early",
    "rmst_extrapolated",
    "proportional_hazards",
    "functional_form",
    "outliers",
    "influence",
    "overall_fit",
    "second_fit",
    "competing_event",
    "transition_hazards",
    "overlap",
    "balance",
    "no_predictions",
    "sample_too_small",
    "overfitting",
    "shrunk_too_far",
    "no_discrimination",
    "resamples_failed",
    "no_external_subjects",
    "external_lost",
    "external_too_short",
    "external_slope",
    "external_risk",
)
# These never fail. Their own sections mention them.
CAVEATS = (
    "constant_variable",
    "frailty",
    "correlated_candidates",
    "level_without_events",
    "no_absolute_risk",
    "subgroup_differs",
    "time_varying",
    "transition_without_events",
)
# What a `Decision` can apply, beside a check.
RULES = (
    "log_log",
    "subgroup",
    "one_at_a_time",
    "modifier",
    "add_back",
    "together",
    "screen",
    "drop",
    "add",
    "cycle",
    "best_parametric",
)
