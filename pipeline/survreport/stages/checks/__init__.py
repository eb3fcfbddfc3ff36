"""The checks of the final model, each with a verdict, and the remedies for non-proportional hazards."""

from survreport.stages.checks.data import events_at_zero, extreme_values
from survreport.stages.checks.form import functional_form
from survreport.stages.checks.hazards import proportional_hazards, time_interactions
from survreport.stages.checks.remedies import remedies
from survreport.stages.checks.residuals import residuals
from survreport.stages.stage import Stage

CHECKS: tuple[Stage, ...] = (
    proportional_hazards,
    time_interactions,
    remedies,
    functional_form,
    residuals,
    extreme_values,
    events_at_zero,
)
