"""Which lengths of time are the contract's own term."""

import re

from lexiscan.rules.context import (
    CONTRACT,
    EARLIER_CONTRACT,
    ITS_TERM,
    LETS,
    RENEWAL,
    best,
    defines_something_else,
    extends_once,
)
from lexiscan.values.durations import WrittenDuration, find_durations
from lexiscan.values.text import before, holds_any
from models.text.spans import Span

_UNIT_HINTS = ("year", "month", "anniversary", "week", " days")
_TERM_HINTS = (
    "term", "expir", "effect", "force", "continue", "duration", "valid", " end", "remain", " last", " run", "binding",
    "apply for", "period", "lease", "tenan", "rent", " is for", " be for", "tenure", " from ", "commenc", "begin",
    "start", "loan", "stay", "stays", "back over", "endure", "subsist", "extended", " good", "vacate", "renewed after",
)  # fmt: skip
_LASTS = re.compile(
    r"\b(?:terminates?|expires?|ends?|ending|expiring|terminating|lapse|cease|continues?|continuing|remains?|lasts?"
    r"|holds? good|runs?|stays|endures?|subsists?|extends?|apply(?= for)"
    r"|(?:be|is) (?:initially )?(?:in (?:full )?(?:force|effect)|effective|valid|binding|good|for)"
    r"|(?:term|duration|period|tenure|tenor|life)\b[^.;]{0,90}?\b(?:be|is|means)"
    r"|(?:an? |initial )(?:\w+ )?(?:term|duration) of|(?:term|duration)(?: \([^()]{0,30}\))? ?[:.])(?=\W)"
)
# What may stand between that verb and the length of time, once asides are taken out.
_STRAIGHT_ON = re.compile(
    r"(?:[\W\d]|\b(?:in|full|force|and|or|effect|effective|valid|for|an?|the|period|term|of|initial|primary|fixed"
    r"|on|upon|at|until|through|after|date|that|which|is|as|be|no|further|to|have|any|thereafter|automatically"
    r"|least|minimum|end|expiration|expiry|from|hereof|commencement|this|agreement|its|entirety|day|binding|total"
    r"|only|certain|limited|restricted|initially|good|valid|fixed|operation|equal|original|duration|last|[ivxab]{1,3}"
    r"|earlie\w+"
    r"|late\w+|first|soone\w+|longer|occur)\b)*"
)
_ASIDE = re.compile(r"\([^()]*\)|, (?:unless|subject|except|if)\b[^;]*?,|\b(?:unless|subject to) .*")
_EITHER_OR = re.compile(r"(?:earlie|late|first|soone|longer)\w* (?:to occur )?of")
_LONGER_OF = re.compile(r"\b(?:longer|later) of $")
_FIRST_TERM = re.compile(r"\b(?:unless|initial|until|continue thereafter)\b")
_PLAIN_SUBJECT = re.compile(
    rf"\bterm of\b|this {CONTRACT} (?:shall |will )?(?:remains?|continues?|lasts?|runs?|expires?|(?:be|is) valid)$"
)
_OBLIGATIONS = re.compile(r"\b(?:obligations?|commitments|undertakings|covenants|restrictions|provisions)\b")
_HEREUNDER = re.compile(rf"\b(?:hereunder|herein|this (?:\w+ )?{CONTRACT})")
_EXCEPTION = re.compile(r"\b(?:except|other than|notwithstanding|subject to|unless|including)\b")
_NOT_A_TERM_AFTER = re.compile(
    r"['s]{0,2}(?: period)?,? (?:\w+ ){0,2}?(?:notice|prior|before|in advance|preceding|of (?:receipt|notice|such))"
    r"| (?:renewal|extension|periods|terms|increments|each|of age|old|for every)"
    r"|'?s?'? (?:of )?(?:rent|advance|deposit|salary|probation|lock)"
)
_FROM = r"(?: period)?,? (?:immediately )?(?:after|following|from|beyond|of|(?:commencing|beginning) (?:on|from)) "
_AFTER_THE_END = re.compile(
    rf"{_FROM}[^.;]{{0,90}}?\b(?:terminat(?:ion|es)|expir(?:ation|y)|end of|it ends|cessation|ceas|no longer|last\b"
    r"|closing)"
)
_THEN_THEREAFTER = re.compile(
    r"\b(?:while|during|so long as|for the (?:term|duration))\b[^.;]*\b(?:and|plus) [^.;]{0,30}$"
)
_FROM_THE_START = re.compile(
    rf"{_FROM}(?:the |such |its )?(?:\"?(?:effective|commencement|start|agreement) date(?! of (?!this))"
    r"|execution|signing|today|(?<=its )date\b"
    r"|da(?:te|y) (?:hereof|of this|first|(?:\w+ ){0,2}above|at the (?:top|head)"
    r"|(?:on which|that|when) (?:it|this \w+) (?:is|was) (?:signed|executed|made|entered)"
    rf"|of (?:its |the )?(?:execution|sign|commence))|this {CONTRACT})"
)
_FROM_AN_EVENT = re.compile(rf"{_FROM}(?:the|any|such|receipt|[a-z]+ date)\b(?! \d)")
_NOT_A_TERM_BEFORE = re.compile(
    r"\b(?:within|every|each|per|notice(?: period)? of|giving|given|than|first|last|past|preceding|any|exceed)"
    r" (?:a period of |the )?$"
    r"|\b(?:probation(?:ary)?|lock[ -]?in|grace|trial|notice|rent[ -]free)(?: period)?(?: of| is| shall be| will be"
    r"| for)+ $"
)
_TERM_DEFINED = re.compile(
    r"[^.;()]{0,90}\((?:[a-z ,]{0,30}\"|(?:the )?)(?:initial |original |primary |lease )?term[,.]?[\")]"
    r"| \(\"(?:lease|tenancy|rental) (?:term|period)",
)
_TERM_AFTER = re.compile(r" (?:initial |fixed[ -])?(?:term|agreement|contract|lease|tenancy)\b(?! (?:rent|payment))")
_FOR_A_PERIOD = re.compile(r"\bfor (?:(?:an?|the) (?:\w+ ){0,2}(?:period|term|duration) of )?(?:only )?$")
_FROM_A_DAY = re.compile(
    r"(?: only| certain)?[ ,(]*(?:i\.?e\.?,? )?(?:(?:commenc|start|beginn)ing|(?:with )?effect(?:ive)?|w\.?e\.?f\.?"
    r"|(?:reckoned |counted )?from|to (?:commence|begin|start))"
    r"(?: on| from| as of)?(?:,? and including,?)?(?: the| dt\.?| dated?:?)? (?:\d\d?\D|[a-z]{3,9}\.? \d|first (?:day"
    r"|of))"
)
_AFTER_ITS_DAYS = re.compile(
    r"\b(?:to|until|till|on|from|w\.?e\.?f\.?) [^;]{0,20}\d{4}[ ,(]*(?:i\.?e\.?,? |that is,? |being )?(?:for )?"
    r"(?:(?:an?|the) (?:initial |fixed )?(?:period|term) of )?$"
)
_REPAID_OVER = re.compile(
    r"\b(?:repa(?:y|id|yable)|pay it back|loan (?:is|shall be) payable)\b[^.;]{0,40}\b(?:over|within) (?:an? (?:term"
    r"|period) of )?$"
)
_OVER_AFTER = re.compile(
    r"\bvacate\b[^.;]{0,50}\b(?:completion|expiry|end) of (?:the )?(?:period of )?$"
    r"|\b(?:agreement|lease|tenancy) (?:has to|must|should|is to) be renewed after $"
)
_BEGINS = re.compile(r"\b(?:begins?|commences?|starts?|takes? effect) (?:on|from)\b")
_THIS_IS_A = re.compile(r"\bthis (?:\w+ )?is (?:for )?an? $")
_ABOUT_THE_TERM = re.compile(
    r"(?:initial |original |primary |contract |agreement )?(?:term|period)|(?:expir|termin)\w+ date"
)
_A_FALLBACK = re.compile(
    r"\b(?:unless|except (?:as|where)|if no|absent)\b[^.;]{0,50}\b(?:order(?: form)?|cover (?:page|sheet)|key terms)\b"
)
_PROBATION = re.compile(r"\b(?:probation|lock[ -]?in|trial period)")
_A_RESTRAINT = re.compile(r"\b(?:standstill|restricted|restraint|lock-?up) period (?:shall|will|is)\b")
_OWN_PERIOD = re.compile(r"solicit|compet|escrow|standstill|warrant|(?:shall|will) not")
_NAMED_RESTRAINT = re.compile(
    r"[^.;()]{0,60}\([a-z ,]{0,40}\"(?:restrict|restraint|non-?compet|non-?solicit|standstill|lock-?up)\w* period"
)
_SOMETHING_ELSE = re.compile(
    r"\b(?:solicit|compet|employment|standstill|warrant|may terminate|right to terminate|royalty|options?\b|serve\b"
    r"|breach|failure|uncured|insurance|restrict|agrees? (?:to|not))"
)


def find_terms(text: str, folded: str) -> list[Span]:
    if not (holds_any(folded, _UNIT_HINTS) and holds_any(folded, _TERM_HINTS)):
        return []
    spans: list[Span] = []
    for written in find_durations(folded):
        if (score := _score(folded, written)) >= 0.2:
            # A sentence states the term first, then renewals, notice and survival.
            spans.append(Span(written.start, written.end, "TERM", score * (0.5 if spans else 1)))
    return spans


def _score(folded: str, written: WrittenDuration) -> float:
    lead = before(folded, written.start, 450)
    from_start = _FROM_THE_START.match(folded, written.end)
    if extends_once(lead, folded[written.end :]):
        return 0.92
    if written.value.length[0] and _REPAID_OVER.search(lead[-100:]):
        return 0.7
    if written.value.length[0] > 3 and _OVER_AFTER.search(lead[-100:]):
        return 0.7
    if _NOT_A_TERM_AFTER.match(folded, written.end) or _NOT_A_TERM_BEFORE.search(lead[-45:]):
        return 0
    if _follows_the_contract(lead, folded[written.end : written.end + 30]):
        return 0
    defined = _TERM_DEFINED.match(folded, written.end)
    if _LONGER_OF.search(lead[-40:]) and not from_start:
        return 0.45  # A fallback, as in "the longer of one year or until every order has ended".
    if not (from_start or defined) and _AFTER_THE_END.match(folded, written.end):
        return 0
    verbs = list(_LASTS.finditer(lead))
    named = _TERM_AFTER.match(folded, written.end)
    for_a_period = _FOR_A_PERIOD.search(lead[-50:])
    dated = _FROM_A_DAY.match(folded, written.end) or _AFTER_ITS_DAYS.search(lead[-70:])
    if not (verbs or defined or named or for_a_period or dated):
        return 0
    if RENEWAL.search(lead[-55:]) and not _FIRST_TERM.search(lead[-110:]):
        return 0
    subject, between = (lead[: verbs[-1].end()], lead[verbs[-1].end() :]) if verbs else (lead, "")
    direct = _STRAIGHT_ON.fullmatch(_ASIDE.sub(" ", between)) or (from_start and _EITHER_OR.search(between))
    direct = direct if verbs or named else None
    its_term = ITS_TERM.search(subject)
    obligations = _OBLIGATIONS.search(subject[-200:])
    score = best(
        [
            (defined, 0.95),
            (named and _THIS_IS_A.search(lead), 0.9),
            (for_a_period and LETS.search(lead), 0.9),
            (dated, 0.8 if for_a_period or len(lead) < 30 else 0.65),
            (for_a_period and direct and _BEGINS.search(subject[-130:]), 0.6),
            (for_a_period and (direct or "of" in for_a_period[0]), 0.25),
            (for_a_period and its_term and lead.endswith("(" + for_a_period[0]), 0.8),
            (its_term and direct, 0.8 if obligations else 0.9),
            (its_term and len(between) < 200, 0.6 if from_start else 0.35),
            (obligations and direct, 0.7 if from_start or _HEREUNDER.search(subject) else 0.4),
        ]
    )
    own_clause = subject[-130:]
    if _A_FALLBACK.search(lead):
        score *= 0.7
    if _A_RESTRAINT.search(own_clause) or EARLIER_CONTRACT.search(lead):
        score *= 0.6
    granted = for_a_period and LETS.search(lead)
    if (
        not (defined or granted)
        and _SOMETHING_ELSE.search(own_clause)
        and not (from_start and _EXCEPTION.search(subject))
    ):
        score *= 0.6 if from_start else 0.4
    if defines_something_else(lead, _ABOUT_THE_TERM) or ("surviv" in own_clause and not from_start):
        score *= 0.4
    # A few days are far more often a notice or cure period than a term.
    months, days = written.value.length
    plainly = direct and _PLAIN_SUBJECT.search(subject)
    return score * (0.4 if not months and days <= 120 and not (from_start or defined or plainly) else 1)


def _follows_the_contract(lead: str, tail: str) -> bool:
    """As in "while this Agreement is in force and for five years thereafter"."""
    return tail.startswith((" thereafter", " afterwards", " after that")) and bool(_THEN_THEREAFTER.search(lead))


def runs_from_a_day(tail: str) -> bool:
    """Whether the folded text after a term gives the date of its first day."""
    return bool(_FROM_A_DAY.match(tail))


def runs_from_an_event(tail: str) -> bool:
    """Whether the folded text after a term starts it at a launch or a delivery, whose date is not known."""
    return bool(_FROM_AN_EVENT.match(tail)) and not _FROM_THE_START.match(tail)


def is_another_period(lead: str, tail: str) -> bool:
    """Whether the folded text around a length of time makes it a restraint's, an escrow's or a survival period."""
    if _follows_the_contract(lead, tail) or _PROBATION.search(lead[-45:]):
        return True
    if _NAMED_RESTRAINT.match(tail) or (_AFTER_THE_END.match(tail) and not _FROM_THE_START.match(tail)):
        return True
    sentence = f"{lead} {tail}"
    return bool(_OWN_PERIOD.search(sentence)) and not _LASTS.search(lead)
