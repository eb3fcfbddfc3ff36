"""Workers that die, interrupts and exits end in a message or in silence, never in a traceback or an abort."""

import signal
import subprocess
import sys
from datetime import datetime
from zoneinfo import ZoneInfo

import pyarrow as pa
import pytest

from survreport import check
from survreport.data.readers.typed import plain_cells
from survreport.runner.whole_files import replacing
from trails import trial_data, wait_until

# With another thread alive, workers are spawned as on Windows and macOS.
STARTS = {
    "forked": "",
    "spawned": "import threading; threading.Thread(target=threading.Event().wait, daemon=True).start()",
}


def script(*lines):
    return [sys.executable, "-c", "\n".join(lines)]


def command_after(trial, *lines):
    arguments = [str(argument) for argument in trial.arguments("--jobs", "2")]
    ending = "from survreport.cli import main", f"main({arguments})"
    return subprocess.run(script(*lines, *ending), capture_output=True, text=True)


@pytest.mark.parametrize("start", STARTS)
def test_workers_end_with_a_killed_parent(start):
    psutil = pytest.importorskip("psutil")
    lines = (
        STARTS[start],
        "import os, time",
        "from survreport.runner.executors import open_executor",
        "with open_executor(2) as executor:",
        "    print(executor.submit(os.getpid).result(), flush=True)",
        "    time.sleep(60)",
    )
    with subprocess.Popen(script(*lines), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    wait_until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE, seconds=20)


@pytest.mark.skipif(sys.platform != "linux", reason="workers are forked on Linux alone")
def test_a_killed_worker_gets_one_line_and_an_entry(trial):
    trial.run()
    trial.write_study(type="prediction", treatment=None, candidates=["treat"])
    kill = f"os.register_at_fork(after_in_child=lambda: os.kill(os.getpid(), {signal.SIGKILL.value}))"
    done = command_after(trial, "import os", kill)
    assert done.returncode == 1
    assert done.stderr.startswith("A worker process was killed") and done.stderr.count("\n") == 1
    assert (trial.kinds, trial.faults) == (["run", "failed"], [])


@pytest.mark.skipif(sys.platform != "linux", reason="workers are forked on Linux alone")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM"])
def test_a_stop_while_workers_start_is_obeyed(trial, stop):
    trial.run()
    interrupt = f"lambda: signal.raise_signal(signal.{stop})"
    done = command_after(
        trial,
        "import os, signal",
        "signal.signal(signal.SIGINT, signal.default_int_handler)",
        f"os.register_at_fork(after_in_parent={interrupt}, after_in_child={interrupt})",
    )
    assert (done.returncode, done.stderr.strip()) == (130, "")
    assert (trial.kinds, trial.faults) == (["run", "failed"], [])


@pytest.mark.parametrize("frame", [False, True], ids=["text", "parquet"])
def test_arrows_threads_are_lent_nothing_of_pythons(trial, frame, monkeypatch):
    """They may let go of it while Python exits, which aborts the process."""
    lent, reader = [], pa.BufferReader
    monkeypatch.setattr(pa, "BufferReader", lambda source: lent.append(source) or reader(source))
    check(trial.study, trial_data() if frame else None)
    assert lent and all(isinstance(source, pa.Buffer) and source.is_mutable for source in lent)


def test_local_times_need_none_of_arrows_time_zones(monkeypatch):
    """Arrow has no database of them on Windows."""
    monkeypatch.delattr("pyarrow.compute.local_timestamp")
    moments = [datetime(2020, 7, 1, 0, 30, tzinfo=ZoneInfo("Australia/Sydney")), None]
    assert [text and text[:16] for text in plain_cells(pa.array(moments)).to_pylist()] == ["2020-07-01 00:30", None]


def test_a_draft_lies_beside_its_file_and_leaves_no_trace(tmp_path):
    """On Windows it then has that folder's access list."""
    with replacing(tmp_path / "risks.csv") as draft:
        assert draft.parent == tmp_path
        draft.write_text("whole")
    with pytest.raises(OSError), replacing(tmp_path / "risks.csv") as draft:
        draft.write_text("ha")
        raise OSError
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("risks.csv", "whole")]
