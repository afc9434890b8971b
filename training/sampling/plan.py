"""Which strategy chooses a project's sentences."""

from annotation.activity.log import activity_record
from annotation.errors import RefusedError
from annotation.models import Project
from annotation.models.activity import Action
from models.sampling.situation import DEFAULT, STRATEGY_TITLES
from training.models import SamplingPlan


def strategy_of(project: Project) -> str:
    return SamplingPlan.objects.filter(project=project).values_list("strategy", flat=True).first() or DEFAULT


def strategy_set(project: Project, strategy: str) -> None:
    """It holds from the next round."""
    if strategy not in STRATEGY_TITLES:
        raise RefusedError(f"There is no such strategy. Choose from {', '.join(STRATEGY_TITLES)}.")
    if strategy != strategy_of(project):
        activity_record(project, Action.SETTINGS, f"Changed the sampling strategy to {strategy}.")
    SamplingPlan.objects.update_or_create(project=project, defaults={"strategy": strategy})
