"""The Jinja environments: strict and escaping, and sandboxed where a template may be a user's."""

from collections.abc import Iterable, Mapping
from importlib.resources import files
from typing import Any

from jinja2 import (
    ChoiceLoader,
    DictLoader,
    Environment,
    FileSystemBytecodeCache,
    PackageLoader,
    StrictUndefined,
    TemplateError,
    pass_eval_context,
)
from jinja2.filters import sync_do_join
from jinja2.nodes import EvalContext
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import escape
from pydantic import BaseModel

from survreport.render.numbers import plain, rounded
from survreport.render.words import words

# What a mistake in a user's template can raise.
MISTAKES = (TemplateError, TypeError, LookupError, ValueError, ArithmeticError, RecursionError)


class Sandbox(SandboxedEnvironment):
    def is_safe_attribute(self, obj: object, attr: str, value: object) -> bool:
        # A model's inherited methods can read files.
        inherited = isinstance(obj, BaseModel) and hasattr(BaseModel, attr)
        return not inherited and super().is_safe_attribute(obj, attr, value)


def environment(own: Mapping[str, str] | None = None, purpose: str = "pages", **options: Any) -> Environment:
    """The packaged templates; or, in the sandbox, those with a user's `own` in place of any of the same name.

    `options` change how templates compile, so each set of them needs a `purpose` to name its cache.
    """
    packaged = PackageLoader("survreport.templates", ".")
    jinja = (Sandbox if own else Environment)(
        loader=ChoiceLoader([DictLoader(own), packaged]) if own else packaged,
        # Compiling the templates takes longer than rendering them.
        bytecode_cache=None if own else FileSystemBytecodeCache(pattern=f"survreport-{purpose}-%s.cache"),
        auto_reload=False,
        undefined=StrictUndefined,
        autoescape=True,
        extensions=["jinja2.ext.do"] if own else [],
        lstrip_blocks=True,
        **options,
    )
    jinja.globals["words"] = words()
    jinja.filters.update(plain=plain, show=rounded, listing=_listing, sentence=_sentence)
    return jinja


def packaged_source(name: str) -> str:
    return (files("survreport.templates") / name).read_text(encoding="utf-8")


@pass_eval_context
def _listing(context: EvalContext, items: Iterable[object], last: str = " and ") -> str:
    *rest, final = list(items) or [""]
    return sync_do_join(context, [sync_do_join(context, rest, ", "), final] if rest else [final], last)


def _sentence(text: str) -> str:
    """With a capital first letter, and the rest as it is."""
    text = (escape(text) if hasattr(text, "__html__") else text).strip()
    return text[:1].upper() + text[1:]
