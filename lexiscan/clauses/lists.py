"""The words that introduce a list, without which an item such as "(vi) it undergoes a merger;" says nothing."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from lexiscan.values.text import one_line

LONGEST = 400
_REACH = 5000
_ITEM = re.compile(r"\(?(?P<mark>[a-z]|[ivx]{2,5}|[A-Z]|\d{1,2})\)\s|(?P<parent>(?:\d+\.)+)\d+\.?\s")
_FIRST_MARKS = {"[a-z]": "a", "[ivx]+": "i", "[A-Z]": "A", r"\d+": "1"}


def lead_in_of(text: str, sentences: Sequence[tuple[int, int]], start: int) -> str:
    """Find the sentence that introduces the item at `start`, as far as its colon. Anything but an item has none."""
    if not (item := _ITEM.match(text, start)):
        return ""
    if item["parent"]:
        first = re.escape(item["parent"]) + r"1\.?"
    else:
        marks = "".join(mark for kind, mark in _FIRST_MARKS.items() if re.fullmatch(kind, item["mark"]))
        first = rf"\(?[{marks}]\)"
    openings = list(re.compile(rf"(:?)\s+{first}\s").finditer(text, max(0, start - _REACH), item.end()))
    if not openings or not openings[-1][1]:
        return ""
    colon = openings[-1].start()
    opening = sentences[max(0, bisect_right(sentences, colon, key=lambda span: span[0]) - 1)][0]
    words = one_line(text[opening : colon + 1])
    return words if len(words) <= LONGEST else "… " + words[2 - LONGEST :].partition(" ")[2]


def with_lead_in(lead_in: str, passage: str) -> str:
    """Quote a passage so that it can be read by itself."""
    return f"{lead_in} … {passage}" if lead_in else passage
