"""Names with a role for a caption: "Tenant: Ana Roe" in a schedule, or "Ana Roe, Tenant" under a signature.

A caption may stand in the middle of a line, because the rows of a form often run together when it is read.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lexiscan.rules.name_lists import names_from
from lexiscan.rules.people import Name, is_plain_wording, name_at
from lexiscan.rules.roles import SIDE, role_in
from lexiscan.values.text import before, fold

_ENDS = 7000
"""How much of a long contract's opening and close is searched."""
_LONGEST_ROW = 200
_ROLES = rf"{SIDE}(?:\"? ?/ ?(?:principal )?(?:{SIDE}|agent|management|manager)){{0,2}}"
_ROLE = re.compile(rf"(?<![a-z])(?:{_ROLES}|(?:first|second|1st|2nd) party(?! ?[(/]))")
_NAME_WORDS = r"(?:(?:full|legal|print(?:ed)?|first and last) )*names?(?:\(s\)|/s|/trading name| (?:and|&) address)?"
_CAPTION_GOES_ON = re.compile(
    rf"[\")]{{0,2}}(?: (?:no\.? ?|#)?\d\b)?(?P<named>(?:'s|s')?(?: details| information)?[ :]+{_NAME_WORDS})?"
    r"(?: ?\([^()]{3,60}\))?"
    r"(?P<mark>,? ?(?:(?:is|are) ?)?[:=|][ :-]*| ?_{2,}| (?:shall )?means? |(?: -|\.{3,}) ?|(?P<comma>, ))?[ _]*"
)
_OF_SOMETHING = re.compile(r"\b(?:to|by|for|from|with|previous|former|present|current|stamp|co-?)(?: the)? ?$")
_DESCRIBES = re.compile(r"(?:name|description|particulars|details)(?: \w+){0,2} of (?:the )?$")
_OPENS_A_ROW = re.compile(r"(?:^|\n|\s\d{1,2}[a-z]?[.)]? )(?:(?:[Aa]nd|AND|[Tt]he|THE) )*\(?$")
_AFTER_A_NAME = re.compile(
    r"[\"'_ ]*(?:$|[,;.(\[@/]|(?:and|of|as|[sdwr]/o|a[bc]n|date|nric|i/?c|id|aged?|son|daughter|wife|residing)\b"
    r"|(?:\w+ )?\w+\.? ?:|\d)"
)
_IN_APPOSITION = re.compile(r"(?<=[a-zRTD], )(?:[A-Z][\w.'’-]* ){1,4}[A-Z][\w'’-]+, (?:and the|agrees?|hereby|of )")
_ON_A_LINE = re.compile(r"[\s_]*(?:\(?sd/?-?\)? ?|/s/ ?)?\(?")
_BEFORE_ITS_ROLE = re.compile(r"\)?[ _]*(?:\n?\([^()]{6,45}\))?(?:, ?| [-–] |\s?\(|\n)(?:[Tt]he |THE )?$")
_CLOSES_A_ROW = re.compile(r"\)?(?:'s)?(?: [Ss]ignature)?[ .]*(?:\n|$|_|Date)")


class Captioned(NamedTuple):
    names: list[Name]
    role: str | None
    confidence: float


def find_captioned(text: str) -> list[Captioned]:
    """The names that a role leads to or follows, in the opening and the close."""
    folded = fold(text)
    found: list[Captioned] = []
    close = max(_ENDS, len(text) - _ENDS)
    for role in (*_ROLE.finditer(folded, 0, _ENDS), *_ROLE.finditer(folded, close)):
        taken = found[-1].names[-1].end if found else 0
        if role.start() >= taken and (side := next(_sides(text, folded, role, taken), None)):
            found.append(side)
    return found


def _sides(text: str, folded: str, role: re.Match[str], taken: int) -> Iterator[Captioned]:
    """A role between two lines of names belongs to the one above, unless that has a caption already."""
    if name := _name_before(text, folded, role, taken):
        yield Captioned([name], role_in(role[0]), 0.8)
    lead = before(folded, role.start(), 40)
    caption = _CAPTION_GOES_ON.match(folded, role.end())
    if caption is None or _OF_SOMETHING.search(lead) or not text[caption.end() : caption.end() + 1].isalnum():
        return
    if caption["comma"] and "/" not in role[0] and not _IN_APPOSITION.match(text, caption.end()):
        return
    marked = caption["mark"] or caption["named"] or _DESCRIBES.search(lead)
    as_a_heading = text[role.start()].isupper() and _OPENS_A_ROW.search(text, max(0, role.start() - 14), role.start())
    if not (marked or text[caption.end()].isupper()):
        return
    end = caption.end() + len(text[caption.end() : caption.end() + _LONGEST_ROW].partition("\n")[0])
    next_role = _ROLE.search(folded, caption.end() + 1, end)
    names = names_from(text, folded, caption.end(), next_role.start() if next_role else end)
    if not names or is_plain_wording(text, names[0]):
        return
    first = names[0]
    whole = first.titled or " " in text[first.start : first.end]
    closes = (
        names[-1].end >= end or _AFTER_A_NAME.match(folded, names[-1].end, end) or _ROLE.match(folded, first.end + 1)
    )
    shouted = text[role.start() : role.end()].isupper() and not text[first.start : first.end].isupper()
    if (marked and closes and (whole or caption["named"])) or (first.titled and text[role.start()].isupper()):
        yield Captioned(names, role_in(role[0]), 0.9)
    elif whole and closes and (as_a_heading or shouted):
        yield Captioned(names, role_in(role[0]), 0.8)


def _name_before(text: str, folded: str, role: re.Match[str], taken: int) -> Name | None:
    """The name on a line of its own, with only the role after or under it."""
    if not _CLOSES_A_ROW.match(text, role.end()):
        return None
    line = role.start()
    for _ in range(3):
        line = text.rfind("\n", 0, line)
        opening = _ON_A_LINE.match(text, line + 1)
        name = name_at(text, folded, opening.end()) if opening and opening.end() >= taken else None
        if name and _BEFORE_ITS_ROLE.fullmatch(text, name.end, role.start()):
            witnesses = "witness" in before(folded, line, 14) or "presence of" in before(folded, line, 20)
            whole = name.titled or " " in text[name.start : name.end]
            return name if whole and not witnesses and not is_plain_wording(text, name) else None
        if line <= 0:
            break
    return None
