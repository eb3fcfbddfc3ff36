"""The seeded bootstrap. Each resample has a seed of its own, so results do not depend on how the work is shared out."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from survreport.arrays import Ints
from survreport.data.cohort import Cohort
from survreport.modelling.modeller import Modeller
from survreport.results import Key, Output, numbers
from survreport.stages.context import Analysis
from survreport.study import Study
from survreport.study.terms import Terms, VariableNames

T = TypeVar("T")
# Each chunk carries the cohort to a worker, so there are only enough to share out evenly and to show progress.
FEWEST_CHUNKS, LARGEST_CHUNK = 8, 10
# Selection is repeated by default up to this many rows.
SELECTION_ROWS, SELECTION_RESAMPLES = 10_000, 200


def generator(seed: int, name: str, number: int = 0) -> np.random.Generator:
    """Random numbers for one named use, which no other use disturbs."""
    return np.random.default_rng([seed, zlib.crc32(name.encode()), number])


def bootstrap(analysis: Analysis, modeller: Modeller, count: int, task: Callable[[Modeller, Modeller], T]) -> list[T]:
    """`task(resample, original)` for each of `count` resamples. It must be picklable."""
    work = partial(_run_chunk, modeller, analysis.study, task)
    return share_out(analysis, work, count)


def share_out(analysis: Analysis, work: Callable[[range], list[T]], count: int) -> list[T]:
    """Do the tasks numbered below `count` in chunks, on the executor, and return their results in order."""
    size = max(1, min(-(-count // FEWEST_CHUNKS), LARGEST_CHUNK))
    chunks = [range(start, min(start + size, count)) for start in range(0, count, size)]
    done: list[T] = []
    for results in analysis.executor.map(work, chunks):
        done += results
        analysis.on_progress(len(done), count)
    return done


def _run_chunk(original: Modeller, study: Study, task: Callable[[Modeller, Modeller], T], chunk: range) -> list[T]:
    # A resample takes its columns from the original's, so it needs few of the variables themselves.
    needed = {name: original.cohort.values[name] for name in (*study.strata, study.focus) if name}
    # A survey's clusters are drawn across its strata, for within strata of two the variance would be halved.
    cohort = replace(original.cohort, values=needed, survey=None)
    units = next(units for units in (cohort.cluster, cohort.frailty, cohort.subject) if units is not None)
    units = np.unique(units, return_inverse=True)[1]
    done = []
    for number in chunk:
        source = original.for_resample(number)
        done.append(
            task(source.resampled(*_draw(cohort, units, generator(study.settings.seed, "bootstrap", number))), source)
        )
    return done


def _draw(cohort: Cohort, units: Ints, random: np.random.Generator) -> tuple[Ints, Cohort]:
    """Whole subjects or clusters, drawn with replacement. Each copy of one is a new one."""
    size = int(units.max()) + 1
    copies = np.bincount(random.integers(size, size=size), minlength=size)[units]
    rows = np.repeat(np.arange(len(cohort)), copies)
    copy = np.arange(len(rows)) - (np.cumsum(copies) - copies)[rows]

    def renumbered(ids: Ints) -> Ints:
        ids = ids + copy * (ids.max() + 1)
        return (np.cumsum(np.bincount(ids) > 0) - 1)[ids]

    drawn = cohort.take(rows)
    cluster = None if drawn.cluster is None else renumbered(drawn.cluster)
    return rows, replace(drawn, subject=renumbered(drawn.subject), cluster=cluster)


def selection_resamples(analysis: Analysis) -> int:
    study = analysis.study
    if study.selection.bootstrap is not None:
        return study.selection.bootstrap
    # A prediction study counts its selections in the resamples that validate it.
    return SELECTION_RESAMPLES if study.type != "prediction" and len(analysis.cohort) <= SELECTION_ROWS else 0


def stability(variables: VariableNames, chosen: Sequence[Terms | None], final: Terms) -> Iterator[Output]:
    """How often each variable was chosen. None stands for a resample whose fit failed."""
    fitted = [terms for terms in chosen if terms is not None]

    def share(hits: int) -> float:
        return hits / len(fitted) if fitted else np.nan

    same = share(sum(set(terms) == set(final) for terms in fitted))
    yield numbers(Key("stability"), {"resamples": len(chosen), "failed": len(chosen) - len(fitted), "same_share": same})
    hits = Counter(term for terms in fitted for term in terms)
    for name in variables:
        yield numbers(Key("stability", term=name), {"share": share(hits[name])})
