"""Models that stand beside the final one."""

from survreport.stages.further.competing import competing_models
from survreport.stages.further.frailty import shared_frailty
from survreport.stages.further.imputation import multiple_imputation
from survreport.stages.further.parametric import parametric_models
from survreport.stages.stage import Stage

FURTHER_MODELS: tuple[Stage, ...] = (parametric_models, competing_models, shared_frailty, multiple_imputation)
