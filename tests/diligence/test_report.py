import io

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from openpyxl import load_workbook

from annotation.models import DocumentState, Role
from annotation.models.activity import Action, Activity
from diligence.report import workbook
from diligence.review.clauses import clause_add, clause_decide
from tests.support.diligence import PLAIN, contract, data_room, search
from tests.support.projects import ingest, intake_of, person
from training.topics.services import topic_add

API = "/api/v1/projects/deals/report/"
PAGE = "/projects/deals/report/"


@pytest.fixture
def topic(project):
    """One contract each: with an accepted and a rejected passage, with none, waiting, and unreadable."""
    topic = data_room(project, [contract(0, PLAIN, PLAIN), contract(1)])
    reviewer = person(project, "reviewer", Role.REVIEWER)
    for clause, accept in zip(topic.clauses.filter(relevant=True), (True, False), strict=True):
        clause_decide(clause, accept=accept, by=reviewer)
    intake_of(project, contract(2), "waiting.txt")
    broken = intake_of(project, contract(3), "broken.txt").document
    project.documents.filter(pk=broken.pk).update(state=DocumentState.FAILED, error="It is damaged.")
    return topic


def sheets(content):
    return {sheet.title: list(sheet.values) for sheet in load_workbook(io.BytesIO(content))}


def test_none_found_is_told_from_not_yet_read(project, topic, admin_client):
    late = topic_add(project, name="Insurance")
    clause_add(project.documents.first(), late, start=0, end=20, by=project.members.last().user)
    rows = admin_client.get(f"{API}contracts/").json()["results"]
    assert [[cell["finding"] for cell in row["topics"]] for row in rows] == [
        ["found", "found"],
        ["none", "unread"],
        ["unread", "unread"],
        ["unreadable", "unreadable"],
    ]
    assert [line["contracts"] for line in admin_client.get(API).json()] == [
        {"found": 1, "none": 1, "unread": 1, "unreadable": 1},
        {"found": 1, "none": 0, "unread": 2, "unreadable": 1},
    ]
    for line in admin_client.get(API).json():
        for finding, count in line["contracts"].items():
            assert (
                admin_client.get(f"{API}contracts/", {"topic": line["id"], "finding": finding}).json()["count"] == count
            )


def test_passages_link_to_their_place_and_name_their_reviewer(project, topic, admin_client):
    clause = topic.clauses.get(relevant=True)
    link = f"/projects/deals/contracts/{clause.document_id}/#at-{clause.start}-{clause.end}"
    assert link in admin_client.get(PAGE, {"topic": "", "finding": "", "name": ""}).text
    page = admin_client.get(f"{PAGE}passages/").text
    assert all(part in page for part in (link, PLAIN, "Accepted by reviewer"))
    assert "Rejected by reviewer" in admin_client.get(f"{PAGE}passages/?rejected=1").text
    [passage] = admin_client.get(f"{API}passages/").json()["results"]
    assert (passage["text"], passage["page"], passage["decided_by"]) == (PLAIN, 1, "reviewer")
    assert admin_client.get(f"{API}passages/?name=nothing").json()["count"] == 0
    assert [admin_client.get(f"{PAGE}?topic={pk}").status_code for pk in ("x", 10**30, 10**9)] == [400, 400, 404]


def test_the_workbook_holds_the_whole_report_and_is_logged(project, topic, admin_client):
    book = sheets(admin_client.get(f"{PAGE}xlsx/").getvalue())
    assert (topic.name, topic.definition, 1, 1, 1, 1, "Recall has not been audited.") in book["Summary"]
    assert book["Contracts"][1:] == [
        ("contract-0.txt", "Page 1\n1 of 1 reviewed, 1 rejected", None),
        ("contract-1.txt", "None found", None),
        ("waiting.txt", "Not yet read", None),
        ("broken.txt", "Could not be read", "It is damaged."),
    ]
    assert [row[:6] for row in book["Passages"][1:]] == [
        ("contract-0.txt", topic.name, 1, PLAIN, "Accepted", "reviewer")
    ]
    assert [row[4] for row in book["Rejected"][1:]] == ["Rejected"]
    assert Activity.objects.get(action=Action.EXPORT).username == "admin"


def test_text_stays_text_and_a_long_passage_survives(project, topic, admin_client, tmp_path):
    text = "=1+1 <b>\x0b" + "word " * 9000 + "x" * 4000
    project.documents.filter(name="contract-0.txt").update(name="=HYPERLINK(1)<b>")
    topic.clauses.filter(relevant=True).update(text=text)
    assert "<b>" not in admin_client.get(PAGE).text + admin_client.get(f"{PAGE}passages/").text
    call_command("report", "deals", "--topic", "anti-assignment", "--output", tmp_path / "report.xlsx")
    book = load_workbook(tmp_path / "report.xlsx")
    assert "".join(cell.value for cell in book["Passages"]["D"][1:]) == text.replace("\x0b", " ")
    assert "f" not in {cell.data_type for sheet in book for row in sheet for cell in row}
    link = book["Contracts"]["B2"].hyperlink
    assert (link.ref, link.location) == ("B2", "Passages!A2")


def test_too_large_a_download_is_refused(project, topic, admin_client, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_TO_DOWNLOAD", 0)
    assert "lexiscan report" in admin_client.get(f"{API}xlsx/").json()["error"]["message"]
    assert "one topic at a time" in admin_client.get(f"{PAGE}xlsx/", follow=True).text


def test_queries_do_not_grow_with_contracts(project, topic, admin_client):
    def queries():
        with CaptureQueriesContext(connection) as seen:
            for path in (PAGE, f"{PAGE}passages/", f"{PAGE}xlsx/", API, f"{API}contracts/", f"{API}passages/"):
                assert admin_client.get(path).status_code == 200
        return len(seen)

    queries()
    before = queries()
    for seed in range(4, 8):
        ingest(project, contract(seed, PLAIN), f"{seed}.txt")
    search(project)
    assert queries() == before


def test_an_empty_project_says_how_to_begin(project, admin_client):
    assert "Add contracts" in admin_client.get(PAGE).text
    assert "No passages here" in admin_client.get(f"{PAGE}passages/").text
    assert len(sheets(admin_client.get(f"{API}xlsx/").getvalue())["Contracts"]) == 1
