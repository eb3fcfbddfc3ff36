"""What a prediction study records of its model's performance, and of its equation."""

from survreport.results.declared.kinds import (
    COUNT,
    FLAG,
    INDEX,
    MEASURE,
    NUMBER,
    POINTS,
    PRECISE,
    PROPORTION,
    RATIO,
    TIME,
    Statistics,
    each,
    limits,
    of_one_subject,
    threshold,
    with_limits,
)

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
    "shrinkage": threshold(NUMBER, "factor") | {"heuristic": NUMBER},
    "validation": each(COUNT, "resamples failed rows_read subjects left_out clusters") | threshold(PROPORTION, "share"),
    "performance": {
        **each(COUNT, "n events"),
        **with_limits("concordance", INDEX),
        **with_limits("calibration_slope", RATIO),
        **with_limits("oe_ratio", RATIO),
        **each(INDEX, "auc uno brier mean_auc integrated_brier"),
        **_RISKS,
        "scaled_brier": PROPORTION,
        "horizon": TIME,
    },
    "calibration": _RISKS,
    "net_benefit": each(INDEX, "net_benefit treat_all") | {"risk_threshold": PROPORTION, "useful": FLAG} | _RISK_RANGE,
    "risk_group": each(COUNT, "n events") | {"horizon": TIME} | _RISKS | limits(PROPORTION) | _RISK_RANGE,
    "equation": {"weight": PRECISE},
    "equation_knot": {"position": PRECISE},
    "equation_baseline": each(PRECISE, "baseline baseline_survival"),
    "predictor": each(of_one_subject(MEASURE), "min max") | {"centre": PRECISE},
    "nomogram": {"most_points": NUMBER},
}
