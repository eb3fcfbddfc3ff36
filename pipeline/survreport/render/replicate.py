"""replicate.R, which computes a run's main numbers again in R.

Nothing that a user typed enters it as code: names are reduced to letters and digits, and all else is an R string.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from survreport.render.environment import environment
from survreport.render.tables import as_text
from survreport.results import ModelTerms, NotEstimable, Results, TextKey, VariableInfo
from survreport.results.keys import at_text
from survreport.study.terms import parts_of

# The script's own columns and functions, and R's reserved words.
TAKEN = frozenset(
    """time entry cause cluster strata Surv offset frailty tt if else repeat while function for in next break
    TRUE FALSE NULL Inf NaN NA NA_integer_ NA_real_ NA_character_ NA_complex_""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Coefficient:
    """`name` is R's."""

    name: str
    key: TextKey


def replicate_script(results: Results, rows_file: str) -> str:
    """`rows_file` is the path, from the run's folder, of the table whose columns are named by `r_names`."""
    names, variables = r_names(results), results.description.variables
    jinja = environment().overlay(autoescape=False, trim_blocks=True, keep_trailing_newline=True)
    jinja.filters = jinja.filters | {"r": _r_string, "key": _r_key, "levels": _levels}
    final = _final(results)
    fitted = [
        record for key, record in results.by_key.items() if key[:2] == ("cox", "final") and key.term in final.terms
    ]

    by_text = {key.as_text(results.description): record for key, record in results.by_key.items()}

    def known(*key: str) -> list[str]:
        return [name for name, value in by_text.get(TextKey(*key), {}).items() if isinstance(value, float)]

    return jinja.get_template("history/replicate.R.j2").render(
        study=results.study,
        description=results.description,
        variables={name: variables[name] for name in names},
        names=names,
        rows_file=rows_file,
        times=[at_text(time) for time in results.description.times],
        terms=[":".join(names[name] for name in parts_of(term)) for term in final.terms],
        in_terms=[variables[name] for name in dict.fromkeys(_in_formula(final))],
        strata=[names[name] for name in final.strata],
        complete=[names[name] for name in dict.fromkeys((*_in_formula(final), *final.strata, *final.known))],
        coefficients=lambda analysis, model: list(_coefficients(results, names, analysis, model)),
        all_estimable=all(isinstance(value, float) for record in fitted for value in record.values()),
        known=known,
    )


def r_names(results: Results) -> dict[str, str]:
    """The R name of each variable in the script. None starts another, so no two coefficients share a name."""
    final = _final(results)
    used = filter(None, (results.study.focus, *_in_formula(final), *final.strata, *final.known))
    names: dict[str, str] = {}
    for variable in sorted(dict.fromkeys(used), key=len, reverse=True):
        name = re.sub(r"^(?![A-Za-z])", "x", re.sub(r"[^A-Za-z0-9_]", "_", variable))
        while name in TAKEN or any(other.startswith(name) for other in names.values()):
            name += "_"
        names[variable] = name
    return {variable: names[variable] for variable in results.description.variables if variable in names}


def _final(results: Results) -> ModelTerms:
    """Without the terms that add nothing, such as a factor with one level left, which R would refuse."""
    final = results.models.get("final", ModelTerms("final", (), (), ()))
    idle = (None, NotEstimable.NO_ROWS, NotEstimable.ALIASED)
    fitted = (("cox", "final"), ("aft", "final"))
    working = {key.term for key, record in results.by_key.items() if key[:2] in fitted and record.get("se") not in idle}
    return replace(final, terms=tuple(term for term in final.terms if term in working))


def _in_formula(model: ModelTerms) -> list[str]:
    return [name for term in model.terms for name in parts_of(term)]


def _coefficients(results: Results, names: dict[str, str], analysis: str, model: str) -> Iterator[Coefficient]:
    variables, terms = results.description.variables, _final(results).terms
    in_formula = _in_formula(_final(results))
    for key, record in results.by_key.items():
        if (key.analysis, key.model) == (analysis, model) and key.term in terms and isinstance(record.get("se"), float):
            parts = parts_of(key.term)
            columns = {
                name: names[name] + _levels(variables[name]).get(level, level)
                for name, level in zip(parts, parts_of(key.level), strict=True)
            }
            # R names a product by the order in which its variables first appear.
            yield Coefficient(
                ":".join(columns[name] for name in sorted(parts, key=in_formula.index)),
                key.as_text(results.description),
            )


def _levels(variable: VariableInfo) -> dict[str, str]:
    """R's name for each level: its code or, since R garbles names outside its locale, its position."""
    plain = all(code.isascii() and code != "NA" for code in variable.levels)
    return {code: code if plain else str(position) for position, code in enumerate(variable.levels, 1)}


def _r_key(parts: tuple[str, ...]) -> str:
    return _r_string(",".join(as_text(cell) for cell in TextKey(*parts)))


def _r_string(text: str) -> str:
    return '"' + re.sub(r'[^ -~]|["\\]', lambda found: f"\\U{{{ord(found[0]):x}}}", text) + '"'
