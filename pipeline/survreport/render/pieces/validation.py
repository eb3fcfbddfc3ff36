"""Which estimates of a prediction model's performance a run has, and the rows of a table of them."""

from collections.abc import Iterable, Iterator, Sequence

from survreport.render.document import Content, Row, group, row
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.render.pieces.phrases import cell, interval
from survreport.results import At, ModelName, Panel

OVERALL = ("n", "events", "concordance", "calibration_slope", "oe_ratio", "mean_auc", "integrated_brier", "horizon")
AT_EACH_TIME = (
    *("auc", "uno", "observed_risk", "expected_risk", "oe_ratio", "calibration_slope"),
    *("ici", "e50", "e90", "brier", "scaled_brier"),
)


def estimate_kinds(facts: Facts) -> list[str]:
    """The most honest comes last."""
    return [kind for kind in ("apparent", "corrected", "external") if facts.get("performance", kind)]


def report_times(facts: Facts) -> list[At]:
    return [each.key.at for each in facts.find("performance", "auc", model=estimate_kinds(facts)[0], term="")]


def last_time_validated(facts: Facts) -> At:
    """The last report time that the most honest estimates reach, or else the first."""
    found = facts.find("performance", "auc", model=estimate_kinds(facts)[-1], term="")
    return next((each for each in reversed(found) if each.has("observed_risk")), found[0]).key.at


def measure_rows(
    facts: Facts, models: Sequence[ModelName], statistics: Sequence[str], at: At = "", with_limits: bool = True
) -> Iterator[Row]:
    """A row for each statistic that any of these has, with a cell for each."""
    records = [facts.get("performance", model, at=at) for model in models]
    for statistic in statistics:
        if any(statistic in record for record in records):
            name = "oe_events" if statistic == "oe_ratio" and at == "" else statistic
            cells = (
                _measure(facts, record, statistic) if with_limits else cell(record, statistic) for record in records
            )
            yield row(facts.labels.phrase("performance_measures", name), *cells, style="indent")


def every_measure(facts: Facts, models: Sequence[ModelName]) -> list[Row]:
    say = facts.wording("prediction")
    rows = [
        group(say("overall")),
        *measure_rows(facts, models, OVERALL if "calibration" in facts.figures else OVERALL[:4]),
    ]
    for time in report_times(facts):
        rows += [group(say("at", time)), *measure_rows(facts, models, AT_EACH_TIME, time)]
    return rows


def _measure(facts: Facts, performance: Record, statistic: str) -> Content:
    if statistic == "horizon" and performance.has(statistic):
        return facts.labels.when(float(performance[statistic].value))
    return interval(performance, statistic)


def lacks_a_curve(risk_groups: Iterable[Panel]) -> bool:
    """Whether some group had too few events for its curve to leave the origin."""
    return any(each.mark == "line" and len(each.x) < 2 for panel in risk_groups for each in panel.series)
