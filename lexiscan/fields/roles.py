"""The part that a name plays in the deal, under one word for all its synonyms: a lessor or an owner is a landlord."""

import re
from functools import lru_cache

from lexiscan.fields.contract import ContractText
from lexiscan.fields.schema import Field
from lexiscan.rules.roles import ROLE, role_by_conduct, role_in
from lexiscan.values.text import fold
from models.text.spans import Span

_SIDES = (
    (
        "landlord landlady lessor sublessor sublandlord owner landowner homeowner licensor householder",
        "tenant lessee subtenant sublessee renter occupant resident licensee hirer lodger",
    ),
    (
        "seller vendor supplier provider contractor manufacturer consultant",
        "buyer purchaser customer client subscriber",
    ),
    ("lender creditor mortgagee payee", "borrower debtor mortgagor maker"),
    ("employer", "employee executive intern"),
    ("discloser", "recipient"),
)
"""The two sides of a kind of deal. A role's first word stands for the rest."""
_ROLES = {word: side.split()[0] for sides in _SIDES for side in sides for word in side.split()}
_ROLES |= dict.fromkeys(("guarantor", "surety", "co-signer", "co-maker", "indemnifier"), "guarantor")
_ROLES |= {"service provider": "seller", "disclosing party": "discloser", "receiving party": "recipient"}
_ROLES |= {"sub-tenant": "tenant", "sub-lessee": "tenant", "sub-lessor": "landlord", "witness": "witness"}
COUNTERPARTS = {one.split()[0]: other.split()[0] for sides in _SIDES for one, other in (sides, sides[::-1])}

_WORD = rf"\b(?:{ROLE}|(?:{'|'.join(_ROLES)})(?:e?s)?\b)"
_ANY = re.compile(_WORD)
_IN_BRACKETS = re.compile(rf"[ ,]*[(\[](?:the |as )?[\"']?({_WORD})[\"']?[)\]]")
_CAPTION = re.compile(rf"(?:^|\n)\W*(?:\w{{1,3}}[.)] )?(?:[a-z]+ ){{0,3}}?({_WORD})|({_WORD})(?=[^\n]{{0,15}}:)")
_PROSE = re.compile(
    r"\b(?:shall|will|is|are|has|have|agrees?|hereby|means|between|to|agent|solicitor|bank|address|title)\b"
)
_JUST_BEFORE = re.compile(rf"({_WORD})[ ,]{{1,2}}(?!and |to |by |with |from )(?:\w{{1,5}}\.? )?$")
_IN_APPOSITION = re.compile(rf"(?: and [^,\n]{{1,40}})?, (?:the |an? )?(?:absolute |sole |joint )?({_WORD})(?:,| of )")
_SIGNS_AS = re.compile(rf"[^\w\n]{{1,5}}({_WORD})[^\w\n]*(?:\n|$)")
_DEFINED = re.compile(
    rf"(?:[(\[\"']|\b(?:called|as|here(?:in ?)?after|, the) |\bparty ?/ ?)(?:the |as )?[\"']?(?:\w+ )??({_WORD})(?!'s)"
)
_NUMBERED = re.compile(r"\b(first|second|one|other) party?\b")
_DESCRIPTION_ENDS = re.compile(r"\"\)|\nand\b|[);\"] ?,? and\b|\bwhereas\b|\bpart(?:,? and\b|\.)")
_LETS = r"\b(?:lets?|leases?|rents?|demises?)\b"
_GRANTS = re.compile(
    rf"[^.\n]{{0,120}}?(?:\b(?:hereby|agrees? to) {_LETS}|\b(?:lets|leases|rents))[^.]{{0,80}}?\b(to|unto|from)\b"
)
_GRANTED_TO = re.compile(
    rf"(?:\b(?:hereby|to) {_LETS}|\b(?:lets|leases|rents))[^.]{{0,60}}\b(?:un)?to (?:\w{{1,4}}\.? )?$"
)
_GUARANTEES = re.compile(
    r"^[^.]{0,200}\b(?:guarantees|(?:hereby|\w+ly|to) guarantee|stands? (?:as )?surety|undertakes? to pay you)\b"
)
_SPEAKS = re.compile(r"(?:^|\n|\. )(?:i|we),? (?:the undersigned,? )?(?:\(?\w{1,4}\.\)? ){0,2}$")
_A_GUARANTEE = re.compile(r"guarant|surety")
_LONGEST_TITLE = 80
_LONGEST_CAPTION = 160
_LONGEST_DESCRIPTION = 600


def _role(words: str) -> str:
    word = role_in(words) or words.removesuffix("s").replace("witnesse", "witness")
    return _ROLES.get(word) or _ROLES.get(words) or word


@lru_cache(maxsize=256)
def roles_of_field(field: Field) -> frozenset[str]:
    """The roles in a field's name."""
    return frozenset(map(_role, _ANY.findall(fold(field.name).replace("_", " "))))


def role_of(contract: ContractText, mention: Span) -> str | None:
    """By the opening's list, or else the words beside the name, the caption above it or its defined term."""
    for side in contract.introductions:
        if side.role and side.is_named_by(mention):
            return _role(side.role)
    lead = _lines(contract.text[max(0, mention.start - _LONGEST_CAPTION) : mention.start])
    tail = _lines(contract.text[mention.end : mention.end + _LONGEST_DESCRIPTION])
    if found := _IN_BRACKETS.match(tail) or _SIGNS_AS.match(tail) or _JUST_BEFORE.search(lead[-30:]):
        return _role(found[1])
    for caption in list(_CAPTION.finditer(lead))[-1:]:
        between = lead[caption.end() :]
        if between.count("\n") < 3 and not _PROSE.search(between) and not _PROSE.search(caption[0]):
            return _role(caption[1] or caption[2])
    if _SPEAKS.search(lead) and _A_GUARANTEE.search(contract.folded, 0, _LONGEST_TITLE):
        return "guarantor"
    description = tail[: ends.end() if (ends := _DESCRIPTION_ENDS.search(tail)) else None]
    if found := _DEFINED.search(description) or _IN_APPOSITION.match(description):
        return _role(found[1])
    return _role_by_deeds(lead, description) or _numbered_role(contract, tail)


def _role_by_deeds(lead: str, description: str) -> str | None:
    if _GRANTED_TO.search(lead):
        return "tenant"
    if found := _GRANTS.match(description):
        return "tenant" if found[1] == "from" else "landlord"
    return "guarantor" if _GUARANTEES.search(description.partition("\n")[0]) else None


def _numbered_role(contract: ContractText, tail: str) -> str | None:
    if (numbered := _NUMBERED.search(tail)) is None:
        return None
    party = "first party" if numbered[1] in ("first", "one") else "second party"
    return role_by_conduct(contract.text, party) or party


def _lines(text: str) -> str:
    """Folded, with the line breaks kept."""
    return "\n".join(map(fold, text.split("\n")))
