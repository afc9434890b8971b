"""What an annotator sees: the labelling screen's layout, and a task's content."""

from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from django.template.loader import render_to_string

from annotation.labelling.results import CONTROL, TARGET
from annotation.models import Project, Sentence, Task

COLOURS = ("#2563eb", "#16a34a", "#dc2626", "#9333ea", "#d97706", "#0891b2", "#db2777", "#65a30d", "#7c2d12")
CONTEXT_SENTENCES = 2
CONTEXT_CHARACTERS = 400
CONTEXT_STYLE = "opacity:0.6;margin:14px 0;padding-left:18px"
SENTENCE_STYLE = "border-left:4px solid #2563eb;padding:8px 14px"


def label_config(project: Project, *, styled: bool = False) -> str:
    """The gateway's page has a style sheet. For any other, the layout is `styled` in place."""
    view = Element("View", style="max-width:900px")
    labels = SubElement(view, "Labels", name=CONTROL, toName=TARGET)
    for position, label in enumerate(project.entity_labels()):
        colour = COLOURS[position % len(COLOURS)]
        SubElement(labels, "Label", value=label.title, alias=label.name, background=colour)
    SubElement(SubElement(view, "View", className="lexiscan-context"), "Text", name="before", value="$before")
    SubElement(
        SubElement(view, "View", className="lexiscan-sentence"), "Text", name=TARGET, value="$text", granularity="word"
    )
    SubElement(SubElement(view, "View", className="lexiscan-context"), "Text", name="after", value="$after")
    SubElement(SubElement(view, "View", className="lexiscan-contract"), "Text", name="contract", value="$contract")
    for part in view.findall("View") if styled else ():
        part.set("style", SENTENCE_STYLE if part.get("className") == "lexiscan-sentence" else CONTEXT_STYLE)
    return tostring(view, encoding="unicode")


def guidelines_html(project: Project) -> str:
    return render_to_string("annotation/guidelines.html", {"project": project}).strip()


def task_data(task: Task) -> dict[str, Any]:
    """Every key reaches the browser, so none tells whether a colleague has the same sentence."""
    return {"key": str(task.key), "text": task.sentence.content, **sentence_context(task.sentence)}


def sentence_context(sentence: Sentence) -> dict[str, str]:
    window = (sentence.index - CONTEXT_SENTENCES, sentence.index + CONTEXT_SENTENCES)
    near = Sentence.objects.filter(text=sentence.text_id, index__range=window).order_by("index")
    rows = list(near.values_list("index", "content", "text__document__name"))
    before = " ".join(content for index, content, _ in rows if index < sentence.index)
    after = " ".join(content for index, content, _ in rows if index > sentence.index)
    return {
        "before": before if len(before) <= CONTEXT_CHARACTERS else "…" + before[-CONTEXT_CHARACTERS:],
        "after": after if len(after) <= CONTEXT_CHARACTERS else after[:CONTEXT_CHARACTERS] + "…",
        "contract": f"From {rows[0][2]}",
    }
