"""How long work tells its caller what it is doing."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

# A step that has run this long says, once, how long is left, in whole minutes.
SECONDS_TO_JUDGE = 10


class Progress:
    """Passes on the messages alone. The command line adds a bar."""

    def say(self, message: str) -> None:
        """Something that the user should know."""
        print(message, file=sys.stderr, flush=True)

    def step(self, name: str) -> None:
        """A new piece of work begins."""

    def advance(self, done: int, total: int) -> None:
        """How much of the present piece is done."""


class Silence(Progress):
    def say(self, message: str) -> None:
        pass


class Steps:
    """Announces each step of a run, and keeps its time for the manifest."""

    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        self.seconds: dict[str, float] = {}
        self._started, self._unforecast = time.perf_counter(), ""

    def advance(self, done: int, total: int) -> None:
        self.progress.advance(done, total)
        taken = time.perf_counter() - self._started
        if self._unforecast and done and taken > SECONDS_TO_JUDGE:
            if minutes := round(taken * (total - done) / done / 60):
                self.progress.say(f"{self._unforecast.capitalize()}: about {minutes} min left.")
            self._unforecast = ""

    @contextmanager
    def __call__(self, name: str) -> Iterator[None]:
        self._unforecast = name.replace("_", " ")
        self.progress.step(self._unforecast)
        start = self._started = time.perf_counter()
        yield
        self.seconds[name] = round(self.seconds.get(name, 0) + time.perf_counter() - start, 4)
