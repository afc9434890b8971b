"""What a deletion would take with it, to be shown before it is confirmed."""

from dataclasses import dataclass

from django.db.models import Q, QuerySet
from django.template.defaultfilters import pluralize

from annotation.labelling.gold.origins import BY_PEOPLE
from annotation.models import Annotation, Document, Outcome, Project, Sentence, Task
from training.models import ModelVersion

NAMED_AT_MOST = 10


@dataclass(frozen=True)
class Impact:
    title: str
    whole_project: bool
    contracts: int
    answers: int
    trained_models: list[str]
    in_former_studio: bool

    def __str__(self) -> str:
        said = f"This deletes {self.title} for good, with {self.answers:,} answer{pluralize(self.answers)} by people."
        if not self.trained_models:
            return f"{said} No model was trained on it."
        fate = "They are deleted too" if self.whole_project else "They are kept, with what they learned"
        return f"{said} Models trained on it: {', '.join(self.trained_models)}. {fate}."


def impact_of(project: Project, documents: QuerySet[Document] | None = None) -> Impact:
    """Work out what deleting these documents would take with it.

    With no documents, that of deleting the whole project.
    """
    if documents is None:
        count = project.documents.count()
        title = f"the project {project.name} and its {count:,} contract{pluralize(count)}"
        within = Q(project=project)
        trained = list(project.versions.order_by("pk"))
    else:
        count = documents.count()
        title = ", ".join(documents.values_list("name", flat=True)[:NAMED_AT_MOST])
        title += f" and {count - NAMED_AT_MOST:,} more" if count > NAMED_AT_MOST else ""
        within = Q(sentence__in=Sentence.objects.filter(text__document__in=documents))
        trained = _trained_on(project, documents)
    answers = Annotation.objects.filter(within, current=True, origin__in=BY_PEOPLE, outcome=Outcome.LABELLED)
    left = not hasattr(project, "own_studio") and Task.objects.filter(within).exclude(studio_score=None).exists()
    return Impact(title, documents is None, count, answers.count(), [version.name for version in trained], left)


def _trained_on(project: Project, documents: QuerySet[Document]) -> list[ModelVersion]:
    """The versions that learnt from these contracts, or were taught by one that did."""
    snapshots = set(project.snapshots.filter(documents__in=documents).values_list("pk", flat=True))
    found: dict[int, ModelVersion] = {}
    for version in project.versions.select_related("run").defer("run__report").order_by("pk"):
        if version.run.snapshot_id in snapshots or version.run.teacher_id in found:
            found[version.pk] = version
    return list(found.values())
