"""R's names for a study's variables, levels and coefficients.

Nothing that a user typed enters the script as code: names are reduced to letters and digits, and all else is a string.
"""

import re
from collections.abc import Iterable
from dataclasses import replace

from survreport.results import ModelTerms, NotEstimable, Results, VariableInfo
from survreport.study.terms import in_order, variables_of

# The script's own columns and functions, and R's reserved words.
TAKEN = frozenset(
    """time entry cause cluster frailty weight sampling_stratum sampled_clusters strata Surv offset tt
    if else repeat while function for in next break
    TRUE FALSE NULL Inf NaN NA NA_integer_ NA_real_ NA_character_ NA_complex_""".split()  # noqa: SIM905
)


def r_names(results: Results) -> dict[str, str]:
    """The R name of each variable in the script. None starts another, so no two coefficients share a name."""
    final, study = working_model(results, "final"), results.study
    used = filter(None, (study.focus, *variables_of(final.terms), *final.strata, *final.known, *study.subgroups))
    names: dict[str, str] = {}
    for variable in sorted(dict.fromkeys(used), key=len, reverse=True):
        name = re.sub(r"^(?![A-Za-z])", "x", re.sub(r"[^A-Za-z0-9_]", "_", variable))
        while name in TAKEN or any(other.startswith(name) for other in names.values()):
            name += "_"
        names[variable] = name
    return {variable: names[variable] for variable in results.description.variables if variable in names}


def working_model(results: Results, name: str) -> ModelTerms:
    """Without the terms that add nothing, such as a factor with one level left, which R would refuse."""
    model = results.models.get(name, ModelTerms(name, (), (), ()))
    idle, fitted = (None, NotEstimable.NO_ROWS, NotEstimable.ALIASED), (results.design.family.form.analysis, name)
    working = {key.term for key, record in results.by_key.items() if key[:2] == fitted and record.get("se") not in idle}
    return replace(model, terms=in_order(working, model.terms))


def r_levels(variable: VariableInfo) -> dict[str, str]:
    """R's name for each level: its code or, since R garbles names outside its locale, its position."""
    plain = all(code.isascii() and code != "NA" for code in variable.levels)
    return {code: code if plain else str(position) for position, code in enumerate(variable.levels, 1)}


def r_string(text: str) -> str:
    return '"' + re.sub(r'[^ -~]|["\\]', lambda found: f"\\U{{{ord(found[0]):x}}}", text) + '"'


def r_vector(texts: Iterable[str]) -> str:
    return f"c({', '.join(map(r_string, texts))})"
