"""What a release does to each figure. One that is not named here is withheld."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from survreport.arrays import Floats
from survreport.disclosure.absolute import lone_risk
from survreport.disclosure.curves import STORED_FIGURES, line_of, risk_along, risk_at
from survreport.disclosure.rounding import round_step, to_figures
from survreport.disclosure.source import Source
from survreport.results import Cause, Figure, Key, ModelName, Panel, Series

Redraw = Callable[[Source, Panel], Iterator[Series]]


def _observed(source: Source, panel: Panel) -> Iterator[Series]:
    causes = source.results.description.causes
    model: ModelName = Cause(causes.index(panel.role, 1) + 1) if panel.role else ""
    for series in panel.series if panel.term in ("", source.results.study.focus) else ():
        if (course := source.course(panel.term, series.level, model)) and course.knots[1:]:
            yield line_of(series, course.falls, course.knots, course.points)


def _from_a_model(source: Source, panel: Panel) -> Iterator[Series]:
    """A model's curve steps at the events too, so it has a point only where the observed curve behind it does."""
    falls = panel.y == "survival"
    for series in panel.series:
        if not (course := source.course(panel.term, series.level)):
            continue
        times, risks = [course.start], [course.heights.released(risk_at(series, falls, 0))]
        for time in course.knots[1:]:
            risk = risk_along(series, falls, time)
            shown = course.heights.released(risk)
            step = (shown.value - risks[-1].value) * source.rounding.rounded(course.heights.size)
            if (
                to_figures(time, STORED_FIGURES) <= series.x[-1]
                and not course.heights.is_extreme(risk.value)
                and not source.rounding.is_small(step)
            ):
                times.append(time)
                risks.append(shown)
        if times[1:]:
            yield line_of(series, falls, times, risks)


def _patterns(source: Source, panel: Panel) -> Iterator[Series]:
    if not source.support.model_has_a_thin_level:
        yield from _from_a_model(source, panel)


def _states(source: Source, panel: Panel) -> Iterator[Series]:
    if panel.term not in ("", source.results.study.focus) or not source.course(panel.term, panel.level):
        return
    for series in panel.series:
        falls = series.y[0] == 1
        course = source.course_of(series, falls, panel.term, panel.level, "cif")
        if course.knots[1:]:
            yield line_of(series, falls, course.knots, course.points)


def _shape(source: Source, panel: Panel) -> Iterator[Series]:
    """Its ends are two subjects' values, and so are moved in to round ones. A histogram under it is left out."""
    line, step = panel.series[-1], source.step_of(Key("baseline", term=panel.term))
    if step is None or source.support.is_sparse(Key("shape", "final")):
        return
    step = step or round_step((line.x[-1] - line.x[0]) / len(line.x))
    low, high = step * (np.floor(line.x[0] / step) + 1), step * (np.ceil(line.x[-1] / step) - 1)
    if low < high:
        yield Series("guide", (float(low), float(high)), (1.0, 1.0))
        yield _along(line, (np.geomspace if panel.log_x else np.linspace)(low, high, len(line.x)))


def _calibration(source: Source, panel: Panel) -> Iterator[Series]:
    """Each group's observed risk, and the smooth curve between the outermost of those that are shown."""
    points = next((series for series in panel.series if series.mark == "points" and series.lower), None)
    if not (points and points.x):
        return
    kind = "external" if panel.role == "external" else "apparent"
    groups = sum(key[:2] == ("calibration", kind) and key.at == panel.at for key in source.results.by_key)
    size = source.number(Key("performance", kind), "n") / max(groups, len(points.x))
    risks = {i: lone_risk(source, risk_at(points, False, i), size) for i in range(len(points.x))}
    shown = {i: risk for i, risk in risks.items() if risk and not np.isnan(risk).any()}
    if not shown:
        return
    x = tuple(points.x[i] for i in shown)
    y, lower, upper, _ = zip(*shown.values(), strict=True)
    yield Series("guide", (0.0, max(*x, *upper)), (0.0, max(*x, *upper)))
    yield Series("points", x, y, lower, upper)
    for line in (series for series in panel.series if series.mark == "line" and len(x) > 1):
        grid = np.linspace(max(min(x), line.x[0]), min(max(x), line.x[-1]), len(line.x))
        yield _along(line, grid)


def _along(line: Series, x: Floats) -> Series:
    """A smooth curve at other points."""
    y, lower, upper = (edge and tuple(np.interp(x, line.x, edge).tolist()) for edge in (line.y, line.lower, line.upper))
    return Series("line", tuple(x.tolist()), y, lower, upper)


REDRAWN: dict[str, Redraw] = {
    "curves": _observed,
    "competing_curves": _observed,
    "standardised": _from_a_model,
    "standardised_separate": _from_a_model,
    "standardised_weighted": _from_a_model,
    "propensity_curves": _from_a_model,
    "patterns": _patterns,
    "occupation": _states,
    "shape": _shape,
    "dose_response": _shape,
    "calibration": _calibration,
}
WITHHELD = (
    # They step at each event, or mark each censoring.
    *(
        "cumulative_hazard",
        "hazard",
        "log_log",
        "parametric",
        "cox_snell",
        "censorings",
        "extrapolated_survival",
        "extrapolated_hazard",
    ),
    # Their cells, bars or steps hold a few subjects each.
    *("follow_up", "overlap", "schoenfeld", "martingale", "deviance", "influence"),
    *("roc", "decision_curve", "risk_groups"),
    # Its points lie at the true numbers of events.
    "boundaries",
    # It has the path of each coefficient, hidden or not.
    "penalty",
    # Its rulers span each variable's range.
    "nomogram",
)


def released_figures(source: Source) -> Iterator[Figure]:
    for name, figure in source.results.figures.items():
        redrawn = (replace(panel, series=tuple(REDRAWN[name](source, panel))) for panel in figure.panels)
        if name in REDRAWN and (panels := tuple(panel for panel in redrawn if panel.series)):
            yield Figure(name, panels)
