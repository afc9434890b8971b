import csv
import io
import json
from importlib import import_module

import pytest
from django.apps import apps
from django.core.management import call_command
from openpyxl import load_workbook

from annotation.errors import RefusedError
from annotation.labelling.gold.entities import gold_labels
from annotation.members.services import member_set_role
from annotation.models import Family, Origin
from annotation.projects.services import label_add, project_update
from diligence.records.reasons import review_reasons
from diligence.records.services import outdated, record_of
from diligence.review.services import contract_sign, contracts_assign, value_verify
from lexiscan.record import Record
from tests.support.projects import ingest, run_job
from training.runs.entities import snapshot_examples, snapshot_take

API = "/api/v1/projects/deals"
LEASE = """LEASE AGREEMENT

This Lease is made on 1 March 2021 between Cedar Estates Ltd (the "Landlord") and Dunmore Inc. (the "Tenant").

The Tenant shall pay a rent of £900 per month. The Tenant shall pay a security deposit of £900 on signing.
"""


def remake(project):
    project_update(project, date_order="mdy" if project.date_order == "dmy" else "dmy")
    project.refresh_from_db()
    run_job(project, "records", subject="all")


def lessons(project):
    """What training is given: each sentence's marks, and the labels that it speaks for."""
    return [
        ([truth.sentence.text[span.start : span.end] for span in truth.spans], {*project.label_names()} - truth.unknown)
        for truth in gold_labels(project)
    ]


def test_corrections_survive_a_new_record_and_win_in_every_export(project, supply, verify, admin_client, tmp_path):
    verify("effective_date", "correct", "5 April 2021")
    verify("parties", "correct", "=Harrow Tooling Ltd", of="harrow tools limited")
    verify("parties", "add", "Cedar Bank plc")
    verify("jurisdiction", "remove")
    remake(project)

    record = admin_client.get(f"{API}/documents/{supply.pk}/record/").json()
    assert [party["name"] for party in record["parties"]] == [
        "=Harrow Tooling Ltd",
        "Birchmoor Foods LLC",
        "Cedar Bank plc",
    ]
    assert (record["effective_date"]["value"], record["termination_date"]["value"]) == ("2021-04-05", "2023-04-04")
    assert record["jurisdiction"] is None
    assert "Ontario" not in [entity["text"] for entity in record["entities"]]
    assert record["entities"][record["parties"][1]["mentions"][0]]["text"] == "Birchmoor Foods LLC"
    assert {(one["field"], one["verdict"], one["by"]) for one in record["review"]["verified"]} == {
        ("effective_date", "corrected", "reviewer-1"),
        ("parties", "corrected", "reviewer-1"),
        ("parties", "added", "reviewer-1"),
        ("jurisdiction", "removed", "reviewer-1"),
    }

    def export(ending):
        return admin_client.get(f"{API}/contracts/export/{ending}/").getvalue()

    assert json.loads(export("jsonl")) == record | {"clauses": []}
    (row,) = csv.DictReader(io.StringIO(export("csv").decode("utf-8-sig")))
    assert (row["effective_date"], row["parties"][:8]) == ("2021-04-05", "'=Harrow")
    assert "parties “Cedar Bank plc” added by reviewer-1" in row["verified"]
    assert (row["id"], row["term"], row["term_in_words"]) == (str(supply.pk), "P2Y", "2 years")
    cells = dict(zip(*load_workbook(io.BytesIO(export("xlsx")))["Contracts"].rows, strict=True))
    assert {cell.data_type for heading, cell in cells.items() if heading.value in ("parties", "verified")} == {"s"}
    with pytest.raises(SystemExit):
        call_command("extract", "--project", "deals", "--output", tmp_path / "out.jsonl")
    assert json.loads((tmp_path / "out.jsonl").read_text()) == record
    assert project.activities.filter(action="export").count() == 4
    assert not project.activities.filter(summary__contains="Harrow").exists()


def test_undoing_brings_back_what_the_model_found(supply, verify):
    before = record_of(supply)
    verify("parties", "correct", "Harrow Ltd", of="Harrow Tools Ltd")
    verify("parties", "correct", "Harrow Group Ltd", of="Harrow Ltd")
    assert verify("amounts", "remove", of="€25000").total_value is None
    assert verify("parties", "undo", of="Harrow Group Ltd").parties[0].name == "Harrow Ltd"
    verify("parties", "undo", of="Harrow Ltd")
    after = verify("amounts", "undo", of="EUR 25,000.00")
    assert before.to_dict() | {"review": None} == after.to_dict() | {"review": None}


def test_undo_takes_back_only_the_last_step_and_the_page_shows_them_all(supply, verify, admin_user, admin_client):
    value_verify(supply, field="term", action="correct", value="3 years", by=admin_user, revision=1)
    verify("term", "remove")
    record = verify("term", "undo")
    assert (record.term.value, record.review.verified[0].by) == ("P3Y", "admin")
    history = admin_client.get(f"/projects/deals/contracts/{supply.pk}/").context["history"]
    assert [f"{step.by} {step.what}" for step in history] == [
        "reviewer-1 undid “removed Term: 3 years”",
        "reviewer-1 removed Term: 3 years",
        "admin corrected Term: 3 years",
    ]


def test_verdicts_of_the_release_are_linked_unless_they_were_undone(supply, verify):
    for action, value in (("correct", "3 years"), ("undo", ""), ("correct", "4 years"), ("remove", "")):
        verify("term", action, value)
    supply.verdicts.update(replaced_by=None, undone_by=None, undone_at=None)
    import_module("diligence.migrations.0006_link_verdicts").link_verdicts(apps, None)
    assert [verify("term", "undo").term.value for _ in range(2)] == ["P4Y", "P2Y"]


def test_the_total_follows_a_correction_of_its_amount(verify):
    verify("amounts", "correct", "26,000", of="EUR 25,000")
    total = verify("amounts", "correct", "27,000", of="EUR 26,000").total_value
    assert (total.value, total.currency) == ("27000.00", "EUR")


def test_a_confirmed_end_date_is_questioned_once_the_term_changes(verify):
    verify("termination_date", "confirm")
    record = verify("term", "correct", "3 years")
    assert (record.termination_date.value, record.termination_date.derived) == ("2023-02-28", False)
    assert "now points to 2024-02-29" in review_reasons(record)[0]
    assert verify("termination_date", "confirm").warnings == []


def test_roles_renewal_and_what_an_amount_is_for_are_corrected_like_any_value(project, reviewer, admin_client):
    lease = ingest(project, LEASE, "lease.txt")

    def send(field, action, **given):
        body = {"revision": record_of(lease).review.revision, "field": field, "action": action, **given}
        return admin_client.post(f"{API}/documents/{lease.pk}/verdicts/", body, content_type="application/json").json()

    send("parties", "correct", of="Dunmore Inc.", value="Dunmore Inc.", role="Subtenant")
    send("amounts", "remove", of="900 GBP deposit")
    send("amounts", "correct", of="GBP 900", value="950", per="quarter")
    send("auto_renews", "correct", value="yes")
    send("language", "correct", value="french")
    assert "not one of" in send("contract_type", "correct", value="banana")["error"]["message"]
    assert "not one of" in send("amounts", "add", value="5", purpose="banana")["error"]["message"]
    record = send("renewal_notice", "add", value="60 days' notice")
    assert [party["role"] for party in record["parties"]] == ["landlord", "subtenant"]
    assert [(one["value"], one["purpose"], one["per"]) for one in record["amounts"]] == [("950.00", "rent", "P3M")]
    assert [record[key]["value"] for key in ("auto_renews", "renewal_notice", "language")] == [True, "P60D", "fr"]
    assert record["entities"][record["title"]["mentions"][0]]["text"] == record["title"]["value"]


def test_a_stale_page_does_not_take_over_an_assignment(project, supply, reviewer, admin_client):
    page = f"/projects/deals/contracts/{supply.pk}/"
    stale = {"assignee": "admin", "seen": admin_client.get(page).context["seen"]}
    contracts_assign(project, [supply.pk], "reviewer-1")
    assert (
        "was assigned to reviewer-1"
        in admin_client.post(f"{page}change/", {"about": "assignee", **stale}).json()["problem"]
    )
    admin_client.post("/projects/deals/contracts/assign/", {"all": "", **stale})
    assert record_of(supply).review.assignee == "reviewer-1"
    fresh = stale | {"about": "assignee", "seen": admin_client.get(page).context["seen"]}
    assert [admin_client.post(f"{page}change/", fresh).json()["problem"] for _ in range(2)] == ["", ""]
    assert project.activities.filter(summary__endswith="to admin.").count() == 1


def test_next_to_review_visits_every_contract_once_and_each_flag_has_a_reason(project, supply, admin_client):
    others = [ingest(project, f"Letter {number} from Dunmore Inc.", f"{number}.txt") for number in range(3)]
    address, visited = f"/projects/deals/contracts/{supply.pk}/", []
    while address and len(visited) < 9:
        context = admin_client.get(address).context
        visited.append(context["document"])
        assert bool(context["reasons"]) == context["record"].needs_review
        address = context["following"]
    assert sorted(visited, key=lambda document: document.pk) == [supply, *others]
    assert review_reasons(Record("flagged by an earlier release", needs_review=True))


def test_warnings_follow_the_corrections(verify):
    assert [w.code for w in verify("termination_date", "correct", "1 May 2020").warnings] == ["dates_out_of_order"]
    assert verify("effective_date", "remove").warnings == []


def test_a_projects_own_label_can_be_filled_in(project, verify, admin_client):
    label_add(project, name="Origin")
    record = verify("ORIGIN", "add", "Kenya", select="shipped from Kenya")
    assert record.entities[record.fields["ORIGIN"][0].mentions[0]].text == "Kenya"
    assert lessons(project) == [(["Kenya"], {"ORIGIN"})]
    assert b'"ORIGIN"' in admin_client.get("/projects/deals/records.csv").getvalue()


def test_a_stale_revision_saves_nothing(project, supply, verify, admin_client):
    seen = record_of(supply).review.revision
    verify("term", "correct", "3 years")

    def send(path, **body):
        return admin_client.post(f"{API}/documents/{supply.pk}/{path}/", body, content_type="application/json")

    late = send("verdicts", revision=seen, field="term", action="correct", value="4 years")
    assert late.status_code == 409
    assert "reviewer-1 changed this contract" in late.json()["error"]["message"]
    assert record_of(supply).term.value == "P3Y"
    supply.record.data["jurisdiction"] = None  # Only a record that comes out otherwise is a new revision.
    supply.record.save()
    remake(project)
    assert send("sign-off", revision=seen + 1).status_code == 409
    assert send("sign-off", revision=seen + 2).json()["review"]["signed_off_by"] == "admin"


def test_a_signed_off_record_stays_as_signed_until_it_is_reopened(project, supply, reviewer, verify):
    contract_sign(supply, signed_off=True, by=reviewer, revision=1)
    signed = record_of(supply)
    remake(project)
    assert record_of(supply) == signed
    with pytest.raises(RefusedError, match="Reopen it first"):
        verify("term", "remove")
    contract_sign(supply, signed_off=False, by=reviewer, revision=2)
    assert list(outdated(project)) == [supply]


def test_only_reviewers_hold_contracts(project, supply, reviewer):
    assert contracts_assign(project, [supply.pk], "reviewer-1") == 1
    member_set_role(project, username="reviewer-1", role="annotator")
    assert record_of(supply).review.assignee is None
    with pytest.raises(RefusedError, match="not a reviewer"):
        contracts_assign(project, [supply.pk], "reviewer-1")


def test_a_selected_correction_reaches_the_snapshot_for_its_label_alone(project, verify):
    verify("termination_date", "correct", "2022-06-09", select="on 9 June 2022.")
    assert lessons(project) == [(["9 June 2022"], {"TDATE"})]
    (example,) = snapshot_examples(snapshot_take(project))
    assert (example.weight, [span.label for span in example.spans]) == (1, ["TDATE"])
    verify("termination_date", "undo")
    assert lessons(project) == []


def test_a_typed_value_is_not_learned_from_a_place_where_it_means_something_else(project, verify):
    assert verify("jurisdiction", "correct", "Kenya").jurisdiction.mentions
    verify("jurisdiction", "confirm")
    verify("amounts", "remove", of="EUR 25,000")
    assert lessons(project) == []


def test_parties_are_learned_only_when_all_are_verified(project, verify):
    verify("parties", "confirm", of="Harrow Tools Ltd")
    assert lessons(project) == []
    verify("parties", "confirm", of="Birchmoor Foods LLC")
    assert lessons(project) == [(["Harrow Tools Ltd", "Birchmoor Foods LLC"], {"PARTY"})]
    verify("parties", "remove", of="Harrow Tools Ltd")  # as a register does that lists only the other side
    assert lessons(project) == []


def test_a_removed_value_teaches_that_it_is_none_but_never_on_the_audit_side(project, verify):
    verify("jurisdiction", "remove")
    assert lessons(project) == [([], {"JUR"})]
    verify("jurisdiction", "undo")
    Family.objects.update(split="audit")
    verify("jurisdiction", "confirm")
    assert not project.annotations.filter(origin=Origin.CORRECTED, current=True).exists()


def test_the_command_finds_the_projects_topics_in_its_contracts_and_in_other_files(project, supply, tmp_path):
    (tmp_path / "other.txt").write_bytes(supply.read_original())
    found = []
    for paths in ([], [tmp_path / "other.txt"]):
        with pytest.raises(SystemExit):
            call_command("extract", *paths, "--project", "deals", "--clauses", "--output", tmp_path / "out.jsonl")
        clauses = json.loads((tmp_path / "out.jsonl").read_text())["clauses"]
        found.append({(clause["topic"], clause["text"]) for clause in clauses if clause["relevant"]})
    assert found[0] == found[1]
    assert any(topic == "Anti-Assignment" and "may assign" in text for topic, text in found[0])


def test_clauses_are_accepted_and_rejected_on_the_page(project, supply, admin_client):
    run_job(project, "clauses")
    clause = supply.clauses.get(topic__name="Anti-Assignment", relevant=True)

    def change(action, revision):
        given = {"about": "clause", "action": action, "clause": clause.pk, "revision": revision}
        return admin_client.post(f"/projects/deals/contracts/{supply.pk}/change/", given).json()

    assert "accepted by admin" in change("accept", 1)["panel"]
    assert "was not saved" in change("reject", 1)["problem"]
    assert b"may assign" in admin_client.get("/projects/deals/records.csv").getvalue()
    assert "rejected by admin" in change("reject", 2)["panel"]
    export = admin_client.get("/projects/deals/records.csv").getvalue()
    assert "clauses.Anti-Assignment “Neither party may assign" in export.decode()
    assert admin_client.get("/api/v1/projects/deals/contracts/?topic=Anti-Assignment").json()["count"] == 0
