"""Invitations, password links, logins, tokens and roles."""

import re
from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from bs4 import BeautifulSoup
from django.contrib.auth.models import User
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db.models import F
from django.test import Client

from annotation.accounts.credentials import password_set
from annotation.accounts.people import user_update
from annotation.accounts.tokens import token_create
from annotation.errors import RefusedError
from annotation.labelling.assignment import task_next
from annotation.members.services import member_add, member_remove
from annotation.models import OwnStudio, Role
from annotation.models.accounts import ApiToken, PasswordLink
from annotation.projects.services import project_create, project_update
from lexiscan.site.addresses import mail_settings, origin_of
from tests.support.logins import accept, as_, link_in, log_in, stored, with_password
from tests.support.projects import ingest, person
from tests.support.server import PASSWORD

MEMBERS = "/api/v1/projects/deals/members/"


@pytest.fixture
def admin(project):
    return as_(with_password(project, "admin-1", Role.ADMIN))


@pytest.fixture
def other(db):
    return project_create(name="Other")


def invite(admin, username):
    return admin.post(MEMBERS, {"username": username}).json()["welcome_url"]


def test_an_invitation_uses_the_public_url_and_works_once(admin, settings):
    settings.PUBLIC_URL = "http://lexiscan.example:8080"
    page = admin.post("/projects/deals/team/add/", {"username": "new-1", "role": "reviewer"}).text
    link = re.search(r"http://lexiscan.example:8080(/welcome/[\w-]+/)", page)[1]
    assert link.split("/")[2] not in stored("annotation_passwordlink") + stored("annotation_activity")
    assert accept(link, "short") is None
    assert accept(link).get("/projects/deals/review/").status_code == 200
    assert accept(link, "another long password") is None
    assert log_in("NEW-1", PASSWORD) == 302


def test_a_link_ends_after_a_week_or_when_another_is_made(admin):
    first = invite(admin, "new-1")
    second = admin.post(f"{MEMBERS}new-1/link/").json()["url"]
    assert accept(first) is None
    PasswordLink.objects.update(created_at=F("created_at") - timedelta(days=7))
    assert accept(second) is None


def test_a_projects_admin_gets_no_link_to_an_account_with_access_elsewhere(admin, other, admin_user):
    with_password(other, "theirs-1")
    person(other, "only-invited-1")
    for username in ("Theirs-1", "only-invited-1", admin_user.username):
        assert invite(admin, username) is None
        assert admin.post(f"{MEMBERS}{username}/link/").status_code == 403
        assert "/welcome/" not in admin.post(f"/projects/deals/team/{username}/link/", follow=True).text


@pytest.mark.parametrize("since", ["joins another project", "becomes site admin", "is removed", "its maker leaves"])
def test_a_link_that_an_admin_kept_stops_working(admin, project, other, since):
    link = invite(admin, "new-1")
    with_password(project, "admin-2", Role.ADMIN)
    {
        "joins another project": lambda: member_add(other, username="new-1", by=person(other, "admin-3", Role.ADMIN)),
        "becomes site admin": lambda: user_update(User.objects.get(username="new-1"), site_admin=True),
        "is removed": lambda: member_remove(project, username="new-1"),
        "its maker leaves": lambda: member_remove(project, username="admin-1"),
    }[since]()
    assert accept(link) is None


def test_a_new_password_ends_the_old_sessions_and_tokens(admin, project):
    user = with_password(project, "annotator-1")
    earlier, program = as_(user), Client(headers={"Authorization": f"Token {token_create(user, name='Sync')[1]}"})
    assert accept(admin.post(f"{MEMBERS}annotator-1/link/").json()["url"], "another long password")
    assert (earlier.get("/").status_code, program.get("/api/v1/me/").status_code) == (302, 401)


def test_links_are_mailed_and_one_for_another_projects_member_is_only_mailed(admin, other, settings, mailoutbox):
    settings.SENDS_MAIL = True
    assert invite(admin, "new@example.com") in mailoutbox[0].body
    with_password(other, "theirs@example.com")
    invite(admin, "theirs@example.com")
    asked = admin.post(f"{MEMBERS}theirs@example.com/link/").json()
    assert (asked["url"], asked["mailed"], mailoutbox[-1].to) == (None, True, ["theirs@example.com"])
    assert accept(re.search(r"/welcome/\S+", mailoutbox[-1].body)[0])


def test_a_forgotten_password_is_mailed_once_and_betrays_no_account(project, client, settings, mailoutbox):
    with_password(project, "known@example.com")
    settings.SENDS_MAIL = True
    for username in ("nobody@example.com", "Known@example.com", "known@example.com"):
        assert "a link is on its way" in client.post("/password/forgotten/", {"username": username}).text
    (mail,) = mailoutbox
    assert accept(re.search(r"/welcome/\S+", mail.body)[0])


def test_a_link_can_be_copied_when_the_mail_server_is_down(admin, settings, unused_port):
    settings.SENDS_MAIL, settings.EMAIL_BACKEND = True, "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", unused_port
    added = admin.post(MEMBERS, {"username": "new@example.com"}).json()
    assert not added["mailed"]
    assert accept(added["welcome_url"])


@pytest.mark.parametrize(
    ("address", "form"),
    [
        ("/projects/deals/team/add/", {"username": "new@example.com", "role": "reviewer"}),
        ("/projects/deals/team/known@example.com/link/", {}),
        ("/people/known@example.com/", {"change": "link"}),
    ],
)
def test_a_second_click_shows_the_same_link_and_mails_none(admin_client, project, settings, mailoutbox, address, form):
    with_password(project, "known@example.com")
    settings.SENDS_MAIL = True
    first, second = (link_in(admin_client.post(address, form).text) for _ in range(2))
    assert (second, len(mailoutbox)) == (first, 1)
    assert accept(first)


def test_a_link_is_replaced_only_when_that_is_asked_and_only_once(admin):
    page = admin.post("/projects/deals/team/add/", {"username": "new-1", "role": "reviewer"})
    assert invite(as_(User.objects.get(username="admin-1")), "new-1") is None
    assert Client().get(link_in(page.text)).status_code == 200
    replace = {"replacing": page.context["link"].id}
    second, third = (link_in(admin.post("/projects/deals/team/new-1/link/", replace).text) for _ in range(2))
    assert (second, accept(link_in(page.text))) == (third, None)
    assert accept(second)


def test_a_second_click_shows_the_same_token_but_never_one_that_was_ended(admin):
    def make(browser):
        return re.search(r"lxs_\w+", browser.post("/account/", {"name": "Billing"}).text)[0]

    first = make(admin)
    assert make(admin) == first
    token = ApiToken.objects.get()
    assert make(as_(token.user)) != first
    admin.post(f"/account/tokens/{token.pk}/end/")
    assert make(admin) != first


def test_inviting_a_member_again_never_lowers_their_role(admin, project):
    with_password(project, "reviewer-1", Role.REVIEWER)
    assert admin.post(MEMBERS, {"username": "Reviewer-1"}).json()["role"] == "reviewer"
    admin.post("/projects/deals/team/add/", {"username": "reviewer-1", "role": "annotator"})
    call_command("member", "add", "deals", "reviewer-1")
    assert admin.get(f"{MEMBERS}reviewer-1/").json()["role"] == "reviewer"
    assert admin.post(MEMBERS, {"username": "reviewer-1", "role": "admin"}).json()["role"] == "admin"
    call_command("member", "role", "deals", "reviewer-1", "--role", "annotator")
    assert admin.get(f"{MEMBERS}reviewer-1/").json()["role"] == "annotator"


def test_a_name_may_hold_an_apostrophe_of_either_shape(admin):
    assert accept(invite(admin, "o’neil@example.com"))
    assert log_in("O'Neil@example.com", PASSWORD) == log_in("o’neil@example.com", PASSWORD) == 302
    team = BeautifulSoup(admin.get("/projects/deals/team/").text, "html.parser")
    admin.post(team.find_all("form", action=re.compile("neil.*remove"))[0]["action"])
    assert admin.get(f"{MEMBERS}o'neil@example.com/").status_code == 404


@pytest.mark.parametrize("username", ["'quoted", "=1+1", "a/b", "a\nb", "a" * 151, " "])
def test_an_odd_name_is_not_invited(project, username):
    with pytest.raises(RefusedError, match="A username starts"):
        member_add(project, username=username)


def test_a_project_cannot_take_anothers_name_or_address(project, other):
    project_update(other, name="Falcon Deal")
    for name in ("falcon  deal", "Other", "Falcon-Deal!"):
        with pytest.raises(RefusedError, match="already a project"):
            project_update(project, name=name)
        with pytest.raises(RefusedError, match="already a project"):
            project_create(name=name)
    assert project_update(other, name="OTHER").name == "OTHER"


def test_guessing_is_throttled_but_keeps_nobody_out_for_good(project, settings):
    with_password(project, "annotator-1")
    settings.PROXIES = 1

    def through_proxy(password, address, claimed="192.0.2.99", username="annotator-1"):
        return log_in(username, password, headers={"X-Forwarded-For": f"{claimed}, {address}"})

    spellings = ["annotator-1", "Annotator-1", " ANNOTATOR-1", "annotator-1 ", "ａnnotator-1"]
    tries = [through_proxy("wrong", "192.0.2.1", f"198.51.100.{n}", name) for n, name in enumerate(spellings)]
    assert tries == [200, 200, 200, 200, 429]
    assert through_proxy(PASSWORD, "192.0.2.2") == 302
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=6))
    assert through_proxy(PASSWORD, "192.0.2.1") == 429
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=6))
    assert through_proxy(PASSWORD, "192.0.2.1") == 302


def test_without_a_proxy_a_forwarded_address_is_not_believed(project):
    with_password(project, "annotator-1")
    tries = [log_in("annotator-1", "a wrong guess", headers={"X-Forwarded-For": f"192.0.2.{n}"}) for n in range(5)]
    assert tries[-1] == 429
    assert "a wrong guess" not in stored("axes_accessattempt")


@pytest.mark.parametrize("username", ["", "a" * 5000, "ß" * 150])
def test_an_odd_username_is_only_a_failed_login(db, username):
    assert log_in(username, "wrong") == 200


def test_a_token_is_shown_once_stored_as_a_digest_and_can_be_ended(admin):
    key = re.search(r"lxs_\w+", admin.post("/account/", {"name": "Billing"}).text)[0]
    assert key not in admin.get("/account/").text + stored("annotation_apitoken")
    program = Client(headers={"Authorization": f"Token {key}"})
    (token,) = program.get("/api/v1/tokens/").json()["results"]
    assert (token["name"], token["ending"], bool(token["used_at"])) == ("Billing", key[-4:], True)
    admin.post(f"/account/tokens/{token['id']}/end/")
    assert program.get("/api/v1/me/").status_code == 401


def test_another_services_token_is_stored_encrypted(project, settings):
    OwnStudio.objects.create(project=project, url="https://labels.example.com", token="their-secret-token")
    assert "their-secret-token" not in stored("annotation_ownstudio")
    assert OwnStudio.objects.get().token == "their-secret-token"
    settings.SECRET_KEY = "another key"
    assert OwnStudio.objects.get().token == ""


def test_removing_a_member_ends_access_and_frees_the_open_task(admin, project):
    ingest(project, "Orvane Capital Inc. shall pay $500 on 1 May 2024.")
    leaver, colleague = person(project, "annotator-1"), person(project, "annotator-2")
    task = task_next(project, leaver)
    browser, program = as_(leaver), Client(headers={"Authorization": f"Token {token_create(leaver, name='X')[1]}"})
    assert admin.delete(f"{MEMBERS}annotator-1/").status_code == 204
    assert browser.get("/projects/deals/").status_code == program.get("/api/v1/projects/deals/").status_code == 404
    assert browser.get(f"/studio/api/tasks/{task.pk}").status_code == 403
    assert task_next(project, colleague).sentence == task.sentence


def test_the_last_admin_who_can_log_in_stays(admin, project):
    successor = person(project, "admin-2", Role.ADMIN)
    attempts = [
        admin.delete(f"{MEMBERS}admin-1/"),
        admin.patch(f"{MEMBERS}admin-1/", {"role": "reviewer"}, "application/json"),
    ]
    assert all("last admin" in attempt.json()["error"]["message"] for attempt in attempts)
    password_set(successor, PASSWORD)
    assert admin.post("/projects/deals/team/admin-1/remove/")["Location"] == "/"
    assert project.members.get().user == successor


@pytest.mark.parametrize("change", [{"site_admin": False}, {"active": False}])
def test_the_last_site_admin_stays(admin_user, project, change):
    with pytest.raises(RefusedError, match="last site admin"):
        user_update(admin_user, **change)
    user_update(with_password(project, "admin-2"), site_admin=True)
    user_update(admin_user, **change)
    assert not (admin_user.is_superuser and admin_user.is_active)


def test_a_closed_account_does_not_get_its_sessions_back(admin_client, project):
    browser = as_(with_password(project, "annotator-1"))
    for change in ("close", "open"):
        admin_client.post("/people/annotator-1/", {"change": change})
    assert (browser.get("/").status_code, log_in("annotator-1", PASSWORD)) == (302, 200)


def test_only_a_site_admin_names_a_base_model(admin):
    assert admin.post("/api/v1/projects/deals/train/", {"model": "transformer", "base": "a/b"}).status_code == 403


@pytest.mark.parametrize(
    ("typed", "origin"),
    [
        (" https://LexiScan.Example.com:443/ ", "https://lexiscan.example.com"),
        ("http://10.0.0.5:8000", "http://10.0.0.5:8000"),
        ("http://[fd00::1]:80", "http://[fd00::1]"),
    ],
)
def test_the_public_url_is_read_as_a_browser_writes_it(typed, origin):
    assert origin_of(typed) == origin


@pytest.mark.parametrize("typed", ["lexiscan.example.com", "https://example.com/lexiscan", "https://a:b@example.com"])
def test_a_public_url_that_cannot_work_is_named(typed):
    with pytest.raises(ImproperlyConfigured, match="LEXISCAN_PUBLIC_URL"):
        origin_of(typed)


def test_the_mail_servers_address_is_read():
    found = mail_settings("smtp+tls://it%40example.com:p%2Fw@mail.example.com")
    wanted = {"EMAIL_HOST_USER": "it@example.com", "EMAIL_HOST_PASSWORD": "p/w", "EMAIL_PORT": 587}
    assert (wanted | {"EMAIL_USE_TLS": True}).items() <= found.items()
