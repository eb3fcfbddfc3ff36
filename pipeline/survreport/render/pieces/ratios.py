"""A model's ratios: in a sentence, side by side with other models' in a table, or as a forest plot."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from survreport.render.document import Content, Figure, Row, Table, Text, figure, group, joined, row, table, text
from survreport.render.drawing.forest import Row as ForestRow
from survreport.render.drawing.forest import draw_forest
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.render.pieces.figures import numbered
from survreport.render.pieces.phrases import capital, events, is_reference, named, ratio_cell
from survreport.results import ModelName
from survreport.study.terms import Level, Term

MOST_IN_A_SENTENCE = 3
# A forest plot breaks after this many rows at its next variable, or within one at the larger number.
FOREST_ROWS, MOST_FOREST_ROWS, LEAST_CARRIED_OVER = 26, 40, 6


@dataclass(frozen=True)
class Column:
    """One model's ratios. `counts` holds its events and subjects."""

    heading: Content
    analysis: str
    model: ModelName
    statistic: str
    counts: Record
    with_p: bool = False
    # The fraction of missing information.
    with_information: bool = False


@dataclass(frozen=True)
class Line:
    """A line of a table or plot of ratios. Without a `level` it is the heading of those that follow."""

    label: str
    term: Term
    level: Level | None
    indent: bool = False


def model_column(facts: Facts, heading: Content, model: ModelName, with_p: bool = False) -> Column:
    """One of the strategy's own models."""
    return Column(heading, facts.fit, model, facts.ratio, facts.get(facts.fit, model), with_p)


def comparison(facts: Facts, record: Record) -> str:
    """The treatment's or exposure's comparison, and the modifier's value at which it holds."""
    contrast = facts.labels.contrast(facts.focus, record.key.level)
    return f"{contrast}; {facts.labels.when(record.key.at)}" if record.key.at != "" else contrast


def _within_sentence(facts: Facts, record: Record) -> Content:
    if record.key.level not in facts.groups or record.key.at != "":
        return comparison(facts, record)
    codes = record.key.code, facts.labels.reference(facts.focus)
    return facts.wording("ratios")("against", *(named(facts.labels, facts.focus, code) for code in codes))


def most_changed(facts: Facts, before: Sequence[Record], analysis: str, model: ModelName) -> Record | None:
    """Only a variable's largest change is recorded. This finds which of the exposure's comparisons it belongs to."""

    def change(record: Record) -> float:
        after = facts.get(*record.key._replace(analysis=analysis, model=model))
        if not (record.has(facts.ratio) and after.has(facts.ratio) and record[facts.ratio]):
            return -1.0
        return abs(float(after[facts.ratio].value) / float(record[facts.ratio].value) - 1)

    return max(before, key=change, default=None)


def estimates(facts: Facts, records: Sequence[Record], statistic: str = "") -> Text:
    """A few ratios of the treatment or exposure within a sentence, or the range of many."""
    say, statistic = facts.wording("ratios"), statistic or facts.ratio
    if len(records) > MOST_IN_A_SENTENCE:
        ratios = sorted((each[statistic] for each in records if each.has(statistic)), key=lambda ratio: ratio.value)
        return say("ratio_range", lowest=ratios[0], highest=ratios[-1]) if ratios else say("no_range")
    if len(records) == 1:
        return say("one", records[0], statistic, step="" if facts.groups else comparison(facts, records[0]))
    return say("several", [(each, _within_sentence(facts, each)) for each in records], statistic)


def side_by_side(
    facts: Facts, name: str, caption: Text, terms: Sequence[Term], columns: Sequence[Column], note: Content = ""
) -> Table:
    say = facts.wording("ratios")
    headings: list[Content] = [say("variable")]
    totals: list[Content] = []
    for column in columns:
        beside: list[Content] = [*["p"] * column.with_p, *[say("missing_information")] * column.with_information]
        headings += [column.heading, *beside]
        totals += [events(column.counts), *[""] * len(beside)]
    model = "adjusted" if facts.trial and len(terms) > 1 else "final"
    rows = [_table_row(facts, line, columns) for line in _lines(facts, terms, model, compact=True)]
    rows.append(row(say("counts"), *totals, style="total"))
    return table(name, caption, headings, rows, joined([note, _interactions_note(facts, terms)]))


def model_forest(
    facts: Facts, name: str, terms: Sequence[Term], caption: Text, model: str = "final"
) -> Iterator[Figure]:
    """The final model's ratios of these terms."""
    rows = [_forest_row(facts, line, model) for line in _lines(facts, terms, "final", compact=False)]
    headings = facts.wording("ratios").each("forest_columns")
    return forest(facts, name, rows, headings, joined([caption, _interactions_note(facts, terms)]), before=1)


def forest(
    facts: Facts,
    name: str,
    rows: Sequence[ForestRow],
    headings: Sequence[Text],
    caption: Text,
    before: int = 0,
    sides: Sequence[Text] = (),
) -> Iterator[Figure]:
    """Any number of rows, in as many figures as they need. See `draw_forest` for `before` and `sides`."""
    say = facts.wording("ratios")
    parts: list[list[ForestRow]] = [[]]
    for position, each in enumerate(rows):
        is_full = len(parts[-1]) >= (MOST_FOREST_ROWS if each.get("indent") else FOREST_ROWS)
        if is_full and len(rows) - position >= LEAST_CARRIED_OVER:
            parts.append([])
        parts[-1].append(each)
    titles, axis = [heading.lines() for heading in headings], str(say("forest_axis"))
    for part, (own_name, own_caption) in zip(parts, numbered(facts, "figure", name, caption), strict=False):
        drawing = draw_forest(facts.labels, part, titles, facts.ratio, axis, before, [str(side) for side in sides])
        yield figure(own_name, drawing, own_caption, say("forest_alt", caption))


def _lines(facts: Facts, terms: Sequence[Term], model: str, compact: bool) -> Iterator[Line]:
    """A curved term is shown by its quartiles against its median. If `compact`, two levels take one line."""
    labels = facts.labels
    for term in terms:
        variable = labels.variables.get(term) if isinstance(term, str) else None
        if variable is None:
            codes = [each.key.level for each in facts.find(facts.fit, model=model, term=term)]
            names = {code: labels.level(term, code) for code in codes}
        elif variable.is_factor:
            names = {code: labels.level(term, code) for code in variable.levels}
        elif variable.spline or variable.degree:
            names = {code: capital(labels.contrast(term, code)) for code in ("q25", "q75")}
        else:
            yield Line(f"{labels.term(term)}, {labels.contrast(term)}", term, "")
            continue
        if compact and variable and len(variable.levels) == 2:
            *_, code = variable.levels
            yield Line(f"{labels.term(term)}: {labels.contrast(term, code)}", term, code)
        else:
            yield Line(labels.with_unit(term), term, None)
            yield from (Line(name, term, code, indent=True) for code, name in names.items())


def _table_row(facts: Facts, line: Line, columns: Sequence[Column]) -> Row:
    if line.level is None:
        return group(line.label, bold=False)
    cells = []
    for column in columns:
        record = _ratio(facts, column, line.term, line.level)
        cells.append(ratio_cell(record, column.statistic))
        if column.with_p:
            cells.append(_p_cell(record))
        if column.with_information:
            cells.append(text(record["missing_information"] if record.has("missing_information") else ""))
    return row(line.label, *cells, style="indent" if line.indent else "")


def _ratio(facts: Facts, column: Column, term: Term, level: Level) -> Record:
    record = facts.ratio_of(column.analysis, column.model, term, level)
    if record or column.analysis == facts.fit or not facts.find(column.analysis, model=column.model, term=term):
        return record
    # Only the strategy's own models record their reference levels.
    own = facts.get(facts.fit, column.model if column.analysis == "imputation" else "final", term, level)
    return own if is_reference(own) else record


def _forest_row(facts: Facts, line: Line, model: str) -> ForestRow:
    if line.level is None:
        return ForestRow(label=line.label, heading=True)
    record = facts.ratio_of(facts.fit, model, line.term, line.level)
    counts = facts.get(facts.fit, "final", line.term, line.level) if line.level else facts.final
    cells = [events(counts), ratio_cell(record, facts.ratio), _p_cell(record)]
    return ForestRow(label=line.label, indent=line.indent, record=record, reference=is_reference(record), cells=cells)


def _p_cell(record: Record) -> Text:
    return text(record["p"] if record.has("p") else "")


def _interactions_note(facts: Facts, terms: Sequence[Term]) -> Text:
    has_products = any(term not in facts.labels.variables for term in terms)
    return facts.wording("ratios")("interactions_note") if has_products else Text()
