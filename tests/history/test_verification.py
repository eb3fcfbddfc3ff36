"""Each kind of tampering is found, and named."""

import hashlib
import json
import shutil

import pytest

import survreport
from survreport import InputError
from trails import call


def lines_of(trial):
    return (trial.out / "audit.jsonl").read_text().splitlines(keepends=True)


def sealed(entry):
    """A line as docs/trail.md defines it, which is how a careful forger would write it."""

    def spell(fields):
        return json.dumps(fields, sort_keys=True, separators=(",", ":"))

    fields = {name: value for name, value in entry.items() if name != "hash"}
    return spell(fields | {"hash": hashlib.sha256(spell(fields).encode()).hexdigest()}) + "\n"


def forged(line, **fields):
    return sealed(json.loads(line) | fields)


def test_an_untouched_folder_verifies(two_runs, capsys):
    status, output, _ = call(capsys, "verify", two_runs.out)
    assert status == 0
    assert json.loads(lines_of(two_runs)[-1])["hash"] in output
    assert two_runs.kinds == ["lock", "run", "run", "skipped"]


def test_the_log_is_hashed_as_documented(two_runs):
    assert [sealed(json.loads(line)) for line in lines_of(two_runs)] == lines_of(two_runs)


FILES = [
    "runs/*/results.csv",
    "runs/*/report.html",
    "runs/*/figures/*.svg",
    "runs/*/study.yaml",
    "runs/*/manifest.json",
    "private/inputs/*",
    "private/runs/*/rows.csv",
    "runs/*/study.json",
    "plans/*.yaml",
    "plans/*.json",
]


@pytest.mark.parametrize("pattern", FILES)
def test_a_changed_or_missing_file_is_named_alone(two_runs, pattern):
    path = max(two_runs.out.glob(pattern))
    name = path.relative_to(two_runs.out).as_posix()
    path.write_bytes(path.read_bytes() + b" ")
    assert two_runs.faults == [f"{name} was changed."]
    path.unlink()
    assert two_runs.faults == [f"{name} is missing."]


@pytest.mark.parametrize("name", ["notes.txt", "latest.pdf", "runs/{run}/extra.csv", "runs/x/a", "private/inputs/a"])
def test_an_added_file_is_named(two_runs, name, capsys):
    name = name.format(run=two_runs.runs[0].name)
    (two_runs.out / name).parent.mkdir(exist_ok=True)
    (two_runs.out / name).write_text("more")
    assert call(capsys, "verify", two_runs.out)[:2] == (1, f"{name} was added.\n")


def test_a_result_changed_together_with_its_manifest_is_found(two_runs):
    results, manifest = two_runs.runs[0] / "results.csv", two_runs.runs[0] / "manifest.json"
    old = hashlib.sha256(results.read_bytes()).hexdigest()
    results.write_text("better")
    manifest.write_text(manifest.read_text().replace(old, hashlib.sha256(b"better").hexdigest()))
    assert two_runs.faults == [f"runs/{two_runs.runs[0].name}/manifest.json was changed."]


TAMPERINGS = {
    "entry 2 was changed": lambda a, b, c, d: [a, b.replace('"user":"', '"user":"x'), c, d],
    "entry 2 was changed, or": lambda a, b, c, d: [a, forged(b, user="x"), c, d],
    "entry 4 was changed": lambda a, b, c, d: [a, b, c, d.replace('"user":"', '"user":"x')],
    "number 4, was changed": lambda a, b, c, d: [a, b, c, forged(d, user="x")],
    "line 4: changed": lambda a, b, c, d: [a, b, c, d[:40]],
    "entry 1 is missing": lambda a, b, c, d: [b, c, d],
    "entry 3 is missing": lambda a, b, c, d: [a, b, d],
    "number 4 according to head.json, is missing": lambda a, b, c, d: [a, b, c],
    "entry 2 was reordered": lambda a, b, c, d: [a, c, b, d],
    "a second entry 4 was added": lambda a, b, c, d: [a, b, c, d, d],
    "entry 5 was added": lambda a, b, c, d: [a, b, c, d, forged(d, number=5, previous=json.loads(d)["hash"])],
}


@pytest.mark.parametrize("words", TAMPERINGS)
def test_a_tampered_log_is_named_and_never_extended(two_runs, words):
    tampered = "".join(TAMPERINGS[words](*lines_of(two_runs)))
    (two_runs.out / "audit.jsonl").write_text(tampered)
    assert words in "\n".join(two_runs.faults)
    with pytest.raises(InputError, match="damaged"):
        two_runs.run(if_changed=True)
    assert "".join(lines_of(two_runs)) == tampered


@pytest.mark.parametrize("names", [["audit.jsonl"], ["head.json"], ["audit.jsonl", "head.json"]])
def test_a_missing_log_or_head_is_named(two_runs, names):
    for name in names:
        (two_runs.out / name).unlink()
    assert all(name in two_runs.faults[0] for name in names)


def test_only_a_head_kept_elsewhere_shows_a_log_cut_short_with_its_head(two_runs):
    kept = survreport.verify(two_runs.out).head
    lines = lines_of(two_runs)[:-1]
    earlier = json.loads(lines[-1])["hash"]
    (two_runs.out / "audit.jsonl").write_text("".join(lines))
    (two_runs.out / "head.json").write_text(json.dumps({"format": 1, "entries": 3, "hash": earlier}))
    assert survreport.verify(two_runs.out, head=earlier)
    assert "cut short" in survreport.verify(two_runs.out, head=kept).faults[0]


def test_a_copy_without_private_verifies_and_says_what_it_left_out(two_runs):
    shutil.rmtree(two_runs.out / "private")
    found = survreport.verify(two_runs.out)
    assert found
    assert "private/ is absent" in found.left_out[0]
    (two_runs.runs[0] / "results.csv").write_text("")
    assert not survreport.verify(two_runs.out)
