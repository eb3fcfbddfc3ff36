"""What page one promises, and whether one study's results broke each promise."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from prediction import false_difference, far_from_chance, measure_missed, passes_for_a_predictor
from worlds import REPORT_TIME, World

from survreport.results import Key, Transition
from survreport.stages.context import Analysis
from survreport.study.terms import Product


@dataclass(frozen=True)
class Promise:
    heading: str
    # The share of studies in which it may be broken.
    limit: float
    is_broken: Callable[[World, Analysis], bool]


def misses(analysis: Analysis, key: Key, truth: float, prefix: str = "") -> bool:
    """An interval that is not there counts as a miss."""
    lower, upper = (analysis.values(key).get(f"{prefix}{side}") for side in ("lower", "upper"))
    return not (isinstance(lower, float) and isinstance(upper, float) and lower <= truth <= upper)


def _false_claim(world: World, analysis: Analysis) -> bool:
    return bool(analysis.answer.associated) or any(lead.claim for lead in analysis.answer.leads)


def _false_subgroup(world: World, analysis: Analysis) -> bool:
    differs = any(finding.check == "subgroup_differs" for finding in analysis.findings)
    return differs or any(
        values["significant"] for key, values in analysis.numbers.items() if key.analysis == "modification"
    )


def _ratio(world: World, analysis: Analysis) -> bool:
    return misses(analysis, Key("answer", "", "a", "1"), world.ratio**analysis.design.family.form.direction)


def _risk(world: World, analysis: Analysis) -> bool:
    return misses(analysis, Key("answer_risk", "", "a", "0", REPORT_TIME), world.true_risks["unexposed"])


def _difference(world: World, analysis: Analysis) -> bool:
    truth = world.true_risks["exposed"] - world.true_risks["unexposed"]
    return misses(analysis, Key("answer_risk", "", "a", "1", REPORT_TIME), truth, "difference_")


def _weighting(world: World, analysis: Analysis) -> bool:
    """Only where there is no effect is the marginal ratio the conditional one."""
    assert world.ratio == 1
    return misses(analysis, Key("propensity", "weighting", "a", "1"), 1)


def _transition(world: World, analysis: Analysis) -> bool:
    return misses(analysis, Key("transition_model", Transition(1), "a", "1"), world.ratio)


def _calibration(world: World, analysis: Analysis) -> bool:
    key = Key("performance", "external", at=REPORT_TIME)
    expected = analysis.values(key).get("expected_risk")
    truth = world.true_risks["as_is"] / expected if isinstance(expected, float) else math.nan
    return misses(analysis, key, truth, "oe_ratio_")


def _product(world: World, analysis: Analysis) -> bool:
    return misses(analysis, Key("cox", "final", Product("a", "x0"), Product("1", "")), math.exp(world.product))


def _square(world: World, analysis: Analysis) -> bool:
    return misses(analysis, Key("cox", "final", "x0", "quadratic"), math.exp(world.square))


def _curve(world: World, analysis: Analysis) -> bool:
    """At the upper quartile of x0, against its median."""
    median, upper = (analysis.values(Key("shape", "final", "x0"))[name] for name in ("q50", "q75"))
    truth = world.on_hazard * (upper - median) + world.square * (upper**2 - median**2)
    return misses(analysis, Key("cox_typical", "final", "x0", "q75"), math.exp(truth))


def _false_bend(world: World, analysis: Analysis) -> bool:
    return bool(analysis.values(Key("shape", "final", "x0"))["significant"])


def _extrapolation(world: World, analysis: Analysis) -> bool:
    """By the most flexible family, of which a constant hazard is a case."""
    horizon = world.keys["extrapolation"]["horizon"]
    truth = (1 - world.true_risks["unexposed"]) ** (horizon / REPORT_TIME)
    return misses(analysis, Key("extrapolation", "gengamma", "a", "0", horizon), truth)


PROMISES = {
    "claim": Promise("False claim", 0.05, _false_claim),
    "met": Promise(
        "false success, one-sided", 0.025, lambda world, analysis: any(each.met for each in analysis.answer.leads)
    ),
    "extrapolation": Promise("extrapolated survival", 0.05, _extrapolation),
    "ratio": Promise("Ratio", 0.05, _ratio),
    "risk": Promise("Risk", 0.05, _risk),
    "difference": Promise("Difference", 0.05, _difference),
    "quiet": Promise("False alarm", 0.10, lambda world, analysis: bool(analysis.answer.failed_checks)),
    "alarm": Promise("missed departure", 0.10, lambda world, analysis: not analysis.answer.failed_checks),
    "subgroup": Promise("false subgroup", 0.05, _false_subgroup),
    "weighting": Promise("weighted ratio", 0.05, _weighting),
    "product": Promise("interaction’s ratio", 0.05, _product),
    "square": Promise("square’s ratio", 0.05, _square),
    "curve": Promise("spline’s ratio", 0.05, _curve),
    "bend": Promise("false curvature", 0.05, _false_bend),
    "transition": Promise("transition’s ratio", 0.05, _transition),
    "calibration": Promise("observed / expected", 0.05, _calibration),
    "auc": Promise("AUC", 0.05, measure_missed("auc")),
    "uno": Promise("Uno’s C", 0.05, measure_missed("uno")),
    "brier": Promise("Brier score", 0.05, measure_missed("brier")),
    "scaled": Promise("scaled Brier score", 0.05, measure_missed("scaled_brier")),
    "ici": Promise("ICI", 0.05, measure_missed("ici")),
    "better": Promise("false difference in AUC", 0.05, false_difference),
    "chance": Promise("corrected C over 0.08 from a half", 0.05, far_from_chance),
    "predicts": Promise("noise taken to predict", 0.05, passes_for_a_predictor),
}
