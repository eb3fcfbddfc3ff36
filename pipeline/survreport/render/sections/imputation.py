"""The pattern of missing values, and the pooled estimates beside those of the complete cases."""

from collections.abc import Iterator

from survreport.render.document import Blocks, Heading, Paragraph, Table, row, table
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.render.pieces.phrases import count_and_share
from survreport.render.pieces.ratios import Column, estimates, model_column, side_by_side


def imputation(facts: Facts) -> Blocks:
    say = facts.wording("imputation")
    for summary in facts.find("imputation", "datasets"):
        yield Heading("imputation", say("heading"))
        if not facts.find("imputed"):
            yield Paragraph(say("nothing_to_learn_from" if summary["incomplete"] else "nothing_missing"))
        elif facts.imputation:
            yield from _as_the_analysis(facts, summary)
        else:
            yield from _as_a_sensitivity_analysis(facts, summary)


def _as_the_analysis(facts: Facts, summary: Record) -> Blocks:
    say, model, complete = facts.wording("imputation"), summary.key.model, facts.get(facts.fit, "complete_cases")
    imputed = [(each.key.term, each) for each in facts.find("imputed")]
    yield Paragraph(say("imputed", imputed, summary, facts.study.auxiliary))
    yield from _patterns(facts)
    if not (terms := facts.models[model].terms):
        return
    ratios = facts.find("effect", facts.ratio, model="complete_cases")
    ratios = ratios or facts.find(facts.fit, facts.ratio, model="complete_cases", term=facts.focus)
    yield Paragraph(say("complete_cases", complete, estimates(facts, ratios)))
    pooled, beside = say.each("columns")
    columns = [
        Column(pooled, facts.fit, model, facts.ratio, summary, with_information=True),
        model_column(facts, beside, "complete_cases"),
    ]
    yield side_by_side(facts, "imputation", say("caption"), terms, columns, say("note"))


def _patterns(facts: Facts) -> Iterator[Table]:
    say, rows = facts.wording("imputation"), []
    for pattern in facts.find("missing_pattern", "share"):
        lacking = [
            each.key.term for each in facts.find("missing_pattern", "lacks", level=pattern.key.level) if each["lacks"]
        ]
        name = say("other_patterns") if pattern.key.level == "other" else say("pattern", lacking)
        rows.append(row(name, count_and_share(pattern, "subjects", "share"), pattern["events"]))
    yield table("missing-patterns", say("patterns_caption"), say.each("patterns_columns"), rows)


def _as_a_sensitivity_analysis(facts: Facts, summary: Record) -> Blocks:
    """In a run of format 1, the complete cases gave the answer."""
    say, model = facts.wording("imputation"), summary.key.model
    pooled = facts.find("effect", facts.ratio, model="imputed") or facts.find(
        "imputation", facts.ratio, term=facts.focus
    )
    imputed = [each.key.term for each in facts.find("imputed")]
    yield Paragraph(say("refitted", imputed, summary, model, pooled=estimates(facts, pooled)))
    after, before = say.each("columns")
    columns = [model_column(facts, before, model), Column(after, "imputation", model, facts.ratio, summary)]
    yield side_by_side(facts, "imputation", say("caption"), facts.models[model].terms, columns)
