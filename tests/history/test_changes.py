"""Reruns explain themselves."""

import shutil

import numpy as np
import pandas as pd
import pytest
from lxml import html

import survreport
from survreport import InputError
from survreport.history import provenance
from survreport.results.run import Edit, Flip, SubjectChanges
from trails import STUDY, call, trial_data


def section(run, name="changes"):
    return " ".join(html.parse(run / "report.html").getroot().get_element_by_id(name).text_content().split())


def edited():
    """Two subjects added, one with an event; one removed, with an event; an event found and an arm corrected."""
    data = trial_data().drop(index=0)
    data.loc[data.index[data.cens == 0][0], "cens"] = 1
    data.loc[2, "treat"] = "6-MP"
    new = pd.DataFrame({"id": ["A", "B"], "time": [3, 40], "cens": [1, 0], "treat": "control"})
    return pd.concat([data, new]).sample(frac=1, random_state=1)


def test_subjects_are_followed_by_their_identifiers(two_runs):
    changes = survreport.diff(two_runs.runs[-1], two_runs.write_data(edited()).run().folder)
    assert changes.subjects == SubjectChanges(True, 2, 1, 2, 2, 1, {"": 1, "Treatment": 1})
    assert (changes.before.events, changes.after.events) == (30, 31)


def test_identifiers_that_lost_their_zeros_are_the_same_subjects(trial):
    data = trial_data()
    first = trial.write_data(data.assign(id=[f"{row:04}" for row in data.index])).run()
    changes = survreport.diff(first.folder, trial.write_data(data.assign(id=data.index)).run().folder)
    assert changes.subjects == SubjectChanges(True, 0, 0, 0, 0, 0)


def test_a_new_matched_set_alters_nobody_in_the_others(trial):
    data = trial_data().assign(set=[f"SET-{100 + row // 2}" for row in range(42)])
    trial.write_study(variables=STUDY["variables"] | {"set": {"type": "categorical"}}, strata=["set"])
    first = trial.write_data(data[2:]).run()
    changes = survreport.diff(first.folder, trial.write_data(data).run().folder)
    assert (changes.subjects.added, changes.subjects.altered) == (2, 0)


def test_without_identifiers_rows_are_counted(trial):
    first = trial.write_study(data={"path": "data.csv"}).run()
    changes = survreport.diff(first.folder, trial.write_data(edited()).run().folder)
    assert (changes.subjects.identified, changes.subjects.added, changes.subjects.removed) == (False, 4, 3)


def test_reordered_rows_are_no_change_and_no_look(two_runs):
    two_runs.write_data(trial_data().sample(frac=1, random_state=2))
    assert two_runs.run(if_changed=True).skipped
    said = section(two_runs.run(formats="html").folder)
    assert "nothing changed in the analysed data" in said
    assert "This is look 2 " in said


def test_the_report_and_diff_tell_one_story(two_runs, capsys):
    early, whole = two_runs.runs
    new_events = 30 - trial_data(until=4).cens.sum()
    for said in (section(whole), " ".join(call(capsys, "diff", early, whole)[1].split())):
        assert f"{new_events} new events" in said
        # R: coxph(Surv(time, cens) ~ relevel(treat, "control"), MASS::gehan)
        assert "0.21 (0.09" in said
    assert "p-values and intervals do not allow" in section(whole)


def test_a_verdict_that_flips_is_listed(two_runs):
    flip = Flip("interval", "Treatment, 6-MP vs control", "unknown", "below")
    assert flip in survreport.diff(*two_runs.runs).flips


def test_a_change_of_plan_is_no_change_in_the_data(two_runs):
    variables = {"treat": {"type": "categorical", "label": "Treatment", "levels": ["6-MP", "control"]}}
    two_runs.write_study(variables=variables, settings={"ties": "breslow"}).write_data(trial_data()[::-1])
    changes = survreport.diff(two_runs.runs[-1], two_runs.run().folder)
    assert [edit.key for edit in changes.plan] == ["variables.treat.levels", "settings.ties"]
    assert changes.plan[1] == Edit("settings.ties", "efron", "breslow")
    assert changes.subjects is not None and not changes.subjects


def test_diff_does_without_private(two_runs, capsys):
    shutil.rmtree(two_runs.out / "private")
    status, output, _ = call(capsys, "diff", *two_runs.runs)
    assert status == 0
    assert "cannot be compared" in output


def test_deviations_from_the_locked_plan_are_listed(two_runs):
    assert "no deviation" in section(two_runs.runs[-1])
    two_runs.write_study(title="Another title", outcome=STUDY["outcome"] | {"event": [0], "censored": [1]})
    said = section(two_runs.run(formats="html").folder)
    assert "2 deviations" in said
    assert "outcome.event[1][0]" in said


def test_a_locked_plan_is_amended_only_with_a_reason(two_runs):
    survreport.lock(two_runs.study, out=two_runs.out)
    assert two_runs.kinds.count("lock") == 1
    two_runs.write_study(times=[20])
    with pytest.raises(InputError, match="--reason"):
        survreport.lock(two_runs.study, out=two_runs.out)
    survreport.lock(two_runs.study, out=two_runs.out, reason="Amendment <1>")
    said = section(two_runs.run(formats="html").folder)
    assert all(words in said for words in ("after 2 runs", "replaces 1 earlier", "Amendment <1>", "no deviation"))


def test_locking_again_leaves_the_deviation_on_page_one(two_runs):
    change = "settings.ties from efron to breslow"
    two_runs.write_study(settings={"ties": "breslow"})
    assert f"deviates from the locked plan: {change}" in section(two_runs.run(formats="html").folder, "failed-checks")
    survreport.lock(two_runs.study, out=two_runs.out, reason="It looked better")
    survreport.lock(two_runs.write_study(settings={"ties": "breslow"}, title="New").study, out=two_runs.out, reason="2")
    run = two_runs.run(formats="html").folder
    assert f"amended after results had been seen: {change}" in section(run, "failed-checks")
    assert "It looked better" in section(run) and section(run).count("An amendment after") == 1


def test_an_amendment_before_any_results_is_not_on_page_one(trial):
    survreport.lock(trial.study, out=trial.out)
    survreport.lock(trial.write_study(times=[20]).study, out=trial.out, reason="A slip")
    assert "plan" not in section(trial.run(formats="html").folder, "failed-checks")


def upgrade(monkeypatch):
    newer = provenance.versions() | {"numpy": "99.0"}
    monkeypatch.setattr(provenance, "versions", lambda: newer)


CAUSES = {
    "the data changed": lambda trial, _: trial.write_data(edited()),
    "the study changed": lambda trial, _: trial.write_study(times=[20]),
    "numpy changed": lambda _, monkeypatch: upgrade(monkeypatch),
    "files were changed": lambda trial, _: (trial.runs[-1] / "results.csv").unlink(),
}


@pytest.mark.parametrize("cause", CAUSES)
def test_if_changed_says_why_it_runs(two_runs, cause, monkeypatch, capsys):
    assert call(capsys, *two_runs.arguments("--if-changed"))[1] == f"{two_runs.runs[1]}\n"
    CAUSES[cause](two_runs, monkeypatch)
    _, output, said = call(capsys, *two_runs.arguments("--if-changed", "--jobs", "1"))
    assert cause in said
    assert output == f"{two_runs.runs[2]}\n"


def test_if_changed_runs_for_a_report_that_is_lacking_and_for_a_changed_template(trial):
    (trial.folder / "own").mkdir()
    trial.write_study(report={"templates": "own"}).run()
    assert not trial.run(if_changed=True, formats="html").skipped
    (trial.folder / "own" / "style.css").write_text("h1 { color: red }")
    assert not trial.run(if_changed=True).skipped


def test_a_run_reproduces_after_its_source_has_gone(two_runs, capsys):
    (two_runs.folder / "data.csv").unlink()
    two_runs.study.unlink()
    assert call(capsys, "reproduce", two_runs.runs[0], "--jobs", "1")[0] == 0


def test_a_failed_reproduction_names_versions_and_numbers(two_runs, monkeypatch, capsys):
    results = two_runs.runs[-1] / "results.csv"
    results.write_bytes(results.read_bytes().replace(b"sample,,,,,events,30,", b"sample,,,,,events,31,"))
    upgrade(monkeypatch)
    status, output, _ = call(capsys, "reproduce", two_runs.out, "--jobs", "1")
    assert status == 1
    assert output.splitlines()[0].endswith("now 99.0")
    assert output.splitlines()[1:] == ["sample,,,,,events: was 31, now 30"]


def test_history_and_the_index_list_each_run(two_runs, capsys):
    listed = call(capsys, "history", two_runs.out)[1]
    index = html.parse(two_runs.out / "index.html").getroot()
    assert all(run.name in listed and run.name in index.text_content() for run in two_runs.runs)
    assert all((two_runs.out / link).is_file() for link in index.xpath("//a/@href"))
    assert index.xpath("//svg//polyline")


@pytest.mark.parametrize("source", [STUDY["data"], {"path": "data.csv"}], ids=["identified", "unidentified"])
@pytest.mark.parametrize("key", ["cluster", "frailty"])
def test_subjects_who_change_groups_are_a_change_in_the_data(trial, source, key, capsys):
    data = trial_data().assign(site=lambda rows: rows.index % 7)
    first = trial.write_study(data=source, **{key: "site"}).write_data(data).run()
    renamed = trial.write_data(data.assign(site=100 - data.site)[1:]).run()
    moved = trial.write_data(data.assign(site=data.index // 6)).run()
    assert survreport.diff(first, renamed).subjects.regrouped == ()
    assert survreport.diff(first, moved).subjects.regrouped == (key,)
    said = " ".join(call(capsys, "diff", first.folder, moved.folder)[1].split())
    assert "the data changed" in said and f"grouped differently for {key}" in said


def test_other_validation_data_are_a_change(trial, capsys):
    validation = {"bootstrap": 0, "data": {"path": "other.csv"}}
    trial.write_study(type="prediction", treatment=None, candidates=["treat"], validation=validation)
    for other in (trial_data(), trial_data()[::-1], trial_data(until=15)):
        other.to_csv(trial.folder / "other.csv", index=False)
        trial.run()
    first, reordered, replaced = trial.runs
    assert not survreport.diff(first, reordered).new_validation
    for _ in ("with the snapshots", "without"):
        assert ": the validation data changed." in " ".join(call(capsys, "diff", first, replaced)[1].split())
        shutil.rmtree(trial.out / "private", ignore_errors=True)


def test_more_excluded_rows_make_a_new_report_but_no_new_look(trial):
    data = trial_data().assign(endpoint="OS")
    trial.write_study(data=STUDY["data"] | {"keep": {"column": "endpoint", "in": "OS"}}).write_data(data).run()
    run = trial.write_data(pd.concat([data, data.assign(endpoint="PFS")])).run(if_changed=True, formats="html")
    assert "rows that were left out" in section(run.folder)
    assert "This is look" not in run.paths["report.html"].read_text(encoding="utf-8")
    assert trial.write_data(pd.concat([data.assign(endpoint="PFS"), data])).run(if_changed=True).skipped
    assert not trial.write_data(pd.concat([data.assign(endpoint="PFS")[1:], data])).run(if_changed=True).skipped


def test_a_skipped_run_clears_the_warning_of_a_failure(trial):
    trial.run()
    with pytest.raises(InputError):
        trial.run(data=trial_data().assign(cens=9))
    assert "UTC failed" in (trial.out / "index.html").read_text(encoding="utf-8")
    assert trial.run(if_changed=True).skipped
    assert "UTC failed" not in (trial.out / "index.html").read_text(encoding="utf-8")
    assert not trial.faults


def test_a_check_that_fails_for_a_second_cause_is_news(trial):
    """One rule on one term, for each of two competing causes."""
    random = np.random.default_rng(3)
    treated = np.arange(600) % 2

    def cut(ratios):
        times = np.array([random.exponential(np.where(treated, 1 / ratio, 1)) for ratio in ratios])
        arm = np.where(treated, "6-MP", "control")
        return pd.DataFrame({"id": range(600), "time": times.min(0), "cens": times.argmin(0) + 1, "treat": arm})

    outcome = STUDY["outcome"] | {"competing": [2, 3], "censored": [0], "labels": {2: "Stroke", 3: "Bleeding"}}
    trial.write_study(outcome=outcome, times=[0.2])
    runs = [trial.write_data(cut(ratios)).run() for ratios in ((1, 1, 4), (1, 4, 4))]
    (flip,) = [flip for flip in survreport.diff(*runs).flips if flip.rule == "competing_event"]
    assert (flip.before, flip.after) == ("passed", "failed") and "Stroke" in flip.label


def test_a_reordered_adam_file_is_no_change(trial):
    data = trial_data()
    adtte = data[["treat"]].assign(USUBJID=data.id, PARAMCD="TTR", PARAM="Relapse", AVAL=data.time, CNSR=1 - data.cens)
    trial.write_study(data={"path": "data.csv"}, outcome={"paramcd": "TTR", "unit": "weeks"})
    first = trial.write_data(adtte).run()
    assert "nothing changed in the analysed data" in section(trial.write_data(adtte[::-1]).run(formats="html").folder)
    assert survreport.diff(first, trial.write_data(adtte.assign(PARAM="Death")).run()).new_data


def test_a_new_label_keeps_earlier_estimates_and_a_new_reference_does_not(two_runs, capsys):
    def run_with(levels):
        treat = {"type": "categorical", "label": "Maintenance", "levels": levels}
        two_runs.write_study(variables={"treat": treat}).run()
        return call(capsys, "history", two_runs.out)[1]

    assert run_with({"control": "Placebo", "6-MP": "Mercaptopurine"}).count("0.21 (0.09") == 2
    (move,) = survreport.diff(*two_runs.runs[1:]).moves
    assert move.before.value == move.after.value
    assert "0.21 (0.09" not in run_with(["6-MP", "control"])


def test_the_index_marks_a_run_whose_report_says_to_read_it_with_care(two_runs):
    rows = html.parse(two_runs.out / "index.html").xpath("//table[@id='table-log']//tr[.//a]")
    assert "Read with care" not in section(two_runs.runs[1], "failed-checks")
    # By week 4 no treated patient had relapsed, so that run has no finite ratio.
    assert ["†" in row.text_content() for row in rows] == [False, True]


def test_a_conclusion_that_flips_is_listed_though_the_interval_does_not(two_runs, capsys):
    # R: survdiff(Surv(time, cens) ~ treat, MASS::gehan) has p = 4.2e-05.
    strict = two_runs.write_study(settings={"alpha": 1e-5}).run()
    flips = survreport.diff(two_runs.runs[1], strict).flips
    assert Flip("claim", "Treatment, 6-MP vs control", "less_often", "no_claim") in flips
    assert "interval" not in [flip.rule for flip in flips]
    assert "Page one's conclusion" in call(capsys, "diff", two_runs.runs[1], strict.folder)[1]
