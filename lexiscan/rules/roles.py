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
    "administrator underwriter intern partner maker payee applicant resident holder advertiser caterer transporter"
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
_ROLE = re.compile(rf"\b{ROLE}")
_PLURAL = re.compile(r"(?:\(s\)|/?s)$")


def role_in(term: str) -> str | None:
    """The role that a defined term or a label names: "THE LESSORS" and "Name of Lessor" give "lessor"."""
    found = _ROLE.findall(fold(term))
    word = _PLURAL.sub("", found[-1]) if found else ""
    return _SPELLINGS.get(word, word) or None
