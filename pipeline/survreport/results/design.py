"""The design of a study: what its rows and its outcome are. It is decided once, for every stage and section."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from survreport.study.families import FAMILIES, Family


class Feature(StrEnum):
    """Something about the data that a method must allow for, or not be used."""

    STRATA = "strata"
    CLUSTERS = "clusters"
    # Delayed entry, or (start, stop] rows.
    ENTRY = "entry"
    SEVERAL_ROWS = "several_rows"
    COMPETING = "competing"
    RECURRENT = "recurrent"
    MULTISTATE = "multistate"
    WEIGHTS = "weights"
    # Imputation was asked for, and there are values to impute.
    IMPUTATION = "imputation"


Curve = Literal["km", "cif", "mean_count"]
Measure = Literal["hr", "cause_specific", "rate_ratio", "time_ratio"]


@dataclass(frozen=True)
class Design:
    model: str
    features: tuple[Feature, ...]

    @property
    def family(self) -> Family:
        return FAMILIES[self.model]

    @property
    def clustered(self) -> bool:
        return Feature.CLUSTERS in self.features

    @property
    def weighted(self) -> bool:
        return Feature.WEIGHTS in self.features

    @property
    def imputed(self) -> bool:
        return Feature.IMPUTATION in self.features

    @property
    def has_entry(self) -> bool:
        return Feature.ENTRY in self.features

    @property
    def competing(self) -> bool:
        return Feature.COMPETING in self.features

    @property
    def recurrent(self) -> bool:
        return Feature.RECURRENT in self.features

    @property
    def curve(self) -> Curve:
        """The analysis whose curve describes this outcome truly."""
        return "mean_count" if self.recurrent else "cif" if self.competing else "km"

    @property
    def height(self) -> Literal["survival", "cif", "mean_count"]:
        """The statistic that is that curve's height."""
        return "survival" if self.curve == "km" else self.curve

    @property
    def mean(self) -> Literal["rmst", "rmtl"]:
        """The analysis and statistic of the area that sums up that curve. A mean count has none."""
        return "rmtl" if self.competing else "rmst"

    @property
    def measure(self) -> Measure:
        """What the final model's ratios are ratios of."""
        if self.family.parametric:
            return "time_ratio"
        return "cause_specific" if self.competing else "rate_ratio" if self.recurrent else "hr"


@dataclass(frozen=True)
class LeftOut:
    """A stage that did not run, because it does not honour these features of the design."""

    stage: str
    features: tuple[Feature, ...]
