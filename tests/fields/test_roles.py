"""A field that is named after a role finds the party that has it, under any of its synonyms."""

import pytest

from lexiscan.extraction import Extractor
from lexiscan.fields.model import FieldRanker
from lexiscan.fields.schema import Field
from lexiscan.reading import read

LEASES = [
    'This Lease is made between Orvane Estates Ltd (the "Lessor") and Birchall Foods Ltd (the "Lessee").',
    'This Licence is made between Birchall Foods Ltd (the "Licensee") and Orvane Estates Ltd (the "Licensor").',
    "TENANCY AGREEMENT\n\nOwner: Orvane Estates Ltd\n\nResident: Birchall Foods Ltd\n\nThe rent is due monthly.",
    "This Lease is made between Orvane Estates Ltd, hereinafter Owner, and Birchall Foods Ltd, hereinafter Tenant.",
    "This Lease is between Birchall Foods Ltd (called the second party/tenant) and Orvane Estates Ltd (first party).",
    "Orvane Estates Ltd hereby lets the shop to Birchall Foods Ltd for one year.",
]


@pytest.mark.parametrize("text", LEASES)
@pytest.mark.parametrize(("role", "name"), [("LANDLORD", "Orvane Estates Ltd"), ("TENANT", "Birchall Foods Ltd")])
def test_an_untaught_role_field_knows_its_synonyms(text, role, name):
    contract = Extractor(use_tagger=False).propose(read(text.encode(), "lease.txt"))
    best, *_ = FieldRanker.untaught(Field(role, "name")).decide(contract).ranked
    assert best.candidate.value.value == name


def test_whoever_speaks_in_a_guarantee_is_its_guarantor():
    text = "DEED OF GUARANTEE\n\nWe, Orvane Capital Ltd, will answer for the debts of Birchall Foods Ltd."
    contract = Extractor(use_tagger=False).propose(read(text.encode(), "deed.txt"))
    best, *_ = FieldRanker.untaught(Field("GUARANTOR", "name")).decide(contract).ranked
    assert best.candidate.value.value == "Orvane Capital Ltd"
