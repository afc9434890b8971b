"""What is added to the figures, in a project and for files alike: people's habits, warnings and quotations."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from statistics import median
from typing import NamedTuple

from models.agreement.report import Json

DEFAULT_THRESHOLD = 0.8
CONTEXT_CHARACTERS = 40
TITLES = {
    "cohen_kappa": "Cohen's kappa",
    "marked_kappa": "Cohen's kappa, marked words",
    "fleiss_kappa": "Fleiss' kappa",
    "marked_fleiss_kappa": "Fleiss' kappa, marked words",
    "krippendorff_alpha": "Krippendorff's alpha",
    "marked_krippendorff_alpha": "Krippendorff's alpha, marked words",
    "exact_f1": "Span F1, exact",
    "overlap_f1": "Span F1, overlapping",
}


class Effort(NamedTuple):
    """One answer, as far as it tells how its author works."""

    name: str
    seconds: float | None
    prefill_kept: bool | None
    """None if nothing was suggested."""


def with_habits(report: Json, efforts: Iterable[Effort]) -> Json:
    """List everyone who answered, also those who shared no sentence with a colleague."""
    by_name: dict[str, list[Effort]] = defaultdict(list)
    for effort in efforts:
        by_name[effort.name].append(effort)
    compared = {person["name"]: person for person in report["annotators"]}
    alone: Json = {"sentences": 0, "tokens": 0, "cohen_kappa": None, "details": {}}
    people = []
    for name in sorted({*by_name, *compared}):
        seconds = [effort.seconds for effort in by_name[name] if effort.seconds is not None]
        kept = [effort.prefill_kept for effort in by_name[name] if effort.prefill_kept is not None]
        habits = {
            "answers": len(by_name[name]),
            "median_seconds": median(seconds) if seconds else None,
            "prefilled": len(kept),
            "prefills_kept": sum(kept) / len(kept) if kept else None,
        }
        people.append({"name": name, **compared.get(name, alone), **habits})
    return report | {"annotators": people}


def _warnings(report: Json, threshold: float, titles: Mapping[str, str]) -> Iterator[str]:
    subjects = [(f"on {titles.get(row['label'], row['label'])}", row) for row in report["labels"]]
    subjects += [("between " + " and ".join(row["annotators"]), row) for row in report["pairs"]]
    for subject, row in subjects:
        if row["cohen_kappa"] is not None and row["cohen_kappa"] < threshold:
            marks = row["details"]["exact_f1"]["size"]
            yield f"Agreement {subject} is {row['cohen_kappa']:.3f}, below {threshold:g} (marks compared: {marks:,})."


def with_warnings(report: Json, threshold: float, titles: Mapping[str, str] | None = None) -> Json:
    return report | {"threshold": threshold, "warnings": list(_warnings(report, threshold, titles or {}))}


def example_keys(report: Json) -> set[int]:
    return {example["key"] for confusion in report["confusions"] for example in confusion["examples"]}


def with_quotations(report: Json, texts: Mapping[int, str]) -> Json:
    """Put the words into the examples. They are not stored, so that they go when their contract is deleted."""

    def quoted(example: Json) -> Json:
        text, spans = texts[example["key"]], [mark["span"] for mark in example["marks"] if mark["span"]]
        first, stop = min(span[0] for span in spans), max(span[1] for span in spans)
        first = text.find(" ", first - CONTEXT_CHARACTERS, first) + 1 or first if first > CONTEXT_CHARACTERS else 0
        room = stop + CONTEXT_CHARACTERS
        stop = max(stop, text.rfind(" ", stop, room)) if room < len(text) else len(text)

        def pieces(start: int, end: int, label: str | None) -> Json:
            before, after = "…" * (first > 0) + text[first:start], text[end:stop] + "…" * (stop < len(text))
            return {"before": before, "words": text[start:end], "label": label, "after": after}

        marks = [mark | pieces(*mark["span"] or (first, first, None)) for mark in example["marks"]]
        return example | {"marks": marks}

    confusions = [
        confusion | {"examples": [quoted(example) for example in confusion["examples"] if example["key"] in texts]}
        for confusion in report["confusions"]
    ]
    return report | {"confusions": confusions}


def arrow_of(trend: Json | None) -> str:
    return {"rising": "↑", "falling": "↓", "steady": "→"}[trend["direction"]] if trend else ""


def confusion_in_words(kind: str, labels: list[str]) -> str:
    wording = {"missed": "{} marked by only one", "extent": "{} marked with more or fewer words", "label": "{} or {}"}
    return wording[kind].format(*labels)
