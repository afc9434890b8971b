"""The services of compose.yml as plain processes, each with its own folder.

Commands, variables and health checks are the file's own. Only what a container would give is translated: host names and
0.0.0.0 become loopback, each port a free one, and each volume a folder.
"""

import hmac
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support.server import PASSWORD, Server, api_client, free_port, wait_for, wait_for_end
from tests.support.tools import PATH, REPOSITORY, tool

SERVERS = ("database", "broker", "storage")
WORKERS = ("worker-quick", "worker-read", "worker-train", "worker-transformer")
PARTS = ("site", "label-studio", "scheduler", *WORKERS)
PORTS = ("8000", "8080", "5432", "6379", "8333", "8888", "9333", "9340")
# What the Dockerfile sets, and what a test may need from the machine.
HOME = "/var/lib/lexiscan"
INHERITED = ("LANG", "LEXISCAN_STUDIO_ENVIRONMENTS", "OMP_NUM_THREADS", "PYTHONPATH", "TESSDATA_PREFIX")
# The image holds Label Studio. Here its first start may have to install it, from wherever this machine gets packages.
FOR_DOWNLOADS = ("HF_", "SSL_CERT_", "UV_")
NOBODY = 65534


def compose_services(folder):
    """As Compose itself reads them, with the variables of `folder`/.env."""
    command = [tool("docker-compose"), "--file", REPOSITORY / "compose.yml", "--project-directory", folder]
    command += ["--profile", "gpu", "config", "--format", "json"]
    done = subprocess.run(command, env={"PATH": PATH, "HOME": str(folder)}, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.replace("$$", "$"))["services"]


class Stack(Server):
    """Has the calls of `Server`. A name such as `worker-read.2` is one more container of that service."""

    def __init__(self, **settings):
        # Not one of pytest's folders, which PostgreSQL's user may not enter.
        self.folder = Path(tempfile.mkdtemp(prefix="lexiscan-stack-"))
        self.folder.chmod(0o711)
        subprocess.run([REPOSITORY / "bin" / "secrets", self.folder / ".env"], check=True)
        with (self.folder / ".env").open("a") as file:
            file.writelines(f"{name}={value}\n" for name, value in settings.items())
        self.services = compose_services(self.folder)
        self.ports = {port: free_port() for port in PORTS}
        self.port = self.ports["8000"]
        self.url = f"http://127.0.0.1:{self.port}"
        self.processes = {}
        self.has_admin = False
        self.admin_password = PASSWORD
        self.environment = self.environment_of("site.commands")

    def service(self, name):
        return self.services[name.partition(".")[0]]

    def disk_of(self, name):
        (self.folder / name / "tmp").mkdir(parents=True, exist_ok=True)
        return self.folder / name

    def volumes_of(self, name):
        return [volume["target"] for volume in self.service(name).get("volumes", [])] + ["/tmp"]

    def log_of(self, name):
        return self.folder / f"{name}.log"

    def translated(self, name, word):
        word = re.sub(rf"(?<=[/@])({'|'.join(self.services)})(?=:\d)|\b0\.0\.0\.0\b", "127.0.0.1", word)
        word = re.sub(rf"\b({'|'.join(PORTS)})\b", lambda port: str(self.ports[port[0]]), word)
        volumes = "|".join([HOME, *self.volumes_of(name)])
        return re.sub(rf"(?<![\w/])({volumes})\b", lambda path: f"{self.disk_of(name)}{path[0]}", word)

    def environment_of(self, name):
        own = self.service(name)["environment"] | {"LEXISCAN_HOME": HOME, "TMPDIR": "/tmp"}
        inherited = {
            key: value for key, value in os.environ.items() if key in INHERITED or key.startswith(FOR_DOWNLOADS)
        }
        inherited["LEXISCAN_ENCODER"] = "none"  # nothing is downloaded
        translated = {key: self.translated(name, value) for key, value in own.items()}
        return inherited | {"PATH": PATH, "HOME": os.environ["HOME"]} | translated

    def command_of(self, name):
        service = self.service(name)
        return [self.translated(name, word) for word in (service.get("entrypoint") or []) + service["command"]]

    def launch(self, name):
        """Start a service, without waiting for it."""
        for volume in self.volumes_of(name):
            Path(self.translated(name, volume)).mkdir(parents=True, exist_ok=True)
        Path(self.disk_of(name), HOME.lstrip("/"), "pulse").unlink(missing_ok=True)
        how = {"env": self.environment_of(name), "cwd": self.disk_of(name), "start_new_session": True}
        tool({"broker": "redis-server"}.get(name) or self.command_of(name)[0])
        disguise = []
        if name == "database":
            if os.geteuid() == 0:  # PostgreSQL refuses to run as root
                if all(folder.stat().st_mode & 0o001 for folder in Path(tool("initdb")).resolve().parents):
                    how |= {"user": NOBODY, "group": NOBODY}
                else:  # the checkout's own copy lies where only root may go, so root goes by another number
                    disguise = [tool("unshare"), f"--map-user={NOBODY}", f"--map-group={NOBODY}"]
            self._enter_as_the_postgres_image_does(disguise, how)
        with self.log_of(name).open("a") as log:
            self.processes[name] = subprocess.Popen([*disguise, *self.command_of(name)], stdout=log, stderr=log, **how)

    def _enter_as_the_postgres_image_does(self, disguise, how):
        variables = how["env"]
        cluster, user = Path(variables["PGDATA"]), variables["POSTGRES_USER"]
        if cluster.exists():
            return
        if "user" in how:
            os.chown(cluster.parent, NOBODY, NOBODY)
        initdb = f'initdb --no-sync -E UTF8 --locale C -A scram-sha-256 -U {user} --pwfile <(echo "$POSTGRES_PASSWORD")'
        create = f"postgres --single -F postgres <<< 'CREATE DATABASE {user}'"
        subprocess.run([*disguise, "bash", "-c", f"{initdb} && {create}"], check=True, capture_output=True, **how)
        with (cluster / "postgresql.conf").open("a") as file:
            file.write("unix_socket_directories = ''\nfsync = off\n")

    def is_healthy(self, name):
        assert self.processes[name].poll() is None, self.log_of(name).read_text()[-3000:]
        check = [self.translated(name, word) for word in self.service(name)["healthcheck"]["test"][1:]]
        return subprocess.run(check, env=self.environment_of(name), capture_output=True, check=False).returncode == 0

    def up(self, *names):
        """Start those that are not running, and wait until their health checks pass."""
        for name in names:
            if name not in self.processes:
                self.launch(name)
        for name in names:
            wait_for(lambda name=name: self.is_healthy(name), f"{name} to be healthy", seconds=900)
        return self

    def down(self, name, number=signal.SIGKILL):
        """End a service with all its processes, as the end of a container does. Its folder stays."""
        process, family = self.processes.pop(name), []
        with suppress(psutil.NoSuchProcess):
            family = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(number)
        process.wait(120)
        for child in family:
            with suppress(psutil.NoSuchProcess):
                child.kill()
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        wait_for_end(family)

    def restart(self, name, number=signal.SIGKILL):
        self.down(name, number)
        return self.up(name)

    def start(self, *parts):
        """Start the servers and these parts (by default all), with an admin."""
        self.up(*SERVERS).up("site", "label-studio").up(*(parts or PARTS))
        if not self.has_admin:
            self.environment["DJANGO_SUPERUSER_PASSWORD"] = PASSWORD
            self.run("createsuperuser", "--noinput", "--username", "admin", "--email", "")
            self.has_admin = True
        return self.connect()

    def stop(self):
        for name in reversed(list(self.processes)):
            self.down(name, signal.SIGQUIT if name == "database" else signal.SIGKILL)
        for port in (port + more for port in self.ports.values() for more in (0, 10_000)):
            for leftover in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
                leftover.unlink()
        shutil.rmtree(self.folder)

    def studio_api(self):
        token = hmac.new(self.environment["LEXISCAN_STUDIO_SECRET"].encode(), b"studio-token", "sha256").hexdigest()
        return api_client(self.environment["LEXISCAN_STUDIO_URL"], token[:40])

    def descendants(self):
        own = [psutil.Process(process.pid) for process in self.processes.values()]
        return own + [child for process in own for child in process.children(recursive=True)]
