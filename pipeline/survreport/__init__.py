"""A study file in, a finished survival analysis report out."""

from importlib import import_module
from typing import TYPE_CHECKING

from survreport.errors import InputError

if TYPE_CHECKING:
    from survreport.runner.api import Run, run
    from survreport.runner.batches import batch
    from survreport.runner.check import check
    from survreport.runner.draft import init
    from survreport.runner.examples import example
    from survreport.runner.installation import selftest
    from survreport.runner.predict import predict
    from survreport.runner.releases import release
    from survreport.runner.reproduction import reproduce
    from survreport.runner.trail import audit_log, diff, lock, sign, verify

__all__ = [
    "InputError",
    "Run",
    "audit_log",
    "batch",
    "check",
    "diff",
    "example",
    "init",
    "lock",
    "predict",
    "release",
    "reproduce",
    "run",
    "selftest",
    "sign",
    "verify",
]

# Each is imported when first used, so that the command line starts quickly.
_MODULES = {
    "api": ("Run", "run"),
    "batches": ("batch",),
    "check": ("check",),
    "draft": ("init",),
    "examples": ("example",),
    "installation": ("selftest",),
    "predict": ("predict",),
    "releases": ("release",),
    "reproduction": ("reproduce",),
    "trail": ("audit_log", "diff", "lock", "sign", "verify"),
}


def __getattr__(name: str) -> object:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"survreport.runner.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
