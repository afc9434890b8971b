"""What an annotator sees: the labelling screen's layout, and a task's content."""

from itertools import chain, repeat
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from django.template.loader import render_to_string
from django.utils.html import format_html

from annotation.labelling.context import sentence_context
from annotation.labelling.results import CONTROL, TARGET, TOPIC_CONTROL
from annotation.models import Kind, Label, Project, Task

COLOURS = ("#2563eb", "#16a34a", "#dc2626", "#9333ea", "#d97706", "#0891b2", "#db2777", "#65a30d", "#7c2d12")
CONTEXT_STYLE = "opacity:0.6;margin:14px 0;padding-left:18px"
SENTENCE_STYLE = "border-left:4px solid #2563eb;padding:8px 14px"
TOPIC_KEYS = "1234567890qwetasdfgzxcvbyiopjklnm"
ONE_KIND_A_TASK = ".lexiscan-task:has(.lsf-choice) .lsf-labels, .lexiscan-topics:not(:has(.lsf-choice)) {display: none}"
# The editor's own hint of the key is hard to find, at the end of the definition.
TOPICS_STYLE = """
.lexiscan-topics .lsf-choice, .lexiscan-topics .lsf-choice label {line-height: 1.35 !important}
.lexiscan-topics .lsf-choice {margin: 0 0 8px}
.lexiscan-topics .lsf-hint {display: none}
.lexiscan-topics b + span {font-size: 13px; font-weight: normal; opacity: 0.75}
.lexiscan-topics kbd:not(:empty) {margin-right: 4px; padding: 0 5px; border: 1px solid #9aa3b2; border-radius: 4px}
"""


def _labels(view: Element, project: Project) -> None:
    labels = SubElement(view, "Labels", name=CONTROL, toName=TARGET)
    for position, label in enumerate(project.entity_labels()):
        colour = COLOURS[position % len(COLOURS)]
        SubElement(labels, "Label", value=label.title, alias=label.name, background=colour)


def _passage(view: Element) -> None:
    SubElement(SubElement(view, "View", className="lexiscan-context"), "Text", name="before", value="$before")
    SubElement(
        SubElement(view, "View", className="lexiscan-sentence"), "Text", name=TARGET, value="$text", granularity="word"
    )
    SubElement(SubElement(view, "View", className="lexiscan-context"), "Text", name="after", value="$after")
    SubElement(SubElement(view, "View", className="lexiscan-contract"), "Text", name="contract", value="$contract")


def _topics(view: Element) -> None:
    """Each task brings its own, so no topic's name is ever part of the layout."""
    question = SubElement(view, "View", className="lexiscan-topics")
    SubElement(question, "Style").text = TOPICS_STYLE
    SubElement(question, "Header", value="Tick what the sentence is about, if anything", size="5")
    SubElement(question, "Choices", name=TOPIC_CONTROL, toName=TARGET, value="$topics", choice="multiple")


def stream_config(project: Project, kind: str) -> str:
    """The labelling interface for the gateway, whose page has a style sheet and shows tasks of one kind."""
    if kind == Kind.TOPIC:
        view = Element("View", className="lexiscan-topic-task")
        _passage(SubElement(view, "View", className="lexiscan-passage"))
        _topics(view)
    else:
        view = Element("View", style="max-width:900px")
        _labels(view, project)
        _passage(view)
    return tostring(view, encoding="unicode")


def label_config(project: Project) -> str:
    """The labelling interface for Label Studio's own project, which holds tasks of both kinds."""
    view = Element("View", className="lexiscan-task", style="max-width:900px")
    SubElement(view, "Style").text = ONE_KIND_A_TASK
    _labels(view, project)
    _passage(view)
    for part in view.findall("View"):
        part.set("style", SENTENCE_STYLE if part.get("className") == "lexiscan-sentence" else CONTEXT_STYLE)
    _topics(view)
    return tostring(view, encoding="unicode")


def guidelines_html(project: Project) -> str:
    return render_to_string("annotation/guidelines.html", {"project": project}).strip()


def _choices(task: Task) -> list[dict[str, str]]:
    """In the project's order, which says nothing of what a model expects."""
    if task.kind != Kind.TOPIC or task.label_set is None:
        return []
    topics = Label.objects.filter(project=task.project_id, kind=Kind.TOPIC, name__in=task.label_set.names)
    # The editor would take a dollar sign in `value` for a field's name. It stores the alias.
    return [
        {
            "value": f"topic-{topic.pk}",
            "alias": topic.name,
            "html": format_html("<kbd>{}</kbd> <b>{}</b> <span>{}</span>", key, topic.title, topic.definition),
            "hotkey": key,
        }
        for topic, key in zip(topics, chain(TOPIC_KEYS, repeat("")), strict=False)
    ]


def task_data(task: Task) -> dict[str, Any]:
    """Every key reaches the browser, so none tells whether a colleague has the same sentence."""
    shown = {"text": task.sentence.content, **sentence_context(task.sentence), "topics": _choices(task)}
    return {"key": str(task.key), **shown}
