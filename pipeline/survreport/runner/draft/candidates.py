"""Which columns a draft offers as variables, and why it holds back the others."""

import re

import numpy as np

from survreport.data.survey import Survey
from survreport.runner.draft import names
from survreport.runner.draft.layouts import Layout, varying_within
from survreport.runner.draft.sampling import is_plain_weight, part_of, sampling_columns

_OF_AN_ADAM_RECORD = re.compile(
    r"PARAM|AVAL|CNSR|CNSDTDSC|EVNTDESC|SRC|ADY$|ASEQ$|ANL\d\dFL|TRTDUR|TRT(\d\d)?A|DTH", re.IGNORECASE
)
_FEWEST_ROWS_TO_COMPARE = 20


def why_not_offered(column: Survey, layout: Layout) -> str | None:
    texts = [text for text in (column.name, column.label) if text]
    if column in (*layout.times, *layout.statuses, layout.entry):
        return "is part of the outcome" if layout.outcome else "seems to be part of the outcome"
    if column is layout.frequency:
        return "counts the subjects of each row"
    if layout.endpoints and (why := _in_adam(column, layout)):
        return why
    if any(map(names.names_bookkeeping, texts)) or np.array_equal(column.numbers, np.arange(1, len(column.cells) + 1)):
        return "is the file's own bookkeeping"
    if part_of(column) or (is_plain_weight(column) and column in sampling_columns(layout).get("weights", ())):
        return "seems to be a weight, stratum or sampling unit of the design"
    if _seems_later(column, texts) or any(_mirrors(column, each) for each in layout.outcome):
        return "seems not to have been known at time zero"
    if column.kind == "factor" and len(column.codes) == 1:
        return "never varies"
    if layout.id and layout.distinct and varying_within(layout.id, [column]):
        return "differs between the rows of one subject"
    return "is missing in most rows" if np.mean(column.cells < 0) > 0.5 else None


def _in_adam(column: Survey, layout: Layout) -> str | None:
    if _OF_AN_ADAM_RECORD.match(column.name):
        return "seems to be part of the outcome, or not to have been known at time zero"
    if column.name.upper().endswith("N") and (twin := layout.exactly(column.name[:-1])):
        return f"is {twin.name} as a number"
    return "is a flag, for `keep`" if column.name.upper().endswith("FL") else None


def _seems_later(column: Survey, texts: list[str]) -> bool:
    is_outcome = names.names_a_time if column.kind == "number" else names.names_a_status
    return any(names.names_what_came_later(text) or is_outcome(text) for text in texts)


def _mirrors(column: Survey, outcome: Survey) -> bool:
    """Whether it is the outcome under another name: the same times in any unit, or the same split of the rows."""
    if len(column.cells) < _FEWEST_ROWS_TO_COMPARE or column.kind != outcome.kind:
        return False
    if column.kind == "number":
        known = ~np.isnan(column.numbers + outcome.numbers)
        ours, theirs = column.numbers[known], outcome.numbers[known]
        return len(ours) >= _FEWEST_ROWS_TO_COMPARE and np.allclose(ours * theirs.sum(), theirs * ours.sum(), rtol=1e-3)
    pairs = set(zip(column.cells.tolist(), outcome.cells.tolist(), strict=True))
    # Each of its values goes with one status, as each cause of death does.
    return len(pairs) == len(np.unique(column.cells)) and len(np.unique(outcome.cells)) > 1
