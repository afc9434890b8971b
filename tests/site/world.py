"""A project with one of everything that an address can name, and the table of routes."""

import re
from dataclasses import dataclass
from pathlib import Path

from annotation.accounts.tokens import token_create
from annotation.demo.services import contract_pdf
from annotation.jobs.services import job_enqueue
from annotation.labelling.assignment import task_next
from annotation.members.services import member_add
from annotation.models import Purpose, Role
from annotation.projects.services import label_add
from diligence.models.contracts import Contract
from diligence.models.deletion import Deletion
from diligence.review.clauses import clause_add
from models.tagging.model import STARTER
from tests.support.projects import answer, ingest, person
from training.registry.storage import archive_store
from training.runs.entities import snapshot_take
from training.topics.services import topic_add

SECRET = "Quillhaven"
CONTRACT = f"""This lease is made on 1 May 2024 between {SECRET} Holdings Ltd and {SECRET} Storage Inc.

{SECRET} Storage Inc. shall pay $500 a month.

{SECRET} Holdings Ltd may not assign this lease without consent.

This lease with {SECRET} is governed by the laws of Ontario."""


@dataclass(frozen=True)
class Route:
    address: str
    needs: dict[str, str]
    """The least standing for each method."""


def table():
    for line in Path(__file__).with_name("routes.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            address, *words = line.split()
            address = re.sub("^P", "/projects/{slug}", re.sub("^A", "/api/v1/projects/{slug}", address))
            yield Route(address, dict(zip(words[::2], words[1::2], strict=True)))


def furnish(project, *, name="lease", text=CONTRACT, topic="Storage"):
    """Returns the values for the table's placeholders. The annotator `holder` has the task and the token."""
    document = ingest(project, contract_pdf(f"Lease\n\n{text}"), f"{name}.pdf")
    holder = person(project, "holder")
    answer(task_next(project, holder), [(0, 4, "PARTY")])
    task = task_next(project, holder)
    skip = answer(task, skipped=True)
    unasked = project.sentences.filter(tasks=None).earliest("pk")
    run = project.runs.create(snapshot=snapshot_take(project), architecture="bilstm-crf", trigger="api")
    version = project.versions.create(run=run, number=1, archive=archive_store(project, STARTER))
    label = label_add(project, name="Rent")
    topic = topic_add(project, name=topic, definition=f"About {topic}.", examples=[topic])
    invited = member_add(project, username="invited", role=Role.REVIEWER)
    clause = clause_add(document, topic, start=0, end=len(document.text.content), by=invited.member.user)
    return {
        "topic": topic.pk,
        "clause": clause.pk,
        "slug": project.slug,
        "project": project.pk,
        "key": project.key,
        "document": document.pk,
        "failed": ingest(project, b"%PDF-1.4 cut short", f"{name}-broken.pdf").pk,
        "sentence": project.annotations.earliest("pk").sentence_id,
        "task": task.pk,
        "answer": skip.task_id,
        "request": project.tasks.create(sentence=unasked, purpose=Purpose.REQUESTED).pk,
        "job": job_enqueue(project, "sample", send=False).pk,
        "run": run.pk,
        "evaluation": project.file_evaluations.create(name=f"{name}.csv").pk,
        "version": version.number,
        "label": label.pk,
        "label_name": label.name,
        # Not allowed by a site admin, so it is never called.
        "webhook": project.webhooks.create(url=f"http://127.0.0.1/{name}", events=[], by_site_admin=False).pk,
        "username": "invited",
        "link": invited.link.url.split("/")[-2],
        "token": token_create(holder, name="Sync")[0].pk,
        "deletion": Deletion.objects.create(project=project, project_key=project.key, title=name, due_at=None).pk,
    }


def readable(values):
    """The address of everything that a site admin can GET, outside the gateway and the later steps of a login."""
    apart = ("/studio", "/static", "/login/code", "/login/sso")
    wanted = (route for route in table() if route.needs.get("GET") not in (None, "holder", "nobody"))
    return [route.address.format(**values) for route in wanted if not route.address.startswith(apart)]


def party_added(values, name):
    """The body of a reviewer's correction."""
    revision = Contract.objects.filter(pk=values["document"]).values_list("revision", flat=True).first()
    return {"field": "parties", "action": "add", "value": name, "revision": revision or 0}
