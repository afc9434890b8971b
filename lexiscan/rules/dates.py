"""Which dates start the contract and which end it."""

import re

from lexiscan.rules.context import (
    BACKGROUND,
    CONTRACT,
    EXTENDED,
    ITS_TERM,
    LETS,
    OTHER_CONTRACT,
    RENEWAL,
    THIS_CONTRACT,
    best,
    defines_something_else,
)
from lexiscan.values.dates import WrittenDate, find_dates
from lexiscan.values.text import before
from models.text.spans import Span

_TIME = (
    r"(?:(?:12(?::00)? )?(?:o'clock )?noon|(?:12(?::00)? )?midnight|close of business"
    r"|\d[\d:]* ?[ap]\.?m\.?)(?:,? \(?[a-z. ]{2,25}? time\)?| [ecmp][sd]?t)?"
)
_FILLER = (
    rf"(?:[ ,:_…|\[(-]|\.\.+(?!\.)|(?<=dt)\.|(?<=i\.e)\.|(?<=date)\)|{_TIME}"
    rf"|\b(?:as|of|on|in|at|from|the|this|and|after|upon"
    rf"|for all purposes"
    rf"|for reference"
    r"|in duplicate|o'clock|today|i\.?e"
    r"|be|is|date|dt|including|retroactively|to|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b){0,22}$"
)
_STARTS = re.compile(
    r"\b(?:effective|w\.? ?e\.? ?f\.?|(?:takes?|taking|with|into|in|have) (?:full )?(?:effect|force)|commenc(?:e|es"
    r"|ed|ing)"
    r"|begin(?:s|ning)?|start(?:s|ing)?|on and from|(?:period|term|runs?|valid|years?"
    rf"|months)(?: \w+){{0,5}} from){_FILLER}"
)
_START_NAME = r"(?:effective|commencement|start(?:ing)?) ?date"
_MEANS = (
    rf"\"?\)?(?: (?:of|for) (?:this|the) (?:\w+ )?{CONTRACT}| hereof)?"
    r"(?: \([^()]{0,30}\))?(?: shall| will)?(?: means?)?"
)
_NAMED_START = re.compile(rf"\b(?:{_START_NAME}|date of commencement){_MEANS}{_FILLER}")
_START_DEFINED = re.compile(rf"[ ,_\]]*\((?:[a-z ,]{{0,40}})\"?(?:agreement |contract )?({_START_NAME})")
_MADE = re.compile(
    r"\b(?:made|dated|entered(?: into| in to)?|enters? into|executed|signed|concluded|agreed(?: to)?|accepted)"
    rf"(?: (?:at|in) [a-z ,]{{3,30}}?| this {CONTRACT})?{_FILLER}"
)
_MADE_BETWEEN = re.compile(r"\b(?:made|entered into|concluded)(?: and entered into)?(?: by and)? (?:between|among)\b")
_AFTER_THE_PARTIES = re.compile(r"(?<!ed)(?<!ing),? on (?:the )?$")
_AS_OF = re.compile(rf"\b(?:as of|as at|this){_FILLER}")
_DATE_LINE = re.compile(
    rf"\bdated?(?: of (?:this |the )?(?:lease )?{CONTRACT}| signed| of signature)? ?:[ _]*$|^\W*dated?{_FILLER}"
)
_HEADING = re.compile(rf"^\W*(?:\S+ ){{0,14}}{CONTRACT}\b|^\W*(?:dated|made|entered)")
_PROSE = re.compile(r"\b(?:shall|will|is|are|was|were|has|have|means|must|may not|if|which)\b")
_STAMP = re.compile(r"\b(?:source|printed|revised|rev|v|version|filed|birth|dob|expires?|patent|issued?|due)\b.{0,70}$")
_WITNESS = re.compile(r"\b(?:in witness|executed|hereto have|accepted|agreed|signed)")
_ABOUT_THE_START = re.compile(rf"(?:\w+ )?(?:{_START_NAME}|term|agreement|agreement date|execution date|period)")

_ENDS = re.compile(
    r"\b(?:terminat(?:e|es|ing)|expir(?:e|es|ed|ing)|end(?:s|ing)?|until|till|through|thru|conclud(?:e|es|ing)|up ?to"
    r"|determined by efflux of time)"
    rf"(?: automatically| with| in its entirety| without notice| no later than)?{_FILLER}"
)
_EARLIER_OF = re.compile(
    r"\b(?:terminat|expir|end|until|through)\w* [^.;]{0,40}?(?:earlie|late|first|soone)\w* (?:to occur )?of"
)
_LIST_ITEM = re.compile(r"(?:\(\w{1,3}\)|\bof|\bor|\band)[ :]*(?:on )?$")
_END_NAME = r"(?:termination|expiration|expiry|end|maturity|final (?:repayment|maturity)) date"
_NAMED_END = re.compile(rf"\b(?:{_END_NAME}|date of expiry|expiry|expires|valid until){_MEANS}{_FILLER}")
_END_DEFINED = re.compile(rf"[ ,_\]]*\((?:[a-z ,]{{0,40}})(?:\"(?:initial )?term|\"?(?:initial )?{_END_NAME})\b")
_ABOUT_THE_END = re.compile(rf"(?:\w+ )?(?:{_END_NAME}|term)|(?:service|contract|initial) period")
_RANGE = re.compile(
    r"[ ,]*(?:\([^()]{0,40}\) )?(?:(?:to|through(?: to)?|thru|until|till|up ?to) |- ?)(?:and including )?"
    rf"(?:{_TIME} on )?(?:the )?"
)
_AND_ENDS = re.compile(
    r",? (?:and )?(?:shall |will |to )?(?:(?:end|expir|terminat)(?:e?s?|ing) (?:on |at midnight on )?"
    r"|(?:run|continue|last)s? (?:through|until|to) )(?:the )?"
)
_FOR_A_TERM = re.compile(r"\b(?:period|term|months?|years?)\b(?![^.;]*\b(?:pay|rent\b|increas|renew))")
_TERM_FROM = (
    r"\b(?:months?|years?|yrs?|weeks|and \d\d days)\)?(?: only| certain)?[ ,(]+(?:(?:commenc|start|beginn)ing"
    r"|(?:with )?effect(?:ive)?"
    r"|w\.?e\.?f\.?|(?:reckoned )?from|to (?:commence|begin|start))"
)
_AFTER_A_TERM = re.compile(_TERM_FROM + _FILLER)
_AFTER_A_DATED_TERM = re.compile(rf"{_TERM_FROM}[^;]{{6,60}}$")
_FROM = re.compile(r"\b(?:from|w\.?e\.?f\.?) (?:the )?$")
_STARTS_A_TERM = re.compile(r",? for (?:an?|the) (?:initial |fixed )?(?:period|term) of")
_ANOTHER_PERIOD = re.compile(
    r"\b(?:pay|paid|per|each|every|first|fiscal|calendar|solicit|compet|warrant|minimum|fee|rent\b)|\$"
)
_FIRST_DAY = re.compile(
    r"\b(?:(?:you|employee) (?:will|shall|are to) (?:start|join|begin|commence|report for duty)(?: [a-z ]{1,40}?)? on"
    r"|(?:your first day(?: of \w+)?|the first day of (?:this|the) (?:lease|tenancy)) (?:is|will be)"
    r"|tenants? (?:may|will|shall) move in on|date of (?:entry|joining) (?:is|will be|shall be)"
    r"|(?:offer you|appoints? (?:you|the employee))\b[^.;]{0,100}\b(?:with effect from|effective|starting|commencing)"
    r"|(?:will|shall|agrees? to) (?:rent|lease|occupy|move in)\b[^.;]{0,100}\b(?:beginning|starting|commencing)"
    r"|(?:work|services?|lessons|classes|training|care|membership|partnership|hire|cover|activit(?:y|ies)|programme"
    r"|assignment|placement) (?:shall |will |is to )?(?:be deemed to have )?(?:start|begin|commenc)\w* (?:on|from)"
    r"|(?:shall|will) (?:have possession|occupy [^.;]{0,70}) from"
    r"|(?:rent|tenancy|stay) (?:shall |will )?(?:start|begin|commence)s? from"
    r"|appoints\b[^.;]{0,100}\b(?:with effect from|effective|starting|commencing)"
    r"|possession (?:has been|is|will be|shall be) (?:given|delivered)(?: to \w+)? (?:on|from)"
    rf"|to hold [^.;]{{0,50}}from){_FILLER}"
)
_NEW_END = re.compile(
    rf"(?:{EXTENDED}[^;]{{0,150}}\b(?:to|until|till|through|(?:expir|end|terminat)\w+ on)"
    rf"|{_END_NAME}[^;]{{0,90}}\b(?:changed|moved|amended|revised|extended|replaced)\b[^;]{{0,50}}\b(?:to|with"
    r"|to read))"
    r"(?: and including| the| be)?[ \":]+$"
)
_CONDITION = re.compile(r"\b(?:if|unless|event|automatically|whereas|was|previously)\b")
_MATURES = re.compile(
    rf"\b(?:(?:loan|note|facility) (?:\w+ )?matures?|(?:all sums|entire|whole"
    rf"|balance)\b[^.;]{{0,60}} due and payable){_FILLER}"
)
_REPAID = re.compile(
    rf"\b(?:(?:repa(?:y|id|yable)|fully settled|full debt)\b[^.;]{{0,50}}\b(?:in full )?(?:by|before|later than"
    rf"|in full on|(?:all (?:the )?loans|the loan) on)"
    rf"|instal+ments?, (?:with )?the (?:last|final)(?: \w+){{0,3}} on){_FILLER}"
)
_LAST_DAY = re.compile(
    r"(?:^\W*(?:\w\W+)?lease: (?:and )?shall (?:terminate|end|expire)"
    r"|(?:^|\. )the last day(?: of (?:this|the) (?:lease|tenancy))? (?:is|will be)"
    rf"|\b(?:must|shall|will) (?:vacate|move out)(?: the \w+)? (?:by|on or before)){_FILLER}"
)
_AS_A_LEASEHOLD = re.compile(r"[ ,_]*(?:as an? (?:leasehold|fixed[ -]term)|\(?(?:both (?:days|dates) )?inclusive)")
_DONE_BETWEEN = re.compile(r"\b(?:take place|carried out|performed|provided|delivered|run|period) between $")
_GRANTED_FOR = re.compile(r"\ba grant of [^;]{0,90}\bperiod (?:of |from )?$")
_PLAIN_PERIOD = 0.86
_NOT_ITS_PERIOD = re.compile(
    r"\b(?:pa(?:y|id)|per\b|price|fees?\b|rent for|royalt|minimum|year \d|probation|free|closed|leave|holiday|was|were"
    r"|warrant|insur|option|exclusiv|report|phase|event|sales)|[$%]|^effective $"
)
_ACCOUNTING_PERIOD = re.compile(
    r"\b(?:fiscal|calendar|contract|financial) (?:year|quarter|month(?!s))|\beach\b|\bquarter"
)


def find_contract_dates(text: str, folded: str) -> list[Span]:
    spans: list[Span] = []
    dates = find_dates(folded)
    is_period = len(dates) == 2 and _is_a_plain_period(folded, *dates)
    for index, written in enumerate(dates):
        ends_range = index > 0 and bool(_RANGE.fullmatch(folded, dates[index - 1].end, written.start))
        starts_range = index + 1 < len(dates) and bool(_RANGE.fullmatch(folded, written.end, dates[index + 1].start))
        end = _end_score(folded, written, ends_range)
        if index and spans and spans[-1].label == "EDATE" and _AND_ENDS.fullmatch(folded, spans[-1].end, written.start):
            end = max(end, spans[-1].confidence)
        start = _start_score(folded, written, starts_range) or (0 if end else _lone_score(text, folded, written))
        if is_period:
            start, end = (0, max(end, _PLAIN_PERIOD)) if index else (max(start, _PLAIN_PERIOD), 0)
        if start or end:
            spans.append(Span(written.start, written.end, "TDATE" if end > start else "EDATE", max(start, end)))
    return spans


def _is_a_plain_period(folded: str, first: WrittenDate, last: WrittenDate) -> bool:
    """Whether two dates open and close a stretch of time that is not said to be a payment's or another contract's."""
    lead = before(folded, first.start, 200)
    between = folded[first.end : last.start] == " and " and _DONE_BETWEEN.search(lead)
    if not (between or any(joint.fullmatch(folded, first.end, last.start) for joint in (_RANGE, _AND_ENDS))):
        return False
    if not all(date.readings[0].day for date in (first, last)) or not any(map(str.isalpha, lead)):
        return False
    if _GRANTED_FOR.search(lead):
        return True
    return not any(words.search(lead) for words in (_NOT_ITS_PERIOD, _ACCOUNTING_PERIOD, BACKGROUND, RENEWAL))


def _start_score(folded: str, written: WrittenDate, starts_range: bool) -> float:
    lead, near = before(folded, written.start, 900), before(folded, written.start, 100)
    if _START_DEFINED.match(folded, written.end) or _NAMED_START.search(near):
        return 0.6 if BACKGROUND.search(lead) else 0.95
    if _STARTS_A_TERM.match(folded, written.end) and _FROM.search(near) and not RENEWAL.search(lead[-150:]):
        return 0.85
    if _FIRST_DAY.search(lead[-150:]) and not BACKGROUND.search(lead):
        return 0.9
    if _AFTER_A_TERM.search(near) and not RENEWAL.search(lead[-150:]) and not _ANOTHER_PERIOD.search(lead[-200:]):
        return 0.85
    starts, as_of = _STARTS.search(near) or starts_range, _AS_OF.search(near)
    made = _MADE.search(near) or (_AFTER_THE_PARTIES.search(near) and _names_only_parties(lead))
    date_line = _DATE_LINE.search(near)
    if not (starts or made or as_of or date_line) or defines_something_else(lead, _ABOUT_THE_START):
        return 0
    this = list(THIS_CONTRACT.finditer(lead))
    subject = lead[this[-1].end() :] if this else lead
    other = BACKGROUND.search(lead) or OTHER_CONTRACT.search(subject[-130:])
    its_term = starts and (ITS_TERM.search(lead[-170:]) or _is_let_for(lead)) and not _ACCOUNTING_PERIOD.search(near)
    if other and not date_line and not (its_term and (_is_let_for(lead) or not BACKGROUND.search(lead))):
        return 0
    is_subject = this and (len(subject) < 150 or this[0].start() < 150) and not _ACCOUNTING_PERIOD.search(near)
    witness = _WITNESS.search(lead[-200:]) and not (this and this[0].start() < 5)
    return best(
        [
            (its_term or (starts and is_subject and len(subject) < 200), 0.6 if RENEWAL.search(near) else 0.9),
            (starts and is_subject, 0.7),
            (starts and len(lead) < 90, 0.6 if len(lead) < 30 else 0.3),
            (made and is_subject, 0.55 if witness else 0.8),
            (as_of and is_subject, 0.55 if witness else 0.7),
            (made and len(lead) < 200 and _HEADING.search(lead) and not _PROSE.search(lead[:-40]), 0.7),
            ((made or as_of) and witness, 0.5),
            ((as_of or made) and len(lead) < 200 and not _PROSE.search(lead), 0.4),
            (date_line and not _STAMP.search(near), 0.45),
        ]
    )


def _is_let_for(lead: str) -> bool:
    """Whether the text grants a lease or a post for a term, and is about to say from when or until when."""
    return bool(_FOR_A_TERM.search(lead[-150:]) and LETS.search(lead))


def _names_only_parties(lead: str) -> bool:
    between = _MADE_BETWEEN.search(lead)
    return bool(between and not _PROSE.search(lead, between.end()) and "incorporat" not in lead[-60:])


def _lone_score(text: str, folded: str, written: WrittenDate) -> float:
    """A date outside any prose: at the head of a letter, on a cover or under a signature."""
    line = before(text, written.start, 120).rpartition("\n")[2]
    lead = before(folded, written.start, len(line))
    tail = text[written.end : written.end + 40].partition("\n")[0].strip(" ,._")
    if written.readings[0].day is None or _STAMP.search(lead) or _PROSE.search(lead):
        return 0
    if not lead.strip() and not tail:
        return 0.4
    last_word = line.split()[-1:]
    return 0 if tail[:1].islower() or (last_word and last_word[0].isalpha() and last_word[0].islower()) else 0.3


def _end_score(folded: str, written: WrittenDate, ends_range: bool) -> float:
    lead, near = before(folded, written.start, 500), before(folded, written.start, 100)
    if _NEW_END.search(lead[-220:]) and not _CONDITION.search(lead[-220:]):
        return 0.96
    if defines_something_else(lead, _ABOUT_THE_END):
        return 0
    if (named := _NAMED_END.search(near)) and (" date" in named[0] or named[0].rstrip().endswith(":")):
        return 0.92
    ends = ends_range or _ENDS.search(near) or (_LIST_ITEM.search(near) and _EARLIER_OF.search(lead))
    if _END_DEFINED.match(folded, written.end):
        return 0.92 if ends else 0.7
    ends_a_leasehold = _AS_A_LEASEHOLD.match(folded, written.end) and _ENDS.search(near)
    if ends_a_leasehold or _MATURES.search(near) or _LAST_DAY.search(lead[-150:]):
        return 0.85
    if _REPAID.search(near):
        return 0.7
    if (
        ends
        and _AFTER_A_DATED_TERM.search(lead[-130:])
        and not (RENEWAL.search(lead[-200:]) or _ANOTHER_PERIOD.search(lead[-250:]))
    ):
        return 0.8
    if not ends or _ACCOUNTING_PERIOD.search(near):
        return 0
    if _is_let_for(lead):
        return 0.88
    its_term = list(ITS_TERM.finditer(lead))
    if not its_term or BACKGROUND.search(lead):
        return 0.3 if ends_range else 0
    between = lead[its_term[-1].end() :]
    if len(between) > 220 or re.search(r"\b(?:pay|purchase|deliver|right|option|price)", between):
        return 0.3
    return 0.55 if RENEWAL.search(near) and "unless" not in lead[-150:] else 0.88
