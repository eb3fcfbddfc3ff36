"""Whether a study needs to run again."""

from survreport.history.events import reports
from survreport.history.folder import Trail
from survreport.history.formats import Analysed
from survreport.history.plan import last_lock
from survreport.history.provenance import software_edits
from survreport.history.runs import STUDY, last_run
from survreport.report_formats import REPORT_FORMATS
from survreport.results.looks import View
from survreport.results.run import Provenance

FIRST_RUN = "there is no earlier run"


def reasons_to_run(
    trail: Trail, provenance: Provenance, formats: tuple[str, ...], view: View, cohort: Analysed | None = None
) -> list[str]:
    """Empty if the last run is up to date. Once the `cohort` is known, inputs may differ and yet be no news."""
    last = last_run(trail)
    if last is None:
        return ["the last run's manifest was changed" if trail.entries("run") else FIRST_RUN]
    before, lock = last.manifest, last_lock(trail)
    new_data = before.provenance.input_hashes != provenance.input_hashes and before.cohort != cohort
    intact = all(map(last.holds, before.outputs.keys() & {"results.json", "results.csv", STUDY, *reports(before)}))
    wanted = (REPORT_FORMATS[name].file for name in formats)
    reasons = {
        "the study changed": before.provenance.study != provenance.study,
        "the data changed": new_data,
        "the last run was of another kind": view != ("full" if before.view == "before_look" else before.view),
        "a plan was locked": before.lock != (lock.number if lock else None),
        "the last run's files were changed": not intact,
    }
    return [
        *(reason for reason, holds in reasons.items() if holds),
        *(f"{edit.key} changed" for edit in software_edits(before.provenance, provenance)),
        *(f"the last run has no {name}" for name in wanted if name not in before.outputs),
    ]
