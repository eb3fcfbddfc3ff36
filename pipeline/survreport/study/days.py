"""Dates as days since 1970."""

import re
from datetime import datetime, timedelta

_EPOCH = datetime(1970, 1, 1)


def days_since_1970(moment: datetime) -> float:
    return (moment.replace(tzinfo=None) - _EPOCH) / timedelta(days=1)


def iso_day(text: str) -> float | None:
    """A date as a study writes it, 2020-12-31; None for anything else."""
    try:
        return days_since_1970(datetime.fromisoformat(text)) if re.fullmatch(r"\d{4}-\d\d-\d\d", text) else None
    except ValueError:
        return None


# The day that each program numbers 0.
DAY_ZERO = {
    "excel": days_since_1970(datetime(1899, 12, 30)),
    "sas": days_since_1970(datetime(1960, 1, 1)),
    "stata": days_since_1970(datetime(1960, 1, 1)),
}
