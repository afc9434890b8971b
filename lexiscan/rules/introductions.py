"""Parties by the shape of the opening: a name, what describes it, then what the contract will call it.

This reads across sentences and lines, because the initials and addresses of people break a preamble into many.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lexiscan.rules.context import BACKGROUND
from lexiscan.rules.people import TITLE, Name, name_at
from lexiscan.rules.roles import ROLE, role_in
from lexiscan.values.names import party_name
from lexiscan.values.text import before, fold
from models.text.spans import Span

_OPENING = 9000
_LONGEST_DESCRIPTION = 800
_MOST_PARTIES = 12
_SURE = 0.9
_DOUBTED = 0.2
_LIST_OPENS = re.compile(r"\b(?:between|among(?:st)?|parties(?= ?:| \(?(?:1|a)[.)])|executed by|in favou?r of)\b")
_CALLED = rf"(?:{ROLE}|(?:first|second|third|1st|2nd) party|party of the \w+ part|company\b|you\b)"
_DEFINITION = re.compile(
    rf"\bhere ?(?:in|-in-)? ?(?:after)?,? (?:[a-z]+,? ){{0,5}}?(?:called|referred|known|termed|described)\b"
    rf"(?:[^.;()]{{0,45}}?\b{_CALLED}|[^.;()\"]{{0,20}}\"[^\"]{{1,40}}\")?"
    rf"|\bherein ?after[^.;()]{{0,30}}?\b{_CALLED}"
    rf"|\((?:[a-z ,]{{0,50}}?[\"'][^()\"]{{0,30}}?|(?:the |as )?)\b{_CALLED}[^()]{{0,60}}\)"
    r"|\([a-z ,]{0,50}\"[^()]{1,90}\)"
    rf"|\bas (?:the )?\"?{ROLE}(?! (?:for|of)\b)"
    r"|\b(?:of|on) the (?:one|other|first|second|third) part\b"
)
_NOT_A_PARTY = re.compile(r"agreement|\bdate|premises|property|lease\b|\bterm\b")
_LIST_CLOSES = re.compile(
    r"\b(?:whereas|witnesseth|recitals|background|now,? (?:this|therefore|it)|it is (?:hereby )?agreed)"
)
_NUMBER = r"\(?(?:\d|[ivab]{1,3})[.)]\)? ?"
_BEFORE_A_NAME = re.compile(
    rf"(?:[ ,:;_\"'.*-]|{_NUMBER}|the (?:following|undersigned)(?: parties)?|the(?= )|(?:full )?name ?:|{ROLE} ?:)*"
)
_JOINT = re.compile(rf"(?<![a-z])and(?![a-z])|&|;|(?<= )(?={_NUMBER}|{TITLE})")
_ENDS_A_BLOCK = re.compile(r"(?:[,;.:)\"'-]|\bpart|\bparty|assign\w*|etc)\s*$")
_FULL_STOP = re.compile(r"\.[\"”)]?\s")
_LATER_NUMBER = re.compile(r"\([2-9]\)|\b[2-9]\)")
_PERSONAL = re.compile(
    r"[\"', ]*(?:\(?(?:[sdwr] ?/ ?o\b|(?:son|daughter|wife|widow) of|aged?\b|(?:both |all )?of legal age|filipino"
    r"|residing|nric|i/?c\b|passport|identity n|id n))"
)
_SOMEONE_ELSE = re.compile(
    r"(?:\b[sdwch] ?/ ?o|\b(?:son|daughter|wife|widow|husband|heirs?|care) of|\blate|married to|\bby|\bthrough"
    r"|\b(?:holder|attorney(?:-in-fact)?|director|partner|proprietor|president|manager|signatory|secretary|officer"
    r"|trustee|attn|attention|father|guardian|at))[ .,:;-]*$"
)
_JUST_AND = re.compile(r"[\"', ]*(?:and|&) ")
_TAGGED = re.compile(rf"\((?:the |hereinafter [a-z ]{{0,30}})?[\"']?{ROLE}[\"']?\)")
_LEADS_TO_A_NAME = re.compile(r"(?:^|\n|\. |\b(?:I,|We,|to|from|by|with|and) )(?=[A-Z])")


class Introduction(NamedTuple):
    """One side of the deal. From `start` to `end` is all that the opening says of it."""

    names: list[Name]
    start: int
    end: int
    role: str | None
    defined: bool


def with_introductions(text: str, hits: list[Span]) -> list[Span]:
    """Add the introduced names to the hits, and doubt the other names in a person's description."""
    for side in find_introductions(text):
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
    return hits


def _confidence(text: str, name: Name, side: Introduction) -> float:
    if side.defined:
        return 0.95 if side.role or name.titled or not name.is_person or " " in text[name.start : name.end] else 0.6
    return 0.9 if name.titled or _PERSONAL.match(fold(text[name.end : name.end + 40])) else 0.3


def find_introductions(text: str) -> list[Introduction]:
    """The sides that the contract's opening lists, or else those that it tags, as in "Ana Roe (Tenant)"."""
    text = text[:_OPENING]
    folded = fold(text)
    best: list[Introduction] = []
    for opening, _ in zip(_LIST_OPENS.finditer(folded), range(4), strict=False):
        if best and BACKGROUND.search(before(folded, opening.start(), 200)):
            break
        sides = list(_listed(text, folded, opening.end()))
        if sum(side.defined for side in sides) > 1:
            return sides
        best = best or (sides if opening.start() < _OPENING / 3 else [])
    tagged = list(_tagged(text, folded))
    return tagged if len(tagged) > sum(side.defined for side in best) else best


def _listed(text: str, folded: str, position: int) -> Iterator[Introduction]:
    closing = _LIST_CLOSES.search(folded, position)
    stop = closing.start() if closing else len(text)
    name = _name_after(text, folded, position)
    for _ in range(_MOST_PARTIES):
        if name is None or name.start >= stop:
            return
        definition = _DEFINITION.search(folded, name.end, min(stop, name.end + _LONGEST_DESCRIPTION))
        if definition is None or _NOT_A_PARTY.search(definition[0]):
            end = min(stop, name.end + 300)
            names = _joint_names(text, folded, name, end)
            yield Introduction(names, name.start, names[-1].end, None, False)
            return
        names = _joint_names(text, folded, name, definition.start())
        yield Introduction(names, name.start, definition.end(), role_in(definition[0]), True)
        name = _next_side(text, folded, definition.end(), stop)


def _name_after(text: str, folded: str, position: int) -> Name | None:
    skipped = _BEFORE_A_NAME.match(folded, position, position + 120)
    start = skipped.end() if skipped else position
    name = name_at(text, folded, start)
    has_article = name and name.start == start and before(text, start, 4) in ("The ", "THE ")
    return Name(start - 4, name.end, False) if name and has_article else name


def _next_side(text: str, folded: str, start: int, stop: int) -> Name | None:
    """Past "which expression shall include his heirs and assigns" to the next party."""
    for joint in _JOINT.finditer(folded, start, min(stop, start + 500)):
        gap = text[start : joint.start()]
        own_line = gap.rstrip(" -–").endswith("\n")
        if not (own_line or not gap.strip() or _ENDS_A_BLOCK.search(folded, start, joint.start())):
            continue
        if gap.count("(") > gap.count(")") or (not joint[0] and gap.count("\n") > 2):
            continue
        name = _name_after(text, folded, joint.end())
        if name is None:
            continue
        new_sentence = _FULL_STOP.search(gap)
        if joint[0] == "and":
            return name if own_line or text.startswith("AND", joint.start()) or not new_sentence else None
        numbered = _LATER_NUMBER.search(folded, joint.start(), name.start)
        if (numbered or not new_sentence) and _DEFINITION.search(folded, name.end, name.end + 400):
            return name
    return None


def _joint_names(text: str, folded: str, first: Name, end: int) -> list[Name]:
    """Joint landlords or tenants, but not the fathers, spouses and agents who describe them."""
    names = [first]
    for joint in _JOINT.finditer(folded, first.end, end):
        last = names[-1]
        name = _name_after(text, folded, joint.end()) if joint.start() >= last.end else None
        if name is None or not name.is_person or name.end > end:
            continue
        if _SOMEONE_ELSE.search(folded, max(last.end, joint.start() - 30), joint.start()):
            continue
        next_to = last.is_person and _JUST_AND.fullmatch(folded, last.end, joint.end() + 1)
        if (
            next_to
            and " " not in text[last.start : last.end]
            and " " in text[name.start : name.end]
            and not last.titled
        ):
            names[-1] = last._replace(end=name.end)  # "Peter and Joan Halloran"
        elif next_to or _PERSONAL.match(folded, name.end) or (name.titled and (joint[0] or last.is_person)):
            names.append(name)
    return names


def names_from(text: str, folded: str, start: int, end: int) -> list[Name]:
    """The one or more names in the value of a label such as "Tenants:"."""
    first = _name_after(text, folded, start)
    return _joint_names(text, folded, first, end) if first and first.start < end else []


def _tagged(text: str, folded: str) -> Iterator[Introduction]:
    reached = 0
    for tag, _ in zip(_TAGGED.finditer(folded, 0, _OPENING // 3), range(_MOST_PARTIES), strict=False):
        start = max(reached, text.rfind("\n", 0, tag.start()), tag.start() - 200)
        for lead in _LEADS_TO_A_NAME.finditer(text, start, tag.start()):
            names = names_from(text, folded, lead.end(), tag.start())
            rest = folded[names[-1].end : tag.start()] if names else "?"
            if not rest.strip(' ,"') or rest.startswith((", of ", " of ")) or _PERSONAL.match(rest):
                yield Introduction(names, names[0].start, tag.end(), role_in(tag[0]), True)
                break
        reached = tag.end()
