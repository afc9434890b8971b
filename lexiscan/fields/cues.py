"""What the wording around a mention suggests, for each type of field. A ranker learns how far to trust each cue."""

import re
from collections.abc import Iterator
from decimal import Decimal

from lexiscan.fields.candidates import CandidateValue, place_of
from lexiscan.fields.contract import OPENING, ContractText
from lexiscan.fields.names import preamble_of
from lexiscan.fields.roles import role_of
from lexiscan.fields.schema import Field
from lexiscan.fields.values import days_between, within_a_day
from lexiscan.fields.words import FUNCTION_WORDS, stems
from lexiscan.rules.context import BACKGROUND, ITS_TERM, OTHER_CONTRACT, RENEWAL, THIS_CONTRACT
from lexiscan.rules.name_runs import INSTITUTION
from lexiscan.rules.purposes import period_of, purpose_of
from lexiscan.rules.terms import is_another_period, runs_from_an_event
from lexiscan.values.durations import parse_duration
from lexiscan.values.names import ROLES, party_name
from lexiscan.values.text import fold, squeeze
from models.text.spans import Span

_TAKES_EFFECT = re.compile(
    r"(?:effective|effect|force|commenc\w+|begin\w*|start\w*|w\.e\.f|from)\b\.?(?:(?!made|dated|signed|entered|executed)[^.;]){0,55}$"
)
_NAMED_EFFECTIVE = re.compile(r"[ ,_]*\([^()]{0,40}(?:effective|commencement|start) ?date")
_DEFINES_THE_START = re.compile(r"(?:effective|commencement|start) ?date\W{0,3}(?::|(?:shall |will )?(?:mean|be|is))")
_BOUNDS_A_PERIOD = re.compile(r"\b(?:period|year|season|between|from)\b|\d{4},? ?(?:to|through|and end\w*(?: on)?|-) $")
_A_PART = re.compile(r"\b(?:first|fiscal|calendar) (?:\w+ )?year\b|\bterminate this\b")
_A_LONG_CONTRACT = 12_000
_SIGNATURE = re.compile(
    r"/[sS]/|\b(?:By|BY|Name|Title|Its|Per) ?:|Signature|SIGNATURE|-{12}|_{12}|Signed|SIGNED|WITNESS WHEREOF"
)
_IN_A_SENTENCE = re.compile(r"effect|commenc|begin|start|\b(?:made|entered|agreement|is|as of)\b[^:]*$")
_SIGNS = re.compile(r"[^\n/]{0,70}?\s*(?:B[Yy]\b ?[:_/]|/[sS]/|Per:|Signature\b|Signed\b|Name:)")
_SIGNED_FOR = re.compile(
    r"(?:on behalf of|truly yours,?|sincerely,?|/s/|name:?|employee:|executive:|accepted[^\n]{0,60}:)\s*$",
    re.IGNORECASE,
)
_SIGNS_AS_MANAGER = re.compile(r"\bB[Yy]:? *$")
_SIGNS_BY = re.compile(r"\b(?:B[Yy]|Per) ?:? *(?:/[sS]/ *)?$")
_OFFICE = re.compile(r"[\s,]*(?:Title: *)?(?:\w+ )?(?:Vice|President|Chief|Chairman|Director|Manager|Secretary)\b")
_NOTICE_AFTER = re.compile(
    r"\W{0,4}s? ?(?:(?:of|in|prior|previous|advance|written|clear|calendar|\w+ly) ){0,4}(?:notice|intimation)"
)
_NOTICE_BEFORE = re.compile(
    r"\b(?:notice|notif\w+|inform\w*|intimat\w+)\b(?:[^.;,]{0,60} (?:least|than)|(?: \w+){0,3} ?(?:of|is|be|:))? ?$"
)
_OCCASIONS = {
    "to end the contract": re.compile(r"\b(?:terminat|vacat|quit|cancel|determin|resign|leave|move out|end th)"),
    "after a breach": re.compile(r"\b(?:default|breach|fail|arrears|unpaid|non-? ?payment|violat|cure|remed)"),
    "for either party": re.compile(r"\b(?:either|both|each|any) (?:of the )?(?:part|side)"),
}
_SAME_SIGNATURE_BLOCK = 900
_SIGNING_TAKES = 90
_A_PLACE = re.compile(
    r"\b(?:street|st|road|avenue|lane|drive|floor|suite|city|district|county|village|town|jalan|nagar|building|box)\b"
)
_LONGEST_SEARCH = 20_000
_A_RIVAL = 0.4
_MOST_RIVALS = 12
_CONSORTIUM = 8
"""Where this many sign and the opening lists nobody, the signature pages are the list of parties."""


def mention_cues(contract: ContractText, field: Field, mention: Span) -> Iterator[str]:
    if field.type == "date":
        lead = contract.lead(mention, 70)
        if _TAKES_EFFECT.search(lead) or _NAMED_EFFECTIVE.match(contract.tail(mention, 70)):
            yield "takes effect"
            if contract.hits_here(mention, "EDATE") > 0.7:
                yield "surely takes effect"
        elif _is_signature_date(contract, mention):
            yield "signature date"
        elif mention.start >= OPENING:
            yield "in the body"
        whose = list(_whose_date(contract, mention))
        yield from whose
        of_the_term = bool(ITS_TERM.search(contract.lead(mention, 250)))
        if mention.start >= OPENING and not whose and not _is_signature_date(contract, mention):
            yield "of the term" if of_the_term else "of something else"
        near = contract.lead(mention, 110)
        if _BOUNDS_A_PERIOD.search(near) and (not of_the_term or _A_PART.search(near)):
            yield "bounds another period"
            yield from ["bounds another period of a long contract"] * (len(contract.text) > _A_LONG_CONTRACT)
    elif field.type == "duration":
        tail = contract.tail(mention, 200)
        if is_another_period(contract.lead(mention, 450), tail):
            yield "another period"
        if runs_from_an_event(tail):
            yield "from an event"
        lead = contract.lead(mention, 250)
        yield from ["of this contract"] * bool(ITS_TERM.search(lead)) + ["a renewal"] * bool(RENEWAL.search(lead[-70:]))
        yield from (occasion for occasion, wording in _OCCASIONS.items() if wording.search(f"{lead} {tail}"))
    elif field.type == "money":
        yield f"per {period_of(contract.lead(mention, 220), contract.tail(mention, 160))}"


def mention_role(contract: ContractText, field: Field, mention: Span) -> str | None:
    """What the patterns take an amount or a length of time to be for, or a name to be in the deal."""
    if field.type == "duration":
        is_notice = _NOTICE_AFTER.match(contract.tail(mention, 60)) or _NOTICE_BEFORE.search(contract.lead(mention, 90))
        return "notice" if is_notice else None
    if field.type == "money":
        return purpose_of(contract.lead(mention, 220), contract.tail(mention, 160))
    return role_of(contract, mention) if field.type == "name" else None


def value_cues(contract: ContractText, field: Field, candidates: list[CandidateValue]) -> list[list[str]]:
    """For each candidate, what it is like in itself and beside its rivals."""
    finders = {"name": _names, "date": _dates, "duration": _durations, "money": _amounts, "place": _places}
    finder = finders.get(field.type, _texts)
    return [list(cues) for cues in finder(contract, candidates)]


def _whose_date(contract: ContractText, mention: Span) -> Iterator[str]:
    lead = contract.lead(mention, 300)
    if _NAMED_EFFECTIVE.match(contract.tail(mention, 70)) or _DEFINES_THE_START.search(lead[-90:]):
        yield "the defined start"
    this = list(THIS_CONTRACT.finditer(lead))
    if BACKGROUND.search(lead) or OTHER_CONTRACT.search(lead, max(this[-1].end() if this else 0, len(lead) - 130)):
        yield "of another contract"
    elif this:
        yield "of this contract"


def _is_signature_date(contract: ContractText, mention: Span) -> bool:
    if contract.hits_here(mention, "EDATE") > 0.6:
        return False
    near = _SIGNATURE.search(contract.text, max(0, mention.start - 200), mention.end + 120)
    return bool(near) and not _IN_A_SENTENCE.search(contract.lead(mention, 70))


def _dates(contract: ContractText, candidates: list[CandidateValue]) -> Iterator[Iterator[str]]:
    days = sorted(candidate.value.value for candidate in candidates)
    signed = [
        (candidate.value.value, mention.start)
        for candidate in candidates
        for mention in candidate.mentions[:4]
        if _is_signature_date(contract, mention)
    ]
    term = max((hit.confidence for hit in contract.hits_by_label["TERM"]), default=0)
    ends = [end.isoformat() for end in contract.days_of(contract.hits_by_label["TDATE"])]
    start = next((day.isoformat() for day in contract.days_of(contract.surest("EDATE", 1))), "")

    def cues(day: str) -> Iterator[str]:
        yield "a day" if len(day) == 10 else "a month"
        yield from ["earliest"] * (day == days[0]) + ["latest"] * (day == days[-1])
        own = [start for value, start in signed if value == day]
        beside = (value for value, start in signed for place in own if abs(start - place) < _SAME_SIGNATURE_BLOCK)
        if any(0 < days_between(day, value) < _SIGNING_TAKES for value in beside):
            yield "signed again later"
        elif own:
            yield "last signature"
        if term > 0.8:
            yield "beside a term"
        for first, _, last in contract.likely_terms:
            yield from ["ends a term"] * within_a_day(day, last.isoformat())
            if day == first.isoformat() and any(within_a_day(end, last.isoformat()) for end in ends):
                yield "starts a term"
        if start and day <= start:
            yield "the likely start" if day == start else "before the likely start"

    return (cues(candidate.value.value) for candidate in candidates)


def _durations(contract: ContractText, candidates: list[CandidateValue]) -> Iterator[list[str]]:
    for candidate in candidates:
        duration = parse_duration(candidate.value.value)
        months, days = duration.length if duration else (0, 0)
        length = 30 * months + days
        yield [f"{length} days", *(f"over {limit} days" for limit in (20, 100, 300, 1000) if length > limit)]


def _amounts(contract: ContractText, candidates: list[CandidateValue]) -> Iterator[list[str]]:
    stated = sorted((Decimal(one.value.value) for one in candidates if one.value.currency), reverse=True)
    for candidate in candidates:
        amount = Decimal(candidate.value.value)
        cues = [f"over 1e{power}" for power in range(1, 9) if amount >= 10**power]
        if candidate.value.currency:
            cues.append(f"largest but {min(3, stated.index(amount))}")
            cues += ["divides another"] * any(other / amount in (2, 3, 6, 12) for other in stated if amount)
            cues += ["a multiple"] * any(amount / other in (2, 3, 6, 12) for other in stated if other)
        yield cues


def _places(contract: ContractText, candidates: list[CandidateValue]) -> Iterator[list[str]]:
    """Federal law is named beside the state's or province's, which is the one that matters."""
    codes = [place.code if (place := place_of(contract, one.mentions[0])) else "" for one in candidates]
    sentences = [{contract.sentence_number(mention) for mention in one.mentions} for one in candidates]
    chosen = {code for code, one in zip(codes, candidates, strict=True) if one.mentions[0].confidence >= _A_RIVAL}
    for code, own in zip(codes, sentences, strict=True):
        beside = [other for other, its in zip(codes, sentences, strict=True) if its & own]
        cues = ["known place" if code else "unknown place"]
        cues += ["beside its state"] * any(other.startswith(f"{code}-") for other in beside)
        yield cues + ["beside its country"] * ("-" in code and code[:2] in chosen.intersection(beside))


def _texts(contract: ContractText, candidates: list[CandidateValue]) -> Iterator[list[str]]:
    mentions = sorted(mention for candidate in candidates for mention in candidate.mentions)
    ends, starts = {one.start: one.end for one in mentions}, {one.end: one.start for one in reversed(mentions)}
    for candidate in candidates:
        text = candidate.value.value
        words = stems(fold(text))
        cues = [f"{min(len(words), 6)} words", *(f"holds {word}" for word in dict.fromkeys(words[:12]))]
        cues += [f"starts with {word}" for word in words[:1]] + [f"ends with {word}" for word in words[-1:]]
        first = candidate.mentions[0]
        cues += ["a longer one starts here"] * (first.end < ends[first.start])
        cues += ["a longer one ends here"] * (first.start > starts[first.end])
        yield cues + ["capitals"] * text.isupper()


def _signs(text: str, mention: Span) -> bool:
    lead = max(0, mention.start - 80), mention.start
    if _SIGNS_AS_MANAGER.search(text, *lead):
        return False
    return bool(_SIGNS.match(text, mention.end) or _SIGNED_FOR.search(text, *lead))


def _holds_office(text: str, mention: Span) -> bool:
    by = _SIGNS_BY.search(text, max(0, mention.start - 12), mention.start)
    return bool(by or _OFFICE.match(text, mention.end))


def _names(contract: ContractText, candidates: list[CandidateValue]) -> Iterator[list[str]]:
    preamble = preamble_of(contract.hits_by_label["PARTY"])
    listed = bool(preamble and preamble.start < OPENING)
    signed = [[one for one in candidate.mentions if _signs(contract.text, one)] for candidate in candidates]
    signers = sum(any(mention.confidence for mention in signatures) for signatures in signed)
    marked = [one for one in candidates if one.mentions[0].confidence >= _A_RIVAL][:_MOST_RIVALS]
    for candidate, signatures in zip(candidates, signed, strict=True):
        name = party_name(candidate.value.value)
        kind = "company" if name.form else "person" if 2 <= len(name.words) <= 4 else "other name"
        cues = [kind, f"{min(len(name.words) + bool(name.form), 5)} words"]
        if preamble:
            inside = any(mention.start in preamble and mention.confidence for mention in candidate.mentions)
            cues.append("in the preamble" if inside else "outside the preamble")
        if signatures:
            introduced = any(mention.start < OPENING and mention not in signatures for mention in candidate.mentions)
            how = "signs as introduced" if introduced else "signs unlisted" if listed else "only signs"
            cues += ["signs", how, f"{kind} {how}"]
            cues += ["consortium"] * (signers >= _CONSORTIUM and not listed)
        elif signers > 1:
            cues.append(f"{kind} does not sign")
        # The patterns tell an officer from an employee who signs with a job title. The tagger does not.
        if kind == "person" and all(contract.hits_here(one, "PARTY") < 0.5 for one in candidate.mentions):
            cues += ["an officer"] * any(_holds_office(contract.text, one) for one in candidate.mentions)
        cues += _name_shape(candidate.value.value) + _name_use(contract, candidate)
        cues += _side(contract, candidate.mentions[0])
        cues += _beside_names(candidate, [rival for rival in marked if rival is not candidate])
        cues += ["has aliases"] * bool(candidate.aliases) + ["a place"] * (candidate.mentions[0].label == "places")
        yield cues


def _side(contract: ContractText, mention: Span) -> list[str]:
    """Which side of the opening's list the name is, or whether it only describes one, as a father or a street does."""
    for place, side in enumerate(contract.introductions):
        if side.is_named_by(mention):
            return [f"side {min(place, 2)}"]
        if side.start < mention.start < side.end:
            return ["describes a side"]
    return []


def _name_shape(text: str) -> list[str]:
    name, folded = party_name(text), fold(text)
    cues = ["capitals"] * text.isupper() + ["a digit"] * any(map(str.isdigit, text))
    cues += ["a role word"] * (not ROLES.isdisjoint(set(name.words) - FUNCTION_WORDS) and not name.form)
    cues += ["an institution"] * bool(not name.form and INSTITUTION.search(folded))
    return cues + ["joined by and"] * (" and " in folded) + ["like a place"] * bool(_A_PLACE.search(folded))


def _name_use(contract: ContractText, candidate: CandidateValue) -> list[str]:
    """A party is spoken of throughout, by its name or its defined term, and is named again where it signs."""
    folded, first = contract.folded, candidate.mentions[0]
    if not first.confidence and first.start > OPENING:
        return []
    name = fold(contract.words(first)).split(",")[0]
    body = first.end, first.end + _LONGEST_SEARCH
    cues = ["named once"] * (folded.count(name) < 2)
    cues += ["named at the close"] * (folded.find(name, max(first.end, len(folded) - OPENING)) > 0)
    uses = max((folded.count(fold(alias), *body) for alias in candidate.aliases[:2]), default=0)
    return cues + [f"its term is used {limit} times" for limit in (3, 15) if uses >= limit]


def _beside_names(candidate: CandidateValue, rivals: list[CandidateValue]) -> list[str]:
    """Two names may have been read as one, or one as two, and a group's companies start alike."""
    name, cues = party_name(candidate.value.value), set()
    for rival in rivals:
        other = party_name(rival.value.value)
        if other.core != name.core and other.core in name.core:
            cues.add("holds another name" if len(other.words) > 1 else "holds a short name")
        elif other.core != name.core and name.core in other.core:
            cues.add("within another name")
        if name.words[:1] == other.words[:1] and rival.mentions[0].start < candidate.mentions[0].start:
            cues.add("starts like an earlier name")
        if name.core in map(squeeze, rival.aliases):
            cues.add("another's alias")
    return sorted(cues)
