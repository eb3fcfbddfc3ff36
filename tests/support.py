"""Helpers shared by the tests."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd
import yaml

from survreport.data.inputs import gather, gather_plan
from survreport.data.loading import load, load_plan
from survreport.results import TextKey
from survreport.results.keys import at_text
from survreport.results.run import Provenance, RunInfo, StoredInput
from survreport.runner.executors import Inline
from survreport.runner.progress import Silence, Steps
from survreport.runner.stages import analyse_plan
from survreport.stages.context import Analysis
from survreport.stages.strategies import strategy_of
from survreport.study.loading import load_study, parse_plan, parse_study

EXAMPLES = Path(__file__).parent.parent / "configs" / "examples"
REFERENCE = Path(__file__).parent / "reference"
HASH = "0" * 64
VERSIONS = {"survreport": "0.1.0", "python": "3.12.0", "platform": "Linux"}
PROVENANCE = Provenance(HASH, {"data": StoredInput("data.csv", HASH, 1)}, {}, HASH, HASH, VERSIONS)
RUN = RunInfo("20270102T120000Z-00000000", datetime(2027, 1, 2, 12, tzinfo=UTC), "analyst", "", PROVENANCE)


def public_data(name):
    return pd.read_csv(EXAMPLES / "data" / f"{name}.csv")


def r_answers(name):
    """What tests/reference/NAME.R wrote."""
    return json.loads((REFERENCE / f"{name}.json").read_text())


def prepare(study, frame=None):
    """An Analysis before its first stage. `study` is a file, or a dict whose paths start at the examples."""
    if isinstance(study, Path):
        folder, parsed = study.parent, load_study(study)
    else:
        whole = {"title": "Test", "data": {"path": "unused.csv"}, **study}
        folder, parsed = EXAMPLES, parse_study(yaml.safe_dump(json.loads(json.dumps(whole)), sort_keys=False), "test")
    dataset = load(parsed, gather(parsed, folder, frame))
    return Analysis(dataset.study, dataset.cohort, ThreadPoolExecutor(1), dataset.external)


def analyse(study, frame=None, stages=None):
    """The Results of the study's strategy, or of just these stages."""
    analysis = prepare(study, frame)
    with analysis.executor:
        for stage in stages or strategy_of(analysis.study):
            analysis.record(stage(analysis))
    return analysis.results()


def analyse_whole_plan(path):
    """The Results of each of a study file's analyses, by name, as at a first look."""
    studies = parse_plan(path.read_bytes(), path.name)
    datasets = load_plan(studies, gather_plan(studies, path.parent, None))
    return analyse_plan(datasets, Inline(), Steps(Silence())).judged("full", {})


def values(results, *key, **parts):
    """By the key's text, as in results.csv."""
    wanted = TextKey(*key, **parts)
    wanted = wanted._replace(at=at_text(wanted.at))
    for key, found in results.by_key.items():
        if key.analysis == wanted.analysis and key.as_text(results.description) == wanted:
            return found
    raise KeyError(wanted)
