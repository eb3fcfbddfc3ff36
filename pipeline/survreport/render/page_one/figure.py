"""Page one's figure."""

from survreport.render.document import Blocks, Figure, figure
from survreport.render.drawing.panels import draw_panels
from survreport.render.facts import Facts
from survreport.render.page_one.analyses import MOST_BESIDE_THE_FIGURE, lines_on_page_one
from survreport.render.pieces.curves import observed_curves, standardised_curves
from survreport.render.pieces.dose_response import dose_response_figure
from survreport.render.pieces.ratios import model_forest
from survreport.render.pieces.validation import lacks_a_curve

# In points: alone under a short answer, under a long one, and under a forest plot or beside another panel.
TALL, MEDIUM, SHORT = 165, 120, 115
# Under a table of endpoints.
SHORTEST = 90


def main_figure(facts: Facts) -> Blocks:
    if has_room_for_the_figure(facts):
        yield from figures_of(facts)


def has_room_for_the_figure(facts: Facts) -> bool:
    return lines_on_page_one(facts) <= MOST_BESIDE_THE_FIGURE


def figures_of(facts: Facts) -> Blocks:
    found, say = facts.answer, facts.wording("answer")
    is_long = len(facts.groups) > 2 or facts.competing or facts.is_average or found.modifiers
    height = MEDIUM if is_long or len(found.failed_checks) > 2 else TALL
    height = SHORTEST if facts.shares_page_one else height
    if found.figure == "calibration":
        yield _calibration(facts)
    elif found.figure == "forest":
        caption = say("forest_caption", only_leading=facts.leading != facts.ranked)
        yield from model_forest(facts, "main", facts.leading, caption, found.model)
        if facts.curves_on_page_one:
            yield observed_curves(facts, "curves", height=SHORT)
    elif found.figure == "dose_response":
        yield dose_response_figure(facts, "main", height)
    elif found.figure == "standardised":
        yield standardised_curves(facts, "main", height)
    else:
        yield observed_curves(facts, "main", brief=not facts.curves_on_page_one, height=height)


def _calibration(facts: Facts) -> Figure:
    say, calibration = facts.wording("prediction_answer"), facts.figures["calibration"].panels[-1]
    groups = facts.figures["risk_groups"].panels if "risk_groups" in facts.figures else ()
    beside = [panel for panel in groups if panel.role == calibration.role]
    corrected = calibration.role == "development" and bool(facts.get("performance", "corrected"))
    data = facts.labels.role(calibration.role).lower()
    caption = say("figure_caption", calibration.at, data, bool(beside), corrected, lacks_a_curve(beside))
    return figure("main", draw_panels(facts.labels, [calibration, *beside], height=SHORT), caption, say("figure_alt"))
