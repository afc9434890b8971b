"""Teaching a field's ranker from contracts whose values a register or a reviewer gives."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from lexiscan.fields.candidates import CLAUSES, CandidateValue, find_candidates
from lexiscan.fields.contract import ContractText
from lexiscan.fields.finders import FINDERS_OF
from lexiscan.fields.model import LEAST_PROBABILITY, FieldRanker
from lexiscan.fields.schema import BUILT_IN, STANDARD_FIELDS, Field
from lexiscan.fields.values import FieldValue, same_value, within_a_day
from lexiscan.values.dates import parse_date
from lexiscan.values.durations import parse_duration
from lexiscan.values.names import party_name
from models.fields.training import OPEN, RIGHT, WRONG, RankingExample, fit_ranker

_PENALTIES = (0.1,)
_BUILT_IN_PENALTIES = (3.0, 0.5, 0.1)
"""A team that agrees with the starter should move it little, and one with another convention far."""
_CONTRACTS_TO_TRUST_A_GAIN = 10
_CONTRACTS_TO_FIND_A_TOPIC = 12
_ON_TOPIC = 0.3
_CONTRACTS_WORTH_A_TAGGER = 10
_CONTRACTS_TO_CHOOSE_FINDERS = 60
_NEARLY_THE_NAME = 0.6
_LEAST_SHARE_FOUND = 0.03
_LOOKS_SURE = 0.8
_USUAL_DOUBT, _CONTRACTS_WORTH_THE_USUAL = 0.05, 10
_LEAST_DOUBT = 0.025
"""New contracts hold surprises that cross-validation cannot show."""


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


def _errors(counts: Counter[str]) -> int:
    return counts["said"] + counts["wanted"] - 2 * counts["right"]


def teach_field(field: Field, examples: Sequence[FieldExample], *, starter: bool = False) -> Taught:
    """Teach a project's field. A built-in one keeps the starter's ranker unless the new one proves better.

    With `starter`, an own field reads the starter's rankers, and its clause model if it belongs to one of the topics.
    """
    start = FieldRanker.untaught(field)
    if field.name in STANDARD_FIELDS:
        taught = teach(start, examples, penalties=_BUILT_IN_PENALTIES)
        errors = _errors(taught.before)
        # A small gain may be luck. It is trusted only where the starter's ranker, moved a little, picks one value.
        is_safe = field.name in BUILT_IN and field.single and len(examples) >= _CONTRACTS_TO_TRUST_A_GAIN
        is_better = errors - _errors(taught.held_out) >= (1 if is_safe else max(2, math.sqrt(errors)))
        return taught if is_better else Taught(start, taught.before, taught.before)
    if starter and field.type == "choice":
        return teach(replace(start, topics=True), examples, [CLAUSES])
    return teach(replace(start, starter=starter, topics=starter and _has_a_topic(field, examples)), examples)


def _has_a_topic(field: Field, examples: Sequence[FieldExample]) -> bool:
    """Whether the right values often stand in clauses of one topic."""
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
    penalties: Sequence[float] = _PENALTIES,
) -> Taught:
    """Fit a ranker, starting from an untaught one's weights. Without `finders` it keeps those that prove useful."""
    field = start.field
    examples = list(map(_as_stated, examples)) if field.name == "TDATE" else examples
    finders = _useful_finders(start, examples) if finders is None else tuple(finders)
    described = [_described(replace(start, finders=finders), example) for example in examples]
    fit = fit_ranker(described, start.ranker, penalties=penalties)
    # The ranker in use is judged on its own candidates, since more would only mislead it.
    is_rival = field.name in STANDARD_FIELDS and finders != start.finders
    as_before = [_described(start, example) for example in examples] if is_rival else described
    before = [start.ranker.rank(example.options).probabilities for example in as_before]
    found = sum(
        RIGHT in example.targets or not one.gold.right for example, one in zip(described, examples, strict=True)
    )
    tagger_share = round(1 - found / (len(examples) + _CONTRACTS_WORTH_A_TAGGER), 3)
    ranker = replace(start, ranker=fit.ranker, finders=finders, contracts=len(examples), tagger_share=tagger_share)
    return Taught(
        replace(ranker, doubt=_doubt(field, examples, described, fit.held_out)),
        _tally(field, examples, described, fit.held_out),
        _tally(field, examples, as_before, before),
    )


def _as_stated(example: FieldExample) -> FieldExample:
    """An end date that is not in the text was worked out from the term. So the ranker is right to give none."""
    contract, field, gold = example.contract, STANDARD_FIELDS["TDATE"], example.gold
    dates = find_candidates(contract, field, FINDERS_OF["date"]) if gold.right else []
    stated = tuple(value for value in gold.right if any(matches(contract, field, one, value) for one in dates))
    return replace(example, gold=replace(gold, right=stated))


def _described(ranker: FieldRanker, example: FieldExample) -> RankingExample:
    candidates = find_candidates(example.contract, ranker.field, ranker.finders)
    targets = _targets(example, ranker.field, candidates)
    return RankingExample(ranker.options(example.contract, candidates), targets, example.group, example.weight)


def _targets(example: FieldExample, field: Field, candidates: list[CandidateValue]) -> list[int]:
    """A register may give a name with a word more or less than any candidate has. The nearest is then meant."""
    contract, gold = example.contract, example.gold
    targets = [target_of(contract, field, candidate, gold) for candidate in candidates]
    for value in gold.right if field.type == "name" else ():
        if not any(matches(contract, field, candidate, value) for candidate in candidates):
            shares = [_shared_words(candidate.value, value) for candidate in candidates]
            if max(shares, default=0) >= _NEARLY_THE_NAME:
                targets[shares.index(max(shares))] = RIGHT
    return targets


def _shared_words(one: FieldValue, other: FieldValue) -> float:
    first, second = (set(party_name(name.value).words) for name in (one, other))
    return len(first & second) / len(first | second) if first and (first <= second or second <= first) else 0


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
    return value.value in days or (field.name == "TDATE" and within_a_day(days[0], value.value))


def _days(value: FieldValue) -> int:
    duration = parse_duration(value.value)
    months, days = duration.length if duration else (0, 0)
    return 365 * (months // 12) + 30 * (months % 12) + days


def _useful_finders(start: FieldRanker, examples: Sequence[FieldExample]) -> tuple[str, ...]:
    """The untaught ranker's finders, and each other that finds right values which those before it miss."""
    field = start.field
    answered = [example for example in examples if example.gold.right][:_CONTRACTS_TO_CHOOSE_FINDERS]
    wanted = [(example.contract, value) for example in answered for value in example.gold.right]

    def missed(
        values: list[tuple[ContractText, FieldValue]], finders: list[str]
    ) -> list[tuple[ContractText, FieldValue]]:
        found = {contract: find_candidates(contract, field, finders) for contract in dict(values)}
        return [
            (contract, value)
            for contract, value in values
            if not any(matches(contract, field, candidate, value) for candidate in found[contract])
        ]

    kept = list(start.finders)
    missing = missed(wanted, kept) if field.name in STANDARD_FIELDS or kept else wanted
    for finder in (finder for finder in FINDERS_OF[field.type] if finder not in kept):
        still = missed(missing, [finder])
        is_needed = len(missing) - len(still) >= max(1, _LEAST_SHARE_FOUND * len(wanted))
        if is_needed or (finder == "periods" and field.name not in STANDARD_FIELDS):
            kept.append(finder)
            missing = still
    return tuple(kept)


def _doubt(
    field: Field, examples: Sequence[FieldExample], described: list[RankingExample], probabilities: list[list[float]]
) -> float:
    """By how much the surest decisions of cross-validation fell short of their probabilities."""
    expected, right = _CONTRACTS_WORTH_THE_USUAL * 1.0, _CONTRACTS_WORTH_THE_USUAL * (1 - _USUAL_DOUBT)
    for example, ranking, chances in zip(examples, described, probabilities, strict=True):
        sureness = max([1 - sum(chances), *chances]) if field.single else math.prod(max(p, 1 - p) for p in chances)
        if example.gold.complete and sureness >= _LOOKS_SURE:
            expected += example.weight * sureness
            right += example.weight * (not _errors(_tally(field, [example], [ranking], [chances])))
    return round(max(_LEAST_DOUBT, 1 - right / expected), 3)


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
