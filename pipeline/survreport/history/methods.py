"""The methods that have changed since a run was stored, so that `reproduce` can say why its numbers differ."""

from dataclasses import dataclass

from survreport.results import Results

EVERY_ROW = ("",)
_MODELS = ("cox", "aft", "effect", "selection", "modifier", "interaction", "trend", "parametric", "imput", "second_fit")
_CHECKS = ("ph_test", "transition_ph_test", "functional_form", "residuals", "influence", "overall_fit", "log_log")
_REMEDIES = ("time_interaction", "time_split", "time_steps", "competing_test", "subgroup", "frailty")
_RISKS = ("standardised", "prediction", "equation", "nomogram", "performance", "calibration", "net_benefit", "risk_")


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


# A difference is put down to the first that explains it, so those that can move every row come last.
CHANGED_METHODS = (
    ChangedMethod(
        "confounders are restored until the model agrees with the full one",
        (*_MODELS, *_CHECKS, *_REMEDIES, *_RISKS, "confounding", "cause_specific", "fine_gray", "shape", "knot"),
        ("restored",),
    ),
    ChangedMethod("checks share a level of their own", (*_CHECKS, *_REMEDIES)),
    ChangedMethod("absolute risks combine the cause-specific models", (*_RISKS, "validation"), ("competing",)),
    ChangedMethod("the Fine-Gray model has a censoring curve for each group", ("fine_gray",)),
    ChangedMethod("Gray's test allows for strata and clusters", ("group_test",), ("competing",)),
    ChangedMethod("standardised risks allow for the sampling of covariates, clusters and entry", ("standardised",)),
    ChangedMethod("propensity scores include the strata", ("propensity", "balance", "overlap"), ("strata",)),
    ChangedMethod("a difference is not estimable where a curve has reached zero", ("km_diff", "cif_diff", "rm")),
    ChangedMethod("imputation agrees with the model that is fitted", ("imput",)),
    ChangedMethod("the range of a predictor is rounded outwards", ("predictor", "nomogram")),
    ChangedMethod("spline knots are those of rms", EVERY_ROW, ("spline",)),
    ChangedMethod("clusters and frailty reach every interval and test", EVERY_ROW, ("clusters", "frailty")),
    ChangedMethod("a fit reaches its maximum past a stray value", EVERY_ROW, ("not_converged",)),
    ChangedMethod("what rests on fewer than five subjects is no longer saved", EVERY_ROW, withdraws=True),
)


def changed_since(format: int, then: Results, now: Results) -> list[ChangedMethod]:
    """Those that bear on a run of this format, whose results were `then` and are `now`."""
    traits = {
        *then.design.features,
        *(finding.check for finding in then.findings),
        *("spline" for variable in then.description.variables.values() if variable.spline),
        *(record.key.analysis for record in then.numbers),
        *("restored" for record in now.numbers if record.values.get("restored")),
    }
    return [
        method
        for method in CHANGED_METHODS
        if format < method.since and (not method.needs or not traits.isdisjoint(method.needs))
    ]
