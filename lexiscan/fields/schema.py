"""What a field is: a name, a type, a definition, and one value or many."""

from dataclasses import dataclass
from typing import Literal

FieldType = Literal["text", "name", "date", "duration", "money", "number", "percent", "choice", "place"]
OWN_TYPES: tuple[FieldType, ...] = ("text", "name", "date", "duration", "money", "number", "percent", "choice")
"""The types that a project's own field can have."""
YES_OR_NO = ("Yes", "No")


@dataclass(frozen=True)
class Field:
    name: str
    """The label, such as MONTHLY_RENT."""
    type: FieldType = "text"
    single: bool = False
    definition: str = ""
    choices: tuple[str, ...] = ()

    @property
    def answers(self) -> tuple[str, ...]:
        """What a choice field can say."""
        return self.choices or YES_OR_NO


BUILT_IN = {
    field.name: field
    for field in (
        Field("PARTY", "name"),
        Field("EDATE", "date", single=True),
        Field("TDATE", "date", single=True),
        Field("TERM", "duration", single=True),
        Field("JUR", "place", single=True),
    )
}
"""The default labels that a ranker decides. MONEY marks every amount, so there is nothing to choose."""
COLUMN_FIELDS = {
    field.name: field
    for field in (
        Field("record.title", "text", single=True),
        Field("record.renewal_term", "duration", single=True),
        Field("record.renewal_notice", "duration", single=True),
        Field("record.venue", "place", single=True),
    )
}
"""The register's columns, named so that no label can be. Patterns decide them until reviews teach a better ranker."""
STANDARD_FIELDS = BUILT_IN | COLUMN_FIELDS
DEFAULT_FIELDS = BUILT_IN | {"MONEY": Field("MONEY", "money")}
RECORD_KEYS = {
    "PARTY": "parties",
    "EDATE": "effective_date",
    "TDATE": "termination_date",
    "TERM": "term",
    "JUR": "jurisdiction",
} | {name: name.removeprefix("record.") for name in COLUMN_FIELDS}
