"""Measure the field rankers: the built-in fields, own fields taught from a register, and a team's conventions.

    python -m benchmarks.fields built-in DATA --score SCORE.py
    python -m benchmarks.fields renewal DATA --score SCORE.py [--sizes 50 329]
    python -m benchmarks.fields kleister DATA --score SCORE.py [--sizes 30 190]
    python -m benchmarks.fields leases DATA [--sizes 0 5 20 40]
    python -m benchmarks.fields conventions DATA

Fields are taught as a project's job teaches them, from the register's first rows, with no tagger of their own.
"""

import argparse
import contextlib
import io
import random
import runpy
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import corpus
from benchmarks.starter.public_data import SETS, read_contracts
from lexiscan.extraction import Extractor
from lexiscan.fields.contract import ContractText
from lexiscan.fields.model import FieldRanker
from lexiscan.fields.schema import BUILT_IN, RECORD_KEYS, Field
from lexiscan.fields.teaching import FieldExample, GoldValues, f1, matches, teach_field
from lexiscan.fields.values import normalise
from lexiscan.reading import read
from lexiscan.validation.review import certainty

Row = dict[str, Any]

RENEWAL = {
    "renewal_term": Field("RENEWAL_TERM", "duration", single=True),
    "renewal_notice": Field("RENEWAL_NOTICE", "duration", single=True),
}
KLEISTER = {
    "parties": Field("SIGNATORY", "name"),
    "effective_date": Field("BEGINS", "date", single=True),
    "term": Field("LASTS", "duration", single=True),
    "jurisdiction": Field("SEAT", "text", single=True),
}
LEASE_FIELDS = ("landlord", "tenant", "monthly_rent", "deposit", "notice_period")
CORRECTED = 20
SEEDS = 3


class Evaluator:
    """The data, read once, and its scoring script."""

    def __init__(self, data: Path, score: Path | None) -> None:
        self.data = data
        self.script = runpy.run_path(str(score)) if score else {}
        self.extractor = Extractor()
        self.contracts = cache(self._contracts)

    def _contracts(self, name: str, split: str) -> dict[str, ContractText]:
        return {
            one.known.document: self.extractor.propose(one.document) for one in read_contracts(self.data, name, split)
        }

    def rows(self, name: str, file: str) -> list[Row]:
        return self.script["read_rows"](self.data / name / f"{file}.jsonl")

    def written(self, contract: corpus.Contract) -> ContractText:
        return self.extractor.propose(read(contract.text.encode(), "contract.txt"))

    def score(self, title: str, gold: list[Row], records: dict[str, Row]) -> set[str]:
        """Print the F1 of each field, and return the contracts that have an error."""
        with contextlib.redirect_stdout(io.StringIO()) as output:
            self.script["score_fields"](gold, records, True)
        lines = output.getvalue().splitlines()
        print(title, *(f"{line.split()[0]} {line.split()[6]}" for line in lines if ": want" not in line), sep=" | ")
        return {line.split()[0] for line in lines if ": want" in line}


def example(field: Field, contract: ContractText, values: Iterable[str], group: str) -> FieldExample:
    return FieldExample(contract, GoldValues(tuple(normalise(field, value) for value in values)), group)


def tally(ranker: FieldRanker, one: FieldExample) -> Counter[str]:
    chosen = ranker.decide(one.contract).chosen
    right = sum(
        any(matches(one.contract, ranker.field, c.candidate, value) for c in chosen) for value in one.gold.right
    )
    return Counter(said=len(chosen), wanted=len(one.gold.right), right=right)


def built_in(evaluator: Evaluator, _: Sequence[int]) -> None:
    held_out = corpus.load("held-out")
    keys = ("id", *(RECORD_KEYS[name] for name in BUILT_IN))
    sets = {name: (evaluator.rows(name, "dev-fields"), evaluator.contracts(name, "dev")) for name in SETS}
    sets["held-out kinds"] = (
        [{key: one.fields[key] for key in keys} for one in held_out],
        {one.id: evaluator.written(one) for one in held_out},
    )
    outcomes = []
    for name, (gold, contracts) in sets.items():
        records = {key: evaluator.extractor.decide(contract, key) for key, contract in contracts.items()}
        wrong = evaluator.score(name, gold, {key: record.to_dict() for key, record in records.items()})
        rows = np.array([(record.needs_review, key in wrong, certainty(record)) for key, record in records.items()])
        outcomes += [rows] * (name in SETS)
        report_flags(rows)
    print("nda and cuad together")
    report_flags(pooled := np.vstack(outcomes))
    for low, high in ((0, 0.4), (0.4, 0.6), (0.6, 0.8), (0.8, 1)):
        band = pooled[(pooled[:, 2] > low) & (pooled[:, 2] <= high)]
        print(
            f"  {len(band)} records {band[:, 2].mean():.0%} certain on average: {1 - band[:, 1].mean():.0%} all right"
        )


def report_flags(rows: np.ndarray) -> None:
    unflagged = rows[rows[:, 0] == 0]
    print(
        f"  flagged {rows[:, 0].mean():.0%}; of the other {len(unflagged)}, {unflagged[:, 1].sum():.0f} have an error"
    )


def own_fields(
    evaluator: Evaluator, fields: dict[str, Field], name: str, file: str, sizes: Sequence[int], starter: bool
) -> None:
    gold = [{key: row[key] for key in ("id", *fields) if key in row} for row in evaluator.rows(name, f"dev-{file}")]
    train, dev = evaluator.contracts(name, "train"), evaluator.contracts(name, "dev")
    for size in sizes:
        rows = evaluator.rows(name, f"train-{file}")[:size]
        records: dict[str, Row] = {key: {} for key in dev}
        for key, field in fields.items():
            examples = [example(field, train[row["id"]], row[key], row["id"]) for row in rows if key in row]
            ranker = teach_field(field, examples, clause_model=starter).ranker
            for document, contract in dev.items():
                values = [one.candidate.value.value for one in ranker.decide(contract).chosen]
                single = {"value": values[0]} if values else None
                records[document][key] = single if field.single else [{"name": value} for value in values]
        evaluator.score(f"From {len(rows)} contracts", gold, records)


def renewal(evaluator: Evaluator, sizes: Sequence[int]) -> None:
    own_fields(evaluator, RENEWAL, "cuad", "register", sizes or (50, 329), starter=True)


def kleister(evaluator: Evaluator, sizes: Sequence[int]) -> None:
    own_fields(evaluator, KLEISTER, "nda", "fields", sizes or (30, 190), starter=False)


def leases(evaluator: Evaluator, sizes: Sequence[int]) -> None:
    """Taught on leases of the training kinds, and scored on leases of other kinds and countries."""
    train, test = (
        [one for one in corpus.load(split) if one.contract_type == "lease"] for split in ("train", "held-out")
    )
    texts = {one.id: evaluator.written(one) for one in train + test}
    for size in sizes or (0, 5, 20, 40):
        counts: dict[str, Counter[str]] = {key: Counter() for key in LEASE_FIELDS}
        for key in LEASE_FIELDS:
            kind, definition = corpus.TEAM_FIELDS[key]
            field = Field(key.upper(), kind, kind != "name", definition)
            examples = {one.id: example(field, texts[one.id], one.team_fields[key], one.id) for one in train + test}
            for seed in range(SEEDS):
                taught = [examples[one.id] for one in random.Random(seed).sample(train, size)]
                ranker = teach_field(field, taught, clause_model=True).ranker if size else FieldRanker.untaught(field)
                counts[key] += sum((tally(ranker, examples[one.id]) for one in test), Counter())
        counts["all"] = sum(counts.values(), Counter())
        print(f"From {size} leases", *(f"{key} {100 * f1(found):.1f}" for key, found in counts.items()), sep=" | ")


def conventions(evaluator: Evaluator, _: Sequence[int]) -> None:
    """A team corrects twenty contracts to its own convention. How many of the others then follow it?"""
    written = [*corpus.load("train"), *corpus.load("held-out")]
    guarantors = [one for one in written if "guarantor" in one.fields["roles"]]
    cases = {
        "The commencement date, never the signing date": ("EDATE", {one: one.values("EDATE")[:1] for one in written}),
        "The signing date, never the commencement date": (
            "EDATE",
            {one: one.team_fields["signing_date"] for one in written if one.team_fields["signing_date"]},
        ),
        "Guarantors are not parties": ("PARTY", dict.fromkeys(corpus.versions(guarantors, 2))),
    }
    for title, (name, wanted) in cases.items():
        field = BUILT_IN[name]
        examples = [_convention(field, evaluator.written(one), one, values) for one, values in wanted.items()]
        starter = FieldRanker.untaught(field)
        followed = []
        for seed in range(SEEDS):
            groups = sorted({one.group for one in examples})
            random.Random(seed).shuffle(groups)
            taught = sorted(examples, key=lambda one, groups=groups: groups.index(one.group))[:CORRECTED]
            ranker = teach_field(field, [replace(one, group=str(at)) for at, one in enumerate(taught)]).ranker
            new = [one for one in examples if one.group not in {lesson.group for lesson in taught}]
            followed += [(_follows(starter, one), _follows(ranker, one)) for one in new]
        before, after = np.mean(followed, axis=0)
        print(
            f"{title}: {before:.0%} before, {after:.0%} after ({len(followed) // SEEDS} new contracts, {SEEDS} seeds)"
        )


def _convention(
    field: Field, contract: ContractText, written: corpus.Contract, values: list[str] | None
) -> FieldExample:
    group = written.id.split("-v")[0]
    if values is not None:
        return example(field, contract, values, group)
    guarantors = written.team_fields["guarantor"]
    taught = example(field, contract, (name for name in written.fields["parties"] if name not in guarantors), group)
    return replace(taught, gold=replace(taught.gold, wrong=tuple(normalise(field, name) for name in guarantors)))


def _follows(ranker: FieldRanker, one: FieldExample) -> bool:
    """With values to leave out: none of them is given, and another party still is. Otherwise: the value is right."""
    if one.gold.wrong:
        unwanted = tally(ranker, replace(one, gold=GoldValues(one.gold.wrong)))
        return not unwanted["right"] and tally(ranker, one)["right"] > 0
    return f1(tally(ranker, one)) == 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parts = {part.__name__.replace("_", "-"): part for part in (built_in, renewal, kleister, leases, conventions)}
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("data", type=Path)
    parser.add_argument("--score", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=())
    options = parser.parse_args()
    if options.score is None and {"built-in", "renewal", "kleister"} & set(options.parts):
        parser.error("this part needs --score")
    evaluator = Evaluator(options.data, options.score)
    for part in options.parts:
        parts[part](evaluator, options.sizes)


if __name__ == "__main__":
    main()
