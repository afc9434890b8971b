"""People who sign for themselves or are written to. An employee's name is often nowhere else."""

import re

from lexiscan.rules.name_lists import name_after
from lexiscan.rules.name_runs import name_run_at
from lexiscan.rules.people import name_at
from lexiscan.values.names import PartyName, party_name, same_party
from lexiscan.values.text import fold
from models.text.spans import Span

_SIGNATURE = re.compile(
    r"/ ?[sS5] ?/[\s_]*|Name: *|\nName +|E(?:MPLOYEE|mployee|XECUTIVE|xecutive|ONSULTANT|onsultant):\s*"
)
_OFFICE = re.compile(
    r"[\s,_-]*(?:Title(?!: *\n)|Its|(?:Senior |Executive |Sr\.? )?Vice|President|Chief|Chairman|Director"
    r"|Managing|Manager"
    r"|General|Secretary|Treasurer|Partner|Principal|Authori[sz]ed|C[EFO]O|[ES]?VP|Witness(?![:\n]))\b",
    re.IGNORECASE,
)
_WITNESS = re.compile(r"(?:Witness(?:ed)?|presence of)\W{0,6}(?:By\W{0,3})?$", re.IGNORECASE)
_OWN_BLOCK = re.compile(r"(?:Employee|Executive|Associate|Consultant):?\s*$", re.IGNORECASE)
_FOR_ANOTHER = re.compile(r"\b(?:By|Per)\W{0,6}$", re.IGNORECASE)
_SPEAKS_OF_A_PERSON = re.compile(r"Employee|Executive\b(?! (?:Off|Vice))|EMPLOYEE|[yr] employment|Consultant|I agree")
_LINE = re.compile(r"(?:^|\n)(?:To,?:?\s)?")
_FROM_OR_TO = re.compile(r"\n(?:From|FROM|To|TO)(?:[:,]\s|\n)")
_GREETING = re.compile(r"\bDear +")
_OFFERS = re.compile(
    r"offer you|[Oo]ffer of [Ee]mployment|[Ll]etter of (?:[Aa]ppointment|[Oo]ffer)|your (?:appointment|employment)"
    r"|(?:a|the) (?:grant|loan) "
)
_GRANTED_TO = re.compile(r"\b(?:(?:grant|loan|award)(?: of \S+)? to|pleased to (?:award|lend)) (?:the )?")
_GRANTS = re.compile(r"(?:^|\n|\. )(?=[A-Z][^.\n]{3,70} (?:is pleased to|has approved|has awarded))")
_MOST_SIGNATURES = 60


def find_signers(text: str) -> list[Span]:
    """Over a whole document, because a signature block is rarely one sentence."""
    if not _SPEAKS_OF_A_PERSON.search(text, 0, 3000):
        return []
    found: list[tuple[PartyName, Span]] = []
    officers = []
    for signature, _ in zip(_SIGNATURE.finditer(text), range(_MOST_SIGNATURES), strict=False):
        run, _ = name_run_at(text, signature.end())
        if run is None or run.has_form:
            continue
        end = _without_repeat(text, run.start, run.end)
        name = party_name(text[run.start : end])
        if _signs_for_another(text, signature.start(), text[run.start : end], run.end):
            officers.append(name)
        elif 2 <= len(name.words) <= 4 and not name.is_role:
            for_another = _FOR_ANOTHER.search(text, max(0, signature.start() - 20), signature.start())
            confidence = 0.2 if for_another else 0.6 if signature[0][0] in "EC" else 0.5
            found.append((name, Span(run.start, end, "PARTY", confidence)))
    return [span for name, span in found if not any(same_party(name, officer) for officer in officers)]


def find_addressees(text: str) -> list[Span]:
    """Who writes an offer of a post, a lease, a loan or a grant, and to whom."""
    opening = text[:3000]
    folded = fold(opening)
    addressed = (name_at(opening, folded, label.end()) for label in _FROM_OR_TO.finditer(opening, 0, 900))
    spans = [
        Span(name.start, name.end, "PARTY", 0.7) for name in addressed if name and (name.titled or not name.is_person)
    ]
    greeting = _GREETING.search(opening)
    if not greeting or not _OFFERS.search(opening):
        return spans
    for offer in _GRANTED_TO.finditer(folded):
        if (grantee := name_at(opening, folded, offer.end())) and " " in opening[grantee.start : grantee.end]:
            spans.append(Span(grantee.start, grantee.end, "PARTY", 0.8))
    funders = (name_after(opening, folded, grant.end()) for grant in _GRANTS.finditer(opening))
    spans += [Span(name.start, name.end, "PARTY", 0.8) for name in funders if name and not name.is_person]
    greeted = name_at(opening, folded, greeting.end())
    called = set(folded[greeted.start : greeted.end].split()) if greeted else set()
    names = [greeted] if greeted and len(called) > 1 else []
    for line in _LINE.finditer(opening, 0, greeting.start()):
        name = name_at(opening, folded, line.end())
        if name and line.start() == 0 and not name.is_person:
            names.append(name)  # The letterhead.
        elif name and name.is_person and " " in opening[name.start : name.end]:
            names += [name] if name.titled or called & set(folded[name.start : name.end].split()) else []
    return spans + [Span(name.start, name.end, "PARTY", 0.8) for name in names]


def _signs_for_another(text: str, start: int, name: str, end: int) -> bool:
    """An officer or a witness. The office may follow the name in print, but an employee has a job title too."""
    lead = max(0, start - 25), start
    if text.startswith(f"\n{name}", end) and not _OWN_BLOCK.search(text, *lead):
        end += 1 + len(name)
    return bool(_OFFICE.match(text, end) or _WITNESS.search(text, *lead))


def _without_repeat(text: str, start: int, end: int) -> int:
    """A signature is often followed on its line by the same name in print."""
    first, *rest = text[start:end].lower().split(" ")
    if first in rest[1:]:
        return start + len(" ".join([first, *rest[: rest.index(first, 1)]]))
    return end
