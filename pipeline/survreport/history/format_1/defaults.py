"""The defaults of a study in format 1, whose plans were stored as typed. They are history: never change one."""

from typing import Any


def _section(none: str = "", empty: str = "", **others: object) -> dict[str, Any]:
    """The keys whose default was none, those whose default was an empty list, and the others."""
    return dict.fromkeys(none.split()) | {key: [] for key in empty.split()} | others


_FILE = "sheet encoding decimal"
_SOURCE = {
    "": _section(f"{_FILE} path url query password_env id", "missing join updates keep", exact_ids=False),
    ".join": _section(_FILE),
    ".updates": _section(f"{_FILE} by indicator count status", "values"),
    ".keep": _section("in min max reason"),
}
# By the section's place in the study.
DEFAULTS = {
    "": _section(
        "treatment exposure modifiers cluster frailty multistate imputation",
        "times covariates subgroups confounders candidates forced mediators interactions propensity strata",
        model="cox",
        **{key: {} for key in ("data", "selection", "validation", "patterns", "settings", "report", "matrix")},
    ),
    **{f"{source}{part}": keys for source in (".data", ".validation.data") for part, keys in _SOURCE.items()},
    ".outcome": _section(
        "origin time start end date_format cutoff entry status censoring_reason paramcd landmark",
        "event censored competing",
        label="Event",
        labels={},
        recurrent=False,
    ),
    ".variables.*": _section("column label levels unit transform degree spline", "missing cut", per=1.0),
    ".selection": _section("method bootstrap", alpha=0.10),
    ".validation": _section("data", bootstrap=200),
    ".imputation": _section(datasets=20),
    ".settings": _section(
        "rmst_time",
        ties="efron",
        alpha=0.05,
        confidence=0.95,
        km_interval="log-log",
        ph_transform="km",
        change_in_estimate=0.10,
        generalised_gamma=False,
        seed=1,
    ),
    ".report": _section("protocol logo time_unit templates", "authors omit", draft=False, paper="a4", text={}),
    ".report.text": _section("question background discussion"),
}


def with_defaults(given: Any, place: str = "") -> Any:
    """A study file's content, or the part of it at this place, with the defaults that it left out."""
    if isinstance(given, list):
        return [with_defaults(item, place) for item in given]
    if place == ".variables":
        return {name: with_defaults(variable, f"{place}.*") for name, variable in given.items()}
    if place not in DEFAULTS or given is None:
        return given
    return {key: with_defaults(value, f"{place}.{key}") for key, value in (DEFAULTS[place] | given).items()}
