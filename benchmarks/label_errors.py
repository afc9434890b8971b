"""How many corrupted labels rank in the most suspect tenth of the sentences that have marks.

    python -m benchmarks.label_errors --nda DATA_DIR [--split dev] [--seeds 3]
    python -m benchmarks.label_errors --file LABELS [--seeds 3]

One sentence in twenty of those with marks gets one error, of a kind drawn at random.
"""

import argparse
import random
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from annotation.exchange.formats.files import labelled_texts, parts_of
from benchmarks.starter.public_data import read_contracts, weak_examples
from lexiscan.rules import find_spans
from models.label_errors.ranking import rank_label_errors
from models.tagging.interface import Example, TaggerInput
from models.text.spans import Span
from models.text.tokens import tokenize

KINDS = ("missed", "wrong label", "wrong extent", "spurious")


def corrupted(example: Example, kind: str, labels: Sequence[str], chance: random.Random) -> Example | None:
    """None if the sentence has no room for that error."""
    span, tokens = chance.choice(example.spans), tokenize(example.sentence.text)
    others, possible = [one for one in example.spans if one != span], sorted({*labels} - example.unknown)
    if kind == "missed":
        return replace(example, spans=tuple(others))
    if kind == "wrong label":
        options = [span._replace(label=label) for label in possible if label != span.label]
    elif kind == "wrong extent":
        inside = [at for at, token in enumerate(tokens) if token[0] < span.end and span.start < token[1]]
        first, last = inside[0], inside[-1]
        moved = [(first - 1, last), (first + 1, last), (first, last - 1), (first, last + 1)]
        options = [Span(tokens[a][0], tokens[b][1], span.label) for a, b in moved if 0 <= a <= b < len(tokens)]
    else:
        words = [token for token in tokens if example.sentence.text[token[0]].isalnum()]
        options, others = [Span(*word, chance.choice(possible)) for word in words], list(example.spans)
    options = [option for option in options if not any(map(option.overlaps, others))]
    return replace(example, spans=tuple(sorted([*others, chance.choice(options)]))) if options else None


def trial(examples: Sequence[Example], seed: int) -> tuple[Counter[str], Counter[str]]:
    """The errors made and the errors found, by kind."""
    chance, spoiled, kinds = random.Random(seed), list(examples), {}
    labels = sorted({span.label for example in examples for span in example.spans})
    marked = [at for at, example in enumerate(examples) if example.spans]
    for at in chance.sample(marked, round(0.05 * len(marked))):
        options = ((kind, corrupted(examples[at], kind, labels, chance)) for kind in chance.sample(KINDS, len(KINDS)))
        kinds[at], spoiled[at] = next((kind, wrong) for kind, wrong in options if wrong)
    ranked = [suspect.example for suspect in rank_label_errors(spoiled, labels) if examples[suspect.example].spans]
    return Counter(kinds.values()), Counter(kinds[at] for at in ranked[: round(0.1 * len(marked))] if at in kinds)


def report(examples: Sequence[Example], seeds: int) -> None:
    began, cpu_began = time.perf_counter(), time.process_time()
    trials = [trial(examples, seed) for seed in range(seeds)]
    made, found = (sum(column, Counter()) for column in zip(*trials, strict=True))
    print(f"{len(examples):,} sentences, {sum(bool(example.spans) for example in examples):,} with marks")
    print(f"Found {found.total()} of {made.total()}: {found.total() / made.total():.1%}")
    print("By seed:", ", ".join(f"{hits.total() / errors.total():.0%}" for errors, hits in trials))
    print("By kind:", ", ".join(f"{kind} {found[kind]}/{made[kind]}" for kind in KINDS))
    wall, cpu = time.perf_counter() - began, time.process_time() - cpu_began
    print(f"One ranking: {wall / seeds:.1f} s, {cpu / seeds:.1f} CPU s")


def examples_in(path: Path) -> list[Example]:
    """Each text's first answer."""
    return [
        Example(TaggerInput(text.text, hints=tuple(find_spans(text.text))), tuple(text.answers[0].spans), "")
        for text in labelled_texts(parts_of(path))
        if text.answers
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--nda", type=Path, help="holds nda/SPLIT and nda/SPLIT-fields.jsonl")
    source.add_argument("--file", type=Path, help="any file of labelled texts")
    parser.add_argument("--split", default="dev")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    if options.file:
        report(examples_in(options.file), options.seeds)
    else:
        contracts = read_contracts(options.nda, "nda", options.split)
        report([example for contract in contracts for example in weak_examples(contract)], options.seeds)


if __name__ == "__main__":
    main()
