"""The record of one contract."""

from dataclasses import asdict, dataclass, field
from itertools import chain
from typing import Any, Literal


@dataclass(frozen=True)
class Entity:
    """One mention. `start` and `end` count characters of the document's text."""

    label: str
    start: int
    end: int
    text: str
    page: int
    boxes: list[list[float]]
    confidence: float


@dataclass(frozen=True)
class Party:
    name: str
    aliases: list[str]
    confidence: float
    mentions: list[int]
    role: str | None = None
    """What the party is in the deal, in lower case, such as "landlord"."""


@dataclass(frozen=True)
class Value:
    """`mentions` index the record's `entities`."""

    value: str
    confidence: float
    mentions: list[int]


@dataclass(frozen=True)
class EndDate(Value):
    derived: bool = False
    """Worked out from the start and the term, not stated."""


@dataclass(frozen=True)
class RenewalTerm(Value):
    times: int | None = None
    """How often the contract can renew, if it sets a limit."""


@dataclass(frozen=True)
class Jurisdiction(Value):
    code: str | None = None
    """ISO 3166, or None for a place that is not known."""
    from_venue: bool = False
    """The contract names no law, and its courts or seat of arbitration stand in."""


@dataclass(frozen=True)
class Amount(Value):
    currency: str | None = None
    purpose: str | None = None
    """What it is for, such as "rent"."""
    per: str | None = None
    """The period that it is paid for, as an ISO 8601 duration."""


@dataclass(frozen=True)
class YesNo:
    """The answer to a question about the contract."""

    value: bool
    confidence: float
    mentions: list[int]


@dataclass(frozen=True)
class MasterAgreement(Value):
    """The agreement that an amendment, order or schedule names as its own. `value` is its title as written."""

    date: str | None = None
    extension: str | None = None
    """The length of time that an amendment adds to its term."""


@dataclass(frozen=True)
class Fee:
    """One amount in a table, with the headings of its row and its column."""

    item: str
    heading: str | None
    value: str
    currency: str | None
    per: str | None
    page: int
    mentions: list[int]


@dataclass(frozen=True)
class Clause:
    """A passage that may bear on a topic. `relevant` says that it is over the topic's cut-off."""

    topic: str
    score: float
    relevant: bool
    start: int
    end: int
    text: str
    page: int
    boxes: list[list[float]] = field(default_factory=list)
    """Given for relevant passages only."""
    likely: bool = False
    """Whether it counts as found. A relevant passage that is not likely is only worth checking."""
    probability: float | None = None
    """That the contract has the topic, if this is its best passage."""
    says: str | None = None
    """What an assignment or a change of control needs, or how high a cap is."""


@dataclass(frozen=True)
class RecordWarning:
    code: str
    message: str
    field: str | None = None
    """The key of the record that it is about, where the code alone does not tell."""


_LISTS = {"parties": Party, "amounts": Amount, "fees": Fee, "entities": Entity, "warnings": RecordWarning}
_OPTIONAL = ("clauses", "clause_model", "text")
_SINGLES = {
    "title": Value,
    "contract_type": Value,
    "language": Value,
    "master_agreement": MasterAgreement,
    "effective_date": Value,
    "termination_date": EndDate,
    "term": Value,
    "auto_renews": YesNo,
    "renewal_term": RenewalTerm,
    "renewal_notice": Value,
    "jurisdiction": Jurisdiction,
    "venue": Jurisdiction,
    "total_value": Amount,
}


@dataclass
class Record:
    file: str
    status: Literal["ok", "failed"] = "ok"
    error: str | None = None
    pages: int = 0
    ocr_pages: list[int] = field(default_factory=list)
    model: str | None = None
    title: Value | None = None
    contract_type: Value | None = None
    language: Value | None = None
    master_agreement: MasterAgreement | None = None
    parties: list[Party] = field(default_factory=list)
    effective_date: Value | None = None
    termination_date: EndDate | None = None
    term: Value | None = None
    auto_renews: YesNo | None = None
    renewal_term: Value | None = None
    renewal_notice: Value | None = None
    jurisdiction: Jurisdiction | None = None
    venue: Jurisdiction | None = None
    amounts: list[Amount] = field(default_factory=list)
    total_value: Amount | None = None
    fees: list[Fee] = field(default_factory=list)
    fields: dict[str, list[Value]] = field(default_factory=dict)
    """The values of a project's own labels."""
    omissions: dict[str, float] = field(default_factory=dict)
    """By key or own label, the probability that the contract has a value which the record leaves out."""
    entities: list[Entity] = field(default_factory=list)
    warnings: list[RecordWarning] = field(default_factory=list)
    needs_review: bool = False
    clauses: list[Clause] | None = None
    """Best first."""
    clause_model: str | None = None
    text: str | None = None

    @classmethod
    def failed(cls, file: str, error: str, model: str | None = None) -> "Record":
        return cls(file, "failed", error, model=model, needs_review=True)

    def values(self) -> list[Party | Value | YesNo | Fee]:
        """Everything that has `mentions`."""
        singles = (getattr(self, name) for name in _SINGLES)
        return [*self.parties, *filter(None, singles), *self.amounts, *self.fees, *chain(*self.fields.values())]

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON. The clauses and the text are there only if they were asked for."""
        return {name: value for name, value in asdict(self).items() if value is not None or name not in _OPTIONAL}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Record":
        typed = dict(data)
        typed |= {name: [kind(**item) for item in data.get(name, ())] for name, kind in _LISTS.items()}
        typed |= {name: kind(**data[name]) for name, kind in _SINGLES.items() if data.get(name)}
        typed["fields"] = {
            label: [(Amount if "currency" in item else Value)(**item) for item in items]
            for label, items in data.get("fields", {}).items()
        }
        if data.get("clauses"):
            typed["clauses"] = [Clause(**item) for item in data["clauses"]]
        return cls(**typed)
