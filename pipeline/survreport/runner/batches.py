"""Many studies at once, each a task for the executor and each with a trail of its own."""

import uuid
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, as_completed
from contextlib import suppress
from functools import partial
from pathlib import Path

from survreport.errors import InputError, WorkerLost
from survreport.history.events import reports
from survreport.history.folder import Trail, check_is_outside_trails
from survreport.history.log import LOG
from survreport.history.runs import open_run
from survreport.render.history_pages import BATCH_MARK, batch_page
from survreport.results.run import BatchRow, BatchStatus
from survreport.runner.executors import open_executor
from survreport.runner.places import OUTPUTS, named
from survreport.runner.progress import Progress, Silence
from survreport.runner.request import Request, choose_formats
from survreport.runner.run import execute, failure_logged
from survreport.runner.whole_files import replacing
from survreport.study.files import AnyPath, as_path
from survreport.study.loading import read_study
from survreport.study.matrix import expand

SHARED_POOLS = 2


def batch(
    studies: AnyPath | Iterable[AnyPath],
    *,
    out: AnyPath = OUTPUTS,
    formats: str | Iterable[str] | None = None,
    if_changed: bool = False,
    reason: str = "",
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> list[BatchRow]:
    """Run each study, and each variant of a matrix, and write index.html. One study's failure stops no other."""
    progress, out = progress or Progress(), as_path(out).absolute()
    index = out / "index.html"
    check_is_outside_trails(out)
    if Trail(out).exists:
        raise InputError(
            f"{out}: this is one study's output folder, not a batch's. Use `survreport run` for that study, or choose "
            "another --out. To lock a study that is alone in its batch, give `lock` the folder that it gets, OUT/STEM."
        )
    if index.is_file() and BATCH_MARK not in index.read_bytes():
        raise InputError(f"{index}: this page is not a batch's, and would be lost. Choose another folder with --out.")
    chosen, token = choose_formats(formats, progress), uuid.uuid4().hex
    requests: dict[str, Request] = {}
    rows: dict[str, BatchRow | None] = {}
    for name, path in named(studies).items():
        try:
            with failure_logged(out / name, reason, progress):
                variants = expand(read_study(path), path.name)
        except InputError as error:
            rows[name] = BatchRow(name, "refused", str(error))
            continue
        for variant, content in variants.items():
            place = Path(name, variant).as_posix()
            requests[place] = Request(path, out / place, chosen, None, if_changed, reason, token, content)
            rows[place] = None

    progress.step(f"running {len(requests):,} studies")
    for done, row in enumerate(_outcomes(requests, jobs, scheduler), 1):
        rows[row.name] = row
        progress.advance(done, len(requests))
    ended = [row for row in rows.values() if row]
    out.mkdir(parents=True, exist_ok=True)
    with replacing(index) as draft:
        draft.write_text(batch_page(ended, list(_earlier_rows(out, rows))), encoding="utf-8")
    return ended


def _earlier_rows(out: Path, own: Collection[str]) -> Iterator[BatchRow]:
    """The other analyses that have run in this folder, a matrix's one level down, as their own trails tell."""
    for log in sorted((*out.glob(f"[!.]*/{LOG}"), *out.glob(f"[!.]*/*/{LOG}"))):
        name, trail = log.parent.relative_to(out).as_posix(), Trail(log.parent)
        if name in own:
            continue
        try:
            attempts = [entry for entry in trail.chain.entries if entry.kind in ("run", "skipped", "failed")]
            if attempts and attempts[-1].failure:
                yield BatchRow(name, "refused" if attempts[-1].failure == "refused" else "error")
            elif attempts:
                yield _with_run(name, "earlier", log.parent)
        except (InputError, OSError):
            yield BatchRow(name, "error")


def _outcomes(requests: dict[str, Request], jobs: int | None, scheduler: str | None) -> Iterator[BatchRow]:
    """A local worker that dies, say for want of memory, takes its pool with it. The rest then get a new pool and,
    if that breaks too, one each, where a study can harm only itself."""
    waiting = dict(requests)
    for _ in range(SHARED_POOLS):
        with suppress(WorkerLost), open_executor(jobs, scheduler) as executor:
            names = {executor.submit(_run_one, name, request): name for name, request in waiting.items()}
            for future in as_completed(names):
                if not isinstance(future.exception(), BrokenExecutor):
                    del waiting[names[future]]
                    yield _row(names[future], future)
        if not waiting:
            return
    for name, request in waiting.items():
        with open_executor(2) as executor:
            yield _row(name, executor.submit(_run_one, name, request))


def _row(name: str, future: Future[BatchRow]) -> BatchRow:
    error = future.exception()
    if error is None:
        return future.result()
    if isinstance(error, BrokenExecutor):
        return BatchRow(name, "error", "Its worker process was killed, most likely for want of memory.")
    if isinstance(error, InputError):
        return BatchRow(name, "refused", str(error))
    return BatchRow(name, "error", f"{type(error).__name__}: {error}")


def _run_one(name: str, request: Request) -> BatchRow:
    finished = execute(request, partial(open_executor, 1, None), Silence())
    return _with_run(name, "unchanged" if finished.skipped else "done", finished.folder)


def _with_run(name: str, status: BatchStatus, folder: Path) -> BatchRow:
    manifest = open_run(folder).manifest
    return BatchRow(name, status, "", manifest.run, manifest.title, manifest.summary, reports(manifest))
