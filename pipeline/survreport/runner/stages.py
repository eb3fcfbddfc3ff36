"""The stage loop: a plan's studies and their data in, results out."""

from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace

from survreport.data.loading import Dataset
from survreport.results import Key, Results
from survreport.results.looks import OPEN_VIEWS, Looks, View
from survreport.runner.executors import Inline
from survreport.runner.progress import Silence, Steps
from survreport.stages.answer.revising import changed
from survreport.stages.answer.together import judged_together
from survreport.stages.context import Analysis
from survreport.stages.strategies import strategy_of
from survreport.study.analyses import within_analysis
from survreport.study.plan import PRIMARY


@dataclass(frozen=True)
class Outcome:
    """Each analysis's results by its name, as if it stood alone; and the primary one's values for single rows."""

    analyses: dict[str, Results]
    primary: Analysis

    def judged(self, view: View, logged: Looks) -> dict[str, Results]:
        """With the verdicts that allow for the other analyses, and for the earlier looks."""
        if view in OPEN_VIEWS:
            return self.analyses
        analyses = judged_together(self.analyses, logged)
        if view == "dry_run":
            mark = {Key("dry_run"): {"seed": float(analyses[PRIMARY].study.settings.seed)}}
            return {name: changed(results, mark) for name, results in analyses.items()}
        return analyses


def analyse_plan(datasets: Mapping[str, Dataset], executor: Executor, steps: Steps) -> Outcome:
    """The further analyses run on the executor, beside the primary one."""
    started = {
        name: executor.submit(_analyse_apart, _beside(dataset, datasets[PRIMARY]))
        for name, dataset in datasets.items()
        if name != PRIMARY
    }
    primary = analyse(datasets[PRIMARY], executor, steps)
    analyses = {PRIMARY: primary.results()}
    for name, future in started.items():
        with steps("further_analyses"), within_analysis(name):
            analyses[name] = future.result()
    return Outcome(analyses, primary)


def analyse(dataset: Dataset, executor: Executor, steps: Steps) -> Analysis:
    analysis = Analysis(dataset.study, dataset.cohort, executor, dataset.external, steps.advance)
    for stage in strategy_of(dataset.study):
        with steps(stage.name):
            analysis.record(stage(analysis))
    return analysis


def _beside(dataset: Dataset, primary: Dataset) -> Dataset:
    """All that a worker needs of a further analysis. A rule of `keep` that only picks an endpoint makes no subset."""
    is_subset = dataset.study.data != primary.study.data and dataset.cohort.subjects != primary.cohort.subjects
    own, other = ((each.focus, each.variables.get(each.focus or "")) for each in (dataset.study, primary.study))
    cohort = replace(dataset.cohort, is_beside_another=is_subset or own != other)
    return Dataset(dataset.study, cohort, dataset.external)


def _analyse_apart(dataset: Dataset) -> Results:
    return analyse(dataset, Inline(), Steps(Silence())).results()
