"""Many studies at once, here and on a cluster."""

import os
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from lxml import html

import survreport
from survreport import InputError
from survreport.runner import batches
from trails import COMMAND, Trial, call, command, trial_data, wait_until


def many(folder, count):
    return [Trial.start(folder / f"s{n}").write_data(trial_data(until=8 + n)).study for n in range(count)]


def results_in(out):
    return {path.parents[2].name: path.read_bytes() for path in out.glob("*/runs/*/results.csv")}


def test_a_bad_study_stops_no_other_and_shows_in_the_status(tmp_path, capsys):
    studies, out = many(tmp_path, 3), tmp_path / "out"
    Trial(studies[1].parent).write_data(trial_data().assign(cens="SECRET"))
    arguments = "batch", *studies, tmp_path / "absent.yaml", "--out", out, "--format", "none", "--jobs", "1"
    status, output, said = call(capsys, *arguments)
    assert (status, output) == (2, f"{out / 'index.html'}\n")
    assert "SECRET" in said and "absent.yaml" in said
    assert results_in(out).keys() == {"s0-trial", "s2-trial"}
    index = html.parse(out / "index.html").getroot()
    assert "2 analyses were run" in index.text_content() and "SECRET" not in index.text_content()
    assert all((out / link).is_file() for link in index.xpath("//a/@href"))

    Trial(studies[1].parent).write_data(trial_data())
    rows = survreport.batch(studies, out=out, formats="none", jobs=1, if_changed=True)
    assert [row.status for row in rows] == ["unchanged", "done", "unchanged"]


def test_each_variant_of_a_matrix_has_its_own_plan_and_trail(trial):
    matrix = {"ties": {name: {"settings": {"ties": name}} for name in ("efron", "breslow")}}
    survreport.lock(trial.write_study(matrix=matrix).study, out=trial.out)
    rows = survreport.batch([trial.study], out=trial.out, formats="none", jobs=1)
    # R: coxph(Surv(time, cens) ~ relevel(treat, "control"), MASS::gehan, ties = ...)
    assert [row.summary.estimates[0].value for row in rows] == pytest.approx([0.2076035, 0.2210887])
    for row in rows:
        assert [event.kind for event in survreport.audit_log(trial.out / row.name)] == ["lock", "run"]
        assert survreport.reproduce(trial.out / row.name, jobs=1)


def test_studies_that_share_a_stem_are_locked_where_they_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    studies = many(tmp_path, 2)
    assert call(capsys, "lock", *studies)[0] == 0
    for row in survreport.batch(studies, formats="none", jobs=1):
        assert [event.kind for event in survreport.audit_log(f"outputs/{row.name}")] == ["lock", "run"]
    with pytest.raises(InputError, match=r"a plan is locked in .*s0-trial"):
        survreport.run(studies[0], formats="none", jobs=1)


def test_a_plan_that_was_locked_apart_from_its_batch_is_not_missed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    studies = many(tmp_path, 2)
    survreport.lock(studies[0])
    row = survreport.batch(studies, formats="none", jobs=1)[0]
    assert row.status == "refused" and f"a plan is locked in {tmp_path / 'outputs' / 'trial'}" in row.message


@pytest.mark.parametrize("kind", [str, Path])
def test_one_study_needs_no_list(trial, kind):
    rows = survreport.batch(kind(trial.study), out=trial.out, formats="none", jobs=1)
    assert [(row.name, row.status) for row in rows] == [("trial", "done")]


def test_a_task_that_is_repeated_makes_no_second_run(trial, monkeypatch):
    run_one = batches._run_one
    monkeypatch.setattr(batches, "_run_one", lambda *task: run_one(*task) and run_one(*task))
    survreport.batch([trial.study], out=trial.out, formats="none", jobs=1)
    assert len(list(trial.out.glob("trial/runs/*"))) == 1


def test_a_batch_does_not_overwrite_a_trail(trial):
    trial.run()
    with pytest.raises(InputError, match="not a batch's"):
        survreport.batch([trial.study], out=trial.out)


def check_a_batch_with_a_killed_worker(tmp_path, options, kill):
    studies, out, alone = many(tmp_path, 16), tmp_path / "out", tmp_path / "alone"
    with subprocess.Popen([*COMMAND, "batch", *studies, "--out", out, "--format", "none", *options]) as batch:
        wait_until(lambda: len(results_in(out)) >= 3)
        kill(batch)
        assert len(results_in(out)) < len(studies)
    assert batch.returncode == 0
    survreport.batch(studies, out=alone, formats="none", jobs=1)
    assert results_in(out) == results_in(alone)
    assert len(list(out.glob("*/runs/*"))) == len(studies)
    assert all(survreport.verify(out / name) for name in results_in(alone))


@pytest.mark.slow
def test_a_killed_local_worker_loses_no_study(tmp_path):
    psutil = pytest.importorskip("psutil")
    options = "--jobs", "2"
    check_a_batch_with_a_killed_worker(tmp_path, options, lambda batch: psutil.Process(batch.pid).children()[0].kill())


@pytest.fixture
def cluster(tmp_path):
    """The address of a Dask scheduler on loopback, and its two workers."""
    distributed = pytest.importorskip("distributed")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    with ExitStack() as stack:

        def start(*arguments):
            local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
            environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(tmp_path)}
            process = subprocess.Popen([sys.executable, "-m", "dask", *arguments, *local], env=environment)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", str(port))
        workers = [start("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        waiting = f"import {distributed.__name__} as d; d.Client({address!r}, timeout=90).wait_for_workers(2, 90)"
        subprocess.run([sys.executable, "-c", waiting], check=True)
        yield address, workers


@pytest.mark.slow
def test_a_cluster_gives_the_local_results_even_if_a_worker_is_killed(cluster, trial, tmp_path):
    address, workers = cluster
    trial.write_study(type="association", treatment=None, candidates=["treat"], selection={"bootstrap": 60})
    assert command(*trial.arguments("--scheduler", address, "--format", "html")).returncode == 0
    assert (trial.runs[0] / "results.csv").read_bytes() == trial.run().paths["results.csv"].read_bytes()
    check_a_batch_with_a_killed_worker(tmp_path, ("--scheduler", address), lambda _: workers[0].kill())


def test_a_second_batch_keeps_the_first_on_the_page(tmp_path):
    studies, out = many(tmp_path, 2), tmp_path / "out"
    matrix = {"ties": {name: {"settings": {"ties": name}} for name in ("efron", "breslow")}}
    first = Trial(studies[0].parent).write_study(matrix=matrix).study.rename(studies[0].with_name("first.yaml"))
    survreport.batch(first, out=out, formats="none", jobs=1)
    Trial(studies[1].parent).write_data(trial_data(until=4))
    assert [row.name for row in survreport.batch(studies[1], out=out, formats="none", jobs=1)] == ["trial"]
    index = html.parse(out / "index.html").getroot()
    assert index.xpath("//th/a/text()") == ["trial", "first/breslow", "first/efron"]
    assert "holds 2 others" in index.text_content() and "No interval or p-value allows" in index.text_content()
    assert all((out / link).is_file() for link in index.xpath("//a/@href"))
    # By week 4 no treated patient had relapsed, which fails a check.
    assert "†" in index.get_element_by_id("table-batch").text_content()
