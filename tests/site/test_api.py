import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from rest_framework.test import APIClient

from annotation.accounts.tokens import token_create
from annotation.demo.services import CONTRACTS
from annotation.jobs.runner import job_run
from tests.support.crowd import Crowd, addresses


@pytest.fixture
def api(admin_user):
    return APIClient(headers={"Authorization": f"Token {token_create(admin_user, name='Tests')[1]}"})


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


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("GET", "nothing/here/", "", 404),
        ("GET", "projects/deals/documents/x/", "", 404),
        ("GET", f"projects/deals/jobs/{10**30}/", "", 404),
        ("GET", "projects/de%00als/", "", 404),
        ("GET", "projects/deals/documents/?name=%00", "", 400),
        ("GET", "projects/deals/documents/?state=lost", "", 400),
        ("GET", "projects/deals/documents/?page=9", "", 404),
        ("GET", f"projects/deals/annotations/?document={10**30}", "", 400),
        ("PUT", "projects/", "{}", 405),
        ("POST", "projects/deals/documents/", "{}", 415),
        *(
            pytest.param("POST", "projects/", body, 400, id=body[:24])
            for body in (
                *("{", "[]", "null", '"deals"', "[" * 100_000, '{"name": 1e999}', '{"name": NaN}'),
                *(r'{"name": "a\ud800"}', r'{"name": "a", "labels": ["\u0000"]}', " " * 3_000_000 + "{}"),
            )
        ),
    ],
)
def test_a_request_that_reaches_no_service_gets_the_same_shape(api, project, method, path, body, status):
    response = api.generic(method, f"/api/v1/{path}", body, "application/json")
    assert (response.status_code, set(response.json()["error"])) == (status, {"code", "message", "fields"})


def test_a_crash_gets_the_same_shape_and_tells_nothing(api, monkeypatch):
    monkeypatch.setattr("annotation.projects.api.projects_of", lambda user: {}["a secret"])
    api.raise_request_exception = False
    response = api.get("/api/v1/projects/")
    assert (response.status_code, response.json()["error"]["code"]) == (500, "internal_server_error")
    assert "secret" not in response.text


def test_a_post_without_the_last_slash_stays_a_post(api):
    response = api.post("/api/v1/projects", {"name": "Leases"})
    assert (response.status_code, response["Location"]) == (308, "/api/v1/projects/")


def test_lists_are_paged_and_filtered(api, demo):
    page = api.get("/api/v1/projects/deals/documents/?page_size=5&page=3&state=read").json()
    assert (page["count"], len(page["results"]), page["next"]) == (12, 2, None)
    named = api.get("/api/v1/projects/deals/documents/?name=LEASE").json()["results"]
    assert [document["name"] for document in named] == ["office-lease.txt"]


def test_a_label_is_added_defined_retired_and_brought_back(api, project):
    labels = "/api/v1/projects/deals/labels/"
    assert api.post(labels, {"name": "notice period"}).json()["name"] == "NOTICE_PERIOD"
    api.put(f"{labels}NOTICE_PERIOD/", {"definition": "How early to say so."})
    assert api.delete(f"{labels}NOTICE_PERIOD/").status_code == 204
    assert [label["name"] for label in api.get(f"{labels}?retired=true").json()["results"]] == ["NOTICE_PERIOD"]
    back = api.post(labels, {"name": "Notice-Period"}).json()
    assert (back["name"], back["definition"], back["retired"]) == ("NOTICE_PERIOD", "How early to say so.", False)
    typed = api.put(f"{labels}NOTICE_PERIOD/", {"definition": "", "type": "duration", "single": True}).json()
    assert (typed["type"], typed["single"]) == ("duration", True)


def test_the_schema_is_valid_and_health_needs_no_login(client, db, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert b"/api/v1/projects/{slug}/documents/" in client.get("/api/v1/schema/").content
    assert client.get("/healthz").json() == {"status": "ok"}


def test_the_migrations_match_the_models(db):
    assert call_command("makemigrations", "--check", "--dry-run") is None


def test_no_endpoint_passes_over_an_unknown_or_repeated_parameter(project, api):
    Crowd(project).add(2)
    urls = [
        url for url in addresses(project) if url.startswith("/api/v1/") and not url.endswith(("/schema/", "/docs/"))
    ]
    answers = {url: api.get(url, {"colour": "red"}) for url in urls}
    assert len(answers) > 30
    assert {url for url, answer in answers.items() if answer.status_code not in (400, 405)} == set()
    assert "known: name, page, page_size" in answers["/api/v1/projects/deals/documents/"].json()["error"]["message"]
    assert api.get("/api/v1/projects/deals/documents/?state=read&page_size=1&format=json").json()["count"] == 2
    assert api.get("/api/v1/projects/deals/documents/?state=read&state=failed").status_code == 400
