"""What the wording around a mention suggests, for each type of field. A ranker learns how far to trust each cue."""

import re
from collections.abc import Iterator
from decimal import Decimal

from lexiscan.fields.candidates import CandidateValue, place_of
from lexiscan.fields.contract import OPENING, ContractText
from lexiscan.fields.names import preamble_of
from lexiscan.fields.schema import Field
from lexiscan.fields.words import stems
from lexiscan.rules.purposes import period_of, purpose_of
from lexiscan.rules.terms import is_another_period, runs_from_an_event
from lexiscan.values.durations import parse_duration
from lexiscan.values.names import party_name
from lexiscan.values.text import fold
from models.text.spans import Span

_TAKES_EFFECT = re.compile(
    r"(?:effective|effect|force|commenc\w+|begin\w*|start\w*|w\.e\.f|from)\b\.?(?:(?!made|dated|signed|entered|executed)[^.;]){0,55}$"
)
_NAMED_EFFECTIVE = re.compile(r"[ ,_]*\([^()]{0,40}(?:effective|commencement|start) ?date")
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
_SAME_SIGNATURE_BLOCK = 900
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
    elif field.type == "duration":
        tail = contract.tail(mention, 200)
        if is_another_period(contract.lead(mention, 450), tail):
            yield "another period"
        if runs_from_an_event(tail):
            yield "from an event"
    elif field.type == "money":
        yield f"per {period_of(contract.lead(mention, 220), contract.tail(mention, 160))}"


def mention_role(contract: ContractText, field: Field, mention: Span) -> list[str]:
    """The stems of what the patterns take an amount to be for, or a name to be in the deal."""
    role = None
    if field.type == "money":
        role = purpose_of(contract.lead(mention, 220), contract.tail(mention, 160))
    elif field.type == "name" and mention.start < OPENING:
        names = ((name, side.role) for side in contract.introductions for name in side.names)
        role = next((role for name, role in names if name.start < mention.end and mention.start < name.end), None)
    return stems(role or "")


def value_cues(contract: ContractText, field: Field, candidates: list[CandidateValue]) -> list[list[str]]:
    """For each candidate, what it is like in itself and beside its rivals."""
    finders = {"name": _names, "date": _dates, "duration": _durations, "money": _amounts, "place": _places}
    finder = finders.get(field.type, _texts)
    return [list(cues) for cues in finder(contract, candidates)]


def _is_signature_date(contract: ContractText, mention: Span) -> bool:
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

    def cues(day: str) -> Iterator[str]:
        yield "a day" if len(day) == 10 else "a month"
        yield from ["earliest"] * (day == days[0]) + ["latest"] * (day == days[-1])
        own = [start for value, start in signed if value == day]
        if any(value > day and abs(start - place) < _SAME_SIGNATURE_BLOCK for value, start in signed for place in own):
            yield "signed again later"
        if term > 0.8:
            yield "beside a term"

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
    for code, own in zip(codes, sentences, strict=True):
        beside = [other for other, its in zip(codes, sentences, strict=True) if its & own]
        cues = ["known place" if code else "unknown place"]
        cues += ["beside its state"] * any(other.startswith(f"{code}-") for other in beside)
        yield cues + ["beside its country"] * ("-" in code and code[:2] in beside)


def _texts(contract: ContractText, candidates: list[CandidateValue]) -> Iterator[list[str]]:
    for candidate in candidates:
        text = candidate.value.value
        words = stems(fold(text))
        yield [f"{min(len(words), 6)} words", *["capitals"] * text.isupper(), *(f"holds {word}" for word in words[:12])]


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
    for candidate, signatures in zip(candidates, signed, strict=True):
        name = party_name(candidate.value.value)
        kind = "company" if name.form else "person" if 2 <= len(name.words) <= 4 else "other name"
        cues = [kind, f"{min(len(name.words), 4)} words"]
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
        cues += ["has aliases"] * bool(candidate.aliases) + ["a place"] * (candidate.mentions[0].label == "places")
        yield cues
