"""The methods that have changed since a run was stored, so that `reproduce` can say why its numbers differ."""

from dataclasses import dataclass

from survreport.results import Results

_DESCRIPTIVE = ("baseline", "summary", "censoring", "life_table", "at_risk", "log_log", "predictor", "risk_group")
_CURVES = ("km", "cif", "competing_cif", "mean_count", "rmst", "rmtl", "occupation", "group_test")
_MODELS = (
    *("cox", "aft", "effect", "confounding", "selection", "stability", "modifier", "interaction", "trend", "shape"),
    *("parametric", "cause_specific", "fine_gray", "transition_", "imput", "second_fit", "knot", "across_quartiles"),
    "sample_size",
)
_CHECKS = (
    *("ph_test", "transition_ph_test", "functional_form", "residuals", "influence", "overall_fit", "log_log"),
    *("time_interaction", "time_split", "time_steps", "competing_test", "subgroup", "frailty"),
)
_RISKS = (
    *("standardised", "prediction", "equation", "nomogram", "performance", "calibration", "net_benefit"),
    *("risk_group", "validation", "shrinkage", "riley"),
)
_FITTED = (*_MODELS, *_CHECKS, *_RISKS, "propensity", "balance", "overlap")
_ALL_EVENTS = (*_DESCRIPTIVE, *_CURVES, *_FITTED)


@dataclass(frozen=True)
class ChangedMethod:
    """It changed with the format `since`, and moves the rows of results.csv whose analysis starts as one of `rows`.

    If it `needs` any traits of a run, one of them must be there. If it `withdraws`, it only takes numbers away.
    """

    name: str
    rows: tuple[str, ...]
    needs: tuple[str, ...] = ()
    withdraws: bool = False
    since: int = 2

    def explains(self, analysis: str, is_withdrawn: bool) -> bool:
        return analysis.startswith(self.rows) and (is_withdrawn or not self.withdraws)


# A difference is put down to the first that explains it.
CHANGED_METHODS = (
    ChangedMethod("what rests on fewer than five subjects is not saved", (*_DESCRIPTIVE, *_CURVES), withdraws=True),
    ChangedMethod("a variable's range is rounded outwards", ("quartile_group", "predictor")),
    ChangedMethod("imputation is the analysis, and agrees with its model", (*_FITTED, "complete"), ("imputation",)),
    ChangedMethod("spline knots are those of rms", _FITTED, ("other_knots",)),
    ChangedMethod("a fit reaches its maximum past a stray value", _FITTED, ("not_converged",)),
    ChangedMethod("confounders are restored until the model agrees with the full one", _FITTED, ("restored",)),
    ChangedMethod("each resample of the selection restores confounders too", ("stability",), ("confounding",)),
    ChangedMethod("repeated events under `cluster` or `frailty` are recurrent", _ALL_EVENTS, ("now_recurrent",)),
    ChangedMethod("clusters and frailty reach every interval and test", (*_FITTED, *_CURVES), ("clusters", "frailty")),
    ChangedMethod("checks share a level of their own", _CHECKS),
    ChangedMethod("subgroup tests share one level", ("interaction",), ("subgroup",)),
    ChangedMethod("absolute risks combine the cause-specific models", _RISKS, ("competing",)),
    ChangedMethod("the Fine-Gray model has a censoring curve for each group", ("fine_gray",)),
    ChangedMethod("Gray's test allows for strata", ("group_test",), ("competing",)),
    ChangedMethod("standardised risks allow for the sampling of covariates and for delayed entry", ("standardised",)),
    ChangedMethod("propensity scores include the strata", ("propensity", "balance", "overlap"), ("strata",)),
    ChangedMethod("a difference is not estimable where a curve has reached zero", ("km_diff", "cif_diff", "rm")),
    ChangedMethod("a nomogram and the risk groups have rounded limits", ("nomogram", "risk_group")),
)


def changed_since(format: int, then: Results, now: Results) -> list[ChangedMethod]:
    """Those that bear on a run of this format, whose results were `then` and are `now`."""
    traits = {
        *then.design.features,
        *(finding.check for finding in then.findings),
        *(record.key.analysis for record in then.numbers),
        *("restored" for record in now.numbers if record.values.get("restored")),
    }
    if any(key.analysis == "knot" and now.by_key.get(key) != values for key, values in then.by_key.items()):
        traits.add("other_knots")
    if now.design.recurrent and not then.design.recurrent:
        traits.add("now_recurrent")
    return [
        method
        for method in CHANGED_METHODS
        if format < method.since and (not method.needs or not traits.isdisjoint(method.needs))
    ]
