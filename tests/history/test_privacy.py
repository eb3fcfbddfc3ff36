"""No identifier, data row or password appears outside private/."""

import shutil
import sqlite3
import stat
import subprocess
import zipfile
from contextlib import closing

import numpy as np
import pytest

import survreport
from survreport import InputError
from survreport.render.pdf import unavailable
from trails import STUDY, needs, trial_data

PASSWORD = "correct-horse-battery"


def readable(path):
    """What a file holds, unpacked."""
    if path.suffix == ".docx":
        with zipfile.ZipFile(path) as archive:
            return b"".join(map(archive.read, archive.namelist()))
    if path.suffix == ".pdf":
        return subprocess.run(["pdftotext", path, "-"], capture_output=True, check=True).stdout
    return path.read_bytes()


def shared_files(out):
    return [path for path in out.rglob("*") if path.is_file() and path.relative_to(out).parts[0] != "private"]


def test_nothing_of_a_subject_is_shared(trial):
    data = trial_data().assign(age=np.random.default_rng(1).integers(20, 80, 42), note="lives alone")
    variables = STUDY["variables"] | {"age": {"type": "continuous"}}
    trial.write_study(variables=variables, covariates=["age"], cluster="id").write_data(data[3:]).run()
    formats = "html,docx" if unavailable() or not shutil.which("pdftotext") else "html,docx,pdf"
    run = trial.write_data(data).run(formats=formats)
    with pytest.raises(InputError, match="PATIENT"):
        trial.write_data(data.assign(id=data.id[0])).run()

    rows = [line.partition(",")[2].removesuffix(",lives alone") for line in data.to_csv(index=False).splitlines()[1:]]
    secrets = [text.encode() for text in ("PATIENT", "lives alone", *rows)]
    for path in shared_files(trial.out):
        content = readable(path)
        assert not [secret for secret in secrets if secret in content], path
    assert all(set(frame.id) == set(data.id) for frame in run.per_row.values()) and run.per_row
    assert stat.S_IMODE((trial.out / "private").stat().st_mode) == 0o700


def test_a_query_is_compared_by_its_result_and_no_password_is_stored(trial, monkeypatch):
    monkeypatch.setenv("TRIAL_PASSWORD", PASSWORD)
    source = {"url": "sqlite:///trial.db", "query": "select * from trial order by random()", "id": "id"}
    with closing(sqlite3.connect(trial.folder / "trial.db", isolation_level=None)) as database:
        trial_data().to_sql("trial", database, index=False)
        trial.write_study(data=source).run()
        assert trial.run(if_changed=True).skipped
        database.execute("update trial set cens = 1")
        assert not trial.run(if_changed=True).skipped

    # Nothing listens at this socket's folder, so the connection fails with the password at hand.
    absent = f"postgresql://reader@/trial?host={trial.folder}"
    for more in ({"url": absent, "password_env": "TRIAL_PASSWORD"}, {"url": absent.replace("@", f":{PASSWORD}@")}):
        with pytest.raises(InputError) as refusal:
            trial.write_study(data=source | more).run()
        assert PASSWORD not in str(refusal.value)
    assert trial.kinds == ["run", "skipped", "run", "failed", "failed"]
    assert not [path for path in trial.out.rglob("*") if path.is_file() and PASSWORD.encode() in path.read_bytes()]


@needs("git")
def test_git_ignores_private(two_runs):
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main"], cwd=two_runs.out, check=True)
    listed = subprocess.run(
        ["git", "ls-files", "--others", "--exclude-standard"], cwd=two_runs.out, capture_output=True
    )
    assert b"audit.jsonl" in listed.stdout and b"private" not in listed.stdout
    assert not two_runs.faults


@needs("git")
def test_a_clone_that_converts_line_ends_verifies(two_runs, tmp_path):
    git = "git", "-c", "core.autocrlf=true", "-c", "user.name=A", "-c", "user.email=a@example.org"
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Report"], ["clone", ".", tmp_path / "clone"]):
        subprocess.run([*git, *arguments], cwd=two_runs.out, check=True, capture_output=True)
    assert survreport.verify(tmp_path / "clone").faults == []
