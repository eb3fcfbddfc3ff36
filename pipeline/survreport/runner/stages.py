"""The stage loop: a study and its data in, results out."""

from concurrent.futures import Executor

from survreport.data.loading import Dataset
from survreport.runner.progress import Steps
from survreport.stages.context import Analysis
from survreport.stages.strategies import STRATEGIES


def analyse(dataset: Dataset, executor: Executor, steps: Steps) -> Analysis:
    analysis = Analysis(dataset.study, dataset.cohort, executor, dataset.external, steps.progress.advance)
    for stage in STRATEGIES[dataset.study.type]:
        with steps(stage.name):
            analysis.record(stage(analysis))
    return analysis
