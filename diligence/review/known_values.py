"""Turns a contract's review into known values, from which the field rankers learn."""

from collections.abc import Sequence
from typing import Any

from annotation.models import Document, KnownValue, ValueSource
from diligence.models.contracts import Verdict, VerdictKind
from diligence.records.verified import ReviewedRecord
from lexiscan.fields.schema import BUILT_IN, COLUMN_FIELDS, RECORD_KEYS, STANDARD_FIELDS, Field
from lexiscan.fields.values import same_text
from lexiscan.record import Record


def known_values_update(document: Document, found: Record, record: ReviewedRecord, verdicts: Sequence[Verdict]) -> None:
    """Turn a review into known values, from which the fields are learnt. Call with the project's lock.

    `found` is the model's record, and `record` the same after the current verdicts.
    Signing off settles every field. Before that, a verdict speaks only of its own field: the values that the reviewer
    left standing there are right, those removed or corrected are wrong, and one may still be missing.
    """
    fields = STANDARD_FIELDS | {label.name: label.field for label in document.project.entity_labels() if label.is_own}
    rows = list(document.known_values.all())
    held = {row.label: row for row in rows if row.source == ValueSource.REVIEW}
    signed_off = bool(record.review.signed_off_by)
    for name, field in fields.items():
        key = RECORD_KEYS.get(name, name)
        own = [verdict for verdict in verdicts if verdict.field == key]
        # A record that was made before the field was added says nothing of it.
        if not own and not (
            signed_off and (name in BUILT_IN or name in found.fields or (name in COLUMN_FIELDS and found.language))
        ):
            if name in held:
                held[name].delete()
            continue
        known = held.get(name) or KnownValue(document=document, label=name, source=ValueSource.REVIEW)
        before = known.right, known.wrong, known.complete
        if not known.pk and not any(row.label == name for row in rows):
            known.first_guess = _texts(found, key)
        known.right = _texts(record, key)
        removed = [_text(verdict.value) for verdict in own if verdict.kind == VerdictKind.REMOVED]
        shown = dict.fromkeys([*removed, *known.wrong, *_texts(found, key)])
        known.wrong = [text for text in shown if not _among(field, text, known.right)]
        known.complete = signed_off or (field.single and bool(known.right))
        if known.first_guess is not None:
            known.guessed_right = len(known.first_guess) == len(known.right) and all(
                _among(field, text, known.right) for text in known.first_guess
            )
        if not known.pk or before != (known.right, known.wrong, known.complete):
            known.save()


def _among(field: Field, text: str, others: list[str]) -> bool:
    return any(same_text(field, text, other) for other in others)


def _texts(record: Record, key: str) -> list[str]:
    held = getattr(record, key) if key in RECORD_KEYS.values() else record.fields.get(key)
    return [_text(vars(item)) for item in (held if isinstance(held, list) else [held]) if item]


def _text(value: dict[str, Any]) -> str:
    return value.get("name") or f"{value.get('currency') or ''} {value['value']}".strip()
