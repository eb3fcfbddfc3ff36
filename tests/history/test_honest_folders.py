"""What people do to an output folder in good faith leaves it verifying; what loses something does not."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from lxml import html

import survreport
from survreport import InputError
from survreport.runner import stages
from trails import call, make_key, needs, trial_data


def text_of(path):
    return " ".join(html.parse(path).getroot().text_content().split())


def empty(folder):
    """As `rm -r FOLDER/*` does."""
    for path in folder.glob("[!.]*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def test_an_emptied_folder_does_not_verify(two_runs, capsys):
    empty(two_runs.out)
    assert call(capsys, "verify", two_runs.out)[:2] == (1, "audit.jsonl and head.json are missing.\n")
    (two_runs.out / ".gitattributes").unlink()
    assert call(capsys, "verify", two_runs.out)[:2] == (2, "")


@pytest.mark.parametrize("folder", ["private", "private/runs", "private/inputs"])
def test_private_files_that_were_deleted_are_missed(two_runs, folder):
    empty(two_runs.out / folder)
    assert two_runs.faults and all(fault.startswith(folder) for fault in two_runs.faults)


@needs("git")
def test_a_run_in_a_clone_leaves_both_copies_verifying(two_runs, tmp_path):
    def git(folder, *arguments):
        who = "-c", "user.name=A", "-c", "user.email=a@example.org"
        subprocess.run(["git", *who, *arguments], cwd=folder, check=True, capture_output=True)

    clone = tmp_path / "clone"
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Report"], ["clone", ".", clone]):
        git(two_runs.out, *arguments)
    made = two_runs.write_data(trial_data(until=10)).run(out=clone, formats="html").folder
    git(clone, "add", ".")
    git(clone, "commit", "-m", "Another")
    git(two_runs.out, "pull", clone)
    for folder, elsewhere in ((clone, two_runs.runs[0]), (two_runs.out, made)):
        found = survreport.verify(folder)
        assert found.faults == [] and elsewhere.name in found.left_out[0]
    (clone / "private" / "runs" / made.name / "rows.csv").unlink()
    assert survreport.verify(clone).faults == [f"private/runs/{made.name}/rows.csv is missing."]


LITTER = "~$report.docx", ".~lock.report.docx#", "desktop.ini", "Desktop.ini", "._report.html", "__MACOSX/report.html"


@needs("ssh-keygen")
def test_what_other_programs_leave_alters_no_run(two_runs, tmp_path):
    for folder in (two_runs.out, two_runs.out / "runs", two_runs.runs[-1], two_runs.out / "private" / "inputs"):
        for name in LITTER:
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text("theirs")
    survreport.sign(two_runs.out, key=make_key(tmp_path / "key"), meaning="review")
    found = survreport.verify(two_runs.out)
    assert found and "passed over" in found.left_out[0]
    assert two_runs.run(if_changed=True).skipped


def test_litter_among_own_templates_changes_nothing(trial):
    (trial.folder / "own").mkdir()
    trial.write_study(report={"templates": "own"}).run()
    (trial.folder / "own" / "._style.css").write_bytes(b"\0\5\26\7")
    assert trial.run(if_changed=True).skipped


@pytest.mark.parametrize("name", ["latest.html", "index.html"])
def test_a_page_that_was_moved_away_is_restored(two_runs, name):
    content = (two_runs.out / name).read_bytes()
    (two_runs.out / name).unlink()
    found = survreport.verify(two_runs.out)
    assert found and f"{name} is missing" in found.warnings[0]
    assert two_runs.run(if_changed=True).skipped
    assert (two_runs.out / name).read_bytes()[:200] == content[:200]
    found = survreport.verify(two_runs.out)
    assert found and not found.warnings


@pytest.mark.parametrize("name", ["latest.html", "index.html"])
def test_an_edited_page_is_a_fault(two_runs, name):
    (two_runs.out / name).write_text("better")
    assert two_runs.faults == [f"{name} was changed."]


def test_a_skipped_run_overwrites_nobodys_edits(two_runs):
    (two_runs.out / "latest.html").write_text("my notes")
    assert two_runs.run(if_changed=True).skipped
    assert (two_runs.out / "latest.html").read_text() == "my notes"


def hold_open(monkeypatch, held):
    """As on Windows, where an open file can be neither replaced nor deleted."""

    def refusing(operation):
        def operate(*paths, **options):
            if held in map(Path, paths):
                raise PermissionError(13, "Access is denied", str(held))
            return operation(*paths, **options)

        return operate

    for name in ("replace", "unlink"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))


@pytest.mark.parametrize("formats", ["html", "docx"])
def test_an_open_latest_stops_no_run_and_is_renewed_later(two_runs, formats, monkeypatch, capsys):
    with monkeypatch.context() as patch:
        hold_open(patch, two_runs.out / "latest.html")
        run = two_runs.write_data(trial_data(until=10)).run(formats=formats)
        assert "latest.html is out of date" in capsys.readouterr().err
        assert two_runs.run(if_changed=True).skipped
        found = survreport.verify(two_runs.out)
        assert found and "latest.html is out of date" in found.warnings[0]
    two_runs.run(if_changed=True)
    (latest,) = two_runs.out.glob("latest.*")
    assert latest.read_bytes() == run.paths[f"report.{formats}"].read_bytes()
    assert "failed" not in two_runs.kinds and not survreport.verify(two_runs.out).warnings


def test_an_open_log_loses_no_run_and_is_named(two_runs, monkeypatch):
    with monkeypatch.context() as patch:
        hold_open(patch, two_runs.out / "audit.jsonl")
        assert two_runs.run().paths["results.csv"].is_file() and not two_runs.faults
        with pytest.raises(InputError, match=r"audit\.jsonl: cannot be replaced"):
            two_runs.run()
    two_runs.run()
    assert (two_runs.kinds.count("run"), two_runs.faults) == (4, [])


def test_a_slow_run_on_old_data_does_not_become_the_latest(trial, monkeypatch):
    analyse, newer = stages.analyse, []

    def overtaken(*arguments):
        monkeypatch.setattr(stages, "analyse", analyse)
        newer.append(trial.write_data(trial_data()).run(formats="html"))
        return analyse(*arguments)

    monkeypatch.setattr(stages, "analyse", overtaken)
    slow = trial.write_data(trial_data(until=10)).run(formats="html")
    assert trial.runs == [newer[0].folder, slow.folder]
    assert (trial.out / "latest.html").read_bytes() == newer[0].paths["report.html"].read_bytes()
    assert trial.run(if_changed=True).folder == newer[0].folder
    assert survreport.diff(newer[0], trial.out).same_inputs
    index = text_of(trial.out / "index.html")
    assert "42 subjects with 30 events" in index and "overtaken" in index
    assert not trial.faults


def test_private_is_closed_as_it_is_made(trial, monkeypatch):
    """On Windows chmod does nothing of the kind."""
    monkeypatch.setattr(Path, "chmod", lambda *_: None)
    trial.run()
    assert (trial.out / "private").stat().st_mode & 0o077 == 0


def test_attributes_of_ones_own_are_kept_and_completed(trial):
    trial.out.mkdir()
    (trial.out / ".gitattributes").write_text("* text=auto")
    trial.run()
    trial.run()
    assert (trial.out / ".gitattributes").read_text() == "* text=auto\n* -text\n"
