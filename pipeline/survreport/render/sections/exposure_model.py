"""An exposure's estimates: under each model, against unmeasured confounding, as absolute risks, and with mediators."""

from collections.abc import Iterator, Sequence

from survreport.render.document import Blocks, Heading, Paragraph, Table, joined, row, table, text
from survreport.render.drawing.forest import Row as ForestRow
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.render.pieces.curves import by_time, standardised_curves, standardised_source
from survreport.render.pieces.phrases import capital, events, interval, known
from survreport.render.pieces.ratios import estimates, forest, model_column, side_by_side
from survreport.render.words import words
from survreport.results import Where


def exposure_model(facts: Facts) -> Blocks:
    say, adjusts = facts.wording("exposure_model"), bool(facts.study.others)
    wanted = {"crude": adjusts, "final": True, "overall": bool(facts.modifiers), "full": facts.selection_mattered}
    shown = [model for model, is_wanted in wanted.items() if is_wanted]
    if facts.effects and adjusts:
        yield Heading("effect", say("heading"))
        yield Paragraph(
            say(
                "each_model",
                facts.selection_mattered,
                facts.modifiers,
                bool(facts.focus_varies),
                few_events=facts.few_events("full"),
            )
        )
        headings = facts.wording("ratios").each("forest_columns")
        yield from forest(facts, "effects", list(_effect_rows(facts, shown)), headings, say("forest_caption"), before=1)
    columns = [model_column(facts, words()["model_names"][model], model, with_p=not adjusts) for model in shown]
    terms = list(dict.fromkeys([*facts.models["full"].terms, *facts.terms]))
    yield side_by_side(facts, "estimates", say("caption"), terms, columns, say("note") if adjusts else "")
    yield from _e_values(facts)
    yield from _standardised(facts)
    yield from _mediators(facts)


def _effect_rows(facts: Facts, models: Sequence[str]) -> Iterator[ForestRow]:
    for code in dict.fromkeys(each.key.level for each in facts.effects):
        yield ForestRow(label=capital(facts.labels.contrast(facts.focus, code)), heading=True)
        for model in models:
            for effect in facts.find("effect", facts.ratio, model=model, level=code):
                label, counts = words()["model_names"][model], facts.get(facts.fit, model)
                if isinstance(at := effect.key.at, Where):
                    label = f"{label}; {facts.labels.when(at)}"
                    counts = facts.get("modifier", "final", at.variable, "", at)
                cells = [events(counts), interval(effect, facts.ratio), known(effect, "p")]
                yield ForestRow(label=label, indent=True, accent=model == "final", record=effect, cells=cells)


def _e_values(facts: Facts) -> Blocks:
    if not (effects := [each for each in facts.find("effect", model="overall") if each.has("e_value")]):
        return
    say = facts.wording("exposure_model")
    by_cox = estimates(facts, facts.find("effect", "hr", model="overall_cox"), "hr")
    sentences = [say("e_value_meaning", modified=bool(facts.modifiers), by_cox=by_cox)]
    for effect in effects:
        excludes_one = effect.has("e_value_limit") and float(effect["e_value_limit"].value) > 1
        sentences.append(say("e_value", facts.labels.contrast(facts.focus, effect.key.level), effect, excludes_one))
    yield Heading("unmeasured", say("e_value_heading"))
    yield Paragraph(joined(sentences))


def _standardised(facts: Facts) -> Blocks:
    source = standardised_source(facts)
    risks = [each for each in facts.find("standardised", model=source) if each.key.time is not None]
    # For a factor alone they would repeat the observed curves.
    if not risks or (facts.groups and len(facts.terms) == 1 and not facts.study.strata):
        return
    say = facts.wording("exposure_model")
    yield Heading("standardised", say("standardised_heading"))
    target = facts.get("standardised")
    early_entrants = target["n"] if target.has("share") and target["share"].value != 1 else None
    yield Paragraph(
        say("standardised", source == "separate", bool(facts.groups), bool(facts.focus_varies), early_entrants)
    )
    yield by_time(facts, "standardised", say("standardised_caption"), risks)
    if means := facts.find("standardised_rmst", model="separate"):
        yield _means(facts, means)
    if facts.main_figure != "standardised" and "standardised" in facts.figures:
        yield standardised_curves(facts, "standardised")


def _means(facts: Facts, means: Sequence[Record]) -> Table:
    """The reference level comes first."""
    say, reference = facts.wording("exposure_model"), words()["joints"]["reference"]
    rows = [
        row(
            facts.labels.level(facts.focus, mean.key.level),
            interval(mean, facts.mean),
            interval(mean, "difference") if position else reference,
        )
        for position, mean in enumerate(means)
    ]
    return table("standardised-means", say("means_caption", means[0].key.at), say.each("means_columns"), rows)


def _mediators(facts: Facts) -> Blocks:
    if "mediated" not in facts.models:
        return
    say, mediation = facts.wording("exposure_model"), facts.get("mediation")
    before, after = (facts.find("effect", facts.ratio, model=model) for model in ("unmediated", "mediated"))
    yield Heading("mediators", say("mediators_heading"))
    yield Paragraph(
        say(
            "mediation",
            mediators=facts.study.mediators,
            fit=facts.get(facts.fit, "mediated"),
            before=estimates(facts, before),
            after=estimates(facts, after),
            change=text(mediation["change"]) if mediation.has("change") else "",
            several=len(after) > 1,
        )
    )
