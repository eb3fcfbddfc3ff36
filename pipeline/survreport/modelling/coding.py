"""From variables to model columns."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from survreport.arrays import Floats
from survreport.results import VariableInfo
from survreport.stats.fitting.forms import power_columns, spline_columns, spline_knots
from survreport.study.terms import Level, Product, Term, Terms, VariableNames, parts_of, variables_of

Values = Mapping[str, Floats]
QUARTILES = {"q25": 0.25, "q50": 0.5, "q75": 0.75}


def on_model_scale(info: VariableInfo, values: Floats) -> Floats:
    return (np.log(values) if info.log else values) / info.per


@dataclass(frozen=True)
class Coding:
    """How one variable becomes columns, with all that was learned from the rows. It stays fixed for new data."""

    info: VariableInfo
    # The first level that has rows.
    reference: int = 0
    # Both on the model's scale.
    knots: tuple[float, ...] = ()
    centre: float = 0.0
    # In the variable's own unit, interpolated on the model's scale.
    quartiles: dict[str, float] = field(default_factory=lambda: dict.fromkeys(QUARTILES, 1.0))

    @classmethod
    def learn(cls, info: VariableInfo, values: Floats) -> "Coding":
        if not len(values):
            return cls(info)
        if info.is_factor:
            return cls(info, reference=int(values.min()))
        scaled = on_model_scale(info, values)
        found = np.quantile(scaled, list(QUARTILES.values())) * info.per
        declared = tuple(on_model_scale(info, np.array(info.knots)).tolist())
        return cls(
            info,
            knots=declared or (spline_knots(scaled, info.spline) if info.spline else ()),
            centre=float(scaled.mean()) if info.degree else 0.0,
            quartiles=dict(zip(QUARTILES, (np.exp(found) if info.log else found).tolist(), strict=True)),
        )

    @property
    def curved(self) -> bool:
        return bool(self.knots) or (self.info.degree or 1) > 1

    @property
    def levels(self) -> tuple[str, ...]:
        """The name of each column."""
        return self.info.column_names(self.reference, len(self.knots))

    def columns(self, values: Floats) -> Floats:
        if self.info.is_factor:
            others = np.delete(np.arange(len(self.info.levels)), self.reference)
            return (values == others[:, None]).astype(float)
        scaled = on_model_scale(self.info, values)
        if self.knots:
            return np.vstack([scaled, spline_columns(scaled, self.knots)])
        if self.info.degree:
            return np.vstack([scaled, power_columns(scaled, self.centre, self.info.degree)])
        return scaled[None]


class Codings:
    """The codings of a cohort's variables, each learned from these rows when first needed."""

    def __init__(self, variables: Mapping[str, VariableInfo], values: Values) -> None:
        self._variables, self._values = variables, values
        self._codings: dict[str, Coding] = {}

    def coding(self, name: str) -> Coding:
        if name not in self._codings:
            self._codings[name] = Coding.learn(self._variables[name], self._values[name])
        return self._codings[name]

    def keep_curves_of(self, other: "Codings", names: VariableNames) -> None:
        """Take these variables' knots and quartiles from other rows, so that the two fits can be compared."""
        self._codings |= {name: other.coding(name) for name in names if other.coding(name).curved}

    def levels(self, term: Term) -> tuple[Level, ...]:
        if isinstance(term, str):
            return self.coding(term).levels
        first, second = self.coding(term.first), self.coding(term.second)
        return tuple(Product(a, b) for b in second.levels for a in first.levels)

    def matrix(self, terms: Terms, values: Values) -> Floats:
        return model_matrix({name: self.coding(name) for name in variables_of(terms)}, terms, values)


def model_matrix(codings: Mapping[str, Coding], terms: Terms, values: Values) -> Floats:
    """The (columns, rows) array of these terms for any rows, in original units."""
    blocks = [np.empty((0, len(next(iter(values.values()), ()))))]
    for term in terms:
        first, *second = (codings[name].columns(values[name]) for name in parts_of(term))
        blocks.append((second[0][:, None] * first).reshape(-1, first.shape[1]) if second else first)
    return blocks[1] if len(terms) == 1 else np.concatenate(blocks)
