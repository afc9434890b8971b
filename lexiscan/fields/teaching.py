"""Teaching a field's ranker from contracts whose values a register or a reviewer gives."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from lexiscan.fields.candidates import CandidateValue, find_candidates
from lexiscan.fields.contract import ContractText
from lexiscan.fields.features import describe
from lexiscan.fields.finders import FINDERS_OF
from lexiscan.fields.model import LEAST_PROBABILITY, FieldRanker
from lexiscan.fields.schema import STANDARD_FIELDS, Field
from lexiscan.fields.values import FieldValue, same_value
from lexiscan.values.dates import parse_date
from lexiscan.values.durations import parse_duration
from models.fields.training import OPEN, RIGHT, WRONG, RankingExample, fit_ranker

_PENALTY = 0.1
_BUILT_IN_PENALTY = 0.15
_CONTRACTS_TO_FIND_A_TOPIC = 12
_ON_TOPIC = 0.3
_CONTRACTS_WORTH_A_TAGGER = 10
_CONTRACTS_TO_CHOOSE_FINDERS = 60
_LEAST_SHARE_FOUND = 0.03


@dataclass(frozen=True)
class GoldValues:
    """What is known of one field in one contract."""

    right: tuple[FieldValue, ...] = ()
    wrong: tuple[FieldValue, ...] = ()
    complete: bool = True
    """Every other value is wrong. With no right values, the contract has none."""


@dataclass(frozen=True)
class FieldExample:
    contract: ContractText
    gold: GoldValues
    group: str
    """Shared by versions of one contract. Those on one template stay apart: its wording is what is to be learnt."""
    weight: float = 1.0


@dataclass(frozen=True)
class Taught:
    ranker: FieldRanker
    held_out: Counter[str]
    """Values `said`, `wanted` and `right`, each contract judged by a ranker that had not seen it."""
    before: Counter[str]
    """The same for the ranker that teaching started from."""


def f1(counts: Counter[str]) -> float:
    return 2 * counts["right"] / (counts["said"] + counts["wanted"]) if counts["said"] + counts["wanted"] else 1.0


def teach_field(field: Field, examples: Sequence[FieldExample], *, clause_model: bool = False) -> Taught:
    """Teach a project's field. A built-in one keeps the starter's ranker unless the new one proves better.

    With `clause_model`, an own field that belongs to one of the starter's topics reads that model's scores.
    """
    start = FieldRanker.untaught(field)
    if field.name in STANDARD_FIELDS:
        taught = teach(start, examples, penalty=_BUILT_IN_PENALTY)
        return taught if f1(taught.held_out) > f1(taught.before) else Taught(start, taught.before, taught.before)
    return teach(replace(start, topics=clause_model and _has_a_topic(field, examples)), examples)


def _has_a_topic(field: Field, examples: Sequence[FieldExample]) -> bool:
    """Whether the right values often stand in clauses of one topic. A choice's question may be about any."""
    if field.type == "choice":
        return True
    answered = [example for example in examples if example.gold.right][:_CONTRACTS_TO_FIND_A_TOPIC]
    counts: Counter[str] = Counter()
    for example in answered:
        contract = example.contract
        candidates = find_candidates(contract, field, FINDERS_OF[field.type][:2])
        right = (one for one in candidates if target_of(contract, field, one, example.gold) == RIGHT)
        scores = (contract.topics_at(mention).items() for one in right for mention in one.mentions)
        counts.update({topic for found in scores for topic, score in found if score >= _ON_TOPIC})
    return max(counts.values(), default=0) >= max(2, len(answered) / 2)


def teach(
    start: FieldRanker,
    examples: Sequence[FieldExample],
    finders: Sequence[str] | None = None,
    penalty: float = _PENALTY,
) -> Taught:
    """Fit a ranker, starting from an untaught one's weights. Without `finders` it keeps those that prove useful."""
    field = start.field
    finders = _useful_finders(field, examples) if finders is None else tuple(finders)
    described = []
    for example in examples:
        candidates = find_candidates(example.contract, field, finders)
        targets = [target_of(example.contract, field, candidate, example.gold) for candidate in candidates]
        described.append(
            RankingExample(
                describe(example.contract, field, candidates, start.topics), targets, example.group, example.weight
            )
        )
    fit = fit_ranker(described, start.ranker, penalty=penalty)
    before = [start.ranker.rank(example.options).probabilities for example in described]
    found = sum(
        RIGHT in example.targets or not one.gold.right for example, one in zip(described, examples, strict=True)
    )
    tagger_share = round(1 - found / (len(examples) + _CONTRACTS_WORTH_A_TAGGER), 3)
    return Taught(
        replace(start, ranker=fit.ranker, finders=finders, contracts=len(examples), tagger_share=tagger_share),
        _tally(field, examples, described, fit.held_out),
        _tally(field, examples, described, before),
    )


def target_of(contract: ContractText, field: Field, candidate: CandidateValue, gold: GoldValues) -> int:
    if any(matches(contract, field, candidate, value) for value in gold.right):
        return RIGHT
    return WRONG if gold.complete or any(matches(contract, field, candidate, value) for value in gold.wrong) else OPEN


def matches(contract: ContractText, field: Field, candidate: CandidateValue, value: FieldValue) -> bool:
    """Whether the candidate is this known value. A date in figures may be read either way while nothing shows which."""
    if field.type == "money":  # "Rs" and "$" leave the currency open, and the record settles it later.
        return same_value(field, FieldValue(candidate.value.value), value)
    if field.type == "duration":  # A register that counts in days gives a month's notice as 30.
        return _days(candidate.value) == _days(value)
    if field.type != "date":
        return same_value(field, candidate.value, value)
    written = parse_date(contract.words(candidate.mentions[0]))
    open_order = written and written.ambiguous and contract.date_order is None
    days = [reading.isoformat() for reading in written.readings] if written and open_order else [candidate.value.value]
    return value.value in days or (field.name == "TDATE" and _within_a_day(days[0], value.value))


def _days(value: FieldValue) -> int:
    duration = parse_duration(value.value)
    months, days = duration.length if duration else (0, 0)
    return 365 * (months // 12) + 30 * (months % 12) + days


def _within_a_day(one: str, other: str) -> bool:
    """Registers differ on whether the last day counts."""
    return len(one) == len(other) == 10 and abs((date.fromisoformat(one) - date.fromisoformat(other)).days) <= 1


def _useful_finders(field: Field, examples: Sequence[FieldExample]) -> tuple[str, ...]:
    """The type's first finder, and each other that finds right values which those before it miss."""
    answered = [example for example in examples if example.gold.right][:_CONTRACTS_TO_CHOOSE_FINDERS]
    missing = [(example.contract, value) for example in answered for value in example.gold.right]
    least = max(1, _LEAST_SHARE_FOUND * len(missing))
    kept = []
    for finder in FINDERS_OF[field.type]:
        found = {contract: find_candidates(contract, field, [finder]) for contract, _ in dict(missing).items()}
        still = [
            (contract, value)
            for contract, value in missing
            if not any(matches(contract, field, candidate, value) for candidate in found[contract])
        ]
        if len(missing) - len(still) >= least or (
            field.type != "text" and finder in (FINDERS_OF[field.type][0], "periods")
        ):
            kept.append(finder)
            missing = still
    return tuple(kept)


def _tally(
    field: Field, examples: Sequence[FieldExample], described: list[RankingExample], probabilities: list[list[float]]
) -> Counter[str]:
    counts: Counter[str] = Counter()
    for example, ranking, chances in zip(examples, described, probabilities, strict=True):
        ranked = sorted(zip(chances, ranking.targets, strict=True), reverse=True)[: 1 if field.single else None]
        said = [target for chance, target in ranked if chance >= LEAST_PROBABILITY and target != OPEN]
        wanted = min(len(example.gold.right), 1) if field.single else len(example.gold.right)
        counts.update(said=len(said), right=min(wanted, said.count(RIGHT)), wanted=wanted)
    return counts
