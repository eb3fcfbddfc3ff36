"""Where tasks run: in this process, in local workers or on a Dask cluster, all behind `concurrent.futures`.

BLAS keeps to one thread everywhere, so that sums are taken in one order and results never depend on the executor.
"""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import ParamSpec, TypeVar

from survreport.errors import InputError, WorkerLost
from survreport.runner import ONE_BLAS_THREAD
from survreport.runner.workers import open_workers

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")
# On arrays this long NumPy works outside the interpreter's lock, and a copy of them in each process would be dear.
THREADS_FROM = 250_000
PROCESS_GB, STUDY_GB_PER_MILLION, RESAMPLE_GB_PER_MILLION = 0.15, 1.1, 0.4


class Inline(Executor):
    """Runs each task as it is submitted."""

    def submit(
        self, task: Callable[Arguments, Answer], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Answer]:
        future: Future[Answer] = Future()
        try:
            future.set_result(task(*args, **kwargs))
        except Exception as error:  # noqa: BLE001 (as with any executor, `result` raises it)
            future.set_exception(error)
        return future


@contextmanager
def open_executor(jobs: int | None = None, scheduler: str | None = None, rows: int = 0) -> Iterator[Executor]:
    """`jobs` local workers for a cohort of so many `rows`, by default one for each core; or a Dask scheduler's."""
    if jobs is not None and jobs < 1:
        raise InputError(f"--jobs is {jobs}. Give 1 or more.")
    with one_blas_thread(), _choose(jobs, scheduler, rows) as executor:
        try:
            yield executor
        except BrokenExecutor:
            raise WorkerLost from None


def _choose(jobs: int | None, scheduler: str | None, rows: int) -> AbstractContextManager[Executor]:
    if scheduler:
        return _cluster(scheduler)
    jobs = jobs or usable_cores()
    if rows:
        jobs = min(jobs, most_workers(rows))
    if jobs == 1:
        return Inline()
    return _threads(jobs) if rows >= THREADS_FROM else open_workers(jobs)


def most_workers(rows: int) -> int:
    """As many as keep a study within 2 GB, or 2 GB for each million rows; but always two."""
    millions = rows / 1e6
    spare = 2 * max(millions, 1) - PROCESS_GB - STUDY_GB_PER_MILLION * millions
    each = RESAMPLE_GB_PER_MILLION * millions if rows >= THREADS_FROM else PROCESS_GB + STUDY_GB_PER_MILLION * millions
    return max(2, int(spare / each))


def usable_cores() -> int:
    """Within a container's limit."""
    import loky

    return loky.cpu_count()


def one_blas_thread() -> AbstractContextManager[object]:
    """Takes effect when called, and lasts until the context, if entered, is left."""
    if ONE_BLAS_THREAD.items() <= os.environ.items():
        return nullcontext()
    import scipy.linalg  # noqa: F401 (SciPy brings a BLAS of its own, which can be limited only once it is loaded)
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1)


@contextmanager
def _threads(jobs: int) -> Iterator[Executor]:
    pool = ThreadPoolExecutor(jobs)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client, KilledWorker
        from distributed.comm.addressing import resolve_address
    except ImportError:
        raise InputError("--scheduler needs Dask. Install survreport with its `cluster` extra.") from None
    try:
        client = Client(resolve_address(address), timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}. Start one, or mend the address.") from None
    with client, client.get_executor(pure=False) as executor:
        client.run(_limit_blas)
        try:
            yield executor
        except KilledWorker:
            raise WorkerLost from None


def _limit_blas() -> None:
    one_blas_thread()
