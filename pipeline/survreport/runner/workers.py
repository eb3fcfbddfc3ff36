"""Local worker processes, which neither outlive their parent nor get in the way of Ctrl-C."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import ParamSpec, TypeVar

from survreport.runner import ONE_BLAS_THREAD

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")
# Ctrl-C, and a service manager's stop.
STOPS = (signal.SIGINT, signal.SIGTERM)


class Workers(Executor):
    """A pool starts its processes as tasks are submitted, and Python drops an interrupt that arrives during a fork."""

    def __init__(self, pool: Executor) -> None:
        self.pool = pool

    def submit(
        self, task: Callable[Arguments, Answer], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Answer]:
        with _stops_deferred():
            return self.pool.submit(task, *args, **kwargs)


@contextmanager
def open_workers(jobs: int) -> Iterator[Executor]:
    """Tasks still waiting at the end are abandoned, so that an error or Ctrl-C is not held up by them."""
    watched, lifeline = multiprocessing.Pipe(duplex=False)
    # A fork has nothing to import, but is safe only here: not on macOS, nor among a notebook's threads.
    if sys.platform == "linux" and threading.active_count() == 1:
        pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), _start_forked, (watched, lifeline))
        abandon = partial(pool.shutdown, cancel_futures=True)
    else:
        import loky

        pool = loky.ProcessPoolExecutor(jobs, initializer=_start, initargs=(watched,), env=ONE_BLAS_THREAD)
        abandon = partial(pool.shutdown, kill_workers=True)
    with watched, lifeline:
        try:
            yield Workers(pool)
        finally:
            abandon()


@contextmanager
def _stops_deferred() -> Iterator[None]:
    """Only the main thread is ever interrupted."""
    stops = STOPS if threading.current_thread() is threading.main_thread() else ()
    arrived: list[int] = []
    handlers = {stop: signal.signal(stop, lambda number, _: arrived.append(number)) for stop in stops}
    try:
        yield
    finally:
        for stop, handler in handlers.items():
            signal.signal(stop, handler or signal.SIG_DFL)
        for number in arrived:
            signal.raise_signal(number)


def _start_forked(watched: Connection, lifeline: Connection) -> None:
    lifeline.close()
    _start(watched)


def _start(watched: Connection) -> None:
    """The parent alone holds the pipe's other end, which every system closes when the parent dies, even by SIGKILL."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            watched.recv()
        os._exit(1)

    # These reach the workers too. They end at once, and leave the rest to the parent.
    for stop in STOPS:
        signal.signal(stop, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()
