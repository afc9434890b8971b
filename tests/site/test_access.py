"""Walks every route of a project as each kind of person."""

import re

import pytest
from django.urls import URLResolver, get_resolver

from annotation.models import Role
from annotation.projects.services import project_create
from tests.support.projects import ingest, person

ADMINS_PAGES = ("/settings/", "/team/", "/download/")


def routes(patterns=None, prefix="/"):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(pattern.pattern)
        yield from routes(pattern.url_patterns, route) if isinstance(pattern, URLResolver) else [route]


def calls(document):
    for route in routes():
        if "<str:slug>" in route:
            path = route.replace("<str:slug>", "deals").replace("<slug:ending>", "csv")
            path = re.sub(r"<[^>]+>", "1", path.replace("<int:pk>", str(document.pk)))
            yield from ((method, path) for method in ("get", "post", "put", "patch", "delete"))


@pytest.fixture
def answers(client, project):
    document = ingest(project, "Orvane Capital Inc. shall pay $500.")

    def as_(user):
        if user:
            client.force_login(user)
        statuses = {call: getattr(client, call[0])(call[1]) for call in calls(document)}
        assert len(statuses) > 150
        return {
            call: response.status_code
            for call, response in statuses.items()
            if response.status_code not in (401, 403, 404, 405) and "/login/" not in response.get("Location", "")
        }

    return as_


def test_a_stranger_gets_nothing(answers):
    assert answers(None) == {}


def test_an_admin_of_another_project_gets_nothing(answers):
    assert answers(person(project_create(name="Other"), "admin-2", Role.ADMIN)) == {}


def test_an_annotator_gets_only_the_projects_front_page(answers, project):
    assert {path for _, path in answers(person(project, "annotator-1"))} == {
        "/projects/deals/",
        "/api/v1/projects/deals/",
    }


def test_a_reviewer_reads_but_changes_nothing_outside_review(answers, project):
    allowed = answers(person(project, "reviewer-1", Role.REVIEWER))
    pages = {path for method, path in allowed if method == "get" and not path.startswith("/api/")}
    assert [call for call in allowed if call[0] != "get" and call[1] not in pages and "/review" not in call[1]] == []
    assert not [path for _, path in allowed if path.endswith(ADMINS_PAGES)]
    assert ("get", "/projects/deals/contracts/") in allowed


def test_no_route_fails_for_an_admin_who_sends_nothing(answers, project):
    assert max(answers(person(project, "admin-1", Role.ADMIN)).values()) < 500


def test_adding_an_existing_user_gives_no_way_into_their_account(client, project):
    person(project_create(name="Other"), "annotator-9")
    client.force_login(person(project, "admin-1", Role.ADMIN))
    added = client.post("/api/v1/projects/deals/members/", {"username": "Annotator-9"}).json()
    assert added == {"username": "annotator-9", "role": "annotator", "welcome_url": None}
    assert client.post("/projects/deals/team/annotator-9/link/").status_code == 403


def test_only_a_site_admin_creates_projects_or_names_a_base(client, project):
    client.force_login(person(project, "admin-1", Role.ADMIN))
    assert client.post("/api/v1/projects/", {"name": "Mine"}).status_code == 403
    assert client.post("/api/v1/projects/deals/train/", {"model": "transformer", "base": "a/b"}).status_code == 403
