"""A run's main estimates, which the index plots and two runs are compared by."""

from collections.abc import Iterator

from survreport.render.labels import Labels
from survreport.render.numbers import Formatter
from survreport.render.words import words
from survreport.results import Key, NotEstimable, Results
from survreport.results.run import Estimate, Summary, contrast_code
from survreport.study.terms import Term, spelt

MOST_HONEST_FIRST = ("external", "corrected", "apparent")


def summarise(results: Results) -> Summary:
    sample = results.by_key[Key("sample")]
    estimates = (*_concordance(results), *_ratios(results))
    failed = {finding.check for finding in results.findings if finding.failed}
    return Summary(int(sample["subjects"]), int(sample["events"]), estimates, len(failed))


def _concordance(results: Results) -> Iterator[Estimate]:
    for model in MOST_HONEST_FIRST:
        if "concordance" in (record := results.by_key.get(key := Key("performance", model), {})):
            lower, upper = (record.get(f"concordance_{side}", NotEstimable.UNDEFINED) for side in ("lower", "upper"))
            yield Estimate(key, "concordance", model, record["concordance"], lower, upper, model)
            return


def _ratios(results: Results) -> Iterator[Estimate]:
    labels = Labels(results, Formatter(results))
    statistic = results.design.family.form.ratio
    for key, record in results.by_key.items():
        if statistic in record and key[:2] == _source(results, key.term):
            label = f"{labels.term(key.term)}, {_contrast(labels, key)}"
            variable = labels.variables[key.variable]
            reference = labels._reference(key.variable) if variable.is_factor else None
            contrast = contrast_code(reference, variable.per, variable.log)
            interval = record[statistic], record["lower"], record["upper"]
            yield Estimate(key, results.design.measure, label, *interval, contrast)


def _source(results: Results, term: Term) -> tuple[str, str] | None:
    """The analysis and model of a term's main ratios.

    Only the treatment or exposure has any or, without one, each variable whose ratios can be read by themselves.
    """
    study, variable = results.study, results.description.variables.get(spelt(term))
    if variable is None or (term != study.focus if study.focus else term in study.interacting):
        return None
    if study.exposure:
        return "effect", "overall"
    analysis = study.family.form.analysis
    return f"{analysis}_typical" if variable.spline or variable.degree else analysis, "final"


def _contrast(labels: Labels, key: Key) -> str:
    if labels.variables[key.variable].is_factor or not key.level:
        return labels.contrast(key.term, key.level)
    # Without the quartiles' values, which would make it another estimate in each cut of the data.
    names = words()["levels"]
    return labels.phrase("contrasts", "levels", level=names[key.code], reference=names["q50"])
