from django.apps import AppConfig


class AnnotationConfig(AppConfig):
    name = "annotation"

    def ready(self) -> None:
        from annotation import checks  # noqa: F401
        from annotation.jobs.registry import JobKind, Queue, register_job, register_poll

        read = "annotation.documents.reading.document_read"
        give_up = "annotation.documents.reading.document_give_up"
        register_job(JobKind("read", "Reading a contract", read, Queue.READ, on_failure=give_up))
        register_job(JobKind("scan", "Reading a scan", read, Queue.SCAN, on_failure=give_up))
        register_job(JobKind("sync", "Fetching from Label Studio", "annotation.studio.sync.sync_job"))
        register_job(JobKind("agreement", "Measuring agreement", "annotation.agreement.services.agreement_job"))
        register_poll("annotation.studio.sync.sync_poll")
        register_poll("annotation.agreement.services.agreement_poll")
