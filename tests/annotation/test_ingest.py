import io
import random
import zipfile

from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.demo.services import CONTRACTS, NOTICE, contract_pdf, demo_create
from annotation.documents.ingest import documents_retry, uploads_ingest
from annotation.documents.progress import reading_pause, reading_progress
from annotation.documents.reading import document_restore
from annotation.jobs.runner import JobContext, job_run, job_run_here
from annotation.jobs.services import job_cancel, job_claim
from annotation.models import DocumentState, JobState, Split
from annotation.projects.services import project_create
from diligence.records.reading import read_job
from lexiscan.reading import READER_VERSION, read
from tests.support.projects import ingest, intake_of

NDA = (CONTRACTS / "mutual-nda.txt").read_text("utf-8")


def prose(seed):
    chance = random.Random(seed)
    return " ".join("".join(chance.choices("abcdefgh", k=5)) for _ in range(200)) + "."


def test_a_pdf_is_kept_byte_for_byte_and_restores_as_it_was_read(project):
    pdf = contract_pdf(NDA)
    document = ingest(project, pdf, "nda.pdf")
    direct, restored = read(pdf, "nda.pdf"), document_restore(document)
    assert (document.read_original(), document.text.reader_version) == (pdf, READER_VERSION)
    assert (restored.text, restored.sentences) == (direct.text, direct.sentences)
    assert restored.boxes(*restored.sentences[3]) == direct.boxes(*direct.sentences[3]) != []


def test_the_same_file_is_one_document_in_a_project_but_not_across_projects(project):
    first = ingest(project, NDA)
    again = intake_of(project, NDA, "copy.txt")
    assert (again.outcome, again.document, again.job) == ("duplicate", first, None)
    assert intake_of(project_create(name="Other"), NDA).outcome == "accepted"


def test_a_broken_file_fails_with_its_cause_and_can_be_sent_again(project):
    document = ingest(project, b"%PDF-1.7 and nothing more", "broken.pdf")
    assert (document.state, bool(document.error)) == (DocumentState.FAILED, True)
    assert intake_of(project, b"%PDF-1.7 and nothing more", "broken.pdf").outcome == "accepted"
    assert project.documents.get().state == DocumentState.WAITING


def test_an_uploaded_zip_keeps_its_paths(project):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("2024/nda.txt", NDA)
    intakes = uploads_ingest(project, [SimpleUploadedFile("room.zip", packed.getvalue())])
    assert [intake.name for intake in intakes] == ["room.zip/2024/nda.txt"]


def test_near_duplicates_share_a_family_and_others_do_not(project):
    original = ingest(project, NDA)
    assert (
        ingest(project, NDA.replace("March 4, 2024", "May 9, 2025").replace("Oregon", "Idaho")).family
        == original.family
    )
    assert ingest(project, (CONTRACTS / "loan.txt").read_text("utf-8")).family != original.family


def test_a_share_of_families_goes_to_the_audit_but_never_the_first(project):
    splits = [ingest(project, prose(seed)).family.split for seed in range(20)]
    assert (splits[0], splits.count(Split.TEST)) == (Split.TRAINING, 3)
    assert set(project.sentences.values_list("split", "text__document__family__split")) == {
        (split, split) for split in Split.values
    }


def test_scans_have_their_own_queue_and_a_time_left(project):
    scan = intake_of(project, contract_pdf(NDA, scanned=True), "scan.pdf")
    intake_of(project, contract_pdf(NDA), "digital.pdf")
    assert reading_progress(project).seconds_left is None
    for job in project.jobs.all():
        job_run_here(job)
    assert list(project.jobs.order_by("id").values_list("kind", "attempts")) == [("scan", 1), ("read", 1)]
    scan.document.refresh_from_db()
    assert "Tessaly Robotics" in scan.document.text.content
    job_run(intake_of(project, contract_pdf("LEASE\n\nAnother contract.", scanned=True), "next.pdf").job.pk)
    progress = reading_progress(project)
    assert (progress.read, progress.waiting, progress.scanned_pages_left) == (2, 1, 1)
    assert progress.seconds_left == scan.document.text.seconds


def test_nothing_is_read_while_reading_is_paused(project):
    job = intake_of(project, NDA).job
    reading_pause(project, paused=True)
    assert not job_run(job.pk)
    reading_pause(project, paused=False)
    assert job_run(job.pk)


def test_the_demo_is_a_dozen_contracts_marked_as_made_up(db):
    project = demo_create()
    assert demo_create() == project
    assert project.documents.count() == 12
    for document in project.documents.exclude(name__contains="equipment-hire"):
        assert NOTICE in read(document.read_original(), document.name).text


def test_a_retry_takes_only_the_failed(project):
    read, cancelled = ingest(project, NDA), intake_of(project, prose(1))
    job_cancel(cancelled.job)
    assert (documents_retry(project, [read]), documents_retry(project), documents_retry(project)) == (0, 1, 0)
    job_run_here(project.jobs.first())
    assert set(project.documents.values_list("state", flat=True)) == {DocumentState.READ}


def test_a_cancel_that_comes_too_late_leaves_the_document_read(project):
    job = job_claim(intake_of(project, NDA).job.pk)
    read_job(JobContext(job))
    job_cancel(job)
    assert project.documents.get().state == DocumentState.READ


def test_a_lost_original_is_named_and_a_second_upload_mends_it(project):
    intake = intake_of(project, NDA)
    intake.document.original.storage.delete(intake.document.original.name)
    assert "Upload it again" in job_run_here(intake.job).message
    assert ingest(project, NDA).state == DocumentState.READ


def test_a_job_whose_document_was_deleted_ends_quietly(project):
    intake = intake_of(project, NDA)
    intake.document.delete()
    assert job_run_here(intake.job).state == JobState.DONE


def test_a_fault_in_what_follows_the_reading_does_not_cost_the_text(project, monkeypatch):
    monkeypatch.setattr("training.registry.in_use.version_folder", lambda version: 1 / 0)
    assert ingest(project, NDA).state == DocumentState.READ
