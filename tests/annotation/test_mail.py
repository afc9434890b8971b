"""Links by mail, through a real SMTP server that demands TLS and a login."""

import ssl
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from django.test import Client

from annotation.models import Role
from annotation.projects.services import project_create
from lexiscan.site.addresses import mail_settings
from tests.support.logins import accept, as_, link_in, with_password
from tests.support.server import free_port
from tests.support.tools import certificate_write

MEMBERS = "/api/v1/projects/deals/members/"


class Inbox(list):
    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        envelope.rcpt_tos.append(address)
        return "550 No such mailbox" if address.startswith("gone@") else "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.append((envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default).get_content()))
        return "250 OK"


@pytest.fixture
def inbox(request, settings, monkeypatch, tmp_path):
    scheme = getattr(request, "param", "smtp+tls")
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    certificate_write(tmp_path)
    tls.load_cert_chain(tmp_path / "lexiscan.crt", tmp_path / "lexiscan.key")
    port = free_port()
    inbox = Inbox()
    server = Controller(
        inbox,
        hostname="127.0.0.1",
        port=port,
        ready_timeout=60,
        server_hostname="mail",
        auth_required=True,
        auth_require_tls=scheme == "smtp+tls",
        authenticator=lambda *seen: AuthResult(success=seen[-1] == (b"it@example.com", b"p/w"), handled=False),
        **{"tls_context" if scheme == "smtp+tls" else "ssl_context": tls},
    )
    server.start()
    for name, value in mail_settings(f"{scheme}://it%40example.com:p%2Fw@localhost:{port}").items():
        setattr(settings, name, value)
    settings.SENDS_MAIL = True
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "lexiscan.crt"))
    yield inbox
    server.stop()


@pytest.fixture
def admin(project):
    return as_(with_password(project, "admin-1", Role.ADMIN))


@pytest.mark.filterwarnings("ignore:Requiring AUTH while not requiring TLS")
@pytest.mark.parametrize("inbox", ["smtp+tls", "smtp+ssl"], indirect=True)
def test_an_invitation_and_a_reminder_arrive_and_open_the_account(admin, inbox):
    assert admin.post(MEMBERS, {"username": "o'neil@example.com"}).json()["mailed"]
    assert accept(link_in(inbox[0][1]))
    Client().post("/password/forgotten/", {"username": "O’Neil@example.com"})
    assert [to for to, _ in inbox] == [["o'neil@example.com"]] * 2
    assert accept(link_in(inbox[1][1]), "another long password")


@pytest.mark.parametrize("opened", ["mailed", "shown"])
def test_only_the_mailed_copy_of_a_link_shows_that_no_admin_chose_the_password(admin, inbox, opened):
    shown = admin.post(MEMBERS, {"username": "new@example.com"}).json()["welcome_url"]
    browser = accept(link_in(inbox[0][1]) if opened == "mailed" else f"{shown}?mail={'0' * 32}")
    elsewhere = as_(with_password(project_create(name="Other"), "admin-2", Role.ADMIN))
    elsewhere.post("/api/v1/projects/other/members/", {"username": "new@example.com"})
    if opened == "shown":
        assert browser.get("/api/v1/projects/other/").status_code == 404
        browser = accept(link_in(inbox[1][1]), "another long password")
    assert browser.get("/api/v1/projects/other/").status_code == 200


@pytest.mark.parametrize("fault", ["no such mailbox", "wrong password", "unknown certificate"])
def test_a_link_can_be_copied_when_it_cannot_be_mailed(admin, inbox, settings, monkeypatch, fault):
    if fault == "wrong password":
        settings.EMAIL_HOST_PASSWORD = "wrong"
    elif fault == "unknown certificate":
        monkeypatch.delenv("SSL_CERT_FILE")
    added = admin.post(MEMBERS, {"username": f"{'gone' if fault == 'no such mailbox' else 'new'}@example.com"}).json()
    assert (added["mailed"], inbox) == (False, [])
    assert accept(added["welcome_url"])
