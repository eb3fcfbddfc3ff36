"""A prediction study's model against each one under `compare`."""

from collections.abc import Iterator, Sequence

from survreport.render.document import Blocks, Content, Heading, Paragraph, Row, Text, group, joined, row, table
from survreport.render.facts import Facts
from survreport.render.pieces.phrases import interval
from survreport.render.pieces.validation import every_measure, last_time_validated, report_times
from survreport.render.words import words
from survreport.results import Step

DIFFERENCES = ("auc", "uno", "brier")


def comparison(facts: Facts, kinds: Sequence[str]) -> Blocks:
    say, names = facts.wording("prediction_comparison"), list(facts.study.compare)
    if not names:
        return
    yield Heading("compared", say("heading", len(names)))
    for name in names:
        yield Paragraph(joined(_account(facts, name, kinds[-1])))
    if rows := list(_difference_rows(facts, names)):
        caption = say("caption", facts.wording("prediction")(f"in_{kinds[-1]}"))
        yield table(
            "comparison", caption, [say("measure"), *(say("against", name) for name in names)], rows, say("note")
        )
    headings: list[Content] = [say("measure"), *(words()["estimate_kinds"][kind] for kind in kinds)]
    for number, name in enumerate(names, 1):
        if facts.get("performance", Step("apparent", name)):
            rows = every_measure(facts, [Step(kind, name) for kind in kinds])
            yield table(f"performance-{number + 1}", say("performance_caption", name), headings, rows)


def against(facts: Facts, name: str, kind: str) -> Text:
    """The difference in AUC at the last time that was validated, if there is one."""
    found = facts.get("comparison", name, at=last_time_validated(facts))
    if not found.has("auc_difference"):
        return Text()
    where = facts.wording("prediction")(f"in_{kind}")
    return facts.wording("prediction_comparison")("auc", name, found, found.side(0, "auc_difference_"), where)


def _account(facts: Facts, name: str, kind: str) -> Iterator[Text]:
    say, terms = facts.wording("prediction_comparison"), facts.models[Step("compared", name)].terms
    yield say("holds", name, terms, facts.study.penalised or facts.selects)
    if not facts.get("performance", Step("apparent", name)):
        yield say("not_fitted")
    if (test := facts.get("comparison", name)).has("p"):
        yield say("nested", test, larger=len(terms) > len(facts.terms), selected=facts.selects)
    yield against(facts, name, kind)


def _difference_rows(facts: Facts, names: Sequence[str]) -> Iterator[Row]:
    for time in report_times(facts):
        if any(records := [facts.get("comparison", name, at=time) for name in names]):
            yield group(facts.wording("prediction")("at", time))
            for measure in DIFFERENCES:
                cells = (interval(record, f"{measure}_difference") for record in records)
                yield row(facts.labels.phrase("performance_measures", measure), *cells, style="indent")
