"""What can be found wrong with a user's templates before there are results."""

from collections.abc import Iterator, Mapping

from jinja2 import Environment, TemplateSyntaxError, meta, nodes

from survreport.render.environment import environment, packaged_source
from survreport.render.words import words
from survreport.study.report import PAGE_ONE, SECTIONS

# No template can leave out a failed check or reword it, nor the phrases that its sentence is made from.
FIXED = ("sections/failed_checks.html", "wording/common.jinja", "wording/failed_checks.jinja")


def faults_of(templates: Mapping[str, str]) -> Iterator[str]:
    jinja, faults = environment(templates), words()["faults"]
    sections = [f"sections/{name}.html" for name in (*PAGE_ONE, *SECTIONS)]
    wording = environment().list_templates(extensions=["jinja"])
    replaceable = [name for name in (*sections, *wording) if name not in FIXED]
    if strays := sorted(set(templates) - {"style.css", *replaceable}):
        yield faults["stray"].format(found=", ".join(strays), known=", ".join(["style.css", *replaceable]))
    for name in filter(templates.__contains__, replaceable):
        try:
            jinja.get_template(name)
        except TemplateSyntaxError as error:
            yield faults["template"].format(where=f"{name}, line {error.lineno}", error=error.message)
        else:
            yield from (_stray_macros if name in wording else _stray_imports)(jinja, name, templates)


def _stray_imports(jinja: Environment, name: str, templates: Mapping[str, str]) -> Iterator[str]:
    used = meta.find_referenced_templates(jinja.parse(templates[name]))
    if strays := [file for file in used if file and file not in ("macros.html", *templates)]:
        yield words()["faults"]["stray_import"].format(where=name, found=", ".join(strays))


def _stray_macros(jinja: Environment, name: str, templates: Mapping[str, str]) -> Iterator[str]:
    """A macro must keep its name and arguments, and the bars that set its parts apart."""
    packaged = _macros(jinja, packaged_source(name))
    for signature, bars in _macros(jinja, templates[name]).items():
        if signature not in packaged:
            yield words()["faults"]["stray_macro"].format(where=name, found=signature, known=", ".join(packaged))
        elif bars != packaged[signature]:
            yield words()["faults"]["bars"].format(where=name, found=signature, bars=packaged[signature])


def _macros(jinja: Environment, source: str) -> dict[str, int]:
    """Each macro's signature, and the number of bars in its words."""
    found = {}
    for macro in jinja.parse(source).find_all(nodes.Macro):
        signature = f"{macro.name}({', '.join(argument.name for argument in macro.args)})"
        found[signature] = sum(written.data.count("|") for written in macro.find_all(nodes.TemplateData))
    return found
