"""Output folders of every type of study, as release 0.1.0 wrote them, behave as they did with that release."""

import json
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pandas as pd
import pytest
from lxml import html

import survreport
from survreport.history.runs import open_run
from survreport.results.keys import Cause
from trails import Trial, call, needs

KEPT = Path(__file__).parent / "format-1-studies"
SAID = json.loads((KEPT / "said.json").read_text())
each_study = pytest.mark.parametrize("name", SAID)


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format-1")
    with tarfile.open(KEPT / "folders.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture
def kept(unpacked, name, tmp_path):
    return Trial(shutil.copytree(unpacked / name, tmp_path / name))


def part(run, name):
    return " ".join(html.parse(run.paths["report.html"]).getroot().get_element_by_id(name).text_content().split())


@needs("ssh-keygen")
@each_study
def test_it_verifies_and_lists(kept, name, tmp_path):
    (tmp_path / "signers").write_text(f"a@example.org {(KEPT / 'key.pub').read_text()}")
    found = survreport.verify(kept.out, allowed_signers=tmp_path / "signers")
    assert (found.faults, found.head, found.files) == ([], SAID[name]["head"], SAID[name]["files"])
    assert "approval, by a@example.org" in found.signatures[0]
    assert [[event.kind, event.run] for event in survreport.audit_log(kept.out)] == SAID[name]["log"]


@each_study
def test_its_estimates_and_changes_are_as_they_were(kept, name, capsys):
    said, changes = SAID[name], survreport.diff(*kept.runs)
    for folder, estimates in zip(kept.runs, said["estimates"], strict=True):
        assert survreport.Run(folder).estimates[list(estimates)].to_dict("list") == estimates
    assert json.loads(json.dumps(vars(changes.subjects))) == said["subjects"]
    assert [[summary.subjects, summary.events] for summary in (changes.before, changes.after)] == said["counts"]
    assert sorted(list(vars(flip).values()) for flip in changes.flips) == sorted(said["flips"])
    assert not changes.plan and not changes.software
    assert call(capsys, "diff", *kept.runs)[0] == call(capsys, "history", kept.out)[0] == 0


@pytest.mark.parametrize("name", [name for name in SAID if "predicted" in SAID[name]])
def test_its_model_predicts_as_it_did(kept, name):
    found = survreport.predict(kept.out, pd.read_csv(kept.folder / "data.csv").dropna()[:5])
    pd.testing.assert_frame_equal(found.reset_index(drop=True), pd.DataFrame(SAID[name]["predicted"]), rtol=1e-12)


@each_study
def test_it_takes_a_new_run_and_names_those_not_to_share(kept, name, capsys):
    old = kept.runs
    run = kept.run(formats="html")
    assert old[1].name in part(run, "changes") and "Before the first cut" in part(run, "changes")
    changes = survreport.diff(old[1], run)
    assert changes.moves and all(move.before and move.after for move in changes.moves)
    status, output, _ = call(capsys, "verify", kept.out)
    (warning,) = [line for line in output.splitlines() if "NOT share" in line]
    assert status == 0 and all(each.name in warning for each in old) and run.folder.name not in warning
    assert html.parse(kept.out / "index.html").getroot().text_content().count("(do not share)") == 2


@pytest.mark.parametrize("name", ["prediction"])
@pytest.mark.parametrize("format", [1, 2])
def test_a_plan_keeps_its_defaults_so_a_changed_one_is_a_deviation(kept, format):
    if format == 2:
        shutil.rmtree(kept.out)
        survreport.lock(kept.study, out=kept.out)
    assert "no deviation" in part(kept.run(formats="html"), "changes")
    later_release = (
        "import survreport\n"
        "from survreport.study.models import Settings, Study\n"
        "Study.model_fields['settings'].default = Settings(ties='breslow')\n"
        "Study.model_rebuild(force=True)\n"
        "differing = survreport.reproduce('out', jobs=1).numbers\n"
        "assert not [edit for edit in differing if edit.key.startswith('cox,final')]\n"
        "survreport.run('trial.yaml', out='out', formats='html', jobs=1)\n"
    )
    subprocess.run([sys.executable, "-c", later_release], cwd=kept.folder, check=True)
    assert "settings.ties from efron to breslow" in part(survreport.Run(kept.runs[-1]), "failed-checks")


@each_study
def test_its_answer_is_what_its_page_one_gave(kept, name):
    for folder, said in zip(kept.runs, SAID[name]["estimates"], strict=True):
        results = open_run(folder).results
        found = [(lead.value, lead.lower, lead.upper) for lead in results.answer.leads]
        assert found == list(zip(said["estimate"], said["lower"], said["upper"], strict=True))
        failed = any(finding.failed for finding in results.findings)
        assert set(survreport.Run(folder).estimates.read_with_care) == {failed}
    if name == "association":
        # More nodes shortened the time to recurrence, and no other interval excluded 1.
        assert survreport.Run(folder).estimates.claim.tolist() == [1, 0, 0, 0]


@pytest.mark.parametrize("name", ["trial"])
def test_a_plan_whose_checks_were_at_its_own_alpha_can_be_amended(kept):
    assert "settings.check_alpha from 0.01 to 0.05" in part(kept.run(formats="html"), "failed-checks")
    with pytest.raises(survreport.InputError, match="--reason"):
        survreport.lock(kept.study, out=kept.out)
    survreport.lock(kept.study, out=kept.out, reason="The new default")
    assert (kept.kinds.count("lock"), kept.faults) == (2, [])


@each_study
def test_every_stored_number_opens_under_its_key(kept):
    stored = json.loads((kept.runs[1] / "results.json").read_bytes())["numbers"]
    results = open_run(kept.runs[1]).results
    opened = [{"key": list(each.key.as_text(results.description)), "values": each.values} for each in results.numbers]
    assert opened == stored
    assert any(each.key.model == Cause(2) for each in results.numbers) == results.design.competing


@pytest.mark.parametrize("name", ["exposure"])
def test_reproduce_names_changed_methods_and_accuses_nobody(kept, capsys):
    status, output, said = call(capsys, "reproduce", kept.out, "--jobs", "1")
    assert status == 1 and "Changed since this run: what rests on fewer than five subjects" in output
    assert "intact, and methods have changed" in said

    results = kept.runs[1] / "results.csv"
    results.write_bytes(results.read_bytes().replace(b"sample,,,,,subjects,126,", b"sample,,,,,subjects,127,"))
    status, output, said = call(capsys, "reproduce", kept.out, "--jobs", "1")
    assert status == 1 and "not as the run wrote it" in said and "Changed since" not in output
