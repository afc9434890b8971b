"""What the scheduler does for topics."""

from annotation.models import Kind, Project
from training.clauses.finder import Finder
from training.clauses.search import scan_tend
from training.evaluation.topics import draw_tend
from training.runs.triggers import clause_training_tend
from training.sampling.topics import round_tend


def topics_poll() -> None:
    for project in Project.objects.filter(labels__kind=Kind.TOPIC).distinct():
        finder = Finder.in_force(project)
        clause_training_tend(project)
        scan_tend(project, finder)
        round_tend(project, finder)
        draw_tend(project)
