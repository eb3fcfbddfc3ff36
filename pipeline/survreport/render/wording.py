"""Puts facts into words, through the macros under templates/wording."""

from collections.abc import Mapping

from jinja2 import Environment
from markupsafe import Markup, escape

from survreport.errors import InputError
from survreport.render.document import Text
from survreport.render.document.reading import read_text
from survreport.render.environment import MISTAKES, environment, packaged_source
from survreport.render.words import words


class Wording:
    """One file's macros. `say("name", fact=...)` gives the text of one."""

    def __init__(self, jinja: Environment, name: str) -> None:
        self._jinja, self._file = jinja, f"wording/{name}.jinja"

    def __call__(self, macro: str, /, *facts: object, **named_facts: object) -> Text:
        return read_text(self._markup(macro, *facts, **named_facts))

    def each(self, macro: str, /, *facts: object, **named_facts: object) -> list[Text]:
        """The texts that a macro sets apart by bars, such as a table's headings."""
        return [read_text(part) for part in self._markup(macro, *facts, **named_facts).split("|")]

    def _markup(self, macro: str, /, *facts: object, **named_facts: object) -> str:
        try:
            return str(getattr(self._jinja.get_template(self._file).module, macro)(*facts, **named_facts))
        except MISTAKES as error:
            if not self._jinja.sandboxed:
                raise
            raise InputError(
                words()["faults"]["template"].format(where=f"{self._file}, {macro}", error=error)
            ) from error


def wording_environment(vocabulary: Mapping[str, object], own: Mapping[str, str]) -> Environment:
    """Every file can use the vocabulary, and the macros of common.jinja.

    A user's `own` file is read after the packaged one of its name, so that it replaces just the macros that it has.
    """
    sources = {file: packaged_source(file) + source for file, source in own.items()}
    jinja = environment(sources, "wording", finalize=_placed)
    jinja.globals.update(vocabulary)
    common = vars(jinja.get_template("wording/common.jinja").module)
    jinja.globals.update({name: macro for name, macro in common.items() if not name.startswith("_")})
    return jinja


def _placed(value: object) -> Markup:
    """A value within a sentence: a macro's without the space around it, and with no bar that would split a heading."""
    markup = str(value).strip(" \n") if isinstance(value, Markup) else str(escape(value))
    return Markup(markup.replace("|", "&#124;"))
