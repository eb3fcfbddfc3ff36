"""One estimate over an output folder's runs, as coordinates for the index page's drawing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from survreport.results.run import Estimate, Event

MOST_LABELLED_RUNS = 8
MOST_LARGE_DOTS = 60
# The area within the axes, in the units of the drawing's viewBox.
LEFT, RIGHT, TOP, BOTTOM = 56, 790, 10, 170
RATIO_TICKS = (0.01, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 10, 20, 50, 100)
INDEX_TICKS = tuple(tenths / 10 for tenths in range(11))


@dataclass(frozen=True)
class Point:
    event: Event
    x: float
    y: float
    lower: float
    upper: float


@dataclass(frozen=True)
class Tick:
    value: float
    y: float
    is_null: bool


@dataclass(frozen=True)
class Plot:
    """Of the `points`, the `doubtful` ones are to be read with care, and the `labelled` ones have room for a date."""

    latest: Estimate
    points: list[Point]
    doubtful: list[Point]
    labelled: list[Point]
    ticks: list[Tick]
    dot: float
    left: float = LEFT
    right: float = RIGHT
    bottom: float = BOTTOM


def plot(runs: Sequence[Event], of: Estimate) -> Plot | None:
    found = [
        (place, event, estimate, estimate.value)
        for place, event in enumerate(runs)
        if event.summary and (estimate := event.summary.like(of)) and isinstance(estimate.value, float)
    ]
    if not found:
        return None
    drawn = [end for _, _, e, _ in found for end in (e.value, e.lower, e.upper) if isinstance(end, float)]
    choices = RATIO_TICKS if of.is_ratio else _around_zero(drawn) if of.is_difference else INDEX_TICKS
    low = max((tick for tick in choices if tick < min(of.null, *drawn)), default=choices[0])
    high = min((tick for tick in choices if tick > max(of.null, *drawn)), default=choices[-1])
    scale = math.log if of.is_ratio else float

    def height(value: object, otherwise: float = 0) -> float:
        within = min(max(value if isinstance(value, float | int) else otherwise, low), high)
        return round(BOTTOM - (BOTTOM - TOP) * (scale(within) - scale(low)) / (scale(high) - scale(low)), 1)

    step, every = (RIGHT - LEFT) / len(runs), math.ceil(len(runs) / MOST_LABELLED_RUNS)
    points = {
        place: Point(
            event,
            round(LEFT + (place + 0.5) * step, 1),
            height(value),
            height(estimate.lower, value),
            height(estimate.upper, value),
        )
        for place, event, estimate, value in found
    }
    return Plot(
        of,
        list(points.values()),
        doubtful=[point for point in points.values() if point.event.summary and point.event.summary.read_with_care],
        labelled=[point for place, point in points.items() if place % every == every // 2],
        ticks=[Tick(tick, height(tick), tick == of.null) for tick in choices if low <= tick <= high],
        dot=8 if len(points) < MOST_LARGE_DOTS else 4,
    )


def _around_zero(values: Sequence[float]) -> tuple[float, ...]:
    """Round ticks on both sides of zero, which reach past every value."""
    reach = max(map(abs, values)) or 1.0
    power = 10.0 ** math.floor(math.log10(reach / 4))
    step = next(size * power for size in (2, 5, 10, 20) if 4 * size * power > reach)
    return tuple(step * multiple for multiple in range(-4, 5))
