"""The association strategy, which also builds the model of a prediction study."""

from collections.abc import Iterator
from functools import partial

from survreport.modelling.estimates import test_values
from survreport.modelling.modeller import Modeller
from survreport.modelling.selection import RoundOfTests, all_terms, fixed_terms, passes, select
from survreport.results import Decision, Key, ModelTerms, NotEstimable, Output, Round, numbers
from survreport.stages.context import Analysis
from survreport.stages.recording.models import coefficient_records, model_records
from survreport.stages.resampling import bootstrap, selection_resamples, stability
from survreport.stages.stage import WEIGHTED, stage
from survreport.stats.inference import ChiSquare
from survreport.study import Study
from survreport.study.terms import Terms, in_order, main_effects, terms_with


@stage(honours=WEIGHTED)
def each_candidate_alone(analysis: Analysis) -> Iterator[Output]:
    """Fit and test each candidate alone."""
    study = analysis.study
    modeller = analysis.modeller(study.needed)
    for name in study.others:
        model = modeller.model((name,))
        yield from coefficient_records(model, Key(model.form.analysis, "univariable"), study)
        test = modeller.test((name,), name)
        yield numbers(Key("selection", "univariable", name), test_values(test, study.selection.alpha))


@stage(honours=WEIGHTED, essential=True)
def select_model(analysis: Analysis) -> Iterator[Output]:
    """Select the final model."""
    study = analysis.study
    modeller = analysis.modeller(study.needed)
    selected = select(modeller, study, recorded=True)
    for number, tested in enumerate(selected.rounds, start=1):
        yield from _round_records(Round(number), tested, study)
    yield from model_records(modeller.model(selected.terms), "final", study, study.needed)
    if study.selection_method != "full":
        yield from model_records(modeller.model(all_terms(study)), "full", study, study.needed)


def _round_records(name: Round, tested: RoundOfTests, study: Study) -> Iterator[Output]:
    alpha = study.selection.alpha
    yield ModelTerms(name, tested.model, study.strata, study.needed)
    yield numbers(Key("selection_round", name), {"step": tested.step})
    for term, test in tested.tests.items():
        evidence = Key("selection", name, term)
        yield numbers(evidence, test_values(test, alpha))
        if tested.move == "screen":
            outcome = "passed" if passes(test, alpha) else "untestable" if isinstance(test, NotEstimable) else "failed"
        elif term in tested.model:
            outcome = "dropped" if term == tested.moved else "stayed"
        else:
            outcome = "added" if term == tested.moved else "left_out"
        yield Decision(tested.move, term, outcome, evidence)


@stage(honours=WEIGHTED)
def importance(analysis: Analysis) -> Iterator[Output]:
    """Test each term of the final model, and each one that was left out against it."""
    study, final = analysis.study, analysis.final
    tests = {}
    for term in all_terms(study):
        # A variable goes together with the interactions that it is part of.
        products = terms_with(study.products, term)
        tests[term] = final.modeller.test(in_order((*final.terms, term), all_terms(study)), term, *products)
    excess = {
        term: max(test.chisq - test.df, 0.0)
        for term, test in tests.items()
        if term in main_effects(final.terms) and isinstance(test, ChiSquare)
    }
    total = sum(excess.values())
    for term, test in tests.items():
        values = test_values(test, study.selection.alpha)
        values |= {"selected": term in final.terms, "forced": term in fixed_terms(study)}
        if term in excess and total:
            values["importance"] = excess[term] / total
        yield numbers(Key("selection", "final", term), values)


@stage(honours=WEIGHTED)
def selection_stability(analysis: Analysis) -> Iterator[Output]:
    """Repeat the selection on bootstrap resamples."""
    study, final, count = analysis.study, analysis.final, selection_resamples(analysis)
    if count and study.selection_method != "full" and final.usable:
        chosen = bootstrap(analysis, final.modeller, count, partial(_select_again, study))
        yield from stability(study.others, chosen, final.terms)


def _select_again(study: Study, resample: Modeller, original: Modeller) -> Terms | None:
    terms = select(resample, study).terms
    return terms if resample.model(terms).usable else None
