"""What a prediction study does with its final model: judge the sample, validate the model, and hand it over."""

from survreport.stages.prediction.handover import hand_over
from survreport.stages.prediction.sample_size import sample_size
from survreport.stages.prediction.validation import validate
from survreport.stages.stage import Stage

PREDICTION: tuple[Stage, ...] = (sample_size, validate, hand_over)
