"""The study file as frozen models. Each key's docstring is its entry in the JSON Schema and the manual."""

from itertools import chain
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field

from survreport.study import limits
from survreport.study.codes import Codes, loose
from survreport.study.disclosure import Disclosure
from survreport.study.families import FAMILIES, Family
from survreport.study.fields import (
    AnyCase,
    Code,
    Distinct,
    Duration,
    Levels,
    Names,
    Numbers,
    OneOrMore,
    Positive,
    Proportion,
    Resamples,
    Section,
    Text,
    Time,
)
from survreport.study.formulas import parse_formula
from survreport.study.outcome import Outcome
from survreport.study.plan import Extrapolation, FurtherAnalysis, Holm, Hypothesis, Monitoring, Testing, TippingPoint
from survreport.study.prediction import PublishedOrPath, Validation
from survreport.study.report import Report
from survreport.study.sources import Source
from survreport.study.terms import Terms, parse_term, variables_of

StudyType = Literal["rct", "exposure-effect", "association", "prediction", "description"]
VariableType = Literal["categorical", "ordinal", "continuous"]
if TYPE_CHECKING:
    ModelFamily = str
else:
    ModelFamily = Literal[*FAMILIES]
SelectionMethod = Literal["collett", "backward", "full", "lasso", "ridge", "elastic-net"]
STEPWISE = ("collett", "backward")
# The lasso's share of each method's penalty. The rest is ridge's.
MIXES = {"lasso": 1.0, "ridge": 0.0, "elastic-net": 0.5}
PropensityMethod = Literal["stratification", "weighting", "overlap", "matching"]


class Variable(Section):
    """A column to analyse. A name with `*` in it stands for every column that matches, here and in the roles."""

    type: Annotated[VariableType, AnyCase]
    """Categorical and ordinal variables are factors; an ordinal one is also tested for trend."""
    column: Text | None = None
    """The column. Default: the variable's name."""
    formula: Text | None = None
    """Arithmetic and comparisons on columns, in place of `column`: `weight / (height / 100) ** 2`."""
    label: Text | None = None
    """The name in the report. Default: the file's label, or the variable's name."""
    levels: Levels | None = None
    """A factor's codes, or codes with labels; the first is the reference. Default: the file's, sorted."""
    groups: dict[str, Names] = Field(default_factory=dict)
    """In place of `levels`, levels made of several codes, as `{Early: [1, 2], Late: [3, 4]}`."""
    missing: Names = ()
    """Codes for a missing value in this column alone."""
    valid: Numbers = ()
    """The least and greatest possible values, as `[0, 120]`. Any other is an error, in `predict` too."""
    cap: Numbers = ()
    """Two bounds, as `[0, 20]`. A value beyond one becomes that bound."""
    unit: Text | None = None
    """The unit of a continuous variable."""
    per: Positive = 1.0
    """The change in a continuous variable that a ratio refers to."""
    transform: Literal["log"] | None = None
    """Model the natural logarithm."""
    cut: Annotated[tuple[float, ...], OneOrMore, Field(max_length=limits.LEVELS - 1)] = ()
    """Model groups split at these rising values. A value on a boundary is in the group above it."""
    quantiles: Annotated[int, Field(ge=2, le=20)] | None = None
    """Model this many groups, cut at the analysed rows' quantiles. A value on a boundary is in the group below it."""
    reference: Code | None = None
    """What the ratios compare with: a level, a value within a group of `cut` or `quantiles`, or a point of a curve."""
    degree: Annotated[int, Field(ge=2, le=3)] | None = None
    """Model a polynomial of this degree."""
    spline: Annotated[int, Field(ge=3, le=7)] | None = None
    """Model a restricted cubic spline with this many knots."""
    knots: Numbers = ()
    """Model a restricted cubic spline with its knots at these 3 to 7 rising values."""

    @property
    def is_factor(self) -> bool:
        return self.type != "continuous" or bool(self.intervals)

    @property
    def intervals(self) -> int:
        """Into how many groups a continuous variable is split; 0 if it is not."""
        return len(self.cut) + 1 if self.cut else self.quantiles or 0

    @property
    def declared_levels(self) -> tuple[str, ...]:
        """The codes of the levels that the study lists, or the names of its groups."""
        return tuple(self.levels or self.groups)


class Selection(Section):
    """How variables are chosen."""

    method: Annotated[SelectionMethod | None, AnyCase] = None
    """Default: `collett` for association and `full` for prediction. An exposure takes only `full`, to keep all."""
    alpha: Proportion = 0.10
    """The p-value below which a variable stays, in `collett` and `backward`."""
    penalty: Positive | None = None
    """The λ of `lasso`, `ridge` or `elastic-net`, on glmnet's scale. Default: by ten-fold cross-validation."""
    mix: Proportion = MIXES["elastic-net"]
    """The lasso's share of an elastic net's penalty: glmnet's `alpha`."""
    bootstrap: Resamples | None = None
    """Resamples on which the selection is repeated. Default: 200 up to 10,000 rows, none above."""


class Multistate(Section):
    """States that subjects move between."""

    initial: Text
    """The name of the state in which every subject starts."""
    states: Levels
    """For each status code, the name of the state that it leads to."""
    transitions: Annotated[tuple[tuple[Code, Code], ...], Distinct, Field(min_length=1)]
    """The possible moves, each as `[from, to]` by the states' names."""

    @property
    def names(self) -> tuple[str, ...]:
        """The initial state, then the others in their declared order."""
        return tuple(dict.fromkeys((self.initial, *self.states.values())))

    @property
    def moves(self) -> tuple[tuple[int, int], ...]:
        """The transitions as positions in `names`."""
        return tuple((self.names.index(origin), self.names.index(target)) for origin, target in self.transitions)

    def reachable(self, state: str) -> set[str]:
        """This state and all that can follow it."""
        found = {state}
        while further := {target for origin, target in self.transitions if origin in found} - found:
            found |= further
        return found


class Imputation(Section):
    """Multiple imputation of missing covariates. The pooled result is the answer, with complete cases beside it."""

    datasets: Annotated[int, Field(ge=2, le=500)] = 20
    """How many completed data sets are pooled."""
    auxiliary: Names = ()
    """Further variables that help to predict the missing values. No reported model has them."""


class Survey(Section):
    """The design of a sample survey. Rows that `keep` leaves out still count in it."""

    strata: Text | None = None
    """The column of sampling strata. Default: one stratum."""
    cluster: Text | None = None
    """The column of primary sampling units, numbered within strata. Default: each subject is one."""


class Settings(Section):
    """Statistical conventions."""

    ties: Annotated[Literal["efron", "breslow"], AnyCase] = "efron"
    """How Cox models treat tied event times."""
    alpha: Proportion = 0.05
    """The level of tests."""
    check_alpha: Proportion = 0.05
    """The level that the checks of the final model share among them."""
    confidence: Annotated[float, Field(ge=0.5, lt=1)] = 0.95
    """The coverage of intervals."""
    km_interval: Literal["log-log", "log", "plain"] = "log-log"
    """The scale of a survival curve's interval."""
    ph_transform: Literal["km", "identity", "log", "rank"] = "km"
    """The scale of time in the test of proportional hazards."""
    change_in_estimate: Proportion = 0.10
    """The relative change in the exposure's ratio that marks a confounder."""
    rmst_time: Duration | None = None
    """The horizon of the restricted mean. Default: the earliest of the groups' last times."""
    periods: Annotated[tuple[Duration, ...], OneOrMore, Field(max_length=limits.PERIOD_CUTS)] = ()
    """The rising times at which hazard ratios are split. Default: the median event time, if a check calls for it."""
    stratify_subgroups: bool = True
    """Whether the ratios within subgroups, and the tests of interaction, keep the trial's `strata`."""
    generalised_gamma: bool = False
    """Whether to add the generalised gamma to the parametric fits."""
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 1
    """The seed of all resampling and imputation."""


class Study(Section):
    """A survreport study."""

    title: Text
    """The report's title."""
    type: Annotated[StudyType, AnyCase]
    """The kind of question, which decides the strategy."""
    population: Text | None = None
    """The name of those analysed, such as `Intention to treat`. Page one gives it."""
    data: Source = Source()
    """Where the data is. It may be left out where a DataFrame or `--data` is given."""
    outcome: Outcome
    """The time to the event."""
    variables: Annotated[dict[str, Variable], Field(max_length=limits.CANDIDATES)] = Field(default_factory=dict)
    """The variables, by the names that the keys below use."""
    times: Annotated[tuple[Time, ...], OneOrMore, Field(max_length=limits.REPORT_TIMES)] = ()
    """The times at which survival is reported. Default: round values within follow-up."""
    treatment: Text | None = None
    """The randomised factor."""
    by: Text | None = None
    """A factor, for one curve at each of its levels."""
    covariates: Names = ()
    """Variables for the baseline table and, in a trial, the adjusted model."""
    subgroups: Names = ()
    """Factors within whose levels the treatment or exposure is estimated."""
    hypothesis: Hypothesis | None = None
    """What the trial sets out to show. Default: any difference, by the two-sided log-rank test."""
    monitoring: Monitoring | None = None
    """Interim looks, which keep the hypothesis's error rate."""
    tipping_point: TippingPoint | None = None
    """A sensitivity analysis for informative censoring."""
    extrapolation: Extrapolation | None = None
    """Survival beyond follow-up."""
    exposure: Text | None = None
    """The variable whose effect is wanted."""
    confounders: Names = ()
    """Variables that may confound the exposure."""
    models: Annotated[dict[Text, Names], Field(max_length=limits.MODELS)] = Field(default_factory=dict)
    """The main table's models, each a name with what it adjusts for: `{Model 1: [age, sex]}`."""
    candidates: Names = ()
    """Variables to select from."""
    forced: Names = ()
    """Variables that stay in the model whatever the data says."""
    modifiers: Names | None = None
    """Variables that may modify the exposure's effect. Default: every confounder, with Holm's correction."""
    mediators: Names = ()
    """Variables on the path from exposure to outcome. Only one further model has them."""
    interactions: Names = ()
    """Product terms, as `"a:b"`. They stay in the model with their main effects; in a trial, the adjusted one."""
    propensity: Annotated[tuple[PropensityMethod, ...], OneOrMore, Distinct] = ()
    """Propensity score analyses of a binary exposure."""
    selection: Selection = Selection()
    """How variables are chosen."""
    validation: Validation = Validation()
    """How the model is validated."""
    compare: Annotated[dict[str, Names], Field(max_length=limits.COMPARED)] = Field(default_factory=dict)
    """Other models by their names, as `{Basic: [age, size]}`. Each is set against the study's own."""
    shrink: bool = False
    """Whether the coefficients are multiplied by the uniform shrinkage factor, and the baseline fitted again."""
    published: PublishedOrPath = None
    """A model from elsewhere, for the study's data to validate. Nothing is then fitted but its recalibration."""
    strata: Names = ()
    """Factors whose levels each have their own baseline hazard."""
    cluster: Text | None = None
    """A column that groups dependent rows. Variances are then robust."""
    frailty: Text | None = None
    """A column whose groups share a gamma frailty, in a further model."""
    weights: Text | None = None
    """A column of sampling or inverse-probability weights. Variances are then robust."""
    survey: Survey | None = None
    """The strata and clusters in which the weighted sample was drawn."""
    multistate: Multistate | None = None
    """States and transitions, for a multi-state model."""
    imputation: Imputation | None = None
    """Multiple imputation of missing covariates. `{}` asks for the defaults."""
    patterns: Annotated[dict[str, dict[str, Code]], Field(max_length=limits.LEVELS)] = Field(default_factory=dict)
    """Named sets of values, one for each variable in the models, whose survival is predicted."""
    model: Annotated[ModelFamily, AnyCase] = "cox"
    """The model that the strategy fits."""
    settings: Settings = Settings()
    """Statistical conventions."""
    report: Report = Report()
    """How the report looks."""
    disclosure: Disclosure = Disclosure()
    """How `survreport release` hides and rounds counts."""
    analyses: Annotated[dict[str, FurtherAnalysis], Field(max_length=limits.ANALYSES)] = Field(default_factory=dict)
    """Further endpoints and sensitivity analyses by their names, in the same run, plan and report."""
    testing: Testing = ()
    """The analyses that may claim an effect, in a fixed sequence from `primary`; or `{holm: [primary, ...]}`."""
    matrix: dict[str, dict[str, dict[str, Any]]] = Field(default_factory=dict)
    """For `batch`: axes of named alternatives, each some keys of a study. Every combination is run."""

    @property
    def focus(self) -> str | None:
        """The treatment or exposure, or the factor by which a description goes."""
        return self.treatment or self.exposure or self.by

    @property
    def fits_models(self) -> bool:
        return self.type != "description"

    @property
    def flows_in_subjects(self) -> bool:
        """Whether the flow diagram counts subjects, as CONSORT asks, and not the rows of the file."""
        return bool(self.type in ("rct", "description") or self.outcome.paramcd)

    @property
    def has_hypothesis(self) -> bool:
        """Whether page one says that a hypothesis was met, or was not."""
        return bool(self.hypothesis or self.monitoring)

    @property
    def to_test(self) -> Hypothesis:
        """The declared hypothesis, or the default one."""
        return self.hypothesis or Hypothesis()

    @property
    def alpha(self) -> float:
        """The level of the deciding test, on as many sides as that has."""
        return self.to_test.alpha or self.settings.alpha * self.to_test.sides / 2

    @property
    def tested(self) -> tuple[str, ...]:
        """The analyses that `testing` names."""
        return self.testing.holm if isinstance(self.testing, Holm) else self.testing

    @property
    def family(self) -> Family:
        return FAMILIES[self.model]

    @property
    def products(self) -> Terms:
        """The declared interactions."""
        return tuple(map(parse_term, self.interactions))

    @property
    def interacting(self) -> tuple[str, ...]:
        """The variables in the declared interactions."""
        return variables_of(self.products)

    @property
    def others(self) -> tuple[str, ...]:
        """The covariates, confounders or candidates, with the forced, modifying and interacting ones among them."""
        listed = (*self.covariates, *self.confounders, *self.candidates, *self.forced, *(self.modifiers or ()))
        return tuple(dict.fromkeys((*listed, *self.interacting)))

    @property
    def compared(self) -> dict[str, Terms]:
        """The terms of each model under `compare`. A product brings its variables."""
        listed = {name: tuple(map(parse_term, terms)) for name, terms in self.compare.items()}
        return {name: tuple(dict.fromkeys((*variables_of(terms), *terms))) for name, terms in listed.items()}

    @property
    def needed(self) -> tuple[str, ...]:
        """The variables that must all be known in the rows on which models are chosen and compared."""
        return tuple(dict.fromkeys((*self.others, *variables_of(chain(*self.compared.values())))))

    @property
    def modelled(self) -> tuple[str, ...]:
        """Every variable that can have a coefficient."""
        named = (self.focus, *self.needed, *self.mediators, *self.subgroups, *self.in_declared_models)
        return tuple(dict.fromkeys(filter(None, named)))

    @property
    def in_declared_models(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for names in self.models.values() for name in names))

    @property
    def auxiliary(self) -> tuple[str, ...]:
        return self.imputation.auxiliary if self.imputation else ()

    @property
    def in_final_model(self) -> tuple[str, ...]:
        """Every variable that the final model may have, its strata included."""
        return tuple(
            filter(None, (self.focus, *(() if self.treatment or not self.fits_models else self.others), *self.strata))
        )

    @property
    def selection_method(self) -> SelectionMethod:
        return self.selection.method or ("full" if self.type == "prediction" else "collett")

    @property
    def penalised(self) -> bool:
        return self.selection.method in MIXES

    @property
    def describes_only_the_leading(self) -> bool:
        """Whether there are too many variables to describe, in a study that does not need each one's own results."""
        return bool(self.penalised or self.published) and len(self.variables) > limits.DESCRIBED

    @property
    def range_comes_from(self) -> Literal["development", "validation"]:
        """The data whose values bound those that the model scores. One that is written out brings no range."""
        return "validation" if self.published and not self.published.path else "development"

    @property
    def predicts_as_fitted(self) -> bool:
        """Whether risks come from a maximum of the likelihood, and so have standard errors."""
        return not (self.penalised or self.shrink or self.published)

    @property
    def mix(self) -> float:
        """The lasso's share of a penalised study's penalty."""
        return self.selection.mix if self.selection.method == "elastic-net" else MIXES[self.selection_method]

    @property
    def competing_codes(self) -> tuple[str, ...]:
        """The declared ones, and those of the states from which the event cannot be reached."""
        if not self.multistate:
            return self.outcome.rivals
        states, event = self.multistate.states, Codes(self.outcome.event)
        goals = {name for code, name in states.items() if code in event}
        return tuple(code for code, name in states.items() if not goals & self.multistate.reachable(name))

    @property
    def id_column(self) -> str | None:
        return self.data.id or ("USUBJID" if self.outcome.paramcd else None)

    @property
    def sampling_columns(self) -> dict[str, str]:
        """The columns of the weights and of the survey's design, each with the key that names it."""
        survey = self.survey or Survey()
        named = {self.weights: "weights", survey.strata: "survey.strata", survey.cluster: "survey.cluster"}
        return {column: key for column, key in named.items() if column}

    def most_levels(self, variable: str) -> int:
        return limits.STRATA if variable in self.strata and variable not in self.modelled else limits.LEVELS

    def column(self, variable: str) -> str:
        """The name of the variable's column. One that a formula makes goes by that formula."""
        declared = self.variables[variable]
        return f"= {declared.formula}" if declared.formula else declared.column or variable

    def declared_on(self, column: str) -> list[Variable]:
        """The variables that are this column of a file."""
        return [each for name, each in self.variables.items() if loose(self.column(name)) == loose(column)]

    def missing_codes(self, column: str) -> list[str]:
        """A variable's `missing` holds for its column in `keep` and in formulas too."""
        return [code for variable in self.declared_on(column) for code in variable.missing]

    def sources(self, variable: str) -> tuple[str, ...]:
        """The columns of a file from which the variable comes."""
        formula = self.variables[variable].formula
        return parse_formula(formula).columns if formula else (self.column(variable),)
