"""A run's main estimates, which the index plots and two runs are compared by."""

from survreport.render.labels import Labels
from survreport.render.numbers import Formatter
from survreport.render.words import words
from survreport.results import Key, Results
from survreport.results.answer import Lead
from survreport.results.run import Estimate, Summary, contrast_code


def summarise(results: Results) -> Summary:
    sample, labels, answer = results.by_key[Key("sample")], Labels(results, Formatter(results)), results.answer
    estimates = tuple(_estimate(labels, lead, results.study.outcome.unit) for lead in answer.leads)
    return Summary(int(sample["subjects"]), int(sample["events"]), estimates, len(answer.failed_checks))


def _estimate(labels: Labels, lead: Lead, unit: str) -> Estimate:
    key = lead.source
    if lead.measure == "concordance":
        label = contrast = key.model_name
    else:
        variable = labels.variables[key.variable]
        label = f"{variable.label}, {_contrast(labels, key)}"
        reference = labels.reference(key.variable) if variable.is_factor else None
        if variable.reference is not None:
            reference = f"{variable.reference:g}"
        contrast = contrast_code(reference, variable.per, variable.log)
    if lead.is_difference:
        label, contrast = f"{label} ({unit})", f"{contrast}, in {unit}"
    return Estimate(key, lead.measure, label, lead.value, lead.lower, lead.upper, contrast, lead.claim).for_a_doubling()


def _contrast(labels: Labels, key: Key) -> str:
    if labels.variables[key.variable].is_factor or not key.level:
        return labels.contrast(key.term, key.level)
    # Without the quartiles' values, which would make it another estimate in each cut of the data.
    names = words()["levels"]
    is_declared = labels.variables[key.variable].reference is not None
    reference = labels.curve_reference(key.variable) if is_declared else names["q50"]
    return labels.phrase("contrasts", "levels", level=names[key.code], reference=reference)
