"""A monitored analysis's verdict, from its boundary. That rests on the trail, so it is given after the stages."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from survreport.results import Figure, Key, NotEstimable, Panel, Results, Value, known, numbers
from survreport.results.answer import Lead
from survreport.results.looks import Look
from survreport.stages.answer.revising import changed, with_leads
from survreport.stages.recording.plotting import series
from survreport.stages.trials.looks import check_has_grown, looks_so_far, plan_of
from survreport.stats.sequential import Boundary, Demand, boundaries, conditional_power, spent_by
from survreport.study import Study

Rows = dict[Key, dict[str, Value]]
# A higher boundary would flatten the rest of the figure.
HIGHEST_DRAWN = 8.0


def events_compared(results: Results) -> int:
    return int(results.by_key[Key(results.design.family.form.analysis, "final")]["events"])


def at_its_look(results: Results, logged: Sequence[Look]) -> Results:
    study, monitoring = results.study, results.study.monitoring
    if not (monitoring and results.answer.leads):
        return results
    [lead], events = results.answer.leads, events_compared(results)
    so_far = looks_so_far(monitoring, logged)
    check_has_grown(so_far, events)
    looks = [look for look in so_far if look.events < events]
    is_follow_up = bool(looks) and looks[-1].concludes
    if not is_follow_up:
        # Once a later look has built on this one, its boundary is fixed.
        is_fixed = len(so_far) > len(looks) + 1
        looks.append(
            so_far[len(looks)] if is_fixed else Look(events, final=monitoring.final or events >= monitoring.events)
        )
    found = _boundaries(study, looks)
    if not is_follow_up:
        looks[-1] = _judged(results, lead, replace(looks[-1], boundary=found[-1].z))
    last, rows = looks[-1], _rows_of_looks(study, looks, found)
    if is_follow_up:
        rows[lead.key] = {"threshold": NotEstimable.FOLLOW_UP, "follow_up": 1.0}
    else:
        rows[lead.key] = {"threshold": found[-1].nominal_alpha, "follow_up": 0.0}
        rows[Key("monitoring", at=str(len(looks)))] |= _outlook(results, lead, looks, found[-1])
    if not (last.final or is_follow_up):
        rows |= _rows_ahead(study, looks)
    if (superiority := lead.key._replace(analysis="superiority")) in results.by_key:
        rows[superiority] = {"threshold": rows[lead.key]["threshold"]}
    answer = replace(results.answer, look=last, look_number=len(looks), is_follow_up=is_follow_up)
    results = changed(results, rows, answer=answer, figures=results.figures | {"boundaries": _figure(study, rows)})
    return with_leads(results, (replace(lead, met=last.met, claim=last.claim),))


def _boundaries(study: Study, looks: Sequence[Look]) -> list[Boundary]:
    """Alpha that a logged look has spent stays spent, whatever the plan has since become."""
    assert study.monitoring
    spending, planned, sides = study.monitoring.spending, study.monitoring.events, study.to_test.sides
    demands = [
        Demand(
            each.events,
            spent_by(spending, 1 if each.final else each.events / planned, study.alpha, sides),
            each.boundary,
        )
        for each in looks
    ]
    return boundaries(demands, sides)


def _favourable(study: Study) -> int:
    """The sign of a z that counts as evidence for the treatment."""
    return study.to_test.direction or -1


def _judged(results: Results, lead: Lead, look: Look) -> Look:
    assert look.boundary
    hypothesis, z = results.study.to_test, known(results.by_key[lead.key], "z")
    side = (z >= look.boundary) - (z <= -look.boundary)
    crossed = side != 0 and (hypothesis.sides == 2 or side == hypothesis.direction)
    met, claim = crossed and hypothesis.direction in (0, side), side * crossed
    if hypothesis.margin:
        superiority = known(results.by_key[lead.key._replace(analysis="superiority")], "z")
        claim = side * (met and superiority * side >= look.boundary)
    found = None if math.isnan(z) else z
    return Look(look.events, plan_of(results.study), look.boundary, found, look.final, crossed, met, claim)


def _row(study: Study, look: Look, boundary: Boundary) -> dict[str, Value]:
    assert study.monitoring
    progress: dict[str, Value] = {"events": float(look.events), "information": look.events / study.monitoring.events}
    return progress | {"spent": boundary.spent, "boundary": boundary.z, "nominal_alpha": boundary.nominal_alpha}


def _rows_of_looks(study: Study, looks: Sequence[Look], found: Sequence[Boundary]) -> Rows:
    rows = {}
    for number, (look, boundary) in enumerate(zip(looks, found, strict=True), 1):
        row = _row(study, look, boundary) | {"final": float(look.final)}
        row |= {"crossed": float(look.crossed)} if look.boundary else {}
        row |= {} if look.z is None else {"z": look.z, "evidence": look.z * _favourable(study)}
        rows[Key("monitoring", at=str(number))] = row
    return rows


def _rows_ahead(study: Study, looks: Sequence[Look]) -> Rows:
    assert study.monitoring
    whole = [*looks, *map(Look, study.monitoring.ahead_of(looks[-1].events))]
    numbered = list(enumerate(zip(whole, _boundaries(study, whole), strict=True), 1))
    return {Key("monitoring_ahead", at=str(number)): _row(study, *pair) for number, pair in numbered[len(looks) :]}


def _outlook(results: Results, lead: Lead, looks: Sequence[Look], boundary: Boundary) -> dict[str, Value]:
    """The repeated interval and, before the final look, the conditional power."""
    study, look, fitted = results.study, looks[-1], results.by_key[lead.source]
    assert study.monitoring
    with np.errstate(over="ignore"):
        lower, upper = np.exp(known(fitted, "coef") + np.array([-1, 1]) * boundary.z * known(fitted, "se"))
    values = {"repeated_lower": lower, "repeated_upper": upper}
    if not look.final and look.z is not None:
        final = _boundaries(study, [*looks, Look(study.monitoring.events)])[-1].z
        sides = [study.to_test.direction] if study.to_test.direction else [-1, 1]
        information = look.events / study.monitoring.events
        values["conditional_power"] = sum(conditional_power(side * look.z, information, final) for side in sides)
    return numbers(
        lead.key, values, lead.value if isinstance(lead.value, NotEstimable) else NotEstimable.UNDEFINED
    ).values


def _figure(study: Study, rows: Rows) -> Figure:
    looks = [row for key, row in rows.items() if key.analysis in ("monitoring", "monitoring_ahead")]
    events, boundary, evidence = (
        np.array([known(row, name) for row in looks]) for name in ("events", "boundary", "evidence")
    )
    boundary[boundary > HIGHEST_DRAWN] = np.nan
    lines = [("boundary", sign * boundary) for sign in (1, -1)[: study.to_test.sides]] + [("path", evidence)]
    marks = [series(mark, events, heights, role=role) for role, heights in lines for mark in ("line", "points")]
    no_difference = series("guide", np.array([0, events[-1]]), np.zeros(2))
    return Figure("boundaries", (Panel("events", "evidence", (*marks, no_difference)),))
