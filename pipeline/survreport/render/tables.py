"""results.csv, and the report's tables as CSV."""

import csv
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from survreport.render import economic_model
from survreport.render.numbers import Formatter, reason
from survreport.results import NotEstimable, Results, TextKey
from survreport.study.plan import PRIMARY

COLUMNS = (*TextKey._fields, "statistic", "value", "display", "note")
FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
# A signed number, or a grade such as `+` or `+/-`, computes nothing.
HARMLESS = re.compile(r"[+-](\d[\d,]*\.?\d*|\.\d+)([eE][+-]?\d+)?%?|[+\-/]+")


def write_all_results(analyses: Mapping[str, Results], folder: Path) -> None:
    """results.csv has the primary analysis and each other's answer. All of another is in analyses/NAME/results.csv."""
    rows = [COLUMNS, *result_rows(analyses[PRIMARY])]
    for name, results in analyses.items():
        if name != PRIMARY:
            own = list(result_rows(results))
            (folder / "analyses" / name).mkdir(parents=True)
            write_csv([COLUMNS, *own], folder / "analyses" / name / "results.csv")
            rows += [(analysis, name, *rest) for analysis, _, *rest in own if analysis == "answer"]
    write_csv(rows, folder / "results.csv")
    for name, results in analyses.items():
        if parameters := list(economic_model.parameter_rows(results)):
            own_folder = folder if name == PRIMARY else folder / "analyses" / name
            write_csv([economic_model.COLUMNS, *parameters], own_folder / "extrapolation.csv")


def result_rows(results: Results) -> Iterable[tuple[str, ...]]:
    formatter = Formatter(results)
    for record in results.numbers:
        text = record.key.as_text(results.description)
        for statistic, value in record.values.items():
            exact = "" if isinstance(value, NotEstimable) else repr(value).removesuffix(".0")
            yield *text, statistic, exact, formatter.display(record.key, statistic, record.values), reason(value)


def write_csv(rows: Iterable[Iterable[str]], path: Path, encoding: str = "utf-8") -> None:
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file).writerows(map(as_text, row) for row in rows)


def as_text(cell: str) -> str:
    """The cell, with an apostrophe before it if a spreadsheet would take it for a formula."""
    return f"'{cell}" if FORMULA.match(cell) and not HARMLESS.fullmatch(cell) else cell
