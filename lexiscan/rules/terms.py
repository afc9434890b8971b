"""Which lengths of time are the contract's own term."""

import re

from lexiscan.rules.context import CONTRACT, ITS_TERM, RENEWAL, best
from lexiscan.values.durations import WrittenDuration, find_durations
from lexiscan.values.text import before, holds_any
from models.text.spans import Span

_UNIT_HINTS = ("year", "month", "anniversary", "week", " days")
_TERM_HINTS = ("term", "expir", "effect", "force", "continue", "duration", "valid", " end", "period", "remain")
_LASTS = re.compile(
    r"\b(?:terminates?|expires?|ends?|ending|expiring|terminating|lapse|cease|continues?|continuing|remains?|lasts?|runs?"
    r"|(?:be|is) (?:in (?:full )?(?:force|effect)|effective|valid|binding|for)|(?:term|duration|period)\b[^.;]{0,90}?\b(?:be|is|means)"
    r"|(?:an? |initial )(?:\w+ )?(?:term|duration) of|(?:term|duration) ?[:.])(?=\W)"
)
_OBLIGATIONS = re.compile(r"\b(?:obligations?|commitments|undertakings|covenants|restrictions|provisions)\b")
_HEREUNDER = re.compile(rf"\b(?:hereunder|herein|this (?:\w+ )?{CONTRACT})")
_ONE_CLAUSE = re.compile(r"\bthis (?:section|paragraph|clause|article)|\b(?:section|paragraph|clause)s? \d")
_NOT_A_TERM_AFTER = re.compile(
    r"['s]{0,2}(?: period)?,? (?:\w+ ){0,2}?(?:notice|prior|before|in advance|preceding|of (?:receipt|notice|such|the (?:date|end)))"
    r"| (?:renewal|extension|periods|terms|increments|each|of age|old)"
)
_AFTER_THE_END = re.compile(
    r"(?: period)? (?:immediately )?(?:after|following|from|beyond) (?:the |any |such |its |my |your |his )?"
    r"(?:(?:effective )?date (?:of |on which |that )(?:the |such |any )?)?(?:\S+ ){0,2}?(?:terminat|expir|end\b|cessation|last|complet|ceas)"
)
_FROM_THE_START = re.compile(
    r"(?: period)?,? (?:after|following|from|of|commencing (?:on|from)|beginning on) (?:the |such |its )?"
    rf"(?:\"?(?:effective|commencement|start) date|date (?:hereof|of this|first|of (?:its )?(?:execution|sign))|execution|signing|this {CONTRACT})"
)
_NOT_A_TERM_BEFORE = re.compile(
    r"\b(?:within|every|each|per|notice(?: period)? of|giving|given|at least|less than|more than|than|first|last|past|preceding|any|up to|exceed)"
    r" (?:a period of |the )?$"
)
_TERM_DEFINED = re.compile(r"[^.;()]{0,90}\((?:[a-z ,]{0,30})\"(?:initial |original |primary )?term\b")
_TERM_AFTER = re.compile(r" (?:initial )?(?:term|agreement|contract)\b")
_RESTRAINT = re.compile(
    r"\b(?:solicit|compet|employment|standstill|warrant|surviv|may terminate|right to terminate|royalty|option)"
)


def find_terms(text: str, folded: str) -> list[Span]:
    if not (holds_any(folded, _UNIT_HINTS) and holds_any(folded, _TERM_HINTS)):
        return []
    if not (ITS_TERM.search(folded) or _OBLIGATIONS.search(folded)):
        return []
    spans: list[Span] = []
    for written in find_durations(folded):
        if score := _score(folded, written):
            # A sentence states the term first, then renewals, notice and survival.
            spans.append(Span(written.start, written.end, "TERM", score * (0.5 if spans else 1)))
    return spans


def _score(folded: str, written: WrittenDuration) -> float:
    lead = before(folded, written.start, 450)
    if _NOT_A_TERM_AFTER.match(folded, written.end) or _AFTER_THE_END.match(folded, written.end):
        return 0
    verbs = list(_LASTS.finditer(lead))
    defined = _TERM_DEFINED.match(folded, written.end)
    if not (verbs or defined or _TERM_AFTER.match(folded, written.end)) or _NOT_A_TERM_BEFORE.search(lead[-40:]):
        return 0
    between = lead[verbs[-1].end() :] if verbs else ""
    if RENEWAL.search(lead[-55:]) and not re.search(r"\b(?:unless|initial|until)\b", lead[-110:]):
        return 0
    subject = lead[: verbs[-1].end()] if verbs else lead
    its_term = ITS_TERM.search(subject)
    obligations = _OBLIGATIONS.search(subject[-200:]) and _HEREUNDER.search(subject)
    from_start = _FROM_THE_START.match(folded, written.end)
    score = best(
        [
            (defined, 0.95),
            (its_term and len(between) < 200, 0.9 if from_start or len(between) < 60 else 0.6),
            (obligations and len(between) < 120, 0.7 if from_start else 0.5),
        ]
    )
    if not defined and (_RESTRAINT.search(lead[-150:]) or (obligations and _ONE_CLAUSE.search(subject[-70:]))):
        score *= 0.5
    months, days = written.value.length
    return score * (0.5 if not months and days <= 120 and not (from_start or defined) else 1)
