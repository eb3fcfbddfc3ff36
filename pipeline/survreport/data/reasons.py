"""Why rows are censored, in words that a report may show: none that are about one subject."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from survreport.arrays import Flags, Ints
from survreport.data import arrow
from survreport.data.assembly import Reading
from survreport.data.outcome import code_name
from survreport.data.table import Column, Table
from survreport.data.variables import looks_like_identifier, sorted_codes
from survreport.study import Study
from survreport.study.codes import Codes, as_number

_MOST_REASONS = 20
_FEWEST_SUBJECTS = 5
_SAMPLE_ROWS = 10_000
_POOLED = "Other"
# No pattern tells a name or a place from another word, so a rare reason is shown only if it is made of these.
_ORDINARY = re.compile(
    r"""a|abroad|adequate|adheren[a-z]+|admin(istrative(ly)?)?|adverse|ae|after|alive|an|analysis|and|another
    |anti(cancer)?|area|as|assess[a-z]+|at|away|baseline|before|by|cancer|causes?|censor[a-z]*|clinical
    |clos(ed|ure)|complet[a-z]+|(non)?complian[a-z]+|consent|contact[a-z]*|criteri(a|on)|cross(ed)?(over)?
    |cut(off)?|data(base)?|date|dead|deaths?|decision|declined|deviation|died|discharged?|discontinu[a-z]+
    |disease|documented|dose|drop(ped|out)?|drug|due|during|early|efficacy|(in)?eligib[a-z]+|emigrat[a-z]+
    |end(ed)?|evaluable|events?|failure|follow(ed|up)?|for|free|from|given|guardian|hospital|in|informed
    |investigator|known|lack|last|left|lock|los[st]|ltfu|miss(ed|ing)|more|moved|new|no|non|not|of|off|on|one
    |ongoing|or|other|out|over|parent|participa[a-z]+|patient|pd|period|physician|post|pregnancy|progress[a-z]+
    |protocol|radiolog[a-z]+|randomi[sz][a-z]+|reasons?|recurrence|refus[a-z]+|relapse|relocat[a-z]+|request|s
    |scans?|screen(ing)?|site|sponsor|start(ed)?|still|study|subject|subsequent|surgery|switch(ed)?|terminat[a-z]+|the
    |therapy|to|toxicity|transfer(red)?|transplant[a-z]*|treat[a-z]+|trial|tumou?r|two|unknown|unrelated|up
    |violation|visits?|with(out)?|withdr[a-z]+""",
    re.VERBOSE,
)


def read_reasons(
    reading: Reading, table: Table, study: Study, status: Column, censored: Flags, ids: Column | None
) -> tuple[Ints, tuple[str, ...]] | None:
    """Why each row is censored, where the data tells reasons apart."""
    outcome = study.outcome
    described = table.columns.get(outcome.censoring_reason or ("EVNTDESC" if outcome.paramcd else ""))
    rows = np.flatnonzero(censored)
    for whole in filter(None, (described, status)):
        column, is_status = whole.take(rows), whole.name == status.name
        codes = sorted_codes(column.texts[: 100 * _MOST_REASONS])
        # A column that the study did not ask for is judged by the censored rows alone.
        size = len(table) if outcome.censoring_reason or is_status else len(column)
        if len(codes) > _MOST_REASONS or looks_like_identifier(len(codes), size):
            if outcome.censoring_reason:
                problem = f"`censoring_reason` takes a column of a few common reasons, at most {_MOST_REASONS}."
                reading.faults += column.fault(np.ones(len(column), bool), problem)
            continue
        if len(codes) < 2 and is_status:
            break
        missing, found = column.with_labelled(reading.missing()), column.positions(Codes(codes))
        names = []
        for position, code in enumerate(codes):
            name = code_name(study, column, code, "With status code {}" if is_status else "Reason {}")
            is_the_studys = is_status or name in outcome.labels.values()
            if code in missing:
                name = "Not given"
            elif not is_the_studys and _is_personal(name, code, rows[found == position], ids):
                name = _POOLED
            names.append(name)
        reasons = tuple(sorted(dict.fromkeys(names), key=lambda name: name == _POOLED))
        positions = np.full(len(table), -1)
        positions[rows] = np.array([reasons.index(name) for name in names], np.intp)[found]
        return (positions, reasons) if reasons else None
    return None


def _is_personal(name: str, code: str, rows: Ints, ids: Column | None) -> bool:
    """Whether a reason, which these rows have, holds an identifier or may be free text about a subject."""
    if name == f"Reason {code}" and as_number(code) is not None:
        return len(code) > 3
    text = name.lower()
    if all(map(_ORDINARY.fullmatch, re.findall(r"[^\W_]+", text))):
        return False
    subjects = len(rows) if ids is None else len(ids.take(rows[:_SAMPLE_ROWS]).texts)
    return subjects < _FEWEST_SUBJECTS or (ids is not None and _holds_identifier(text, ids))


def _holds_identifier(text: str, ids: Column) -> bool:
    """A short number in a common reason is a grade or a count, though some subject may have it too."""
    words = [word for word in re.findall(r"\w(?:[\w/.-]*\w)?", text) if not (word.isdigit() and len(word) < 3)]
    return bool(pc.is_in(pc.utf8_lower(ids.cells.cast(pa.string())), arrow.from_texts(words)).true_count)
