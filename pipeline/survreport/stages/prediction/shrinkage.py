"""The uniform shrinkage factors that `shrink` applies: one for the score of each cause."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from survreport.arrays import Floats
from survreport.modelling.absolute_risk import modeller_of_cause
from survreport.modelling.development import Developer
from survreport.modelling.modeller import Modeller
from survreport.modelling.selection import all_terms
from survreport.results import Output, numbers
from survreport.stages.context import Analysis, shrinkage_key
from survreport.stages.prediction.equation import columns_to_test
from survreport.stages.prediction.measures import slope_of
from survreport.stages.prediction.sample_size import heuristic_shrinkage
from survreport.stages.resampling import bootstrap
from survreport.stages.stage import ONE_WEIGHTED_ROW_EACH, stage
from survreport.stats.inference import Estimate
from survreport.study import Study


@stage(honours=ONE_WEIGHTED_ROW_EACH, asked=lambda study: study.shrink, essential=True)
def shrinkage_factors(analysis: Analysis) -> Iterator[Output]:
    """Each factor is the bootstrap's mean slope in the original rows or, without one, Van Houwelingen's."""
    if analysis.final_risks is None:
        return
    study, modeller = analysis.study, analysis.final.modeller
    causes = len(modeller.cohort.causes)
    resamples = bootstrap(analysis, modeller, study.validation.bootstrap, partial(_slopes, study))
    for cause, slopes in enumerate(np.reshape(resamples, (-1, causes)).T, 1):
        if len(slopes := slopes[~np.isnan(slopes)]):
            factor = slopes.mean()
            yield numbers(shrinkage_key(cause), {"factor": factor})
        else:
            terms = all_terms(study)
            factor = heuristic_shrinkage(modeller_of_cause(modeller, cause).test(terms, *terms))
        yield numbers(shrinkage_key(cause), {"applied": np.clip(factor, 0, 1)})


def _slopes(study: Study, resample: Modeller, original: Modeller) -> Floats:
    slopes = np.full(len(original.cohort.causes), np.nan)
    if risks := Developer(study, original)(resample, np.empty(0)):
        x = columns_to_test(risks.model, original)
        for position, fit in enumerate(risks.fits):
            score = risks.model.form.direction * fit.maximum.estimate[: len(x)] @ x
            if isinstance(slope := slope_of(modeller_of_cause(original, position + 1), score), Estimate):
                slopes[position] = slope.value
    return slopes
