import pytest

from annotation.models import Family, Sentence
from diligence.records.services import record_of
from diligence.review.services import value_verify
from tests.support.projects import ingest, person

SUPPLY = """SUPPLY AGREEMENT

This Agreement is made on 1 March 2021 between Harrow Tools Ltd ("Supplier") and Birchmoor Foods LLC ("Buyer").

The term of this Agreement is two (2) years. The total price is EUR 25,000. The goods are shipped from Kenya.

Neither party may assign this Agreement without the prior written consent of the other party.

This Agreement is governed by the laws of Ontario. A review meeting takes place on 9 June 2022.
"""


@pytest.fixture
def reviewer(project):
    return person(project, "reviewer-1", "reviewer")


@pytest.fixture
def supply(project):
    """A short contract on the training side."""
    document = ingest(project, SUPPLY, "supply.txt")
    Family.objects.update(split="training")
    Sentence.objects.update(split="training")
    return project.documents.get(pk=document.pk)


@pytest.fixture
def verify(supply, reviewer):
    def verify(field, action, value="", *, of="", select=None):
        start = supply.text.content.index(select) if select else 0
        selection = (start, start + len(select)) if select else None
        given = {"field": field, "action": action, "value": value, "of": of, "selection": selection}
        value_verify(supply, by=reviewer, revision=record_of(supply).review.revision, **given)
        return record_of(supply)

    return verify
