"""Wording that several labels' patterns share. It matches folded text."""

import re

CONTRACT = (
    r"(?:agreement|contract|deed|amendment|addendum|lease|licen[cs]e|memorandum|mou|letter|nda|note|guarant[ye]e?"
    r"|statement of work|sow|undertaking)"
)
THIS_CONTRACT = re.compile(rf"\bthis (?:[\w&,/'()\"-]+ ){{0,14}}?\W?{CONTRACT}\b")
ITS_TERM = re.compile(
    rf"\bthis (?:[\w-]+ ){{0,4}}?{CONTRACT}\b|\bthe {CONTRACT} (?:shall|will|is)\b"
    r"|\b(?:the|initial|original|primary|contract|effective) \"?(?:term|duration)\b|\bterm\"? ?(?::|means|shall|will|of)"
    r"|\b(?:contract|agreement) (?:period|year)\b|^\W*(?:[\d.]+ )?(?:term|duration)\b"
)
RENEWAL = re.compile(r"\b(?:renew|extend|extension|successive|additional|further (?:period|term)|thereafter)")


def best(scores: list[tuple[object, float]]) -> float:
    """The highest score whose condition holds."""
    return max((score for holds, score in scores if holds), default=0.0)
