"""Damaged studies and data end in a cohort or an InputError, and a cohort ends in results."""

import random
import re
import shutil
from contextlib import suppress

import pyreadstat
import pytest

from support import EXAMPLES, analyse, prepare, public_data
from survreport.errors import InputError

STUDIES = sorted(path.name for path in EXAMPLES.glob("*.yaml"))
QUICK_STUDIES = [
    "trial.yaml",
    "trial-small.yaml",
    "delayed-entry.yaml",
    "recurrent.yaml",
    "frailty.yaml",
    "landmark.yaml",
]
WORDS = [
    "",
    " ",
    "0",
    "1",
    "-1",
    "2.5",
    "1e308",
    "1e-320",
    "nan",
    "NA",
    "é",
    "\0",
    '"',
    "[]",
    "{}",
    "[1]",
    "1,5",
    "2020-01-01",
    "*",
    ":",
]
WRITERS = {
    "csv.gz": lambda frame, path: frame.to_csv(path, index=False),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "xpt": pyreadstat.write_xport,
    "dta": pyreadstat.write_dta,
    "sav": pyreadstat.write_sav,
}


def damaged_text(text, rng):
    lines = text.splitlines(keepends=True)
    line, words = rng.randrange(len(lines)), list(re.finditer(r"[\w.]+", text))
    word = rng.choice(words)
    return rng.choice(
        [
            *[text[: word.start()] + rng.choice(WORDS) + text[word.end() :]] * 3,
            *[text[: word.start()] + rng.choice(words)[0] + text[word.end() :]] * 2,
            "".join(lines[:line] + lines[line + 1 :]),
            "".join([*lines, lines[line]]),
            "".join(lines[: rng.randint(1, 12)]),
            text[: word.end()],
        ]
    )


def damaged_bytes(content, rng):
    at = rng.randrange(len(content))
    return rng.choice([content[:at], *[content[:at] + rng.randbytes(2) + content[at + 2 :]] * 3])


def damaged_example(folder, name, rng):
    text = (EXAMPLES / name).read_text("utf-8")
    files = [name, *re.findall(r"data/\w+\.csv", text)]
    (folder / "data").mkdir(exist_ok=True)
    for file in files:
        shutil.copy(EXAMPLES / file, folder / file)
    victim = folder / rng.choice(files)
    victim.write_text(damaged_text(victim.read_text("utf-8"), rng), "utf-8")
    return folder / name


@pytest.mark.parametrize("name", STUDIES)
def test_a_damaged_example_is_read_or_refused(tmp_path, name):
    rng, outcomes = random.Random(name), []
    for _ in range(8):
        try:
            outcomes.append(len(prepare(damaged_example(tmp_path, name, rng)).cohort))
        except InputError as error:
            outcomes.append(len(error.faults))
    assert all(outcomes)


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_damaged_binary_file_is_read_or_refused(tmp_path, suffix):
    WRITERS[suffix](public_data("gehan"), path := tmp_path / f"gehan.{suffix}")
    rng, content, refused = random.Random(suffix), path.read_bytes(), 0
    for _ in range(40):
        path.write_bytes(damaged_bytes(content, rng))
        try:
            prepare(EXAMPLES / "trial-small.yaml", path)
        except InputError:
            refused += 1
    assert refused


@pytest.mark.slow
@pytest.mark.parametrize("name", QUICK_STUDIES)
def test_what_is_read_can_be_analysed(tmp_path, name):
    rng, analysed = random.Random(name), 0
    for _ in range(20):
        with suppress(InputError):
            analysed += bool(analyse(damaged_example(tmp_path, name, rng)).numbers)
    assert analysed
