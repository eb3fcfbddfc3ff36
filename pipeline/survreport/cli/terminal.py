"""Messages and progress. Text goes out as it is: never wrapped, never read as markup."""

import sys
import time
from typing import TYPE_CHECKING, Self

from survreport.runner.progress import Progress

if TYPE_CHECKING:
    import rich.progress

SECONDS_BETWEEN_REDRAWS = 0.1


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def show(text: object) -> None:
    print(text, flush=True)


class Terminal(Progress):
    """A bar on a terminal, and nothing but the messages in a log or a mail from cron."""

    def __init__(self) -> None:
        self.bar: rich.progress.Progress | None = None
        self.drawn = 0.0

    def __enter__(self) -> Self:
        if sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

            # A refreshing thread would rule out forked workers, so the bar is redrawn only when there is news.
            columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
            left = TimeRemainingColumn(compact=True)
            self.bar = Progress(*columns, left, console=Console(stderr=True), auto_refresh=False, transient=True)
            self.bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self.bar:
            self.bar.stop()

    def say(self, message: str) -> None:
        if self.bar:
            self.bar.console.out(message, highlight=False)
        else:
            say(message)

    def step(self, name: str) -> None:
        if self.bar:
            for task in self.bar.task_ids:
                self.bar.remove_task(task)
            self.bar.add_task(name.capitalize(), total=None)

    def advance(self, done: int, total: int) -> None:
        if self.bar and time.monotonic() - self.drawn > SECONDS_BETWEEN_REDRAWS:
            self.bar.update(self.bar.task_ids[0], completed=done, total=total, refresh=True)
            self.drawn = time.monotonic()
