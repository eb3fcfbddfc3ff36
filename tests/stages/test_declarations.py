"""Results are declared and written once, and a stage never runs on a design that it has not declared."""

from dataclasses import replace

import numpy as np
import pytest

from support import EXAMPLES, analyse, prepare
from survreport import InputError
from survreport.render.lookup import Lookup
from survreport.render.numbers import Formatter
from survreport.results import Decision, Feature, Figure, Finding, Key, LeftOut, numbers
from survreport.results.declared import UndeclaredError
from survreport.results.ledger import Ledger, WrittenTwiceError
from survreport.stages.stage import stage


def test_a_second_write_raises():
    ledger = Ledger()
    ledger.record([numbers(Key("sample"), {"events": 1}), numbers(Key("sample"), {"subjects": 2}), Figure("roc", ())])
    assert ledger.values(Key("sample")) == {"events": 1, "subjects": 2}
    for again in (numbers(Key("sample"), {"events": 1}), Figure("roc", ())):
        with pytest.raises(WrittenTwiceError):
            ledger.record([again])


@pytest.mark.parametrize(
    "output",
    [
        numbers(Key("smaple"), {"events": 1}),
        numbers(Key("sample"), {"evnets": 1}),
        Finding("outlyers", Key("sample")),
        # A caveat has no words for page one, and so cannot fail.
        Finding("time_varying", Key("sample"), failed=True),
        Decision("coin_toss", "", "passed", Key("sample")),
    ],
)
def test_an_unknown_name_is_not_written(output):
    with pytest.raises(UndeclaredError):
        Ledger().record([output])


def test_a_mistyped_look_up_raises_and_an_absent_result_is_empty():
    results = analyse(EXAMPLES / "trial-small.yaml")
    lookup = Lookup(results, Formatter(results))
    assert not lookup.get("frailty", "gamma")
    for ask in (
        lambda: lookup.get("fraily"),
        lambda: lookup.find("cox", "hazard"),
        lambda: lookup.get("km").has("mdian"),
    ):
        with pytest.raises(UndeclaredError):
            ask()


def test_a_stage_is_left_out_of_a_design_that_it_does_not_honour():
    def count(analysis):
        yield numbers(Key("sample"), {"events": analysis.cohort.event.sum()})

    analysis = prepare(EXAMPLES / "trial-small.yaml")
    assert list(stage(honours=frozenset())(count)(analysis)) == [numbers(Key("sample"), {"events": 30})]
    clustered = replace(analysis, cohort=replace(analysis.cohort, cluster=np.arange(42) // 2))
    assert list(stage(honours=frozenset())(count)(clustered)) == [LeftOut("count", (Feature.CLUSTERS,))]
    with pytest.raises(InputError, match="clusters"):
        stage(honours=frozenset(), essential=True)(count)(clustered)
