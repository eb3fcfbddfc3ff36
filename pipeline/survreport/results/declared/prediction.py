"""What a prediction study records of its model's performance, and of its equation."""

from survreport.results.declared.kinds import (
    COEFFICIENT,
    COUNT,
    COUNTS,
    FLAG,
    INDEX,
    MEASURE,
    NUMBER,
    POINTS,
    PRECISE,
    PROPORTION,
    RATIO,
    STATISTIC,
    TEST,
    TIME,
    VERDICT,
    Kind,
    Statistic,
    Statistics,
    each,
    limits,
    of_one_subject,
    threshold,
    with_limits,
)


def _with_limits(statistic: Statistic, names: str) -> Statistics:
    return {name: kind for each_name in names.split() for name, kind in with_limits(each_name, statistic).items()}


_INDEX_DIFFERENCE = Statistic(Kind.INDEX, null=0)
_RISKS = each(PROPORTION, "observed_risk expected_risk")
_RISK_RANGE = each(PROPORTION, "risk_from risk_to")

ANALYSES: dict[str, Statistics] = {
    "riley": {
        **each(COUNT, "n events parameters needed"),
        **each(INDEX, "r_squared max_r_squared"),
        **each(POINTS, "margin tolerated"),
        "events_per_parameter": NUMBER,
        "target": NUMBER,
        "horizon": TIME,
        "met": FLAG,
    },
    "shrinkage": threshold(NUMBER, "factor") | each(NUMBER, "heuristic applied"),
    "penalty": {
        **COUNTS,
        **each(COUNT, "candidates parameters kept folds"),
        **each(NUMBER, "penalty mix"),
    },
    # `size` is the standard deviation of what a term adds to the score.
    "penalised": {"coef": COEFFICIENT, "hr": RATIO, "size": INDEX},
    "validation": {"median_follow_up": TIME}
    | each(COUNT, "datasets resamples failed rows_read subjects left_out clusters")
    | threshold(PROPORTION, "share")
    | {"weighted": FLAG},
    "performance": {
        **each(COUNT, "n events centres"),
        **_with_limits(INDEX, "concordance auc uno brier mean_auc integrated_brier ici e50 e90"),
        **_with_limits(RATIO, "calibration_slope oe_ratio"),
        **with_limits("scaled_brier", PROPORTION),
        **_RISKS,
        "horizon": TIME,
    },
    "comparison": _with_limits(_INDEX_DIFFERENCE, "auc_difference uno_difference brier_difference") | TEST,
    "compared_baseline": {"baseline_survival": PROPORTION},
    "calibration_test": VERDICT,
    "hazards_harm": threshold(STATISTIC, "size") | {"failed": FLAG},
    "recalibration": {"slope": PRECISE},
    "benefit_at": each(INDEX, "net_benefit treat_all") | each(PROPORTION, "risk_threshold share"),
    "calibration": _RISKS,
    "pattern_risk": {"expected_risk": PROPORTION},
    "net_benefit": each(INDEX, "net_benefit treat_all") | {"risk_threshold": PROPORTION, "useful": FLAG} | _RISK_RANGE,
    "risk_group": each(COUNT, "n events") | {"horizon": TIME} | _RISKS | limits(PROPORTION) | _RISK_RANGE,
    "equation": {"weight": PRECISE},
    "equation_knot": {"position": PRECISE},
    "equation_baseline": each(PRECISE, "baseline baseline_survival"),
    "predictor": each(of_one_subject(MEASURE), "min max") | {"centre": PRECISE},
    "nomogram": {"most_points": NUMBER},
}
