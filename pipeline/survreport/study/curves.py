"""The part of the study file that sets the main curves: the observed ones, and the standardised."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from survreport.study.fields import AnyCase, Distinct, OneOrMore, Section, Time
from survreport.study.units import TimeUnit, round_times

MOST_TICKS = 25
Height = Annotated[float, Field(ge=0)]


def _rising(limits: tuple[float, ...]) -> tuple[float, ...]:
    if len(limits) != 2 or limits[0] >= limits[1]:
        raise ValueError("expected a lower limit and a greater upper one. Give them as [0, 1]")
    return limits


def _as_hex(colour: str) -> str:
    from PIL import ImageColor

    try:
        return "#{:02x}{:02x}{:02x}".format(*ImageColor.getrgb(colour))
    except ValueError:
        raise ValueError(
            f"found '{colour}'. Give a colour's name, such as navy, or its code in quotes, as '#0072b2'"
        ) from None


class Curves(Section):
    """The observed and standardised curves. No estimate depends on it."""

    censor_marks: bool = False
    """Whether to mark censoring on the observed curves."""
    bands: bool | None = None
    """Whether to shade the confidence intervals. Default: for up to four curves."""
    direction: Annotated[Literal["down", "up"], AnyCase] | None = None
    """`down` for survival, or `up` for cumulative incidence. Default: up where under 20% have the event."""
    x_limits: Annotated[tuple[Time, ...], AfterValidator(_rising)] | None = None
    """The ends of the time axis, as `[0, 10 years]`."""
    x_ticks: Annotated[tuple[Time, ...], OneOrMore, Distinct, Field(max_length=MOST_TICKS)] = ()
    """The times that are marked, and at which those at risk are counted."""
    y_limits: Annotated[tuple[Height, ...], AfterValidator(_rising)] | None = None
    """The ends of the other axis, as proportions: `[0.5, 1]`. For recurrent events, as mean counts."""
    y_ticks: Annotated[tuple[Height, ...], OneOrMore, Distinct, Field(max_length=MOST_TICKS)] = ()
    """The heights that are marked."""
    colours: Annotated[tuple[Annotated[str, AfterValidator(_as_hex)], ...], OneOrMore] = ()
    """The colours of the treatment's or exposure's levels, in their order and in every figure."""
    fewest_at_risk: Annotated[int, Field(ge=1)] = 5
    """A curve with any censoring stops where fewer are at risk. With 1 it runs to its end."""

    def chosen_ticks(self, unit: TimeUnit, shown: TimeUnit) -> tuple[float, ...]:
        """Empty where the study leaves the time axis to the data."""
        if self.x_ticks or not self.x_limits:
            return tuple(sorted(self.x_ticks))
        return round_times(self.x_limits[0], self.x_limits[1], unit, shown, most=8)
