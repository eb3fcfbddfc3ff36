"""What the preliminary investigations record."""

from survreport.results.declared.kinds import (
    COUNT,
    FLAG,
    HEIGHT_DIFFERENCE,
    MEASURE,
    NUMBER,
    PROPORTION,
    RATE,
    STATISTIC,
    TEST,
    TIME,
    TIME_DIFFERENCE,
    Statistics,
    difference,
    each,
    estimate,
    of_one_subject,
    threshold,
    with_limits,
)

_QUARTILES = with_limits("q25", TIME) | with_limits("median", TIME) | with_limits("q75", TIME)
# Recorded only where the curve ends exactly on the quantile.
_QUARTILES |= each(of_one_subject(FLAG), "q25_midway median_midway q75_midway")
_CURVE = {"n_risk": COUNT, "well_followed": FLAG, "emptied_at": of_one_subject(TIME)} | each(NUMBER, "cumhaz cumhaz_se")
_MEAN = each(TIME, "horizon origin") | difference(TIME_DIFFERENCE)

ANALYSES: dict[str, Statistics] = {
    "sample": each(
        COUNT, "rows_read rows_analysed rows_excluded subjects_read subjects_excluded subjects events clusters"
    ),
    "weights": each(COUNT, "effective_n strata clusters design_df") | each(of_one_subject(NUMBER), "least greatest"),
    "flow": each(COUNT, "excluded remaining subjects"),
    "missing": each(COUNT, "missing known") | {"share": PROPORTION},
    "baseline": {
        **each(COUNT, "n missing"),
        **each(NUMBER, "mean sd"),
        **each(MEASURE, "q25 median q75"),
        **each(of_one_subject(MEASURE), "min max"),
        "share": PROPORTION,
        "smd": STATISTIC,
        "imbalanced": FLAG,
    },
    "exposure_association": {"n": COUNT, "strength": STATISTIC} | TEST,
    "correlation": {"n": COUNT} | threshold(STATISTIC, "strength"),
    "summary": {
        **each(COUNT, "n events with_event censored competing"),
        **each(PROPORTION, "event_share censored_share competing_share"),
        **each(TIME, "person_time median_event_time median_censoring_time"),
        **each(TIME, "q25_follow_up median_follow_up q75_follow_up"),
        **each(of_one_subject(TIME), "min_time max_time longest_follow_up few_left_at"),
        **each(of_one_subject(FLAG), "min_censored max_censored"),
        **with_limits("rate", RATE),
        # In the main table of a grouped exposure.
        "median": MEASURE,
    },
    "component": {"events": COUNT, "share": PROPORTION},
    "censoring": {"n": COUNT, "share": PROPORTION},
    "at_risk": each(COUNT, "n_risk censored events competing"),
    "groups": {"groups": COUNT, "time_varying": FLAG},
    "quartile_group": each(of_one_subject(MEASURE), "from to"),
    "km": estimate("survival", PROPORTION) | _CURVE | _QUARTILES,
    "cif": estimate("cif", PROPORTION) | _CURVE | _QUARTILES,
    "mean_count": estimate("mean_count", NUMBER) | _CURVE,
    "competing_cif": estimate("cif", PROPORTION) | {"events": COUNT},
    "km_difference": difference(HEIGHT_DIFFERENCE),
    "cif_difference": difference(HEIGHT_DIFFERENCE),
    "mean_count_difference": difference(HEIGHT_DIFFERENCE),
    "rmst": estimate("rmst", TIME) | _MEAN,
    "rmtl": estimate("rmtl", TIME) | _MEAN,
    "life_table": {
        "end": TIME,
        **each(COUNT, "n_risk entered events competing censored"),
        **each(PROPORTION, "risk survival incidence se"),
        "effective": NUMBER,
    },
    "group_test": TEST | each(FLAG, "primary primary_for_incidence"),
    "expected_events": {"observed": COUNT, "expected": NUMBER},
    "log_log": threshold(STATISTIC, "z") | each(TIME, "early_time late_time") | each(NUMBER, "early_gap late_gap"),
}
