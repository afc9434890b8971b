"""Train the starter's rankers, which decide the built-in fields."""

import math
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from lexiscan.fields.candidates import find_candidates
from lexiscan.fields.contract import ContractText
from lexiscan.fields.model import FieldModel, FieldRanker
from lexiscan.fields.schema import BUILT_IN, Field
from lexiscan.fields.teaching import FieldExample, GoldValues, f1, target_of, teach
from lexiscan.fields.values import FieldValue
from lexiscan.known_values import KnownValues
from lexiscan.known_values.projection import implied_terms
from models.fields.ranker import Ranker
from models.fields.training import RIGHT
from models.text.spans import Span

PENALTY = 1.5
_FINDERS = ("missed",)
_WITHOUT_A_TAGGER = 0.3
"""The weight of each contract's second reading, by the patterns alone, which `build_record` gets."""
_UNFAMILIAR = 0.15
"""The weight of a third reading, in which a right value goes unmarked. The patterns were written for these contracts,
and miss more in others."""
_RARE_CUES = {"beside its state": -7.0, "another period": -7.0, "signed again later": -3.0, "consortium": 10.0}
_RARE_CUES |= {"an officer": -5.0, "beside its country": 3.0}
"""Too few contracts show these to learn their weights from nothing."""


def train_rankers(contracts: Sequence[tuple[ContractText, KnownValues]]) -> tuple[FieldModel, dict[str, float]]:
    """The rankers, and each one's F1 in cross-validation."""
    versions = Counter(known.document for _, known in contracts)
    rankers, scores = [], {}
    for name, field in BUILT_IN.items():
        prior = {"bias": -2.0, "mentions": -0.7, f"{name} pattern": 2.5, "tagger": 2.0, **_RARE_CUES}
        start = FieldRanker(field, Ranker(prior, field.single), _FINDERS)
        examples = [
            replace(example, weight=example.weight / math.sqrt(versions[known.document]))
            for contract, known in contracts
            for example in _examples(contract, known, name)
        ]
        taught = teach(start, examples, _FINDERS, [PENALTY])
        rankers.append(replace(taught.ranker, contracts=0, tagger_share=1.0))
        scores[name] = round(100 * f1(taught.held_out), 1)
    return FieldModel(rankers), scores


def _examples(contract: ContractText, known: KnownValues, name: str) -> Iterator[FieldExample]:
    values = known.values.get(name)
    if name == "TERM" and values is None:
        # CUAD gives no term, only an end that was often computed from one.
        has_none = known.values.get("TDATE") == [] and all(
            hit.confidence < 0.8 for hit in contract.hits_by_label["TERM"]
        )
        values = implied_terms(contract, known.values) or ([] if has_none else None)
    if values is not None:
        field, gold = BUILT_IN[name], GoldValues(tuple(map(FieldValue, values)))
        right = [
            one for one in find_candidates(contract, field, _FINDERS) if target_of(contract, field, one, gold) == RIGHT
        ]
        yield FieldExample(contract, gold, known.document)
        patterns_only = contract.without_tagger()
        yield FieldExample(patterns_only, gold, known.document, _WITHOUT_A_TAGGER)
        if right:
            missed = random.Random(contract.text).choice(right)
            unfamiliar = contract.without(missed.mentions)
            if missed.value in (one.value for one in find_candidates(unfamiliar, field, _FINDERS)):
                yield FieldExample(unfamiliar, gold, known.document, _UNFAMILIAR)
        if right and field.single:
            yield _silent_on(contract, field, gold, known.document)


def _silent_on(contract: ContractText, field: Field, gold: GoldValues, group: str) -> FieldExample:
    """The contract without the sentences that state the field. Nearly every public one states its law and date."""
    text = contract.text
    stated = [Span(*contract.sentence_of(hit), "") for hit in contract.hits_by_label[field.name]]
    for start, end, *_ in stated:
        text = text[:start] + " " * (end - start) + text[end:]
    rest = contract.without(stated)
    silent = ContractText(replace(contract.document, text=text), rest.hits, rest.tagged, rest.tagger_labels)
    others = (one for one in find_candidates(silent, field, _FINDERS) if target_of(silent, field, one, gold) != RIGHT)
    return FieldExample(
        silent, GoldValues(wrong=tuple(one.value for one in others), complete=False), group, _UNFAMILIAR
    )
