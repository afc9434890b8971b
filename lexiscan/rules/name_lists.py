"""The one or more names that make up a side of the deal, without the relatives and agents who describe them."""

import re

from lexiscan.rules.people import TITLE, Name, name_at
from lexiscan.rules.roles import ROLE, SIDE
from lexiscan.values.text import before

NUMBER = r"\(?(?:\d|[ivab]{1,3}(?!\.[a-z]\.))[.)]\)? ?"
PERSONAL = re.compile(
    r"[\"',_ ]*\(?(?:[sdwr] ?/ ?o\b|(?:both )?(?:son|daughter|wife|widow)s? of|aged?\b|(?:both |all )?of legal age"
    r"|filipinos?|residing|resident of|working (?:at|in|as|with|for)|permanent address|owners? of|nric|i/?c\b|passport"
    r"|identity n|id n|\d\d years)"
)
"""What follows the name of a person who is being identified."""
SOMEONE_ELSE = re.compile(
    r"(?:\b[sdwch] ?/ ?o|\b(?:son|daughter|wife|widow|husband|heir|trustee|style|presence|care)s? of|\blate|married to"
    r"|\b(?:holder|attorney(?:-in-fact)?|director|partner|proprietor|president|manager|signatory|secretary|officer"
    r"|trustee(?: for)?|attn|attention|agent|guardian|including|limitation|at|through|sold to|witness(?:es)?"
    r"|(?:father|husband)'s name"
    r"|(?:represented|rep\.?|acting|vacated|signed|verified|prepared)(?: herein)? by(?: (?:its|his|her"
    rf"|their))?))[ .,:;-]*(?:late )?{TITLE}*$"
)
"""What leads to the name of someone who is not a party."""
JOINT = re.compile(rf"(?<![a-z])(?:and(?:/or)?|a n d|in favou?r of)(?![a-z])|&|;|(?<= )(?={NUMBER}|{TITLE})")
_BEFORE_A_NAME = re.compile(
    rf"(?:[ ,:;_\"'.*-]|{NUMBER}|the (?:following|undersigned)(?: parties)?|the(?= )|(?:full )?name ?:|{ROLE} ?:"
    rf"|(?<=the ){SIDE}(?= [a-z.]+ [a-z]+ of the (?:one|other))"
    r"|(?:(?:his|her) )?(?:wife|husband|spouse)(?! of)\b|(?:his|her) (?:father|mother|son|daughter)(?! of)\b|us,)*"
)
_JUST_AND = re.compile(r"[\"',_ ]*(?:and(?:/or)? |& ?|, )")
_SPEAKS_FOR_IT = re.compile(r"\b(?:represented|rep\.? by|through|trading|business as|acting by)\b")
_NEXT_IN_A_LIST = re.compile(r"[ _]*(?:,[ _]*|/[ _]+)(?=[A-Z][a-z]+ [A-Z])")
_A_LISTED_NAME_ENDS = re.compile(r",? and |[ ,_]*$")
_NO_ONE = re.compile(
    r"\b(?:nagar|colony|layout|city|town|village|house|villa|lane|drive|court|place|park|heights|estate|apartments?"
    r"|residency|nivas|towers?|jalan|taman|barangay|engineer|officer|national|citizen|professor|advocate)\b"
)
_INITIAL = re.compile(r"[ABIV]\. ?$")


def name_after(text: str, folded: str, position: int) -> Name | None:
    """The name that comes next, past any numbering, label or quotation mark."""
    skipped = _BEFORE_A_NAME.match(folded, position, position + 120)
    start = skipped.end() if skipped else position
    name = name_at(text, folded, start)
    if name is None or name.start != start:
        return name
    if name.is_person and (initial := _INITIAL.search(text, position, start)):
        return name._replace(start=initial.start())  # "A. Rao" is no item of a list.
    article = "THE " if text[name.start : name.end].isupper() else "The "
    return Name(start - 4, name.end, False) if before(text, start, 4) == article else name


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
        if SOMEONE_ELSE.search(folded, max(last.end, joint.start() - 40), joint.start()):
            continue
        next_to = last.is_person and _JUST_AND.fullmatch(folded, last.end, joint.end() + bool(joint[0]))
        numbered = re.search(NUMBER, folded[joint.end() : name.start][:4])
        if _SPEAKS_FOR_IT.search(folded, last.end, joint.start()) and not numbered:
            continue
        after_a_comma = last.is_person and before(folded, joint.start(), 2) == ", "
        one_word = [" " not in text[each.start : each.end] for each in (last, name)]
        if (
            next_to
            and one_word[0] != one_word[1]
            and not (name.titled or (last.titled and not _is_a_couple(folded, last)))
        ):
            names[-1] = last._replace(end=name.end)  # "Peter and Joan Halloran", "Orvane Sales and Service"
        elif (
            next_to
            or (numbered and joint.start() <= last.end + 2)
            or PERSONAL.match(folded, name.end)
            or (name.titled and (joint[0] or after_a_comma))
        ):
            names.append(name)
    return names


def _is_a_couple(folded: str, first: Name) -> bool:
    return before(folded, first.start, 8).endswith(("spouses ", "sps. "))


def _listed_next(text: str, folded: str, last: Name, end: int) -> Name | None:
    """In "Ana Roe, Ben Poe and Cy Doe" a comma parts names; in "Ana Roe, Elm Street" it does not."""
    comma = _NEXT_IN_A_LIST.match(text, last.end)
    name = name_at(text, folded, comma.end()) if comma else None
    if not (name and name.is_person and name.end <= end) or _NO_ONE.search(folded, name.start, name.end):
        return None
    goes_on = _A_LISTED_NAME_ENDS.match(folded, name.end, end) or _listed_next(text, folded, name, end)
    return name if goes_on else None
