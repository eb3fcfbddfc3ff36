"""What changed between two runs: the data, the plan, the software, the estimates and the conclusions."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from survreport.data.loading import Dataset, load
from survreport.errors import InputError
from survreport.history.cohorts import cohort_hashes
from survreport.history.events import reports
from survreport.history.plan import study_edits
from survreport.history.provenance import software_edits
from survreport.history.runs import StoredRun
from survreport.history.verdicts import answer_flips, flips
from survreport.results import Results
from survreport.results.run import Changes, Flip, Move, Provenance, SubjectChanges, Summary
from survreport.study import Study
from survreport.study.plan import PRIMARY
from survreport.study.resolved import resolved


def compare(
    earlier: StoredRun,
    study: Study,
    analyses: Mapping[str, Results],
    provenance: Provenance,
    summary: Summary,
    dataset: Callable[[], Dataset | None],
) -> Changes:
    """From a stored run to a later one, whose `dataset` is asked for only if the inputs differ."""
    before = earlier.manifest
    same_inputs = before.provenance.input_hashes == provenance.input_hashes
    cuts = None if same_inputs else _both_cuts(earlier, study, provenance, dataset())
    # Without the snapshots, the hashes of the files are all that there is to go by.
    old, new = map(_by_content, cuts) if cuts else map(_by_file, (before.provenance, provenance))
    moves = _moves(before.summary, summary)
    return Changes(
        since=before.run,
        since_time=before.time,
        since_file=(*reports(before), "results.csv")[0],
        before=before.summary,
        after=summary,
        same_inputs=same_inputs,
        subjects=_subject_changes(*cuts) if cuts else None,
        new_data=old[0] != new[0],
        new_validation=old[1] != new[1],
        plan=study_edits(earlier.resolved, resolved(study)),
        software=software_edits(before.provenance, provenance),
        moves=moves,
        flips=(*answer_flips(moves), *_flips(earlier.analyses, analyses)),
    )


def stored_dataset(run: StoredRun, *studies: Study) -> Dataset | None:
    """The run's data, as read by the first of these studies that fits them."""
    if inputs := run.inputs():
        for study in studies:
            with suppress(InputError):
                return load(study, inputs)
    return None


def _both_cuts(
    earlier: StoredRun, study: Study, provenance: Provenance, after: Dataset | None
) -> tuple[Dataset, Dataset] | None:
    # The later study reads both cuts where it can, so that a change of plan is not taken for a change in the data.
    same_roles = earlier.manifest.provenance.inputs.keys() == provenance.inputs.keys()
    studies = (study, earlier.study) if same_roles else (earlier.study,)
    before = stored_dataset(earlier, *studies)
    return (before, after) if before and after else None


def _subject_changes(before: Dataset, after: Dataset) -> SubjectChanges:
    from survreport.history.subjects import compare_subjects  # needs pandas

    return compare_subjects(before, after)


def _by_content(dataset: Dataset) -> list[object]:
    return [None if cohort is None else cohort_hashes(cohort) for cohort in (dataset.cohort, dataset.external)]


def _by_file(provenance: Provenance) -> list[object]:
    files = provenance.input_hashes
    return [
        {role: files[role] for role in files if role.rpartition("/")[2].startswith(source)}
        for source in ("data", "validation")
    ]


def _moves(before: Summary, after: Summary) -> tuple[Move, ...]:
    dropped = [Move(old, None) for old in before.estimates if not after.like(old.for_a_doubling())]
    return (*(Move(before.like(new), new) for new in after.estimates), *dropped)


def _flips(before: Mapping[str, Results], after: Mapping[str, Results]) -> Iterator[Flip]:
    for name in filter(before.__contains__, after):
        for flip in flips(before[name], after[name]):
            yield flip if name == PRIMARY else replace(flip, label=", ".join(filter(None, (name, flip.label))))
