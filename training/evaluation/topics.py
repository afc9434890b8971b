"""The test set for topics: how it is drawn, and how a clause model does on it."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from django.db import transaction
from django.db.models import Max

from annotation.core.projects import project_lock
from annotation.jobs.cursors import cursor_move
from annotation.jobs.runner import JobContext
from annotation.jobs.services import job_enqueue_unasked
from annotation.labelling.gold.topics import GoldTopics, gold_topics
from annotation.labelling.labels import in_focus, topics_of
from annotation.labelling.queue.topics import TopicQuestion, questions_queue, topic_tasks
from annotation.models import Kind, Project, Purpose, Sentence, Split
from models.estimation.estimates import Floats, WeightedSample
from models.tagging.interface import Example, Prediction, TaggerInput
from models.text.spans import Span
from training.clauses.finder import Finder, scores_from
from training.clauses.scores import scores_of
from training.clauses.texts import texts_load
from training.evaluation.drawing import REASON, Look, draw_is_due, sentences_draw
from training.job_table import TrainingJob
from training.models import Architecture, EvaluationDraw, ModelVersion
from training.registry.topics import topics_to_promote

NEAR = 0.1
"""A sentence that reaches this share of a cut-off is a near miss."""
WHOLE = TaggerInput("x", 0, 1, ())
"""A topic is judged like a mark that always covers its whole sentence."""


def draw_job(context: JobContext) -> dict[str, object]:
    """Draw more sentences for the topics' test set."""
    project = context.job.project
    scores, looks = scores_of(project), {}
    names, cutoffs = np.array([topic.name for topic in scores.topics]), np.array(scores.cutoffs)
    for text_id, _, rows in scores.texts(document__family__split=Split.TEST):
        ids = Sentence.objects.filter(text=text_id).order_by("index").values_list("pk", flat=True)
        found, near = rows >= cutoffs, (rows >= NEAR * cutoffs).any(axis=1)
        looks[text_id] = [
            Look(pk, set(names[hits]), is_near) for pk, hits, is_near in zip(ids, found, near, strict=False)
        ]
    with transaction.atomic():
        context.confirm()
        asked = frozenset(topic.name for topic in in_focus(topics_of(project_lock(project))))
        drawn = sentences_draw(project, Kind.TOPIC, looks) if asked else []
        questions = [TopicQuestion(pk, asked, REASON) for pk in drawn]
        questions_queue(project, questions, purpose=Purpose.TEST, chosen_by="chance")
        cursor_move(context.job, drawn=len(drawn), documents=len(looks))
    return {"drawn": len(drawn), "documents": len(looks)}


def draw_schedule(project: Project) -> None:
    """Queue a draw when the topics' test set runs low."""
    if project.audit_percent and topic_tasks(project).exclude(opened_at=None).exists():
        search_settings = project.search_settings.first()
        searched = (
            search_settings.searches.filter(document__family__split=Split.TEST).count()
            if search_settings and search_settings.columns
            else 0
        )
        if draw_is_due(project, Kind.TOPIC, TrainingJob.DRAW_TOPICS, documents=searched):
            job_enqueue_unasked(project, TrainingJob.DRAW_TOPICS)


def _marks(names: frozenset[str] | list[str]) -> tuple[Span, ...]:
    return tuple(Span(0, 1, name) for name in sorted(names))


@dataclass
class TopicEvaluator:
    """Scores clause models. Each draw keeps its scores, so that a model reads a contract only once."""

    project: Project
    draws: list[EvaluationDraw]
    gold_labels: list[GoldTopics]
    sample: WeightedSample

    @classmethod
    def of(cls, project: Project) -> "TopicEvaluator":
        drawn = project.evaluation_draws.filter(kind=Kind.TOPIC)
        draws = {draw.sentence_id: draw for draw in drawn}
        families = dict(drawn.values_list("sentence", "sentence__text__document__family"))
        gold_labels = [gold for gold in gold_topics(project, sentence__in=drawn.values("sentence")) if gold.held_out]
        gold_labels = [gold for gold in gold_labels if gold.sentence_id in draws and gold.sentence_id in families]
        topics = topics_of(project)
        names = frozenset(topic.name for topic in topics)
        examples = [
            Example(
                WHOLE,
                _marks(gold.held_out_relevant),
                str(families[gold.sentence_id]),
                names - gold.held_out,
                1 / draws[gold.sentence_id].probability,
            )
            for gold in gold_labels
        ]
        target = min((topic.details.recall for topic in topics), default=0)
        sample = WeightedSample(examples, [topic.name for topic in topics], recall_target=target)
        return cls(project, [draws[gold.sentence_id] for gold in gold_labels], gold_labels, sample)

    def count(self, finder: Finder) -> Floats:
        """Count what these models get right and wrong on the test set."""
        keys = [f"{model} {topic.pk}" for model, topic in zip(finder.models, finder.topics, strict=True)]
        unscored = defaultdict(list)
        for draw, gold in zip(self.draws, self.gold_labels, strict=True):
            if not all(key in draw.scores for key in keys):
                unscored[gold.text_id].append((draw, gold.index))
        for text in texts_load(self.project, sorted(unscored)):
            scores = scores_from(finder.logits(text.document))
            for draw, index in unscored[text.pk]:
                draw.scores |= dict(zip(keys, scores[index].tolist(), strict=True))
        limits = list(zip(finder.names, keys, finder.cutoffs.tolist(), strict=True)) if self.draws else []
        found = [[name for name, key, cutoff in limits if draw.scores.get(key, -1) >= cutoff] for draw in self.draws]
        return self.sample.count([Prediction(_marks(names), 0.0) for names in found])

    def save(self) -> None:
        pruned = {version.name for version in self.project.versions.filter(kind=Kind.TOPIC, archive="")}
        for draw in self.draws:
            draw.scores = {key: score for key, score in draw.scores.items() if key.rpartition(" ")[0] not in pruned}
        EvaluationDraw.objects.bulk_update(self.draws, ["scores"], batch_size=500)


def topics_earned(version: ModelVersion, in_use: Finder) -> list[str]:
    """List the topics for which a newly compared version goes into use by itself.

    The quick design needs only to have learnt from new answers, unless the test set shows it to be worse. Replacing
    one design with another takes the test set's evidence. A version that an admin has passed over stays out.
    """
    decided = version.project.promotions.filter(version__kind=Kind.TOPIC).aggregate(at=Max("decided_at"))["at"]
    if not version.comparison or (decided and version.created_at < decided):
        return []
    holders = dict(zip(in_use.names, in_use.versions, strict=True))
    earned = []
    for topic in topics_to_promote(version):
        holder = holders.get(topic)
        wordings = [one.run.report["wordings"].get(topic) for one in (version, holder) if one]
        if holder and holder.number > version.number and len(set(wordings)) > 1:
            continue  # the topic has been reworded since
        designs = {version.run.architecture, holder.run.architecture if holder else Architecture.CLAUSES}
        verdict = version.comparison["labels"].get(topic, {}).get("verdict")
        if verdict == "better" or (designs == {Architecture.CLAUSES} and verdict != "worse"):
            earned.append(topic)
    return earned
