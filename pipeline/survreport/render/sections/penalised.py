"""A penalised model: how its penalty was chosen, what it kept, and its coefficients."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from survreport.render.document import Blocks, Content, Paragraph, Row, Table, joined, row, table
from survreport.render.facts import Facts
from survreport.render.numbers import plain
from survreport.render.pieces.figures import panels
from survreport.render.pieces.phrases import cell, listing, term_contrast
from survreport.render.words import words
from survreport.results import Key, Panel
from survreport.study.terms import Term, parse_term

MOST_TABULATED, MOST_NEAR_MISSES = 25, 5
# A variable that the model lacks is named if this share of the resamples kept it.
NEAR_MISS = 0.25


def by_size(facts: Facts) -> list[Term]:
    """The terms that add most to any cause's score come first."""
    records = facts.find("penalised", "size")
    sized = sorted(records, key=lambda each: -float(each["size"].value) if each.has("size") else 0)
    return list(dict.fromkeys(each.key.term for each in sized))


def penalised_steps(facts: Facts) -> Blocks:
    say, study, penalty = facts.wording("penalised"), facts.study, facts.get("penalty", "final")
    method, mix = words()["penalties"][study.selection_method], plain(study.mix)
    sentences = [
        say("method", method, penalty, mix if study.selection.method == "elastic-net" else "", selects=bool(study.mix)),
        say("unpenalised", [*study.forced, *study.products]) if study.forced or study.products else "",
        say("given", penalty) if study.selection.penalty else say("cross_validated", penalty, bool(study.cluster)),
        *(say("of_cause", facts.labels.model(each.key.model), each) for each in facts.find("penalty")[1:]),
    ]
    yield Paragraph(joined(sentences))
    drawn = [_with_labels(facts, panel) for panel in facts.panels("penalty")]
    yield from panels(facts, "path", drawn[:1], say("path_caption"), say("path_alt"))
    yield from panels(facts, "cross-validation", drawn[1:], say("deviance_caption"), say("deviance_alt"))
    if (stability := facts.get("stability")).has("same_share"):
        kept = set(facts.terms)
        others = [each for each in facts.find("stability", "share") if each.key.term not in kept]
        missed = sorted(
            (each for each in others if float(each.values["share"]) >= NEAR_MISS),
            key=lambda each: -float(each.values["share"]),
        )
        named = listing([say("with_share", each) for each in missed[:MOST_NEAR_MISSES]])
        yield Paragraph(say("stability", stability, not study.selection.penalty, named, bool(kept)))


def _with_labels(facts: Facts, panel: Panel) -> Panel:
    lines = (replace(each, role=each.role and facts.labels.term(parse_term(each.role))) for each in panel.series)
    return replace(panel, series=tuple(lines))


def penalised_model(facts: Facts) -> Blocks:
    say, ranked = facts.wording("penalised"), by_size(facts)
    together = facts.competing and facts.study.type == "prediction"
    yield Paragraph(say("model", f"{len(ranked):,}", facts.get("penalty", "final"), facts.study.strata, together))
    if ranked:
        yield coefficient_table(facts, "estimates", ranked[:MOST_TABULATED])


def coefficient_table(facts: Facts, name: str, terms: Sequence[Term]) -> Table:
    say, resampled = facts.wording("penalised"), bool(facts.find("stability", "share"))
    causes = [each.key.model for each in facts.find("penalty")]
    variable, ratio, size, share = say.each("columns")
    headings: list[Content] = [variable, ratio, size]
    if len(causes) > 1:
        headings = [variable, *(say("ratio_of", cause) for cause in facts.description.causes)]
    rows = [each for term in terms for each in _rows(facts, term, resampled)]
    caption = say("caption", len(terms) if len(terms) < len(facts.terms) else 0)
    return table(name, caption, headings + [share] * resampled, rows, say("note", with_size=len(causes) == 1))


def _rows(facts: Facts, term: Term, resampled: bool) -> Iterator[Row]:
    causes = [each.key.model for each in facts.find("penalty")]
    for position, column in enumerate(facts.find("penalised", "coef", model="final", term=term)):
        records = [facts.get(*column.key._replace(model=cause)) for cause in causes]
        cells: list[Content] = [cell(record, "hr") for record in records]
        # A factor's size and share stand once, on its first line.
        if len(causes) == 1:
            cells.append("" if position else cell(facts.get("penalised", "final", term), "size"))
        if resampled:
            cells.append("" if position else cell(facts.get("stability", term=term), "share"))
        yield row(_name(facts, column.key), *cells)


def _name(facts: Facts, key: Key) -> str:
    """A level is set against the first that the model's rows have, which is the one without a coefficient."""
    variable = facts.description.variables.get(key.term) if isinstance(key.term, str) else None
    if not (variable and variable.is_factor):
        return term_contrast(facts.labels, key)
    reference = next(code for code in variable.levels if not facts.get(*key._replace(level=code)))
    levels = {"level": variable.levels[key.code], "reference": variable.levels[reference]}
    return f"{variable.label}: {facts.labels.phrase('contrasts', 'levels', **levels)}"
