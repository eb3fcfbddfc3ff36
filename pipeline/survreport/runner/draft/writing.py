"""A draft's lines of YAML."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from survreport.data.survey import Survey
from survreport.runner.draft.candidates import why_not_offered
from survreport.runner.draft.layouts import Layout
from survreport.runner.draft.names import names_a_treatment
from survreport.runner.draft.sampling import sampling_columns
from survreport.study.sources import DataFile

_UNFIT = {"empty": "is empty", "date": "holds dates", "identifier": "holds identifiers or free text"}
_CONTROL = re.compile(r"placebo|control|standard|usual|observation|\bobs\b", re.IGNORECASE)


def draft_lines(layout: Layout, location: str, options: DataFile, study_type: str) -> Iterator[str]:
    yield "# A draft: fill in each line marked TODO, look over the rest, then run `survreport check` on it."
    if layout.name:
        yield f"# The data has the layout of {layout.name}."
    yield f"title: {_text(Path(location).name.partition('.')[0] or 'Study')}"
    yield f"type: {study_type}  # `survreport init --type` drafts the keys of another"
    yield from ("", "data:", f"  path: {_text(location)}", *_data(layout, options))
    yield from ("", "outcome:", *_outcome(layout))
    offered = [each for each in layout.columns if each.kind not in _UNFIT and not why_not_offered(each, layout)]
    arms = [each for each in offered if each.kind == "factor" and names_a_treatment(each.name)]
    yield from ("", "# The first level is the reference. Add labels, as levels: {0: No, 1: Yes}, and units.")
    yield "variables:" if offered else "variables: {}"
    yield from (_variable(each, layout, is_arm=each in arms) for each in layout.columns)
    yield from ("", *_roles(study_type, offered, arms[0] if arms else None))
    yield from _sampling(sampling_columns(layout))
    if study_type == "rct":
        yield from ("", *_plan(layout))


def _sampling(found: dict[str, list[Survey]]) -> Iterator[str]:
    def line(key: str) -> str:
        names = [each.name for each in found[key]]
        if len(names) > 1:
            return f"{key}:  # TODO: one of {_names(names)}"
        return f"{key}: {_text(names[0])}  # guessed from its name"

    if found:
        yield line("weights")
        if design := [key for key in ("strata", "cluster") if found[key]]:
            yield "survey:  # give the whole survey, and choose a part of it with `keep`"
            yield from (f"  {line(key)}" for key in design)


def _data(layout: Layout, options: DataFile) -> Iterator[str]:
    yield from (f"  {key}: {_text(value)}" for key in ("sheet", "encoding") if (value := getattr(options, key)))
    if options.columns:
        yield f"  columns: [{_names(options.columns)}]"
    if layout.is_western:
        yield "  # The text was read as Windows-1252. If it looks garbled, name its `encoding`, and draft again with"
        yield "  # --encoding: gbk for Chinese, windows-1251 for Cyrillic, shift_jis for Japanese."
    if layout.id:
        yield f"  id: {_text(layout.id.name)}"
    if layout.distinct:
        yield "  distinct: true  # a subject's rows repeat the same outcome, and are taken as one"
    elif layout.id and not (layout.id.is_unique or layout.entry):
        yield "  # TODO: subjects have several rows. If they repeat one outcome, add `distinct: true`; if endpoints are"
        yield "  # stacked, choose one with `keep`; if they are intervals, give `outcome.entry`; if they are eyes or"
        yield "  # other related units, name the column under a top-level `cluster` in place of `id`."
    if layout.frequency:
        yield f"  frequency: {_text(layout.frequency.name)}  # each row seems to stand for this many subjects"
    if layout.missing:
        yield f"  missing: [{_names(layout.missing)}]"
    yield "  keep:" if layout.keep else "  # keep: [{column: NAME, in: [CODE], reason: Why the others are left out}]"
    for column, codes, reason in layout.keep:
        yield f"    - {{column: {_text(column)}, in: [{_names(codes)}], reason: {reason}}}"


def _outcome(layout: Layout) -> Iterator[str]:
    if layout.endpoints:
        yield f"  paramcd:  # TODO: one of {_names(layout.endpoints)}"
        if layout.exactly("STARTDT") and layout.exactly("ADT"):
            yield "  # cutoff: 2020-12-31  # a data cut: follow-up is then taken from STARTDT and ADT"
    else:
        yield f"  label: {layout.label}  # its name in the report"
        yield from _follow_up(layout)
        yield from _status(layout)
    if layout.unit:
        yield f"  unit: {layout.unit}  # as the file names it"
    else:
        yield "  unit:  # TODO: minutes, hours, days, weeks, months or years"


def _follow_up(layout: Layout) -> Iterator[str]:
    dates, times = [each.name for each in layout.columns if each.kind == "date"], [each.name for each in layout.times]
    if layout.entry:
        yield f"  entry: {_text(layout.entry.name)}  # guessed from its name"
    if layout.times_add_up:
        yield f"  time: [{_names(times)}]  # the first that has a value"
    elif len(times) == 1:
        yield f"  time: {_text(times[0])}  # guessed from its name"
    elif times or len(dates) < 2:
        yield f"  time:  # TODO: the column of follow-up times, such as {_names(times) or 'DAYS'}"
    if len(dates) > 1 and times:
        yield f"  # Or, in place of `time`, give `start` and `end` from the dates {_names(dates)}."
    elif len(dates) > 1:
        yield f"  start:  # TODO: the date on which follow-up starts, one of {_names(dates)}"
        yield "  end:  # TODO: the date of the event or censoring; or several, of which the first with a value counts"


def _status(layout: Layout) -> Iterator[str]:
    if layout.censored_mark:
        yield f"  censored_mark: {_text(layout.censored_mark)}  # a time with this sign seems to be censored"
        return
    if len(layout.statuses) == 1:
        yield f"  status: {_text(layout.statuses[0].name)}  # guessed from its name"
    else:
        yield "  status:  # TODO: the column that says how follow-up ended"
    for each in layout.statuses:
        blanks = ", and some rows have none" if each.cells.min() < 0 else ""
        yield f"  # The codes in {_text(each.name)} are {_levels(each)}{blanks}."
    yield "  event:  # TODO: the codes that mean the event, as [CODE]"
    yield "  censored:  # TODO: the codes that mean censoring"
    yield "  # competing: []  # the codes of events that prevent it"
    if len(layout.statuses) > 1:
        yield "  # For the first of several events, give `first_of` in place of `time`, `status` and its codes."
    elif not layout.statuses:
        yield "  # If everyone had the event, give `all_events: true` in place of `status` and its codes."


def _variable(column: Survey, layout: Layout, is_arm: bool) -> str:
    name = _name(column)
    if column.kind in _UNFIT:
        return f"  # {name} {'is part of the outcome' if column in layout.times else _UNFIT[column.kind]}."
    if is_arm:
        control_first = sorted(column.codes.items(), key=lambda level: not _CONTROL.search(level[1]))
        column = replace(column, codes=dict(control_first))
    keys = [f"type: {'continuous' if column.kind == 'number' else 'categorical'}"]
    keys += [f"column: {_text(column.name)}"] if re.search("[:=*]", column.name) else []
    keys += [f"label: {_text(column.label)}"] if column.label else []
    keys += [f"unit: {_text(column.column.unit)}"] if column.column.unit and column.kind == "number" else []
    keys += [f"levels: {_levels(column)}"] if column.kind == "factor" else []
    line = f"{name}: {{{', '.join(keys)}}}"
    if not is_arm and (why := why_not_offered(column, layout)):
        return f"  # {line}  # {why}"
    is_mixed = column.kind == "number" and column.codes
    return f"  {line}" + (f"  # TODO: correct {_names(column.codes)}, or list under `missing`" if is_mixed else "")


def _roles(study_type: str, offered: list[Survey], arm: Survey | None) -> Iterator[str]:
    def listed(*apart: Survey | None) -> str:
        return f"[{', '.join(_name(each) for each in offered if each not in apart)}]"

    yield "# Take out anything that was not known at time zero."
    if study_type == "rct":
        guessed = f" {_name(arm)}  # guessed from its name; its first level is the control" if arm else ""
        yield f"treatment:{guessed or '  # TODO: the randomised factor, which then leaves `covariates`'}"
        yield f"covariates: {listed(arm)}  # for the baseline table and the adjusted model"
        yield "# strata: []  # the factors by which randomisation was stratified"
        yield "# subgroups: []"
    elif study_type == "exposure-effect":
        yield "exposure:  # TODO: the variable whose effect is wanted, which then leaves `confounders`"
        yield f"confounders: {listed()}"
        yield "# forced: []  # known confounders, which stay whatever the data says"
        yield "# mediators: []  # what lies on the path from exposure to outcome"
    elif study_type == "description":
        yield "# by: NAME  # a factor, for one curve at each of its levels"
        yield f"covariates: {listed()}  # for the baseline table"
    else:
        yield f"candidates: {listed()}"
        if study_type == "prediction":
            yield "# validation: {data: {path: FILE}}  # other subjects, on whom the model is tried"
    yield "# times: [1 year, 5 years]  # when survival is reported"


def _plan(layout: Layout) -> Iterator[str]:
    yield "# The analysis plan. Without it, page one gives the two-sided log-rank test of one endpoint."
    yield "# hypothesis: {sides: 1, alpha: 0.025, benefit: lower}"
    yield "# monitoring: {events: 300, at: [150, 225]}  # planned events at the final look, and at interim ones"
    if len(layout.endpoints) > 1:
        yield "# analyses:  # take out the primary endpoint, and list those that are tested under `testing`"
        for code in layout.endpoints:
            yield f"#   {_text(code.lower())}: {{role: secondary, outcome: {{paramcd: {_text(code)}}}}}"
        yield "# testing: [primary]"


def _name(column: Survey) -> str:
    return _text(re.sub("[:=*]", "_", column.name))


def _levels(column: Survey) -> str:
    if all(code == label for code, label in column.codes.items()):
        return f"[{_names(column.codes)}]"
    return "{" + ", ".join(f"{_text(code)}: {_text(label)}" for code, label in column.codes.items()) + "}"


def _names(texts: Iterable[str]) -> str:
    return ", ".join(map(_text, texts))


def _text(text: str) -> str:
    """Text as YAML that reads back the same, on one line."""
    is_plain = re.fullmatch(r"-?\w[\w ./+()-]*(?<! )", text) and not re.fullmatch(r"[\d. -]+ [\d. -]+", text)
    return text if is_plain else json.dumps(text, ensure_ascii=not text.isprintable())
