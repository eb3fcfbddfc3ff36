"""A run's main estimates, which the index plots and two runs are compared by."""

from collections.abc import Iterator

from survreport.render.labels import Labels
from survreport.render.numbers import Formatter
from survreport.render.words import words
from survreport.results import Key, NotEstimable, Results
from survreport.results.run import Estimate, Summary

MOST_HONEST_FIRST = ("external", "corrected", "apparent")


def summarise(results: Results) -> Summary:
    sample = results.by_key[Key("sample")]
    return Summary(int(sample["subjects"]), int(sample["events"]), (*_concordance(results), *_ratios(results)))


def _concordance(results: Results) -> Iterator[Estimate]:
    for model in MOST_HONEST_FIRST:
        if "concordance" in (record := results.by_key.get(key := Key("performance", model), {})):
            lower, upper = (record.get(f"concordance_{side}", NotEstimable.UNDEFINED) for side in ("lower", "upper"))
            yield Estimate(key, "concordance", model, record["concordance"], lower, upper)
            return


def _ratios(results: Results) -> Iterator[Estimate]:
    labels = Labels(results, Formatter(results))
    statistic = "hr" if results.study.model == "cox" else "time_ratio"
    for key, record in results.by_key.items():
        if statistic in record and key[:2] == _source(results, key.term):
            label = f"{labels.term(key.term)}, {_contrast(labels, key)}"
            yield Estimate(key, _measure(results), label, record[statistic], record["lower"], record["upper"])


def _source(results: Results, term: str) -> tuple[str, str] | None:
    """The analysis and model of a term's main ratios.

    Only the treatment or exposure has any or, without one, each variable whose ratios can be read by themselves.
    """
    study, variable = results.study, results.description.variables.get(term)
    if variable is None or (term != study.focus if study.focus else term in study.interacting):
        return None
    if study.exposure:
        return "effect", "overall"
    analysis = "cox" if study.model == "cox" else "aft"
    return f"{analysis}_typical" if variable.spline or variable.degree else analysis, "final"


def _contrast(labels: Labels, key: Key) -> str:
    if labels.variables[key.term].is_factor or not key.level:
        return labels.contrast(key.term, key.level)
    # Without the quartiles' values, which would make it another estimate in each cut of the data.
    names = words()["levels"]
    return labels.phrase("contrasts", "levels", level=names[key.level], reference=names["q50"])


def _measure(results: Results) -> str:
    if results.study.model != "cox":
        return "time_ratio"
    if len(results.description.causes) > 1:
        return "cause_specific"
    return "rate_ratio" if results.study.outcome.recurrent else "hr"
