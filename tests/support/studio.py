"""A Label Studio as a team would run it, and people who use it directly."""

import os
import re
import shutil
import signal
import subprocess

import httpx

from annotation.studio import embedded
from tests.support.server import PASSWORD, api_client, free_port, result_of, wait_for

OWNER = "owner@example.com"
LEGACY_TOKEN = "0123456789abcdef" * 2
# The paid editions' import is in the free one's source, behind a setting. A file in the data folder turns it on.
LAUNCHER = """
import os
from django.conf import settings
from django.core.signals import request_started
from label_studio.server import main

def choose_edition(environ, **_):
    paid = os.path.exists("paid") and environ["PATH_INFO"].endswith("/import")
    settings.VERSION_EDITION = "Enterprise" if paid else "Community"

request_started.connect(choose_edition)
main()
"""


class TeamStudio:
    """Started by Label Studio's own command, from the environment that LexiScan has installed."""

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.api = api_client(self.url, LEGACY_TOKEN)

    def start(self):
        embedded.studio_install(print)
        if not self.folder.exists():
            self.folder.mkdir()
            shutil.copy(embedded.environment_folder() / "empty.sqlite3", self.folder / "label_studio.sqlite3")
        settings = embedded.CONFIDENTIAL | {
            "BASE_DATA_DIR": str(self.folder),
            "USERNAME": OWNER,
            "PASSWORD": PASSWORD,
            "USER_TOKEN": LEGACY_TOKEN,
            "ENABLE_LEGACY_API_TOKEN": "true",
            "SSRF_PROTECTION_ENABLED": "false",  # so that its webhooks may reach the site on loopback
        }
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.folder)}
        environment |= {f"LABEL_STUDIO_{name}": value for name, value in settings.items()}
        command = [embedded.environment_folder() / "bin" / "python", "-P", "-c", LAUNCHER, "start", "--no-browser"]
        command += ["--internal-host", "127.0.0.1", "--port", str(self.port)]
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                command, env=environment, cwd=self.folder, stdout=log, stderr=log, start_new_session=True
            )
        wait_for(self.is_up, "the team's Label Studio", seconds=600)
        return self

    def is_up(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        try:
            return self.api.get("/api/projects/").is_success
        except httpx.TransportError:
            return False

    def kill(self):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def sign_up(self, email):
        invitation = re.search(r"/user/signup/\S+", self.api.get("/api/invite").json()["invite_url"])[0]
        return Colleague(self.url, invitation, email)


class Colleague:
    def __init__(self, url, form, email):
        self.http = httpx.Client(base_url=url, timeout=120, trust_env=False)
        self.http.get(form)
        fields = {"email": email, "password": PASSWORD, "csrfmiddlewaretoken": self.http.cookies["csrftoken"]}
        assert self.http.post(form, data=fields).is_redirect

    def call(self, method, path, body=None):
        response = self.http.request(method, f"/api/{path}", json=body).raise_for_status()
        return response.json() if response.content else None

    def next(self, project_id):
        response = self.http.get(f"/api/projects/{project_id}/next/")
        return None if response.status_code == 404 else response.raise_for_status().json()

    def submit(self, task_id, spans=(), **more):
        return self.call("POST", f"tasks/{task_id}/annotations/", {"result": result_of(spans), "lead_time": 4, **more})


def embedded_api(home):
    """The way behind the gateway, which only LexiScan itself takes."""
    port = int(re.search(r"\d+", (home / "studio" / "port.json").read_text())[0])
    return api_client(f"http://127.0.0.1:{port}", (home / "secrets" / "studio-token").read_text()[:40])


def copies_in(api, title):
    """The id and the tasks of the one project with this title."""
    (project,) = [
        p for p in api.get("/api/projects/", params={"page_size": 1000}).json()["results"] if p["title"] == title
    ]
    query = {"project": project["id"], "fields": "all", "page_size": 100_000}
    return project["id"], api.get("/api/tasks/", params=query).raise_for_status().json()["tasks"]
