"""Clears away what a deletion leaves outside the tables. Every step can be repeated."""

import logging
import math
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import partial
from pathlib import Path

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import Q
from django.utils import timezone

from annotation.documents.search import search_index_purge
from annotation.errors import RefusedError
from annotation.models import Document, Job, JobState, Project
from diligence.models.deletion import Deletion
from diligence.retention.studios import built_in_purge, own_purge
from lexiscan.site.storage import stored_names
from training.models import Snapshot

logger = logging.getLogger(__name__)

LOOK_AGAIN_AFTER = timedelta(minutes=5)
HOLD_FOR = timedelta(minutes=30)
SOONEST_RETRY, LATEST_RETRY = timedelta(seconds=5), timedelta(minutes=10)
# Far longer than it takes a job to get from storing a snapshot's file to storing its row.
SETTLED_AFTER = timedelta(minutes=2)
DOCUMENTS_AT_ONCE = 20
SECONDS_IN_A_REQUEST, SECONDS_IN_A_TICK = 3.0, 10.0
QUICKLY_REWRITTEN_BYTES = 200_000_000


def erase_nearby(deletion: Deletion) -> None:
    """Start erasing what a deletion left.

    As much as a request can wait for. The scheduler does the rest, and whatever fails here.
    """
    _attempt(partial(_erase_here, deletion, seconds=SECONDS_IN_A_REQUEST))


def deletions_poll() -> None:
    """Go on with the deletions that are due."""
    now = timezone.now()
    for deletion in Deletion.objects.filter(due_at__lte=now).order_by("due_at")[:20]:
        if Deletion.objects.filter(pk=deletion.pk, due_at=deletion.due_at).update(due_at=timezone.now() + HOLD_FOR):
            deletion.refresh_from_db()
            erase(deletion)


def erase(deletion: Deletion, *, unhurried: bool = False) -> None:
    """Erase what a deletion left outside the tables.

    One pass. It leaves `erased_at` set, or a `problem` and a time at which to try again.
    """
    second = deletion.erased_at is not None
    row = Deletion.objects.filter(pk=deletion.pk)
    if second and _older_jobs_at_work(deletion):
        row.update(due_at=timezone.now() + SETTLED_AFTER)
        return
    problem = _attempt(partial(_erase_here, deletion, seconds=math.inf if unhurried else SECONDS_IN_A_TICK))
    if not problem and deletion.whole_project and Project.with_deleted.filter(key=deletion.project_key).exists():
        row.update(due_at=timezone.now())
        return
    problem = problem or _attempt(partial(_database_rewrite, deletion, unhurried=unhurried or second))
    # Failing at one place must not leave the text at the others.
    problems = [problem, *(_attempt(partial(purge, deletion)) for purge in (own_purge, built_in_purge))]
    now = timezone.now()
    if any(problems):
        wait = min(max((now - deletion.created_at) / 4, SOONEST_RETRY), LATEST_RETRY)
        row.update(problem=" ".join(filter(None, problems)), due_at=now + wait)
    elif second:
        row.update(problem="", due_at=None, files=[], folders=[], cached=[], task_keys=[], studio_token="")
    else:
        row.update(problem="", erased_at=now, due_at=now + LOOK_AGAIN_AFTER)
    deletion.refresh_from_db()


def _attempt(step: Callable[[], None]) -> str:
    """Returns what went wrong, if anything did."""
    try:
        step()
    except RefusedError as error:
        return str(error)
    except Exception as error:
        logger.exception("A deletion will be tried again.")
        return f"An unexpected {type(error).__name__} stopped it; the log has the details."
    return ""


def _older_jobs_at_work(deletion: Deletion) -> bool:
    """They may have read the text before it was deleted."""
    at_work = Q(state=JobState.RUNNING) | Q(finished_at__gt=timezone.now() - SETTLED_AFTER)
    return Job.objects.filter(at_work, project__key=deletion.project_key, started_at__lt=deletion.created_at).exists()


def _erase_here(deletion: Deletion, *, seconds: float) -> None:
    """Of a large project, only as many rows as go in the time given."""
    until = time.monotonic() + seconds
    if deletion.whole_project:
        documents = Document.objects.filter(project__key=deletion.project_key)
        while batch := list(documents.values_list("pk", flat=True)[:DOCUMENTS_AT_ONCE]):
            if time.monotonic() > until:
                return
            with transaction.atomic():
                documents.filter(pk__in=batch).delete()
            time.sleep(0.1)  # SQLite's waiting writers look this often, and would otherwise never get their turn
        with transaction.atomic():
            Project.with_deleted.filter(key=deletion.project_key).delete()
    # The same contract may have been uploaded again since.
    in_use = set(Snapshot.objects.filter(project__key=deletion.project_key).values_list("file", flat=True))
    for name in {*deletion.files, *_settled_snapshots(deletion)} - in_use:
        default_storage.delete(name)
    for name in [name for folder in deletion.folders for name in stored_names(folder)]:
        default_storage.delete(name)
    for name in deletion.cached:
        with suppress(FileNotFoundError):
            shutil.rmtree(settings.HOME / "cache" / name)


def _settled_snapshots(deletion: Deletion) -> list[str]:
    """A job that was overtaken by the deletion, or was killed, leaves a file that no row names."""
    folder, settled = f"projects/{deletion.project_key}/snapshots", timezone.now() - SETTLED_AFTER
    names = stored_names(folder) if deletion.erased_at else []
    return [name for name in names if default_storage.get_modified_time(name) < settled]


def _database_rewrite(deletion: Deletion, *, unhurried: bool) -> None:
    """SQLite blanks deleted rows, but older copies of them linger in the gaps of its pages and in its log.

    Rewriting a large file keeps writers waiting, so one rewrite serves all the deletions before it, in a second pass.
    """
    if connection.vendor != "sqlite" or deletion.database_rewritten:
        return
    rewrite = unhurried or Path(connection.settings_dict["NAME"]).stat().st_size < QUICKLY_REWRITTEN_BYTES
    rows_gone = Deletion.objects.filter(Q(whole_project=False) | Q(project=None), database_rewritten=False)
    served = list(rows_gone.values_list("pk", flat=True)) if rewrite else []
    with connection.cursor() as cursor:
        if rewrite:
            search_index_purge()
            cursor.execute("VACUUM")
        if cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise RefusedError("The database is being read, so its log could not be emptied yet.")
    Deletion.objects.filter(pk__in=served).update(database_rewritten=True)
