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
    """The treatment's or exposure's, or else those of the final model that can be read by themselves."""
    study, labels = results.study, Labels(results, Formatter(results))
    statistic, analysis = ("hr", "cox") if study.model == "cox" else ("time_ratio", "aft")
    kind = (
        "cause_specific" if len(results.description.causes) > 1 else "rate_ratio" if study.outcome.recurrent else "hr"
    )
    for key, record in results.by_key.items():
        variable = results.description.variables.get(key.term)
        if variable is None or statistic not in record or study.focus not in (None, key.term):
            continue
        curved = bool(variable.spline or variable.degree)
        if study.exposure:
            wanted = key[:2] == ("effect", "overall")
        else:
            alone = study.focus or key.term not in study.interacting
            wanted = key[:2] == ("shape" if curved else analysis, "final") and bool(alone)
        if wanted:
            contrast = labels.contrast(key.term, key.level)
            if curved:
                # Without the quartiles' values, which would make it another estimate in each cut of the data.
                names = words()["levels"]
                contrast = labels.phrase("contrasts", "levels", level=names[key.level], reference=names["q50"])
            measure = kind if statistic == "hr" else statistic
            ends = record["lower"], record["upper"]
            yield Estimate(key, measure, f"{labels.term(key.term)}, {contrast}", record[statistic], *ends)
