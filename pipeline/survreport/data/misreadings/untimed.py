"""Missing times or statuses that fall on one kind of ending. Leaving those rows out would bias every result."""

import numpy as np

from survreport.arrays import Flags, Floats
from survreport.data.assembly import Reading
from survreport.data.outcome import Status
from survreport.study.codes import listing
from survreport.study.outcome import Outcome

# Missing times are taken for a habit of recording if this many rows of one kind lack one, at this many times the
# other kind's rate, and if they are this share of the censored rows or of those with an event.
_FEWEST_UNTIMED, _TIMES_THE_RATE = 5, 5
_SHARE_OF_CENSORED, _SHARE_OF_EVENTS = 1 / 5, 1 / 3


def check_untimed(reading: Reading, status: Status, time: Floats, outcome: Outcome) -> None:
    untimed, censored, ended = np.isnan(time), status.cause == 0, status.cause > 0
    none_is_timed = not (censored & ~untimed).any()
    if none_is_timed:
        reading.faults += status.column.fault(
            (status.cause < 0) & ~untimed,
            "no row is censored, yet these have no status. If that means censored, list it under `censored`, "
            'as in [""]; if it is unknown, leave the rows out with `keep`.',
        )
    if not untimed.any():
        return
    key, columns = "end" if outcome.start else "time", listing(outcome.ends)
    if none_is_timed or _falls_on(untimed, censored, ended, _SHARE_OF_CENSORED):
        until_cutoff = " If they were followed to the `cutoff`, set `blank_end: cutoff`." * bool(outcome.start)
        reading.faults += status.column.fault(
            censored & untimed,
            f"{_among(untimed, censored)} censored rows have no follow-up time, against {_among(untimed, ended)} "
            f"with an event, so leaving them out would overstate the risk. Give each, in {columns}, the last time that "
            f"it was seen without the event, or list a second column under `{key}`; if they were never followed, leave "
            f"them out with `keep`.{until_cutoff}",
        )
    elif _falls_on(untimed, ended, censored, _SHARE_OF_EVENTS):
        reading.faults += status.column.fault(
            ended & untimed,
            f"{_among(untimed, ended)} rows with an event have no time in {columns}, against "
            f"{_among(untimed, censored)} censored rows, so leaving them out would understate the risk. If another "
            f"column has the event's time, list both, as `{key}: [EVENT_COLUMN, {outcome.ends[-1]}]`; if the times are "
            "unknown, leave the rows out with `keep`.",
        )


def _falls_on(untimed: Flags, rows: Flags, others: Flags, share: float) -> bool:
    lost, total = np.count_nonzero(untimed & rows), np.count_nonzero(rows)
    is_substantial = lost >= max(_FEWEST_UNTIMED, share * total)
    return bool(is_substantial and others.any() and _TIMES_THE_RATE * untimed[others].mean() <= lost / total)


def _among(untimed: Flags, rows: Flags) -> str:
    return f"{np.count_nonzero(untimed & rows):,} of {np.count_nonzero(rows):,}"
