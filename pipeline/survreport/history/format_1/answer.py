"""Format 1 saved no answer. This is the one that its page one gave: a ratio's own interval decided its claim."""

from collections.abc import Iterator
from typing import Any

Document = dict[str, Any]
MOST_HONEST_FIRST = ("external", "corrected", "apparent")


def answer(old: Document) -> Document:
    """`old` is a results.json."""
    study, records = old["study"], {tuple(each["key"]): each["values"] for each in old["numbers"]}
    failures = [finding for finding in old["findings"] if finding["failed"]]
    failed = list(dict.fromkeys(finding["check"] for finding in failures))
    averages = [term for each in failures if each["check"] == "proportional_hazards" for term in each["terms"]]
    modifiers = [
        key[2] for key, values in records.items() if key[:2] == ("selection", "final") and values.get("modifier")
    ]
    focus = study["treatment"] or study["exposure"]

    ratios = list(_ratios(old, records, focus))
    for lead in ratios:
        # Page one then led with the ratios by period or by modifier, or with the one that allows for frailty.
        if focus in averages or modifiers:
            lead["claim"] = 0
        elif "frailty" in failed and len(ratios) == 1:
            within = records.get(("frailty", "gamma", *lead["source"][2:]), {})
            lead["claim"] = _claim(within, "hr") if isinstance(within.get("hr"), float) else lead["claim"]
    leads = [*_concordance(records), *ratios]
    has_events = records["sample", "", "", "", ""]["events"]
    fitted = any("loglik" in records.get((analysis, "final", "", "", ""), {}) for analysis in ("cox", "aft"))
    return {
        "status": "no_events" if not has_events else "answered" if fitted else "not_fitted",
        "leads": leads,
        "test": "robust_wald" if old["description"]["clustered"] else "wald",
        "averages": averages,
        "modifiers": modifiers,
        "failed_checks": failed,
    }


def _concordance(records: dict[tuple[str, ...], Document]) -> Iterator[Document]:
    for model in MOST_HONEST_FIRST:
        if "concordance" in (values := records.get(key := ("performance", model, "", "", ""), {})):
            limits = {side: values.get(f"concordance_{side}", "undefined") for side in ("lower", "upper")}
            yield {"key": key, "source": key, "measure": "concordance", "value": values["concordance"], **limits}
            return


def _ratios(old: Document, records: dict[tuple[str, ...], Document], focus: str | None) -> Iterator[Document]:
    """Those of the treatment or exposure or, without one, of each variable that is in no interaction."""
    study, description = old["study"], old["description"]
    analysis, statistic = ("cox", "hr") if study["model"] == "cox" else ("aft", "time_ratio")
    interacting = {name for term in study["interactions"] for name in term.split(":")}
    for key, values in records.items():
        term, level = key[2:4]
        variable = description["variables"].get(term)
        if variable is None or level in variable["empty_levels"] or (term != focus if focus else term in interacting):
            continue
        is_curved = variable["spline"] or variable["degree"]
        source = (
            ("effect", "overall") if study["exposure"] else (f"{analysis}_typical" if is_curved else analysis, "final")
        )
        if key[:2] == source and statistic in values:
            interval = {"value": values[statistic], "lower": values["lower"], "upper": values["upper"]}
            yield {"key": key, "source": key, "measure": _measure(old), **interval, "claim": _claim(values, statistic)}


def _measure(old: Document) -> str:
    if old["study"]["model"] != "cox":
        return "time_ratio"
    if old["description"]["causes"][1:]:
        return "cause_specific"
    return "rate_ratio" if old["study"]["outcome"]["recurrent"] else "hr"


def _claim(values: Document, statistic: str) -> int:
    lower, upper = values["lower"], values["upper"]
    if isinstance(lower, str) or isinstance(upper, str):
        return 0
    above = (lower > 1) - (upper < 1)
    return -above if statistic == "time_ratio" else above
