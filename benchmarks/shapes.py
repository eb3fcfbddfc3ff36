"""Shapes of data, formats and commands that the targets leave out."""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
from cohorts import COVARIATES, in_pieces, simulate, write_study
from measuring import Measured, Row, Setup, call, process, run_study
from studies import registry

from survreport.data.inputs import gather
from survreport.data.loading import load
from survreport.study.loading import load_study

ROWS = 100_000
THROUGH_PYTHON = """import sys, time, pandas, survreport
frame = pandas.read_csv(sys.argv[2]); started = time.perf_counter()
survreport.run(sys.argv[1], frame, out=sys.argv[3], formats=["html"]).results
print(time.perf_counter() - started)"""


def odd_shapes(setup: Setup) -> Iterator[Row]:
    """Association studies with Collett's selection, to HTML."""
    frame = simulate(ROWS)
    shapes = {
        "100,000 rows, 6 candidates": (frame, {}),
        "60 rows": (simulate(60), {}),
        "100 candidates, 20,000 rows": (
            simulate(20_000, 94),
            {"candidates": ["treated", *(f"x{i}" for i in range(1, 100))]},
        ),
        "A factor of 50 levels": (frame, {"candidates": [*COVARIATES, "region"], "forced": ["region"]}),
        "10,000 strata": (frame, {"strata": ["centre"]}),
        "No ties": (frame, {"outcome": {"time": "exact"}}),
        "Ten distinct times": (frame.assign(time=np.ceil(frame.time / 365)), {}),
        "1% events": (frame.assign(status=frame.status * (frame.id % 35 == 0)), {}),
        "50 rows for each of 2,000 subjects": (in_pieces(simulate(2000), 50), {"outcome": {"entry": "entry"}}),
    }
    for work, (data, keys) in shapes.items():
        study = write_study(setup.fresh_folder(), data, selection={"method": "collett"}, **keys)
        python = process(
            sys.executable, "-c", THROUGH_PYTHON, study, study.with_name("data.csv"), study.with_name("out")
        )
        yield Row(work, run_study(setup, study, "html", 1), f"from Python: {float(python.output):.2f} s")


def _reading(setup: Setup, path: Path, data: Path, peer: Callable[[Path], object]) -> tuple[Measured, float]:
    """In turns, so that a busy machine slows each alike."""
    study = load_study(path)
    readers = (lambda: load(study, gather(study, path.parent, data)), lambda: peer(data))
    ours, theirs = np.median([[call(read)[0].seconds for read in readers] for _ in range(2 * setup.repeats)], axis=0)
    return Measured(ours), theirs


def formats(setup: Setup) -> Iterator[Row]:
    """Reading and checking, beside a library that only reads."""
    large = registry(setup, 1_000_000)
    ours, theirs = _reading(setup, large / "association.yaml", large / "registry.csv", pd.read_csv)
    yield Row("CSV, 1,000,000 rows", ours, "pandas", theirs, "0.5×", ours.seconds <= 2 * theirs)

    frame, folder = simulate(ROWS), setup.fresh_folder()
    study = write_study(folder, frame)
    writers = {
        "csv.gz": (lambda path: frame.to_csv(path, index=False), pd.read_csv),
        "parquet": (frame.to_parquet, pd.read_parquet),
        "xlsx": (lambda path: frame.to_excel(path, index=False), pd.read_excel),
        "dta": (lambda path: pyreadstat.write_dta(frame, path), pd.read_stata),
        "sav": (lambda path: pyreadstat.write_sav(frame, path), pd.read_spss),
        "xpt": (lambda path: pyreadstat.write_xport(frame, path, file_format_version=5), pd.read_sas),
    }
    for suffix, (write, read) in writers.items():
        path = folder / f"data.{suffix}"
        write(path)
        ours, theirs = _reading(setup, study, path, read)
        yield Row(f"`.{suffix}`, 100,000 rows", ours, "pandas", theirs)


def commands(setup: Setup) -> Iterator[Row]:
    small, large, folder = registry(setup, 10_000), registry(setup, 1_000_000), setup.fresh_folder()
    model = run_study(setup, small / "prediction.yaml", "none", 1).output
    ours = process("survreport", "predict", model, large / "registry.csv", "--out", folder / "scored.csv")
    theirs = call(lambda: pd.read_csv(large / "registry.csv").to_csv(folder / "copy.csv", index=False))[0].seconds
    met = ours.seconds <= 3 * theirs and (ours.megabytes or 0) < 1000
    yield Row("`predict`, 1,000,000 rows", ours, "pandas, to read and write", theirs, "⅓×; 1 GB", met)

    pd.read_csv(large / "registry.csv")[1000:].to_csv(folder / "earlier.csv", index=False)
    run = ("survreport", "run", large / "rct.yaml", "--out", folder / "out", "--format", "none")
    runs = [
        process(*run, "--data", data).output.splitlines()[-1]
        for data in (folder / "earlier.csv", large / "registry.csv")
    ]
    yield Row("`diff` of two runs of 1,000,000 rows", process("survreport", "diff", *runs))
    yield Row("`verify` of that folder", process("survreport", "verify", folder / "out"))

    process("survreport", "example", "trial-small", folder=folder)
    study = next(folder.glob("**/trial-small.yaml"))
    copies = [study.with_name(f"copy-{i}.yaml") for i in range(200)]
    for copy in copies:
        copy.write_bytes(study.read_bytes())
    ours, one = (
        process("survreport", "batch", *copies, "--out", folder / "batch", "--format", "html"),
        run_study(setup, study, "html"),
    )
    yield Row(
        "A batch of 200 small trials, to HTML",
        ours,
        "200 × one run",
        200 * one.seconds,
        "2×",
        ours.seconds < 100 * one.seconds,
    )

    rerun = f"import survreport\nfor _ in range(1000): survreport.run({str(study)!r}, out='long', formats=[], jobs=1)"
    process(sys.executable, "-c", rerun, folder=folder)
    for command in (("history", "long"), ("verify", "long"), ("run", study, "--out", "long", "--format", "none")):
        yield Row(f"`{command[0]}` in a folder of 1,000 runs", process("survreport", *command, folder=folder))
