"""A trial's looks at its data, as the audit log keeps them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

# What a run shows. Only a `full` one compares the true arms. `before_look` is the open report that a full run gives
# while it waits for a planned look.
View = Literal["full", "blind", "before_look", "dry_run"]
OPEN_VIEWS: tuple[View, ...] = ("blind", "before_look")


@dataclass(frozen=True)
class Look:
    """One analysis's comparison of the arms, on so many events. Without a `boundary` it was not monitored."""

    events: int
    # The `hypothesis` and `monitoring` that it had, with their defaults; empty if it had neither.
    plan: dict[str, Any] = field(default_factory=dict)
    boundary: float | None = None
    z: float | None = None
    final: bool = False
    # Its own verdict, and whether the order of testing had reached it.
    crossed: bool = False
    met: bool = False
    claim: int = 0
    tested: bool = True

    @property
    def concludes(self) -> bool:
        """A crossing that the order of testing had not reached settles nothing, and the looks go on."""
        return self.final or (self.crossed and self.tested)


# Each analysis's looks by its name, in the order in which they were made.
Looks = Mapping[str, Sequence[Look]]
