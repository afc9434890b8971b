"""Shows a language model's proposed values in a record, marked as such until a reviewer settles them."""

from annotation.labelling.known_values import gold_values
from annotation.models import Document, ValueSource
from lexiscan import reading
from lexiscan.fields.schema import Field
from lexiscan.record import Amount, Entity, Record, RecordWarning, Value

UNCHECKED = 0.5
"""The confidence of a proposal. Nothing measures it, so it is put where it flags the record."""


def proposals_add(record: Record, document: Document, read: reading.Document, fields: tuple[Field, ...]) -> None:
    """Put each proposal in place of the ranker's values, unless a register gives the field for this contract."""
    rows = list(document.known_values.exclude(source=ValueSource.REVIEW)) if fields and document.pk else []
    in_a_register = {row.label for row in rows if row.source == ValueSource.REGISTER}
    proposed = {row.label: row for row in rows if row.right and row.label not in in_a_register}
    for field in fields:
        if field.name not in proposed or not (gold := gold_values(field, proposed[field.name])):
            continue
        values: list[Value] = []
        for (value, currency), (start, end) in zip(gold.right, proposed[field.name].quotes, strict=True):
            place = (read.text[start:end], read.page_of(start), read.boxes(start, end))
            record.entities.append(Entity(field.name, start, end, *place, UNCHECKED))
            mentions = [len(record.entities) - 1]
            is_amount = field.type == "money"
            values.append(
                Amount(value, UNCHECKED, mentions, currency) if is_amount else Value(value, UNCHECKED, mentions)
            )
        record.fields[field.name] = values
        record.omissions.pop(field.name, None)
        message = f"{field.name.replace('_', ' ').capitalize()} is a language model's proposal. Confirm or correct it."
        record.warnings.append(RecordWarning("model_labelled", message, field.name))
        record.needs_review = True
