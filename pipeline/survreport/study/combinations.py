"""What combines with what. Each refusal gives its reason and the nearest sound choice."""

from collections.abc import Iterator

from survreport.study.document import Fault, Place
from survreport.study.models import Study

_LANDMARK = "Set `outcome.landmark`, which gives each subject one row."
# Why each of these cannot take several rows for a subject.
_ONE_ROW_EACH = {
    "prediction": "a prediction may use only what is known at its start",
    "propensity": "a propensity score is for an exposure and confounders that are fixed in time",
    "imputation": "imputation would give one subject different values in different rows",
}
_PARAMETRIC = "Use `model: cox`; the parametric fits are then reported beside it."
UNSOUND: dict[tuple[str, str], str] = {
    ("frailty", "cluster"): "both allow for the same dependence. Keep `cluster` for a population's ratio, "
    "or `frailty` for the ratio within a group.",
    ("frailty", "recurrent"): "recurrent events are already clustered by subject. Remove `recurrent` and name the "
    "subject under `frailty`, or remove `frailty`.",
    ("frailty", "parametric"): f"frailty is added to a Cox model. {_PARAMETRIC}",
    ("frailty", "prediction"): "a new subject's frailty is unknown. Use `cluster`.",
    (
        "strata",
        "parametric",
    ): "a parametric model has one baseline. Make the variable a covariate, or use `model: cox`.",
    ("frailty", "weights"): "a frailty model needs weights for the groups and within them. Use `cluster`.",
    ("cluster", "survey"): "a survey has its own clusters. Name the column under `survey.cluster`.",
    ("multistate", "recurrent"): "an event cannot both recur and end in a final state. Give each recurrence a state.",
    ("multistate", "prediction"): "a prediction is for one event. Use `competing` for what prevents it.",
    (
        "multistate",
        "landmark",
    ): "a landmark leaves one row for each subject. Make the state at the landmark a variable.",
    ("multistate", "parametric"): f"each transition has a Cox model. {_PARAMETRIC}",
    ("multistate", "propensity"): "scores are for one row for each subject. Use `competing`, or adjust by regression.",
    ("multistate", "imputation"): "it needs one row for each subject. Use `competing`, or remove `imputation`.",
    ("recurrent", "prediction"): "a prediction is for one event. Keep each subject's first.",
    ("recurrent", "landmark"): "a landmark leaves one row for each subject. Remove `recurrent` and keep first events.",
    ("recurrent", "propensity"): "scores are for one row for each subject. Keep first events, or adjust by regression.",
    ("recurrent", "imputation"): "it needs one row for each subject. Keep first events, or remove `imputation`.",
    ("recurrent", "competing"): "cumulative incidence is of first events. Keep those, or list the competing codes "
    "under `censored` for the rate among those still followed.",
    ("first_of", "recurrent"): "a composite ends at its first event. Give each event a row, with `time` and `status`.",
    ("first_of", "multistate"): "a composite ends at its first event. Give each move a row, with `time` and `status`.",
    ("penalised", "parametric"): "the penalty is on Cox's partial likelihood. Use `model: cox`.",
    ("penalised", "frailty"): "a frailty model has no penalty. Use `cluster`.",
    ("penalised", "multistate"): "each transition would need a penalty of its own. Use `competing`, for one event.",
    ("penalised", "imputation"): "each completed data set would keep other variables, and Rubin's rules need standard "
    "errors. Leave out the candidates with most gaps.",
    ("published", "parametric"): "a published model brings its own family. Remove `model`.",
    ("published", "imputation"): "a model is validated on the subjects whom it can score. Remove `imputation`.",
    **{("updates", other): f"{reason}. {_LANDMARK}" for other, reason in _ONE_ROW_EACH.items()},
}


def features(study: Study) -> dict[str, Place]:
    """What the study asks for, each with the key that asks."""
    outcome = study.outcome
    asked: dict[str, tuple[object, Place]] = {
        "prediction": (study.type == "prediction", ("type",)),
        "parametric": (study.family.parametric, ("model",)),
        "penalised": (study.penalised, ("selection", "method")),
        "published": (study.published, ("published",)),
        "competing": (outcome.rivals, ("outcome", "first_of" if outcome.first_of else "competing")),
        "recurrent": (outcome.recurrent, ("outcome", "recurrent")),
        "first_of": (outcome.first_of, ("outcome", "first_of")),
        "landmark": (outcome.landmark, ("outcome", "landmark")),
        "updates": (study.data.updates and not outcome.landmark, ("data", "updates")),
    }
    for key in ("strata", "cluster", "frailty", "multistate", "propensity", "imputation", "weights", "survey"):
        asked[key] = getattr(study, key), (key,)
    return {feature: place for feature, (is_asked, place) in asked.items() if is_asked}


def unsound_combinations(study: Study) -> Iterator[Fault]:
    asked = features(study)
    for (first, second), reason in UNSOUND.items():
        if first in asked and second in asked:
            other = f"`model: {study.model}`" if second == "parametric" else f"`{second}`"
            yield asked[first], f"this does not combine with {other}: {reason}"
    if {"prediction", "parametric", "competing"} <= set(asked):
        yield ("model",), "with competing events, risks combine a Cox model of each cause. Use `model: cox`."
    if study.outcome.recurrent and not (study.id_column and (study.outcome.entry or study.data.updates)):
        yield asked["recurrent"], "this needs `data.id`, and (start, stop] rows from `outcome.entry` or `data.updates`."
    if study.propensity and study.exposure:
        exposure = study.variables[study.exposure]
        if (exposure.intervals or len(exposure.declared_levels)) != 2:
            yield ("propensity",), "the exposure must have two levels. Choose two with `keep`, or give it one `cut`."
        if not study.others:
            yield ("propensity",), "the score is made from confounders, and there are none. List some."
    if study.survey and not study.weights:
        yield ("survey",), "a survey needs its sampling weights. Name their column under `weights`."
    if study.weights and "matching" in study.propensity:
        yield (
            ("propensity",),
            "matched subjects no longer stand for the population that `weights` gives. Use `overlap`.",
        )
    if study.imputation and study.validation.leave_out:
        yield (
            ("validation", "leave_out"),
            "values that were imputed from a centre's own outcomes would flatter the model there. Use `validation.by`, "
            "or remove `imputation`.",
        )
    if study.imputation and not set(study.modelled) - {study.focus}:
        yield ("imputation",), "there is no covariate to impute. List some, or remove this."


def needs_one_row_each(study: Study) -> list[str]:
    """Why this study cannot take several rows for a subject; empty if it can."""
    reasons = [reason for feature, reason in _ONE_ROW_EACH.items() if feature in features(study)]
    if study.competing_codes and study.patterns:
        reasons.append("a pattern's risk under competing events is for values that are fixed in time")
    return [f"{reason}. {_LANDMARK}" for reason in reasons]
