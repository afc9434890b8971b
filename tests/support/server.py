"""A real `lexiscan serve`, and people and programs that use it over HTTP."""

import os
import re
import secrets
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

import httpx
import psutil

PASSWORD = "a password for the tests"
_claims = []


def wait_for(condition, what, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(0.2)
    return result


def free_port():
    """One that stays free until a server takes it, as does the one 10,000 above, which SeaweedFS takes too.

    Both lie below the ports that the system gives to outgoing connections. Holding the same number for UDP keeps
    other test processes away.
    """
    while True:
        port, claim = 10_000 + secrets.randbelow(10_000), socket.socket(type=socket.SOCK_DGRAM)
        try:
            claim.bind(("127.0.0.1", port))
            for number in (port, port + 10_000):
                socket.create_server(("127.0.0.1", number)).close()
        except OSError:
            claim.close()
        else:
            _claims.append(claim)
            return port


def is_alive(process):
    """A process whose first thread has ended looks dead while its other threads still hold its sockets."""
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    return False


def wait_for_end(processes):
    wait_for(lambda: not any(map(is_alive, processes)), "the processes to end")


def api_client(url, token):
    return httpx.Client(base_url=url, headers={"Authorization": f"Token {token}"}, timeout=300, trust_env=False)


class Server:
    launcher = ()
    """What to put before `serve`."""
    confinement = ()
    """What to put before any other command."""

    def __init__(self, home):
        self.home = home
        self.environment = os.environ | {"LEXISCAN_HOME": str(home)}
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = home.parent / f"{home.name}-serve.log"
        self.admin_password = None

    def start(self, *options):
        with self.log.open("w") as log:
            command = [*self.launcher, sys.executable, "-m", "lexiscan", "serve", "--port", str(self.port), *options]
            self.process = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)

        def ready():
            assert self.process.poll() is None, self.log.read_text()
            return "LexiScan is ready" in self.log.read_text()

        wait_for(ready, "the server", seconds=900)
        if shown := re.search(r"with the password (\S+)", self.log.read_text()):
            self.admin_password = shown[1]
        return self.connect()

    def connect(self):
        self.api = api_client(f"{self.url}/api/v1/", self.run("token", "admin").stdout.strip())
        return self

    def stop(self, number=signal.SIGINT):
        self.process.send_signal(number)
        return self.process.wait(60)

    def run(self, *arguments, check=True):
        command = [*self.confinement, sys.executable, "-m", "lexiscan", *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True, check=False)
        assert not check or done.returncode == 0, done.stderr
        return done

    def studio_api(self):
        """The way behind the gateway, which only LexiScan itself takes."""
        port = re.search(r"\d+", (self.home / "studio" / "port.json").read_text())[0]
        return api_client(f"http://127.0.0.1:{port}", (self.home / "secrets" / "studio-token").read_text()[:40])

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def kill(self, words):
        """kill -9 every process whose command line holds these words.

        It waits for their end, since a dying server still takes a request on an open connection, and then resets it.
        """
        killed = []
        for process in self.descendants():
            with suppress(psutil.NoSuchProcess):
                if words in " ".join(process.cmdline()):
                    process.kill()
                    killed.append(process)
        wait_for_end(killed)
        return len(killed)

    def get(self, path):
        return self.api.get(path).raise_for_status().json()

    def post(self, path, **request):
        return self.api.post(path, **request).raise_for_status().json()

    def everything(self, path):
        page = self.get(path)
        return page["results"] + (self.everything(page["next"]) if page["next"] else [])

    def finished(self, project, job, seconds=300):
        def ended():
            now = self.get(f"projects/{project}/jobs/{job}/")
            return now if now["finished_at"] else None

        return wait_for(ended, f"job {job}", seconds)

    def project(self, name, files, **settings):
        """Create a project and wait until its files are read and its first batch is chosen."""
        slug = self.post("projects/", json={"name": name, **settings})["slug"]
        uploads = [("file", (path.name, path.read_bytes())) for path in files]
        for intake in self.post(f"projects/{slug}/documents/", files=uploads)["files"]:
            self.finished(slug, intake["job"])
        self.finished(slug, self.post(f"projects/{slug}/sample/")["id"])
        return slug

    def annotator(self, project, username):
        link = self.post(f"projects/{project}/members/", json={"username": username})["welcome_url"]
        return Annotator(self.url, project, link)


class Annotator:
    """Makes the calls that Label Studio's editor makes, through the gateway."""

    def __init__(self, url, project, welcome_link):
        self.http = httpx.Client(base_url=url, headers={"Origin": url}, timeout=120, trust_env=False)
        form = self.http.get(welcome_link, follow_redirects=True)
        fields = {"new_password1": PASSWORD, "new_password2": PASSWORD}
        self.http.post(str(form.url), data=fields | {"csrfmiddlewaretoken": self.http.cookies["lexiscan_csrf"]})
        self.project_id = int(re.search(r"/studio/projects/(\d+)/", self.http.get(f"/projects/{project}/").text)[1])
        self.http.get(f"/studio/projects/{self.project_id}/data?labeling=1").raise_for_status()

    def call(self, method, path, body=None, **query):
        params = {"project": self.project_id, **query}
        return self.http.request(method, f"/studio/api/{path}", json=body, params=params)

    def next(self, **query):
        response = self.call("POST", "dm/actions", {}, id="next_task", **query)
        return None if response.status_code == 404 else response.raise_for_status().json()

    def submit(self, task, spans=(), **more):
        body = {"result": result_of(spans), "lead_time": 4.0, **more}
        return self.call("POST", f"tasks/{task['id']}/annotations", body).raise_for_status().json()


def result_of(spans):
    values = [{"start": start, "end": end, "labels": [label]} for start, end, label, *_ in spans]
    return [{"from_name": "label", "to_name": "text", "type": "labels", "value": value} for value in values]
