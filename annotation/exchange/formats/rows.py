"""One JSON object to a labelled text, whichever tool wrote it."""

from typing import Any

from annotation.exchange.formats import label_studio
from annotation.exchange.formats.conll import TAG, TaggedWord, tagged_text
from annotation.exchange.formats.label_studio import Json
from annotation.exchange.formats.marks import Mark, checked_spans, checked_text
from annotation.exchange.formats.texts import FormatError, Given, LabelledText
from annotation.labelling.spans import overlaps_in

SPAN_KEYS = ("spans", "entities", "label", "labels")
# Prodigy's screens that ask yes or no about one span, and say nothing of the rest of the text.
PARTIAL_VIEWS = ("ner", "spans")


def is_labelled(row: Json) -> bool:
    """Otherwise it may be a row of a register, which names a document and holds no text."""
    nested = any(
        isinstance(part, list | dict) for key in SPAN_KEYS if isinstance(row.get(key), list) for part in row[key]
    )
    return nested or any(key in row for key in ("text", "data", "tokens")) or label_studio.is_minimal(row)


def labelled_text(line: str, row: Any) -> LabelledText:
    if not isinstance(row, dict):
        raise FormatError("This is not a JSON object.")
    about = row
    if isinstance(row.get("data"), dict):
        about = row["data"]
        text, answers = label_studio.full_task(row)
    elif label_studio.is_minimal(row):
        text, answers = label_studio.minimal_row(row)
    elif "tokens" in row and not any(key in row for key in ("text", *SPAN_KEYS[:2])):
        return _tagged_row(line, row)
    elif isinstance(row.get("topics"), list) and not any(key in row for key in SPAN_KEYS):
        text, answers = _topic_row(row)
    else:
        text, answers = _span_row(row)
    for answer in answers:
        checked_text(answer.annotator, "The annotator's name")
    match about:
        case {"document": str(document), "start": int(start), "origin": str(origin), "looked_for": list(labels)}:
            ours = {
                "weak": origin in ("weak", "model"),
                "looked_for": [checked_text(label, "A label") for label in labels],
            }
            answers = [answer._replace(**ours) for answer in answers]  # type: ignore[arg-type]
            return LabelledText(line, text, answers, checked_text(document, "The document's name"), start)
    return LabelledText(line, text, answers)


def _mark(span: Any) -> Mark:
    match span:
        case [start, end, label]:
            return Mark(start, end, label)
        case {"start": start, "end": end, "label": label}:
            return Mark(start, end, label, span.get("text"))
        case {"start_offset": start, "end_offset": end, "label": label}:
            return Mark(start, end, label)
    raise FormatError(f"{str(span)[:60]} is not a span with a start, an end and a label.")


def _span_row(row: Json) -> tuple[str, list[Given]]:
    """doccano's, Prodigy's and our own."""
    text = checked_text(row.get("text", row.get("data")), "“text”")
    if row.get("answer", "accept") not in ("accept", "reject", "ignore"):
        raise FormatError("“answer” must be accept, reject or ignore.")
    if row.get("answer", "accept") != "accept" or row.get("_view_id") in PARTIAL_VIEWS:
        return text, []
    lists = [row[key] for key in SPAN_KEYS if isinstance(row.get(key), list)]
    if not lists and "answer" not in row:
        raise FormatError("It has no list of spans. Put them under “spans”, “entities” or “label”.")
    given = next(filter(None, lists), ())
    spans = checked_spans(text, map(_mark, given))
    if clash := overlaps_in(spans):
        raise FormatError("Two spans overlap: " + " and ".join(f"{s.label} from {s.start} to {s.end}" for s in clash))
    return text, [Given(spans, str(row.get("_annotator_id") or row.get("_session_id") or ""))]


def _topic_row(row: Json) -> tuple[str, list[Given]]:
    looked_for = row.get("looked_for")
    if not isinstance(looked_for, list | None):
        raise FormatError("“looked_for” must be a list of topics.")
    asked = looked_for and [checked_text(name, "A topic") for name in looked_for]
    topics = [checked_text(name, "A topic") for name in row["topics"]]
    return checked_text(row.get("text"), "“text”"), [Given([], looked_for=asked, topics=topics)]


def _tagged_row(line: str, row: Json) -> LabelledText:
    words, tags = row["tokens"], row.get("ner_tags", row.get("tags"))
    if not (isinstance(words, list) and isinstance(tags, list) and len(words) == len(tags)):
        raise FormatError("“tokens” and “ner_tags” must be lists of the same length.")
    if not all(isinstance(tag, str) and TAG.fullmatch(tag) for tag in tags):
        raise FormatError("“ner_tags” must be names such as O and B-PARTY, not numbers.")
    given = [TaggedWord(checked_text(word, "A token").strip(), tag, 0) for word, tag in zip(words, tags, strict=True)]
    text, spans = tagged_text([word for word in given if word.text])
    return LabelledText(line, text, [Given(spans)], tokenized=True)
