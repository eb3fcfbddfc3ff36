"""Each kind of document whose shape differs in format 2. `path` is where it lies."""

import json
from pathlib import Path
from typing import Any

from survreport.history import hashes
from survreport.history.format_1.answer import answer
from survreport.history.format_1.defaults import with_defaults
from survreport.history.format_1.keys import Keys
from survreport.results.run import contrast_code
from survreport.study import Study
from survreport.study.resolved import resolved

Document = dict[str, Any]


def study(document: Document, _: Path) -> Document:
    """Its checks were at the level of its tests. Other new keys get their defaults, which leave their features off."""
    old = with_defaults(document["study"])
    settings = old["settings"] | {"check_alpha": old["settings"]["alpha"]}
    return {"format": 1, "study": resolved(Study.model_validate(old | {"settings": settings}))}


def results(old: Document, path: Path) -> Document:
    """They become those of the primary analysis."""
    whole = study(old, path)["study"]
    multistate = old["study"]["multistate"]
    states = list(dict.fromkeys((multistate["initial"], *multistate["states"].values()))) if multistate else []
    description = old["description"] | {"states": states}
    keys, said = Keys(description), answer(old)

    def terms(record: Document) -> Document:
        return {"terms": list(map(keys.term, record["terms"]))}

    def evidence(record: Document) -> Document:
        return {"evidence": keys.key(record["evidence"])}

    def panel(old: Document) -> Document:
        term, level, at = old["term"], old["level"], old["at"]
        return old | {"term": keys.term(term), "level": keys.level(term, level), "at": keys.at(at)}

    primary = {
        "study": whole,
        "description": description,
        "design": _design(old),
        "numbers": [each | {"key": keys.key(each["key"])} for each in old["numbers"]],
        "model_terms": [each | terms(each) | {"name": keys.model(each["name"])} for each in old["models"].values()],
        "decisions": [each | evidence(each) | {"term": keys.term(each["term"])} for each in old["decisions"]],
        "findings": [each | evidence(each) | terms(each) for each in old["findings"]],
        "figures": {name: each | {"panels": list(map(panel, each["panels"]))} for name, each in old["figures"].items()},
        "saved_model": old["saved_model"],
        "answer": said | {"averages": list(map(keys.term, said["averages"]))},
    }
    return {"format": 1, "analyses": {"primary": primary}}


def _design(old: Document) -> Document:
    study, description = old["study"], old["description"]
    sample = next(each["values"] for each in old["numbers"] if each["key"][0] == "sample")
    has = {
        "strata": study["strata"],
        "clusters": description["clustered"],
        "entry": description["has_entry"],
        "several_rows": sample["rows_analysed"] > sample["subjects"],
        "competing": description["causes"][1:],
        "recurrent": study["outcome"]["recurrent"],
        "multistate": study["multistate"],
        "imputation": study["imputation"],
    }
    return {"model": study["model"], "features": [feature for feature, found in has.items() if found]}


def manifest(old: Document, path: Path) -> Document:
    """Its summary is completed from the results beside it, if those are as the run wrote them."""
    beside = path.with_name("results.json")
    content = beside.read_bytes() if beside.is_file() else b""
    if hashes.of_bytes(content) != old["outputs"]["results.json"]:
        return old
    found, summary = json.loads(content), old["summary"]
    said = answer(found)
    claims = {lead["source"]: lead.get("claim", 0) for lead in said["leads"]}
    estimates = [
        estimate | {"contrast": _contrast(estimate, found), "claim": claims[tuple(estimate["key"])]}
        for estimate in summary["estimates"]
    ]
    return old | {"summary": summary | {"estimates": estimates, "failed_checks": len(said["failed_checks"])}}


def _contrast(estimate: Document, found: Document) -> str:
    _, model, term, _, _ = estimate["key"]
    if estimate["measure"] == "concordance":
        return model
    variable = found["description"]["variables"][term]
    fitted = (each["key"][3] for each in found["numbers"] if each["key"][2] == term and each["values"].get("reference"))
    reference = next(fitted, next(iter(variable["levels"]), None))
    return contrast_code(reference, variable["per"], variable["log"])
