"""Many studies at once, each a task for the executor and each with a trail of its own."""

import os
import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, as_completed
from functools import partial
from pathlib import Path

from survreport.errors import InputError
from survreport.history.events import reports
from survreport.history.folder import Trail, check_is_outside_trails
from survreport.history.runs import open_run
from survreport.render.history_pages import BATCH_MARK, batch_page
from survreport.results.run import BatchRow
from survreport.runner.executors import open_executor
from survreport.runner.places import OUTPUTS, named
from survreport.runner.progress import Progress, Silence
from survreport.runner.request import Request, choose_formats
from survreport.runner.run import execute, failure_logged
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
    part = out / f".index-{os.getpid()}.html"
    part.write_text(batch_page(ended), encoding="utf-8")
    part.replace(index)
    return ended


def _outcomes(requests: dict[str, Request], jobs: int | None, scheduler: str | None) -> Iterator[BatchRow]:
    """A local worker that dies, say for want of memory, takes its pool with it. The rest then get a new pool and,
    if that breaks too, one each, where a study can harm only itself."""
    waiting = dict(requests)
    for _ in range(SHARED_POOLS):
        with open_executor(jobs, scheduler) as executor:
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
    if isinstance(error, InputError):
        return BatchRow(name, "refused", str(error))
    return BatchRow(name, "error", f"{type(error).__name__}: {error}")


def _run_one(name: str, request: Request) -> BatchRow:
    finished = execute(request, partial(open_executor, 1, None), Silence())
    manifest = open_run(finished.folder).manifest
    found = manifest.run, manifest.title, manifest.summary, reports(manifest)
    return BatchRow(name, "unchanged" if finished.skipped else "done", "", *found)
