"""An output folder that an earlier version wrote still opens, verifies and grows."""

import json
import shutil
from pathlib import Path

import pytest

import survreport
from survreport.history import hashes
from survreport.history.folder import Trail


@pytest.fixture
def kept(trial):
    shutil.copytree(Path(__file__).parent / "format-1", trial.out)
    return trial


def test_it_verifies(kept):
    assert not kept.faults
    kinds = [event.kind for event in survreport.audit_log(kept.out)]
    assert kinds == ["lock", "run", "failed", "run", "skipped", "signature"]


def test_each_format_has_its_version(kept):
    documents = [path.read_text() for path in kept.out.rglob("*.json")]
    documents += (kept.out / "audit.jsonl").read_text().splitlines()
    assert [json.loads(document)["format"] for document in documents] == [1] * 12


def test_its_runs_are_compared_and_computed_again(kept):
    assert survreport.diff(*kept.runs).subjects.new_events == 12
    # Another processor may round differently, and a later release may add numbers.
    for number in survreport.reproduce(kept.out, jobs=1).numbers:
        if number.key.startswith(("cox,final,", "km,")) and number.before:
            assert float(number.after) == pytest.approx(float(number.before))


def test_a_new_run_continues_it(kept):
    report = kept.run(formats="html").paths["report.html"].read_text(encoding="utf-8")
    assert kept.runs[1].name in report and "Before the first look" in report
    assert not kept.faults


def of_a_later_format(path):
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 3}))
    return hashes.of_file(path)


def test_results_of_a_later_format_are_refused_in_words(kept):
    path = kept.runs[1] / "manifest.json"
    manifest = json.loads(path.read_text())
    manifest["outputs"]["results.json"] = of_a_later_format(kept.runs[1] / "results.json")
    path.write_text(json.dumps(manifest))
    with pytest.raises(survreport.InputError, match=r"results\.json: .*later release"):
        survreport.diff(*kept.runs)


def test_a_manifest_of_a_later_format_is_refused_in_words(kept):
    trail = Trail(kept.out)
    entry = trail.entries("run")[0]
    name = f"runs/{entry.run}/manifest.json"
    with pytest.raises(survreport.InputError, match=r"manifest\.json: .*later release"):
        trail.manifest(entry.model_copy(update={"files": {name: of_a_later_format(kept.out / name)}}))
