"""This app's background work."""

from annotation.job_registry import JobKind, Queue

# A file's record is made while the file is open, so the job that does both lies in the app of records.
_READ = "diligence.records.reading.read_job"
_GIVE_UP = "annotation.documents.reading.document_give_up"
# It fills the review queue, but needs a model to do so.
_LABEL_ERRORS = "training.label_errors.services.label_errors_job"


class AnnotationJob(JobKind):
    READ = "read", "Reading a contract", _READ, Queue.READ, _GIVE_UP
    READ_SCAN = "scan", "Reading a scan", _READ, Queue.SCAN, _GIVE_UP
    SYNC = "sync", "Fetching from Label Studio", "annotation.studio.sync.sync_job"
    AGREEMENT = "agreement", "Measuring agreement", "annotation.agreement.services.agreement_job"
    WEBHOOK = "webhook", "Calling a webhook", "annotation.webhooks.sending.webhook_job"
    LABEL_ERRORS = "doubts", "Looking for label errors", _LABEL_ERRORS, Queue.TRANSFORMER


READING_JOBS = (AnnotationJob.READ, AnnotationJob.READ_SCAN)
POLLS = ("annotation.studio.sync.sync_poll",)
PROJECT_POLLS = (
    "annotation.agreement.services.agreement_poll",
    "annotation.webhooks.sending.webhooks_poll",
)
