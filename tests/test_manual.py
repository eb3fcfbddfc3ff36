"""The manual's commands, studies and code work as printed, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import survreport
from support import EXAMPLES, public_data
from survreport.study.loading import parse_study
from survreport.study.matrix import expand
from trails import needs

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    fenced = re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [text for kind, text in fenced if kind == language]


def shell(script, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "HOME": str(folder)}
    done = subprocess.run(["sh", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize(
    ("page", "example"),
    [
        ("data", "trial"),
        ("report", "trial"),
        ("batches", "trial"),
        ("prediction", "prediction"),
        ("cohorts", "cohort-paper"),
        ("penalised", "penalised"),
        ("published", "published"),
    ],
)
def test_each_part_of_a_study_is_valid_within_an_example(page, example):
    base = yaml.load((EXAMPLES / f"{example}.yaml").read_text("utf-8"), yaml.BaseLoader)
    base.pop("patterns", None)
    base["outcome"].pop("labels", None)
    for text in blocks(f"docs/{page}.md", "yaml"):
        part = yaml.load(text, yaml.BaseLoader)
        for content in expand(yaml.safe_dump(base | part).encode(), page).values():
            assert parse_study(content, page).model_fields_set >= part.keys() - {"matrix"}


def test_every_example_is_in_the_guide_to_study_types():
    guide = (ROOT / "docs" / "study-types.md").read_text("utf-8")
    assert [path.stem for path in EXAMPLES.glob("*.yaml") if f"`{path.stem}`" not in guide] == []


@pytest.mark.slow
@needs("ssh-keygen")
def test_a_first_study(tmp_path):
    draft, *steps = blocks("docs/first-study.md", "sh")
    shell(draft, tmp_path)
    assert "TODO" in (tmp_path / "colon.yaml").read_text()
    (tmp_path / "colon.yaml").write_text(blocks("docs/first-study.md", "yaml")[0])
    assert "Nothing has changed" in shell("".join(steps), tmp_path).stderr
    assert "Levamisole + 5-FU" in (tmp_path / "outputs" / "colon" / "latest.html").read_text("utf-8")


@pytest.mark.slow
@needs("ssh-keygen")
def test_the_commands_of_the_trail_and_the_python_api(tmp_path):
    survreport.example("trial", tmp_path)
    shell(f"mkdir .ssh; ssh-keygen -q -t ed25519 -N '' -f .ssh/id_ed25519\n{blocks('docs/trail.md', '')[0]}", tmp_path)
    (tmp_path / "script.py").write_text(blocks("docs/commands.md", "python")[0])
    assert "D-penicillamine" in shell("python script.py", tmp_path).stdout


@pytest.mark.slow
def test_the_commands_that_score_and_batch(tmp_path):
    survreport.example("trial-small", tmp_path / "studies")
    survreport.run(survreport.example("prediction", tmp_path), out=tmp_path / "outputs" / "prediction", formats="none")
    public_data("gbsg").to_csv(tmp_path / "new.csv", index=False)
    shell(blocks("docs/prediction.md", "sh")[0] + blocks("docs/batches.md", "")[0], tmp_path)
    assert (tmp_path / "risks.csv").read_text().count("\n") == len(public_data("gbsg")) + 1
    assert (tmp_path / "outputs" / "trial-small" / "latest.html").is_file()


@pytest.mark.slow
@needs("ssh-keygen")
def test_a_trial_from_dry_run_to_signature(tmp_path):
    # Six reports would take too long to draw.
    script = re.sub(
        r"(survreport run \S+)( --format \S+)?", r"\1 --format none --jobs 1", "".join(blocks("docs/trials.md", "sh"))
    )
    shell(f"mkdir .ssh; ssh-keygen -q -t ed25519 -N '' -f .ssh/id_ed25519\n{script}", tmp_path)
    log = survreport.audit_log(tmp_path / "outputs" / "trial-plan")
    assert [each.detail or each.kind for each in log] == [
        "dry_run",
        "lock",
        "before_look",
        "run",
        "run",
        "run",
        "author",
    ]
    assert [each.summary.events for each in log[2:6]] == [151, 200, 301, 400]
    assert log[5].summary.estimates[0].claim == -1


def test_the_manual_quotes_the_examples_plan():
    example, quoted = (EXAMPLES / "trial-plan.yaml").read_text("utf-8"), blocks("docs/trials.md", "yaml")[0]
    assert yaml.safe_load(quoted).items() <= yaml.safe_load(example).items()


def test_the_readme_quotes_an_example():
    example = (EXAMPLES / "trial-small.yaml").read_text("utf-8")
    assert yaml.safe_load(blocks("README.md", "yaml")[0]) == yaml.safe_load(example)


@pytest.mark.slow
def test_a_scheduled_rerun(tmp_path):
    shell(blocks("docs/scheduling.md", "sh")[0].replace("--if-changed", "--if-changed --format none"), tmp_path)
    assert [each.kind for each in survreport.audit_log(tmp_path / "outputs" / "exposure")] == ["run", "skipped", "run"]
