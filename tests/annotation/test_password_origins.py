"""An account gains no access through a password, session or token that another person could have set."""

from importlib import import_module
from pathlib import Path

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.core.management import call_command

from annotation.accounts.people import user_update
from annotation.members.services import member_add, member_remove, member_set_role
from annotation.models import Role
from annotation.models.accounts import PasswordOrigin
from annotation.projects.services import project_create
from tests.support.logins import accept, as_, is_in, link_in, log_in, program_of, stored, with_password
from tests.support.server import PASSWORD

NEW = "a password of their own"


def invite(admin, slug, username="colleague", role="reviewer"):
    return admin.post(f"/api/v1/projects/{slug}/members/", {"username": username, "role": role}).json()


def reads(client, slug):
    return client.get(f"/api/v1/projects/{slug}/documents/").status_code == 200


@pytest.fixture
def first(project):
    return as_(with_password(project, "admin-1", Role.ADMIN))


@pytest.fixture
def other(db):
    return project_create(name="Other")


@pytest.fixture
def second(other):
    return as_(with_password(other, "admin-2", Role.ADMIN))


@pytest.fixture
def held(first):
    """The session and the token of whoever opened the link that the first project's admin saw."""
    browser = accept(invite(first, "deals")["welcome_url"])
    return browser, program_of(browser)


def test_a_removed_members_password_session_and_token_end_when_the_name_is_added_elsewhere(held, project, second):
    member_remove(project, username="colleague")
    link = invite(second, "other")["welcome_url"]
    assert not any(map(is_in, held))
    assert log_in("colleague", PASSWORD) == 200
    assert reads(accept(link, NEW), "other")


@pytest.mark.parametrize("adder", ["a project's admin", "a site admin", "the command line"])
def test_a_role_elsewhere_waits_for_a_new_password_and_takes_nothing_away(held, second, admin_client, capsys, adder):
    if adder == "the command line":
        call_command("member", "add", "other", "colleague", "--role", "reviewer")
        link = link_in(capsys.readouterr().out)
    else:
        link = invite(second if adder == "a project's admin" else admin_client, "other")["welcome_url"]
    assert [(reads(client, "deals"), reads(client, "other")) for client in held] == [(True, False)] * 2
    assert accept(link, PASSWORD, old_password=PASSWORD) is None
    owner = accept(link, NEW, old_password=PASSWORD)
    assert (reads(owner, "deals"), reads(owner, "other"), any(map(is_in, held))) == (True, True, False)


def test_neither_admin_alone_gets_both_projects(held, first, second):
    link = invite(second, "other")["welcome_url"]
    assert accept(link, NEW) is None
    reset = accept(first.post("/api/v1/projects/deals/members/colleague/link/").json()["url"])
    assert (reads(reset, "deals"), reads(reset, "other")) == (True, False)
    for guess in [*"abcde", PASSWORD]:
        assert accept(link, NEW, old_password=guess) is None
    attempts = stored("axes_accessattempt")
    assert NEW not in attempts
    assert link.split("/")[-2] not in attempts


def test_a_site_admins_link_settles_an_account_whose_owner_never_had_its_password(held, second, admin_client):
    invite(second, "other")
    owner = accept(admin_client.post("/api/v1/users/colleague/link/").json()["url"], NEW)
    assert (reads(owner, "other"), any(map(is_in, held))) == (True, False)


def test_a_reset_link_counts_as_an_invitation_does_and_changing_the_password_does_not_clear_it(project, first, second):
    with_password(project, "colleague")
    browser = accept(first.post("/api/v1/projects/deals/members/colleague/link/").json()["url"])
    browser.post("/password/", {"old_password": PASSWORD, "new_password1": NEW, "new_password2": NEW})
    assert invite(second, "other")["waiting"]
    assert (is_in(browser), reads(browser, "other")) == (True, False)


def test_a_withdrawn_invitation_gives_nothing(held, second):
    link = invite(second, "other")["welcome_url"]
    assert "colleague" in second.get("/projects/other/team/").text
    second.post("/projects/other/team/colleague/withdraw/")
    assert accept(link, NEW, old_password=PASSWORD) is None


def test_an_invitation_goes_with_its_project(held, other, second):
    link = invite(second, "other")["welcome_url"]
    assert second.delete("/api/v1/projects/other/?confirm=other").status_code == 202
    assert accept(link, NEW, old_password=PASSWORD) is None
    assert all(reads(client, "deals") for client in held)


def test_nothing_waits_while_the_one_who_saw_the_link_has_the_access_anyway(held, other, second, admin_client):
    member_add(other, username="admin-1", role=Role.ADMIN)
    assert not invite(second, "other")["waiting"]
    assert all(reads(client, "other") for client in held)
    browser = accept(invite(admin_client, "deals", "newcomer")["welcome_url"])
    invite(second, "other", "newcomer")
    assert reads(browser, "other")


def test_a_higher_role_waits_once_the_admin_who_saw_the_link_has_left(held, project):
    successor = with_password(project, "admin-3", Role.ADMIN)
    member_remove(project, username="admin-1")
    welcome = member_set_role(project, username="colleague", role=Role.ADMIN, by=successor)
    assert held[0].get("/projects/deals/team/").status_code == 403
    assert accept(welcome.link.url, NEW).get("/projects/deals/team/").status_code == 200


def test_a_new_site_admin_loses_a_password_that_a_projects_admin_could_have_set(held, admin_client):
    page = admin_client.post("/people/colleague/", {"change": "promote"})
    assert not any(map(is_in, held))
    assert accept(link_in(page.text), NEW).get("/people/").status_code == 200


def test_an_accounts_next_owner_does_not_answer_for_the_links_of_the_last(first, admin_client):
    squatted = accept(invite(first, "deals", role="admin")["welcome_url"])
    ghost = accept(invite(squatted, "deals", "ghost")["welcome_url"])
    user_update(User.objects.get(username="colleague"), site_admin=True)
    project_create(name="Other")
    assert invite(admin_client, "other", "ghost")["waiting"]
    assert not reads(ghost, "other")


def test_the_upgrade_finds_in_the_activity_log_who_could_have_set_each_password(held, project, first, admin_client):
    accept(invite(admin_client, "deals", "by-site-admin")["welcome_url"])
    invite(first, "deals", "only-invited")
    accept(invite(first, "deals", "by-two")["welcome_url"])
    as_(with_password(project, "admin-3", Role.ADMIN)).post("/api/v1/projects/deals/members/by-two/link/")
    PasswordOrigin.objects.all().delete()
    (migration,) = Path(apps.get_app_config("annotation").path).glob("migrations/*_logins.py")
    import_module(f"annotation.migrations.{migration.stem}").note_password_origins(apps, None)
    origins = dict(PasswordOrigin.objects.values_list("user__username", "admin__username"))
    assert origins == {"colleague": "admin-1", "by-two": None}
