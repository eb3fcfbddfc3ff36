"""The preliminary investigations, which every type of study runs before it fits a model."""

from survreport.stages.preliminary.baseline import associations, baseline_table
from survreport.stages.preliminary.by_group import survival_by_group
from survreport.stages.preliminary.sample import components, follow_up, missing_data, sample
from survreport.stages.stage import Stage

PRELIMINARY: tuple[Stage, ...] = (
    sample,
    components,
    missing_data,
    baseline_table,
    follow_up,
    survival_by_group,
    associations,
)
# Those whose results grow with the number of variables.
OF_EACH_VARIABLE = (baseline_table, survival_by_group, associations)
