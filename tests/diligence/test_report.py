import io
import subprocess
from html import escape

import pymupdf
import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from openpyxl import load_workbook

from annotation.models import DocumentState, Role
from annotation.models.activity import Action, Activity
from diligence.report import workbook
from diligence.review.clauses import clause_add, clause_decide
from tests.support.diligence import PLAIN, WEAK, contract, data_room, search
from tests.support.projects import ingest, intake_of, person
from tests.support.tools import tool
from training.topics.services import topic_add

API = "/api/v1/projects/deals/report/"
PAGE = "/projects/deals/report/"
GERMAN = "Der Mieter darf die Wohnung nicht ohne die Zustimmung des Vermieters an einen Dritten vermieten. " * 9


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


def test_each_contract_gets_one_of_five_findings_and_only_two_count_as_found(project, topic, admin_client):
    for name, text in (("likely", contract(4, PLAIN)), ("weak", contract(5, WEAK)), ("german", GERMAN)):
        ingest(project, text, f"{name}.txt")
    search(project)
    late = topic_add(project, name="Insurance")
    clause_add(project.documents.first(), late, start=0, end=20, by=project.members.last().user)
    rows = admin_client.get(f"{API}contracts/").json()["results"]
    findings = ["confirmed", "none", "not_searched", "not_searched", "likely", "to_check", "not_searched"]
    assert [row["topics"][0]["finding"] for row in rows] == findings
    assert [row["topics"][1]["finding"] for row in rows] == ["confirmed"] + ["not_searched"] * 6
    assert (rows[4]["topics"][0]["says"], "German" in rows[6]["note"]) == ("Needs consent", True)
    for line in admin_client.get(API).json():
        assert sum(line["contracts"].values()) == 7
        for finding, count in line["contracts"].items():
            assert (
                admin_client.get(f"{API}contracts/", {"topic": line["id"], "finding": finding}).json()["count"] == count
            )
    chances = [row["topics"][0]["probability"] for row in rows if row["topics"][0]["finding"] in ("none", "to_check")]
    assert admin_client.get(API).json()[0]["missed"]["about"] == pytest.approx(sum(chances), abs=0.05)
    listed = admin_client.get("/api/v1/projects/deals/contracts/", {"topic": "restriction on assignment"}).json()
    assert admin_client.get(f"{API}contracts/?finding=found").json()["count"] == listed["count"] == 2
    assert [one["text"] for one in admin_client.get(f"{API}passages/?to_check=true").json()["results"]] == [WEAK]


def test_several_topics_can_be_chosen_and_stay_chosen(project, topic, admin_client, tmp_path):
    chosen = [topic, topic_add(project, name="Right of first refusal")]
    topic_add(project, name="Insurance")
    query = "&".join(f"topic={one.pk}" for one in chosen)
    assert [line["name"] for line in admin_client.get(f"{API}?{query}").json()] == [topic.name, "Rofr/Rofo/Rofn"]
    page = admin_client.get(f"{PAGE}?{query}").text
    assert all(f"{PAGE}{view}/?{escape(query)}" in page for view in ("passages", "check", "xlsx", "docx"))
    names = ["--topic", "anti-assignment", "--topic", "right of first refusal"]
    call_command("report", "deals", *names, "--output", tmp_path / "report.xlsx")
    titles = sheets((tmp_path / "report.xlsx").read_bytes())["Contracts"][0][1:-1]
    assert titles == ("Restriction on assignment", "Right of first refusal")


def test_libreoffice_opens_the_workbook_and_the_schedule(project, topic, tmp_path):
    project.documents.filter(name="contract-0.txt").update(name="=1+1 <b>\x0b.txt")
    files = [tmp_path / "workbook.xlsx", tmp_path / "schedule.docx"]
    for file in files:
        call_command("report", "deals", "--output", file)
    office = [tool("soffice"), f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"]
    subprocess.run([*office, "--convert-to", "pdf", "--outdir", tmp_path, *files], check=True, capture_output=True)
    for file in files:
        with pymupdf.open(file.with_suffix(".pdf")) as printed:
            text = " ".join(word for page in printed for word in page.get_text().split())
        assert all(part in text for part in ("=1+1 <b>", PLAIN, "Needs consent", "Confirmed", "It is damaged."))


def test_passages_link_to_their_place_and_name_their_reviewer(project, topic, admin_client):
    clause = topic.clauses.get(relevant=True)
    link = f"/projects/deals/contracts/{clause.document_id}/#at-{clause.start}-{clause.end}"
    assert link in admin_client.get(PAGE, {"topic": "", "finding": "", "name": ""}).text
    page = admin_client.get(f"{PAGE}passages/").text
    assert all(part in page for part in (link, PLAIN, "Confirmed by reviewer"))
    assert "Rejected by reviewer" in admin_client.get(f"{PAGE}passages/?list=rejected").text
    [passage] = admin_client.get(f"{API}passages/").json()["results"]
    assert (passage["text"], passage["page"], passage["decided_by"]) == (PLAIN, 1, "reviewer")
    assert admin_client.get(f"{API}passages/?name=nothing").json()["count"] == 0
    assert [admin_client.get(f"{PAGE}?topic={pk}").status_code for pk in ("x", 10**30, 10**9)] == [400, 400, 404]


def test_the_workbook_holds_the_whole_report_and_is_logged(project, topic, admin_client):
    book = sheets(admin_client.get(f"{PAGE}xlsx/").getvalue())
    assert (topic.title, topic.definition, 1, 0, 0, 1, 2) in [row[:7] for row in book["Summary"]]
    assert book["Contracts"][1:] == [
        ("contract-0.txt", "Confirmed\nNeeds consent\nPage 1", None),
        ("contract-1.txt", "None found", None),
        ("waiting.txt", "Not searched", "It has not been read yet."),
        ("broken.txt", "Not searched", "It is damaged."),
    ]
    assert [row[:6] for row in book["Passages"][1:]] == [
        ("contract-0.txt", topic.title, 1, PLAIN, "Confirmed", "reviewer")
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
            for path in (
                PAGE,
                f"{PAGE}passages/",
                f"{PAGE}xlsx/",
                f"{PAGE}docx/",
                API,
                f"{API}contracts/",
                f"{API}passages/",
            ):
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
    assert "Nothing is left" in admin_client.get(f"{PAGE}check/").text
    assert "No passages here" in admin_client.get(f"{PAGE}passages/").text
    assert len(sheets(admin_client.get(f"{API}xlsx/").getvalue())["Contracts"]) == 1


def test_an_item_of_a_list_is_quoted_and_summed_up_with_its_lead_in(project, admin_client):
    lead_in, item = "The Customer may terminate this Agreement if:", "(b) the Supplier undergoes a change of control."
    text = contract(0, f"{lead_in}\n\n(a) the Supplier is late.\n\n{item}")
    topic = data_room(project, [text], topics=["Change Of Control"])
    start = project.documents.get().text.content.index(item)
    clause_add(
        project.documents.get(), topic, start=start, end=start + len(item), by=person(project, "r", Role.REVIEWER)
    )
    sheet = load_workbook(io.BytesIO(admin_client.get(f"{API}xlsx/").getvalue()))["Passages"]
    (row,) = (row for row in sheet.iter_rows() if item in row[3].value)
    assert (row[3].value, row[8].value) == (f"{lead_in} … {item}", "Right to terminate")
    assert sheet.row_dimensions[row[3].row].height >= 2 * workbook.LINE
