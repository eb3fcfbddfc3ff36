"""The study file as frozen models."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from survreport.study.units import TimeUnit

Names = tuple[str, ...]
StudyType = Literal["rct", "exposure-effect", "association", "prediction"]
VariableType = Literal["categorical", "ordinal", "continuous"]
ModelFamily = Literal["cox", "exponential", "weibull", "loglogistic", "lognormal"]
SelectionMethod = Literal["collett", "backward", "full"]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Keep(Section):
    column: str
    among: Names | None = Field(None, alias="in")
    min: str | None = None
    max: str | None = None
    reason: str | None = None


class Join(Section):
    path: str
    by: str


class Source(Section):
    path: str | None = None
    url: str | None = None
    query: str | None = None
    id: str | None = None
    missing: Names = ()
    join: tuple[Join, ...] = ()
    keep: tuple[Keep, ...] = ()


class Outcome(Section):
    label: str = "Event"
    origin: str | None = None
    time: str | None = None
    start: str | None = None
    end: str | None = None
    date_format: str | None = None
    cutoff: str | None = None
    entry: str | None = None
    unit: TimeUnit
    status: str | None = None
    event: Names = ()
    censored: Names = ()
    competing: Names = ()
    paramcd: str | None = None
    landmark: float | None = None
    recurrent: bool = False


class Variable(Section):
    type: VariableType
    column: str | None = None
    label: str | None = None
    levels: dict[str, str] | None = None
    unit: str | None = None
    per: float = 1.0
    transform: Literal["log"] | None = None
    cut: tuple[float, ...] = ()
    degree: int | None = None
    spline: int | None = None


class Selection(Section):
    method: SelectionMethod | None = None
    alpha: float = 0.10
    bootstrap: int | None = None


class Validation(Section):
    bootstrap: int = 200
    data: Source | None = None


class Multistate(Section):
    initial: str
    states: dict[str, str]
    transitions: tuple[tuple[str, str], ...]


class Imputation(Section):
    datasets: int = 20


class Settings(Section):
    ties: Literal["efron", "breslow"] = "efron"
    alpha: float = 0.05
    confidence: float = 0.95
    km_interval: Literal["log-log", "log", "plain"] = "log-log"
    ph_transform: Literal["km", "identity", "log", "rank"] = "km"
    change_in_estimate: float = 0.10
    rmst_time: float | None = None
    generalised_gamma: bool = False
    seed: int = 1


class Report(Section):
    time_unit: TimeUnit | None = None


class Study(Section):
    title: str
    type: StudyType
    data: Source
    outcome: Outcome
    variables: dict[str, Variable]
    times: tuple[float, ...] = ()
    treatment: str | None = None
    covariates: Names = ()
    subgroups: Names = ()
    exposure: str | None = None
    confounders: Names = ()
    candidates: Names = ()
    forced: Names = ()
    modifiers: Names | None = None
    mediators: Names = ()
    interactions: Names = ()
    propensity: tuple[Literal["stratification", "weighting", "matching"], ...] = ()
    selection: Selection = Selection()
    validation: Validation = Validation()
    strata: Names = ()
    cluster: str | None = None
    frailty: str | None = None
    multistate: Multistate | None = None
    imputation: Imputation | None = None
    patterns: dict[str, dict[str, str]] = {}
    model: ModelFamily = "cox"
    settings: Settings = Settings()
    report: Report = Report()

    @property
    def focus(self) -> str | None:
        """The treatment or exposure."""
        return self.treatment or self.exposure

    @property
    def others(self) -> Names:
        """The covariates, confounders or candidates, with the forced variables and modifiers among them."""
        listed = (*self.covariates, *self.confounders, *self.candidates, *self.forced, *(self.modifiers or ()))
        return tuple(dict.fromkeys(listed))

    @property
    def selection_method(self) -> SelectionMethod:
        return self.selection.method or ("full" if self.type == "prediction" else "collett")
