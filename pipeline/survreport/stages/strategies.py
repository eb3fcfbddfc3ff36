"""Each study type's stages, in the order of docs/methods.md."""

from survreport.stages.answer import answer
from survreport.stages.checks import CHECKS
from survreport.stages.checks.data import events_at_zero, extreme_values, untested_terms
from survreport.stages.checks.second_fit import finish_second_fit, start_second_fit
from survreport.stages.choice import association, exposure, trial
from survreport.stages.choice.main_table import main_table
from survreport.stages.choice.modifiers import each_modifier
from survreport.stages.choice.penalised import for_leading_variables, penalised_model, penalised_stability
from survreport.stages.choice.subgroups import subgroups
from survreport.stages.final_model import complete_cases, predicted_curves, shapes
from survreport.stages.final_model.dose_response import dose_response
from survreport.stages.final_model.doubling import doublings
from survreport.stages.final_model.standardised import standardised_curves
from survreport.stages.final_model.trial_risks import trial_risks
from survreport.stages.further import FURTHER_MODELS
from survreport.stages.further.multistate import multistate
from survreport.stages.further.propensity import propensity_scores
from survreport.stages.prediction import PREDICTION, VALIDATE_AND_HAND_OVER
from survreport.stages.prediction.handover import patterns_by_equation
from survreport.stages.prediction.published import validate_published
from survreport.stages.preliminary import OF_EACH_VARIABLE, PRELIMINARY
from survreport.stages.stage import Stage
from survreport.stages.trials.comparisons import pairwise, unstratified, weighted_tests
from survreport.stages.trials.extrapolation import extrapolation
from survreport.stages.trials.progress import progress
from survreport.stages.trials.subgroup_medians import subgroup_medians
from survreport.stages.trials.tipping_point import tipping_point
from survreport.study import Study
from survreport.study.models import StudyType

# What follows the choice of a final model, in every type of study.
EXAMINE_FINAL_MODEL: tuple[Stage, ...] = (
    complete_cases.rows_excluded,
    complete_cases.rows_lost,
    complete_cases.refit_on_all_rows,
    shapes.trends,
    shapes.fitted_shapes,
    predicted_curves.patterns,
    *CHECKS,
    *FURTHER_MODELS,
    multistate,
)

# The answer comes after all else that finds anything, for it counts every check.
CONCLUDE: tuple[Stage, ...] = (untested_terms, finish_second_fit, answer, doublings)

STRATEGIES: dict[StudyType, tuple[Stage, ...]] = {
    "rct": (
        *PRELIMINARY,
        trial.primary_model,
        start_second_fit,
        trial_risks,
        weighted_tests,
        pairwise,
        unstratified,
        trial.adjusted_model,
        subgroups,
        subgroup_medians,
        tipping_point,
        extrapolation,
        complete_cases.randomised_missing,
        *EXAMINE_FINAL_MODEL,
        *CONCLUDE,
    ),
    "exposure-effect": (
        *PRELIMINARY,
        exposure.choose_confounders,
        start_second_fit,
        *EXAMINE_FINAL_MODEL,
        each_modifier,
        main_table,
        dose_response,
        subgroups,
        exposure.across_quartiles,
        exposure.e_values,
        exposure.mediation,
        standardised_curves,
        propensity_scores,
        exposure.confounder_stability,
        *CONCLUDE,
    ),
    "association": (
        *PRELIMINARY,
        association.each_candidate_alone,
        association.select_model,
        start_second_fit,
        *EXAMINE_FINAL_MODEL,
        association.importance,
        association.selection_stability,
        *CONCLUDE,
    ),
    "prediction": (
        *PRELIMINARY,
        association.each_candidate_alone,
        association.select_model,
        start_second_fit,
        *EXAMINE_FINAL_MODEL,
        association.importance,
        association.selection_stability,
        *PREDICTION,
        *CONCLUDE,
    ),
    "description": (*PRELIMINARY, complete_cases.rows_excluded, events_at_zero, progress, answer),
}

_DESCRIBE_THE_LEADING = tuple(for_leading_variables(each) if each in OF_EACH_VARIABLE else each for each in PRELIMINARY)
# No test or interval of a fit holds after a penalty, so the data's own checks are all that these keep.
_PENALISED: tuple[Stage, ...] = (
    penalised_model,
    *_DESCRIBE_THE_LEADING,
    complete_cases.rows_excluded,
    complete_cases.rows_lost,
    for_leading_variables(extreme_values),
    events_at_zero,
    penalised_stability,
)
PENALISED: dict[StudyType, tuple[Stage, ...]] = {
    "association": (*_PENALISED, answer, doublings),
    "prediction": (*_PENALISED, *VALIDATE_AND_HAND_OVER, answer, doublings),
}
PUBLISHED: tuple[Stage, ...] = (
    validate_published,
    patterns_by_equation,
    *_DESCRIBE_THE_LEADING,
    complete_cases.rows_excluded,
    extreme_values,
    events_at_zero,
    answer,
)


def strategy_of(study: Study) -> tuple[Stage, ...]:
    return PUBLISHED if study.published else (PENALISED if study.penalised else STRATEGIES)[study.type]
