"""Wording that several labels' patterns share. It matches folded text."""

import re

CONTRACT = (
    r"(?:agreement|contract|deed|amendment|addendum|lease|licen[cs]e|memorandum|mou|letter|nda|note|guarant[ye]e?"
    r"|statement of work|sow|undertaking|covenant)"
)
THIS_CONTRACT = re.compile(rf"\bthis (?:[\w&,/'()\".-]+ ){{0,14}}?\W?{CONTRACT}\b")
OTHER_CONTRACT = re.compile(
    r"\b(?:that certain|a certain|that|the|an?|its|their|our|your|existing|original|prior|by|means) "
    rf"(?:[\w&,/'-]+ ){{0,9}}?(?:{CONTRACT}|plan|indenture|prospectus|order|policy|report|document|attorney)s?\b(?!\")"
)
BACKGROUND = re.compile(r"\b(?:whereas|that certain|previously|super[sc]ede|reference is|replaces)")
ITS_TERM = re.compile(
    rf"\bthis (?:[\w-]+ ){{0,4}}?{CONTRACT}\b|\bthe {CONTRACT} (?:shall|will|is)\b"
    r"|\b(?:the|initial|original|primary|contract|effective|fixed) \"?(?:term|duration)\b"
    r"(?! \"| of (?:exclusiv|employ|office))"
    r"|\bterm\"? ?(?::|means|shall|will|of (?:this|the|agree|contract))|\b"
    r"(?:contract|agreement|service) period\b|^\W*(?:[\d.]+ )?(?:term|duration)\b"
    r"|\b(?:appointment|engagement|promotion|joint venture) (?:hereunder )?(?:shall|will|is)\b|^\W*(?:\w\W+)?"
    r"(?:it|this \w{2,4}) "
    r"(?:shall|will|takes|expires|ends|terminates|commences|begins|starts|continues|lasts|remains|is effective)"
)
RENEWAL = re.compile(r"\b(?:renew|extend|extension|successive|additional|further (?:period|term)|thereafter)")
_DEFINITION = re.compile(r"\"([^\"]{1,60})\",? (?:shall |will )?(?:means?|is defined|refers)\b")


def defines_something_else(lead: str, wanted: re.Pattern[str]) -> bool:
    """Whether the text leads into the definition of a term other than those wanted."""
    terms = _DEFINITION.findall(lead) if '"' in lead else []
    return bool(terms) and not wanted.fullmatch(terms[-1])


def best(scores: list[tuple[object, float]]) -> float:
    """The highest score whose condition holds."""
    return max((score for holds, score in scores if holds), default=0.0)
