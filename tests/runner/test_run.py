"""`survreport run` and its Python twin."""

import hashlib
import json
import os
import subprocess
import sys

import pytest
from PIL import Image

import survreport
from survreport import InputError
from survreport.render import pdf
from trails import STUDY, call, command, make_key, needs, trial_data

# R: coxph(Surv(time, cens) ~ relevel(treat, "control"), MASS::gehan)
HAZARD_RATIO = 0.2076035


def test_without_a_terminal_a_run_prints_its_folder_and_nothing_else(trial):
    done = command("run", "trial.yaml", "--format", "none", "--reason", "Week 12", cwd=trial.folder)
    (run,) = trial.folder.glob("outputs/trial/runs/*")
    assert (done.returncode, done.stdout, done.stderr) == (0, f"{run.relative_to(trial.folder)}\n", "")

    manifest = json.loads((run / "manifest.json").read_text())
    assert (manifest["format"], manifest["reason"], manifest["seed"]) == (2, "Week 12", 1)
    assert manifest["outputs"].keys() >= {"replicate.R", "results.csv", "results.json", "study.yaml"}
    for name, recorded in (
        ("trial.yaml", manifest["provenance"]["study"]),
        ("data.csv", manifest["provenance"]["inputs"]["data"]["sha256"]),
    ):
        assert hashlib.sha256((trial.folder / name).read_bytes()).hexdigest() == recorded
    assert (run / "results.csv").read_bytes() == trial.run().paths["results.csv"].read_bytes()


def test_python_gives_frames_and_paths(trial):
    run = trial.run(data=trial_data(), formats=["html"])
    found = run.results.query("analysis == 'cox' and model == 'final' and statistic == 'hr'")
    assert found.value.item() == run.estimates.estimate.item() == pytest.approx(HAZARD_RATIO)
    assert run.tables and all(path.is_file() for path in run.paths.values())
    assert "6-MP in leukaemia" in run._repr_html_()
    assert trial.run(data=trial_data(), if_changed=True).folder == run.folder
    assert "<table" in trial.run()._repr_html_()
    assert len(list(trial.out.glob("private/inputs/*"))) == 2


def test_a_script_needs_no_main_guard_even_among_threads(trial):
    script = trial.folder / "script.py"
    script.write_text(
        "import threading, survreport\n"
        "threading.Thread(target=threading.Event().wait, daemon=True).start()\n"
        "print(survreport.run('trial.yaml', out='out', formats='none', jobs=2).estimates.estimate.item())\n"
    )
    done = subprocess.run([sys.executable, script], cwd=trial.folder, capture_output=True, text=True, check=True)
    assert float(done.stdout) == pytest.approx(HAZARD_RATIO)
    assert done.stderr == ""


def test_help_imports_nothing_heavy():
    script = "import sys, survreport.cli; print({'numpy', 'pydantic', 'jinja2', 'rich'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_each_python_twin_exists():
    assert all(callable(getattr(survreport, name)) for name in survreport.__all__)


@pytest.mark.parametrize("fault", ["study", "data"])
def test_a_refused_first_run_writes_nothing(trial, fault, capsys):
    value = "[bold]" + "x" * 40
    trial.write_study(type=value) if fault == "study" else trial.write_data(trial_data().assign(cens=value))
    status, output, said = call(capsys, *trial.arguments())
    assert (status, output) == (2, "")
    assert value in said
    assert not trial.out.exists()


def test_a_folder_of_other_files_is_not_overwritten(trial):
    trial.out.mkdir()
    (trial.out / "index.html").write_text("mine")
    with pytest.raises(InputError, match=r"index\.html"):
        trial.run()
    assert (trial.out / "index.html").read_text() == "mine"


def test_output_folders_do_not_nest(trial):
    trial.run()
    for out in (trial.out / "sensitivity", trial.folder):
        for action in (survreport.run, survreport.lock):
            with pytest.raises(InputError, match="does not verify with other files"):
                action(trial.study, out=out)
    with pytest.raises(InputError, match="within the output folder"):
        survreport.batch(trial.study, out=trial.out / "more")
    assert not trial.faults and not (trial.out / "sensitivity").exists()


@needs("ssh-keygen")
def test_a_run_stands_for_its_folder(trial):
    run = trial.run()
    assert survreport.reproduce(run, jobs=1) and survreport.diff(run, run).same_inputs
    survreport.sign(run, key=make_key(trial.folder / "key"), meaning="author")
    assert len(survreport.verify(run).signatures) == 1
    assert [event.kind for event in survreport.audit_log(run)] == ["run", "signature"]


def test_a_tilde_is_the_home_folder(trial, monkeypatch):
    monkeypatch.setenv("HOME", str(trial.folder))
    monkeypatch.chdir(trial.folder)
    trial.write_study(data={"path": "~/data.csv"})
    survreport.lock("~/trial.yaml", out="~/out")
    survreport.run("~/trial.yaml", out="~/out", formats="none", jobs=1)
    assert trial.kinds == ["lock", "run"] and survreport.verify("~/out")
    assert not (trial.folder / "~").exists()


def test_an_ascii_locale_prints_any_title(trial):
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    done = command("check", trial.write_study(title="Étude ≥ 65").study, env=ascii_locale, encoding="utf-8")
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, "Étude ≥ 65")


def test_faulty_calls_exit_with_2(trial, capsys):
    for more in (("--format", "html,odt"), ("--jobs", "0"), ("--out", trial.study), ("--data", "absent.csv")):
        assert call(capsys, *trial.arguments("--jobs", "1", *more))[0] == 2
    for name in ("verify", "history", "reproduce"):
        assert call(capsys, name, trial.folder)[0] == 2


def test_without_pango_only_an_explicit_pdf_fails(trial, monkeypatch, capsys):
    monkeypatch.setattr(pdf, "unavailable", lambda: "Install Pango.")
    with pytest.raises(InputError, match="Install Pango"):
        trial.run(formats="pdf")
    assert not trial.out.exists()
    paths = trial.run(formats=None).paths
    assert "report.html" in paths and "report.pdf" not in paths
    assert "Install Pango." in capsys.readouterr().err


def test_latest_never_mixes_two_runs(trial):
    trial.run(formats="docx")
    newer = trial.run(formats="html")
    assert [path.name for path in trial.out.glob("latest.*")] == ["latest.html"]
    assert (trial.out / "latest.html").read_bytes() == newer.paths["report.html"].read_bytes()
    assert not trial.faults


@pytest.mark.slow
def test_selftest_passes_and_leaves_a_record(tmp_path):
    done = command("selftest", cwd=tmp_path)
    record = json.loads((tmp_path / done.stdout.strip()).read_text())
    assert (done.returncode, record["passed"]) == (0, True)
    assert len(record["checks"]) > 40


def test_an_arm_without_rows_is_not_estimable_and_changes_no_other_number(trial):
    plain = trial.run()
    arms = {"treat": STUDY["variables"]["treat"] | {"levels": ["control", "unused", "6-MP"]}}
    run = trial.write_study(variables=arms).run(formats="html")
    key = ["cox", "final", "treat", "unused", ""]
    stored = json.loads(run.paths["results.json"].read_text("utf-8"))["analyses"]["primary"]["numbers"]
    assert [record["values"]["hr"] for record in stored if record["key"] == key] == ["no_rows"]
    assert run.results.query("level != 'unused'").reset_index(drop=True).equals(plain.results)
    assert run.estimates.equals(plain.estimates)


def test_a_path_that_cannot_exist_is_named(trial, capsys):
    status, _, said = call(capsys, "run", trial.study, "--out", trial.folder / ("x" * 300), "--format", "none")
    assert status == 2 and "Choose another path" in said


def test_a_large_cohorts_threads_give_the_same_bytes(tmp_path, monkeypatch):
    study = survreport.example("trial-small", tmp_path)
    study.write_text(
        study.read_text()
        .replace("type: rct", "type: prediction\nvalidation: {bootstrap: 16}")
        .replace("treatment: treat", "candidates: [treat]")
    )
    alone = survreport.run(study, out=tmp_path / "alone", formats="html", jobs=1)
    monkeypatch.setattr("survreport.runner.executors.THREADS_FROM", 1)
    shared = survreport.run(study, out=tmp_path / "shared", formats="html", jobs=2)
    for name in (name for name in alone.paths if name.startswith(("results", "figures"))):
        assert shared.paths[name].read_bytes() == alone.paths[name].read_bytes(), name


def test_the_working_folder_of_a_study_is_no_output_folder(trial, monkeypatch):
    monkeypatch.chdir(trial.folder)
    with pytest.raises(InputError, match="the folder that you work in"):
        trial.run(out=".")
    assert sorted(path.name for path in trial.folder.iterdir()) == ["data.csv", "trial.yaml"]


@pytest.mark.skipif(bool(pdf.unavailable()), reason="needs Pango")
def test_a_logo_is_not_interpolated_which_pdfa_forbids(trial):
    Image.new("RGBA", (60, 20), (20, 80, 140, 128)).save(trial.folder / "logo.png")
    content = trial.write_study(report={"logo": "logo.png"}).run(formats="pdf").paths["report.pdf"].read_bytes()
    assert b"/Interpolate false" in content and b"/Interpolate true" not in content
