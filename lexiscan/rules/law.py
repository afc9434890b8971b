"""The governing law, and failing that the courts or the seat of arbitration."""

import re

from lexiscan.rules.context import CONTRACT
from lexiscan.values.places import find_places, place_at, skip_title
from lexiscan.values.text import before, holds_any
from models.text.spans import Span

_HINTS = ("law", "court", "arbitrat", "jurisdiction", "venue ")
_ABOUT_THE_CONTRACT = re.compile(rf"{CONTRACT}|governing law")
_THEREOF = re.compile(r" (?:thereof|of (?:such|said|that) (?:state|commonwealth|province|country|jurisdiction))")
_GOVERNS = re.compile(
    r"\b(?:govern(?:ed|s|ing)?\b|constru(?:ed|ction)|interpret(?:ed|ation)|enforced|determined|decided|resolved"
    r"|adjudicated"
    r"|(?:choice of|proper|applicable) law ?[:.]|controlled)"
)
_APPLIES = re.compile(
    r"[^.;]{0,200}?\b(?:(?:shall|will|to) (?:\w+ )?(?:govern|apply|control)|governs|applies"
    r"|(?:govern|controls?|apply to) this)\b"
)
_SUBJECT_TO = re.compile(
    rf"{CONTRACT}[^.;]{{0,80}}\b(?:subject to|(?:made|into) under|accordance with|application of) (?:the )?"
    r"(?:\w+ ){0,3}$"
)
_LAWS_OF = re.compile(
    r"\blaws?(?: \([^()]{0,130}\)|,[^,.;]{0,130},| and [a-z ]{3,30}?)?"
    r" (?:of|in force in|in effect in|applicable in|prevailing in|in"
    r"|applicable to (?:contracts|agreements) [a-z ,]{4,70} (?:with)?in)(?: and applicable (?:in|to))?[ :]+"
)
_LAW_HEADING = re.compile(r"\b(?:governing law|applicable law|choice of law|jurisdiction) ?[:-] *")
_LAW_AFTER = re.compile(r" (?:state |internal |substantive |domestic ){0,2}laws?\b")
_INCORPORATED = re.compile(
    r"\b(?:organi[sz]ed|incorporated|existing|formed|registered|established|standing|chartered|created"
    r"|constituted|licensed)\b"
    r"(?:(?!govern|constru)[^.;]){0,40}$"
)
_NOT_THIS_LAW = re.compile(r"\bnot (?:be )?(?:governed |construed )?(?:by|under) (?:the )?$")
_FORUM = re.compile(r"\b(?:courts?|venue|arbitration|seat|jurisdiction)\b")
_SUBMITS = re.compile(r"\b(?:jurisdiction|venue|submit|brought|exclusive|litigated|heard)")
_SEATED = re.compile(r"\b(?:seat|place|held|conducted|settled|resolved|referred|determined|venue|take place)")
_PROPER_NAME = re.compile(r"[A-Z][\w'-]+(?: (?:(?:of|and) )?(?!AND|WITH|APPL|EXCL|AS\b|THE\b)[A-Z][\w'-]+){0,2}")
_NOT_A_PLACE = re.compile(
    r"(?:such|that|any|state|country|jurisdiction|territory|descent|conflict|company|which|party|said|competent"
    r"|general)"
)
_GOVERNED_BY_NAME = re.compile(r"overned by (?!Applicable|Federal|State|Governing|Common|Local)([A-Z][a-z]+)$")
_COURTS_OF = re.compile(r"jurisdiction of the (?:\w+ )?courts (?:of|in|at) ")
_FEDERAL = ("US", "CA", "AU")


def find_jurisdictions(text: str, folded: str) -> list[Span]:
    if not holds_any(folded, _HINTS):
        return []
    laws = (_laws_of(text, folded) or _laws_named_for(text, folded)) if "law" in folded else []
    return laws or _forums(text, folded)


def _laws_of(text: str, folded: str) -> list[Span]:
    """As in "the laws of the State of Ohio"."""
    spans = []
    for match in (*_LAWS_OF.finditer(folded), *_LAW_HEADING.finditer(folded)):
        score = 0.9 if match.re is _LAW_HEADING else _law_score(folded, match.start(), match.end())
        if not score:
            continue
        if written := place_at(folded, match.end()):
            # Federal law is named beside the state's or province's, which is the one that matters.
            federal = written.place.code in _FEDERAL
            spans.append(Span(written.start, written.end, "JUR", score * (0.7 if federal else 1)))
            for state in find_places(text, folded, written.end, written.end + 45) if federal else ():
                spans.append(Span(state.start, state.end, "JUR", score))
        elif match.re is _LAWS_OF and (unknown := _unknown_place(text, folded, match.end())):
            spans.append(Span(*unknown, "JUR", score * 0.7))
    return spans


def _laws_named_for(text: str, folded: str) -> list[Span]:
    """As in "Ohio law", or "made in Ohio and governed by the laws thereof"."""
    spans = []
    for match in _LAW_AFTER.finditer(folded):
        if score := _law_score(folded, match.start(), match.end()):
            refers_back = _THEREOF.match(folded, match.end())
            places = find_places(text, folded, max(0, match.start() - (200 if refers_back else 40)), match.start())
            if places and (refers_back or places[-1].end == match.start()):
                spans.append(Span(places[-1].start, places[-1].end, "JUR", score * 0.95))
            elif unknown := _GOVERNED_BY_NAME.search(text, max(0, match.start() - 50), match.start()):
                spans.append(Span(*unknown.span(1), "JUR", score * 0.6))
    return spans


def _law_score(folded: str, start: int, end: int) -> float:
    lead = before(folded, start, 400)
    if _INCORPORATED.search(lead[-70:]) or _NOT_THIS_LAW.search(lead[-50:]):
        return 0
    if not (_GOVERNS.search(lead) or _APPLIES.match(folded, end) or _SUBJECT_TO.search(lead[-150:])):
        return 0
    return 0.95 if _ABOUT_THE_CONTRACT.search(folded, max(0, start - 400), end + 200) else 0.8


def _forums(text: str, folded: str) -> list[Span]:
    forum = _FORUM.search(folded)
    if not forum:
        return []
    arbitration = "arbitrat" in folded and _SEATED.search(folded)
    if not (arbitration or (_SUBMITS.search(folded) and ("court" in folded or "venue" in folded))):
        return []
    places = [
        written
        for written in find_places(text, folded, max(0, forum.start() - 30), forum.end() + 250)
        if written.place.code != "US" and not _INCORPORATED.search(before(folded, written.start, 70))
    ]
    if places:
        return [Span(places[0].start, places[0].end, "JUR", 0.5 if arbitration else 0.6)]
    courts = _COURTS_OF.search(folded)
    unknown = courts and not place_at(folded, courts.end()) and _unknown_place(text, folded, courts.end())
    return [Span(*unknown, "JUR", 0.5)] if unknown else []


def _unknown_place(text: str, folded: str, offset: int) -> tuple[int, int] | None:
    name = _PROPER_NAME.match(text, skip_title(folded, offset))
    return name.span() if name and not _NOT_A_PLACE.match(folded, name.start()) else None
