"""How well what a clause says is read, on passages of CUAD: python -m benchmarks.provisions CUAD_DIR

The answers below are model-labelled. They go by a passage's place in a seeded sample of those that CUAD marks.
"""

import argparse
import json
import lzma
import random
from pathlib import Path

from lexiscan.clauses.provisions import CONSENT, EXCLUSION, NOTICE, SEPARATOR, TERMINATION, what_it_says

TRANSFERS = {
    CONSENT: "0 4 6 10 11 13 14 15 19 21 22 25 26 28 30 34 35 36 37 38 39 40 43 44 45 46 47 48 49 52 59 73 76",
    NOTICE: "12 37 53 64 66 67",
    TERMINATION: "9 42 52 55 57 63 68 70 71 72 74",
}
CAPS = {
    1: "license fees paid", 4: "consideration paid", 7: "direct damages", 8: "schedule two", 12: "500,000",
    15: "[* * *]", 20: "amount due", 25: "revenues", 27: "amount paid", 32: "15,000,000", 33: "amounts paid",
    38: "redacted", 40: "redacted", 42: "direct damages", 46: "[* * *]",
}  # fmt: skip
"""Words that a right answer holds. The other passages state no cap."""
LONGEST = 700


def sample(data: Path, topic: str, size: int) -> list[tuple[str, str]]:
    with lzma.open(data / "dev.jsonl.xz", "rt", encoding="utf-8") as lines:
        marked = [(row["text"], span) for row in map(json.loads, lines) for span in row["spans"]]
    texts = (" ".join(text[span["start"] : span["end"]].split()) for text, span in marked if span["label"] == topic)
    passages = [(topic, text) for text in dict.fromkeys(texts) if len(text) <= LONGEST]
    random.Random(0).shuffle(passages)
    return passages[:size]


def main(data: Path) -> None:
    passages = sample(data, "Anti-Assignment", 50) + sample(data, "Change Of Control", 40)
    answers = [(what_it_says(*passage) or "").split(SEPARATOR) for passage in passages]
    wrong = set()
    for choice, numbers in TRANSFERS.items():
        true, said = set(map(int, numbers.split())), {at for at, answer in enumerate(answers) if choice in answer}
        print(f"{choice}: {len(true & said)} right of {len(said)} said and {len(true)} true")
        wrong |= true ^ said
    print(f"all three right in {len(passages) - len(wrong)} of {len(passages)} passages")
    caps = {at: what_it_says(*passage) for at, passage in enumerate(sample(data, "Cap On Liability", 50))}
    stated = {at: answer.lower() for at, answer in caps.items() if answer not in (None, EXCLUSION)}
    right = sum(words in stated.get(at, "") for at, words in CAPS.items())
    print(f"Cap: {right} right of {len(stated)} said and {len(CAPS)} true, in {len(caps)} passages")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="CUAD_DIR")
    main(parser.parse_args().data)
