import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from rest_framework.test import APIClient

from annotation.demo.services import CONTRACTS
from annotation.jobs.runner import job_run
from annotation.projects.members import token_of


@pytest.fixture
def api(admin_user):
    return APIClient(headers={"Authorization": f"Token {token_of(admin_user)}"})


def test_upload_poll_and_read_the_record(api):
    created = api.post("/api/v1/projects/", {"name": "Bank Loans", "date_order": "dmy"}, format="json")
    assert (created.status_code, created.json()["slug"]) == (201, "bank-loans")
    project = "/api/v1/projects/bank-loans"
    files = [
        SimpleUploadedFile("loan.txt", (CONTRACTS / "loan.txt").read_bytes()),
        SimpleUploadedFile("empty.pdf", b""),
    ]
    loan, empty = api.post(f"{project}/documents/", {"file": files}).json()["files"]
    assert api.get(f"{project}/documents/{loan['document']}/record/").json()["error"]["code"] == "refused"
    job_run(loan["job"])
    assert api.get(f"{project}/jobs/{loan['job']}/").json()["state"] == "done"
    record = api.get(f"{project}/documents/{loan['document']}/record/").json()
    assert (record["file"], record["effective_date"]["value"]) == ("loan.txt", "2022-10-09")
    if empty["job"]:
        job_run(empty["job"])
        empty = api.get(f"{project}/documents/{empty['document']}/").json()
    assert "empty" in empty["error"]


@pytest.mark.parametrize(
    ("path", "body", "status", "code"),
    [
        ("projects/", {"name": "DEALS"}, 400, "refused"),
        ("projects/", {"name": "x", "double_percent": 101}, 400, "invalid"),
        ("projects/deals/labels/", {"name": "$before"}, 400, "refused"),
        ("projects/deals/members/", {"username": "no spaces"}, 400, "refused"),
        ("projects/deals/models/latest/promote/", {}, 400, "refused"),
        ("projects/nowhere/train/", {}, 404, "not_found"),
    ],
)
def test_errors_have_one_shape(api, project, path, body, status, code):
    response = api.post(f"/api/v1/{path}", body, format="json")
    error = response.json()["error"]
    assert (response.status_code, error["code"], set(error)) == (status, code, {"code", "message", "fields"})


def test_the_schema_is_valid_and_health_needs_no_login(client, db, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert b"/api/v1/projects/{slug}/documents/" in client.get("/api/v1/schema/").content
    assert client.get("/healthz").json() == {"status": "ok"}


def test_the_migrations_match_the_models(db):
    assert call_command("makemigrations", "--check", "--dry-run") is None
