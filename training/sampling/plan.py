"""Which strategy chooses a project's sentences, and for which label."""

from annotation.activity.log import activity_record
from annotation.errors import RefusedError
from annotation.labelling.labels import label_name
from annotation.models import Project
from annotation.models.activity import Action
from models.sampling.query import DEFAULT, STRATEGY_TITLES
from training.models import SamplingPlan


def strategy_of(project: Project) -> str:
    return SamplingPlan.objects.filter(project=project).values_list("strategy", flat=True).first() or DEFAULT


def strategy_set(project: Project, strategy: str) -> None:
    """Choose the strategy for the next rounds."""
    if strategy not in STRATEGY_TITLES:
        raise RefusedError(f"There is no such strategy. Choose from {', '.join(STRATEGY_TITLES)}.")
    if strategy != strategy_of(project):
        activity_record(project, Action.SETTINGS, f"Changed the sampling strategy to {strategy}.")
    SamplingPlan.objects.update_or_create(project=project, defaults={"strategy": strategy})


def focus_of(project: Project) -> str | None:
    """The one label that sentences are chosen for, or None for all of them."""
    return (
        SamplingPlan.objects.filter(project=project, focus__retired=False).values_list("focus__name", flat=True).first()
    )


def focus_set(project: Project, name: str | None) -> None:
    """Have the next rounds choose sentences for one label or, with no name, for all again."""
    labels = {label.name: label for label in project.entity_labels()}
    label = labels.get(name) or labels.get(label_name(name)) if name else None
    if name and label is None:
        raise RefusedError(f"The project has no label {name[:60]}. Its labels: {', '.join(labels)}.")
    if (label and label.name) != focus_of(project):
        activity_record(project, Action.SETTINGS, f"Focused sampling on {label or 'all labels'}.")
    SamplingPlan.objects.update_or_create(project=project, defaults={"focus": label})
