"""Who was analysed, what is missing, and how long they were followed."""

from collections.abc import Iterator
from typing import SupportsFloat

import numpy as np

from survreport.arrays import Flags, Floats
from survreport.data.cohort import Cohort
from survreport.modelling.subjects import Subjects
from survreport.results import At, Figure, Finding, Key, NotEstimable, Output, Panel, Where, numbers
from survreport.stages.context import Analysis
from survreport.stages.recording.disclosure import inner_range, pooled_histogram, roughly
from survreport.stages.recording.plotting import series
from survreport.stages.stage import WEIGHTED, stage
from survreport.stats.curves.kaplan_meier import kaplan_meier, quantile
from survreport.study import limits

QUARTILES = {"q25": 0.25, "median": 0.5, "q75": 0.75}
FOLLOW_UP_BINS = 30


@stage(honours=WEIGHTED, essential=True)
def sample(analysis: Analysis) -> Iterator[Output]:
    """Count the rows that were read, excluded and analysed."""
    cohort = analysis.cohort
    counts: dict[str, SupportsFloat] = {
        "rows_read": cohort.rows_read,
        "rows_analysed": len(cohort),
        "rows_excluded": sum(exclusion.rows for exclusion in cohort.exclusions),
        "subjects": cohort.subjects,
        "events": np.count_nonzero(cohort.event),
    }
    if analysis.study.flows_in_subjects:
        lost = sum(exclusion.subjects or 0 for exclusion in cohort.exclusions)
        counts |= {"subjects_read": cohort.subjects + lost, "subjects_excluded": lost}
    if cohort.cluster is not None:
        counts["clusters"] = np.count_nonzero(np.bincount(cohort.cluster))
    yield numbers(Key("sample"), counts)
    if cohort.weights is not None:
        yield _weights(cohort, cohort.weights)
    remaining = cohort.rows_read
    for position, exclusion in enumerate(cohort.exclusions, 1):
        remaining -= exclusion.rows
        yield numbers(Key("flow", level=str(position)), {"excluded": exclusion.rows, "remaining": remaining})
        if exclusion.subjects is not None:
            yield numbers(Key("flow", level=str(position)), {"subjects": exclusion.subjects})
        for arm, subjects in exclusion.by_arm.items():
            yield numbers(Key("flow", level=str(position), at=Where(analysis.focus, arm)), {"subjects": subjects})
    if not counts["events"]:
        yield Finding("no_events", Key("sample"))


def _weights(cohort: Cohort, weights: Floats) -> Output:
    """Kish's effective number of subjects, the range of the weights about their mean, and a survey's design."""
    of_subjects = weights[Subjects(cohort).first_rows]
    least, greatest = inner_range(weights)
    values = {"least": roughly(least, 2), "greatest": roughly(greatest, 2)}
    values["effective_n"] = round(of_subjects.sum() ** 2 / (of_subjects @ of_subjects))
    if cohort.survey:
        clusters, strata = len(cohort.survey.strata), int(cohort.survey.strata.max()) + 1
        values |= {"clusters": clusters, "strata": strata, "design_df": clusters - strata}
    return numbers(Key("weights"), values)


@stage(honours=WEIGHTED, asked=lambda study: study.outcome.first_of or study.outcome.paramcd)
def components(analysis: Analysis) -> Iterator[Output]:
    """Count a composite's events by the component that came first, or ADaM's by EVNTDESC: in all, and by level."""
    cohort, focus = analysis.cohort, analysis.study.focus
    groups: dict[At, Flags] = {"": np.ones(len(cohort), bool)}
    for position, code in enumerate(cohort.variables[focus].levels if focus else ()):
        groups[Where(analysis.focus, code)] = cohort.values[analysis.focus] == position
    labels = cohort.event_kinds or ["" if each.competing else each.label for each in analysis.study.outcome.first_of]
    is_first = np.isin(np.arange(len(cohort)), Subjects(cohort).first_rows)
    for at, rows in groups.items():
        subjects = cohort.subjects_in(rows) if cohort.weights is None else cohort.weights @ (rows & is_first)
        for position, label in enumerate(labels):
            if label:
                came_first = rows & cohort.event & (cohort.component == position)
                events = np.count_nonzero(came_first)
                weight = events if cohort.weights is None else cohort.weights @ came_first
                counts = {"events": events, "share": weight / subjects if subjects else np.nan}
                yield numbers(Key("component", level=label, at=at), counts, NotEstimable.NO_ROWS)


@stage(honours=WEIGHTED)
def missing_data(analysis: Analysis) -> Iterator[Output]:
    """Count the subjects who lack each variable, and any variable."""
    cohort = analysis.cohort
    singly = tuple(cohort.variables)
    if analysis.study.describes_only_the_leading:
        by_rows_known = sorted(analysis.with_gaps(singly), key=lambda name: np.count_nonzero(cohort.known([name])))
        singly = tuple(by_rows_known[: limits.LEADING])
    for term, names in {"": tuple(cohort.variables), **{name: (name,) for name in singly}}.items():
        missing = cohort.subjects_in(~cohort.known(names))
        counts = {"missing": missing, "known": cohort.subjects - missing, "share": missing / cohort.subjects}
        yield numbers(Key("missing", term=term), counts)


@stage(honours=WEIGHTED)
def follow_up(analysis: Analysis) -> Iterator[Output]:
    """Measure each subject's time under observation by reverse Kaplan-Meier, and plot it by their outcome."""
    cohort, subjects = analysis.cohort, Subjects(analysis.cohort)
    duration, cause = cohort.time[subjects.last_rows], cohort.cause[subjects.last_rows]
    if cohort.entry is not None:
        duration = duration - cohort.entry[subjects.first_rows]
    still_followed = cause <= (1 if analysis.design.recurrent else 0)
    reverse = kaplan_meier(duration, still_followed, weights=cohort.weights_of(subjects.last_rows))
    quartiles = {
        f"{name}_follow_up": quantile(reverse.time, 1 - reverse.estimate, probability, reverse.last)
        for name, probability in QUARTILES.items()
    }
    why = NotEstimable.NOT_REACHED if still_followed.any() else NotEstimable.NONE_CENSORED
    yield numbers(Key("summary"), {**quartiles, "longest_follow_up": reverse.last}, why)

    panels, edges = [], np.linspace(0, reverse.last or 1, FOLLOW_UP_BINS + 1)
    outcomes = {"event": cause == 1, "competing": cause > 1, "censored": cause == 0}
    if analysis.design.recurrent:
        affected = np.isin(cohort.subject[subjects.last_rows], cohort.subject[cohort.event])
        outcomes = {"some_events": affected, "no_event": ~affected}
    for role, rows in outcomes.items():
        if (counts := pooled_histogram(duration, edges, rows.astype(float))).any():
            bars = series("bars", (edges[:-1] + edges[1:]) / 2, counts, role=role)
            panels.append(Panel("time", "subjects", (bars,), role=role))
    yield Figure("follow_up", tuple(panels))
