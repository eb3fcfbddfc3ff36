"""Kills, full disks and simultaneous runs lose nothing and need no repair."""

import errno
import itertools
import random
import shutil
import subprocess
import time
from pathlib import Path

import pytest

import survreport
from survreport import InputError
from survreport.history.runs import open_run
from trails import COMMAND, Trial, command, trial_data, wait_until


def test_a_kill_before_any_file_operation_leaves_a_folder_that_verifies(two_runs, tmp_path, monkeypatch):
    remains = []

    def copying_first(operation):
        def copy_and_do(path, *arguments, **options):
            if two_runs.out in path.parents:
                remains.append(shutil.copytree(two_runs.folder, tmp_path / str(len(remains))))
            return operation(path, *arguments, **options)

        return copy_and_do

    two_runs.write_data(trial_data(until=10))
    with monkeypatch.context() as patch:
        for name in ("write_bytes", "replace", "unlink"):
            patch.setattr(Path, name, copying_first(getattr(Path, name)))
        two_runs.run()

    outcomes = set()
    for killed in map(Trial, remains):
        assert not killed.faults
        assert open_run(killed.out).inputs()
        outcomes.add(runs := sum(event.kind == "run" for event in survreport.audit_log(killed.out)))
        survreport.lock(killed.write_study(times=[20]).study, out=killed.out, reason="The next command")
        assert (killed.faults, len(killed.runs)) == ([], runs)
        assert not list(killed.out.rglob(".staging"))
    assert outcomes == {2, 3}


def test_a_disk_that_fills_at_any_write_harms_nothing(two_runs, monkeypatch):
    write = Path.write_bytes
    two_runs.write_data(trial_data(until=10))
    for room in itertools.count():
        writes = itertools.count()

        def write_while_there_is_room(path, content, room=room, writes=writes):
            if next(writes) < room:
                return write(path, content)
            write(path, content[: len(content) // 2])
            raise OSError(errno.ENOSPC, "No space left on device")

        with monkeypatch.context() as patch:
            patch.setattr(Path, "write_bytes", write_while_there_is_room)
            try:
                two_runs.run()
                break
            except OSError:
                assert (two_runs.faults, len(two_runs.runs)) == ([], 2)
    assert room > 5
    assert (two_runs.faults, len(two_runs.runs)) == ([], 3)


def test_the_command_explains_a_write_that_fails(two_runs):
    resource = pytest.importorskip("resource")
    done = command(*two_runs.arguments(), preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000)))
    assert done.returncode == 1
    assert "Free some space" in done.stderr and "Traceback" not in done.stderr
    assert (two_runs.faults, len(two_runs.runs)) == ([], 2)


def test_a_failed_rerun_is_logged_and_leaves_the_last_report(two_runs):
    report = (two_runs.out / "latest.html").read_bytes()
    with pytest.raises(InputError, match="SECRET"):
        two_runs.write_data(trial_data().assign(cens="SECRET")).run(formats="html")
    assert two_runs.kinds[-1] == "failed"
    assert (two_runs.out / "latest.html").read_bytes() == report == (two_runs.runs[-1] / "report.html").read_bytes()
    assert "SECRET" not in (two_runs.out / "audit.jsonl").read_text() + (two_runs.out / "index.html").read_text()
    assert not two_runs.faults


@pytest.mark.slow
@pytest.mark.parametrize(("option", "runs"), [((), 4), (("--if-changed",), 1)])
def test_four_simultaneous_runs(trial, option, runs):
    processes = [subprocess.Popen([*COMMAND, *trial.arguments(*option)]) for _ in range(4)]
    assert [process.wait() for process in processes] == [0] * 4
    assert (trial.faults, len(trial.runs), len(trial.kinds)) == ([], runs, 4)


@pytest.mark.slow
def test_twenty_kills_at_random_moments(two_runs):
    moments = random.Random(1)
    for kill in range(20):
        with subprocess.Popen([*COMMAND, *two_runs.arguments("--format", "none" if kill % 4 else "html")]) as process:
            # Writing takes a small part of a run, so every other kill waits for it to begin.
            if kill % 2:
                known = set(two_runs.out.glob(".staging/runs/*"))
                wait_until(
                    lambda known=known: set(two_runs.out.glob(".staging/runs/*")) - known or process.poll() is not None
                )
            time.sleep(moments.uniform(0, 0.1 if kill % 2 else 2.5))
            process.kill()
        assert not two_runs.faults
    two_runs.run()
    assert not two_runs.faults
    assert len(two_runs.runs) == two_runs.kinds.count("run") >= 3
