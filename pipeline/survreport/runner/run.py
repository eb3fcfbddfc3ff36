"""One run, from request to entry: read, skip if nothing changed, analyse, publish.

What needs NumPy is imported late, so that a run with nothing to do ends quickly.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from survreport.errors import InputError
from survreport.history import latest
from survreport.history.folder import INDEX, Trail, Writer, check_can_start, writing
from survreport.history.formats import Analysed, Failure
from survreport.runner.index import commit_with_index
from survreport.runner.places import check_no_plan_is_missed
from survreport.runner.progress import Progress, Steps
from survreport.runner.request import Given, Request, read
from survreport.runner.reruns import FIRST_RUN, reasons_to_run
from survreport.study.plan import PRIMARY

# Given the number of rows to be analysed.
OpenExecutor = Callable[[int], AbstractContextManager[Executor]]


@dataclass(frozen=True)
class Finished:
    """`folder` is the new run's or, if this one was `skipped`, the last run's."""

    folder: Path
    skipped: bool


def execute(request: Request, open_executor: OpenExecutor, progress: Progress) -> Finished:
    steps = Steps(progress)
    with failure_logged(request.out, request.reason, progress):
        with steps("reading"):
            given = read(request)
        check_can_start(request.out)
        check_no_plan_is_missed(request.study, request.out)
        if request.if_changed and Trail(request.out).exists:
            with writing(request.out, progress.say) as writer:
                if finished := _needless(writer, request, given, progress):
                    return finished
        return _analyse_and_publish(request, given, open_executor, steps)


@contextmanager
def failure_logged(out: Path, reason: str, progress: Progress) -> Iterator[None]:
    """Add any failure to an existing trail. It starts none, so a faulty first study leaves nothing behind."""
    try:
        yield
    except BaseException as error:
        failure: Failure = "error" if isinstance(error, Exception) else "interrupted"
        # A full disk or a damaged log may have caused the failure, and must not hide it.
        with suppress(OSError, InputError):
            if Trail(out).exists:
                with writing(out, progress.say) as writer:
                    failure = "refused" if isinstance(error, InputError) else failure
                    commit_with_index(writer, writer.draft("failed", reason=reason, failure=failure), {})
        raise


def _analyse_and_publish(request: Request, given: Given, open_executor: OpenExecutor, steps: Steps) -> Finished:
    from survreport.data.blinding import load_as
    from survreport.history.cohorts import analysed
    from survreport.render.own_files import OwnFiles
    from survreport.runner.looks import look_is_due
    from survreport.runner.publish import Publication
    from survreport.runner.stages import analyse_plan

    progress, own = steps.progress, OwnFiles.checked(given.report_files)
    with steps("checking_the_data"):
        datasets = load_as(request.view, given.studies, given.inputs)
        cohort = analysed(*datasets.values())
    because = [FIRST_RUN] if request.if_changed else []
    if request.if_changed and Trail(request.out).exists:
        with writing(request.out, progress.say) as writer:
            if finished := _needless(writer, request, given, progress, cohort):
                return finished
            because = reasons_to_run(writer, given.provenance, request.formats, request.view, cohort)
    if because:
        progress.say(f"Running because {'; '.join(because)}.")
    view = request.view
    if view == "full" and not look_is_due(datasets, Trail(request.out)):
        progress.say("No planned look has been reached, so this is the open report.")
        view, datasets = "before_look", load_as("before_look", given.studies, given.inputs)

    dataset = datasets[PRIMARY]
    with open_executor(len(dataset.cohort)) as executor:
        outcome = analyse_plan(datasets, executor, steps)
        with writing(request.out, progress.say) as writer:
            # Another run may have finished while this one was at work.
            if finished := _needless(writer, request, given, progress, cohort):
                return finished
            publication = Publication(writer, replace(request, view=view), given, own, steps)
            run = publication.publish(outcome, dataset, cohort, tuple(because))
    return Finished(request.out / "runs" / run, skipped=False)


def _needless(
    writer: Writer, request: Request, given: Given, progress: Progress, cohort: Analysed | None = None
) -> Finished | None:
    """The earlier run that makes this one needless, if there is one."""
    for entry in writer.chain.entries:
        if request.batch and entry.batch == request.batch:
            return Finished(request.out / "runs" / entry.run, entry.kind == "skipped")
    current = writer.current_run
    if not (request.if_changed and current) or reasons_to_run(
        writer, given.provenance, request.formats, request.view, cohort
    ):
        return None
    run, renewed = current.run, latest.stage_renewal(writer)
    draft = writer.draft("skipped", run=run, **given.for_the_log(request))
    attempts = [entry.kind for entry in writer.chain.entries if entry.kind in ("run", "skipped", "failed")]
    index = next(entry.files[INDEX] for entry in reversed(writer.chain.entries) if INDEX in entry.files)
    # The index is slow to make, so it is kept unless it warns of a failure or is not the one last written.
    if attempts[-1] == "failed" or writer.intact(INDEX, index) is None:
        commit_with_index(writer, draft, renewed)
    else:
        writer.commit(draft, renewed)
    progress.say(f"The analysed rows are as in run {run}." if cohort else f"Nothing has changed since run {run}.")
    return Finished(request.out / "runs" / run, skipped=True)
