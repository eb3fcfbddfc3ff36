"""Rules that span several keys of a study. They apply to a study as written, not to one stored with its defaults."""

from collections.abc import Iterator

from survreport.study.combinations import unsound_combinations
from survreport.study.document import Fault
from survreport.study.models import Study
from survreport.study.roles import role_faults
from survreport.study.rules.curves import curve_faults
from survreport.study.rules.outcome import outcome_faults
from survreport.study.rules.plan import plan_faults
from survreport.study.rules.prediction import prediction_faults
from survreport.study.rules.sources import source_faults
from survreport.study.rules.variables import variable_faults


def broken_rules(study: Study) -> Iterator[Fault]:
    yield from source_faults(study, study.data, ("data",))
    if external := study.validation.data:
        yield from source_faults(study, external, ("validation", "data"))
        if not (external.path or external.url):
            yield ("validation", "data"), "give `path`, or `url` and `query`."
    yield from outcome_faults(study)
    yield from curve_faults(study)
    for name, variable in study.variables.items():
        yield from variable_faults(study, name, variable)
    faults = list(role_faults(study)) or list(prediction_faults(study))
    yield from faults or (*unsound_combinations(study), *plan_faults(study))
