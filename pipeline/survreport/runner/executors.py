"""Where tasks run: in this process, in local workers or on a Dask cluster, all behind `concurrent.futures`.

BLAS keeps to one thread everywhere, so that sums are taken in one order and results never depend on the executor.
"""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import Any, ParamSpec, TypeVar

from survreport.errors import InputError
from survreport.runner import ONE_BLAS_THREAD

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")
# On arrays this long NumPy works outside the interpreter's lock, and a copy of them in each process would be dear.
THREADS_FROM = 250_000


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
    jobs = jobs or usable_cores()
    with one_blas_thread():
        if scheduler:
            with _cluster(scheduler) as executor:
                yield executor
        elif jobs == 1:
            yield Inline()
        else:
            with _local_workers(jobs, rows) as executor:
                yield executor


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def one_blas_thread() -> AbstractContextManager[object]:
    """Takes effect when called, and lasts until the context, if entered, is left."""
    if ONE_BLAS_THREAD.items() <= os.environ.items():
        return nullcontext()
    import scipy.linalg  # noqa: F401 (SciPy brings a BLAS of its own, which can be limited only once it is loaded)
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1)


@contextmanager
def _local_workers(jobs: int, rows: int) -> Iterator[Executor]:
    """Tasks still waiting at the end are abandoned, so that an error or Ctrl-C is not held up by them."""
    pool: Any
    if rows >= THREADS_FROM:
        pool = ThreadPoolExecutor(jobs)
        abandon = partial(pool.shutdown, cancel_futures=True)
    elif sys.platform == "linux" and threading.active_count() == 1:
        # A fork has nothing to import, but is safe only here: not on macOS, nor among a notebook's threads.
        pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), _follow_parent, (os.getpid(),))
        abandon = partial(pool.shutdown, cancel_futures=True)
    else:
        import loky

        pool = loky.ProcessPoolExecutor(jobs, initializer=_follow_parent, initargs=(os.getpid(),), env=ONE_BLAS_THREAD)
        abandon = partial(pool.shutdown, kill_workers=True)
    try:
        yield pool
    finally:
        abandon()


def _follow_parent(parent: int) -> None:
    """Make this worker end when its parent does, even by SIGKILL."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)

    # Ctrl-C and a service manager's stop reach the workers too. They end at once, and leave the rest to the parent.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
        from distributed.comm.addressing import resolve_address
    except ImportError:
        raise InputError("--scheduler needs Dask. Install survreport with its `cluster` extra.") from None
    try:
        client = Client(resolve_address(address), timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}. Start one, or mend the address.") from None
    with client, client.get_executor(pure=False) as executor:
        client.run(_limit_blas)
        yield executor


def _limit_blas() -> None:
    one_blas_thread()
