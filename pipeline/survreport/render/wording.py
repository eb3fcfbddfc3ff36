"""Puts facts into words, through the macros under templates/wording."""

from collections.abc import Mapping

from jinja2 import Environment
from markupsafe import Markup, escape

from survreport.render.document import Text
from survreport.render.document.reading import read_text
from survreport.render.environment import packaged_environment


class Wording:
    """One file's macros. `say("name", fact=...)` gives the text of one."""

    def __init__(self, jinja: Environment, name: str) -> None:
        self._macros = vars(jinja.get_template(f"wording/{name}.jinja").module)

    def __call__(self, macro: str, /, *facts: object, **named_facts: object) -> Text:
        return read_text(str(self._macros[macro](*facts, **named_facts)))

    def each(self, macro: str, /, *facts: object, **named_facts: object) -> list[Text]:
        """The texts that a macro sets apart by bars, such as a table's headings."""
        return [read_text(part) for part in str(self._macros[macro](*facts, **named_facts)).split("|")]


def wording_environment(vocabulary: Mapping[str, object]) -> Environment:
    """Every file can use the vocabulary, and the macros of common.jinja."""
    jinja = packaged_environment("wording", finalize=_placed)
    jinja.globals.update(vocabulary)
    common = vars(jinja.get_template("wording/common.jinja").module)
    jinja.globals.update({name: macro for name, macro in common.items() if not name.startswith("_")})
    return jinja


def _placed(value: object) -> Markup:
    """A value within a sentence: a macro's without the space around it, and with no bar that would split a heading."""
    markup = str(value).strip(" \n") if isinstance(value, Markup) else str(escape(value))
    return Markup(markup.replace("|", "&#124;"))
