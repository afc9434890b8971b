"""Single sign-on, against an OpenID Connect provider that runs on loopback."""

import json
import runpy
import subprocess
import sys

import httpx
import pytest
from django.contrib.auth.models import User
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.test import Client

from annotation.accounts.people import first_admin_create, user_update
from annotation.members.services import member_add
from annotation.models import Role
from annotation.projects.services import project_create
from lexiscan.site.settings import security
from tests.support.logins import accept, as_, is_in, log_in, program_of, with_password
from tests.support.projects import person
from tests.support.server import PASSWORD
from tests.support.tools import REPOSITORY

ADDRESS = "lawyer@example.com"
VERIFIED = {"email": ADDRESS, "email_verified": True}


@pytest.fixture(scope="module")
def provider(tmp_path_factory):
    """Its address."""
    database = tmp_path_factory.mktemp("provider") / "provider.sqlite3"
    command = [sys.executable, "-m", "tests.support.provider", database, "http://localhost/login/sso/callback/"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=REPOSITORY) as process:
        yield f"http://127.0.0.1:{int(process.stdout.readline())}"
        process.terminate()


@pytest.fixture
def configure(settings, monkeypatch, provider):
    def configure(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(f"LEXISCAN_{name}", value)
        for name, value in runpy.run_path(security.__file__).items():
            if name.startswith(("OIDC_", "PASSWORDS", "AUTHENTICATION_", "PUBLIC_URL")):
                setattr(settings, name, value)

    configure(
        OIDC_ISSUER=f"{provider}/o/",
        OIDC_CLIENT_ID="lexiscan",
        OIDC_CLIENT_SECRET="client-secret",
        PUBLIC_URL="http://localhost",
    )
    return configure


@pytest.fixture
def sign_on(provider, configure, project):
    def sign_on(subject="subject-1", claims=VERIFIED, then="/", *, back_in=None):
        """Returns the browser, with the page that it ends on. Without claims, the provider sends an error."""
        browser = Client()
        asked = browser.get("/login/sso/", {"next": then})["Location"]
        with httpx.Client(base_url=provider, trust_env=False, timeout=60) as there:
            there.get("/login/", params={"subject": subject, "claims": json.dumps(claims)})
            back = there.get(asked if claims else asked.replace("=openid", "=unknown")).headers["Location"]
        browser = back_in or browser
        browser.page = browser.get(back, follow=True)
        return browser

    return sign_on


def test_an_invited_person_is_found_by_address_once_and_by_identity_after(project, sign_on):
    person(project, "Lawyer@example.com")
    assert sign_on(then="/account/").page.resolver_match.view_name == "account"
    renamed = sign_on(claims=VERIFIED | {"email": "renamed@example.com"}, then="//example.com/")
    assert renamed.page.redirect_chain == [("/", 302)]
    assert renamed.get("/api/v1/me/").json()["username"] == "Lawyer@example.com"
    successor = sign_on("subject-2")
    assert "belongs to someone else" in successor.page.text
    assert not is_in(successor)


@pytest.mark.parametrize(
    ("claims", "said"),
    [
        ({"email": ADDRESS}, "did not vouch"),
        (VERIFIED | {"email_verified": False}, "did not vouch"),
        (VERIFIED | {"email": "stranger@example.com"}, "has no account here"),
        (VERIFIED | {"email": "ｌawyer@example.com"}, "has no account here"),
        ({}, "refused"),
        (VERIFIED | {"id_token": {"aud": "another client"}}, "refused"),
        (VERIFIED | {"id_token": {"iss": "https://another.example.com"}}, "refused"),
        (VERIFIED | {"id_token": {"exp": 1}}, "refused"),
    ],
)
def test_nobody_else_gets_in(project, sign_on, claims, said):
    person(project, ADDRESS)
    browser = sign_on(claims=claims)
    assert said in browser.page.text
    assert (is_in(browser), User.objects.count()) == (False, 1)


def test_an_answer_meant_for_another_browser_or_another_login_is_refused(project, sign_on):
    person(project, ADDRESS)
    assert not is_in(sign_on(back_in=Client()))
    assert not is_in(sign_on(claims=VERIFIED | {"id_token": {"nonce": "of another login"}}))


def test_an_address_that_the_id_token_leaves_out_is_asked_for(project, sign_on):
    person(project, ADDRESS)
    assert is_in(sign_on(claims=VERIFIED | {"id_token": dict.fromkeys(VERIFIED)}))


def test_a_directorys_own_claim_can_name_the_account(project, sign_on, configure):
    person(project, "lawyer-1")
    configure(OIDC_USERNAME_CLAIM="preferred_username")
    assert is_in(sign_on(claims={"preferred_username": "lawyer-1"}))


def test_a_closed_account_stays_closed(project, sign_on):
    user = person(project, ADDRESS)
    browser = sign_on()
    user_update(user, active=False)
    assert "is closed" in sign_on().page.text
    user_update(user, active=True)
    assert not is_in(browser)


def test_signing_on_gives_a_waiting_role_and_ends_what_an_admin_could_hold(project, sign_on):
    admin = with_password(project, "admin-1", Role.ADMIN)
    held = accept(member_add(project, username=ADDRESS, by=admin).link.url)
    program = program_of(held)
    assert member_add(project_create(name="Other"), username=ADDRESS).waiting
    assert sign_on().get("/api/v1/projects/other/").status_code == 200
    assert (is_in(held), is_in(program), log_in(ADDRESS, PASSWORD)) == (False, False, 200)


def test_passwords_can_be_turned_off(project, sign_on, configure):
    earlier = as_(with_password(project, "annotator-1"))
    link = member_add(project, username="invited").link.url
    configure(PASSWORDS="off")
    assert (is_in(earlier), log_in("annotator-1", PASSWORD), accept(link)) == (False, 200, None)
    assert first_admin_create() is None
    assert 'type="password"' not in Client().get("/password/forgotten/", follow=True).text
    call_command("account", "site-admin", ADDRESS)
    admin = sign_on()
    added = admin.post("/api/v1/projects/deals/members/", {"username": "new@example.com"})
    assert (added.status_code, added.json()["welcome_url"]) == (201, None)
    assert admin.post("/api/v1/users/annotator-1/link/").status_code == 400
    assert "last site admin" in admin.post(f"/people/{ADDRESS}/", {"change": "close"}, follow=True).text


def test_a_wrong_secret_and_a_provider_that_is_down_are_said(project, sign_on, configure, client, unused_port):
    person(project, ADDRESS)
    configure(OIDC_CLIENT_SECRET="wrong")
    assert "refused" in sign_on().page.text
    configure(OIDC_ISSUER=f"http://127.0.0.1:{unused_port}")
    assert "does not answer" in client.get("/login/sso/", follow=True).text


@pytest.mark.parametrize(
    "variables",
    [
        {"OIDC_ISSUER": "http://login.example.com"},
        {"OIDC_CLIENT_SECRET": ""},
        {"OIDC_ISSUER": "", "OIDC_CLIENT_ID": "", "OIDC_CLIENT_SECRET": "", "PASSWORDS": "off"},
    ],
)
def test_settings_that_cannot_work_are_named(configure, variables):
    with pytest.raises(ImproperlyConfigured, match="LEXISCAN_OIDC_"):
        configure(**variables)
