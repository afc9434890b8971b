"""tests/contracts/test_list.py adds contracts and answers. This adds everything else that is listed."""

import re

from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.accounts.tokens import token_create
from annotation.projects.services import label_add, project_create
from diligence.retention.services import documents_delete
from tests.site.world import furnish, readable
from tests.support.projects import intake_of, person

LISTS = re.compile(
    r"(^|/(team|people|users|members|me|projects|account|tokens|activity|deletions|labels|settings|runs|batches|models))/$"
)


def grow(project, admin, number):
    member, first = person(project, f"annotator-{number}"), project.versions.earliest("pk")
    person(project_create(name=f"Project {number}", owner=admin), member.username)
    documents_delete(project, [intake_of(project, f"Number {number}.").document.pk], by=member)
    label_add(project, name=f"Label {number}")
    token_create(admin, name="More")
    run = project.runs.create(snapshot=first.run.snapshot, architecture="bilstm-crf")
    version = project.versions.create(run=run, number=number, archive=first.archive)
    project.rounds.create(version=version, documents_read=1, queued=1)


def test_no_list_makes_more_queries_for_more_rows(project, admin_client, admin_user):
    addresses = list(filter(LISTS.search, readable(furnish(project))))

    def counts_after(*numbers):
        for number in numbers:
            grow(project, admin_user, number)
        found = {}
        for address in addresses:
            with CaptureQueriesContext(connection) as queries:
                assert admin_client.get(address).status_code == 200
            found[address] = len(queries)
        return found

    assert len(addresses) > 20
    assert counts_after(2) == counts_after(3, 4)
