"""An output check, as a data custodian would make it. It shares no code with the disclosure control."""

import csv
import re
import subprocess
import zipfile
from collections import defaultdict

import numpy as np
import openpyxl
from lxml import etree, html
from scipy.optimize import linprog

from survreport.render.numbers import Formatter
from survreport.results import NotEstimable, Where
from survreport.results.declared import Kind, declared

# Counts of other things than subjects, events and records.
NOT_PEOPLE = {"df", "parameters", "resamples", "datasets", "failed_checks", "step", "needed", "threshold"}
NOT_PEOPLE |= {
    "planned",
    "next_look",
    "seed",
    "sweeps",
    "knots",
    "candidates",
    "kept",
    "folds",
    "centres",
    "imputations",
}
NOT_PEOPLE_IN = {("groups", "groups"), ("propensity", "strata"), ("stability", "failed"), ("validation", "failed")}
NOT_PEOPLE_IN |= {("monitoring_ahead", "events"), ("strata", "strata")}
NUMBER = r"(?<![\w.,≤])\d(?:[\d,]*\d)?(?:\.\d+)?\b"
COUNT = r"(?<![\w.,≤/–])(\d(?:[\d,]*\d)?)(?![\w%]|[.,]\d)"
# How a report words a count. Rules such as "fewer than 5 events" are no counts.
COUNTED = (
    rf"(?<!than ){COUNT} (?:competing |external )?(?:subject|event|record|pair|cluster)s?\b(?! for each| per)",
    rf"{COUNT} (?:censored|competing|excluded)\b",
    rf"{COUNT} \([\d.]+%\)",
    rf"{COUNT}/(?:\d|≤)",
    r"(?:\d|≤\d+)/(\d(?:[\d,]*\d)?)\b",
    rf"\bn = {COUNT}",
)


def counts_of(results):
    for key, name, value in results.rows():
        is_of_people = name not in NOT_PEOPLE and (key.analysis, name) not in NOT_PEOPLE_IN
        if declared(key.analysis, name).kind == Kind.COUNT and is_of_people:
            yield key, name, value


def is_allowed(count, rule):
    return count == 0 or (count > rule.threshold and count % rule.round == 0)


def check_results(before, after):
    """Every number that a report can be made from, beside the true one."""
    rule = after.study.disclosure
    for key, name, shown in counts_of(after):
        true = before.by_key[key][name]
        if isinstance(shown, float):
            assert is_allowed(shown, rule), (key, name, shown)
            assert not 0 < true <= rule.threshold and abs(shown - true) <= rule.round, (key, name, shown)
        elif shown is NotEstimable.SMALL_COUNT:
            assert true <= rule.threshold, (key, name, true)
    for key, name, shown in after.rows():
        assert not (declared(key.analysis, name).one_subject and key.analysis != "quartile_group" and is_known(shown))
    for step in (*after.description.exclusions, *after.description.notes):
        assert step.rows < 0 or is_allowed(step.rows, rule), step
    _check_derived(after)
    _check_estimates(before, after)
    for table in _tables(after):
        assert not _exact_cells(table, rule), table


def is_known(value):
    return isinstance(value, float)


def _check_derived(after):
    """A percentage is that of the counts beside it, and a height is a rounded count over the group's size."""
    found, rule = after.by_key, after.study.disclosure
    shares = {"summary": ("event_share", "with_event", "n"), "baseline": ("share", "n", "n")}
    for key, values in found.items():
        if key.analysis in shares and shares[key.analysis][0] in values and not after.design.weighted:
            share, part, whole = shares[key.analysis]
            total = found[key._replace(level="") if key.analysis == "baseline" else key][whole]
            if is_known(values[part]) and is_known(total) and total:
                assert np.isclose(values[share], values[part] / total), key
            else:
                assert not is_known(values[share]), key
        if is_known(values.get("rate")) and values["events"] and not after.design.weighted:
            assert np.isclose(values["rate"] * values["person_time"], values["events"]), key
        if key.analysis in ("km", "cif", "mean_count") and is_known(height := values.get(after.design.height)):
            size = found[key._replace(analysis="summary", at="")]["n"]
            assert is_allowed(round((1 - height if key.analysis == "km" else height) * size, 6), rule), key


def _check_estimates(before, after):
    """No ratio of a level is shown if that level, or the reference, has a hidden count in its model."""
    threshold = after.study.disclosure.threshold
    for key, values in after.by_key.items():
        if key.level and "events" in values and any(is_known(values.get(name)) for name in ("hr", "time_ratio")):
            alike = (true for other, true in before.by_key.items() if other._replace(level=key.level) == key)
            for true in (before.by_key[key], *(each for each in alike if each.get("reference") == 1)):
                assert not any(0 < true[name] <= threshold for name in ("subjects", "events")), key


def _tables(after):
    """Each table with totals, as its cells' shown values and its sums, a list of cells with the total first."""
    found, focus = after.by_key, after.study.focus
    by_variable = defaultdict(dict)
    for key, values in found.items():
        column = key.at.code if isinstance(key.at, Where) else key.at
        if key.analysis == "baseline" and key.term and column != "external":
            cells = by_variable[key.term]
            cells[key.level or "known", column] = values["n"]
            cells["all", column] = found[key._replace(term="", level="")]["n"]
            cells |= {("missing", column): values["missing"]} if not key.level else {}
    for cells in by_variable.values():
        levels = [row for row, column in cells if not column and row not in ("all", "known", "missing")]
        yield _two_way(cells, [["all", "known", "missing"], *[["known", *levels]] * bool(levels)])
    names = ["n", "events", "censored", *["competing"] * after.design.competing]
    groups = {key.level: values for key, values in found.items() if key[:2] == ("summary", "")}
    if not (
        after.design.recurrent or any(each.check == "time_varying" and focus in each.terms for each in after.findings)
    ):
        yield _two_way({(name, level): values[name] for level, values in groups.items() for name in names}, [names])
    if states := after.study.multistate:
        yield _moves(found, states.moves)
    sample = next(values for key, values in found.items() if key.analysis == "sample")
    steps = {key.level: values["excluded"] for key, values in found.items() if key.analysis == "flow" and not key.at}
    cells = steps | {name: sample[name] for name in ("rows_read", "rows_analysed", "rows_excluded")}
    is_plain = not any(note.kind in ("rows_added", "rows_merged") for note in after.description.notes)
    yield cells, [["rows_excluded", *steps], *[["rows_read", "rows_analysed", "rows_excluded"]] * is_plain]


def _moves(found, moves):
    cells = {
        ("moves", key.model.transition): each["events"] for key, each in found.items() if key.analysis == "transition"
    }
    sums = []
    for key in (key for key in found if key.analysis == "state"):
        state = key.model.state
        cells |= {(name, state): found[key][statistic] for name, statistic in (("ever", "n"), ("last", "last_seen"))}
        leaving = (("moves", number) for number, ends in enumerate(moves, 1) if ends[0] == state)
        sums.append([("ever", state), ("last", state), *leaving])
    return cells, sums


def _two_way(cells, down):
    rows, columns = (list(dict.fromkeys(place[side] for place in cells)) for side in (0, 1))
    groups = [column for column in columns if column]
    across = [[(row, column) for column in ("", *groups)] for row in rows] if groups else []
    return cells, [*across, *([(row, column) for row in each] for each in down for column in columns)]


def _exact_cells(table, rule):
    """By linear programming: the counts above zero that can take only one value."""
    (cells, sums), least = table, rule.round * (rule.threshold // rule.round + 1)

    def span(shown):
        if not is_known(shown) or not shown:
            return (0, 0) if shown == 0 else (1, rule.threshold)
        return rule.threshold + 1 if shown == least else shown - rule.round // 2, shown + (rule.round - 1) // 2

    sums = [each for each in sums if is_known(cells[each[0]])]
    if not sums:
        return []
    equations = [[(name == each[0]) - (name in each[1:]) for name in cells] for each in sums]
    # In a small group, a zero is shown as a small count.
    few = {name[1] for name, shown in cells.items() if name[0] in ("all", "n") and not is_known(shown)}
    bounds = [(0, rule.threshold) if name[1:] and name[1] in few else span(shown) for name, shown in cells.items()]

    def extremes(direction):
        ends = [linprog(sign * direction, A_eq=equations, b_eq=[0] * len(sums), bounds=bounds).x for sign in (1, -1)]
        assert ends[0] is not None, ("no counts fit", table)
        return ends

    one, other = extremes(np.random.default_rng(0).normal(size=len(cells)))
    suspects = np.flatnonzero(np.isclose(one, other) & (one > 0.5))
    return [list(cells)[i] for i in suspects if np.isclose(*(end[i] for end in extremes(np.eye(len(cells))[i])))]


def check_curves(after, cohort):
    """Against the subjects' own rows."""
    rule, focus = after.study.disclosure, after.study.focus
    for name in {"curves", "competing_curves"} & after.figures.keys():
        for panel in after.figures[name].panels:
            cause = after.description.causes.index(panel.role) + 1 if panel.role else 1
            for line in panel.series:
                levels = list(cohort.variables[focus].levels) if panel.term else []
                rows = cohort.values[focus] == levels.index(line.level) if levels else np.ones(len(cohort), bool)
                time, entry = cohort.time[rows], -np.inf if cohort.entry is None else cohort.entry[rows]
                events = [0, *(np.sum((time <= at + 1e-6) & (cohort.cause[rows] == cause)) for at in line.x[1:])]
                for between, step in zip(np.diff(events), np.diff(line.y), strict=True):
                    assert between > rule.threshold or between == step == 0, (name, line.level, between)
                if levels or not panel.term:
                    at_risk = [np.sum((entry < at) & (time >= at - 1e-6)) for at in line.x[1:]]
                    assert min(at_risk) > rule.threshold, (name, line.level, at_risk)


def texts_of(folder):
    """All that can be read in each file, by its name. Pictures without text, and the hashes, aside."""
    readers = {".html": _html, ".pdf": _pdf, ".docx": _word, ".rtf": _rtf, ".xlsx": _workbook, ".csv": _csv}
    readers |= {".svg": _svg, ".txt": lambda path: path.read_text(encoding="utf-8")}
    files = [
        path for path in sorted(folder.rglob("*")) if path.is_file() and path.suffix not in (".tif", ".tiff", ".json")
    ]
    return {str(path.relative_to(folder)): " ".join(readers[path.suffix](path).split()) for path in files}


def _html(path):
    page = html.parse(path).getroot()
    for part in page.xpath("//style | //script"):
        part.drop_tree()
    for block in page.iter("td", "th", "p", "li", "h1", "h2", "h3", "caption", "figcaption"):
        block.tail = " | "
    return " | ".join([page.text_content(), *page.xpath("//@alt")])


def _pdf(path):
    return subprocess.check_output(["pdftotext", "-layout", path, "-"], encoding="utf-8").replace("  ", " | ")


def _word(path):
    with zipfile.ZipFile(path) as archive:
        body = etree.fromstring(archive.read("word/document.xml"))
    return " | ".join("".join(paragraph.itertext("{*}t")) for paragraph in body.iter("{*}p"))


def _rtf(path):
    text = re.sub(r"\{\\pict.*?\}", "", path.read_text(encoding="latin-1"), flags=re.S)
    text = re.sub(r"\\u(-?\d+) ?(?:\\'..|.)", lambda code: chr(int(code[1]) % 65536), text)
    return re.sub(r"\\[a-z]+-?\d* ?|[{}]", "", re.sub(r"\\(cell|par|line)\b", " | ", text))


def _workbook(path):
    book = openpyxl.load_workbook(path)
    return " | ".join(str(cell) for sheet in book for row in sheet.values for cell in row if cell is not None)


def _csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return " | ".join(cell for row in csv.reader(file) for cell in row)


def _svg(path):
    content = path.read_text(encoding="utf-8")
    return " | ".join([*etree.fromstring(content.encode()).itertext("{*}text"), *re.findall("<!-- (.*?) -->", content)])


def worded_counts(text):
    return [int(found.replace(",", "")) for pattern in COUNTED for found in re.findall(pattern, text)]


def numbers_in(text):
    return set(re.findall(NUMBER, text))


def shown_by(results):
    """Each number of these results as a report shows it."""
    formatter = Formatter(results)
    shown = (formatter.display(key, name, results.by_key[key]) for key, name, _ in results.rows())
    return numbers_in(" ".join(shown))
