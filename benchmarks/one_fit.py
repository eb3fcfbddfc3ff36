"""One Cox fit of 1,000,000 rows by 20 columns, in process: `python one_fit.py FITTER` prints its seconds and answer."""

import json
import resource
import sys
from collections.abc import Iterator
from importlib.util import find_spec

import numpy as np
from measuring import HERE, Measured, Row, Setup, against, call, median_of, process

ROWS, COLUMNS = 1_000_000, 20


def simulate() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Unsorted rows, followed in whole days."""
    random = np.random.default_rng(1)
    x = random.normal(size=(ROWS, COLUMNS))
    death, leaves = (
        random.exponential(2000, ROWS) / np.exp(x @ np.linspace(-0.3, 0.3, COLUMNS)),
        random.uniform(1, 3650, ROWS),
    )
    return np.ceil(np.minimum(death, leaves)), death <= leaves, x


def ours(time: np.ndarray, event: np.ndarray, x: np.ndarray) -> dict[str, object]:
    from survreport.runner.executors import one_blas_thread
    from survreport.stats.cox.model import Cox
    from survreport.stats.cox.risk_sets import RiskSets
    from survreport.stats.fitting.columns import Columns, standardise
    from survreport.stats.fitting.fit import fit_model

    def fit(family: Cox, columns: Columns) -> tuple[Cox, Columns, np.ndarray, np.ndarray]:
        fitted = fit_model(family, columns)
        return family, columns, fitted.coef, fitted.covariance

    # As in every run.
    one_blas_thread()
    first, (family, columns, coef, _) = call(lambda: fit(Cox(RiskSets(time, event)), standardise(x.T)))
    # From zero, as the peer starts: within a study, a neighbouring fit gives a better start.
    further, _ = call(lambda: fit(family, columns))
    return {"seconds": first.seconds, "further": further.seconds, "coef": coef.tolist()}


def in_lifelines(time: np.ndarray, event: np.ndarray, x: np.ndarray) -> dict[str, object]:
    import lifelines
    import pandas as pd

    frame = pd.DataFrame(x).add_prefix("x").assign(time=time, event=event)
    measured, fitter = call(lambda: lifelines.CoxPHFitter().fit(frame, "time", "event"))
    return {"seconds": measured.seconds, "coef": fitter.params_.tolist()}


def in_rust(time: np.ndarray, event: np.ndarray, x: np.ndarray) -> dict[str, object]:
    from survival.regression import coxph_fit

    measured, fit = call(lambda: coxph_fit(time, event.astype(np.int32), x))
    return {"seconds": measured.seconds, "coef": list(fit.coefficients)}


FITTERS = {"survreport": ours, "lifelines": in_lifelines, "survival": in_rust}


def rows(setup: Setup) -> Iterator[Row]:
    def answer_of(*command: str) -> dict:
        def once() -> Measured:
            output = process(*command).output
            return Measured(json.loads(output)["seconds"], output)

        return json.loads(median_of(setup.repeats, once).output)

    data = setup.scratch / "one_fit.bin"
    time, event, x = simulate()
    np.vstack([time, event, x.T]).tofile(data)
    found = {name: answer_of(sys.executable, __file__, name) for name in FITTERS if find_spec(name)}
    found["R coxph"] = answer_of(setup.rscript, str(HERE / "one_fit.R"), str(data), str(ROWS))
    own = found.pop("survreport")
    for peer, theirs in found.items():
        agrees = np.allclose(own["coef"], theirs["coef"], atol=1e-5)
        measured = Measured(own["seconds"], megabytes=own["megabytes"])
        yield against("One Cox fit, 1,000,000 × 20", measured, peer, theirs["seconds"], 3, agrees)
    yield against(
        "A further fit on the same rows", Measured(own["further"]), "R coxph.fit", found["R coxph"]["further"], 4
    )


if __name__ == "__main__":
    answer = FITTERS[sys.argv[1]](*simulate())
    print(json.dumps(answer | {"megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3}))
