"""A small trial in a folder of its own, for the tests of the commands and the audit trail."""

import json
import shutil
import subprocess
import sys
import time

import pytest
import yaml

import survreport
from support import public_data

COMMAND = [sys.executable, "-m", "survreport"]
STUDY = {
    "title": "6-MP in leukaemia",
    "type": "rct",
    "data": {"path": "data.csv", "id": "id"},
    "outcome": {"time": "time", "unit": "weeks", "status": "cens", "event": [1], "censored": [0]},
    "variables": {"treat": {"type": "categorical", "label": "Treatment", "levels": ["control", "6-MP"]}},
    "treatment": "treat",
    "times": [10],
}


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def trial_data(until=100):
    """Gehan's trial as it stood after so many weeks, with made-up identifiers."""
    data = public_data("gehan")
    data.insert(0, "id", [f"PATIENT-{7001 + row}" for row in range(len(data))])
    return data.assign(cens=data.cens.where(data.time <= until, 0), time=data.time.clip(upper=until))


class Trial:
    def __init__(self, folder):
        self.folder, self.study, self.out = folder, folder / "trial.yaml", folder / "out"

    @classmethod
    def start(cls, folder):
        folder.mkdir(exist_ok=True)
        return cls(folder).write_study().write_data(trial_data())

    def copy_to(self, folder):
        return Trial(shutil.copytree(self.folder, folder))

    def write_study(self, **keys):
        given = {key: value for key, value in (STUDY | keys).items() if value is not None}
        self.study.write_text(yaml.safe_dump(given, sort_keys=False))
        return self

    def write_data(self, frame):
        frame.to_csv(self.folder / "data.csv", index=False)
        return self

    def run(self, **options):
        return survreport.run(self.study, **{"out": self.out, "formats": "none", "jobs": 1} | options)

    def arguments(self, *more):
        return ["run", self.study, "--out", self.out, "--format", "none", *more]

    @property
    def runs(self):
        return sorted(self.out.glob("runs/*"))

    @property
    def kinds(self):
        return [json.loads(line)["kind"] for line in (self.out / "audit.jsonl").read_text().splitlines()]

    @property
    def faults(self):
        return survreport.verify(self.out).faults


def command(*arguments, **options):
    """Run survreport as a process of its own."""
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options)


def call(capsys, *arguments):
    """Run a command in this process. Returns its exit status, its output and its messages."""
    from survreport.cli import main

    capsys.readouterr()
    with pytest.raises(SystemExit) as ended:
        main([str(argument) for argument in arguments])
    return ended.value.code or 0, *capsys.readouterr()


def make_key(path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", path], check=True)
    return path


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.002)
