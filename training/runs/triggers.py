"""What starts a training run. Triggers that arrive together share one job."""

from django.db.models import F, Q
from django.db.models.functions import Coalesce

from annotation.jobs.services import job_enqueue
from annotation.models import Job, Project
from training.models import Architecture


def training_request(project: Project, *, trigger: str, send: bool = True) -> Job:
    return job_enqueue(project, "train", subject=Architecture.BILSTM_CRF, options={"trigger": trigger}, send=send)


def labels_since_training(project: Project) -> int:
    return project.label_counter - (project.watermark.label_counter if hasattr(project, "watermark") else 0)


def training_poll() -> None:
    enough = Q(label_counter__gte=Coalesce("watermark__label_counter", 0) + F("retrain_after"))
    for project in Project.objects.filter(enough, retrain_after__gt=0):
        training_request(project, trigger="labels")
