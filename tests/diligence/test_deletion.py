"""Deleting, without Label Studio. tests/loop/test_erasure.py has it with every part running."""

import io
import uuid
from datetime import timedelta

import pytest
from django.apps import apps
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.utils import timezone

from annotation.jobs.runner import job_run
from annotation.jobs.services import job_enqueue
from annotation.labelling.labels import label_set_of
from annotation.models import Annotation, JobState, Origin, OwnStudio, Project
from annotation.projects.services import project_create
from diligence.models.deletion import Deletion
from diligence.records import reading
from diligence.records.services import record_of
from diligence.retention import erasing
from diligence.retention.services import documents_delete, project_delete
from lexiscan.site.storage import stored_names
from tests.support.projects import ingest, intake_of
from tests.support.traces import files_with, holds
from training.runs.checkpoints import checkpoint_folder, checkpoint_prefix
from training.runs.entities import snapshot_take

pytestmark = pytest.mark.django_db(transaction=True)

KEPT = "Orvane Capital Inc. shall pay $500 for the harbour dues."


@pytest.fixture
def marker():
    return f"Zq{uuid.uuid4().hex}"


def contract(project, marker):
    clauses = [f"{marker} Holdings Ltd shall pay ${number}00 for lot {number}." for number in range(1, 60)]
    return labelled(ingest(project, "\n\n".join(clauses), "secret.txt"))


def labelled(document):
    project, sentence = document.project, document.text.sentences.earliest("index")
    given = {"spans": [[0, 6, "PARTY"]], "raw": [{"value": {"text": sentence.content}}], "origin": Origin.PERSON}
    Annotation.objects.create(project=project, sentence=sentence, label_set=label_set_of(project, ["PARTY"]), **given)
    return document


def trained(project, snapshot, **lineage):
    run = project.runs.create(snapshot=snapshot, architecture="bilstm-crf", trigger="api", **lineage)
    return project.versions.create(run=run, number=project.versions.count() + 1)


def traces(marker):
    rows = [model._meta.label for model in apps.get_models() if marker in str([*model._base_manager.values_list()])]
    stored = [name for name in stored_names() if holds(default_storage.open(name).read(), marker)]
    return rows + stored + files_with(marker, settings.HOME)


def poll():
    Deletion.objects.exclude(due_at=None).update(due_at=timezone.now())
    erasing.deletions_poll()
    return Deletion.objects.first()


def test_a_contract_leaves_no_trace_and_the_models_that_learned_from_it_are_named(admin_client, project, marker):
    kept = labelled(ingest(project, KEPT))
    innocent = snapshot_take(project)
    trained(project, innocent)
    document = contract(project, marker)
    record_of(document)
    taught = trained(project, snapshot_take(project))
    trained(project, innocent, teacher=taught)
    under_way = job_enqueue(project, "train", send=False)
    run = project.runs.create(job=under_way, snapshot=taught.run.snapshot)
    checkpoint_folder(run).mkdir()
    (checkpoint_folder(run) / "words").write_text(marker)
    default_storage.save(f"{checkpoint_prefix(run)}/words", ContentFile(marker.encode()))
    default_storage.save(f"projects/{project.key}/documents/{document.pk}/pages/1", ContentFile(marker.encode()))
    assert len(traces(marker)) > 6

    address = f"/api/v1/projects/deals/documents/{document.pk}/"
    assert "deals-2, deals-3." in admin_client.delete(address).json()["error"]["message"]
    assert admin_client.delete(f"{address}?confirm={kept.pk}").status_code == 400
    deleted = admin_client.delete(f"{address}?confirm={document.pk}").json()
    assert deleted["trained_models"] == ["deals-2", "deals-3"]
    poll()
    assert admin_client.get(f"/api/v1/deletions/{deleted['id']}/").json()["erased_at"]
    assert traces(marker) == []
    under_way.refresh_from_db()
    assert under_way.state == JobState.CANCELLED
    assert (project.documents.get().read_original().decode(), project.annotations.count()) == (KEPT, 1)
    assert default_storage.exists(innocent.file.name)


def test_a_project_goes_only_once_its_name_is_typed(admin_client, project, marker, monkeypatch):
    other = ingest(project_create(name="Other"), KEPT)
    contract(project, marker)
    project.promotions.create(version=trained(project, snapshot_take(project)))
    assert "deals-1" in admin_client.post("/projects/deals/delete/", {"confirm": "yes"}).text
    monkeypatch.setattr(erasing, "SECONDS_IN_A_REQUEST", 0)  # as with a project too large for one request
    assert "Being erased" in admin_client.post("/projects/deals/delete/", {"confirm": "deals"}, follow=True).text
    assert admin_client.get(f"/projects/{project.key.hex}/").status_code == 404
    assert project_create(name="Deals").slug == "deals"
    assert poll().erased_at
    assert traces(marker) == list(stored_names(f"projects/{project.key}")) == []
    assert not Project.with_deleted.filter(pk=project.pk).exists()
    assert other.read_original().decode() == KEPT
    assert "Deleted the project Deals and its 1 contract" in admin_client.get("/activity/").text


@pytest.mark.parametrize("whole", [False, True])
def test_a_job_that_is_reading_the_contract_stores_nothing(project, marker, monkeypatch, whole):
    intake, read = intake_of(project, f"{marker} shall pay $500."), reading.text_read

    def read_then_delete(*arguments):
        text = read(*arguments)
        project_delete(project) if whole else documents_delete(project, [intake.document.pk])
        return text

    monkeypatch.setattr(reading, "text_read", read_then_delete)
    job_run(intake.job.pk)
    assert poll().erased_at
    assert traces(marker) == []


def test_the_second_pass_takes_what_a_job_wrote_late_but_not_a_new_upload(project, marker, monkeypatch):
    documents_delete(project, [labelled(ingest(project, KEPT)).pk, contract(project, marker).pk])
    poll()
    default_storage.save(f"projects/{project.key}/snapshots/late.jsonl.gz", ContentFile(marker.encode()))
    again = labelled(ingest(project, KEPT))
    snapshot = snapshot_take(project)
    monkeypatch.setattr(erasing, "SETTLED_AFTER", timedelta(seconds=-5))
    assert poll().due_at is None
    assert traces(marker) == []
    assert again.read_original().decode() == KEPT
    assert default_storage.exists(snapshot.file.name)


def test_a_label_studio_that_is_down_delays_only_its_own_part(admin_client, project, marker, unused_port):
    document = contract(project, marker)
    OwnStudio.objects.create(project=project, url=f"http://127.0.0.1:{unused_port}", token="their-token")
    admin_client.post(f"/projects/deals/contracts/{document.pk}/delete/", {"confirm": document.pk})
    deletion = poll()
    assert (deletion.erased_at, traces(marker)) == (None, [])
    assert "Label Studio does not answer" in admin_client.get("/projects/deals/deletions/").text
    admin_client.post(f"/deletions/{deletion.pk}/give-up/")
    assert poll().erased_at
    assert "Delete them there" in admin_client.get("/projects/deals/deletions/").text


def test_the_command_asks_first(project, marker, monkeypatch, capsys):
    contract(project, marker)
    trained(project, snapshot_take(project))
    monkeypatch.setattr("sys.stdin", io.StringIO("no\ndelete\n"))
    with pytest.raises(CommandError, match="Nothing was deleted"):
        call_command("delete", "deals", "--contract", "secret.txt")
    call_command("delete", "deals", "--contract", "secret.txt")
    assert capsys.readouterr().out == "deals-1\n"
    assert traces(marker) == []
    assert project.activities.first().interface == "command"


def test_the_command_finds_a_contract_by_its_file_name_unless_several_have_it(project):
    for number, name in enumerate(("a/lease.txt", "a/loan.txt", "b/loan.txt", "b/sublease.txt")):
        document = ingest(project, f"Contract number {number} is short.", "contract.txt")
        project.documents.filter(pk=document.pk).update(name=name)
    with pytest.raises(CommandError, match="Give one of these ids"):
        call_command("delete", "deals", "--contract", "loan.txt", "--yes")
    call_command("delete", "deals", "--contract", "lease.txt", "--yes")
    assert [document.name for document in project.documents.all()] == ["a/loan.txt", "b/loan.txt", "b/sublease.txt"]
