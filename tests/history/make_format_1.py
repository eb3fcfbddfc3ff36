"""Makes format-1/, the output folder that every later release must open. Once format 1 is released, never run it again.

PYTHONPATH=tests python tests/history/make_format_1.py
"""

import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import survreport
from trails import Trial, make_key, trial_data

KEPT = Path(__file__).parent / "format-1"


def make(trial):
    survreport.lock(trial.study, out=trial.out, reason="Before the first look")
    trial.write_data(trial_data(until=10)).run()
    with suppress(survreport.InputError):
        trial.write_data(trial_data().assign(cens=9)).run()
    trial.write_data(trial_data()).run(reason="Final analysis")
    trial.run(if_changed=True)
    survreport.sign(trial.out, key=make_key(trial.folder / "key"), meaning="approval")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, patch("survreport.history.folder.current_user", lambda: "example"):
        trial = Trial.start(Path(scratch))
        make(trial)
        shutil.rmtree(KEPT, ignore_errors=True)
        # The data are public, so here private/ is committed too.
        shutil.copytree(trial.out, KEPT, ignore=shutil.ignore_patterns(".lock", ".gitignore"))
