"""`lexiscan check`, the logs and the package, with no server."""

import logging
import socket
import subprocess
import sys
import zipfile
from pathlib import Path

from django.core.management import get_commands
from django.db import IntegrityError, transaction
from hatchling.builders.wheel import WheelBuilder

from annotation.jobs import logs
from annotation.models import Project
from lexiscan import cli
from lexiscan.site.log_format import Discreet
from tests.support.rigs import with_poison
from tests.support.server import Server

REPOSITORY = Path(__file__).parents[3]
PACKAGES = ("annotation", "lexiscan", "models", "training")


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
