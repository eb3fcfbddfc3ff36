"""What combines with what. Each refusal gives its reason and the nearest sound choice."""

from survreport.study.models import Study


def needs_one_row_each(study: Study) -> list[str]:
    """Why this study cannot take time-dependent variables or other repeated rows; empty if it can."""
    reasons = []
    if study.type == "prediction":
        reasons.append("a prediction may use only what is known at its start")
    if study.propensity:
        reasons.append("a propensity score is for an exposure and confounders that are fixed in time")
    if study.imputation:
        reasons.append("imputation would give one subject different values in different rows")
    return [f"{reason}. Set `outcome.landmark`, which gives each subject one row." for reason in reasons]
