"""The embedded Label Studio changes behind the gateway's back, loses its data, and is killed."""

import re
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.support.browser import Person
from tests.support.kills import TARGETS, discrepancies, label_under_fire, numbered_contract, persistently, synced
from tests.support.server import PASSWORD, result_of
from tests.support.studio import copies_in, embedded_api

QUIET = {"retrain_after": 0, "audit_percent": 0}
MARK = [[0, 6, "PARTY"]]


@pytest.fixture
def desk(server, tmp_path, request):
    """A project of its own, with one annotator."""
    name = request.node.name.replace("_", "-")[5:35].strip("-")
    slug = server.project(name, [numbered_contract(tmp_path, 30)], **QUIET)
    api = embedded_api(server.home)

    def history(task):
        (answer,) = [
            one for one in server.everything(f"projects/{slug}/annotations/") if one["text"] == task["data"]["text"]
        ]
        revisions = server.get(f"projects/{slug}/review/{answer['sentence']}/")["history"]
        return [(revision["outcome"], [span[2] for span in revision["spans"]]) for revision in revisions]

    def copies():
        return {copy["data"]["key"]: copy for copy in copies_in(api, f"LexiScan: {name}")[1]}

    return SimpleNamespace(
        slug=slug,
        api=api,
        person=server.annotator(slug, f"annotator-of-{slug}"),
        sync=lambda: synced(server, slug),
        history=history,
        copies=copies,
        copy_of=lambda task: copies()[task["data"]["key"]],
        everything=lambda: copies_in(api, f"LexiScan: {name}"),
    )


def test_people_who_begin_at_once_share_one_copy_of_the_project(desk, server):
    people = [desk.person, *(server.annotator(desk.slug, f"beginner-{number}") for number in range(3))]
    with ThreadPoolExecutor(len(people)) as threads:
        tasks = list(threads.map(lambda person: person.next(), people))
    desk.sync()
    assert {task["data"]["key"] for task in tasks} == desk.copies().keys()


def test_changes_that_the_gateway_missed_become_revisions(desk, server):
    task = desk.person.next()
    desk.sync()
    copy = desk.copy_of(task)["id"]
    desk.api.post(f"/api/tasks/{copy}/drafts", json={"result": result_of(MARK)}).raise_for_status()
    desk.sync()
    assert server.everything(f"projects/{desk.slug}/annotations/") == []

    made = desk.api.post(f"/api/tasks/{copy}/annotations/", json={"result": result_of(MARK)}).json()
    desk.sync()
    desk.sync()
    for change in ({"result": result_of([(0, 6, "TERM")])}, {"result": result_of([(0, 6, "NOT_OURS")])}):
        desk.api.patch(f"/api/annotations/{made['id']}/", json=change).raise_for_status()
        desk.sync()
    desk.api.delete(f"/api/annotations/{made['id']}/").raise_for_status()
    desk.sync()
    assert desk.history(task) == [("labelled", ["PARTY"]), ("labelled", ["TERM"]), ("set_aside", []), ("deleted", [])]
    assert desk.person.next()["id"] == task["id"]


def test_deleted_copies_come_back_and_doubled_ones_go(desk):
    tasks = []
    for _ in range(3):
        tasks.append(desk.person.next())
        desk.person.submit(tasks[-1], MARK)
    desk.sync()
    project_id, _ = desk.everything()
    desk.api.delete(f"/api/tasks/{desk.copy_of(tasks[0])['id']}/").raise_for_status()
    twin = [{"data": tasks[1]["data"]}]
    desk.api.post(f"/api/projects/{project_id}/import", json=twin).raise_for_status()

    desk.sync()
    assert [len(copy["annotations"]) for copy in desk.everything()[1]] == [1, 1, 1]
    assert [desk.history(task) for task in tasks] == [[("labelled", ["PARTY"])]] * 3


def test_a_database_put_back_to_an_older_state_erases_nothing(desk, server):
    (database,) = server.home.glob("studio/*/label_studio.sqlite3")
    task = desk.person.next()
    desk.sync()
    with closing(sqlite3.connect(database, timeout=60)) as live, closing(sqlite3.connect(":memory:")) as older:
        live.backup(older)
        desk.person.submit(task, MARK)
        desk.sync()
        assert older.execute("SELECT count(*) FROM task WHERE data LIKE ?", [f"%{task['data']['key']}%"]).fetchone()[0]
        older.backup(live)

    desk.sync()
    assert desk.history(task) == [("labelled", ["PARTY"])]
    assert [copy["annotations"][0]["result"] for copy in desk.everything()[1]] == [result_of(MARK)]


def test_lost_data_is_rebuilt_with_answers_skips_and_drafts(desk, server):
    answered = desk.person.next()
    desk.person.submit(answered, MARK)
    skipped = desk.person.next()
    desk.person.submit(skipped, was_cancelled=True)
    unfinished = desk.person.next()
    draft = desk.person.call("POST", f"tasks/{unfinished['id']}/drafts", {"result": result_of(MARK)}).json()
    desk.sync()

    (database,) = server.home.glob("studio/*/label_studio.sqlite3")
    shutil.rmtree(database.parent)

    again = persistently(desk.person.next)
    assert (again["id"], [one["result"] for one in again["drafts"]]) == (unfinished["id"], [result_of(MARK)])
    assert desk.person.call("PATCH", f"drafts/{draft['id']}", {"result": []}).status_code == 200
    desk.sync()
    assert [one["result"] for one in desk.copy_of(answered)["annotations"]] == [result_of(MARK)]
    assert [one["was_cancelled"] for one in desk.copy_of(skipped)["annotations"]] == [True]
    desk.person.submit(answered, [(0, 6, "TERM")])
    assert desk.history(answered) == [("labelled", ["PARTY"]), ("labelled", ["TERM"])]


def test_the_editor_shows_a_draft_after_a_reload(desk, server, browser):
    person = Person(browser, server.url)
    person.log_in(f"annotator-of-{desk.slug}", PASSWORD)
    task = person.start_labelling()
    with person.page.expect_response(re.compile("/drafts")):
        person.mark(0, 6, "Party")

    person.page.reload()
    expect(person.sentence).to_contain_text(task["data"]["text"], timeout=90_000)
    expect(person.page.locator(".htx-highlight")).to_have_text(["Clause"])
    person.page.wait_for_timeout(500)
    person.submit()
    assert (desk.history(task), person.script_errors) == ([("labelled", ["PARTY"])], [])


def test_an_answer_given_while_label_studio_is_down_is_stored_at_once_and_copied_later(desk, server):
    first = desk.person.next()
    desk.person.submit(first, MARK)
    second = desk.person.next()
    desk.sync()
    frozen = [process for process in server.descendants() if TARGETS["label-studio"] in " ".join(process.cmdline())]
    assert frozen
    for process in frozen:
        process.suspend()
    try:
        server.post(f"projects/{desk.slug}/sync/")
        desk.person.submit(second, MARK)
        desk.person.submit(first, [(0, 6, "TERM")])
        assert desk.history(second) == [("labelled", ["PARTY"])]
        assert desk.person.next()["id"] not in (first["id"], second["id"])
    finally:
        server.kill(TARGETS["label-studio"])

    desk.sync()
    assert desk.history(first) == [("labelled", ["PARTY"]), ("labelled", ["TERM"])]
    copied = [[one["result"] for one in desk.copy_of(task)["annotations"]] for task in (first, second)]
    assert copied == [[result_of([(0, 6, "TERM")])], [result_of(MARK)]]
    assert len(desk.everything()[1]) == 3


def test_kills_lose_and_double_nothing(server, tmp_path):
    slug = server.project("Kills", [numbered_contract(tmp_path, 1500)], **QUIET)
    people = {name: server.annotator(slug, name) for name in ("annotator-7", "annotator-8")}
    ledgers = label_under_fire(server, slug, people, list(TARGETS), server.kill)
    assert discrepancies(server, slug, "LexiScan: Kills", ledgers) == []
