"""The site behind nginx, with the configuration that docs/access.md gives."""

import re
import subprocess
import sys
from pathlib import Path
from ssl import create_default_context

import httpx
import pytest

from tests.support.browser import Person
from tests.support.server import PASSWORD, free_port, wait_for
from tests.support.tools import certificate_write, tool

DOCS = Path(__file__).parents[2] / "docs" / "access.md"
# Started by root, some builds of nginx would look for a group "nobody", which Debian lacks.
AROUND = """user root; daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}
http {{ access_log off; client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t;
scgi_temp_path t; {server} }}"""


class Proxied:
    """A second site on the server's home, which knows its public URL, and nginx in front of it."""

    def __init__(self, server, folder):
        port, self.site = free_port(), f"127.0.0.1:{free_port()}"
        self.url = f"https://localhost:{port}"
        self.environment = server.environment | {"LEXISCAN_PUBLIC_URL": self.url}
        certificate_write(folder)
        documented = re.search(r"```nginx\n(.*?)```", DOCS.read_text(), re.DOTALL)[1]
        for example, ours in (("127.0.0.1:8000", self.site), ("443", f"127.0.0.1:{port}"), ("/etc/ssl", str(folder))):
            documented = re.sub(rf"(?<=[ /]){re.escape(example)}\b", ours, documented)
        (folder / "nginx.conf").write_text(AROUND.format(server=documented))
        nginx = tool("nginx")
        gunicorn = [
            sys.executable,
            "-m",
            "gunicorn",
            "--threads",
            "8",
            "--no-control-socket",
            "--graceful-timeout",
            "1",
        ]
        self.processes = [
            subprocess.Popen([nginx, "-e", "stderr", "-p", folder, "-c", "nginx.conf"]),
            subprocess.Popen([*gunicorn, "--bind", self.site, "lexiscan.site.wsgi"], env=self.environment),
        ]
        trust = create_default_context(cafile=folder / "lexiscan.crt")
        self.http = httpx.Client(base_url=self.url, verify=trust, timeout=120, trust_env=False)

    def answers(self):
        assert all(process.poll() is None for process in self.processes)
        try:
            return self.http.get("/healthz").is_success
        except httpx.TransportError:
            return False


@pytest.fixture(scope="module")
def proxied(server, tmp_path_factory):
    running = Proxied(server, tmp_path_factory.mktemp("proxy"))
    try:
        wait_for(running.answers, "the proxy")
        yield running
    finally:
        for process in running.processes:
            process.terminate()
            process.wait(60)


class TrustingBrowser:
    def __init__(self, browser):
        self.new_context = lambda **options: browser.new_context(ignore_https_errors=True, **options)


def test_a_colleague_is_invited_and_labels_over_https(server, proxied, browser, tmp_path):
    hostile = "<img src=x onerror=alert(1)> $text {{ 7*7 }}"
    (tmp_path / "fee.txt").write_text(
        f"Fees of $500 are due {hostile} today.\n\nNotice {hostile} is due on 1 May 2024."
    )
    settings = {"guidelines": hostile, "retrain_after": 0, "audit_percent": 0}
    slug = server.project("Proxied <b>&amp;", [tmp_path / "fee.txt"], **settings)
    server.api.put(f"projects/{slug}/labels/PARTY/", json={"definition": f'"/>{hostile}'}).raise_for_status()
    invited = proxied.http.post(
        f"/api/v1/projects/{slug}/members/",
        json={"username": "proxied-1"},
        headers={"Authorization": server.api.headers["Authorization"]},
    )
    assert invited.json()["welcome_url"].startswith(f"{proxied.url}/welcome/")

    person, schemes = Person(TrustingBrowser(browser), proxied.url), set()
    person.page.on("request", lambda request: schemes.add(request.url.split(":")[0]))
    person.accept(invited.json()["welcome_url"], PASSWORD)
    text = person.start_labelling()["data"]["text"]
    assert hostile in text
    start = text.index("due")
    person.mark(start, start + 3, "Term")
    person.submit()
    (answer,) = server.everything(f"projects/{slug}/annotations/")
    assert [answer["start"] + start, answer["start"] + start + 3, "TERM"] in answer["spans"]
    assert person.page.locator("img[src=x]").count() == 0
    assert (person.script_errors, schemes - {"blob", "data"}) == ([], {"https"})
    assert person.hosts - {""} == {proxied.url.removeprefix("https://")}
    assert all(cookie["secure"] for cookie in person.page.context.cookies())


def test_plain_http_is_sent_to_the_public_url_and_the_deployment_check_is_clean(proxied):
    plain = httpx.get(f"http://{proxied.site}/login/", trust_env=False)
    assert plain.headers["Location"] == f"{proxied.url}/login/"
    assert "max-age" in proxied.http.get("/login/").headers["Strict-Transport-Security"]
    command = [sys.executable, "-m", "lexiscan", "check", "--deploy", "--fail-level", "WARNING"]
    checked = subprocess.run(command, env=proxied.environment, capture_output=True, text=True, check=False)
    assert checked.returncode == 0, checked.stdout + checked.stderr
