import csv
import io

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.documents.metadata import metadata_given, metadata_set
from annotation.documents.progress import reading_pause
from annotation.documents.search import search_index_purge
from annotation.exchange.known_values import register_import
from annotation.jobs.queues import runnable_jobs
from annotation.models import Document
from annotation.projects.services import project_create
from diligence.models.contracts import Contract
from diligence.models.records import StoredRecord
from diligence.records.services import contracts_relist, record_of, records_poll
from diligence.review.clauses import clause_add
from lexiscan.extraction import Extractor
from tests.support.crowd import Crowd, addresses
from tests.support.projects import ingest, run_job

NDA = (
    "This Agreement is effective as of June 5, 2019 between Zoë Müller GmbH and Dunmore Inc. It expires on "
    "June 4, 2030. The fee is $900. The deposit is $2,000,000. It is governed by the laws of the State of New York."
)
EXTENSION = (
    "AMENDMENT TO SUPPLY AGREEMENT\n\nThis Amendment is made on 1 February 2023 between Harrow Tools Ltd and Birchmoor "
    "Foods LLC. It amends the Supply Agreement dated 1 March 2021.\n\nThe Agreement shall expire on 31 December 2025."
)


@pytest.fixture
def listed(project, supply, admin_client):
    ingest(project, NDA, "Müller/nda.txt")
    ingest(project, b"%PDF-1.4 cut short", "broken.pdf")
    ingest(project_create(name="Other"), NDA, "elsewhere.txt")

    def listed(query):
        names = [
            row["name"] for row in admin_client.get(f"/api/v1/projects/deals/contracts/?{query}").json()["results"]
        ]
        page = admin_client.get(f"/projects/deals/contracts/?{query}").context["page"]
        assert [document.name for document in page] == names
        return [name.rpartition("/")[2].partition(".")[0] for name in names]

    return listed


def test_filters_choose_the_same_contracts_on_the_page_and_over_rest(project, supply, reviewer, verify, listed):
    verify("parties", "add", "Cedar Bank plc")
    verify("parties", "add", "Johnson & Coca-Cola L.L.C.")
    verify("parties", "add", "General Bridge Corporation")
    verify("venue", "add", "London")
    metadata_set(project.documents.filter(pk=supply.pk), metadata_given(deal="Étoile", tags=["EU (west), urgent"]))
    clause_add(supply, project.labels.get(name="Exclusivity"), start=0, end=16, by=reviewer)
    expected = {
        "": ["broken", "nda", "supply"],
        "search=MULLER": ["nda"],
        "search=brok": ["broken"],
        "search=govern+laws": ["nda", "supply"],
        "search=“laws of ontario”": ["supply"],
        'search="ontario laws"': [],
        'search="+NEAR(*+OR+%25': [],
        "party=zoe+müller": ["nda"],
        "party=cedar": ["supply"],
        "party=johnson+and+coca+cola+LLC": ["supply"],
        "party=Birchmoor+Foods,+L.L.C.": ["supply"],
        "party=bridge+corp.": ["supply"],
        "party=GE": [],
        "party=harrow&role=Supplier": ["supply"],
        "party=harrow&role=buyer": [],
        "jurisdiction=State+of+New+York": ["nda"],
        "jurisdiction=USA": ["nda"],
        "jurisdiction=ny": ["nda"],
        "jurisdiction=CA-ON": ["supply"],
        "venue=england": ["supply"],
        "contract_type=Supply&title=supply+agreement&language=English": ["supply"],
        "term=24+months": ["supply"],
        "term.min=25+months": [],
        "purpose=deposit&amount_min=1000": ["nda"],
        "purpose=deposit&amount_max=1000": [],
        "standing=in_force&as_of=2023-02-28": ["nda", "supply"],
        "standing=ended&as_of=2023-03-01": ["supply"],
        "standing=not_started&as_of=2020-01-01": ["supply"],
        "deal=étoile&tag=eu+(west)&tag=urgent": ["supply"],
        "tag=EU": [],
        "folder=müller/": ["nda"],
        "topic=exclusivity&topic=Insurance": [],
        "jurisdiction=us": ["nda"],
        "jurisdiction=Ontario": ["supply"],
        "jurisdiction=united+states": ["nda"],
        "jurisdiction=Ont": [],
        "starts_from=2021-03-01": ["supply"],
        "starts_until=2021-02-28&ends_from=2030-06-04": ["nda"],
        "ends_until=2024-01-01": ["supply"],
        "amount_min=1.5+million": ["nda"],
        "amount_min=1,000&amount_max=30000": ["supply"],
        "amount_max=30000&currency=usd": ["nda"],
        "topic=exclusivity": ["supply"],
        "warning=ambiguous_date": [],
        "state=failed": ["broken"],
        "state=unsigned&order=ends": ["supply", "nda"],
        f"ids={supply.pk}": ["supply"],
    }
    assert {query: listed(query) for query in expected} == expected


def test_the_review_queue_begins_with_the_least_certain(project, listed):
    ingest(project, "Dunmore Inc. agrees to this on 04/09/2021 (the “Effective Date”).", "doubtful.txt")
    assert listed("state=unsigned&order=certainty")[0] == "doubtful"
    assert listed("warning=ambiguous_date") == ["doubtful"]


def test_assignment_and_export_take_the_selection_and_never_more(supply, reviewer, listed, admin_client):
    assign = "/projects/deals/contracts/assign/"
    for query, body in (("", {}), ("?starts_from=soon", {"all": ""}), ("?party=dunmore", {"all": ""})):
        admin_client.post(assign + query, {"assignee": "reviewer-1", **body})
    assert listed("assignee=reviewer-1") == ["nda"]
    admin_client.post(assign, {"assignee": "admin", "ticked": [supply.pk]})
    assert (listed("assignee=admin"), listed("assignee=(nobody)")) == (["supply"], ["broken"])
    download = admin_client.get("/projects/deals/records.csv?assignee=admin")
    assert download.streaming
    assert [line[:12] for line in download.getvalue().splitlines()[1:]] == [b'"supply.txt"']
    for query in ("amount_min=lots", "partty=dunmore", "field.RENT=5", "order=colour"):
        assert admin_client.get(f"/projects/deals/records.csv?{query}").status_code == 302
        assert admin_client.get(f"/api/v1/projects/deals/contracts/export/csv/?{query}").status_code == 400


def test_a_contract_that_renews_itself_or_was_extended_is_not_listed_as_ended(project, supply, verify, listed):
    ended = "standing=ended&as_of=2024-01-01"
    verify("auto_renews", "add", "Yes")
    assert listed(ended) == []
    verify("auto_renews", "undo")
    assert listed(ended) == ["supply"]
    ingest(project, EXTENSION, "extension.txt")
    assert "supply" in set(listed("standing=in_force&as_of=2024-01-01")) - set(listed(ended))


def test_ticked_contracts_are_described_and_deleted_together_and_only_once(project, supply, listed, admin_client):
    ids = sorted(project.documents.exclude(pk=supply.pk).values_list("pk", flat=True))
    ticked = ",".join(map(str, ids))
    admin_client.post("/projects/deals/contracts/describe/", {"ticked": ticked, "deal": "Atlas", "folder": ""})
    assert (listed("deal=atlas"), listed("folder=Müller")) == (["broken", "nda"], ["nda"])
    page = f"/projects/deals/contracts/delete/?ids={ticked}"
    assert admin_client.post(page).context["impact"].contracts == 2
    assert [admin_client.post(page, {"confirm": ticked}).status_code for _ in range(2)] == [302, 302]
    assert (listed(""), project.deletions.count()) == (["supply"], 1)


def test_a_register_gives_deals_and_tags_which_the_export_has(project, listed, admin_client, tmp_path):
    (tmp_path / "register.csv").write_text('File,DEAL,Tags\nsupply,Atlas,"EU, urgent; key"\nnda,,\n')
    report = register_import(project, tmp_path / "register.csv")
    assert (report.described, report.problems, project.annotations.count()) == (1, [], 0)
    export = admin_client.get("/projects/deals/records.csv?deal=atlas&tag=key").getvalue().decode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(export))
    assert (row["file"], row["deal"], row["tags"]) == ("supply.txt", "Atlas", "EU, urgent, key")


def test_a_record_of_the_release_is_listed_with_todays_filters_and_then_made_again(project, supply, verify, listed):
    verify("parties", "add", "Marsh & Lowe L.L.C.")
    stored = StoredRecord.objects.get(document=supply)
    stored.data = {key: value for key, value in stored.data.items() if key not in ("title", "contract_type")}
    stored.save()
    Contract.objects.filter(pk=supply.pk).update(summary={"parties": []}, party_words="", last_day=None)
    contracts_relist()
    assert (listed("party=marsh+and+lowe&standing=ended"), listed("contract_type=supply")) == (["supply"], [])
    run_job(project, "records", subject="all")
    assert listed("contract_type=supply") == ["supply"]


def test_a_deleted_contracts_words_leave_the_index(project, listed):
    Document.objects.filter(text__content=NDA).delete()
    search_index_purge()
    assert listed("search=dunmore") == []
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("SELECT block FROM annotation_searchtext_index_data")
            index = b"".join(block for (block,) in cursor.fetchall())
        assert b"tario" in index
        assert b"nmore" not in index


def test_missing_records_are_made_while_reading_is_paused_and_a_fault_stops_no_other(project, supply, monkeypatch):
    other, make = ingest(project, NDA), Extractor.decide
    StoredRecord.objects.all().delete()
    monkeypatch.setattr(Extractor, "decide", lambda *given, **_: 1 / 0 if given[2] == "supply.txt" else make(*given))
    reading_pause(project, paused=True)
    records_poll(project)
    assert runnable_jobs().filter(kind="records").exists()
    run_job(project, "records", subject="all")
    records_poll(project)
    assert not runnable_jobs().filter(kind="records").exists()
    assert (record_of(supply).status, record_of(other).status) == ("failed", "ok")


def test_no_page_or_endpoint_makes_more_queries_for_more_rows(project, admin_client):
    def counts():
        counted = {}
        for url in urls:
            with CaptureQueriesContext(connection) as queries:
                response = admin_client.get(url)
                response.getvalue()
            if response.status_code == 200:
                counted[url] = len(queries)
        return counted

    crowd = Crowd(project)
    for _ in range(2):
        crowd.add(5)
    urls = [url for url in addresses(project) if "/schema/" not in url]
    few = counts()
    for _ in range(3):
        crowd.add(6)
    many = counts()
    assert len(few) > 40
    assert {url: (few[url], many[url]) for url in few if many[url] > few[url]} == {}
