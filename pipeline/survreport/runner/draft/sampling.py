"""The columns that seem to hold weights, and the design of a survey."""

import numpy as np

from survreport.data.survey import Survey
from survreport.runner.draft.layouts import Layout
from survreport.runner.draft.names import survey_part, words_of


def part_of(column: Survey) -> str | None:
    return next(filter(None, (survey_part(text) for text in (column.name, column.label) if text)), None)


def is_plain_weight(column: Survey) -> bool:
    """It is taken for a sampling weight only beside a column of sampling units."""
    return words_of(column.name) in (["weight"], ["wt"], ["wgt"])


def sampling_columns(layout: Layout) -> dict[str, list[Survey]]:
    """For `weights`, `strata` and `cluster`. Without weights there is no survey."""
    found = {
        part: [each for each in layout.columns if part_of(each) == part] for part in ("weights", "strata", "cluster")
    }
    if found["cluster"] and not found["weights"]:
        found["weights"] = list(filter(is_plain_weight, layout.columns))
    found["weights"] = [each for each in found["weights"] if (each.numbers > 0).any() and np.nanmin(each.numbers) >= 0]
    return found if found["weights"] else {}
