"""A study file in, a finished survival analysis report out."""

from importlib import import_module
from typing import TYPE_CHECKING

from survreport.errors import InputError

if TYPE_CHECKING:
    from survreport.runner.api import Run, run

# Imported when first used, so that the command line starts quickly.
_HOMES = {"Run": "api", "run": "api"}

__all__ = ["InputError", "Run", "run"]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"survreport.runner.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
