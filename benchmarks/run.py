"""Run survreport and its peers side by side, check that they agree, and print the tables of docs/speed.md."""

import argparse
import shutil
import tempfile
from pathlib import Path

import further_models
import one_fit
import prediction
import shapes
import shaping
import studies
import sweeps
import trials
from measuring import HEADER, Setup

GROUPS = {
    "fit": one_fit.rows,
    "studies": studies.beside_r,
    "reports": studies.reports,
    "million": studies.at_a_million,
    "limit": studies.at_the_limit,
    "sweeps": sweeps.rows,
    "further": further_models.beside_r,
    "further-million": further_models.at_a_million,
    "trials": trials.rows,
    "prediction": prediction.rows,
    "shapes": shapes.odd_shapes,
    "formats": shapes.formats,
    "shaping": shaping.rows,
    "commands": shapes.commands,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(GROUPS)}; by default all")
    parser.add_argument("--rscript", default=shutil.which("Rscript") or "Rscript")
    parser.add_argument("--repeats", type=int, default=3, help="of each short measurement; the median counts")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(GROUPS):
        parser.error(f"no such group: {', '.join(unknown)}")
    disagreed = False
    with tempfile.TemporaryDirectory() as scratch:
        setup = Setup(Path(scratch), options.rscript, options.repeats)
        for name in options.groups or GROUPS:
            print(f"\n{name}\n\n{HEADER}", flush=True)
            for row in GROUPS[name](setup):
                print(row, flush=True)
                disagreed |= row.agrees is not None and not row.agrees
    return int(disagreed)


if __name__ == "__main__":
    raise SystemExit(main())
