"""The key to the levels that a run's outputs show by number. It is kept under private/."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from survreport.data.cohort import Cohort
from survreport.history.runs import StoredRun
from survreport.results import VariableInfo

FILE = "levels.json"


class WithheldLevels(BaseModel):
    """`variables` are as the data has them. `shown_as` gives each one's labels in the report, by the data's codes."""

    format: Literal[2] = 2
    shown_as: dict[str, dict[str, str]]
    variables: dict[str, VariableInfo]


def write_withheld_levels(cohort: Cohort, folder: Path) -> None:
    if cohort.withheld:
        shown_as = {
            name: dict(zip(info.levels, cohort.variables[name].levels.values(), strict=True))
            for name, info in cohort.withheld.items()
        }
        key = WithheldLevels(shown_as=shown_as, variables=cohort.withheld)
        (folder / FILE).write_bytes(key.model_dump_json(indent=1).encode())


def as_in_the_data(variables: Mapping[str, VariableInfo], run: StoredRun) -> dict[str, VariableInfo]:
    """These variables with their own codes, as far as the run's private files are at hand."""
    paths = [run.trail.root / name for name in run.manifest.private if name.endswith(f"/{FILE}")]
    key = WithheldLevels.model_validate_json(paths[0].read_bytes()).variables if paths and paths[0].exists() else {}
    return {name: key.get(name, info) for name, info in variables.items()}
