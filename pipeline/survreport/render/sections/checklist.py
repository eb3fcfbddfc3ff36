"""Where the report answers each item of its design's reporting guideline."""

from importlib.resources import files

import yaml

from survreport.render.document import NBSP, Blocks, Section, row, table
from survreport.render.facts import Facts

GUIDELINES = {
    "rct": "consort",
    "exposure-effect": "strobe",
    "association": "strobe",
    "prediction": "tripod",
    "description": "strobe",
}


def checklist(facts: Facts) -> Blocks:
    file = files("survreport.templates") / "checklists" / f"{GUIDELINES[facts.study.type]}.yaml"
    guideline = yaml.load(file.read_text(encoding="utf-8"), yaml.CBaseLoader)
    say, name = facts.wording("checklist"), guideline["name"]
    rows = (
        row(number.replace(" ", NBSP), item["asks"], say("where", item.get("see"), item.get("to_add")))
        for number, item in guideline["items"].items()
    )
    items = table("checklist", say("caption", name), say.each("columns"), rows, prose=True)
    yield Section("checklist", say("title", name), [items], style="appendix")
