"""Measure the field rankers: the built-in fields, own fields taught from a register, and a team's conventions.

    python -m benchmarks.fields built-in DATA --score SCORE.py
    python -m benchmarks.fields taught DATA --score SCORE.py [--sizes 49] [--train]
    python -m benchmarks.fields renewal DATA --score SCORE.py [--sizes 50 329] [--train]
    python -m benchmarks.fields kleister DATA --score SCORE.py [--sizes 30 190] [--train]
    python -m benchmarks.fields leases DATA [--sizes 0 5 20 40] [--train]
    python -m benchmarks.fields choices DATA --score SCORE.py [--sizes 30]
    python -m benchmarks.fields conventions DATA
    python -m benchmarks.fields order DATA --score SCORE.py [--sizes 20]
    python -m benchmarks.fields refresh DATA --score SCORE.py [--sizes 1000]

A register's first rows are taught through the commands, in a home of their own. With --train, the records are scored
again after `train` and `promote`.
"""

import argparse
import contextlib
import io
import json
import os
import random
import runpy
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import corpus
from benchmarks.starter.public_data import SETS, read_contracts
from lexiscan.extraction import Extractor
from lexiscan.fields.contract import ContractText
from lexiscan.fields.model import FieldModel, FieldRanker
from lexiscan.fields.schema import BUILT_IN, RECORD_KEYS, Field
from lexiscan.fields.teaching import FieldExample, GoldValues, f1, matches, teach_field
from lexiscan.fields.values import normalise
from lexiscan.reading import read
from lexiscan.validation.review import certainty, informativeness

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
QUESTIONS = {
    "Anti-Assignment": Field("CONSENT", "choice", True, "Is consent needed to assign?"),
    "Insurance": Field("INSURED", "choice", True, "Must a party carry insurance?"),
    "Termination For Convenience": Field("FREE_EXIT", "choice", True, "May a party terminate without cause?"),
    "Audit Rights": Field("AUDIT", "choice", True, "May a party audit the books?"),
}
LEASE_FIELDS = ("landlord", "tenant", "monthly_rent", "deposit", "notice_period")
CORRECTED = 20
REVIEWED_AT_ONCE = 5
SEEDS = 3


class Evaluator:
    """The data, read once, and its scoring script."""

    def __init__(self, data: Path, score: Path | None, train: bool = False) -> None:
        self.data = data
        self.train = train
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


class Team:
    """A project in a scratch home, used through the commands alone."""

    def __init__(self, folder: Path, fields: Iterable[Field], *, starter: bool = True) -> None:
        self.folder = folder
        self.run("project", "create", "p", *["--no-starter"] * (not starter))
        for field in fields:
            options = ["--type", field.type, "--definition", field.definition, *["--single"] * field.single]
            self.run("label", "add", "p", field.name, *options)

    def run(self, *arguments: object) -> str:
        command = [sys.executable, "-m", "lexiscan", *map(str, arguments)]
        home = {"LEXISCAN_HOME": str(self.folder / "home")}
        done = subprocess.run(command, env=os.environ | home, capture_output=True, text=True, check=False)
        if done.returncode:
            sys.exit(done.stderr)
        return done.stdout

    def files(self, texts: dict[str, str]) -> list[Path]:
        for name, text in texts.items():
            (self.folder / f"{name}.txt").write_text(text, encoding="utf-8")
        return [self.folder / f"{name}.txt" for name in texts]

    def register(self, rows: Iterable[Row]) -> Path:
        path = self.folder / "register.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
        return path

    def evaluate(self, title: str, gold: list[Row]) -> None:
        result = json.loads(self.run("evaluate", "p", self.register(gold), "--json"))
        scores = result["labels"] | {"all": result}
        print(title, *(f"{key} {score['f1']}" for key, score in scores.items()), sep=" | ")

    def learn(self, rows: list[Row], train: bool) -> Iterator[str]:
        """Import the register, then train if asked. Yields the name of each stage when it is done."""
        if rows:
            self.run("import", "p", self.register(rows))
        yield f"From {len(rows)} contracts"
        if rows and train:
            self.run("train", "p")
            self.run("promote", "p", "latest")
            yield "  after train and promote"


@contextlib.contextmanager
def new_team(fields: Iterable[Field], *, starter: bool = True) -> Iterator[Team]:
    with tempfile.TemporaryDirectory() as folder:
        yield Team(Path(folder), fields, starter=starter)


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


def from_a_register(
    evaluator: Evaluator, fields: dict[str, Field], name: str, file: str, size: int, *, starter: bool = True
) -> None:
    """Teach the register's columns as these own fields, and score dev. With no fields, they teach the built-in ones."""
    rows, gold = evaluator.rows(name, f"train-{file}")[:size], evaluator.rows(name, f"dev-{file}")
    if fields:
        gold = [{key: row[key] for key in ("id", *fields) if key in row} for row in gold]
        rows = [{"id": row["id"]} | {fields[key].name: row[key] for key in fields if key in row} for row in rows]
    with new_team(fields.values(), starter=starter) as team:
        files = [evaluator.data / name / "train" / f"{row['id']}.pdf" for row in rows]
        if not files[0].exists():
            texts = {
                row["id"]: row["text"]
                for row in evaluator.script["read_rows"](evaluator.data / name / "train.jsonl.xz")
            }
            files = team.files({row["id"]: texts[row["id"]] for row in rows})
        team.run("ingest", "p", *files)
        for stage in team.learn(rows, evaluator.train):
            lines = team.run("extract", evaluator.data / name / "dev", "--project", "p", "--jobs", 1).splitlines()
            records = {Path(record["file"]).stem: record for record in map(json.loads, lines)}
            for record, (key, field) in product(records.values(), fields.items()):
                values = record["fields"][field.name]
                record[key] = next(iter(values), None) if field.single else [{"name": one["value"]} for one in values]
            evaluator.score(stage, gold, records)


def taught(evaluator: Evaluator, sizes: Sequence[int]) -> None:
    for size in sizes or (49,):
        from_a_register(evaluator, {}, "cuad", "fields", size)


def renewal(evaluator: Evaluator, sizes: Sequence[int]) -> None:
    for size in sizes or (50, 329):
        from_a_register(evaluator, RENEWAL, "cuad", "register", size)


def kleister(evaluator: Evaluator, sizes: Sequence[int]) -> None:
    for size in sizes or (30, 190):
        from_a_register(evaluator, KLEISTER, "nda", "fields", size, starter=False)


def leases(evaluator: Evaluator, sizes: Sequence[int]) -> None:
    """Taught on leases of the training kinds, and scored by `evaluate` on leases of other kinds and countries."""
    train, test = (
        [one for one in corpus.load(split) if one.contract_type == "lease"] for split in ("train", "held-out")
    )
    random.Random(0).shuffle(train)
    kinds = {key: corpus.TEAM_FIELDS[key] for key in LEASE_FIELDS}
    fields = [Field(key.upper(), kind, kind != "name", definition) for key, (kind, definition) in kinds.items()]
    rows = {one: {"id": one.id} | {key: one.team_fields[key] for key in LEASE_FIELDS} for one in train + test}
    for size in sizes or (0, 5, 20, 40):
        with new_team(fields) as team:
            team.run("ingest", "p", *team.files({one.id: one.text for one in train[:size] + test}))
            for stage in team.learn([rows[one] for one in train[:size]], evaluator.train):
                team.evaluate(stage, [rows[one] for one in test])


def choices(evaluator: Evaluator, sizes: Sequence[int]) -> None:
    """Four questions, answered by whether `cuad` marks such a clause."""
    train, dev = (
        evaluator.script["read_rows"](evaluator.data / "cuad" / f"{split}.jsonl.xz") for split in ("train", "dev")
    )

    def answers(row: Row) -> Row:
        marked = {span["label"] for span in row["spans"]}
        return {"id": row["id"]} | {field.name: ("No", "Yes")[topic in marked] for topic, field in QUESTIONS.items()}

    gold = list(map(answers, dev))
    commoner = {one.name: max(Counter(row[one.name] for row in gold).values()) for one in QUESTIONS.values()}
    print("The commoner answer", *(f"{name} {count / len(gold):.1%}" for name, count in commoner.items()), sep=" | ")
    for size in sizes or (30,):
        with new_team(QUESTIONS.values()) as team:
            team.run("ingest", "p", *team.files({row["id"]: row["text"] for row in train[:size] + dev}))
            for stage in team.learn(list(map(answers, train[:size])), train=False):
                team.evaluate(stage, gold)


def order(evaluator: Evaluator, sizes: Sequence[int]) -> None:
    """NDAs are reviewed five at a time, at random or by what teaches most. Only the own fields are scored, on dev."""
    sets = {split: evaluator.contracts("nda", split) for split in ("train", "dev")}
    examples = {
        (split, field): {
            row["id"]: example(field, contracts[row["id"]], row[key], row["id"])
            for row in evaluator.rows("nda", f"{split}-fields")
        }
        for (split, contracts), (key, field) in product(sets.items(), KLEISTER.items())
    }
    extractor = Extractor(use_tagger=False)
    for size, by_entropy in product(sizes or (20,), (False, True)):
        counts: Counter[str] = Counter()
        for seed in range(SEEDS):
            pool = random.Random(seed).sample(list(sets["train"]), 100)
            for done in range(REVIEWED_AT_ONCE, size + 1, REVIEWED_AT_ONCE):
                lessons = {field: [examples["train", field][key] for key in pool[:done]] for field in KLEISTER.values()}
                extractor.fields = FieldModel(teach_field(*lesson).ranker for lesson in lessons.items())
                if by_entropy and done < size:
                    pool[done:] = sorted(
                        pool[done:], key=lambda key: -informativeness(extractor.decide(sets["train"][key], key))
                    )
            for ranker in extractor.fields.rankers.values():
                counts = sum((tally(ranker, one) for one in examples["dev", ranker.field].values()), counts)
        print(f"{size} contracts, {'what teaches most' if by_entropy else 'at random'}: F1 {100 * f1(counts):.1f}")


def refresh(evaluator: Evaluator, sizes: Sequence[int]) -> None:
    """The time from one more known value to every record made again, among copies of the NDAs."""
    rows = evaluator.rows("nda", "train-fields")
    known = [{"id": f"0-{row['id']}"} | {field.name: row[key] for key, field in KLEISTER.items()} for row in rows]
    for size in sizes or (1000,):
        with new_team(KLEISTER.values()) as team:
            (copies := team.folder / "copies").mkdir()
            for number in range(size):
                copy, name = number // len(rows), rows[number % len(rows)]["id"]
                pdf = (evaluator.data / "nda" / "train" / f"{name}.pdf").read_bytes()
                (copies / f"{copy}-{name}.pdf").write_bytes(pdf + b"\n" * copy)
            team.run("ingest", "p", copies)
            for lesson in (known[:30], [{key: known[30][key] for key in ("id", "BEGINS")}]):
                team.run("import", "p", team.register(lesson))
                before = os.times()
                team.run("extract", "--project", "p")
            seconds = sum(os.times()[2:4]) - sum(before[2:4])
            print(f"{size} contracts: {seconds:.1f} CPU seconds, with the command's start and its export")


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
            lessons = sorted(examples, key=lambda one, groups=groups: groups.index(one.group))[:CORRECTED]
            ranker = teach_field(field, [replace(one, group=str(at)) for at, one in enumerate(lessons)]).ranker
            new = [one for one in examples if one.group not in {lesson.group for lesson in lessons}]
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
    lesson = example(field, contract, (name for name in written.fields["parties"] if name not in guarantors), group)
    return replace(lesson, gold=replace(lesson.gold, wrong=tuple(normalise(field, name) for name in guarantors)))


def _follows(ranker: FieldRanker, one: FieldExample) -> bool:
    """With values to leave out: none of them is given, and another party still is. Otherwise: the value is right."""
    if one.gold.wrong:
        unwanted = tally(ranker, replace(one, gold=GoldValues(one.gold.wrong)))
        return not unwanted["right"] and tally(ranker, one)["right"] > 0
    return f1(tally(ranker, one)) == 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parts = {
        part.__name__.replace("_", "-"): part
        for part in (built_in, taught, renewal, kleister, leases, choices, conventions, order, refresh)
    }
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("data", type=Path)
    parser.add_argument("--score", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=())
    parser.add_argument("--train", action="store_true")
    options = parser.parse_args()
    if options.score is None and set(options.parts) - {"leases", "conventions"}:
        parser.error("this part needs --score")
    evaluator = Evaluator(options.data, options.score, options.train)
    for part in options.parts:
        parts[part](evaluator, options.sizes)


if __name__ == "__main__":
    main()
