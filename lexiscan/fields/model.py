"""The rankers of a set of fields, as they are stored and as they decide. Nothing here imports SciPy."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from lexiscan.fields.candidates import CandidateValue, find_candidates
from lexiscan.fields.contract import ContractText
from lexiscan.fields.features import LABELS_OF, describe, ranked_mentions
from lexiscan.fields.finders import FINDERS_OF
from lexiscan.fields.schema import BUILT_IN, COLUMN_FIELDS, Field
from lexiscan.fields.values import value_key
from lexiscan.rules import without_overlaps
from models.fields.ranker import Option, Ranker
from models.folder import ModelError
from models.text.spans import Span

FIELDS_FILE = "fields.json"
FORMAT = 1
STARTER_FIELDS = Path(__file__).parents[2] / "models" / "starter" / FIELDS_FILE
LEAST_PROBABILITY = 0.45
"""Below this a value is left out. Giving one pays, in F1, once its probability is near half the field's F1."""
_SURE = 0.9

_UNTAUGHT = {
    "bias": -2.5,
    "mentions": -0.7,
    "name before": 2.0,
    "name after": 1.5,
    "name in the sentence": 1.0,
    "name in the heading": 0.7,
    "name defined": 3.0,
    "definition before": 1.0,
    "definition after": 1.0,
    "definition in the sentence": 0.7,
    "definition in the heading": 0.3,
    "definition defined": 1.0,
    "the role": 1.0,
    "another role": -2.0,
    "has the role": 1.5,
    "has the other role": -3.0,
    "a rival has the role": -1.5,
    "left for the role": 2.0,
    "describes a side": -3.0,
    "other name": -2.0,
    "a digit": -2.0,
    "like a place": -2.0,
    "holds another name": -1.5,
    "PARTY value": 1.0,
    "found by numbers": -2.0,
    "found by periods": -1.5,
    "found by names": -2.0,
    "PARTY pattern": 0.7,
    "about the question": 2.0,
    "found by proposed": -2.0,
    "tagger": 1.0,
}
"""Where the weights of a team's own field start: a value is likelier the nearer the field's own words stand."""


_AS_THE_PATTERNS = {"bias": -4.4, "column pattern": 4.0}
"""Where a column's weights start: they choose what its patterns would."""


class RankedValue(NamedTuple):
    candidate: CandidateValue
    probability: float
    mentions: list[Span]
    """Those that play the field's role, the most telling first, each with its share of the evidence."""


class FieldDecision(NamedTuple):
    ranked: list[RankedValue]
    """Every candidate, the likeliest first."""
    chosen: list[RankedValue]
    omission: float
    """The probability that the contract has a value where none was chosen, or one more than were chosen."""


@dataclass(frozen=True)
class FieldRanker:
    """All that is needed to decide one field."""

    field: Field
    ranker: Ranker
    finders: tuple[str, ...] = ()
    contracts: int = 0
    """How many of a team's contracts taught it."""
    tagger_share: float = 1.0
    """How much of an own field is left to the tagger: all until it is taught, then the values that no finder finds."""
    topics: bool = False
    """Whether it reads the clause model's scores, which take longer to get than all the rest."""
    starter: bool = False
    """Whether it reads what the starter's rankers make of a candidate: a landlord is a party, a notice is no term."""
    doubt: float = 0.0
    """How often a decision that looks sure is wrong all the same, as when no candidate is the right value."""

    @classmethod
    def untaught(cls, field: Field) -> "FieldRanker":
        """The starter's for a built-in field. An own field's goes by its name, its definition and the tagger."""
        if field.name in BUILT_IN:
            return starter_fields().rankers[field.name]
        if field.name in COLUMN_FIELDS:
            return cls(field, Ranker(_AS_THE_PATTERNS, single=True))
        return cls(field, Ranker(_UNTAUGHT, field.single), () if field.type == "text" else FINDERS_OF[field.type][:1])

    def decide(self, contract: ContractText) -> FieldDecision:
        """Choose the field's values in a contract, or none."""
        if self.field.type == "choice" and not self.contracts:
            return FieldDecision([], [], 0.0)  # The question's words find the clause, but not the answer.
        is_tagged = self.field.name in contract.tagger_labels and self.field.name not in BUILT_IN
        ranked = []
        if self.contracts or not is_tagged:
            ranked = self.rank(contract, find_candidates(contract, self.field, self.finders))
        if is_tagged and self.field.type != "choice":
            ranked = self._with_tagged(contract, ranked)
        elif self.field.name in contract.taught_labels and not self.contracts:
            ranked = self._with_new_wording(contract, ranked)
        if self.field.type == "text" and not self.field.single:
            ranked = _without_other_readings(ranked)
        chosen = [one for one in ranked[: 1 if self.field.single else None] if one.probability >= LEAST_PROBABILITY]
        rest = [one.probability for one in ranked[len(chosen) :]]
        trust = 1 - self.doubt
        if self.field.single and chosen:
            return FieldDecision(ranked, [one._replace(probability=trust * one.probability) for one in chosen], 0.0)
        no_more = max(0.0, 1 - sum(rest)) if self.field.single else math.prod(1 - chance for chance in rest)
        return FieldDecision(ranked, chosen, 1 - trust * no_more)

    def options(self, contract: ContractText, candidates: list[CandidateValue]) -> list[Option]:
        """The candidates as this ranker sees them."""
        options = describe(contract, self.field, candidates, self.topics)
        for label in LABELS_OF.get(self.field.type, ()) if self.starter else ():
            ranked = starter_decision(contract, label).ranked
            for candidate, option in zip(candidates, options, strict=True):
                mentions = candidate.mentions
                same = (one for one in ranked if any(map(one.candidate.mentions[0].overlaps, mentions)))
                option.features[f"{label} value"] = 2 * next((one.probability for one in same), 0.0)
        return options

    def rank(self, contract: ContractText, candidates: list[CandidateValue]) -> list[RankedValue]:
        ranking = self.ranker.rank(self.options(contract, candidates))
        ranked = [
            RankedValue(candidate, probability, _telling(ranked_mentions(candidate), shares))
            for candidate, probability, shares in zip(candidates, ranking.probabilities, ranking.shares, strict=True)
        ]
        return sorted(ranked, key=lambda one: -one.probability)

    def _with_tagged(self, contract: ContractText, ranked: list[RankedValue]) -> list[RankedValue]:
        """A value that the tagger marks is at least as likely as the tagger says, times the share left to it."""
        values = {value_key(self.field, one.candidate.value): one for one in ranked}
        for candidate in find_candidates(contract, self.field, ()):
            key = value_key(self.field, candidate.value)
            probability = self.tagger_share * 2 * candidate.mentions[0].confidence
            if key not in values or values[key].probability < probability:
                mentions = [mention._replace(confidence=0) for mention in candidate.mentions]
                values[key] = RankedValue(candidate, probability, mentions)
        return sorted(values.values(), key=lambda one: -one.probability)

    def _with_new_wording(self, contract: ContractText, ranked: list[RankedValue]) -> list[RankedValue]:
        """Fill a field that the starter's ranker leaves empty with what a team's tagger is sure of and no pattern saw.

        That ranker knows nothing of the wording that the team has labelled. The value is no more than an even bet.
        """
        if any(one.probability >= LEAST_PROBABILITY for one in ranked):
            return ranked
        hits = contract.hits_by_label[self.field.name]
        tagged = contract.tagged_by_label[self.field.name]
        sure = [span for span in tagged if span.confidence >= _SURE and not any(map(span.overlaps, hits))]
        lifted = [
            one._replace(probability=0.5) if any(span.overlaps(at) for span in sure for at in one.mentions) else one
            for one in ranked
        ]
        return sorted(lifted, key=lambda one: -one.probability)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "FieldRanker":
        field = Field(**data["field"] | {"choices": tuple(data["field"]["choices"])})
        return cls(**{**data, "field": field, "ranker": Ranker(**data["ranker"]), "finders": tuple(data["finders"])})


def _without_other_readings(ranked: list[RankedValue]) -> list[RankedValue]:
    """Leave out a longer or shorter reading of the words of a value that is given."""
    kept: list[RankedValue] = []
    given: list[Span] = []
    for one in ranked:
        if not any(map(one.mentions[0].overlaps, given)):
            kept.append(one)
            given += one.mentions[:1] * (one.probability >= LEAST_PROBABILITY)
    return kept


def _telling(mentions: list[Span], shares: list[float]) -> list[Span]:
    weighed = [
        mention._replace(confidence=share / max(shares)) for mention, share in zip(mentions, shares, strict=True)
    ]
    telling = without_overlaps(mention for mention in weighed if mention.confidence >= 0.3)
    return sorted(telling, key=lambda mention: -mention.confidence)


_STARTER_DECISIONS: WeakKeyDictionary[ContractText, dict[str, FieldDecision]] = WeakKeyDictionary()


class FieldModel:
    """The rankers that a team has taught and the own fields that it has defined. The starter stands in for the rest."""

    def __init__(self, rankers: Iterable[FieldRanker] = ()) -> None:
        self.rankers = {ranker.field.name: ranker for ranker in rankers}

    def ranker(self, name: str) -> FieldRanker:
        return self.rankers.get(name) or FieldRanker.untaught(BUILT_IN.get(name) or Field(name))

    def decide(self, name: str, contract: ContractText) -> FieldDecision:
        if name in BUILT_IN and name not in self.rankers:
            return starter_decision(contract, name)
        return self.ranker(name).decide(contract)

    def save(self, path: Path) -> None:
        stored = {"format": FORMAT, "rankers": [ranker.to_dict() for ranker in self.rankers.values()]}
        path.write_text(json.dumps(stored, separators=(",", ":")), encoding="utf-8")

    @classmethod
    def of_folder(cls, folder: Path) -> "FieldModel":
        """The rankers that a model folder holds beside its tagger, if any."""
        return cls.load(folder / FIELDS_FILE) if (folder / FIELDS_FILE).exists() else cls()

    @classmethod
    def load(cls, path: Path) -> "FieldModel":
        try:
            stored = json.loads(path.read_bytes())
            if stored["format"] != FORMAT:
                raise ModelError(f"{path} has format {stored['format']}; this LexiScan reads format {FORMAT}.")
            return cls(map(FieldRanker.from_dict, stored["rankers"]))
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise ModelError(f"The field rankers in {path} are damaged: {error}") from error


def starter_decision(contract: ContractText, label: str) -> FieldDecision:
    """The starter's decision on a built-in field, made once for each contract."""
    decisions = _STARTER_DECISIONS.setdefault(contract, {})
    if label not in decisions:
        decisions[label] = starter_fields().rankers[label].decide(contract)
    return decisions[label]


@cache
def starter_fields() -> FieldModel:
    return FieldModel.load(STARTER_FIELDS)
