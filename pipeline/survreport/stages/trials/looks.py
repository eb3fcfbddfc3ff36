"""Which looks a trial has had, and whether another is due."""

from collections.abc import Mapping, Sequence
from typing import Any

from survreport.errors import InputError
from survreport.results.looks import Look, Looks
from survreport.study import Study
from survreport.study.plan import PRIMARY, Monitoring


def plan_of(study: Study) -> dict[str, Any]:
    """What must not change once the arms have been compared."""
    if not study.has_hypothesis:
        return {}
    hypothesis = study.to_test.model_dump(mode="json", by_alias=True) | {"alpha": study.alpha}
    monitoring = study.monitoring and study.monitoring.model_dump(mode="json", by_alias=True)
    return {"hypothesis": hypothesis, "monitoring": monitoring}


def looks_so_far(monitoring: Monitoring, logged: Sequence[Look]) -> list[Look]:
    """One for each count of events, up to the one that concluded. The last run on a count stands for it."""
    by_events = {events: Look(events) for events in monitoring.earlier}
    for look in logged:
        if look.boundary or not (look.events in by_events and by_events[look.events].boundary):
            by_events[look.events] = look
    looks = []
    for events in sorted(by_events):
        look = by_events[events]
        looks.append(look if look.boundary else Look(events, final=events >= monitoring.events))
        if looks[-1].concludes:
            break
    return looks


def check_has_grown(looks: Sequence[Look], events: int) -> None:
    """The boundaries hold only for data that accumulate."""
    if looks and events < looks[-1].events and all(look.events != events for look in looks):
        raise InputError(
            f"These data have {events:,} events, but an earlier look had {looks[-1].events:,}, and a monitored "
            "trial's looks must grow. Check the data and their cut-off. `run --blind` describes them without a look."
        )


def is_due(studies: Mapping[str, Study], events: Mapping[str, int], logged: Looks) -> bool:
    """Whether to compare the arms. The first monitored analysis that has not concluded sets the schedule."""
    order = studies[PRIMARY].tested
    for name in dict.fromkeys((*order, *studies)):
        if not (monitoring := studies[name].monitoring):
            continue
        looks = looks_so_far(monitoring, logged.get(name, ()))
        if looks and looks[-1].concludes and events[name] > looks[-1].events:
            if name in order and not looks[-1].met:
                return True
            continue
        last = looks[-1].events if looks else 0
        is_reached = monitoring.ahead_of(events[name]) != monitoring.ahead_of(last)
        is_repeat = any(look.events == events[name] for look in looks)
        return not monitoring.at or monitoring.final or is_reached or is_repeat
    return True
