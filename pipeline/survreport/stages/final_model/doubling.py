"""A log-transformed variable's ratios for a doubling, which a reader can picture better than a step of e."""

import math
from collections.abc import Iterator

from survreport.results import Numbers, Output
from survreport.results.declared import DOUBLED
from survreport.stages.context import Analysis
from survreport.stages.stage import WEIGHTED, stage
from survreport.study.terms import parts_of

RATIOS = ("hr", "time_ratio", "estimate", "lower", "upper")


@stage(honours=WEIGHTED, essential=True)
def doublings(analysis: Analysis) -> Iterator[Output]:
    """Give each such ratio and its limits again, raised to the power ln 2. The report shows these in their place."""
    doubled = {name for name, variable in analysis.cohort.variables.items() if variable.is_shown_doubled}
    for key, values in list(analysis.numbers.items()) if doubled else ():
        if key.analysis in DOUBLED and (steps := len(doubled.intersection(parts_of(key.term)))):
            power, ratios = math.log(2) ** steps, {name: values[name] for name in RATIOS if name in values}
            raised = {name: ratio**power if isinstance(ratio, float) else ratio for name, ratio in ratios.items()}
            if raised:
                yield Numbers(key._replace(analysis=DOUBLED[key.analysis]), raised)
