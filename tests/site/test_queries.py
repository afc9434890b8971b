from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.accounts.tokens import token_create
from annotation.labelling.assignment import task_next
from annotation.models import Kind
from annotation.projects.services import project_create
from tests.site.world import CONTRACT, furnish, readable
from tests.support.projects import answer, ingest, person
from training.deletion.services import documents_delete
from training.topics.decisions import clause_add
from training.topics.services import topic_add

# These write a file, a batch of contracts at a time.
DOWNLOADS = ("records.", "/export/", "/xlsx/")


def grow(project, admin, numbers):
    first = project.versions.earliest("pk")
    for number in numbers:
        member = person(project, f"annotator-{number}")
        person(project_create(name=f"Project {number}"), member.username)
        documents_delete(project, [ingest(project, f"To be deleted, number {number}.").pk], by=member)
        document = ingest(project, CONTRACT.replace("$500", f"${number}"), f"{number}.txt")
        answer(task_next(project, member), [(0, 4, "PARTY")])
        topic = topic_add(project, name=f"Topic {number}", definition="Anything.")
        clause_add(document, topic, start=0, end=20, by=member)
        token_create(admin, name="More")
        run = project.runs.create(snapshot=first.run.snapshot, architecture="bilstm-crf")
        version = project.versions.create(run=run, number=number, archive=first.archive)
        project.rounds.create(version=version, kind=Kind.ENTITY, documents_read=1, queued=1)
        for sentence in document.text.sentences.filter(tasks=None)[:1]:
            project.tasks.create(sentence=sentence)


def test_no_page_or_list_asks_more_as_rows_are_added(project, admin_client, admin_user):
    addresses = [one for one in readable(furnish(project)) if not any(part in one for part in (*DOWNLOADS, "/schema"))]

    def counts():
        found = {}
        for address in addresses:
            with CaptureQueriesContext(connection) as queries:
                admin_client.get(address)
            found[address] = len(queries)
        return found

    grow(project, admin_user, range(10, 12))
    few = counts()
    grow(project, admin_user, range(12, 16))
    assert {address: (few[address], many) for address, many in counts().items() if many > few[address] + 1} == {}
