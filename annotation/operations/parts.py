"""Looks at each part of an installation, and says how to mend the ones that are missing."""

import os
import secrets
import shutil
import subprocess
from collections.abc import Callable
from typing import Literal, NamedTuple

import httpx
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import DatabaseError, connection
from django.db.migrations.recorder import MigrationRecorder

from annotation.documents.search import search_index_is_missing
from annotation.errors import RefusedError
from annotation.job_registry import Queue
from annotation.jobs.outages import DISK_FULL, FULL_BELOW_BYTES, HOME_READ_ONLY, free_bytes, outage_behind
from annotation.jobs.queues import due_jobs
from annotation.jobs.watch import live_workers, scheduler_is_alive, workers_by_queue
from annotation.operations.gpu import FIX as GPU_FIX
from annotation.operations.gpu import gpu_name
from annotation.studio import embedded
from lexiscan.reading.settings import ocr_engine, ocr_languages
from lexiscan.site.database import database_connect, is_behind
from lexiscan.site.storage import storage_errors

LOW_BELOW_BYTES = 2_000_000_000
DISK_FIXES = {
    DISK_FULL: "Make room, or point LEXISCAN_HOME or TMPDIR at a larger disk. Waiting work then goes on by itself.",
    HOME_READ_ONLY: "Let this user write there, or point LEXISCAN_HOME elsewhere.",
}


class Diagnosis(NamedTuple):
    state: Literal["ok", "warning", "missing"]
    """With a warning, LexiScan works but for something optional or not yet started."""
    detail: str
    fix: str = ""


def _install(apt: str, dnf: str, brew: str) -> str:
    return f"Run `sudo apt-get install {apt}`, `sudo dnf install {dnf}` or `brew install {brew}`."


def _output(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()


def tesseract() -> Diagnosis:
    from lexiscan.reading.ocr.engine import SLOWER_ENGINE, SLOWER_ENGINE_FIX, engine_name

    if not (program := shutil.which("tesseract")):
        fix = _install("tesseract-ocr", "tesseract", "tesseract")
        return Diagnosis("missing", "Tesseract is missing, so scans cannot be read.", fix)
    wanted, installed = ocr_languages().split("+"), _output(program, "--list-langs").splitlines()[1:]
    if lacking := [language for language in wanted if language not in installed]:
        apt = " ".join(f"tesseract-ocr-{language.replace('_', '-')}" for language in lacking)
        fix = _install(apt, " ".join(f"tesseract-langpack-{language}" for language in lacking), "tesseract-lang")
        return Diagnosis("missing", f"Tesseract has no data for {', '.join(lacking)}, so scans cannot be read.", fix)
    if ocr_engine() == "auto" and engine_name() != "tesserocr":
        return Diagnosis("warning", SLOWER_ENGINE, SLOWER_ENGINE_FIX)
    return Diagnosis("ok", f"{program}, reading {', '.join(wanted)}")


def libreoffice() -> Diagnosis:
    from lexiscan.reading.formats.office import find_libreoffice

    if program := find_libreoffice():
        return Diagnosis("ok", program)
    fix = _install("libreoffice-writer", "libreoffice-writer", "--cask libreoffice")
    detail = "LibreOffice is missing, so DOC, RTF and ODT files cannot be read."
    return Diagnosis("warning", detail, f"{fix} If it is installed elsewhere, set LEXISCAN_LIBREOFFICE.")


def _disk_fault(error: Exception) -> Diagnosis | None:
    """A disk that takes nothing must not pass for a damaged file, which people would delete or restore."""
    outage = outage_behind(error)
    return Diagnosis("missing", outage, DISK_FIXES[outage]) if outage in DISK_FIXES else None


def database() -> Diagnosis:
    try:
        database_connect()
        if not MigrationRecorder(connection).has_table():
            return Diagnosis("ok", f"{connection.display_name}, empty; the first command makes its tables")
        if is_behind():
            return Diagnosis("warning", "Migrations are pending.", "Run `lexiscan migrate`, or any other command.")
        if search_index_is_missing():
            fix = "Have a database superuser run `CREATE EXTENSION pg_trgm` in it, then run `lexiscan migrate`."
            return Diagnosis("warning", "The database refused pg_trgm, so searching contracts is slow.", fix)
    except ImproperlyConfigured as error:
        said = " ".join(str(error).split())
        return _disk_fault(error) or Diagnosis("missing", said, "Start the database, or correct its setting.")
    except DatabaseError as error:
        return _disk_fault(error) or Diagnosis(
            "missing", f"The database cannot be read: {error}", "Use `lexiscan restore` if it is damaged."
        )
    return Diagnosis("ok", f"{connection.display_name}, with every migration")


def broker() -> Diagnosis:
    from lexiscan.site.celery import app

    try:
        with app.connection_for_write() as link:
            link.ensure_connection(max_retries=0).default_channel.queue_declare(Queue.QUICK.value)
    except Exception as error:
        fix = "Start Redis, or correct LEXISCAN_BROKER_URL."
        if not settings.REDIS_URL:
            if (room := disk()).state == "missing":
                return room
            fix = f"Stop LexiScan and delete {settings.BROKER_FILE}; it holds nothing that is needed."
        elif "certificate" in str(error):
            fix = "Use the name on Redis's certificate. For your own authority, add ?ssl_ca_certs=FILE to the address."
        return Diagnosis("missing", f"The broker cannot be used: {str(error).splitlines()[0]}", fix)
    return Diagnosis("ok", "Redis" if settings.REDIS_URL else "embedded")


def storage() -> Diagnosis:
    try:
        with storage_errors():
            name = default_storage.save(f"check-{secrets.token_hex(8)}", ContentFile(b"check"))
            with default_storage.open(name) as file:
                file.read()
            default_storage.delete(name)
    except OSError as error:
        fix = f"Make room in {settings.MEDIA_ROOT}, and let this user write there."
        if settings.S3_URL:
            fix = "Start the store, make the bucket, or correct the LEXISCAN_S3_ settings."
        return Diagnosis("missing", f"Files cannot be stored: {error}", fix)
    return Diagnosis("ok", str(settings.S3_URL or settings.MEDIA_ROOT))


def label_studio() -> Diagnosis:
    if not (url := embedded.studio_url()):
        if (embedded.environment_folder() / "empty.sqlite3").exists():
            return Diagnosis("warning", "Label Studio is installed but not running.", "Run `lexiscan serve`.")
        fix = "Run `lexiscan serve`, which installs it from PyPI the first time."
        return Diagnosis("warning", "Label Studio is not installed yet.", fix)
    token = {"Authorization": f"Token {embedded.studio_token()}"}
    fix = f"Read {settings.HOME / 'logs' / 'label-studio.log'}."
    if settings.STUDIO_URL:
        fix = "Run `lexiscan service label-studio` with the same LEXISCAN_STUDIO_URL and LEXISCAN_STUDIO_SECRET."
    try:
        answer = httpx.get(f"{url}/api/current-user/whoami", headers=token, timeout=20, trust_env=False)
    except httpx.TransportError:
        return Diagnosis("missing", f"Label Studio does not answer at {url}.", fix)
    if not answer.is_success:
        return Diagnosis("missing", f"Label Studio at {url} answers with error {answer.status_code}.", fix)
    return Diagnosis("ok", url)


def disk() -> Diagnosis:
    if not os.access(settings.HOME / "database", os.W_OK):
        return Diagnosis("missing", f"{settings.HOME} cannot be written.", DISK_FIXES[HOME_READ_ONLY])
    folder, free = min(free_bytes().items(), key=lambda pair: pair[1])
    if free < LOW_BELOW_BYTES:
        detail = f"Only {free // 10**6:,} MB are free in {folder}."
        return Diagnosis("missing" if free < FULL_BELOW_BYTES else "warning", detail, DISK_FIXES[DISK_FULL])
    return Diagnosis("ok", f"{free // 10**9:,} GB free")


def starter_models() -> Diagnosis:
    from models.clauses.model import load_clause_model
    from models.tagging.model import STARTER, ModelError, load_model

    try:
        return Diagnosis("ok", f"{load_model(STARTER).name} and {load_clause_model().name}")
    except ModelError as error:
        return Diagnosis("missing", str(error), "Install LexiScan again: they are part of its package.")


def encoder() -> Diagnosis:
    from models.encoders.store import encoder_folder

    if settings.ENCODER == "none":
        return Diagnosis("ok", "none, as LEXISCAN_ENCODER asks")
    if encoder_folder(settings.ENCODERS, settings.ENCODER).exists():
        return Diagnosis("ok", settings.ENCODER)
    detail = f"{settings.ENCODER} is not fetched yet. Without it, models learn less from the same labels."
    return Diagnosis("warning", detail, "Run `lexiscan encoder`. The first training tries that too.")


def _has_tables() -> bool:
    try:
        return MigrationRecorder(connection).has_table() and not is_behind()
    except (DatabaseError, ImproperlyConfigured):
        return False


def gpu() -> Diagnosis:
    if settings.DEVICE == "cpu":
        return Diagnosis("ok", "not used, since LEXISCAN_DEVICE is cpu")
    needed = settings.GPU_WORKER or settings.DEVICE == "cuda"
    if not (needed or shutil.which("nvidia-smi")):
        elsewhere = _has_tables() and any(heartbeat.gpu for heartbeat in live_workers())
        return Diagnosis("ok", "a worker has one" if elsewhere else "none; training uses the CPU")
    try:
        return Diagnosis("ok", gpu_name())
    except RefusedError as error:
        return Diagnosis("missing" if needed else "warning", str(error), GPU_FIX)


def workers() -> Diagnosis:
    has_tables = _has_tables()
    alive = workers_by_queue() if has_tables else {}
    unserved = [queue for queue in Queue if queue not in alive]
    if unserved:
        waiting = sum(due_jobs(queue).count() for queue in unserved) if has_tables else 0
        detail = f"No worker serves these queues: {', '.join(unserved)}. Jobs waiting in them: {waiting}."
        start = "lexiscan worker" + "".join(f" --queue {queue}" for queue in unserved if alive)
        fix = f"Run `{start}`." if alive or settings.REDIS_URL else "Run `lexiscan serve`."
        return Diagnosis("missing" if waiting else "warning", detail, fix)
    if not scheduler_is_alive():
        fix = "Run `lexiscan service scheduler`, or read its log."
        return Diagnosis("missing", "The scheduler does not tick, so nothing syncs or retrains by itself.", fix)
    return Diagnosis("ok", "every queue is served, and the scheduler runs")


PARTS: dict[str, Callable[[], Diagnosis]] = {
    "tesseract": tesseract,
    "libreoffice": libreoffice,
    "database": database,
    "broker": broker,
    "storage": storage,
    "label-studio": label_studio,
    "disk": disk,
    "models": starter_models,
    "encoder": encoder,
    "gpu": gpu,
    "workers": workers,
}


def part_check(name: str) -> Diagnosis:
    try:
        return PARTS[name]()
    except (OSError, ImproperlyConfigured) as error:
        return Diagnosis("missing", f"It cannot be checked: {error}", "Mend that, and check again.")
