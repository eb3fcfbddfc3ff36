"""The vocabulary that stages write and that every output is made from."""

from survreport.results.description import Description, Exclusion, VariableInfo
from survreport.results.design import Design, Feature, LeftOut
from survreport.results.figures import Figure, Mark, Panel, Series, SubjectFigure
from survreport.results.keys import (
    At,
    Cause,
    Key,
    ModelName,
    Reason,
    Round,
    State,
    Step,
    TextKey,
    Transition,
    Where,
    at_time,
)
from survreport.results.ledger import Output
from survreport.results.records import (
    Decision,
    Finding,
    ModelTerms,
    NotEstimable,
    Numbers,
    PerRow,
    Value,
    known,
    numbers,
)
from survreport.results.store import Results

__all__ = [
    "At",
    "Cause",
    "Decision",
    "Description",
    "Design",
    "Exclusion",
    "Feature",
    "Figure",
    "Finding",
    "Key",
    "LeftOut",
    "Mark",
    "ModelName",
    "ModelTerms",
    "NotEstimable",
    "Numbers",
    "Output",
    "Panel",
    "PerRow",
    "Reason",
    "Results",
    "Round",
    "Series",
    "State",
    "Step",
    "SubjectFigure",
    "TextKey",
    "Transition",
    "Value",
    "VariableInfo",
    "Where",
    "at_time",
    "known",
    "numbers",
]
