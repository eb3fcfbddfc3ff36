"""What a release keeps of the description of the data, of the answer and of a saved model.

Each is built anew from the fields that are named here, so a new field keeps its default until it is given a rule.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from typing import Any

from survreport.data.shaping.grouping import quantile_levels
from survreport.disclosure.absolute import has_a_shared_span
from survreport.disclosure.monitoring import released_look
from survreport.disclosure.rounding import to_figures
from survreport.disclosure.source import Source
from survreport.disclosure.treatments import FIGURES_OF_ONE_VALUE
from survreport.results import Description, Exclusion, Figure, Key, Reason, Value, VariableInfo
from survreport.results.answer import Answer, Lead
from survreport.results.description import HIDDEN_ROWS, DataNote
from survreport.results.saved_model import Baseline, Predictor, SavedModel

Released = Mapping[Key, Mapping[str, Value]]
# By class: the fields that come from the study or the design; then those that are treated below, or left empty.
KEPT: dict[type, str] = {
    Description: "causes shown_unit times has_entry clustered states",
    VariableInfo: "name label type unit per log degree spline empty_levels formula valid cap groups "
    "closed_on_the_right order knots reference",
    Exclusion: "rule column reason",
    DataNote: "kind about level",
    Answer: "test adjusted_for averages model time failed_checks tested look_number is_follow_up",
    Lead: "key source measure",
    SavedModel: "format outcome family link time_unit times terms intercept coefficients strata",
    Predictor: "reference knots centre levels_without_events",
}
TREATED: dict[type, str] = {
    Description: "variables exclusions censoring_reasons ticks notes",
    VariableInfo: "levels cut file_labels",
    Exclusion: "rows subjects by_arm",
    DataNote: "rows",
    Answer: "status leads associated modifiers few_clusters risk_source means conditional_on figure look",
    Lead: "value lower upper claim met",
    SavedModel: "predictors baselines causes intervals",
    Predictor: "variable range median",
}
KEPT_NOTES = (
    *("rows_counted", "missing_in_keep", "time_from_column", "followed_to_cutoff", "censored_at_cutoff"),
    *("censored_at_horizon", "values_capped", "rows_added", "rows_merged", "empty_level", "no_role"),
)
# They name files.
WITHHELD_NOTES = ("sheet_read", "units_row", "file_stacked", "unmatched_join", "unused_updates")


def _kept(original: object) -> dict[str, Any]:
    return {name: getattr(original, name) for name in KEPT[type(original)].split()}


def released_description(source: Source, figures: Iterable[Figure]) -> Description:
    original = source.results.description
    return Description(
        **_kept(original),
        variables={name: _variable(source, each) for name, each in original.variables.items()},
        exclusions=tuple(_exclusion(source, each) for each in original.exclusions),
        censoring_reasons=tuple(_reasons(source)),
        ticks=_ticks(original.ticks, figures),
        notes=tuple(
            DataNote(**_kept(each), rows=_rows(source, each.rows)) for each in original.notes if each.kind in KEPT_NOTES
        ),
    )


def _exclusion(source: Source, step: Exclusion) -> Exclusion:
    by_arm = {code: _rows(source, subjects) for code, subjects in step.by_arm.items()}
    subjects = step.subjects and _rows(source, step.subjects)
    return Exclusion(**_kept(step), rows=_rows(source, step.rows), subjects=subjects, by_arm=by_arm)


def _rows(source: Source, rows: int) -> int:
    return HIDDEN_ROWS if source.rounding.is_small(rows) else int(source.rounding.rounded(rows))


def _ticks(ticks: tuple[float, ...], figures: Iterable[Figure]) -> tuple[float, ...]:
    """The run's axis ends at the longest follow-up, and this one where the curves do."""
    ends = (line.x[-1] for each in figures for panel in each.panels if panel.x == "time" for line in panel.series)
    end = max(ends, default=ticks[0])
    return tuple(tick for position, tick in enumerate(ticks) if position < 2 or tick <= end)


def _variable(source: Source, variable: VariableInfo) -> VariableInfo:
    declared = source.results.study.variables[variable.name]
    levels, cut = variable.levels, variable.cut if declared.cut else ()
    if declared.quantiles and variable.cut:
        cut = _coarse(variable.cut)
        labels = quantile_levels(declared, cut)
        levels = {code: labels[code] for code in levels}
    elif declared.type != "continuous" and not declared.declared_levels:
        levels = {
            code: f"Unnamed level {number}" if _is_rare(source, variable.name, code) else label
            for number, (code, label) in enumerate(levels.items(), 1)
        }
    return VariableInfo(**_kept(variable), levels=levels, cut=cut)


def _coarse(bounds: tuple[float, ...]) -> tuple[float, ...]:
    """Quantiles, to the fewest figures that keep them apart."""
    forms = (tuple(to_figures(bound, figures) for bound in bounds) for figures in count(FIGURES_OF_ONE_VALUE))
    return next(form for form in forms if len(set(form)) == len(set(bounds)))


def _is_rare(source: Source, name: str, code: str) -> bool:
    sizes = (source.number(Key(analysis, "", name, code), "n") for analysis in ("baseline", "summary"))
    return not any(size > source.rounding.threshold for size in sizes)


def _reasons(source: Source) -> Iterator[str]:
    for position, label in enumerate(source.results.description.censoring_reasons):
        is_common = source.number(Key("censoring", Reason(position)), "n") > source.rounding.threshold
        is_declared = label in source.results.study.outcome.labels.values()
        yield label if is_common or is_declared else f"Unnamed reason {position + 1}"


def is_unanswered(source: Source) -> bool:
    """Whether every estimate of page one rests on a hidden count."""
    answer = source.results.answer
    if source.support.is_sparse(Key("sample")) or source.support.is_sparse(Key("summary")):
        return True
    if answer.test == "rmst" and not all(has_a_shared_span(source, key) for key in answer.means):
        return True
    return bool(answer.leads) and all(source.support.is_thin(lead.key) for lead in answer.leads)


def released_answer(source: Source, numbers: Released, figures: Mapping[str, Figure]) -> Answer:
    original, is_hidden = source.results.answer, is_unanswered(source)
    risks = [found["risk"] for key, found in numbers.items() if key.analysis == "answer_risk"]
    has_risks = any(isinstance(risk, float) for risk in risks)
    is_drawn = not is_hidden if original.figure == "forest" else original.figure in figures
    clusters = original.few_clusters and int(source.rounding.rounded(original.few_clusters))
    course = source.course()
    return Answer(
        **_kept(original),
        status="hidden" if is_hidden else original.status,
        leads=() if is_hidden else tuple(_lead(source, lead, numbers) for lead in original.leads),
        associated=tuple(term for term in original.associated if not source.support.is_thin(Key("answer", term=term))),
        modifiers=original.modifiers,
        few_clusters=clusters,
        risk_source=original.risk_source if has_risks or original.figure == "standardised" else "",
        means=original.means if all(key in numbers for key in original.means) else (),
        conditional_on=original.conditional_on and (course.start if course else None),
        figure=original.figure if is_drawn else "curves",
        look=released_look(source, original.look) if original.look and not is_hidden else None,
    )


def _lead(source: Source, lead: Lead, numbers: Released) -> Lead:
    found = numbers[lead.key]
    name, prefix = ("estimate", "") if "estimate" in found else ("concordance", "concordance_")
    value, lower, upper = found[name], found.get(f"{prefix}lower", lead.lower), found.get(f"{prefix}upper", lead.upper)
    claim, met = (0, None) if source.support.is_thin(lead.key) else (lead.claim, lead.met)
    return Lead(**_kept(lead), value=value, lower=lower, upper=upper, claim=claim, met=met)


def released_model(original: SavedModel, description: Description) -> SavedModel:
    """Enough to set out the equation, whose numbers are in the records. It has no ranges and no baseline."""
    predictors = {
        name: Predictor(**_kept(each), variable=_as_modelled(each.variable, description))
        for name, each in original.predictors.items()
    }
    baselines = tuple(Baseline(levels=each.levels, values=()) for each in original.baselines)
    return SavedModel(**_kept(original), predictors=predictors, baselines=baselines)


def _as_modelled(variable: VariableInfo, description: Description) -> VariableInfo:
    """A published model may have levels that these data lack."""
    shown = description.variables[variable.name]
    levels = {code: shown.levels.get(code, label) for code, label in variable.levels.items()}
    return VariableInfo(**_kept(variable), levels=levels, cut=shown.cut)
