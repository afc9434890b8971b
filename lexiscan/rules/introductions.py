"""Parties by the shape of the opening: a name, what describes it, then what the contract will call it.

This reads across sentences and lines, because the initials and addresses of people break a preamble into many.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from lexiscan.rules.captions import find_captioned
from lexiscan.rules.context import BACKGROUND
from lexiscan.rules.name_lists import JOINT, PERSONAL, SOMEONE_ELSE, joint_names, name_after, names_from
from lexiscan.rules.people import TITLE, Name, name_at
from lexiscan.rules.roles import ROLE, SIDE, role_in
from lexiscan.rules.titles import type_of
from lexiscan.values.names import party_name
from lexiscan.values.text import before, fold
from models.text.spans import Span

_OPENING = 9000
_LONGEST_DESCRIPTION = 800
_MOST_PARTIES = 12
_SURE = 0.9
_DOUBTED = 0.2
_LIST_OPENS = re.compile(
    r"\b(?:b[ec]tw[ec]{1,3}n|b e t w e e n|among(?:st)?|parties(?= ?:| \(?(?:1|a)[.)])|executed by|in favou?r of)\b"
)
_CALLED = (
    rf"(?:(?:{ROLE}|(?:first|second|third|[1i]st|(?:2|ii)nd) party|party of the \w+ part)(?:\"? ?[/(] ?\"?{SIDE})?"
    r"|company\b|you\b|we\b)"
)
_DEFINITION = re.compile(
    rf"\bher[ec]? ?(?:[il]n|-in-)? ?(?:a[ft]{{1,2}}[ec]r)?,? (?:[a-z]+,? ){{0,5}}?(?:called|referred|known|termed"
    rf"|described)\b"
    rf"(?:[^.;()]{{0,45}}?\b{_CALLED}|[^.;()\"]{{0,20}}\"[^\"]{{1,40}}\")?"
    rf"|\bhere ?(?:in ?)?after[^.;()]{{0,30}}?\b{_CALLED}|\bhere(?:in)?after,? (?:the )?\"[^\"]{{1,30}}\""
    rf"|\b(?:called|(?:shall be )?(?:referred to|known) as)(?: the)? \"?{SIDE}(?:/{SIDE})?|(?:\.\.+|…) ?(?:the )?{SIDE}"
    rf"|\((?:[a-z ,]{{0,50}}?[\"'][^()\"]{{0,30}}?| ?(?:the |as )?)\b{_CALLED}[^()]{{0,60}}\)(?! ?:-? [a-z])"
    r"|\([a-z ,]{0,50}\"[^()]{1,90}\)"
    rf"|\bas (?:the )?\"?{ROLE}(?! (?:for|of)\b)"
    rf"|, (?:the )?\"?(?:{ROLE}|(?:first|second) party)\"?(?=[,;] (?:and|agree|for|of)\b|[;.])|\[{SIDE}\]"
    rf"|,? (?:is|are) the (?:(?:absolute|sole|house) )?{SIDE}(?=[.;]| of the (?:flat|house|apartment)\b)"
    r"|\b(?:of|on) the (?:one|other|first|second|third) part\b"
)
_RESPECTIVELY = re.compile(rf"\"? and (?:the )?\"?{ROLE}\"?,? respectively")
_WE_OR_YOU = re.compile(r"\b(?:we|you|first party|second party)\b")
_NOT_A_PARTY = re.compile(r"agreement|\bdate|premises|property|lease\b|\bterm\b")
_LIST_CLOSES = re.compile(
    r"\b(?:whereas|witnesseth|recitals|background|now,? (?:this|therefore|it)|it is (?:hereby )?agreed)"
)
_ENDS_A_BLOCK = re.compile(r"(?:[,;.:)\"'-]|\bpart|\bparty|assign\w*|etc)\s*$")
_IS_TITLED = re.compile(rf" {TITLE}")
_FULL_STOP = re.compile(r"\.[\"”)]?\s")
_LATER_NUMBER = re.compile(r"\([2-9]\)|\b[2-9]\)")
_LEADS_TO_A_NAME = re.compile(
    r"(?:^|\n|(?<!\b[A-Z])\. |[,:&] |\) |\b(?:to|unto|from|FROM|by|BY|with|and|which|employs|pay|order of|favou?r of) )"
    r"(?=_*[A-Z])"
)
_DESCRIPTION = re.compile(r"[ _\"]*(?:$|[,(\[]|of |a[bc]n |as trustee|having|with |herein)")
_A_VERB = re.compile(
    r"\b(?:pay|agrees?|promises?|is|are|has|have|shall|will|hereby|rents?|lets?|leases?|sells?|employs|between|and us"
    r"|agreement|sold|bill of)\b"
)
_OWES = re.compile(
    r"\b(?:i,|we,|pay(?: to)?(?: the order of)?|indebted to|unto|in favou?r of|(?:rent|let|lease|lend|sell"
    r"|sold)\b[^.]{0,40} to|owned by|on rent the \w+ of|from the (?:owner|landlord|lessor),) $"
)
_WITNESSES = re.compile(r"(?:, | ?\()(?:Witness|WITNESS|Notary)\b(?!eth)")
_ASKED_OF_A_TENANT = re.compile(r"(?:Employer|Occupant(?:s|\(s\))) ?: $")
_STAMP_PAPER = re.compile(r"\b(?:vendor|sold to|purchase[dr](?: by)?)(?:'s name| name)?[ :.-]*(?:\w+\.? )?$")
_A_PERSON = re.compile(
    rf"(?<![a-z])(?={TITLE})|\b(?=(?:[a-z]+[. ]+){{1,5}}?,? ?\(?(?:[sdw] ?/ ?o\b|(?:son|daughter|wife) of"
    rf"|of legal age))|\b(?:i,|we,|order of|pay|indebted to|unto|(?:sold|(?:rent|let|lease|sell)(?: (?:the|my"
    rf"|our) \w+)?) to|from the (?:owner|landlord|lessor),) "
)


class Introduction(NamedTuple):
    """One side of the deal. From `start` to `end` is all that the opening says of it."""

    names: list[Name]
    start: int
    end: int
    role: str | None
    defined: bool
    confidence: float | None = None
    """Where the wording gives one for the whole side."""

    def is_named_by(self, mention: Span) -> bool:
        return any(name.start < mention.end and mention.start < name.end for name in self.names)


def with_introductions(text: str, hits: list[Span]) -> list[Span]:
    """Add the introduced names to the hits, and doubt the other names in a person's description."""
    sides = find_introductions(text)
    hits = [hit for hit in hits if not (hit.label == "PARTY" and _is_ruled_out(text, hit, sides))]
    for side in sides:
        inside = [hit for hit in hits if hit.label == "PARTY" and hit.start < side.end and hit.end > side.start]
        hits = [hit for hit in hits if hit not in inside]
        spans = [Span(name.start, name.end, "PARTY", _confidence(text, name, side)) for name in side.names]
        if any(sum(map(span.overlaps, inside)) > 1 and party_name(text[span.start : span.end]).form for span in spans):
            spans = []  # "Tobin Ashgrove and Orvane Inc." is two names.
        for hit in inside:
            is_company = bool(party_name(text[hit.start : hit.end]).form)
            if same := [span for span in spans if span.overlaps(hit)]:
                # The sentence patterns know companies best, and know better when a name is not vouched for.
                if hit.confidence >= _SURE and (is_company or not side.defined):
                    spans = [span for span in spans if span not in same] + [hit]
                elif hit.confidence > same[0].confidence:
                    spans[spans.index(same[0])] = same[0]._replace(confidence=hit.confidence)
            elif side.names[0].is_person and not (is_company and "and" in before(text, hit.start, 9).lower()):
                spans.append(hit._replace(confidence=min(hit.confidence, _DOUBTED)))
            else:
                spans.append(hit)
        hits += spans
    return [hit for hit in hits if not (hit.label == "PARTY" and _describes_a_tenant(text, hit))]


def _describes_a_tenant(text: str, hit: Span) -> bool:
    """A lease's form asks where the tenant works and who else will live there."""
    asked = _ASKED_OF_A_TENANT.search(text, max(0, hit.start - 20), hit.start)
    return bool(asked) and "tenant" in before(text, hit.start, 400).lower()


def _is_ruled_out(text: str, hit: Span, sides: list[Introduction]) -> bool:
    """A witness, the vendor or buyer of the stamp paper, or two signers side by side that were read as one name."""
    people = [text[name.start : name.end] for side in sides if side.defined for name in side.names if name.is_person]
    words = text[hit.start : hit.end]
    if _WITNESSES.match(text, hit.end):
        return True
    if hit.confidence < 0.6 and any(" " in person and words.startswith(f"{person} ") for person in people):
        return True
    listed = sum(side.defined and not side.confidence for side in sides) > 1
    return listed and hit.end < sides[0].start and bool(_STAMP_PAPER.search(fold(before(text, hit.start, 30))))


def _confidence(text: str, name: Name, side: Introduction) -> float:
    if side.confidence:
        return side.confidence
    if side.defined:
        return 0.95 if side.role or name.titled or not name.is_person or " " in text[name.start : name.end] else 0.6
    if name.titled or PERSONAL.match(fold(text[name.end : name.end + 40])):
        return 0.9
    return 0.7 if _OWES.search(fold(before(text, side.start, 60))) else 0.3


@lru_cache(maxsize=1)  # A record asks for its mentions, its rankers and its roles.
def find_introductions(whole: str) -> list[Introduction]:
    """The sides that the contract's opening lists, or else those that it tags, as in "Ana Roe (Tenant)"."""
    text = whole[:_OPENING]
    folded = fold(text)
    sides = _list_of_sides(text, folded)
    if len(defined := [side for side in sides if side.defined]) < 2:
        sides = _beside(defined + list(_called(text, folded, defined)), sides)
    if sum(side.defined for side in sides) < 2:
        captioned = [
            Introduction(names, names[0].start, names[-1].end, role, True, confidence)
            for names, role, confidence in find_captioned(whole)
        ]
        sides = _beside(_beside([side for side in sides if side.defined], captioned), sides)
    if sum(side.defined for side in sides) < 2:
        sides = _beside(sides, list(_loose_people(text, folded)))
    return sides


def _beside(sides: list[Introduction], more: list[Introduction]) -> list[Introduction]:
    return sides + [new for new in more if not any(old.start < new.end and new.start < old.end for old in sides)]


def _list_of_sides(text: str, folded: str) -> list[Introduction]:
    best: list[Introduction] = []
    for opening, _ in zip(_LIST_OPENS.finditer(folded), range(4), strict=False):
        if best and BACKGROUND.search(before(folded, opening.start(), 200)):
            break
        sides = list(_listed(text, folded, opening.end()))
        if sum(side.defined for side in sides) > 1:
            return sides
        best = best or (sides if opening.start() < _OPENING / 3 else [])
    return best


def _listed(text: str, folded: str, position: int) -> Iterator[Introduction]:
    closing = _LIST_CLOSES.search(folded, position)
    stop = closing.start() if closing else len(text)
    name = name_after(text, folded, position)
    for _ in range(_MOST_PARTIES):
        if name is None or name.start >= stop:
            return
        definition = _DEFINITION.search(folded, name.end, min(stop, name.end + _LONGEST_DESCRIPTION))
        if definition is None or _NOT_A_PARTY.search(definition[0]):
            end = min(stop, name.end + 300)
            names = joint_names(text, folded, name, end)
            yield Introduction(names, name.start, names[-1].end, None, False)
            return
        names = joint_names(text, folded, name, definition.start())
        if len(names) == 2 and (second := _RESPECTIVELY.match(folded, definition.end())):
            yield Introduction(names[:1], name.start, names[0].end, role_in(definition[0]), True)
            yield Introduction(names[1:], names[1].start, second.end(), role_in(second[0]), True)
            return
        yield Introduction(names, name.start, definition.end(), role_in(definition[0]), True)
        name = _next_side(text, folded, definition.end(), stop)


def _next_side(text: str, folded: str, start: int, stop: int) -> Name | None:
    """Past "which expression shall include his heirs and assigns" to the next party."""
    if folded.startswith(", ", start) and (name := name_at(text, folded, start + 2)):
        definition = _DEFINITION.search(folded, name.end, name.end + 200)
        if (
            definition
            and role_in(definition[0])
            and ", and " not in folded[name.end : definition.start()]
            and not _A_VERB.search(folded, name.end, definition.start())
        ):
            return name
    for joint in JOINT.finditer(folded, start, min(stop, start + 500)):
        gap = text[start : joint.start()]
        own_line = gap.rstrip(" -–").endswith("\n")
        after_an_address = joint[0] in ("and", "&") and _IS_TITLED.match(folded, joint.end())
        if not (own_line or after_an_address or not gap.strip() or _ENDS_A_BLOCK.search(folded, start, joint.start())):
            continue
        if gap.count("(") > gap.count(")") or (not joint[0] and gap.count("\n") > 2):
            continue
        name = name_after(text, folded, joint.end())
        if name is None:
            continue
        new_sentence = _FULL_STOP.search(gap)
        if joint[0][:1].isalpha():
            return name if own_line or text.startswith(("AND", "A N D"), joint.start()) or not new_sentence else None
        numbered = _LATER_NUMBER.search(folded, joint.start(), name.start)
        if (numbered or not new_sentence) and _DEFINITION.search(folded, name.end, name.end + 400):
            return name
    return None


def _called(text: str, folded: str, listed: list[Introduction]) -> Iterator[Introduction]:
    """From each role that the opening defines outside its list, back to the name that it is given to."""
    reached = 0
    for definition in _DEFINITION.finditer(folded, 0, _OPENING // 3):
        start, reached = max(reached, definition.start() - 400), definition.end()
        role = role_in(definition[0])
        is_side = (role and role != "agent") or _WE_OR_YOU.search(definition[0])
        taken = any(side.start < reached and definition.start() <= side.end for side in listed)
        if is_side and not taken and (names := _described(text, folded, start, definition.start())):
            yield Introduction(names, names[0].start, reached, role, True)


def _described(text: str, folded: str, start: int, end: int) -> list[Name]:
    """The first name on the last line, or else on a line before it, that only a description follows up to `end`."""
    stop = end
    for _ in range(4):
        line = max(start, text.rfind("\n", start, stop))
        for lead in _LEADS_TO_A_NAME.finditer(text, line, stop):
            if SOMEONE_ELSE.search(folded, max(0, lead.end() - 40), lead.end()):
                continue
            names = names_from(text, folded, lead.end(), end)
            rest = folded[names[0].end : end] if names else ""
            described = len(names) > 1 or _DESCRIPTION.match(rest) or PERSONAL.match(rest)
            whole = names and (names[0].titled or " " in text[names[0].start : names[-1].end])
            if whole and described and not _A_VERB.search(rest):
                return names
        if line == start or (type_of(text[:line]) and line < 60):
            break  # The line above is the title.
        stop = line
    return []


def _loose_people(text: str, folded: str) -> Iterator[Introduction]:
    """In a note or an undertaking, with no list and no roles: those who promise, are owed, or are named in full."""
    reached = 0
    for lead in _A_PERSON.finditer(folded, 0, _OPENING // 5):
        name = name_after(text, folded, lead.end()) if lead.end() >= reached else None
        if name is None:
            continue
        reached, near = name.end, before(folded, lead.end(), 60)
        vouched = _OWES.search(near) or PERSONAL.match(folded, name.end)
        if vouched and (name.titled or " " in text[name.start : name.end]) and not SOMEONE_ELSE.search(near):
            names = joint_names(text, folded, name, min(len(text), name.end + 45))
            reached = names[-1].end
            yield Introduction(names, name.start, reached, None, False)
