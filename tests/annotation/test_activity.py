"""What matters is logged, whichever way it is done."""

from contextlib import suppress

from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import transaction

from annotation.models.activity import Activity
from tests.site.world import CONTRACT, SECRET, furnish, party_added

P, A = "/projects/deals", "/api/v1/projects/deals"


def test_every_interface_logs_who_did_what_and_no_contract_text(project, admin_client, tmp_path, capfd):
    values = furnish(project)
    document = values["document"]
    correction = party_added(values, f"{SECRET} GmbH")

    def upload():
        return {"file": SimpleUploadedFile("more.txt", CONTRACT.encode())}

    ways = [
        ("upload", "post", f"{P}/contracts/upload/", upload()),
        ("upload", "post", f"{A}/documents/", upload()),
        *(("export", "get", f"{P}/{path}", {}) for path in ("records.csv", "exchange/?format=conll", "report/xlsx/")),
        *(("export", "get", f"{P}/{path}", {}) for path in (f"contracts/{document}/original/", "models/1/download/")),
        *(("export", "get", f"{A}/{path}", {}) for path in ("export/jsonl/", "contracts/export/csv/", "report/xlsx/")),
        ("export", "command", "export", ["deals", "--format", "conll"]),
        ("export", "command", "extract", ["--project", "deals"]),
        ("export", "command", "report", ["deals", "--output", tmp_path / "report.xlsx"]),
        ("labels", "post", f"{P}/labels/{values['label']}/retire/", {}),
        ("labels", "post", f"{P}/topics/{values['topic']}/retire/", {}),
        ("labels", "post", f"{A}/labels/", {"name": "Fee", "definition": SECRET}),
        ("labels", "command", "project", ["set", "deals", "--add-label", "fee"]),
        ("answer", "put", f"{A}/review/{values['sentence']}/", {"spans": []}),
        ("review", "post", f"{A}/documents/{document}/verdicts/", correction),
        ("promotion", "post", f"{P}/models/1/promote/", {}),
        ("promotion", "post", f"{A}/models/1/promote/", {}),
        ("promotion", "command", "promote", ["deals", "1"]),
        ("members", "post", f"{P}/team/invited/role/", {"role": "admin"}),
        ("members", "post", f"{A}/members/", {"username": "new-1"}),
        ("members", "command", "member", ["remove", "deals", "invited"]),
        ("settings", "patch", f"{A}/", {"guidelines": SECRET}),
        ("deletion", "post", f"{P}/contracts/{values['failed']}/delete/", {"confirm": values["failed"]}),
    ]
    last, unlogged = Activity.objects.latest("pk").pk, []
    for action, how, where, given in ways:
        with transaction.atomic():
            if how == "command":
                with suppress(SystemExit):  # one contract cannot be read
                    call_command(where, *given)
                expected = (action, "command", "")
            else:
                kind = {"content_type": "application/json"} if how in ("put", "patch") else {}
                getattr(admin_client, how)(where, given, **kind).getvalue()
                expected = (action, "api" if where.startswith(A) else "page", "admin")
            new = project.activities.filter(pk__gt=last)
            if expected not in new.values_list("action", "interface", "username"):
                unlogged.append((action, where))
            assert not new.filter(summary__icontains=SECRET)
            transaction.set_rollback(True)
    assert unlogged == []


def test_the_log_is_filtered_and_shows_only_its_own_project(project, admin_client):
    admin_client.post("/api/v1/projects/", {"name": "Other"})
    for slug in ("deals", "other"):
        admin_client.post(f"/api/v1/projects/{slug}/labels/", {"name": f"Only in {slug}"})
    (entry,) = admin_client.get(f"{A}/activity/?action=labels&username=Admin&since=2020-01-01").json()["results"]
    assert entry["summary"] == "Added the label ONLY_IN_DEALS."
    page = admin_client.get(f"{P}/activity/").text
    assert ("ONLY_IN_DEALS" in page, "ONLY_IN_OTHER" in page) == (True, False)
    assert "Nothing matches" in admin_client.get(f"{P}/activity/?until=2020-01-01").text
