"""What a release holds beside its report: the list of what was changed, and the numbers behind its curves."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from survreport.render.labels import Labels
from survreport.render.numbers import Formatter
from survreport.render.tables import write_csv
from survreport.render.words import words
from survreport.results import Results
from survreport.results.run import Alteration


def write_release_files(analyses: Mapping[str, Results], alterations: Iterable[Alteration], folder: Path) -> None:
    meanings = words()["alterations"]
    changes = ((each.result, " ".join(each.parts), each.change, meanings[each.change]) for each in alterations)
    write_csv([("result", "parts", "change", "meaning"), *changes], folder / "changes.csv", "utf-8-sig")
    columns = ("analysis", "figure", "panel", "series", "mark", "x_axis", "x", "y_axis", "y", "lower", "upper")
    points = ((name, *point) for name, results in analyses.items() for point in _points(results))
    write_csv([columns, *points], folder / "figure-data.csv", "utf-8-sig")


def _points(results: Results) -> Iterator[tuple[str, ...]]:
    """Times are in the unit that the report shows."""
    labels = Labels(results, Formatter(results))
    for figure in results.figures.values():
        for panel in figure.panels:
            level = labels.level(panel.term, panel.level) if panel.level else ""
            about = (
                panel.term and labels.term(panel.term),
                level,
                labels.role(panel.role),
                panel.at and labels.when(panel.at),
            )
            title, scale = ", ".join(map(str, filter(None, about))), labels.formatter.factor(panel.x)
            for series in panel.series:
                name = labels.level(panel.term, series.level) if series.level else labels.role(series.role)
                for position, (x, y) in enumerate(zip(series.x, series.y, strict=True)):
                    lower, upper = (f"{edge[position]:.4g}" if edge else "" for edge in (series.lower, series.upper))
                    point = panel.x, f"{x * scale:.4g}", panel.y, f"{y:.4g}", lower, upper
                    yield figure.name, title, name, series.mark, *point
