"""A run's main estimates, which the index plots and two runs are compared by."""

from collections.abc import Iterator

from survreport.render.labels import Labels
from survreport.render.numbers import Formatter
from survreport.results import Key, NotEstimable, Results
from survreport.results.run import RATIOS, Estimate, Summary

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
    """The treatment's or exposure's, or else each of the final model's."""
    study, labels = results.study, Labels(results, Formatter(results))
    source = ("effect", "overall") if study.exposure else ("cox" if study.model == "cox" else "aft", "final")
    for key, record in results.by_key.items():
        statistic = next((name for name in RATIOS if name in record), None)
        if statistic and (key.analysis, key.model) == source and study.focus in (None, key.term):
            label = f"{labels.term(key.term)}, {labels.contrast(key.term, key.level)}"
            yield Estimate(key, statistic, label, record[statistic], record["lower"], record["upper"])
