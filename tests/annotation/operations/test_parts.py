"""`lexiscan check`, the logs and the package, with no server."""

import logging
import os
import re
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from django.core.management import get_commands, load_command_class
from django.db import IntegrityError, OperationalError, transaction
from hatchling.builders.wheel import WheelBuilder

from annotation.jobs import logs, outages
from annotation.models import Project
from annotation.operations import parts
from annotation.operations.parts import part_check
from lexiscan import cli
from lexiscan.site.log_format import Discreet
from tests.support.rigs import with_poison
from tests.support.server import Server, wait_for
from tests.support.tools import tool

REPOSITORY = Path(__file__).parents[3]
PACKAGES = ("annotation", "diligence", "lexiscan", "models", "training")


def findings(server, *options):
    done = server.run("check", *options, check=False)
    lines = [line.split(maxsplit=2) for line in done.stdout.replace("\n" + " " * 22, "").splitlines()]
    assert "Traceback" not in done.stderr
    return done.returncode, {part: (state, said) for state, part, said in lines}


def test_a_fresh_installation_passes(tmp_path):
    code, found = findings(Server(tmp_path / "home"))
    assert (code, found["models"][0], found["workers"][0]) == (0, "ok", "warning")
    assert "lexiscan serve" in found["workers"][1]


def test_each_missing_part_is_named_with_its_fix(tmp_path):
    server = Server(tmp_path / "home")
    with socket.socket() as closed:  # ours, and not listening
        closed.bind(("127.0.0.1", 0))
        nowhere = f"127.0.0.1:{closed.getsockname()[1]}"
        server.environment |= {
            "PATH": str(tmp_path),
            "AWS_MAX_ATTEMPTS": "1",
            "LEXISCAN_DATABASE_URL": f"postgres://lexiscan:hunter2@{nowhere}/lexiscan",
            "LEXISCAN_BROKER_URL": f"redis://:hunter2@{nowhere}",
            "LEXISCAN_STUDIO_URL": f"http://{nowhere}",
            "LEXISCAN_STUDIO_SECRET": "hunter2" * 5,
            "LEXISCAN_S3_URL": f"http://{nowhere}",
            **{f"LEXISCAN_S3_{name}": "hunter2" for name in ("ACCESS_KEY", "SECRET_KEY")},
            "LEXISCAN_S3_BUCKET": "contracts",
        }
        code, found = findings(server)
        refused = server.run("project", "list", check=False)
    missing = {part for part, (state, _) in found.items() if state == "missing"}
    assert (code, missing) == (1, {"tesseract", "database", "broker", "storage", "label-studio"})
    assert all("Fix: " in said for state, said in found.values() if state != "ok")
    assert (found["libreoffice"][0], "hunter2" in str(found)) == ("warning", False)
    assert refused.stderr.startswith("Error: The database cannot be opened")


def test_every_command_that_a_message_advises_exists():
    sources = [
        path for package in PACKAGES for kind in ("py", "html") for path in (REPOSITORY / package).rglob(f"*.{kind}")
    ]
    advised = {
        found for path in sources for found in re.findall(r"`lexiscan ([a-z]+)(?: ([a-z][a-z-]+))?", path.read_text())
    }
    assert ("service", "label-studio") in advised
    for name, word in advised - {("help", "")}:
        parser = load_command_class(get_commands()[name], name).create_parser("lexiscan", name)
        choices = [action.choices for action in parser._get_positional_actions()][:1]
        assert not (word and any(choices)) or word in choices[0], (name, word)


def test_a_card_that_torch_lists_but_cannot_use_fails_the_check(tmp_path, settings, monkeypatch):
    (tmp_path / "torch.py").write_text(
        "class cuda:\n    is_available = lambda: True\n    get_device_name = lambda: 'Tesla P100'\n"
        "def ones(*_, **__):\n    raise RuntimeError('no kernel image is available')\n"
    )
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), str(REPOSITORY)]))
    settings.DEVICE = "cuda"
    assert part_check("gpu")[:2] == ("missing", "PyTorch sees Tesla P100, but cannot compute on it.")
    settings.DEVICE = "cpu"
    assert part_check("gpu").state == "ok"


def test_an_encoder_that_is_not_fetched_is_a_warning(settings):
    settings.ENCODER = "some/encoder"
    assert (part_check("encoder").state, "`lexiscan encoder`" in part_check("encoder").fix) == ("warning", True)


@pytest.fixture(scope="module")
def used(tmp_path_factory):
    """A home with one project."""
    server = Server(tmp_path_factory.mktemp("used") / "home")
    server.run("project", "create", "Geschäfte 合同")
    return server


def test_output_is_utf_8_whatever_the_locale(used, monkeypatch):
    monkeypatch.setitem(used.environment, "PYTHONIOENCODING", "ascii")
    assert "geschäfte-合同" in used.run("project", "list").stdout


def test_a_worker_whose_processes_are_spawned_as_on_macos_reports_its_own_queue(used, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import billiard\nbilliard.context._default_context._default_context = billiard.get_context('spawn')"
    )
    environment = used.environment | {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(REPOSITORY)])}

    def heartbeats():
        assert worker.poll() is None
        with closing(sqlite3.connect(used.home / "database" / "lexiscan.sqlite3")) as database:
            return database.execute("SELECT queues FROM annotation_heartbeat").fetchall()

    command = [sys.executable, "-m", "lexiscan", "worker", "--queue", "scan"]
    with subprocess.Popen(command, env=environment, start_new_session=True) as worker:
        try:
            assert set(wait_for(heartbeats, "a heartbeat")) == {('["scan"]',)}
        finally:
            os.killpg(worker.pid, signal.SIGKILL)


def test_a_read_only_home_is_named_and_can_still_be_backed_up(used, tmp_path):
    server = Server(shutil.copytree(used.home, tmp_path / "home"))
    if os.geteuid() == 0:  # so that root, too, must keep to the files' modes
        server.confinement = [tool("setpriv"), "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    subprocess.run(["chmod", "-R", "a-w", server.home], check=True)
    try:
        code, found = findings(server, "--only=database", "--only=disk", "--only=storage", "--only=broker")
        refusals = [server.run(*words, check=False).stderr for words in (["project", "create", "B"], ["worker"])]
        server.run("backup", tmp_path / "backup.zip")
    finally:
        subprocess.run(["chmod", "-R", "u+w", server.home], check=True)
    assert (code, found["database"][0], "cannot be written" in found["disk"][1]) == (1, "ok", True)
    assert [("home folder cannot be written" in said, "Traceback" in said) for said in refusals] == [(True, False)] * 2
    with zipfile.ZipFile(tmp_path / "backup.zip") as backup:
        assert any(b"Gesch" in backup.read(name) for name in backup.namelist())


def test_a_full_disk_does_not_pass_for_a_damaged_database(monkeypatch):
    def fail():
        error = sqlite3.OperationalError("disk I/O error")
        error.sqlite_errorcode = sqlite3.SQLITE_IOERR_SHMSIZE
        raise OperationalError from error

    monkeypatch.setattr(parts, "database_connect", fail)
    monkeypatch.setattr(outages, "FULL_BELOW_BYTES", float("inf"))
    assert part_check("database") == ("missing", "The disk is full.", parts.DISK_FIXES["The disk is full."])


def test_a_missing_language_is_named(tmp_path):
    server = Server(tmp_path / "home")
    server.environment["LEXISCAN_OCR_LANGUAGES"] = "eng+tlh"
    assert "tesseract-ocr-tlh" in findings(server, "--only", "tesseract")[1]["tesseract"][1]


def test_the_ingest_command_outlives_a_file_that_crashes_its_reader(tmp_path):
    server, folder = Server(tmp_path / "home"), tmp_path / "room"
    server.environment |= with_poison(server.environment)
    folder.mkdir()
    for name, text in {"a": "The first deal.", "b": "POISON", "c": "The last deal."}.items():
        (folder / f"{name}.txt").write_text(text)
    server.run("project", "create", "Deals")
    done = server.run("ingest", "deals", folder, check=False)
    assert [line.split()[0] for line in done.stdout.splitlines()] == ["read", "failed", "read"]
    assert (done.returncode, "b.txt: The worker stopped" in done.stderr) == (1, True)


def test_a_reader_that_hangs_is_ended():
    hang = "from annotation.documents.stalls import *\nwith exit_on_stall(): sum(range(10**12))"
    script = f"from lexiscan.reading.settings import Limit\nLimit.value = 0.05\n{hang}"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=300, check=False)
    assert (done.returncode, done.stderr.startswith("Timeout")) == (1, True)


def test_a_log_names_the_place_and_type_of_an_error_but_not_its_words(project):
    secret = "the " + "zanzibar deal"
    try:
        try:
            with transaction.atomic():
                Project.objects.create(name=secret, slug=project.slug)
        except IntegrityError as error:
            raise KeyError(secret) from error
    except KeyError as error:
        caught = (KeyError, error, error.__traceback__)

    def line(name, message, *arguments, details=False):
        record = logging.LogRecord(name, logging.ERROR, "file.py", 7, message, arguments, caught)
        return Discreet(["annotation"], details).format(record)

    ours, theirs = line("annotation.jobs", "job %d: %r", 3, caught[1]), line("library", f"cannot parse {secret}")
    assert secret not in ours + theirs
    assert all(words in ours for words in ("job 3: 'KeyError'", "IntegrityError", "test_parts.py"))
    assert "file.py, line 7" in theirs
    assert secret in line("library", "failed", details=True)


def test_a_long_log_is_cut_while_its_writer_keeps_it_open(settings, tmp_path, monkeypatch):
    settings.HOME = tmp_path
    monkeypatch.setattr(logs, "MOST_BYTES", 4)
    (tmp_path / "logs").mkdir()
    with (tmp_path / "logs" / "site.log").open("ab", buffering=0) as writer:
        writer.write(b"0123456789")
        logs.logs_trim()
        writer.write(b"new")
    assert [(tmp_path / "logs" / name).read_text() for name in ("site.log.1", "site.log")] == ["6789", "new"]


def test_help_lists_every_command_and_loads_no_library():
    assert set(cli.COMMANDS) == {name for name, app in get_commands().items() if app in PACKAGES}
    script = "import sys; from lexiscan.cli import run; run(['--help']); sys.exit('django' in sys.modules)"
    assert "extract" in subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.decode()


def test_the_wheel_holds_every_file_of_the_packages(tmp_path):
    build = WheelBuilder(str(REPOSITORY))
    with zipfile.ZipFile(next(build.build(directory=str(tmp_path), versions=["standard"]))) as wheel:
        packed = set(wheel.namelist())
    files = [path for package in PACKAGES for path in (REPOSITORY / package).rglob("*") if path.is_file()]
    assert {path.relative_to(REPOSITORY).as_posix() for path in files if "__pycache__" not in path.parts} <= packed
