"""Where PostgreSQL and SQLite differ: one lets writers race, and is stricter about text."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import close_old_connections, connection, transaction

from annotation.core.projects import project_lock
from annotation.core.storable import storable
from annotation.documents.search import holding, search_index_install
from annotation.jobs.runner import JobContext
from annotation.jobs.services import job_claim, job_enqueue
from annotation.labelling.assignment import task_next
from annotation.models import Document, Job, Project, Task
from annotation.operations.parts import part_check
from annotation.projects.services import project_create
from tests.support.projects import answer, ingest, intake_of, person

AT_ONCE = 8
only_postgresql = pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has one writer and no server.")


def together(work, count=AT_ONCE):
    ready = Barrier(count)

    def one(number):
        try:
            connection.ensure_connection()
            ready.wait(60)
            return work(number)
        finally:
            connection.close()

    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(one, range(count)))


@pytest.fixture
def deals(transactional_db):
    return project_create(name="Deals", double_percent=25)


def test_people_who_ask_at_once_never_get_the_same_task(deals):
    words = ["alpha", "bravo", "charlie", "delta", "echo", "foxtrot", "golf", "hotel"]
    ingest(deals, "\n\n".join(f"The Supplier delivers lot {a} {b} on time." for a in words for b in words))
    people = [person(deals, f"annotator-{number}") for number in range(AT_ONCE)]

    def label(number):
        tasks = []
        for _ in range(4):
            tasks.append(task_next(deals, people[number]))
            answer(tasks[-1])
        return [(task.pk, people[number].pk) for task in tasks]

    handed_out = sorted(pair for pairs in together(label) for pair in pairs)
    assert handed_out == list(Task.objects.exclude(assignee=None).order_by("pk").values_list("pk", "assignee"))
    assert Project.objects.get().label_counter == deals.annotations.count() == 4 * AT_ONCE
    assert deals.tasks.filter(turn=1).count() == deals.tasks.filter(turn=0).count() // 4


def test_one_file_sent_many_times_at_once_is_kept_once(deals):
    outcomes = together(lambda _: intake_of(deals, "The same contract.").outcome)
    assert sorted(outcomes) == ["accepted"] + ["duplicate"] * (AT_ONCE - 1)
    assert Document.objects.get().read_original() == b"The same contract."


def test_one_job_asked_for_many_times_at_once_is_queued_once(deals):
    assert len(set(together(lambda _: job_enqueue(deals, "sample", send=False).pk))) == 1


def test_one_job_is_claimed_by_one_worker(deals):
    job = job_enqueue(deals, "sample", send=False)
    assert [claimed.pk for claimed in together(lambda _: job_claim(job.pk)) if claimed] == [job.pk]


@only_postgresql
def test_a_job_locks_its_project_first_as_a_deletion_does_so_that_they_cannot_deadlock(deals):
    def free(_):
        with transaction.atomic():
            return list(Project.objects.select_for_update(no_key=True, skip_locked=True))

    with transaction.atomic():
        JobContext(job_claim(job_enqueue(deals, "sample", send=False).pk)).confirm()
        assert together(free, 1) == [[]]


@only_postgresql
def test_the_lock_on_a_project_does_not_hold_up_new_rows_that_point_at_it(deals):
    def enqueue(_):
        connection.cursor().execute("SET lock_timeout = '10s'")
        return job_enqueue(deals, "sample", send=False)

    with transaction.atomic():
        project_lock(deals)
        assert together(enqueue, 1) == [Job.objects.get(kind="sample")]


@only_postgresql
def test_a_connection_that_the_server_dropped_is_replaced(deals):
    ours = connection.connection.info.backend_pid
    together(lambda _: connection.cursor().execute("SELECT pg_terminate_backend(%s, 60000)", [ours]), 1)
    close_old_connections()  # as each request begins
    assert Project.objects.get() == deals


@only_postgresql
def test_a_refused_extension_leaves_a_working_search_and_a_warning(project):
    with connection.cursor() as cursor:
        cursor.execute("DROP EXTENSION pg_trgm CASCADE; CREATE ROLE modest; SET LOCAL ROLE modest")
        search_index_install("default")
        cursor.execute("RESET ROLE")
    document = ingest(project, "The Supplier delivers on time.")
    assert list(project.documents.filter(holding("deliver"))) == [document]
    assert "CREATE EXTENSION pg_trgm" in part_check("database").fix


def test_a_null_character_is_refused_in_a_request_and_replaced_in_a_file_name(project, admin_client):
    assert admin_client.get("/projects/de%00als/").status_code == 404
    assert admin_client.get("/projects/deals/contracts/?party=a%00b").status_code == 400
    assert admin_client.post("/projects/deals/labels/add/", {"name": "Rent", "definition": "a\0b"}).status_code == 400
    document = ingest(project, "The Supplier delivers on time.", "a\0b/" + "long " * 40 + ".txt")
    assert document.name.startswith("a\ufffdb/long")


def test_any_json_can_be_made_storable_and_keeps_its_length(project):
    options = storable({"a\0": ["\0 \ud800 🙂", "\\u0000", "\\\0"]})
    stored = Job.objects.get(pk=job_enqueue(project, "sample", options=options, send=False).pk).options
    assert stored == {"a\ufffd": ["\ufffd \ufffd 🙂", "\\u0000", "\\\ufffd"]}
