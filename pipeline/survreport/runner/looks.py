"""A run among the trial's looks: those that the trail holds, the one that it adds, and whether it is to be one."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import takewhile

from survreport.data.fitness import events_compared
from survreport.data.loading import Dataset
from survreport.history.folder import Trail
from survreport.history.formats import Entry
from survreport.history.plan import study_edits
from survreport.results import Key, Results
from survreport.results.looks import Look, Looks
from survreport.results.run import Edit
from survreport.stages.trials.looks import is_due, plan_of
from survreport.study import Study
from survreport.study.plan import PRIMARY


def logged_looks(trail: Trail, before: Entry | None = None) -> dict[str, list[Look]]:
    """From the log itself, so that deleting a run's folder gives no alpha back."""
    looks = defaultdict(list)
    for entry in takewhile(lambda entry: entry != before, trail.entries("run")):
        for name, look in entry.looks.items():
            looks[name].append(look)
        if entry.format == 1 and (manifest := trail.manifest(entry)) and manifest.summary.estimates:
            looks[PRIMARY].append(Look(manifest.summary.events))
    return dict(looks)


def look_is_due(datasets: Mapping[str, Dataset], trail: Trail) -> bool:
    studies = {name: dataset.study for name, dataset in datasets.items()}
    if not any(study.monitoring for study in studies.values()):
        return True
    events = {name: events_compared(dataset.cohort, dataset.study) for name, dataset in datasets.items()}
    return is_due(studies, events, logged_looks(trail))


def looks_made(analyses: Mapping[str, Results]) -> dict[str, Look]:
    """Every comparison of a trial's arms is logged, in case it comes to be monitored."""
    made = {}
    for name, results in analyses.items():
        answer = results.answer
        if answer.look and not answer.is_follow_up:
            made[name] = replace(answer.look, tested=answer.tested is not False)
        elif answer.leads and results.study.treatment:
            events = results.by_key[Key(results.design.family.form.analysis, "final")]["events"]
            made[name] = Look(int(events), plan_of(results.study))
    return made


def changed_after_a_look(studies: Mapping[str, Study], logged: Looks) -> tuple[Edit, ...]:
    """For each key of `hypothesis` and `monitoring`, the first other value that it had at a look."""
    edits: dict[str, Edit] = {}
    for edit in _edits(studies, logged):
        edits.setdefault(edit.key, edit)
    return tuple(edits.values())


def _edits(studies: Mapping[str, Study], logged: Looks) -> Iterator[Edit]:
    for name, study in studies.items():
        prefix, plan = "" if name == PRIMARY else f"analyses.{name}.", plan_of(study)
        # An inherited hypothesis is told once, as the study's own.
        inherits = name != PRIMARY and "hypothesis" not in (studies[PRIMARY].analyses[name].model_extra or {})
        for look in logged.get(name, ()) if study.treatment else ():
            for edit in study_edits(look.plan, plan):
                if not (inherits and edit.key.startswith("hypothesis")):
                    yield replace(edit, key=prefix + edit.key)
