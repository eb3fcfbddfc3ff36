"""The cron line and the systemd units of docs/scheduling.md work as printed."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from trails import needs

PAGE = Path(__file__).parents[2] / "docs" / "scheduling.md"
pytestmark = pytest.mark.slow


def recipes(language, trial):
    page = PAGE.read_text().replace("/srv/trial/.venv/bin", str(Path(sys.executable).parent))
    return re.findall(rf"```{language}\n(.*?)```", page.replace("/srv/trial", str(trial.folder)), re.DOTALL)


def unattended(arguments, folder):
    """With no terminal, no input and next to no environment."""
    bare = {"PATH": "/usr/bin:/bin", "HOME": str(folder)}
    return subprocess.run(arguments, cwd=folder, env=bare, stdin=subprocess.DEVNULL, capture_output=True, text=True)


def test_the_cron_line(trial, tmp_path):
    (line,) = recipes("crontab", trial)
    assert "%" not in line  # cron would read it as the end of the command
    shell = ["/bin/sh", "-c", line.split(maxsplit=5)[5]]
    first, second = unattended(shell, tmp_path), unattended(shell, tmp_path)
    assert (first.returncode, first.stdout, first.stderr) == (0, "", "Running because there is no earlier run.\n")
    assert second.returncode == 0 and second.stderr.startswith("Nothing has changed")
    assert (trial.folder / "outputs" / "trial" / "latest.pdf").is_file()


@needs("systemd-analyze")
def test_the_systemd_units(trial, tmp_path):
    service, timer = recipes("ini", trial)
    (tmp_path / "trial-report.service").write_text(service)
    (tmp_path / "trial-report.timer").write_text(timer)
    checked = subprocess.run(["systemd-analyze", "verify", *tmp_path.glob("trial-report.*")], capture_output=True)
    assert checked.returncode == 0 and b"trial-report" not in checked.stderr, checked.stderr

    settings = dict(line.split("=", 1) for line in service.splitlines() if "=" in line)
    done = unattended(shlex.split(settings["ExecStart"]), settings["WorkingDirectory"])
    assert (trial.folder / done.stdout.strip() / "report.pdf").is_file()
