"""Analyse many simulated studies, count how often page one is wrong, and print the table of docs/error-rates.md.

A rate fails if so many broken promises, or more, would have a chance under 1 in 2,000 at the promised rate.
"""

import argparse
import fnmatch
import zlib
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial

import numpy as np
import yaml
from plans import PLANS
from promises import PROMISES
from scenarios import SCENARIOS
from scipy.stats import binom
from threadpoolctl import threadpool_limits

from survreport.data.inputs import Input
from survreport.data.loading import load
from survreport.runner.executors import Inline
from survreport.stages.context import Analysis
from survreport.stages.strategies import strategy_of
from survreport.study import Study
from survreport.study.loading import parse_study

LEAST_CHANCE = 0.0005
# Page one quotes none of these. The second fit is a check, but cannot fail by chance.
UNREAD = ("baseline_table", "associations", "time_interactions", "parametric_models", "start_second_fit")
# These promises have a column each, and the rest share the last.
COLUMNS = ("claim", "ratio", "risk", "difference", "quiet")


@cache
def study_of(name: str) -> Study:
    return parse_study(yaml.safe_dump(SCENARIOS[name][0].study, sort_keys=False), name)


def generator(name: str, seed: int, number: int) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(name.encode()), number])


def analysed(name: str, seed: int, number: int) -> Analysis:
    """One draw, through the stages that page one rests on."""
    files = SCENARIOS[name][0].files(generator(name, seed, number))
    inputs = {role: Input(f"{role}.csv", rows.to_csv(index=False).encode()) for role, rows in files.items()}
    inputs |= {role: Input(role, content) for role, content in SCENARIOS[name][0].documents.items()}
    dataset = load(study_of(name), inputs)
    analysis = Analysis(dataset.study, dataset.cohort, Inline(), dataset.external)
    for stage in strategy_of(dataset.study):
        if stage.name not in UNREAD:
            analysis.record(stage(analysis))
    return analysis


def runs_of(name: str, asked: int) -> int:
    return asked if name in PLANS else min(asked, SCENARIOS[name][0].most_runs or asked)


def count_broken(seed: int, runs: int, name: str) -> dict[str, int]:
    if plan := PLANS.get(name):
        with threadpool_limits(1):
            return {plan.promise: sum(plan.claims_falsely(generator(name, seed, number)) for number in range(runs))}
    world, promised = SCENARIOS[name]
    broken = dict.fromkeys(promised.split(), 0)
    with threadpool_limits(1):
        for number in range(runs_of(name, runs)):
            analysis = analysed(name, seed, number)
            for promise in broken:
                broken[promise] += PROMISES[promise].is_broken(world, analysis)
    return broken


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="of the worlds' names, such as 'trial/*'")
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    names = [
        name for name in (*SCENARIOS, *PLANS) if any(fnmatch.fnmatch(name, pattern) for pattern in options.patterns)
    ]
    if not names:
        parser.error("no world matches")

    headings = ("World", *(PROMISES[name].heading for name in COLUMNS), "Other")
    print(f"| {' | '.join(headings)} |\n|---{'|--:' * len(COLUMNS)}|---|")
    failed = 0
    with ProcessPoolExecutor(options.jobs) as pool:
        for name, broken in zip(names, pool.map(partial(count_broken, options.seed, options.runs), names), strict=True):
            runs = runs_of(name, options.runs)
            fails = {each: binom.sf(n - 1, runs, PROMISES[each].limit) < LEAST_CHANCE for each, n in broken.items()}
            rates = {each: f"{100 * n / runs:.1f}{' **fails**' if fails[each] else ''}" for each, n in broken.items()}
            other = ", ".join(f"{PROMISES[each].heading} {rate}" for each, rate in rates.items() if each not in COLUMNS)
            print(f"| {name} | {' | '.join(rates.get(each, '') for each in COLUMNS)} | {other} |", flush=True)
            failed += any(fails.values())
    print(f"\n{len(names) - failed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    raise SystemExit(main())
