"""The governing law, and failing that the courts or the seat of arbitration."""

import re

from lexiscan.rules.context import CONTRACT
from lexiscan.values.places import WrittenPlace, abbreviated_place_at, find_places, place_at, postal_place, skip_title
from lexiscan.values.text import before, fold, holds_any
from models.text.spans import Span

FORUM_HINTS = ("court", "arbitrat", "jurisdiction", "venue ", "be filed", "be brought", "be heard")
_HINTS = ("law", *FORUM_HINTS)
_ABOUT_THE_CONTRACT = re.compile(rf"{CONTRACT}|governing law")
_THEREOF = re.compile(r" (?:thereof|of (?:such|said|that) (?:state|commonwealth|province|country|jurisdiction))")
_GOVERNS = re.compile(
    r"\b(?:govern(?:ed|s|ing)?\b|constru(?:ed|ction)|interpret(?:ed|ation)|enforced|determined|decided|resolved"
    r"|adjudicated"
    r"|(?:choice of|proper|applicable) law ?[:.]|controlled|law applicable|read under)"
)
_APPLIES = re.compile(
    r"[^.;]{0,200}?\b(?:(?:shall|will|to) (?:\w+ )?(?:govern|apply|control)|governs|applies|(?:govern|controls"
    r"|apply)(?=[.,;]"
    r"| to whatever)"
    r"|(?:govern|controls?|apply to) this)\b"
)
_SUBJECT_TO = re.compile(
    rf"{CONTRACT}[^.;]{{0,80}}\b(?:subject to|(?:made|into|is) under|accordance with|application of) (?:the )?"
    r"(?:\w+ ){0,3}$"
)
_LAWS_OF = re.compile(
    r"\blaws?(?: \([^()]{0,130}\)|,[^,.;]{0,130},| and [a-z ]{3,30}?)?"
    r" (?:of|in force in|in effect in|applicable in|prevailing in|located in|in"
    r"|applicable to (?:contracts|agreements) [a-z ,]{4,70} (?:with)?in)(?: and applicable (?:in|to))?[ :_]+"
)
_LAW_HEADING = re.compile(
    r"\b(?:governing law|applicable law|choice of law|jurisdiction)(?: ?[:-] *| (?:is|shall be) that of )"
)
_LAW_AFTER = re.compile(r" (?:state |internal |substantive |domestic ){0,2}laws?\b")
_INCORPORATED = re.compile(
    r"\b(?:organi[sz]ed|incorporated|existing|formed|registered|established|standing|chartered|created"
    r"|constituted|licensed)\b"
    r"(?:(?!govern|constru)[^.;]){0,40}$"
)
_NOT_THIS_LAW = re.compile(r"\bnot (?:be )?(?:governed |construed )?(?:by|under) (?:the )?$")
_FORUM = re.compile(
    r"\b(?:courts?|venue|arbitrat(?:ion|or|ed)|seat|jurisdiction|suit(?= in)|(?:filed|brought|heard)(?: exclusively"
    r"| only)? in)\b"
)
_SUBMITS = re.compile(
    r"\b(?:jurisdiction|venue|submit|brought|exclusive|litigated|heard|filed|instituted|competent|disputes?\b"
    r"|subject to the(?: \w+){0,3} courts|attorn\b)"
)
_SEATED = re.compile(
    r"\b(?:seat|place|held|conducted|settled|resolved|referred|determined|venue|take place|sitting"
    r"|arbitrated|arbitration in)"
)
_PROPER_NAME = re.compile(r"[A-Z][\w'-]+(?: (?:(?:of|and) )?(?!AND|WITH|APPL|EXCL|AS\b|THE\b)[A-Z][\w'-]+){0,2}")
_NOT_A_PLACE = re.compile(
    r"(?:accordance|such|that|any|state|country|jurisdiction|territory|descent|conflict|company|which|party|said"
    r"|competent"
    r"|general)"
)
_GOVERNED_BY_NAME = re.compile(r"overned by (?!Applicable|Federal|State|Governing|Common|Local)([A-Z][a-z]+)$")
_COURTS_OF = re.compile(
    r"\bcourts? (?:of|in|at) (?!(?:competent|law|equity|appeal|chancery|justice|first|record|common|arbitra|intern))"
)
_HEARD_IN = re.compile(
    r"\b(?:venue(?: of \w+| for any \w+)? (?:is|lies|shall (?:be|lie))(?: in| at)?|(?:suits?|actions?)\b[^.;]{0,40}"
    r"(?:filed|heard|brought) in|arbitrat(?:ed|or) (?:in|at)|court sitting (?:in|at)) (?!the |an? )"
)
_TOWNS_COURTS = re.compile(
    r"[Ss]ubject to (?!Court|State|Federal)([A-Z][a-z]+(?: [A-Z][a-z]+)??) (?:[Jj]urisdiction|[Cc]ourts)"
)
_LEADS_TO_A_SEAT = re.compile(r"(?:\b(?:in|at|of|for|within|be|is)|[,:]) (?:the )?$")
_A_BODY = re.compile(r" (?:international|court of|chamber|arbitration|centre|center|institute|commercial arb)")
_NAMES_THE_COURTS = re.compile(
    r" (?:state |federal |high |district |and |or ){0,3}(?:courts?\b(?! of (?:int|arb))|jurisdiction)"
)
_LAW_OF = re.compile(
    r"\b(?:laws?|rules|act|code|association|chamber|commission) (?:of|in force in) (?:the )?(?:\w+ of )?$"
)
_THAT_PLACE = re.compile(
    r"\bcourts? (?:\w+ ){0,4}?(?:(?:of|in) (?:that|such|the said|said|this) (?:state|province|territory|country|place"
    r"|jurisdiction|commonwealth)|there(?:in|of)?\b)"
)
_LAW_IS_NAMED = re.compile(r"\blaws?\b(?!.*(?:court|arbitra|venue|tribunal|forum|seat))|governing state")
_A_FORUM = re.compile(r"\b(?:court|arbitra|venue|tribunal|forum|seat|jurisdiction of|(?:brought|filed|heard) in)")
_CHOOSES = re.compile(
    r"jurisdiction|venue|(?:brought|filed|instituted) (?:\w+ )?(?:in|before|with)|subject to the courts"
)
_POSTAL_LAW = re.compile(r"(?:by|under|with) ([A-Z]{2})$")
_FEDERAL = ("US", "CA", "AU")


def find_jurisdictions(text: str, folded: str) -> list[Span]:
    if not holds_any(folded, _HINTS):
        return []
    return find_laws(text, folded) or find_venues(text, folded)


def find_laws(text: str, folded: str) -> list[Span]:
    """The places whose law a sentence chooses."""
    return (_laws_of(text, folded) or _laws_named_for(text, folded)) if "law" in folded else []


def _laws_of(text: str, folded: str) -> list[Span]:
    """As in "the laws of the State of Ohio"."""
    spans = []
    for match in (*_LAWS_OF.finditer(folded), *_LAW_HEADING.finditer(folded)):
        score = 0.9 if match.re is _LAW_HEADING else _law_score(folded, match.start(), match.end())
        if not score:
            continue
        if written := place_at(folded, match.end()) or abbreviated_place_at(text, folded, match.end()):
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
            elif (letters := _POSTAL_LAW.search(text, max(0, match.start() - 8), match.start())) and postal_place(
                letters[1]
            ):
                spans.append(Span(*letters.span(1), "JUR", score * 0.9))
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


def find_venues(text: str, folded: str) -> list[Span]:
    """The place of the courts or of the arbitration that a sentence chooses."""
    forum = _FORUM.search(folded) if holds_any(folded, FORUM_HINTS) else None
    if not forum:
        return []
    arbitration = "arbitrat" in folded and _SEATED.search(folded)
    courts_chosen = _SUBMITS.search(folded) and holds_any(
        folded, ("court", "venue", "suit", "action", "place of jurisd")
    )
    if not (arbitration or courts_chosen or ("subject to" in folded and "jurisdiction" in folded)):
        return []
    places = [
        written
        for written in find_places(text, folded, max(0, forum.start() - 30), forum.end() + 350)
        if written.place.code != "US" and not _INCORPORATED.search(before(folded, written.start, 70))
        if not _LAW_OF.search(before(folded, written.start, 50)) and not _LAW_AFTER.match(folded, written.end)
    ]
    seats = [written for written in places if _is_a_seat(folded, written)]
    if not (arbitration or courts_chosen):
        places = seats = [written for written in places if written.end + 1 == forum.start()]
    if places:
        chosen = (seats or places)[0]
        return [Span(chosen.start, chosen.end, "JUR", (0.55 if arbitration else 0.6) if seats else 0.4)]
    if _THAT_PLACE.search(folded):
        return [law._replace(confidence=0.6) for law in find_laws(text, folded)[-1:]]
    if town := _TOWNS_COURTS.search(text):
        return [Span(*town.span(1), "JUR", 0.5)]
    courts = _COURTS_OF.search(folded) or _HEARD_IN.search(folded)
    if courts and (minor := place_at(folded, courts.end())):
        return [Span(minor.start, minor.end, "JUR", 0.5)] if minor.place.code != "US" else []
    unknown = (
        courts and (courts.re is _HEARD_IN or _CHOOSES.search(folded)) and _unknown_place(text, folded, courts.end())
    )
    return [Span(*unknown, "JUR", 0.5)] if unknown else []


def names_a_forum(text: str, start: int, end: int) -> bool:
    """Whether the place at these offsets of a document is named for its courts or arbitration, and not its law."""
    lead, tail = fold(before(text, start, 300)), fold(text[end : end + 40])
    if _LAW_AFTER.match(tail) or _LAW_IS_NAMED.search(lead[-110:]):
        return False
    return bool(_NAMES_THE_COURTS.match(tail) or _A_FORUM.search(lead))


def _is_a_seat(folded: str, written: WrittenPlace) -> bool:
    """In "the London Court of International Arbitration, sitting in Paris" only Paris is."""
    if _NAMES_THE_COURTS.match(folded, written.end):
        return True
    return bool(_LEADS_TO_A_SEAT.search(before(folded, written.start, 20))) and not _A_BODY.match(folded, written.end)


def _unknown_place(text: str, folded: str, offset: int) -> tuple[int, int] | None:
    name = _PROPER_NAME.match(text, skip_title(folded, offset))
    is_a_party = name and (name[0].endswith("'s") or folded.startswith("'s", name.end()))
    return name.span() if name and not is_a_party and not _NOT_A_PLACE.match(folded, name.start()) else None
