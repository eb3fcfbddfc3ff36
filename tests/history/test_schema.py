"""The shape of every stored document is that of its format's snapshot.

While the format is unreleased, `python tests/history/test_schema.py` writes its snapshot anew.
"""

import json
from pathlib import Path

from pydantic.json_schema import models_json_schema

from survreport.history import formats
from survreport.results.saved_model import SavedModel

RELEASED = (1,)
SNAPSHOT = Path(__file__).parent / "schemas" / f"format-{formats.FORMAT}.txt"
# A resolved study holds its defaults, so they may change; and so may words and limits.
OF_THE_SHAPE = {"type", "$ref", "anyOf", "oneOf", "items", "prefixItems", "additionalProperties", "enum", "const"}


def shape(schema):
    if isinstance(schema, list):
        return [shape(each) for each in schema]
    if not isinstance(schema, dict):
        return schema.removeprefix("#/$defs/") if isinstance(schema, str) else schema
    return {key: shape(value) for key, value in schema.items() if key in OF_THE_SHAPE}


def lines():
    """One for each field and each choice, so that a change shows as a short difference."""
    documents = [*formats.Stored.__subclasses__(), SavedModel]
    _, whole = models_json_schema([(document, "validation") for document in documents])
    for name, schema in whole["$defs"].items():
        if "enum" in schema:
            yield from (f"{name} = {choice}" for choice in schema["enum"])
        elif "properties" not in schema:
            yield f"{name}: {json.dumps(shape(schema))}"
        for field, inner in schema.get("properties", {}).items():
            yield f"{name}.{field}{'' if field in schema.get('required', ()) else '?'}: {json.dumps(shape(inner))}"


def test_no_stored_shape_changes_without_a_new_format():
    remedy = "Raise FORMAT and add the steps to history/upgrade.py. If this format is unreleased, run this file."
    assert sorted(lines()) == SNAPSHOT.read_text("utf-8").splitlines(), remedy


if __name__ == "__main__":
    assert formats.FORMAT not in RELEASED, "A released format never changes."
    SNAPSHOT.parent.mkdir(exist_ok=True)
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(lines())), "utf-8")
