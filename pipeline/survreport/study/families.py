"""The families of model. All that the pipeline knows of one, beside its likelihood, is its entry here."""

from dataclasses import dataclass
from typing import Literal

# How the risk follows from u = baseline × exp(score): 1 − exp(−u), u / (1 + u) or Φ(ln u).
Link = Literal["hazard", "odds", "normal"]


@dataclass(frozen=True)
class Form:
    """What the families with one kind of likelihood share.

    `analysis` and `ratio` name their rows in the results. `direction` is 1 if a larger ratio means a higher risk.
    """

    analysis: Literal["cox", "fine_gray", "aft"]
    ratio: Literal["hr", "time_ratio"]
    direction: Literal[1, -1]


PARTIAL_LIKELIHOOD = Form("cox", "hr", 1)
SUBDISTRIBUTION = Form("fine_gray", "hr", 1)
# The family's name is that of its error distribution in stats/parametric.
ACCELERATED_TIME = Form("aft", "time_ratio", -1)


@dataclass(frozen=True)
class Family:
    name: str
    # As it stands within a sentence.
    label: str
    form: Form
    link: Link
    proportional_hazards: bool
    # The class in lifelines that fits it a second time, and that class's name for the location's coefficients.
    second_fit: tuple[str, str] | None
    # What names it in a call of R's `survreg`; Cox's model needs nothing.
    r_argument: str = ""

    @property
    def parametric(self) -> bool:
        return self.form == ACCELERATED_TIME


COX = Family("cox", "Cox", PARTIAL_LIKELIHOOD, "hazard", True, ("CoxPHFitter", ""))
FINE_GRAY = Family("fine_gray", "Fine–Gray", SUBDISTRIBUTION, "hazard", True, None)

# Those that a study may name as its `model`. The parametric ones are also fitted beside every final model.
FAMILIES = {
    family.name: family
    for family in (
        COX,
        Family(
            name="exponential",
            label="exponential",
            form=ACCELERATED_TIME,
            link="hazard",
            proportional_hazards=True,
            second_fit=None,
            r_argument='dist = "exponential"',
        ),
        Family(
            name="weibull",
            label="Weibull",
            form=ACCELERATED_TIME,
            link="hazard",
            proportional_hazards=True,
            second_fit=("WeibullAFTFitter", "lambda_"),
            r_argument='dist = "weibull"',
        ),
        Family(
            name="loglogistic",
            label="log-logistic",
            form=ACCELERATED_TIME,
            link="odds",
            proportional_hazards=False,
            second_fit=("LogLogisticAFTFitter", "alpha_"),
            r_argument='dist = "loglogistic"',
        ),
        Family(
            name="lognormal",
            label="log-normal",
            form=ACCELERATED_TIME,
            link="normal",
            proportional_hazards=False,
            second_fit=("LogNormalAFTFitter", "mu_"),
            r_argument='dist = "lognormal"',
        ),
    )
}
