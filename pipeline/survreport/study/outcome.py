"""The part of the study file that says how the time to the event is recorded."""

from typing import Annotated, Literal

from pydantic import Field

from survreport.study.fields import AnyCase, Duration, Names, OneOrSeveral, Section, Sections, Text, each_of
from survreport.study.units import TimeUnit


class Component(Section):
    """One event of a composite. The earliest counts, and on a tie the first listed."""

    label: Text
    """Its name in the report."""
    time: OneOrSeveral | None = None
    """The column of its times."""
    end: OneOrSeveral | None = None
    """The column of its dates, where follow-up runs from `outcome.start`."""
    status: Text | None = None
    """The column that says whether it happened. Without one, it happened wherever it has a time or a date."""
    event: Names = ()
    """The status codes that say it happened."""
    censored: Names = ()
    """The status codes that say it did not."""
    competing: bool = False
    """Whether it is a competing event, and no part of the outcome."""

    @property
    def ends(self) -> tuple[str, ...]:
        return each_of(self.time or self.end)


class Recording(Section):
    """The columns in which a file records follow-up."""

    time: OneOrSeveral | None = None
    """The column of follow-up times, or of the stops of (start, stop] rows. Of several, the first with a value."""
    start: Text | None = None
    """The column of dates on which follow-up starts."""
    end: OneOrSeveral | None = None
    """The column of dates of the event or censoring. Of several, the first with a value."""
    add_day: bool = False
    """Whether follow-up from dates is end − start + 1, in place of end − start."""
    date_format: Text | None = None
    """How dates are written, such as `"%d/%m/%Y"`; or `excel`, `excel1904`, `sas` or `stata` for their day numbers."""
    cutoff: Text | None = None
    """A date, as 2020-12-31, at which all follow-up from dates is censored. `paramcd` then uses STARTDT and ADT."""
    blank_end: Literal["cutoff"] | None = None
    """Until when a censored row without an end date is followed."""
    entry: Text | None = None
    """The column of delayed entry times, or of the starts of (start, stop] rows."""
    status: Text | None = None
    """The column that says how follow-up ended. Every code in it needs a role."""
    event: Names = ()
    """The status codes of the event."""
    censored: Names = ()
    """The status codes of censoring."""
    competing: Names = ()
    """The status codes of events that prevent the event. Each is a cause of its own."""
    labels: dict[str, Text] = Field(default_factory=dict)
    """Names for competing and censoring codes, as `{1: Transplant}`."""
    all_events: bool = False
    """Whether everyone had the event, so that there is no status column."""
    censored_mark: Text | None = None
    """In place of a status column, the sign that marks a censored time: `"+"` for `936+`."""
    first_of: Sections[Component] = ()
    """The components of a composite endpoint, in place of `time` and `status`."""
    last_seen: OneOrSeveral | None = None
    """With `first_of`, the column that says until when a component that has no time of its own had not happened."""
    censoring_reason: Text | None = None
    """A column that says why a row is censored. Default in an ADaM file: EVNTDESC."""
    paramcd: Text | None = None
    """The endpoint of a CDISC ADTTE file. It stands for AVAL, CNSR (0 is the event) and USUBJID."""

    @property
    def ends(self) -> tuple[str, ...]:
        """Every column that can say when follow-up ends."""
        own = ("ADT" if self.cutoff else "AVAL",) if self.paramcd else each_of(self.time or self.end)
        of_components = (name for component in self.first_of for name in component.ends)
        return tuple(dict.fromkeys((*own, *of_components, *each_of(self.last_seen))))

    @property
    def statuses(self) -> tuple[str, ...]:
        """Every column that says how follow-up ended."""
        named = ("CNSR" if self.paramcd else self.status, *(component.status for component in self.first_of))
        return tuple(dict.fromkeys(filter(None, named)))

    @property
    def rivals(self) -> tuple[str, ...]:
        """The codes of the competing events, or the labels of the components that compete."""
        return self.competing or tuple(component.label for component in self.first_of if component.competing)

    @property
    def columns(self) -> dict[str, str]:
        """Each column, with the key that names it."""
        keys = ("time", "start", "end", "entry", "status", "last_seen", "censoring_reason")
        named = {name: f"outcome.{key}" for key in keys for name in each_of(getattr(self, key))}
        named |= {self.start: "outcome.cutoff"} if self.paramcd and self.start else {}
        implied = (*self.ends, *self.statuses, *(["PARAMCD"] if self.paramcd else []))
        return dict.fromkeys(implied, "outcome.paramcd" if self.paramcd else "outcome.first_of") | named


class Outcome(Recording):
    """The time to the event. Give `time` and `status`; or `start`, `end` and `status`; or `first_of`; or `paramcd`."""

    label: Text = "Event"
    """The event's name in the report. With `paramcd`, the default is the file's PARAM."""
    origin: Text | None = None
    """What time zero is, such as `randomisation`."""
    unit: Annotated[TimeUnit, AnyCase]
    """The unit of the time columns, of `times` and of the results."""
    censor_at: Duration | None = None
    """The time at which all follow-up ends, counted from time zero. An event at this very time counts."""
    landmark: Duration | None = None
    """Keep the subjects at risk at this time, with their values then, and count time from it."""
    recurrent: bool = False
    """Whether a subject can have the event again. Variances are then clustered by subject."""

    @property
    def as_read(self) -> "Outcome":
        """A cut of an ADaM file takes its follow-up from the dates, with ADaM's added day."""
        return self.model_copy(update={"start": "STARTDT", "add_day": True}) if self.paramcd and self.cutoff else self

    def recorded_as(self, other: Recording | None) -> "Outcome":
        """The same outcome, from the columns of another file."""
        return self.model_copy(update=dict(other)) if other else self
