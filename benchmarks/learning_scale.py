"""From a batch's last label to a re-ranked queue, in large pools. Give it a new LEXISCAN_HOME.

    python -m benchmarks.learning_scale DATA_DIR [--labels 500] [--sentences N]...

The pool is nda/train, copied with SQL until it is large enough. Each copy gets fingerprints of its own, so that none
is skipped as boilerplate. A new process then runs the training and sampling jobs, imports included.
"""

import argparse
import os
import resource
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.learning import fill_projects
from lexiscan.cli import run

COPY_SENTENCES = """
    INSERT INTO annotation_sentence (project_id, text_id, "index", start, content, fingerprint, split, hints, priority)
    SELECT project_id, %s, "index", start, content, fingerprint / 2 + %s, split, hints, priority
    FROM annotation_sentence WHERE text_id = %s
"""


def run_job(project, kind: str, **options) -> float:
    from annotation.jobs.runner import job_run_here
    from annotation.jobs.services import job_enqueue

    began = time.perf_counter()
    job = job_run_here(job_enqueue(project, kind, options=options, send=False))
    assert job.state == "done", job.message
    return time.perf_counter() - began


def label_batches(project, count: int) -> None:
    """The known values of the sentences that the product chooses become people's labels, and the rest are dropped."""
    from annotation.labelling.queue.waiting import unopened
    from annotation.models import Origin

    while project.annotations.filter(origin=Origin.PERSON).count() < count:
        run_job(project, "sample")
        project.annotations.filter(sentence__in=unopened(project).values("sentence")).update(origin=Origin.PERSON)
    project.annotations.filter(origin=Origin.WEAK).delete()


def grow(project, originals: list[int], sentences: int) -> None:
    from django.db import connection, transaction

    from annotation.labelling.queue.entities import pool

    missing = sentences - pool(project).count()
    while missing > 0:
        with transaction.atomic(), connection.cursor() as cursor:
            for document in project.documents.filter(pk__in=originals).select_related("text"):
                text, source = document.text, document.text_id
                document.pk, document.text, document.sha256 = None, None, os.urandom(32).hex()
                document.save()
                text.pk, text.document, text.layout = None, document, {}
                text.save()
                project.documents.filter(pk=document.pk).update(text=text)
                cursor.execute(COPY_SENTENCES, [text.pk, text.pk, source])
                if (missing := missing - cursor.rowcount) <= 0:
                    break


def measure() -> None:
    began = time.perf_counter()
    run(["project", "list"])
    from annotation.core.projects import project_named
    from annotation.labelling.queue.entities import pool
    from training.sampling.by_hand import pool_search

    project = project_named("train")
    training, training_cpu = run_job(project, "train", trigger="benchmark"), time.process_time()
    sampling = run_job(project, "sample")
    wall, cpu = time.perf_counter() - began, time.process_time()
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    pool_search(project, "no such wording")
    searched = time.process_time()
    pool(project).order_by("-priority").first()
    print(
        f"wall {wall:.1f} s (training {training:.1f}, sampling {sampling:.1f}); "
        f"CPU {cpu:.1f} s (to the end of training {training_cpu:.1f}); {memory:.0f} MB; load {os.getloadavg()[0]:.1f}; "
        f"CPU s for a fruitless search {searched - cpu:.2f}, for a stopgap task {time.process_time() - searched:.3f}; "
        f"pool {pool(project).count():,}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--labels", type=int, default=500)
    parser.add_argument("--sentences", type=int, action="append")
    options = parser.parse_args()
    fill_projects(options.data, ("train",))

    from annotation.core.projects import project_named
    from annotation.models import Split

    project = project_named("train")
    originals = list(project.documents.filter(family__split=Split.TRAINING).values_list("pk", flat=True))
    label_batches(project, options.labels)
    for sentences in options.sentences or [100_000, 1_000_000]:
        project.annotations.last().delete()  # or else training would find nothing new
        grow(project, originals, sentences)
        subprocess.run([sys.executable, "-c", f"from {__spec__.name} import measure; measure()"], check=True)


if __name__ == "__main__":
    main()
