"""Which dates start the contract and which end it."""

import re

from lexiscan.rules.context import CONTRACT, ITS_TERM, RENEWAL, THIS_CONTRACT, best
from lexiscan.values.dates import WrittenDate, find_dates
from lexiscan.values.text import before
from models.text.spans import Span

_FILLER = r"(?:[ ,:_\[-]|\b(?:as|of|on|at|from|the|this|and|after|upon|for all purposes|for reference|in duplicate|be|is|date)\b){0,22}$"
_STARTS = re.compile(
    r"\b(?:effective|(?:takes?|taking|with|into|in|have) (?:full )?(?:effect|force)|commenc(?:e|es|ing)|begin(?:s|ning)?"
    rf"|start(?:s|ing)?|(?:period|term|runs?|valid)(?: \w+){{0,5}} from){_FILLER}"
)
_START_NAME = r"(?:effective|commencement|start) date"
_NAMED_START = re.compile(
    rf"(?:\b{_START_NAME}\"?\)?(?: of (?:this|the) (?:\w+ )?{CONTRACT}| hereof)?(?: \([^()]{{0,30}}\))?"
    rf"(?: means| shall mean| shall| will)?|date of commencement){_FILLER}"
)
_START_DEFINED = re.compile(rf"[ ,_\]]*\((?:[a-z ,]{{0,40}})\"?(?:agreement |contract )?({_START_NAME})")
_MADE = re.compile(
    r"\b(?:made|dated|entered(?: into| in to)?|executed|signed|concluded|agreed(?: to)?|accepted)"
    rf"(?: (?:at|in) [a-z ,]{{3,30}}?)?{_FILLER}"
)
_AS_OF = re.compile(rf"\b(?:as of|as at|on this|this){_FILLER}")
_DATE_LINE = re.compile(rf"(?:^\W*|\b)(?:date|dated)(?: of (?:this )?{CONTRACT})? ?:[ _]*$|^\W*dated?{_FILLER}")
_OTHER_CONTRACT = re.compile(
    rf"\b(?:that certain|a certain|the|an?|its|their|our|your|existing|original|prior) (?:[\w&,/'-]+ ){{0,9}}?"
    rf"(?:{CONTRACT}|plan|indenture|prospectus|order|policy|report)s?\b"
)
_BACKGROUND = re.compile(r"\b(?:whereas|that certain|previously|supersede|reference is)")
_WITNESS = re.compile(r"\b(?:in witness|executed|hereto have|accepted|agreed|signed)")

_ENDS = re.compile(
    r"\b(?:terminat(?:e|es|ing)|expir(?:e|es|ing)|end(?:s|ing)?|until|till|through|thru|conclud(?:e|es|ing)|up to)"
    r"(?: automatically| and including| (?:at )?(?:midnight|the close of business|[\d:]+ ?[ap]\.?m\.?)[a-z .()]{0,30}?"
    rf"| in its entirety| without notice| no later than)?{_FILLER}"
)
_EARLIER_OF = re.compile(
    r"\b(?:terminat|expir|end|until|through)\w* [^.;]{0,40}?(?:earlie|late|first|soone)\w* (?:to occur )?of"
)
_LIST_ITEM = re.compile(r"(?:\(\w{1,3}\)|\bof|\bor|\band)[ :]*(?:on )?$")
_END_NAME = r"(?:termination|expiration|expiry|end) date"
_NAMED_END = re.compile(
    rf"\b(?:{_END_NAME}|date of expiry)\"?\)?(?: of this {CONTRACT})?(?: means| shall mean| shall| will)?{_FILLER}"
)
_END_DEFINED = re.compile(rf"[ ,_\]]*\((?:[a-z ,]{{0,40}})\"(?:initial )?(?:{_END_NAME}|term)\b")
_RANGE = re.compile(r"[ ,]*(?:\([^()]{0,40}\) )?(?:to|through|until|till|-) (?:and including )?(?:the )?")


def find_contract_dates(text: str, folded: str) -> list[Span]:
    spans = []
    dates = find_dates(folded)
    for index, written in enumerate(dates):
        ends_range = index > 0 and bool(_RANGE.fullmatch(folded, dates[index - 1].end, written.start))
        starts_range = index + 1 < len(dates) and bool(_RANGE.fullmatch(folded, written.end, dates[index + 1].start))
        start, end = _start_score(folded, written, starts_range), _end_score(folded, written, ends_range)
        if start or end:
            spans.append(Span(written.start, written.end, "TDATE" if end > start else "EDATE", max(start, end)))
    return spans


def _start_score(folded: str, written: WrittenDate, starts_range: bool) -> float:
    lead, near = before(folded, written.start, 700), before(folded, written.start, 90)
    defined = _START_DEFINED.match(folded, written.end)
    named = _NAMED_START.search(near)
    starts, made, as_of = _STARTS.search(near) or starts_range, _MADE.search(near), _AS_OF.search(near)
    if not (defined or named or starts or made or as_of or _DATE_LINE.search(near)):
        return 0.25 if len(folded) - (written.end - written.start) < 8 else 0
    this = THIS_CONTRACT.search(lead)
    subject = lead[this.end() :] if this else lead
    other = _BACKGROUND.search(lead) or _OTHER_CONTRACT.search(subject[-130:])
    heading = len(lead) < 90 and not other
    if other and not (defined or named or (starts and ITS_TERM.search(lead[-130:]))):
        return 0
    return best(
        [
            (defined or named, 0.6 if _BACKGROUND.search(lead) else 0.95),
            (starts and (this or ITS_TERM.search(lead)), 0.6 if RENEWAL.search(near) else 0.9),
            (starts and heading, 0.6 if len(lead) < 30 else 0.3),
            (made and this, 0.8),
            (as_of and this, 0.7),
            (
                made
                and re.search(rf"^\W*(?:\S+ ){{0,12}}{CONTRACT}\b|^\W*(?:dated|made|entered)", lead)
                and len(lead) < 200,
                0.7,
            ),
            ((made or as_of) and _WITNESS.search(lead), 0.5),
            (as_of and len(lead) < 12, 0.4),
            (_DATE_LINE.search(near), 0.45),
        ]
    )


def _end_score(folded: str, written: WrittenDate, ends_range: bool) -> float:
    lead, near = before(folded, written.start, 500), before(folded, written.start, 90)
    if _NAMED_END.search(near):
        return 0.92
    ends = ends_range or _ENDS.search(near) or (_LIST_ITEM.search(near) and _EARLIER_OF.search(lead))
    if _END_DEFINED.match(folded, written.end):
        return 0.92 if ends else 0.6
    if (
        not ends
        or re.search(r"\b(?:year|quarter|month)s? end(?:ing|ed)? (?:on )?$", near)
        and not ITS_TERM.search(near)
    ):
        return 0
    if not ITS_TERM.search(lead) or _BACKGROUND.search(lead):
        return 0.2 if ends_range else 0
    return 0.55 if RENEWAL.search(near) else 0.88
