"""CPU time of the due-diligence report and the recall audit in a large made-up project.

python -m benchmarks.report [--contracts 10000] [--workbook]
"""

import argparse
import io
import os
import time
from collections.abc import Callable
from functools import partial
from statistics import median

import django
import numpy as np

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.support.settings"
django.setup()

from django.contrib.auth.models import User  # noqa: E402
from django.db import connection, transaction  # noqa: E402
from django.test import Client  # noqa: E402
from django.test.utils import CaptureQueriesContext  # noqa: E402
from django.utils import timezone  # noqa: E402

from annotation.labelling.answers import Answer, Change, answers_store  # noqa: E402
from annotation.labelling.labels import topics_of  # noqa: E402
from annotation.models import Document, DocumentText, Project  # noqa: E402
from annotation.projects.services import project_create  # noqa: E402
from diligence.recall.services import audit_tasks  # noqa: E402
from diligence.report.rows import Report  # noqa: E402
from diligence.report.workbook import workbook_write  # noqa: E402
from lexiscan.site.database import migrate_if_behind  # noqa: E402
from tests.support.diligence import PLAIN, contract, search  # noqa: E402
from tests.support.projects import (  # noqa: E402
    ingest,
    result_from_topics,
    run_job,
)
from training.models.clauses import (  # noqa: E402
    ClauseSearch,
    SearchScores,
    StoredClause,
)

SENTENCES, PASSAGES = 250, 20
PAGES = (
    "",
    "?page=150",
    "?finding=none",
    "?finding=found&name=77",
    "passages/",
    "passages/?page=300",
    "check/",
    "../recall/",
)


def copy_rows(table: str, changed: dict[str, str], where: str) -> None:
    """The first contract's rows, once for each other contract `d`. The ORM would take minutes."""
    with connection.cursor() as cursor:
        names = [one.name for one in connection.introspection.get_table_description(cursor, table) if one.name != "id"]
        columns = ", ".join(f'"{name}"' for name in names)
        values = ", ".join(changed.get(name, f'r."{name}"') for name in names)
        source = f"annotation_document d CROSS JOIN {table} r WHERE d.name != 'first.txt' AND {where}"
        cursor.execute(f"INSERT INTO {table} ({columns}) SELECT {values} FROM {source}")


@transaction.atomic
def fill(project: Project, first: Document, contracts: int) -> None:
    topics, chance, search_settings = topics_of(project), np.random.default_rng(0), project.search_settings.get()
    documents = Document.objects.bulk_create(
        Document(project=project, name=f"{n}.pdf", sha256=str(n), state="read", family=first.family)
        for n in range(1, contracts)
    )
    blank = {"reader_version": 1, "length": 0, "page_count": 20, "seconds": 0, "layout": {}}
    texts = DocumentText.objects.bulk_create(DocumentText(document=one, **blank) for one in documents)
    for document, text in zip(documents, texts, strict=True):
        document.text = text
    Document.objects.bulk_create(documents, update_conflicts=True, unique_fields=["id"], update_fields=["text"])
    searches = ClauseSearch.objects.bulk_create(
        ClauseSearch(document=one, text=one.text, search_settings=search_settings) for one in documents
    )
    logits = (chance.normal(-9, 2.2, (SENTENCES, len(topics))).astype(np.float16).tobytes() for _ in searches)
    SearchScores.objects.bulk_create(
        SearchScores(search=search, logits=one) for search, one in zip(searches, logits, strict=True)
    )
    first.clauses.all().delete()
    found = {"project": project, "document": first, "text": PLAIN * 3, "score": 0.9, "found": True, "relevant": True}
    StoredClause.objects.bulk_create(
        StoredClause(
            topic=topics[n % 7],
            start=n * 400,
            end=n * 400 + 300,
            page=n + 1,
            probability=0.9 ** (2 * n),
            likely=n < 4,
            **found,
        )
        for n in range(PASSAGES)
    )
    copy_rows("training_storedclause", {"document_id": "d.id"}, f"r.document_id = {first.pk}")
    copy_rows("annotation_sentence", {"text_id": "d.text_id", "content": "''"}, f"r.text_id = {first.text_id}")


def seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--contracts", type=int, default=10_000)
    parser.add_argument("--workbook", action="store_true", help="write the whole workbook too")
    options = parser.parse_args()
    migrate_if_behind()
    project = project_create(name="Large")
    first = ingest(project, contract(0, PLAIN, length=SENTENCES), "first.txt")
    search(project)
    fill(project, first, options.contracts)
    print(f"{options.contracts} contracts, {len(topics_of(project))} topics, {project.clauses.count()} passages")
    print(f"draw 2,000: {seconds(lambda: run_job(project, 'recall-draw', options={'size': 2000, 'topics': []})):.1f} s")
    names = [topic.name for topic in topics_of(project)]
    said = {pk: result_from_topics(names * (pk % 20 == 0)) for pk in audit_tasks(project).values_list("pk", flat=True)}
    answers_store(project, [Change(pk, Answer(pk, one, False, 5.0), timezone.now()) for pk, one in said.items()])
    print(f"measure recall: {seconds(lambda: run_job(project, 'recall')):.1f} s")
    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.create_superuser("admin"))
    for page in PAGES:
        get = partial(client.get, f"/projects/large/report/{page}".replace("report/../", ""))
        with CaptureQueriesContext(connection) as queries:
            assert get().status_code == 200
        count, taken = len(queries), median(seconds(get) for _ in range(3))
        print(f"{page or 'report'}: {count} queries, {taken * 1000:.0f} ms")
    if options.workbook:
        taken = seconds(lambda: workbook_write(Report(project), io.BytesIO(), site="http://localhost"))
        print(f"workbook: {taken:.1f} s")


if __name__ == "__main__":
    main()
