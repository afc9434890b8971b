"""Two-factor login. The app's codes are worked out by another library than the one that checks them."""

from base64 import b32decode
from datetime import timedelta
from types import SimpleNamespace

import pytest
from bs4 import BeautifulSoup
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.core.management import call_command
from django.test import Client
from django.utils import timezone
from django_otp.oath import hotp

from annotation.accounts.credentials import password_set
from annotation.accounts.people import user_update
from tests.support.logins import accept, as_, is_in, stored, with_password
from tests.support.server import PASSWORD

SETUP = "/account/two-factor/"


@pytest.fixture
def owner(project, monkeypatch):
    """A site admin who has just turned it on, with a clock that the test moves."""
    user = with_password(project, "owner")
    user_update(user, site_admin=True)
    owner = SimpleNamespace(user=user, now=timezone.now(), browser=as_(user), earlier=as_(user))
    monkeypatch.setattr(timezone, "now", lambda: owner.now)
    page = BeautifulSoup(owner.browser.get(SETUP).text, "html.parser")
    owner.key = b32decode(page.find(id="key").text)
    owner.form = {"salt": page.find("input", {"name": "salt"})["value"], "password": PASSWORD, "code": code_of(owner)}
    for wrong in ({"password": "wrong"}, {"code": "12345"}):
        assert "codes" not in owner.browser.post(SETUP, owner.form | wrong).context
    owner.recovery = owner.browser.post(SETUP, owner.form).context["codes"]
    owner.now += timedelta(seconds=30)
    return owner


def code_of(owner):
    return TOTP(owner.key, 6, SHA1(), 30).generate(owner.now.timestamp()).decode()


def after_password(then=""):
    client = Client()
    client.post("/login/", {"username": "owner", "password": PASSWORD, "next": then})
    return client


def gets_in(owner, code, wait=0):
    owner.now += timedelta(seconds=wait)
    client = after_password()
    client.post("/login/code/", {"code": code})
    return is_in(client)


def test_a_password_alone_opens_nothing(owner):
    client = after_password("/admin/")
    client.post("/admin/login/", {"username": "owner", "password": PASSWORD})
    assert not is_in(client)
    for address in ("/", "/account/", SETUP, "/admin/", "/admin/login/", "/admin/auth/user/"):
        assert client.get(address, follow=True).resolver_match.view_name == "login"
    assert client.post("/login/code/", {"code": code_of(owner)})["Location"] == "/admin/"
    assert is_in(client)


def test_turning_it_on_ends_other_sessions_stores_no_secret_and_may_be_clicked_twice(owner):
    assert (is_in(owner.browser), is_in(owner.earlier)) == (True, False)
    assert owner.browser.post(SETUP, owner.form).context["codes"] == owner.recovery
    assert "codes" not in owner.browser.post(SETUP, owner.form | {"salt": "another"}).context
    row = stored("annotation_secondfactor")
    assert not any(secret in row for secret in (owner.key.hex(), owner.recovery[0].replace("-", "")))


def test_each_code_works_once(owner):
    code = code_of(owner)
    assert gets_in(owner, f"{code[:3]} {code[3:]}")
    assert not gets_in(owner, code)
    assert gets_in(owner, owner.recovery[0].upper(), wait=2)
    assert not gets_in(owner, owner.recovery[0])


def test_wrong_codes_make_every_browser_wait(owner):
    assert not any(gets_in(owner, "wrong", wait=2**tries) for tries in range(8))
    assert not gets_in(owner, owner.recovery[0], wait=100)
    assert gets_in(owner, owner.recovery[0], wait=30)


def test_a_password_link_does_not_skip_the_code_and_a_new_password_ends_a_login_half_done(owner, admin_client):
    assert accept(admin_client.post("/api/v1/users/owner/link/").json()["url"]) is None
    client = after_password()
    password_set(owner.user, "another long password")
    client.post("/login/code/", {"code": code_of(owner)})
    assert not is_in(client)


def test_under_another_site_key_only_recovery_codes_work(owner, settings):
    settings.SECRET_KEY = "another key"
    assert not gets_in(owner, f"{hotp(b'', int(owner.now.timestamp() // 30)):06}")
    assert gets_in(owner, owner.recovery[0], wait=2)


@pytest.mark.parametrize("by", ["its owner", "a site admin", "the command line"])
def test_it_can_be_turned_off(owner, admin_client, by):
    owner.browser.post(SETUP, {"password": "wrong", "code": owner.recovery[0]})
    owner.browser.post("/people/owner/", {"change": "end-two-factor"})
    assert not is_in(after_password())
    {
        "its owner": lambda: owner.browser.post(SETUP, {"password": PASSWORD, "code": owner.recovery[0]}),
        "a site admin": lambda: admin_client.post("/people/owner/", {"change": "end-two-factor"}),
        "the command line": lambda: call_command("account", "end-two-factor", "owner"),
    }[by]()
    assert is_in(after_password())
