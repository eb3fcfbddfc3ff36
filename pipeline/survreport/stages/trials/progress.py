"""How far a monitored trial has come, and when its next look can be expected. Nothing here is by arm."""

import math
from collections.abc import Iterator

import numpy as np

from survreport.data.cohort import Cohort
from survreport.data.fitness import events_compared
from survreport.modelling.subjects import Subjects
from survreport.results import Key, NotEstimable, Output, numbers
from survreport.stages.context import Analysis
from survreport.stages.stage import UNWEIGHTED, stage
from survreport.study.days import plain_day

FEWEST_EVENTS = 10
# The pace is that of the latest events: this share of all, or the fewest.
RECENT = 1 / 3
LONGEST_WAIT_DAYS = 36_525


@stage(honours=UNWEIGHTED, asked=lambda study: study.monitoring)
def progress(analysis: Analysis) -> Iterator[Output]:
    """Count the events against the plan, and project the next planned look."""
    study, cohort, key = analysis.study, analysis.cohort, Key("progress")
    assert study.monitoring
    events, planned = events_compared(cohort, study), study.monitoring.events
    yield numbers(key, {"events": events, "planned": planned, "information": events / planned})
    if not (ahead := study.monitoring.ahead_of(events)):
        return
    yield numbers(key, {"next_look": ahead[0]})
    name = "expected_wait" if cohort.end_day is None else "expected_date"
    if events < FEWEST_EVENTS:
        yield numbers(key, {name: NotEstimable.TOO_FEW_EVENTS})
    elif cohort.end_day is None:
        yield numbers(key, {name: _wait(cohort, ahead[0] - events)}, NotEstimable.NOT_REACHED)
    else:
        yield numbers(key, {name: _date(cohort, ahead[0] - events, plain_day(study.outcome.cutoff or ""))})


def _date(cohort: Cohort, needed: int, cutoff: float | None) -> float:
    """If events go on coming at their recent pace in the calendar, which takes in recruitment and drop-out."""
    assert cohort.end_day is not None
    today, days = cohort.end_day.max() if cutoff is None else cutoff, np.sort(cohort.end_day[cohort.event])
    recent = max(FEWEST_EVENTS - 1, int(RECENT * len(days)))
    wait = needed * (today - days[-recent - 1]) / recent
    return math.ceil(today + wait) if wait < LONGEST_WAIT_DAYS else math.nan


def _wait(cohort: Cohort, needed: int) -> float:
    """Without dates: if nobody else is recruited, and all without an event are followed on at the hazards so far."""
    waiting = np.count_nonzero(cohort.cause[Subjects(cohort).last_rows] == 0)
    endings = np.count_nonzero(cohort.cause)
    to_come = waiting * np.count_nonzero(cohort.event) / endings
    return -math.log1p(-needed / to_come) * cohort.person_time / endings if needed < to_come else math.nan
