"""Variables and roles that stand for many columns, such as `gene_*`."""

import re
from collections.abc import Iterable
from itertools import chain

from survreport.study.codes import loose
from survreport.study.models import Study, Variable
from survreport.study.roles import ROLE_LISTS
from survreport.study.terms import parse_term, variables_of


def as_pattern(wildcard: str) -> re.Pattern[str]:
    """Only `*` is special. Each inner part takes its first match, so that no name takes long to test."""
    first, *inner, last = map(re.escape, wildcard.split("*"))
    return re.compile(f"^{first}{''.join(f'(?>.*?{part})' for part in inner)}.*{last}$", re.IGNORECASE | re.DOTALL)


def wildcards(study: Study) -> dict[str, re.Pattern[str]]:
    return {
        name: as_pattern(name)
        for name, variable in study.variables.items()
        if "*" in name and not (variable.column or variable.formula)
    }


def names_in_roles(study: Study) -> list[str]:
    """What the study itself says of the columns, before any file is read."""
    listed = [name for key in ROLE_LISTS for name in getattr(study, key) or ()]
    in_patterns = [name for pattern in study.patterns.values() for name in pattern]
    published = map(parse_term, study.published.coefficients if study.published else ())
    in_models = variables_of((*study.products, *published, *chain(*study.compared.values())))
    return [
        *filter(None, [study.focus]),
        *listed,
        *in_models,
        *study.in_declared_models,
        *study.auxiliary,
        *in_patterns,
    ]


def with_groupings(study: Study) -> Study:
    """A column by which a model is validated is a factor, whether or not it is declared."""
    undeclared = [name for name in study.validation.groupings if name not in study.variables]
    factors = dict.fromkeys(undeclared, Variable(type="categorical"))
    return study.model_copy(update={"variables": study.variables | factors}) if factors else study


def with_columns(study: Study, header: Iterable[str]) -> Study:
    """The study with each wildcard spelt out. One that matches nothing, or is a column's very name, stays."""
    patterns = wildcards(study)
    if not patterns and not any("*" in name for name in names_in_roles(study)):
        return study
    free = _free_columns(study, header, patterns)
    variables = {}
    for name, variable in study.variables.items():
        is_wild = name in patterns and name not in free
        matches = [column for column in free if patterns[name].match(column)] if is_wild else []
        for column in matches:
            plain = re.sub("[:=]", "_", column)
            variables[plain] = variable if plain == column else variable.model_copy(update={"column": column})
            del free[column]
        if not matches:
            variables[name] = variable
    changes = {"variables": variables, **_spelt_out_roles(study, list(variables))}
    return study.model_copy(update=changes | _spelt_out_groups(study, list(variables)))


def _spelt_out_groups(study: Study, names: list[str]) -> dict[str, object]:
    """The declared models, and the auxiliary variables."""
    open_names = [name for name in names if name not in (study.focus, *study.strata)]

    def spelt_out(listed: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(found for name in listed for found in _matches(name, open_names)))

    found: dict[str, object] = {}
    if study.models:
        found["models"] = {title: spelt_out(listed) for title, listed in study.models.items()}
    if study.imputation:
        found["imputation"] = study.imputation.model_copy(update={"auxiliary": spelt_out(study.auxiliary)})
    return found


def _free_columns(study: Study, header: Iterable[str], patterns: Iterable[str]) -> dict[str, None]:
    """The columns to which the study gives no other use, in their order."""
    declared = [name for name in study.variables if name not in patterns]
    groups = (study.id_column, study.cluster, study.frailty, study.data.frequency, *study.sampling_columns)
    used = (*study.outcome.columns, *declared, *map(study.column, declared), *filter(None, groups))
    taken = set(map(loose, used))
    return dict.fromkeys(column for column in header if column and loose(column) not in taken)


def _spelt_out_roles(study: Study, names: list[str]) -> dict[str, tuple[str, ...]]:
    """A wildcard passes over the treatment or exposure, the strata and the mediators, which have no second role."""
    roles = {}
    for key in ROLE_LISTS:
        listed = getattr(study, key) or ()
        if any("*" in name for name in listed):
            apart = {
                study.focus,
                study.validation.leave_out,
                *(name for other in {"strata", "mediators"} - {key} for name in getattr(study, other)),
            }
            open_names = [name for name in names if name not in apart]
            roles[key] = tuple(dict.fromkeys(found for name in listed for found in _matches(name, open_names)))
    return roles


def _matches(name: str, names: list[str]) -> list[str]:
    if "*" not in name or name in names:
        return [name]
    return list(filter(as_pattern(name).match, names)) or [name]
