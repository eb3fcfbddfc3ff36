"""A prediction model's performance within groups, and in each centre that was left out."""

from collections.abc import Iterator, Sequence

from survreport.render.document import Blocks, Content, Figure, Heading, Paragraph, Row, figure, group, row, table
from survreport.render.drawing.forest import Row as ForestRow
from survreport.render.drawing.forest import draw_forest
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.render.pieces.figures import in_parts
from survreport.render.pieces.phrases import interval
from survreport.render.pieces.ratios import MOST_FOREST_ROWS
from survreport.render.pieces.validation import last_time_validated
from survreport.results import At

# The measures of each forest plot: whether it is of a report time, and where the line of a linear axis stands.
FORESTS = {"concordance": (False, 0.5), "calibration_slope": (False, 1.0), "oe_ratio": (True, None)}


def by_group(facts: Facts, kind: str) -> Blocks:
    if not facts.study.validation.by:
        return
    say, time = facts.wording("prediction_subsets"), last_time_validated(facts)
    where = facts.wording("prediction")(f"in_{kind}")
    yield Heading("by-group", say("groups_heading"))
    yield Paragraph(say("groups", facts.study.validation.by))
    for name, statistics, columns in (
        ("discrimination", [("concordance", ""), ("auc", time), ("brier", time)], "discrimination_columns"),
        ("calibration", [("calibration_slope", ""), ("oe_ratio", time), ("ici", time)], "calibration_columns"),
    ):
        rows = [each for factor in facts.study.validation.by for each in _group_rows(facts, kind, factor, statistics)]
        yield table(f"{name}-by-group", say(f"{name}_caption", where), say.each(columns, time), rows)


def _group_rows(facts: Facts, kind: str, factor: str, statistics: Sequence[tuple[str, At]]) -> Iterator[Row]:
    yield group(facts.labels.with_unit(factor), bold=False)
    # A group that is too small to measure is counted once, whatever the correction.
    for counts in facts.find("performance", "n", model="apparent" if kind == "corrected" else kind, term=factor):
        overall = facts.get(*counts.key._replace(model=kind)) or counts
        cells = (interval(facts.get(*overall.key._replace(at=at)), statistic) for statistic, at in statistics)
        yield row(facts.labels.level(factor, counts.key.level), _counts(facts, counts), *cells, style="indent")


def _counts(facts: Facts, record: Record) -> Content:
    return facts.wording("prediction_subsets")("counts", record)


def by_left_out_centre(facts: Facts) -> Blocks:
    factor = facts.study.validation.leave_out
    if not (factor and (pooled := facts.get("performance", "pooled", factor))):
        return
    say, centres = facts.wording("prediction_subsets"), facts.find("performance", "n", model="left_out")
    reached = [each.key.at for each in facts.find("performance", "oe_ratio", model="pooled") if each.has("oe_ratio")]
    time = reached[-1] if reached else last_time_validated(facts)
    yield Heading("left-out-centres", say("centres_heading", factor))
    yield Paragraph(say("centres", factor, len(centres), pooled, facts.get("performance", "new_centre", factor)))
    for statistic, (is_timed, linear_about) in FORESTS.items():
        yield from _forest(facts, centres, statistic, time if is_timed else "", linear_about)


def _forest(
    facts: Facts, centres: Sequence[Record], statistic: str, at: At, linear_about: float | None
) -> Iterator[Figure]:
    say, factor = facts.wording("prediction_subsets"), centres[0].key.variable
    rows = []
    for centre in centres:
        record = facts.get(*centre.key._replace(at=at))
        cells = [_counts(facts, centre), interval(record, statistic)]
        rows.append(ForestRow(label=facts.labels.level(factor, centre.key.level), record=record, cells=cells))
    for model in ("pooled", "new_centre"):
        if (record := facts.get("performance", model, factor, at=at)).has(statistic):
            cells = ["", interval(record, statistic)]
            rows.append(ForestRow(label=str(say(model)), record=record, cells=cells, accent=True))
    title = facts.labels.phrase("performance_measures", statistic)
    headings = [heading.lines() for heading in say.each("forest_columns")]
    caption = say("forest_caption", title, factor, at)
    for name, own_caption, part in in_parts(facts, "figure", f"centres-{statistic}", caption, rows, MOST_FOREST_ROWS):
        drawing = draw_forest(facts.labels, part, headings, statistic, title, before=1, linear_about=linear_about)
        yield figure(name, drawing, own_caption, caption)
