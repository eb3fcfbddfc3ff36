"""Changing an analysis's verdicts once more is known than its own data: its earlier looks, and the other analyses."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from survreport.results import Key, Numbers, Results, Value
from survreport.results.answer import Lead


def changed(results: Results, rows: Mapping[Key, Mapping[str, Value]], **fields: Any) -> Results:
    """With these statistics and fields in place of its own."""
    held = {each.key: each.values for each in results.numbers}
    held |= {key: {**held.get(key, {}), **values} for key, values in rows.items()}
    kept = {name: getattr(results, name) for name in Results.model_fields}
    kept["numbers"] = tuple(map(Numbers, held, held.values()))
    return Results.model_construct(None, **kept | fields)


def with_leads(results: Results, leads: tuple[Lead, ...]) -> Results:
    """With their verdicts in the rows too."""
    rows = {
        lead.key: {"claim": float(lead.claim)} | ({} if lead.met is None else {"met": float(lead.met)})
        for lead in leads
    }
    return changed(results, rows, answer=replace(results.answer, leads=leads))
