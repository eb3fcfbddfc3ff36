"""Which estimates of a prediction model's performance a run has."""

from survreport.render.facts import Facts


def estimate_kinds(facts: Facts) -> list[str]:
    """The most honest comes last."""
    return [kind for kind in ("apparent", "corrected", "external") if facts.get("performance", kind)]
