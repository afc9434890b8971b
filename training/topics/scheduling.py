"""What the scheduler does for topics."""

from annotation.models import Kind, Project
from training.clauses.finder import Finder
from training.clauses.search import search_schedule
from training.evaluation.topics import draw_schedule
from training.runs.triggers import clause_training_schedule
from training.sampling.topics import round_schedule


def topics_poll(project: Project) -> None:
    """Queue whatever training, search, round or draw a project's topics are due."""
    if not project.labels.filter(kind=Kind.TOPIC).exists():
        return
    finder = Finder.in_force(project)
    clause_training_schedule(project)
    search_schedule(project, finder)
    round_schedule(project, finder)
    draw_schedule(project)
