"""The pages on which topics are chosen, defined and followed."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotation.core.access import project_for, user_of
from annotation.core.views import page_of, project_button, project_page
from annotation.errors import RefusedError
from annotation.jobs.services import job_enqueue
from annotation.jobs.views import jobs_to_show
from annotation.labelling.catalogue import catalogue
from annotation.labelling.labels import topic_or_404
from annotation.labelling.queue.waiting import unopened
from annotation.models import Kind, Project, Role
from lexiscan.clauses.titles import topic_title
from training.job_table import TOPIC_JOBS, TrainingJob
from training.models import Architecture
from training.registry.services import newest_version
from training.registry.topics import topics_to_promote
from training.registry.verdicts import verdict_in_words
from training.runs.topics import awaiting_first_version
from training.topics.overview import contracts_read, topics_progress
from training.topics.services import HIGHEST_RECALL, LOWEST_RECALL, topic_add, topic_retire, topic_update


class TopicForm(forms.Form):
    name = forms.CharField(max_length=60, help_text="Such as Force Majeure. It cannot be changed later.")
    definition = forms.CharField(
        max_length=2000,
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="What a relevant sentence says, in the words that contracts use. Annotators see it as they label.",
    )
    examples = forms.CharField(
        label="Example sentences",
        required=False,
        widget=forms.Textarea({"rows": 5}),
        help_text="Optional. Leave an empty line between them. Two or three make a much better start.",
    )
    recall = forms.FloatField(
        label="Recall to aim for (%)",
        initial=90,
        min_value=100 * LOWEST_RECALL,
        max_value=100 * HIGHEST_RECALL,
        help_text="The share of relevant sentences to find. A higher one brings more passages to read.",
    )

    def clean_examples(self) -> list[str]:
        """Text pasted from a PDF breaks in mid-sentence, so a line ends an example only if it ends a sentence."""
        lines = [line.strip() for line in self.cleaned_data["examples"].splitlines()]
        if "" in lines:
            return "\n".join(lines).split("\n\n")
        return "".join(line + ("\n" if line.rstrip("\"'”’)").endswith(".") else " ") for line in lines).splitlines()

    def clean_recall(self) -> float:
        return round(self.cleaned_data["recall"] / 100, 6)


class EditForm(TopicForm):
    name = None  # type: ignore[assignment]
    focus = forms.BooleanField(
        label="Teach this topic now",
        required=False,
        help_text="While any topic is ticked, annotators are asked about those alone.",
    )


def _submitted(request: HttpRequest, project: Project, form: forms.Form, save: Any) -> bool:
    """If it is refused, what was typed stays in the form."""
    if request.method != "POST":
        return False
    project_for(user_of(request), Role.ADMIN, pk=project.pk)
    try:
        if form.is_valid():
            save(**form.cleaned_data)
    except RefusedError as error:
        form.add_error(None, str(error))
    return not form.errors


@project_page("training/topics.html")
def topics(request: HttpRequest, project: Project) -> dict[str, Any] | HttpResponse:
    form = TopicForm(request.POST or None)
    if _submitted(request, project, form, lambda **given: topic_add(project, **given)):
        messages.success(request, "The topic is added. Your contracts will be searched for it in a moment.")
        return redirect("topics", project.slug)
    rows, newest = topics_progress(project), newest_version(project, Architecture.CLAUSES)
    retired = dict(project.labels.filter(kind=Kind.TOPIC, retired=True).values_list("name", "definition"))
    in_use = {row.topic.name for row in rows}
    waiting = newest and newest.comparison and topics_to_promote(newest)
    return {
        "rows": rows,
        "read": contracts_read(project),
        "form": form,
        "offered": sorted(
            (topic_title(name), name, text) for name, text in (catalogue() | retired).items() if name not in in_use
        ),
        "jobs": jobs_to_show(project, TOPIC_JOBS),
        "queued": unopened(project, Kind.TOPIC).count(),
        "candidate": newest if waiting else None,
        "verdict": verdict_in_words(newest) if newest else "",
    }


@project_page("training/topic.html")
def topic(request: HttpRequest, project: Project, pk: int) -> dict[str, Any] | HttpResponse:
    shown = topic_or_404(project, pk)
    details = shown.details
    typed = {"examples": "\n\n".join(details.examples), "recall": f"{100 * details.recall:g}", "focus": details.focus}
    form = EditForm(request.POST or None, initial={"definition": shown.definition, **typed})
    if _submitted(request, project, form, lambda **given: topic_update(shown, **given)):
        again = " The contracts will be searched with the new wording." * (shown in awaiting_first_version(project))
        messages.success(request, f"Saved.{again}")
        return redirect(request.path)
    if shown.name in catalogue():
        form.fields["definition"].help_text = "For annotators and the report. To change what is found, add examples."
    clauses = shown.clauses.filter(likely__in=[True]).order_by(F("score").desc(nulls_first=True), "pk")
    return {
        "row": next(row for row in topics_progress(project) if row.topic == shown),
        "read": contracts_read(project),
        "form": form,
        "page": page_of(request, clauses.prefetch_related("document")),
    }


@project_button()
def add_known(request: HttpRequest, project: Project) -> str:
    if not (names := request.POST.getlist("name")):
        raise RefusedError("Tick the topics that you want first.")
    with transaction.atomic():
        added = [topic_add(project, name=name).title for name in dict.fromkeys(names)]
    return f"Added: {', '.join(added)}."


@require_POST
@project_page("training/topics.html", Role.ADMIN)
def retire(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    retired = topic_or_404(project, pk)
    topic_retire(retired)
    messages.success(request, f"{retired.title} is retired. Its answers are kept, and come back if you add it again.")
    return redirect("topics", project.slug)


@project_button()
def sample(request: HttpRequest, project: Project) -> str:
    job_enqueue(project, TrainingJob.SAMPLE_TOPICS)
    return "New sentences are being chosen."
