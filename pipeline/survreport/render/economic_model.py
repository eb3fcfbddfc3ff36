"""extrapolation.csv: each fit's parameters with their covariances, as an economic model takes them."""

from collections.abc import Iterator

from survreport.results import Key, Results, known

MOST_PARAMETERS = 5
COLUMNS = (
    "arm",
    "model",
    "time_unit",
    "parameter",
    "estimate",
    *(f"covariance_{i + 1}" for i in range(MOST_PARAMETERS)),
)


def parameter_rows(results: Results) -> Iterator[tuple[str, ...]]:
    """A fit's rows hold its covariance matrix, with the parameters in their own order. A spline's knots follow."""
    fits: dict[Key, dict[str, float]] = {}
    for key, values in results.by_key.items():
        if key.analysis == "extrapolation_parameter":
            fits.setdefault(key._replace(at=""), {})[str(key.at)] = known(values, "estimate")
    for fit, parameters in fits.items():
        arm = results.description.variables[fit.variable].levels[fit.code]
        names, opening = list(parameters), (arm, fit.model_name, results.study.outcome.unit)
        for name in names:
            pairs = (":".join(sorted((name, other), key=names.index)) for other in names)
            keys = (fit._replace(analysis="extrapolation_covariance", at=pair) for pair in pairs)
            numbers = [parameters[name], *(known(results.by_key[key], "covariance") for key in keys)]
            yield *opening, name, *map(repr, numbers), *[""] * (MOST_PARAMETERS - len(names))
        for number in range(1, len(names) + 1):
            if knot := results.by_key.get(fit._replace(analysis="extrapolation_knot", at=str(number))):
                yield *opening, f"log_knot_{number}", repr(known(knot, "log_time")), *[""] * MOST_PARAMETERS
