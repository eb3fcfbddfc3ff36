"""Figures as plain data. Their size does not grow with the cohort, and they hold no words."""

from dataclasses import dataclass
from typing import Literal

from survreport.results.keys import At
from survreport.study.terms import Level, Term

Mark = Literal["step", "line", "guide", "points", "density", "bars", "ticks", "distribution", "faint"]
Coordinates = tuple[float, ...]
# A curve of more steps is thinned to so many.
STEPS_IN_DETAIL = 400


@dataclass(frozen=True)
class Series:
    """One set of marks; every coordinate is finite.

    `lower` and `upper` are a band around a step or line, or intervals on points. A guide is a thin reference line.
    A density has one cell centre in `x` and `y` for each `count`. Bars are centred on `x`. Ticks cross a curve.
    A distribution is a histogram along the foot of the panel, on a scale of its own.
    A faint line is one of many that go without a name.
    `cell` is the width and height of a density's cells; on a logarithmic axis, the width is that of the logarithm.
    `level` is a level of the panel's term, and fixes the colour; `role` names anything else that needs a legend.
    """

    mark: Mark
    x: Coordinates
    y: Coordinates
    lower: Coordinates = ()
    upper: Coordinates = ()
    count: Coordinates = ()
    level: str = ""
    role: str = ""
    cell: Coordinates = ()


@dataclass(frozen=True)
class Panel:
    """One pair of axes. `x` and `y` name quantities, which the templates put into words.

    The quantity `time` is in the study's unit, and `term` is the panel's variable in its own unit.
    """

    x: str
    y: str
    series: tuple[Series, ...]
    term: Term = ""
    level: Level = ""
    at: At = ""
    role: str = ""
    log_x: bool = False
    log_y: bool = False


@dataclass(frozen=True)
class Figure:
    name: str
    panels: tuple[Panel, ...]


@dataclass(frozen=True)
class SubjectFigure:
    """A figure whose marks are single subjects. It is drawn under private/ alone."""

    name: str
    panels: tuple[Panel, ...]
