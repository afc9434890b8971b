"""The values that a project knows its contracts to have, as its field rankers learn from them."""

from contextlib import suppress

from annotation.models import KnownValue
from lexiscan.fields.schema import Field
from lexiscan.fields.teaching import GoldValues
from lexiscan.fields.values import FieldValue, normalise

MOST_CONTRACTS = 500
"""A ranker learns from this many contracts, the most recently judged. More would only slow each refit."""


def gold_values(field: Field, known: KnownValue) -> GoldValues | None:
    """Read the stored values by the field's type. None if a right one no longer fits it, since the type was changed."""
    wrong: list[FieldValue] = []
    for text in known.wrong:
        with suppress(ValueError):
            wrong.append(normalise(field, text))
    try:
        return GoldValues(tuple(normalise(field, text) for text in known.right), tuple(wrong), known.complete)
    except ValueError:
        return None
