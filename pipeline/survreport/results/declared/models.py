"""What is recorded of models, and of the steps that choose them."""

from survreport.results.declared.kinds import (
    CHANGE,
    COEFFICIENT,
    COUNT,
    COUNTS,
    FIT,
    FLAG,
    HEIGHT,
    HEIGHT_DIFFERENCE,
    INDEX,
    MEASURE,
    NUMBER,
    PROPORTION,
    RATE,
    RATIO,
    RATIOS,
    STATISTIC,
    TEST,
    TIME,
    TIME_DIFFERENCE,
    P,
    Statistics,
    difference,
    each,
    estimate,
    limits,
    of_one_subject,
    threshold,
    with_limits,
)

_FIT = {
    **each(FIT, "loglik aic"),
    **each(STATISTIC, "wald lrt score"),
    **each(P, "wald_p lrt_p score_p"),
    **each(INDEX, "concordance concordance_se"),
    "df": COUNT,
    "scale": NUMBER,
}
_TOGETHER = {"spread": NUMBER} | threshold(STATISTIC, "gap gap_after", name="most_gap")
_PARAMETRIC = {
    "log_time_ratio": COEFFICIENT,
    **each(FIT, "loglik aic aic_above_best"),
    **each(NUMBER, "scale intercept shape shape_se"),
    **each(FLAG, "best strata_as_terms"),
    "zero_times": COUNT,
    "zero_time_as": of_one_subject(TIME),
}
_FRAILTY = TEST | {"groups": COUNT, "theta": NUMBER, "kendall_tau": STATISTIC, "loglik": FIT}
_PROPENSITY = each(COUNT, "strata pairs unmatched effective_n") | each(
    of_one_subject(NUMBER), "largest_weight weight_99"
)
_MEAN = estimate("rmst", TIME) | each(TIME, "rmtl horizon origin") | difference(TIME_DIFFERENCE)
_PREDICTED = estimate("survival", HEIGHT) | each(HEIGHT, "cif mean_count") | {"missing_information": PROPORTION}

# Each of these gives a ratio for every column of a model, and has a twin named by `typical`.
_COEFFICIENTS: dict[str, Statistics] = {
    "cox": RATIOS | _FIT,
    "aft": RATIOS | _FIT,
    "fine_gray": RATIOS,
    "cause_specific": RATIOS,
    "frailty": RATIOS | _FRAILTY,
    "parametric": RATIOS | _PARAMETRIC,
    "parametric_hr": RATIOS,
    "imputation": RATIOS | each(COUNT, "datasets incomplete sweeps") | {"share": PROPORTION},
    "propensity": RATIOS | _PROPENSITY,
    "transition_model": RATIOS,
}


def typical(analysis: str) -> str:
    """The analysis that compares typical values of a variable whose coefficients mean nothing singly."""
    return f"{analysis}_typical"


ANALYSES: dict[str, Statistics] = {
    **_COEFFICIENTS,
    **{typical(name): statistics for name, statistics in _COEFFICIENTS.items()},
    "firth": RATIOS,
    "subgroup": RATIOS | with_limits("median", TIME) | {"median_midway": of_one_subject(FLAG)},
    "interaction": TEST | COUNTS,
    "effect": RATIOS | each(RATIO, "e_value e_value_limit"),
    "across_quartiles": RATIOS | each(MEASURE, "q25 q75"),
    "modifier": COUNTS | {"value": MEASURE},
    "confounding": threshold(CHANGE, "change") | each(FLAG, "confounder holm") | _TOGETHER,
    "modification": TEST,
    "mediation": {"change": CHANGE},
    "selection": TEST | each(FLAG, "selected forced modifier restored") | {"importance": PROPORTION},
    "selection_round": {"step": COUNT},
    "stability": each(COUNT, "resamples failed") | each(PROPORTION, "share same_share modifier_share"),
    "trend": RATIOS,
    "exposure_test": TEST,
    "per_sd": RATIOS | {"sd": MEASURE},
    "dose_response": TEST | {"reference": MEASURE, "knots": COUNT},
    # A range of the exposure over which the curve clearly differs from its reference. An open end is left out.
    "dose_range": each(MEASURE, "from to") | {"claim": NUMBER},
    "shape": TEST | each(MEASURE, "q25 q50 q75"),
    "knot": {"value": MEASURE},
    "time_split": RATIOS | {"time": TIME} | each(COUNT, "early_events late_events"),
    "period": each(TIME, "from to") | {"events": COUNT},
    "prediction": _PREDICTED,
    "standardised": _PREDICTED | difference(HEIGHT_DIFFERENCE) | {"value": MEASURE, "n": COUNT, "share": PROPORTION},
    "standardised_rmst": _MEAN,
    # What page one may quote. `model` is `observed` or `weighted` in a trial, and else `separate` or `final`.
    "absolute_risk": {"risk": HEIGHT} | limits(HEIGHT) | difference(HEIGHT_DIFFERENCE),
    "absolute_mean": _MEAN,
    "allocation": TEST | {"share": PROPORTION},
    "parametric_test": TEST,
    "cause_specific_effect": RATIOS,
    "fine_gray_effect": RATIOS,
    "imputed": {"missing": COUNT, "share": PROPORTION},
    "missing_pattern": COUNTS | {"share": PROPORTION, "lacks": FLAG},
    "propensity_km": _PREDICTED | difference(HEIGHT_DIFFERENCE),
    "state": each(COUNT, "n last_seen"),
    "occupation": estimate("probability", PROPORTION),
    "transition": each(COUNT, "n events") | {"person_time": TIME, "rate": RATE},
    "transition_effect": RATIOS,
}
