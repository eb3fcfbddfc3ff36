"""What a prediction study does with its final model: judge the sample, validate the model, and hand it over."""

from survreport.stages.prediction.centres import leave_out_centres
from survreport.stages.prediction.handover import hand_over, patterns_by_equation
from survreport.stages.prediction.sample_size import sample_size
from survreport.stages.prediction.shrinkage import shrinkage_factors
from survreport.stages.prediction.validation import validate
from survreport.stages.prediction.verdicts import hazards_harm
from survreport.stages.stage import Stage

# For a model of any kind that the study itself has built.
VALIDATE_AND_HAND_OVER: tuple[Stage, ...] = (validate, leave_out_centres, hand_over, patterns_by_equation)
PREDICTION: tuple[Stage, ...] = (hazards_harm, sample_size, shrinkage_factors, *VALIDATE_AND_HAND_OVER)
