"""Walks every route in routes.txt as each kind of person."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

import pytest
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve

from annotation.accounts.tokens import token_create
from annotation.members.services import member_remove
from annotation.models import Job, Role, Task
from annotation.projects.services import project_create
from diligence.models.contracts import Contract
from tests.site.world import SECRET, furnish, table
from tests.support.projects import ingest, person
from training.models.clauses import StoredClause

LADDER = ["anyone", "user", "annotator", "reviewer", "admin", "site", "nobody"]
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
WRITE = re.compile(r'(INSERT|UPDATE|DELETE)\b(?!.{0,6}"(django_session|annotation_apitoken" SET "used_at)")')


@dataclass
class Reply:
    status: int
    refused: bool
    wrote: bool
    leaked: bool


def send(client, method, address):
    """Whatever the request changes is undone."""
    queries, cookies = [], client.cookies.copy()

    def note(execute, sql, *more):
        queries.append(sql)
        return execute(sql, *more)

    with transaction.atomic(), connection.execute_wrapper(note):
        body = ("{}", "application/json") if "/api/" in address else ()
        response = client.generic(method, address, *body, headers={"Origin": "http://testserver"})
        content = response.getvalue()
        transaction.set_rollback(True)
    client.cookies.clear()
    client.cookies.update(cookies)
    refused = response.status_code in (401, 403, 404, 405) or "/login/?next=" in response.get("Location", "")
    return Reply(response.status_code, refused, any(map(WRITE.match, queries)), SECRET.encode() in content)


def browser_of(user):
    client = Client(raise_request_exception=False)
    if user:
        client.force_login(user)
    return client


@pytest.fixture
def values(project):
    return furnish(project)


def outsider():
    return person(project_create(name="Other"), "outsider", Role.ADMIN)


def former_admin(project):
    user = person(project, "former", Role.ADMIN)
    member_remove(project, username="former")
    return user


PEOPLE = {
    "a stranger": ("anyone", lambda project: None),
    "an admin of another project": ("user", lambda project: outsider()),
    "a removed admin": ("user", former_admin),
    "the task's annotator": ("annotator", lambda project: User.objects.get(username="holder")),
    "another annotator": ("annotator", lambda project: person(project, "colleague")),
    "a reviewer": ("reviewer", lambda project: person(project, "reviewer", Role.REVIEWER)),
    "an admin": ("admin", lambda project: person(project, "admin-1", Role.ADMIN)),
    "a site admin": ("site", lambda project: User.objects.create_superuser("site-admin")),
}


def patterns(resolver, prefix=""):
    for pattern in resolver.url_patterns:
        route = prefix + str(pattern.pattern).removeprefix("^" if prefix else "")
        yield from patterns(pattern, route) if isinstance(pattern, URLResolver) else [(route, pattern.callback)]


def test_the_table_has_every_route(values):
    """The gateway's calls are routed with and without a last slash, to one view. test_admin.py walks /admin/."""
    reached = [resolve(urlsplit(route.address.format(**values)).path) for route in table()]
    listed = {(match.route.rstrip("/"), match.func) for match in reached}
    routes = [(route, view) for route, view in patterns(get_resolver()) if not route.startswith("admin/")]
    assert [route for route, view in routes if (route.rstrip("/"), view) not in listed] == []


@pytest.mark.parametrize("who", PEOPLE)
def test_each_person_gets_what_their_role_allows_and_no_more(project, values, who):
    standing, make = PEOPLE[who]
    user = make(project)
    browser = browser_of(user)
    program = browser_of(None)
    if user:
        program.defaults["HTTP_AUTHORIZATION"] = f"Token {token_create(user, name='Walk')[1]}"
    faults = []
    for route in table():
        address = route.address.format(**values)
        for method, needed in route.needs.items():
            reply = send(program if address.startswith("/api/") else browser, method, address)
            if needed == "holder":
                allowed = who == "the task's annotator"
            else:
                allowed = LADDER.index(standing) >= LADDER.index(needed)
            own_task = needed == "holder" or (method == "POST" and re.search("next_task|tasks/next", address))
            sees_text = allowed and (own_task or LADDER.index(standing) >= LADDER.index("reviewer"))
            wrong = reply.refused == allowed or (reply.wrote and not allowed) or (reply.leaked and not sees_text)
            if wrong or reply.status == 500:
                faults.append(f"{method} {route.address}: {reply}")
    assert faults == []


def test_a_method_that_the_table_leaves_out_does_nothing(values, admin_user):
    client, faults = browser_of(admin_user), []
    for route in table():
        is_call = "/api/" in route.address and "/docs/" not in route.address
        for method in {*(METHODS if is_call else METHODS[:2])} - route.needs.keys():
            address = route.address.format(**values)
            reply = send(client, method, address)
            # A page that only shows something may answer a POST as it does a GET.
            shows = not is_call and "GET" in route.needs
            same_as_get = shows and (not reply.wrote or reply == send(client, "GET", address))
            if not (reply.refused or same_as_get):
                faults.append(f"{method} {route.address}: {reply}")
    assert faults == []


def test_nothing_of_a_project_is_reached_through_the_addresses_of_ones_own(values):
    client, faults = browser_of(outsider()), []
    for route in table():
        if "{slug}" in route.address and route.address.count("{") > 1:
            for method in route.needs:
                reply = send(client, method, route.address.format(**values | {"slug": "other"}))
                in_path = urlsplit(route.address).path.count("{") > 1
                if reply.leaked or reply.status >= 500 or (in_path and (reply.wrote or reply.status < 300)):
                    faults.append(f"{method} {route.address}: {reply}")
    assert faults == []


def test_nor_is_it_reached_by_an_id_in_a_body(values):
    admin = outsider()
    other, client = admin.memberships.get().project, browser_of(admin)
    own = {"document": ingest(other, "The goods are stored at the harbour.").pk, "topic": other.labels.last().pk}
    document, topic, place = values["document"], values["topic"], {"start": 0, "end": 9}
    change = f"/projects/other/contracts/{own['document']}/change/"
    attempts = [
        ("/api/v1/projects/other/requests/", {"sentences": [values["sentence"]]}),
        ("/api/v1/projects/other/contracts/assign/", {"contracts": [document], "assignee": "outsider"}),
        ("/api/v1/projects/other/contracts/assign/", {"contracts": [own["document"]], "assignee": "invited"}),
        ("/api/v1/projects/other/clauses/", own | place | {"document": document}),
        ("/api/v1/projects/other/clauses/", own | place | {"topic": topic}),
        ("/api/v1/projects/other/recall/round/", {"topics": [topic]}),
        ("/projects/other/recall/round/", {"size": 200, "topics": topic}),
        ("/projects/other/contracts/assign/", {"ticked": document, "assignee": "outsider"}),
        (change, {"about": "clause", "action": "add", "revision": 0, "topic": topic} | place),
        (change, {"about": "clause", "action": "reject", "revision": 0, "clause": values["clause"]}),
    ]

    def theirs():
        return [[*model.objects.order_by("pk").values_list()] for model in (Task, StoredClause, Job)] + [
            [*Contract.objects.exclude(assignee=None)]
        ]

    before = theirs()
    for address, fields in attempts:
        response = client.post(address, fields, **{"content_type": "application/json"} if "/api/" in address else {})
        assert response.status_code < 500, address
        assert SECRET not in response.text, address
        assert theirs() == before, address
