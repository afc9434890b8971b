"""What a party is in the deal, as the contract's own word for it."""

import re

from lexiscan.values.numbers import any_of
from lexiscan.values.text import fold, word_set

_ROLES = word_set(
    "landlord landlady lessor sublessor owner tenant subtenant lessee sublessee renter occupant licensor licensee "
    "sublicensee employer employee executive lender borrower guarantor surety creditor debtor mortgagor mortgagee "
    "pledgor buyer seller purchaser vendor supplier customer client provider contractor subcontractor consultant "
    "manufacturer distributor reseller dealer agent principal franchisor franchisee grantor grantee funder donor donee "
    "recipient discloser sponsor assignor assignee transferor transferee investor issuer trustee custodian "
    "adviser advisor manager operator developer publisher author artist subscriber hirer carrier shipper servicer "
    "administrator underwriter intern partner maker payee applicant resident holder advertiser caterer transporter "
    "member participant student nanny worker tutor photographer "
    "vendee landowner homeowner householder sublandlord lodger"
) | {
    "service provider",
    "disclosing party",
    "receiving party",
    "sub-contractor",
    "sub-tenant",
    "sub-lessee",
    "co-signer",
    "co-maker",
}
_SPELLINGS = {"land lord": "landlord", "land lady": "landlady", "licencee": "licensee", "licencor": "licensor"}
_SPELLINGS |= {"leasee": "lessee", "leasor": "lessor", "lesee": "lessee", "tennant": "tenant", "tenent": "tenant"}
ROLE = rf"{any_of([*_ROLES, *_SPELLINGS])}(?:\(s\)|/s\b|s\b|\b)"
"""A role in folded text, singular or plural."""
_SIDES = word_set(
    "landlord landlady lessor sublessor sublandlord owner homeowner tenant subtenant lessee sublessee renter resident "
    "lodger licensor licensee employer employee lender borrower buyer seller purchaser guarantor"
)
SIDE = rf"{any_of([*_SIDES, *_SPELLINGS])}(?:\(s\)|/s\b|s\b|(?![a-z]))"
"""A role that only a party has, unlike "agent" or "manager"."""
_ROLE = re.compile(rf"\b{ROLE}")
_NUMBERED = re.compile(r"\b(?:(?P<first>first|[1i]st)|second|(?:2|ii)nd) party?\b")
_LETS_OR_RENTS = re.compile(
    rf"{_NUMBERED.pattern}(?:(?! party\b)[^;]){{0,90}}?\b(?:(?P<lets>to (?:let|rent out|lease (?:it|out|the))|lets"
    rf"|let out"
    r"|give \w+ (?:\w+ ){0,3}on rent)|pay\b[^;]{0,50}\brent|to take\b[^;]{0,50} on (?:rent|lease))\b"
)
_PLURAL = re.compile(r"(?:\(s\)|/?s)$")


def role_in(term: str) -> str | None:
    """The role that a defined term or a label names: "THE LESSORS" and "Name of Lessor" give "lessor"."""
    found = _ROLE.findall(fold(term).partition("/agent")[0])
    word = _PLURAL.sub("", found[-1]) if found else ""
    return _SPELLINGS.get(word, word) or None


def role_by_conduct(text: str, introduction: str) -> str | None:
    """The role of a lease's "first party" or "second party", from which of them lets and which pays the rent."""
    own = _NUMBERED.search(fold(introduction))
    acts = own and _LETS_OR_RENTS.search(fold(text[:6000]))
    if not (own and acts):
        return None
    is_the_same = bool(own["first"]) == bool(acts["first"])
    return "landlord" if is_the_same == bool(acts["lets"]) else "tenant"
