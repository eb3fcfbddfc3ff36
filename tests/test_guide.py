"""The development guide's worked examples, applied as printed to a copy of the package."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from support import EXAMPLES, public_data

ROOT = Path(__file__).parent.parent
PLACES = {"pipeline/survreport": "survreport", "templates": "survreport/templates", "configs": "survreport/configs"}


def edits(heading):
    """Each edit's file, the lines that it expects there, and the lines that it leaves."""
    part = (ROOT / "docs" / "development.md").read_text("utf-8").split(f"## {heading}\n")[1].split("\n## ")[0]
    for block in re.findall(r"^```diff\n(.*?)^```", part, re.DOTALL | re.MULTILINE):
        for edit in re.split(r"^--- ", block, flags=re.MULTILINE)[1:]:
            path, *lines = edit.splitlines(keepends=True)
            yield (
                path.strip(),
                "".join(line[1:] for line in lines if line[0] == " "),
                "".join(line[1:] for line in lines),
            )


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """The small trial under the new family, with the new analysis."""
    folder = tmp_path_factory.mktemp("guide")
    for source, target in PLACES.items():
        shutil.copytree(ROOT / source, folder / target)
    for path, before, after in (*edits("Adding a family"), *edits("Adding an analysis")):
        file = folder / next(
            path.replace(source, target, 1) for source, target in PLACES.items() if path.startswith(source)
        )
        text = file.read_text("utf-8") if file.exists() else ""
        assert not before or text.count(before) == 1, path
        file.write_text(text.replace(before, after) if before else text + after, "utf-8")
    study = yaml.safe_load((EXAMPLES / "trial-small.yaml").read_text("utf-8"))
    study |= {"model": "rayleigh", "times": [10], "data": {"path": str(EXAMPLES / "data" / "gehan.csv")}}
    (folder / "study.yaml").write_text(yaml.safe_dump(study, sort_keys=False))
    command = [
        sys.executable,
        "-m",
        "survreport",
        "run",
        "study.yaml",
        "--out",
        "out",
        "--format",
        "html",
        "--jobs",
        "1",
    ]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    written = folder / done.stdout.splitlines()[-1]
    return pd.read_csv(written / "results.csv"), (written / "report.html").read_text("utf-8")


def test_each_example_touches_only_what_the_design_promises():
    assert len({path for path, *_ in edits("Adding a family")}) == 2
    assert len({path for path, *_ in edits("Adding an analysis")}) == 5


def test_the_new_family_gives_the_ratio_of_its_closed_form(run):
    results, report = run
    # Time squared is exponential, so each arm's scale squared is the sum of squares over its events.
    scale = {
        arm: np.sqrt((rows.time**2).sum() / rows.cens.sum()) for arm, rows in public_data("gehan").groupby("treat")
    }
    [ratio] = results.query("analysis == 'answer' and statistic == 'estimate'").value
    assert ratio == pytest.approx(scale["6-MP"] / scale["control"], rel=1e-7)
    assert "Rayleigh model" in report


def test_the_new_analysis_reaches_the_results_and_the_report(run):
    results, report = run
    times = public_data("gehan").query("cens == 1").time
    assert list(results.query("analysis == 'early' and statistic == 'events'").value) == [(times <= 10).sum()]
    assert f"{(times <= 10).mean():.1%} of the events came by 10 weeks." in report
