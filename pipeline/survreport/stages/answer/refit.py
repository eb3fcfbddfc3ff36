"""The ratios that page one shows beside its lead, with the lead's allowance for frailty groups and few clusters."""

from collections.abc import Iterator

from survreport.modelling.dependence import clustered, corrected, correction
from survreport.modelling.estimates import ratio_values, reported
from survreport.results import Key, Output, numbers
from survreport.stages.checks.remedies import period_ratios
from survreport.stages.context import Analysis
from survreport.stages.recording.models import level_counts
from survreport.study.terms import main_effects


def as_page_one_shows_them(analysis: Analysis) -> Iterator[Output]:
    study, model = analysis.study, clustered(analysis.final)
    key, few = Key(model.form.analysis, "answer"), {term: correction(model, term) for term in model.terms}
    for name in main_effects(model.terms):
        yield from level_counts(model, key, name)
    for place, _, estimate in reported(model, key):
        yield numbers(place, ratio_values(corrected(estimate, few[place.term]), study, model.form.ratio))
    if study.focus and (split := analysis.values(Key("time_split", "final"))):
        cuts = study.settings.periods or [float(split["time"])]
        periods = period_ratios(clustered(analysis.final_cox), [study.focus], cuts)
        for (name, level, period), estimate in periods.items():
            yield numbers(
                Key("time_split", "answer", name, level, period), ratio_values(corrected(estimate, few[name]), study)
            )
