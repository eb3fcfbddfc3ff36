"""What every section builds on: the results by key, their labels, and the facts that several sections share."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from jinja2 import Environment

from survreport.render.document import Basis, Text, ref, see
from survreport.render.labels import Labels
from survreport.render.lookup import Record
from survreport.render.numbers import Formatter, plain
from survreport.render.outcome import names_endpoint, within_sentence
from survreport.render.pieces import phrases
from survreport.render.wording import Wording, wording_environment
from survreport.render.words import words
from survreport.results import Decision, Finding, Panel, Results
from survreport.results.answer import Lead
from survreport.results.looks import OPEN_VIEWS
from survreport.results.run import RunInfo
from survreport.study.plan import Holm
from survreport.study.terms import Term


class Facts:
    def __init__(
        self,
        results: Results,
        run: RunInfo,
        own_wording: Mapping[str, str] | None = None,
        further: Mapping[str, Results] | None = None,
        is_primary: bool = True,
    ) -> None:
        self.is_primary = is_primary
        self.results, self.run, self._own_wording = results, run, own_wording or {}
        # The plan's other analyses, by their names.
        self.further = {name: Facts(each, run, own_wording, None, False) for name, each in (further or {}).items()}
        self.study = study = results.study
        self.description = description = results.description
        self.models, self.figures = results.models, results.figures
        self.labels = Labels(results, Formatter(results))
        self.get, self.find, self.ratio_of = self.labels.lookup.get, self.labels.lookup.find, self.labels.lookup.ratio
        self.confidence = f"{plain(100 * study.settings.confidence)}%"

        self.released = results.released
        self.trial = study.type == "rct"
        # The treatment or exposure, if there is one, and the codes of its levels, if it has any.
        self.focus = study.focus or ""
        self.groups = list(description.variables[self.focus].levels) if self.focus else []
        self.answer = results.answer
        # Whether the hazards of the treatment or exposure are not proportional, so that its ratios are averages.
        self.is_average = self.focus in results.answer.averages
        self.key_time = results.answer.time or 0.0
        self.design = design = results.design
        self.competing, self.recurrent = design.competing, design.recurrent

        # The analysis and statistic of the curve that describes the outcome, and of the area that sums it up.
        self.curve, self.height, self.mean = design.curve, design.height, design.mean

        # The analysis and statistic of the models that the strategy fits.
        self.cox = not design.family.parametric
        self.fit, self.ratio = design.family.form.analysis, design.family.form.ratio
        self.sample = self.get("sample")
        self.final = self.get(self.fit, "final")
        self.fitted = "loglik" in self.final
        self.terms = list(self.models["final"].terms) if "final" in self.models else []

    def wording(self, name: str) -> Wording:
        """The macros of templates/wording/NAME.jinja."""
        return Wording(self.jinja, name)

    def label(self, term: Term) -> Text:
        return phrases.label(self.labels, term)

    def listed(self, terms: Sequence[Term]) -> Text:
        return phrases.listing([self.label(term) for term in terms])

    def decisions(self, *rules: str) -> list[Decision]:
        return [decision for decision in self.results.decisions if decision.rule in rules]

    def findings(self, check: str) -> list[Finding]:
        return [finding for finding in self.results.findings if finding.check == check]

    def panels(self, figure: str) -> tuple[Panel, ...]:
        """None, if the run has no such figure."""
        return self.figures[figure].panels if figure in self.figures else ()

    def evidence(self, judged: Decision | Finding) -> Record:
        return self.get(*judged.evidence)

    def ratio_of_lead(self, lead: Lead) -> Record:
        """With page one's interval, under the name that the fits give their ratios."""
        row = (self.get(*lead.key._replace(analysis="answer_ratio")) or self.get(*lead.key)).values
        values = {self.ratio: row["estimate"], "lower": row["lower"], "upper": row["upper"]}
        return Record(lead.source, values, self.labels.formatter)

    def page_one_ratio(self, level: str) -> Record:
        """That of one level of the treatment or exposure, as `estimate`."""
        return self.get("answer_ratio", "", self.focus, level) or self.get("answer", "", self.focus, level)

    @property
    def plan_decides(self) -> bool:
        """Whether a verdict needs more than a two-sided log-rank p, so that no section may draw one from that."""
        return self.study.has_hypothesis or isinstance(self.study.testing, Holm)

    @property
    def is_open(self) -> bool:
        """Whether this is a trial's open report, which has nothing by arm."""
        return self.run.view in OPEN_VIEWS

    @property
    def unguarded_looks(self) -> int:
        """The number of a trial's looks, if there are several and no boundary allows for them."""
        return self.run.looks if self.trial and self.run.looks > 1 and not self.study.monitoring else 0

    @property
    def is_locked(self) -> bool:
        return self.run.plan is not None

    def few_events(self, model: str) -> Record | None:
        """This model's events for each parameter, if they are too few."""
        return next((self.evidence(each) for each in self.findings("few_events") if each.evidence.model == model), None)

    @property
    def is_adjusted(self) -> bool:
        """Whether an exposure's answer allows for other variables, so that its absolute results are standardised."""
        return not self.trial and bool(self.answer.adjusted_for or (self.study.fits_models and self.study.strata))

    @property
    def basis(self) -> Basis:
        study = self.study
        return Basis(study.population or "", study.report.cutoff or study.outcome.cutoff or "")

    @cached_property
    def varying(self) -> list[Term]:
        """The variables that change during follow-up."""
        return [term for finding in self.findings("time_varying") for term in finding.terms]

    @cached_property
    def not_proportional(self) -> list[Term]:
        return [term for finding in self.findings("proportional_hazards") for term in finding.terms]

    @cached_property
    def focus_varies(self) -> list[Record]:
        """The ratios of the treatment or exposure by period, where its hazards are not proportional."""
        return (
            self.find("time_split", "hr", model="final", term=self.focus) if self.focus in self.not_proportional else []
        )

    @cached_property
    def modifiers(self) -> list[str]:
        return [each.key.variable for each in self.find("selection", "modifier", model="final") if each["modifier"]]

    @cached_property
    def selects(self) -> bool:
        """Whether the data chose the final model's terms."""
        return bool(self.study.others) and not self.trial and self.study.selection_method != "full"

    @property
    def selection_mattered(self) -> bool:
        """Whether the data chose another model than the one that simply holds every variable."""
        return self.selects and (bool(self.modifiers) or not {*self.study.others} <= {*self.terms})

    @cached_property
    def effects(self) -> list[Record]:
        """The final model's ratios of the treatment or exposure."""
        if self.trial:
            return self.find(self.fit, self.ratio, model="final", term=self.focus)
        return self.find("effect", self.ratio, model="final")

    @cached_property
    def imputation(self) -> Record | None:
        """Its summary, where the models are pooled over imputed values."""
        return next(iter(self.find("imputation", "sweeps")), None)

    @cached_property
    def fine_gray(self) -> str:
        """The Fine–Gray model that the text quotes."""
        return "stratified" if self.get("fine_gray", "stratified") else "final"

    @cached_property
    def ranked(self) -> list[Term]:
        """The final model's terms, the most important first."""
        tested = self.find("selection", "importance", model="final")
        names = [each.key.term for each in sorted(tested, key=lambda each: each["importance"].value, reverse=True)]
        return names + [term for term in self.terms if term not in names]

    @property
    def main_figure(self) -> str:
        """Page one's figure, which no section repeats."""
        return self.answer.figure

    @cached_property
    def leading(self) -> list[Term]:
        """As many of the ranked terms as page one's forest plot has room for."""
        return [term for i, term in enumerate(self.ranked, 1) if i == 1 or self._lines(self.ranked[:i]) <= 20]

    @cached_property
    def curves_on_page_one(self) -> bool:
        """Whether page one has the observed curves with all their counts."""
        if self.shares_page_one:
            return False
        if self.main_figure == "forest":
            return not self.focus and self._lines(self.ranked) <= 14
        curves = len(self.groups) or (4 if self.focus else 0)
        return self.main_figure == "curves" and curves * (4 if self.competing else 3) <= 9

    @property
    def shares_page_one(self) -> bool:
        """Whether other analyses take some of the room."""
        return bool(self.focus) and any(self.study.analyses[name].role != "negative-control" for name in self.further)

    def _lines(self, terms: list[Term]) -> int:
        fitted = (each for term in terms for each in self.find(self.fit, model="final", term=term))
        return len(terms) + sum(bool(each.key.level) for each in fitted)

    @cached_property
    def names_endpoint(self) -> bool:
        return self.study.outcome.label == "Event" or names_endpoint(self.description.causes[0])

    @cached_property
    def event(self) -> str:
        """The event within a sentence."""
        name = self.description.causes[0]
        if self.labels.of_deaths and (self.names_endpoint or name.lower() in ("dead", "died", "deaths")):
            return words()["outcome"]["death"]
        return words()["outcome"]["event"] if self.names_endpoint else within_sentence(name, self.labels.own_names)

    @cached_property
    def jinja(self) -> Environment:
        return wording_environment(self._vocabulary() | self._phrases(), self._own_wording)

    def _vocabulary(self) -> dict[str, object]:
        """The words that follow from the kind of study."""
        study, phrase = self.study, self.labels.phrase
        alive = self.curve == "km" and self.labels.of_deaths
        curve = "alive" if alive else "multistate" if study.multistate and self.curve == "km" else self.curve
        measure = self.design.measure
        ratio_name = "cause_specific_time" if self.competing and not self.cox else measure
        term_test = "pooled" if self.imputation else "robust" if self.design.clustered else "likelihood"
        return {
            "run_id": self.run.id,
            "released": self.released,
            "trial": self.trial,
            "is_adjusted": self.is_adjusted,
            "has_landmark": self.labels.has_landmark,
            "competing": self.competing,
            "recurrent": self.recurrent,
            "has_weights": self.design.weighted,
            "has_imputations": bool(self.imputation),
            "cox": self.cox,
            "is_locked": self.is_locked,
            "focus": self.label(self.focus) if self.focus else "",
            "event": self.event,
            "of_deaths": self.labels.of_deaths,
            "unit": self.description.shown_unit,
            "confidence": self.confidence,
            "alpha": plain(study.settings.alpha),
            "family": self.design.family.label,
            "ratio_name": phrase("ratio_names", ratio_name),
            "ratio_title": phrase("ratio_titles", measure),
            "height_name": phrase("height_names", curve, event=self.event),
            "height_phrase": phrase("height_phrases", curve, event=self.event),
            "estimator": phrase("estimators", self.curve),
            "mean_name": phrase("mean_names", "alive" if alive else self.mean, event=self.event),
            "term_test": phrase("term_tests", term_test),
        }

    def _phrases(self) -> dict[str, object]:
        labels = self.labels
        return {
            "label": self.label,
            "as_written": labels.term,
            "label_with_unit": lambda term: phrases.label(labels, term, with_unit=True),
            "level": labels.level,
            "contrast": labels.contrast,
            "when": labels.when,
            "terms": self.listed,
            "named": lambda term, code: phrases.named(labels, term, code),
            "term_level": lambda key: phrases.term_level(labels, key),
            "subjects": phrases.subjects,
            "a": phrases.with_article,
            "interval": phrases.interval,
            "estimate": lambda record, statistic: phrases.estimate(record, statistic, self.confidence),
            "limits": phrases.limits,
            "p": phrases.p,
            "ref": ref,
            "see": see,
        }
