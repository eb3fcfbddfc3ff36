"""Each arm's survival beyond follow-up: the fits compared, their predictions, and their curves."""

from collections.abc import Iterator

from survreport.render.document import Blocks, Paragraph, Row, Section, Text, figure, group, joined, row, table
from survreport.render.drawing.panels import draw_panels
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.render.pieces.figures import in_parts
from survreport.render.pieces.phrases import by_level, interval, known, named
from survreport.render.words import words

MOST_TIMES_ABREAST, MOST_PANELS, PANEL_HEIGHT = 3, 6, 125


def extrapolation(facts: Facts) -> Blocks:
    if blocks := list(extrapolated(facts)):
        yield Section("extrapolation", facts.wording("extrapolation")("title"), blocks)


def extrapolated(facts: Facts) -> Blocks:
    if not (asked := facts.study.extrapolation) or not (arms := by_level(facts.find("extrapolation", "aic"))):
        return
    say = facts.wording("extrapolation")
    summaries = [each for fits in arms.values() for each in _summary(facts, fits)]
    yield Paragraph(say("opening", asked.horizon, facts.get("summary")["max_time"], bool(facts.study.strata)))
    yield Paragraph(joined([*summaries, say("caution")]))
    rows = [
        each
        for arm, fits in arms.items()
        for each in (group(facts.labels.level(facts.focus, arm)), *_fits(facts, fits))
    ]
    note = say("note", is_robust=facts.design.clustered or bool(facts.study.frailty))
    yield table("extrapolation", say("caption", asked.horizon), say.each("columns"), rows, note)
    times = list(dict.fromkeys(each.key.at for each in facts.find("extrapolation", "survival")))
    for name, caption, part in in_parts(
        facts, "table", "extrapolated", say("survival_caption"), times, MOST_TIMES_ABREAST
    ):
        rows = []
        for arm, fits in arms.items():
            rows.append(group(facts.labels.level(facts.focus, arm)))
            for fit in fits:
                cells = (interval(facts.get(*fit.key._replace(at=time)), "survival") for time in part)
                rows.append(row(facts.labels.role(fit.key.model_name), *cells, style="indent"))
        yield table(name, caption, [say("model"), *(say("at", time) for time in part)], rows)
    for kind in ("survival", "hazard"):
        panels, caption = facts.panels(f"extrapolated_{kind}"), say(f"{kind}_figure")
        for name, own_caption, shown in in_parts(facts, "figure", f"extrapolated-{kind}", caption, panels, MOST_PANELS):
            yield figure(name, draw_panels(facts.labels, shown, 2, PANEL_HEIGHT), own_caption, say("alt", kind))


def _summary(facts: Facts, fits: list[Record]) -> Iterator[Text]:
    means = sorted((fit["rmst"] for fit in fits if fit.has("rmst")), key=lambda mean: mean.value)
    if means:
        best = next(fit for fit in fits if fit.has("lowest_aic") and fit["lowest_aic"])
        arm, name = named(facts.labels, facts.focus, best.key.code), words()["distributions"][best.key.model_name]
        yield facts.wording("extrapolation")("summary", arm, name, best["rmst"], means[0], means[-1])


def _fits(facts: Facts, fits: list[Record]) -> Iterator[Row]:
    say = facts.wording("extrapolation")
    for fit in fits:
        criteria = (
            say("criterion", fit[name], bool(fit[f"lowest_{name}"])) if fit.has(name) else known(fit, name)
            for name in ("aic", "bic")
        )
        cells = [known(fit, "parameters"), known(fit, "loglik"), *criteria, interval(fit, "rmst")]
        yield row(facts.labels.role(fit.key.model_name), *cells, style="indent")
