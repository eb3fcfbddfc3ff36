"""The vocabulary that stages write and that every output is made from."""

from survreport.results.description import Description, Exclusion, VariableInfo
from survreport.results.figures import Figure, Mark, Panel, Series, SubjectFigure
from survreport.results.records import (
    Decision,
    Finding,
    Key,
    ModelTerms,
    NotEstimable,
    Numbers,
    PerRow,
    Value,
    at_time,
    numbers,
)
from survreport.results.store import Output, Results

__all__ = [
    "Decision",
    "Description",
    "Exclusion",
    "Figure",
    "Finding",
    "Key",
    "Mark",
    "ModelTerms",
    "NotEstimable",
    "Numbers",
    "Output",
    "Panel",
    "PerRow",
    "Results",
    "Series",
    "SubjectFigure",
    "Value",
    "VariableInfo",
    "at_time",
    "numbers",
]
