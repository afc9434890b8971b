"""Keeps a small home and a backup made by this release, which every later one must open.

    python -m tests.releases.keep

They go to tests/releases/VERSION/. Their contracts are the demo's, and their keys open nothing else.
"""

import json
import os
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import django
import pymupdf

from tests.support.server import PASSWORD

SENTENCE = "This Agreement is made on 4 March 2024 between Acme Tools LLC and Brill Stock Inc."


def fill(scratch):
    """Returns an API token."""
    from annotation.accounts.tokens import token_create
    from annotation.demo.services import CONTRACTS as DEMO
    from annotation.demo.services import contract_pdf
    from annotation.exchange.known_values import register_import
    from annotation.jobs.runner import job_run_here
    from annotation.labelling.assignment import task_next
    from annotation.models import OwnStudio, Task
    from annotation.projects.services import label_add, project_create
    from lexiscan.rules import find_spans
    from tests.models.transformer.tiny import tiny_encoder
    from tests.support.projects import answer, ingest, person, run_job
    from tests.support.server import result_of
    from training.clauses.search import clauses_request
    from training.registry.services import model_promote
    from training.runs.triggers import training_request

    project = project_create(name="Demo", use_starter=False, retrain_after=0)
    with pymupdf.open(stream=contract_pdf((DEMO / "loan.txt").read_text("utf-8"))) as pdf:
        pdf.subset_fonts()
        ingest(project, pdf.tobytes(garbage=4, deflate=True), "loan.pdf")
    for name in ("mutual-nda.txt", "supply.txt"):
        ingest(project, (DEMO / name).read_bytes(), name)
    annotator = person(project, "annotator-1")
    annotator.set_password(PASSWORD)
    annotator.save()
    for _ in range(25):
        task = task_next(project, annotator)
        answer(task, find_spans(task.sentence.content))
    Task.objects.filter(pk=task_next(project, annotator).pk).update(draft={"result": result_of([(0, 1, "PARTY")])})
    label_add(project, name="Principal", type="money", single=True, definition="The sum that is lent.")
    (scratch / "register.csv").write_text('file,principal,deal\nloan.pdf,"GBP 1,750,000",Heron\n')
    register_import(project, scratch / "register.csv")
    base = str(tiny_encoder(scratch / "tiny-encoder"))
    job_run_here(training_request(project, trigger="command", base=base, preset="tiny", send=False))
    run_job(project, "records")
    job_run_here(clauses_request(project, send=False))
    model_promote(project.versions.get())
    OwnStudio.objects.create(project=project_create(name="Elsewhere"), url="http://localhost", token="made up")
    return token_create(annotator, name="tests")[1]


def facts(token):
    """What the installation holds, read through the code of the release that is running."""
    from django.contrib.auth.models import User

    from annotation.accounts.tokens import token_use
    from annotation.documents.reading import document_restore
    from annotation.documents.search import holding
    from annotation.models import KnownValue, OwnStudio, Project
    from diligence.records.services import found_record, record_of
    from models.tagging.interface import TaggerInput
    from models.tagging.model import load_model
    from training.registry.services import promoted_version
    from training.registry.storage import version_folder
    from training.runs.entities import snapshot_examples

    project = Project.objects.get(slug="demo")
    documents, model = list(project.documents.all()), promoted_version(project)
    tagger = load_model(version_folder(model))
    return {
        "token": token,
        "token_of": token_use(token).user.username,
        "password_works": User.objects.get(username="annotator-1").check_password(PASSWORD),
        "stored_secret": OwnStudio.objects.get().token,
        "originals": [len(document.read_original()) for document in documents],
        "first_boxes": [document_restore(document).boxes(0, 4) for document in documents],
        "stored_records": [found_record(document).model for document in documents],
        "parties": [[party.name for party in record_of(document).parties] for document in documents],
        "found_by_search": [document.name for document in project.documents.filter(holding("Wrenmoor"))],
        "clauses": [[clause.topic.name, clause.start, clause.relevant] for clause in project.clauses.order_by("pk")],
        "answers": [[answer.given_by, answer.spans] for answer in project.annotations.all()],
        "drafts": [task.draft for task in project.tasks.exclude(draft=None)],
        "examples": len(snapshot_examples(model.run.snapshot)),
        "model": tagger.name,
        "tagged": [list(span[:3]) for span in tagger.predict([TaggerInput(SENTENCE)])[0].spans],
        "fields": [[label.name, label.type, label.single] for label in project.entity_labels() if label.is_own],
        "known_values": [[known.label, known.right] for known in KnownValue.objects.order_by("pk")],
        "deals": [document.deal for document in documents],
    }


def keep(home, scratch):
    from django.db import connection

    from diligence.retention.backup.making import backup_make

    folder = Path(__file__).with_name(version("lexiscan"))
    folder.mkdir()  # what a release kept is never made again
    (folder / "facts.json").write_text(json.dumps(facts(fill(scratch))) + "\n")
    backup_make(folder / "backup.zip")
    connection.cursor().execute("VACUUM")
    connection.close()
    with ZipFile(folder / "home.zip", "w", ZIP_DEFLATED, compresslevel=9) as archive:
        for path in sorted(home.rglob("*")):
            if path.is_file() and not path.is_relative_to(home / "cache") and not path.name.endswith(".lock"):
                archive.write(path, path.relative_to(home))
    print(folder, file=sys.stderr)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as scratch:
        for name in [name for name in os.environ if name.startswith("LEXISCAN_")]:
            del os.environ[name]
        os.environ |= {
            "LEXISCAN_HOME": home,
            "LEXISCAN_ENCODERS": scratch,
            "DJANGO_SETTINGS_MODULE": "lexiscan.site.settings",
        }
        django.setup()
        from lexiscan.site.database import migrate_if_behind

        migrate_if_behind()
        keep(Path(home).resolve(), Path(scratch))
