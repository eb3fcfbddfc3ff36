"""Timing a process or a call, and one line of the table that results."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import psutil

T = TypeVar("T")
HERE = Path(__file__).parent


@dataclass(frozen=True)
class Setup:
    """`scratch` takes all that is written."""

    scratch: Path
    rscript: str
    repeats: int

    def fresh_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))


@dataclass(frozen=True)
class Measured:
    seconds: float
    output: str = ""
    megabytes: float | None = None


@dataclass(frozen=True)
class Row:
    work: str
    ours: Measured
    peer: str = ""
    peer_seconds: float | None = None
    target: str = ""
    met: bool | None = None
    agrees: bool | None = None

    def __str__(self) -> str:
        def answer(flag: bool | None) -> str:
            return "" if flag is None else "yes" if flag else "**no**"

        memory = f"{self.ours.megabytes:,.0f} MB" if self.ours.megabytes else ""
        peer = f"{self.peer} {self.peer_seconds:.2f} s" if self.peer_seconds else self.peer
        ratio = f"{self.peer_seconds / self.ours.seconds:.1f}×" if self.peer_seconds else ""
        cells = self.work, f"{self.ours.seconds:.2f} s", memory, peer, ratio, self.target
        return f"| {' | '.join((*cells, answer(self.met), answer(self.agrees)))} |"


HEADER = "| Work | survreport | Peak memory | Peer | Ratio | Target | Met | Answers agree |\n" + "|---" * 8 + "|"


def against(work: str, ours: Measured, peer: str, seconds: float, times: float, agrees: bool | None = None) -> Row:
    return Row(work, ours, peer, seconds, f"{times:g}×", seconds >= times * ours.seconds, agrees)


def process(*command: str | Path, folder: Path | None = None) -> Measured:
    """Wall time, and the peak of the memory of the process and its workers, with shared pages counted once."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        started, peak, sampled = time.perf_counter(), 0, 0.0
        # The peers get all of the machine's threads, whatever this process was limited to.
        environment = {name: value for name, value in os.environ.items() if not name.endswith("_THREADS")}
        child = psutil.Popen(command, stdout=output, stderr=messages, cwd=folder, env=environment)
        while child.poll() is None:
            if time.perf_counter() > sampled + 0.25:
                peak, sampled = max(peak, _memory(child)), time.perf_counter()
            time.sleep(0.005)
        seconds = time.perf_counter() - started
        output.seek(0)
        messages.seek(0)
        if child.returncode:
            raise subprocess.SubprocessError(f"{command} failed:\n{messages.read()[-2000:]}")
        return Measured(seconds, output.read(), peak / 1e6 if seconds > 1 else None)


def _memory(parent: psutil.Process) -> int:
    total = 0
    with suppress(psutil.Error):
        for member in (parent, *parent.children(recursive=True)):
            memory = member.memory_full_info()
            total += getattr(memory, "pss", memory.rss)
    return total


def median_of(repeats: int, measure: Callable[[], Measured]) -> Measured:
    return sorted((measure() for _ in range(repeats)), key=lambda found: found.seconds)[repeats // 2]


def call(work: Callable[[], T]) -> tuple[Measured, T]:
    started = time.perf_counter()
    answer = work()
    return Measured(time.perf_counter() - started), answer


def run_study(setup: Setup, study: Path, formats: str, repeats: int | None = None) -> Measured:
    """`survreport run` into a new folder each time. The output is the run's folder."""

    def once() -> Measured:
        found = process("survreport", "run", study, "--out", setup.fresh_folder() / "out", "--format", formats)
        return Measured(found.seconds, found.output.splitlines()[-1], found.megabytes)

    return median_of(repeats or setup.repeats, once)
