"""Agreement between people who labelled the same sentences blind."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import combinations, groupby
from typing import Any

from django.db.models import Max, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from annotation.jobs.runner import Run
from annotation.jobs.services import job_enqueue_unasked
from annotation.models import AgreementPoint, Annotation, Kind, Origin, Outcome, Project
from models.agreement.kappa import Confusion, cohen_kappa
from models.text.bio import OUTSIDE, spans_to_bio
from models.text.tokens import tokenize


@dataclass
class Tally:
    sentences: int = 0
    confusion: Confusion = field(default_factory=Counter)

    def figures(self) -> dict[str, Any]:
        marked = Counter({tags: count for tags, count in self.confusion.items() if tags != (OUTSIDE, OUTSIDE)})
        return {
            "sentences": self.sentences,
            "tokens": self.confusion.total(),
            "cohen_kappa": cohen_kappa(self.confusion),
            "marked_kappa": cohen_kappa(marked),
        }


def _blind_answers() -> QuerySet[Annotation]:
    return Annotation.objects.filter(origin=Origin.PERSON, kind=Kind.ENTITY, task__blind=True, prefilled=False)


def _tags(answer: Annotation, labels: set[str]) -> list[str]:
    spans = [span for span in answer.sentence_spans() if span.label in labels]
    return spans_to_bio(tokenize(answer.sentence.content), spans)


def agreement_measure(project: Project) -> dict[str, Any]:
    """Kappa over BIO tags for each pair of people, and over all pairs' tokens together."""
    answers = (
        _blind_answers()
        .filter(project=project, current=True, outcome=Outcome.LABELLED)
        .select_related("sentence", "author", "label_set")
        .defer("raw")
        .order_by("sentence_id", "author_id")
    )
    overall = Tally()
    pairs: dict[tuple[str, str], Tally] = defaultdict(Tally)
    for _, group in groupby(answers.iterator(2000), key=lambda answer: answer.sentence_id):
        for first, second in combinations(group, 2):
            shared = set(first.label_set.names) & set(second.label_set.names)
            tags = list(zip(_tags(first, shared), _tags(second, shared), strict=True))
            for tally in (overall, pairs[str(first.author), str(second.author)]):
                tally.sentences += 1
                tally.confusion.update(tags)
    by_pair = [{"annotators": list(names), **tally.figures()} for names, tally in sorted(pairs.items())]
    return overall.figures() | {"pairs": by_pair}


def agreement_job(run: Run) -> dict[str, object]:
    project = run.job.project
    last = _blind_answers().filter(project=project).aggregate(last=Max("pk", default=0))["last"]
    figures = agreement_measure(project)
    latest = project.agreement_points.last()
    if latest and all(getattr(latest, name) == value for name, value in figures.items()):
        project.agreement_points.filter(pk=latest.pk).update(last_annotation=last)
    else:
        project.agreement_points.create(last_annotation=last, **figures)
    return {}


def agreement_poll() -> None:
    measured = AgreementPoint.objects.filter(project=OuterRef("pk")).order_by("-pk").values("last_annotation")[:1]
    for project in Project.objects.annotate(measured=Coalesce(Subquery(measured), 0)):
        news = _blind_answers().filter(project=project, pk__gt=project.measured)
        if news.exists():
            job_enqueue_unasked(project, "agreement")
