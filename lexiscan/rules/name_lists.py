"""The one or more names that make up a side of the deal, without the relatives and agents who describe them."""

import re

from lexiscan.rules.people import TITLE, Name, name_at
from lexiscan.rules.roles import ROLE
from lexiscan.values.text import before

NUMBER = r"\(?(?:\d|[ivab]{1,3})[.)]\)? ?"
PERSONAL = re.compile(
    r"[\"',_ ]*\(?(?:[sdwr] ?/ ?o\b|(?:both )?(?:son|daughter|wife|widow)s? of|aged?\b|(?:both |all )?of legal age"
    r"|filipino|residing|nric|i/?c\b|passport|identity n|id n|\d\d years)"
)
"""What follows the name of a person who is being identified."""
SOMEONE_ELSE = re.compile(
    r"(?:\b[sdwch] ?/ ?o|\b(?:son|daughter|wife|widow|husband|heir|trustee|style|presence|care)s? of|\blate|married to"
    r"|\b(?:holder|attorney(?:-in-fact)?|director|partner|proprietor|president|manager|signatory|secretary|officer"
    r"|trustee(?: for)?|attn|attention|agent|guardian|including|limitation|at|through|sold to|witness(?:es)?"
    r"|(?:father|husband)'s name"
    r"|(?:represented|rep\.?|acting|vacated|signed|verified|prepared)(?: herein)? by(?: (?:its|his|her"
    r"|their))?))[ .,:;-]*$"
)
"""What leads to the name of someone who is not a party."""
JOINT = re.compile(rf"(?<![a-z])(?:and|a n d|in favou?r of)(?![a-z])|&|;|(?<= )(?={NUMBER}|{TITLE})")
_BEFORE_A_NAME = re.compile(
    rf"(?:[ ,:;_\"'.*-]|{NUMBER}|the (?:following|undersigned)(?: parties)?|the(?= )|(?:full )?name ?:|{ROLE} ?:"
    r"|(?:(?:his|her) )?(?:wife|husband|spouse)(?! of)\b|(?:his|her) (?:father|mother|son|daughter)(?! of)\b|us,)*"
)
_JUST_AND = re.compile(r"[\"',_ ]*(?:and|&|,) ")
_SPEAKS_FOR_IT = re.compile(r"\b(?:represented|rep\.? by|through|trading|business as|acting by)\b")
_NEXT_IN_A_LIST = re.compile(r", (?=[A-Z][a-z]+ [A-Z])")


def name_after(text: str, folded: str, position: int) -> Name | None:
    """The name that comes next, past any numbering, label or quotation mark."""
    skipped = _BEFORE_A_NAME.match(folded, position, position + 120)
    start = skipped.end() if skipped else position
    name = name_at(text, folded, start)
    has_article = name and name.start == start and before(text, start, 4) in ("The ", "THE ")
    return Name(start - 4, name.end, False) if name and has_article else name


def names_from(text: str, folded: str, start: int, end: int) -> list[Name]:
    """The side whose first name comes next, and whose description reaches to `end`."""
    first = name_after(text, folded, start)
    return joint_names(text, folded, first, end) if first and first.start < end else []


def joint_names(text: str, folded: str, first: Name, end: int) -> list[Name]:
    """`first` and those who share its side, as joint landlords do."""
    names = [first]
    while names[-1].is_person and (listed := _listed_next(text, folded, names[-1], end)):
        names.append(listed)
    for joint in JOINT.finditer(folded, names[-1].end, end):
        last = names[-1]
        name = name_after(text, folded, joint.end()) if joint.start() >= last.end else None
        if name is None or not name.is_person or name.end > end:
            continue
        if SOMEONE_ELSE.search(folded, max(last.end, joint.start() - 30), joint.start()):
            continue
        next_to = last.is_person and _JUST_AND.fullmatch(folded, last.end, joint.end() + bool(joint[0]))
        numbered = re.search(NUMBER, folded[joint.end() : name.start][:4])
        if _SPEAKS_FOR_IT.search(folded, last.end, joint.start()) and not numbered:
            continue
        after_a_comma = last.is_person and before(folded, joint.start(), 2) == ", "
        one_word = [" " not in text[each.start : each.end] for each in (last, name)]
        if next_to and one_word[0] != one_word[1] and not (last.titled or name.titled):
            names[-1] = last._replace(end=name.end)  # "Peter and Joan Halloran", "Orvane Sales and Service"
        elif next_to or PERSONAL.match(folded, name.end) or (name.titled and (joint[0] or after_a_comma)):
            names.append(name)
    return names


def _listed_next(text: str, folded: str, last: Name, end: int) -> Name | None:
    """In "Ana Roe, Ben Poe and Cy Doe" a comma parts names; in "Ana Roe, Elm Street" it does not."""
    comma = _NEXT_IN_A_LIST.match(text, last.end)
    name = name_at(text, folded, comma.end()) if comma else None
    return (
        name
        if name and name.is_person and name.end < end and folded.startswith((" and ", ", and "), name.end)
        else None
    )
