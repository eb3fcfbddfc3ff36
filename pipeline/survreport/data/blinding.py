"""A trial's data without its arms, and with dummy ones. Neither needs the allocation to be in the file."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from survreport.data.inputs import Input
from survreport.data.loading import Dataset, load_plan
from survreport.data.shaping.grouping import with_references_first
from survreport.data.variables import describe
from survreport.errors import InputError
from survreport.results.looks import View
from survreport.study import Study
from survreport.study.codes import Codes, loose
from survreport.study.plan import PRIMARY
from survreport.study.sources import Keep

_WITHOUT_ARMS: dict[str, object] = {
    "type": "description",
    "treatment": None,
    "patterns": {},
    "imputation": None,
    "interactions": (),
}


def load_as(view: View, studies: Mapping[str, Study], inputs: Mapping[str, Input]) -> dict[str, Dataset]:
    if view == "full":
        return load_plan(studies, inputs)
    primary = studies[PRIMARY]
    for study in studies.values():
        _check_can_hide(study, primary)
    if view != "dry_run":
        endpoints = (PRIMARY, *(name for name, entry in primary.analyses.items() if entry.role == "secondary"))
        studies = {name: studies[name] for name in endpoints}
    read = load_plan({name: _blind(study, primary) for name, study in studies.items()}, inputs)
    blind = {name: _without_allocation(dataset, studies[name], primary) for name, dataset in read.items()}
    return _allocated_at_random(blind, studies) if view == "dry_run" else blind


def _check_can_hide(study: Study, primary: Study) -> None:
    is_updated = any(_tells_the_arm(name, study, primary) for each in study.data.updates for name in each.variables)
    if is_updated or study.variables[study.treatment or ""].quantiles:
        raise InputError(
            "An open report and a dry run need arms that were allocated once, and this treatment comes from "
            f"`{'updates' if is_updated else 'quantiles'}`. Name the randomised factor under `treatment`."
        )


def _tells_the_arm(name: str, *studies: Study) -> bool:
    """Whether a variable or a column is the allocation, or is made from it."""
    allocation = {loose(column) for study in studies for column in study.sources(study.treatment or "")}
    columns = (column for study in studies for column in (study.sources(name) if name in study.variables else [name]))
    return not allocation.isdisjoint(map(loose, columns))


def _blind(study: Study, primary: Study) -> Study:
    """A description of all the arms together.

    It keeps the arms that the primary analysis keeps, since the difference from any other choice would be an arm.
    """
    of_arms: list[Keep] = [rule for rule in primary.data.keep if _tells_the_arm(rule.name, primary)]
    keep = study.data.keep
    if [rule for rule in keep if _tells_the_arm(rule.name, study, primary)] != of_arms:
        keep = (*(rule for rule in keep if not _tells_the_arm(rule.name, study, primary)), *of_arms)
    variables = {name: each for name, each in study.variables.items() if not _tells_the_arm(name, study, primary)}
    needed = {rule.name: primary.variables[rule.name] for rule in of_arms if rule.name in primary.variables}
    roles = {key: tuple(filter(variables.__contains__, getattr(study, key))) for key in ("covariates", "subgroups")}
    data = study.data.model_copy(update={"keep": keep})
    return study.model_copy(update=_WITHOUT_ARMS | roles | {"variables": variables | needed, "data": data})


def _without_allocation(dataset: Dataset, *studies: Study) -> Dataset:
    """Less any variable that was read only for a `keep` rule."""
    cohort = dataset.cohort
    names = [name for name in cohort.variables if not _tells_the_arm(name, *studies)]
    cohort = replace(
        cohort,
        values={name: cohort.values[name] for name in names},
        variables={name: cohort.variables[name] for name in names},
        notes=tuple(note for note in cohort.notes if note.about in names or note.about not in cohort.variables),
    )
    study = dataset.study.model_copy(update={"variables": {name: dataset.study.variables[name] for name in names}})
    return replace(dataset, study=study, cohort=cohort)


def _allocated_at_random(blind: Mapping[str, Dataset], studies: Mapping[str, Study]) -> dict[str, Dataset]:
    """In equal shares. A subject has the same arm in every analysis, and so has everyone in a cluster."""
    units = {name: _units(dataset) for name, dataset in blind.items()}
    everyone = np.unique(np.concatenate(list(units.values())))
    draw = np.random.default_rng(studies[PRIMARY].settings.seed).permutation(len(everyone))
    datasets = {}
    for name, dataset in blind.items():
        study, cohort, treatment = studies[name], dataset.cohort, studies[name].treatment or ""
        info = describe(study, treatment, [], Codes(()), [])
        arms = (draw[np.searchsorted(everyone, units[name])] % len(info.levels)).astype(float)
        allocated = replace(cohort, values={treatment: arms}, variables={treatment: info})
        allocated = with_references_first(allocated, study, "The dummy allocation")
        cohort = replace(
            cohort, values=allocated.values | cohort.values, variables=allocated.variables | cohort.variables
        )
        restored = {key: getattr(study, key) for key in _WITHOUT_ARMS}
        restored["variables"] = {treatment: study.variables[treatment]} | dataset.study.variables
        datasets[name] = replace(dataset, study=dataset.study.model_copy(update=restored), cohort=cohort)
    return datasets


def _units(dataset: Dataset) -> NDArray[np.str_]:
    """For each row, a name of what was randomised."""
    cohort = dataset.cohort
    groups = cohort.cluster if dataset.study.cluster else cohort.frailty
    if groups is not None:
        return groups.astype(str)
    if dataset.identifiers is not None:
        return np.array(dataset.identifiers.to_pylist(), str)[cohort.subject]
    lines = np.empty(cohort.subject.max() + 1, np.intp)
    lines[cohort.subject] = cohort.line
    # A line with a frequency stands for several subjects.
    return (lines[cohort.subject] if len(np.unique(lines)) == len(lines) else cohort.subject).astype(str)
