"""A code that is spelt like a missing value."""

import re
from collections.abc import Sequence

from survreport.data.table import Column
from survreport.study.codes import Codes, listing
from survreport.study.models import Variable

_OF_A_PLACE = re.compile(r"region|countr|continent|geo|nation|territor|strat", re.IGNORECASE)
# Regions as trials abbreviate them. SA and AS are left out, as alone they could be much else.
_REGIONS = {"EU", "EUR", "AP", "APAC", "LATAM", "EMEA", "ROW", "RW", "WE", "EE", "OC"}
_MOST_CODES = 250


def is_na_a_code(column: Column) -> bool:
    """Whether NA stands beside other codes of places, where it is likely North America or Namibia."""
    if not column.is_text or len(column.distinct[0]) > _MOST_CODES or "NA" not in column.texts:
        return False
    others = set(column.texts) - {"NA", ""}
    if not all(re.fullmatch("[A-Za-z]{2,5}", code) for code in others) or not any(len(code) == 2 for code in others):
        return False
    codes = {code.upper() for code in others if not code.istitle()}
    is_named = bool(codes) and bool(_OF_A_PLACE.search(f"{column.name} {column.label or ''}"))
    return is_named or bool(codes & _REGIONS) or len(codes & {"SA", "AS", "AF", "LA", "ME", "AU"}) > 1


def na_as_a_code(column: Column, variable: Variable, missing: Sequence[str]) -> list[str]:
    members = (code for codes in variable.groups.values() for code in codes)
    if "NA" in Codes({*variable.declared_levels, *members, *variable.missing, *missing}) or not is_na_a_code(column):
        return []
    return column.fault(
        column.spread([text == "NA" for text in column.texts], bool),
        f"beside {listing(sorted(set(column.texts) - {'NA', ''}))} this may be a code, such as North America, and it "
        "would be taken as missing. List it under the variable's `levels`; or, if it is unknown, under its `missing`.",
    )
