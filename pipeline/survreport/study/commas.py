"""Lists that YAML reads otherwise than they were meant: several values as one, or one number as two."""

import itertools
import re
from collections.abc import Iterator

import yaml

from survreport.study.codes import quoted

_SEVERAL_NUMBERS = re.compile(r"-?[\d.]+(?:(?:,? +| *; *)-?[\d.]+)+")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}(?:\.\d+)?")


class Unquoted(str):
    """Text that was typed without quotes."""

    __slots__ = ()


def check_is_one(value: object, *, in_list: bool) -> None:
    """Quotes make any text one value, and so does a list's line of its own, unless it is several numbers."""
    if isinstance(value, Unquoted) and (
        _SEVERAL_NUMBERS.fullmatch(value) or (not in_list and re.search("[,;]", value))
    ):
        raise ValueError(
            f"found {quoted(value)}, which would be one value. Write several as [a, b], "
            "and one in quotes; a number takes no comma or space"
        )


def split_numbers(items: list[yaml.Node]) -> Iterator[tuple[int, str]]:
    """The position of each item that a comma may have cut off from the rest of its number, and what to say."""
    pairs = list(itertools.pairwise(items))
    gaps = [b.start_mark.index - a.end_mark.index if a.end_mark.line == b.start_mark.line else 0 for a, b in pairs]
    spaced = any(gap > 1 for gap in gaps)
    texts = [item.value if isinstance(item, yaml.ScalarNode) and not item.style else "" for item in items]
    for position, (head, tail) in enumerate(itertools.pairwise(texts)):
        number = f"{head},{tail}"
        if gaps[position] != 1 or not re.fullmatch(r"-?\d+,\d[\d.]*", number):
            continue
        # Without spaces, [30,365], [9,999] and [1,180,365] are lists, while [1,825] and [365,1,825] may not be.
        restarts = len(head) == 1 and (len(texts[position - 1]) > 1 if position else head in "123" and len(texts) == 2)
        if spaced or (_THOUSANDS.fullmatch(number) and (restarts or tail.startswith("0"))):
            one = head + tail if _THOUSANDS.fullmatch(number) else f"{head}.{tail}"
            yield position, f"found {quoted(number)}, which may be one number or two. Write {one}, or {head}, {tail}."
