"""What a release does to each declared result. Whatever has no rule here is withheld.

A statistic takes the treatment that its analysis's rule names, or else the one that its name and kind have in every
analysis. A new name has none, for even a test's bound can be a function of a count.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import product

from survreport.disclosure import absolute, monitoring, prediction
from survreport.disclosure.absolute import height
from survreport.disclosure.prediction import has_usable_equation
from survreport.disclosure.source import Source
from survreport.disclosure.treatments import (
    Treatment,
    as_it_is,
    at_risk,
    claim,
    count,
    estimate,
    events_per_parameter,
    in_a_column,
    inner_bound,
    measure,
    median_of_a_group,
    person_time,
    rate,
    rate_limit,
    roughly,
    share_of,
    share_of_all,
    standardised_difference,
    strata,
    typical_time,
    withheld,
)
from survreport.results import Key
from survreport.results.declared import DOUBLED, Kind, declared, typical

Treatments = dict[str, Treatment]
_COUNTS = """n subjects events with_event censored competing early_events late_events last_seen zero_times
    missing known lost incomplete left_out outliers outside pairs unmatched excluded remaining
    rows_read rows_analysed rows_excluded subjects_read subjects_excluded
    effective_n clusters groups strata sparse design_df steps"""
_ESTIMATES = """estimate coef se hr time_ratio log_time_ratio lower upper repeated_lower repeated_upper
    e_value e_value_limit p p_adjusted z evidence chisq size distance gap gap_after
    wald wald_p lrt lrt_p score score_p loglik aic aic_above_best kendall_tau r_squared max_r_squared
    concordance concordance_se concordance_lower concordance_upper
    calibration_slope calibration_slope_lower calibration_slope_upper"""
_OF_MODELS = (Kind.P, Kind.RATIO, Kind.LEAD, Kind.COEFFICIENT, Kind.STATISTIC, Kind.INDEX, Kind.FIT)
# The bounds of a check, and counts of something other than subjects or events.
_OF_THE_METHOD = "threshold most_gap least_size df parameters resamples datasets sweeps failed_checks"
EVERYWHERE: dict[tuple[str, Kind], Treatment] = {
    **dict.fromkeys(product(_COUNTS.split(), [Kind.COUNT]), count),
    **dict.fromkeys(product(_ESTIMATES.split(), _OF_MODELS), estimate),
    **dict.fromkeys(product(["missing_information", "difference_missing_information"], [Kind.PROPORTION]), estimate),
    **dict.fromkeys(product(_OF_THE_METHOD.split(), Kind), as_it_is),
}


@dataclass(frozen=True)
class Rule:
    """`keeps` says which of the analysis's records are released at all."""

    treatments: Mapping[str, Treatment] = field(default_factory=dict)
    keeps: Callable[[Source, Key], bool] = lambda source, key: True


def each(chosen: Treatment, names: str) -> Treatments:
    return dict.fromkeys(names.split(), chosen)


def with_limits(chosen: Treatment, names: str) -> Treatments:
    return {f"{name}{limit}": chosen for name in names.split() for limit in ("", "_lower", "_upper")}


def _is_of_the_main_groups(source: Source, key: Key) -> bool:
    return key.term in ("", source.results.study.focus)


def _is_of_more_than_one_subject(source: Source, key: Key) -> bool:
    """Beside the final model, the refit without one subject would tell of that subject."""
    return key.model != "without_most_influential"


def _is_a_common_pattern(source: Source, key: Key) -> bool:
    """The rest are pooled already."""
    return key.level == "other" or not source.support.has_few_subjects(key._replace(term=""))


WHOLLY_WITHHELD = Rule(keeps=lambda source, key: False)
AS_EVERYWHERE = Rule()

_LOST = Rule({"share": share_of("lost")})
_RATE = {"person_time": person_time, "rate": rate}
_HEIGHTS = "survival cif mean_count risk se lower upper"
_DIFFERENCE = each(absolute.difference, "difference difference_se difference_lower difference_upper p significant")
_ON_A_CURVE = each(height(absolute.on_a_curve), _HEIGHTS) | _DIFFERENCE | each(withheld, "p_adjusted")
_CURVE = Rule(
    _ON_A_CURVE
    | with_limits(absolute.quartile, "q25 median q75")
    | {"n_risk": at_risk}
    | each(withheld, "cumhaz cumhaz_se"),
    _is_of_the_main_groups,
)
_MEAN = Rule(
    each(estimate, "rmst rmtl se lower upper difference difference_se difference_lower difference_upper")
    | each(as_it_is, "horizon origin"),
    absolute.has_a_shared_span,
)
# Without late censoring, it is near −log(n!/(n − d)!), which gives the n subjects and the d events.
_PARTIAL_LIKELIHOOD = each(withheld, "loglik aic")

_PRELIMINARY = {
    "sample": AS_EVERYWHERE,
    "weights": AS_EVERYWHERE,
    "flow": AS_EVERYWHERE,
    "missing": Rule({"share": share_of("missing")}),
    "baseline": Rule(
        each(in_a_column, "mean sd q25 median q75") | {"share": share_of("n"), "smd": standardised_difference}
    ),
    # Between two factors these are functions of a table's counts.
    "exposure_association": WHOLLY_WITHHELD,
    "correlation": WHOLLY_WITHHELD,
    "summary": Rule(
        _RATE
        | each(rate_limit, "rate_lower rate_upper")
        | {"median": median_of_a_group}
        | {"event_share": share_of("with_event"), "censored_share": share_of("censored")}
        | {"competing_share": share_of("competing"), "median_follow_up": typical_time}
        | each(withheld, "median_event_time median_censoring_time q25_follow_up q75_follow_up"),
        _is_of_the_main_groups,
    ),
    "component": Rule({"share": share_of("events")}),
    "censoring": Rule({"share": share_of("n")}),
    # Running totals would give the few who left between two ticks.
    "at_risk": Rule({"n_risk": at_risk} | each(withheld, "censored events competing")),
    "life_table": WHOLLY_WITHHELD,
    "groups": Rule({"groups": as_it_is}),
    "quartile_group": Rule(each(inner_bound, "from to")),
    **dict.fromkeys(("km", "cif", "mean_count", "competing_cif"), _CURVE),
    **dict.fromkeys(("km_difference", "cif_difference", "mean_count_difference"), Rule(_ON_A_CURVE)),
    **dict.fromkeys(("rmst", "rmtl"), _MEAN),
    "group_test": AS_EVERYWHERE,
    "expected_events": WHOLLY_WITHHELD,
    "log_log": Rule(each(withheld, "early_time late_time early_gap late_gap")),
}

_COEFFICIENTS = {
    "cox": Rule(_PARTIAL_LIKELIHOOD | {"scale": estimate}, _is_of_more_than_one_subject),
    "aft": Rule({"scale": estimate}, _is_of_more_than_one_subject),
    **dict.fromkeys(("fine_gray", "cause_specific", "parametric_hr", "transition_model"), AS_EVERYWHERE),
    "frailty": Rule(_PARTIAL_LIKELIHOOD | {"theta": estimate}),
    "parametric": Rule(each(estimate, "scale intercept shape shape_se")),
    "imputation": Rule({"share": share_of("incomplete")}),
    "propensity": Rule({"strata": as_it_is}),
}
_MODELS = {
    **_COEFFICIENTS,
    **{typical(name): rule for name, rule in _COEFFICIENTS.items()},
    **dict.fromkeys(("firth", "interaction", "modification", "trend", "parametric_test"), AS_EVERYWHERE),
    **dict.fromkeys(("cause_specific_effect", "fine_gray_effect", "transition_effect"), AS_EVERYWHERE),
    "state": AS_EVERYWHERE,
    "subgroup": Rule(with_limits(withheld, "median")),
    "effect": AS_EVERYWHERE,
    "exposure_test": AS_EVERYWHERE,
    "per_sd": Rule({"sd": roughly}),
    "dose_response": Rule({"reference": measure, "knots": as_it_is}),
    "dose_range": Rule(each(measure, "from to") | {"claim": as_it_is}),
    "imputed": Rule({"share": share_of("missing")}),
    "missing_pattern": Rule({"share": share_of("n")}, _is_a_common_pattern),
    "propensity_km": Rule(_ON_A_CURVE),
    "period": Rule(each(typical_time, "from to")),
    "across_quartiles": Rule(each(measure, "q25 q75")),
    "modifier": Rule({"value": measure}),
    "confounding": Rule(each(estimate, "change spread")),
    "mediation": Rule({"change": estimate}),
    "selection": Rule({"importance": as_it_is}),
    "selection_round": Rule({"step": as_it_is}),
    "stability": Rule(each(as_it_is, "failed share same_share modifier_share")),
    "shape": Rule(each(measure, "q25 q50 q75")),
    "knot": Rule({"value": measure}),
    "time_split": Rule({"time": typical_time}),
    "prediction": Rule(each(height(absolute.of_a_pattern), _HEIGHTS)),
    "standardised": Rule(_ON_A_CURVE | {"value": measure, "share": share_of("n")}),
    **dict.fromkeys(("standardised_rmst", "absolute_mean"), _MEAN),
    "absolute_risk": Rule(_ON_A_CURVE),
    "allocation": Rule({"share": share_of_all("subjects"), "chisq": withheld}),
    "occupation": Rule(each(height(absolute.in_a_state), "probability se lower upper"), _is_of_the_main_groups),
    "transition": Rule(_RATE),
}

_CHECKS = {
    **dict.fromkeys(("excluded_as_unknown", "complete_cases", "randomised_missing"), _LOST),
    **dict.fromkeys(("extreme_value", "sparse_level", "clusters", "influence"), AS_EVERYWHERE),
    **dict.fromkeys(("ph_test", "time_interaction", "functional_form", "overall_fit"), AS_EVERYWHERE),
    **dict.fromkeys(("competing_test", "transition_ph_test", "time_steps"), AS_EVERYWHERE),
    "residuals": Rule({"threshold": roughly}),
    "events_at_zero": Rule({"share": share_of("events")}),
    "sample_size": Rule({"events_per_parameter": events_per_parameter}),
    "strata": Rule({"share": share_of_all("events"), "strata": strata}),
    "second_fit": Rule(each(estimate, "largest_difference loglik_difference")),
    "overlap": Rule({"outside_share": share_of("outside")}),
    "balance": Rule(each(standardised_difference, "smd largest_smd") | each(withheld, "chance_se by_chance")),
}

_OBSERVED = each(height(absolute.in_a_sample), "observed_risk lower upper")
_PREDICTION = {
    "riley": Rule(
        {"events_per_parameter": events_per_parameter, "margin": estimate}
        | each(as_it_is, "needed tolerated target horizon")
    ),
    "shrinkage": Rule(each(estimate, "factor heuristic applied")),
    "penalty": Rule(each(as_it_is, "candidates kept folds penalty mix")),
    "penalised": Rule({"size": estimate}),
    "comparison": Rule(with_limits(prediction.by_a_time, "auc_difference uno_difference brier_difference")),
    "compared_baseline": WHOLLY_WITHHELD,
    **dict.fromkeys(("calibration_test", "hazards_harm"), AS_EVERYWHERE),
    "recalibration": Rule({"slope": estimate}, has_usable_equation),
    "benefit_at": Rule(each(prediction.at_a_threshold, "share net_benefit treat_all") | {"risk_threshold": as_it_is}),
    "pattern_risk": Rule({"expected_risk": estimate}, has_usable_equation),
    "validation": Rule({"share": share_of("left_out"), "failed": as_it_is, "median_follow_up": withheld}),
    "performance": Rule(
        _OBSERVED
        | with_limits(prediction.by_a_time, "auc uno brier scaled_brier ici e50 e90 mean_auc integrated_brier")
        | with_limits(prediction.against_observed, "oe_ratio")
        | {"expected_risk": prediction.by_a_time, "horizon": as_it_is, "centres": as_it_is}
    ),
    "calibration": WHOLLY_WITHHELD,
    # From one threshold to the next, the net benefit changes by a few subjects.
    "net_benefit": Rule(
        each(as_it_is, "risk_from risk_to") | each(withheld, "risk_threshold net_benefit treat_all"),
        lambda source, key: not key.level,
    ),
    "risk_group": Rule(
        _OBSERVED | each(roughly, "risk_from risk_to") | {"expected_risk": estimate, "horizon": as_it_is}
    ),
    "equation": Rule({"weight": as_it_is}, has_usable_equation),
    "equation_knot": Rule({"position": as_it_is}, has_usable_equation),
    "equation_baseline": Rule(each(prediction.baseline, "baseline baseline_survival"), has_usable_equation),
    "predictor": Rule({"centre": as_it_is}, has_usable_equation),
    "nomogram": WHOLLY_WITHHELD,
}

_ANSWER = {
    "answer": Rule({"claim": claim, "margin": as_it_is}),
    **dict.fromkeys(("answer_ratio", "answer_candidate", "superiority", "negative_control"), AS_EVERYWHERE),
    "answer_risk": Rule(_ON_A_CURVE),
}

_LOOK = {
    "information": monitoring.information,
    "boundary": monitoring.boundary,
    "nominal_alpha": monitoring.nominal_alpha,
    "spent": withheld,
}
_TRIALS = {
    "monitoring": Rule(_LOOK | {"conditional_power": estimate}),
    "monitoring_ahead": Rule(_LOOK | each(as_it_is, "events information")),
    "progress": Rule(
        {"information": monitoring.information} | each(as_it_is, "planned next_look expected_date expected_wait")
    ),
    "tipping_point": Rule(each(as_it_is, "factor imputations")),
    # The BIC less the AIC gives the number of subjects.
    "extrapolation": Rule(with_limits(estimate, "rmst") | each(estimate, "survival lower upper") | {"bic": withheld}),
    **dict.fromkeys(("extrapolation_parameter", "extrapolation_covariance", "extrapolation_knot"), WHOLLY_WITHHELD),
    "dry_run": Rule({"seed": as_it_is}),
    "weighted_logrank": Rule(each(as_it_is, "rho gamma")),
    **dict.fromkeys(("pairwise", "unstratified_test"), AS_EVERYWHERE),
}

RULES: dict[str, Rule] = {**_PRELIMINARY, **_MODELS, **_CHECKS, **_PREDICTION, **_ANSWER, **_TRIALS}
RULES |= {twin: RULES[name] for name, twin in DOUBLED.items() if name in RULES}


def treatment_of(analysis: str, name: str) -> Treatment | None:
    """None where nobody has yet decided."""
    rule, statistic = RULES.get(analysis), declared(analysis, name)
    if rule is None:
        return None
    if name in rule.treatments:
        return rule.treatments[name]
    if rule is WHOLLY_WITHHELD or statistic.one_subject:
        return withheld
    return as_it_is if statistic.kind == Kind.FLAG else EVERYWHERE.get((name, statistic.kind))
