"""The Jinja environments: strict and escaping, and sandboxed where a template may be a user's."""

from collections.abc import Iterable, Mapping
from typing import Any

from jinja2 import (
    BaseLoader,
    ChoiceLoader,
    DictLoader,
    Environment,
    FileSystemBytecodeCache,
    PackageLoader,
    StrictUndefined,
    pass_eval_context,
)
from jinja2.filters import sync_do_join
from jinja2.nodes import EvalContext
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import escape
from pydantic import BaseModel

from survreport.render.numbers import plain, rounded
from survreport.render.words import words


class Sandbox(SandboxedEnvironment):
    def is_safe_attribute(self, obj: object, attr: str, value: object) -> bool:
        # A model's inherited methods can read files.
        inherited = isinstance(obj, BaseModel) and hasattr(BaseModel, attr)
        return not inherited and super().is_safe_attribute(obj, attr, value)


def environment(overrides: Mapping[str, str] | None = None) -> Sandbox:
    """The packaged templates, with `overrides` in place of those of the same name."""
    packaged: BaseLoader = PackageLoader("survreport.templates", ".")
    jinja = Sandbox(
        loader=ChoiceLoader([DictLoader(overrides), packaged]) if overrides else packaged,
        # Compiling the templates takes longer than rendering them.
        bytecode_cache=None if overrides else FileSystemBytecodeCache(pattern="survreport-%s.cache"),
        undefined=StrictUndefined,
        autoescape=True,
        extensions=["jinja2.ext.do"],
        lstrip_blocks=True,
    )
    _equip(jinja)
    return jinja


def packaged_environment(purpose: str, **options: Any) -> Environment:
    """For the report's wording or its layout. Each compiles in its own way, so each has its own cache."""
    jinja = Environment(
        loader=PackageLoader("survreport.templates", "."),
        bytecode_cache=FileSystemBytecodeCache(pattern=f"survreport-{purpose}-%s.cache"),
        auto_reload=False,
        undefined=StrictUndefined,
        autoescape=True,
        lstrip_blocks=True,
        **options,
    )
    _equip(jinja)
    return jinja


def _equip(jinja: Environment) -> None:
    jinja.globals["words"] = words()
    jinja.filters.update(plain=plain, show=rounded, listing=_listing, sentence=_sentence)


@pass_eval_context
def _listing(context: EvalContext, items: Iterable[object], last: str = " and ") -> str:
    *rest, final = list(items) or [""]
    return sync_do_join(context, [sync_do_join(context, rest, ", "), final] if rest else [final], last)


def _sentence(text: str) -> str:
    """With a capital first letter, and the rest as it is."""
    text = (escape(text) if hasattr(text, "__html__") else text).strip()
    return text[:1].upper() + text[1:]
