"""Split text into the sentences that a lawyer labels."""

import re

END = re.compile(r"(?<=[a-z)”\"]{2}[.?!]) (?=[A-Z(“\"])|\n")


def split_sentences(text: str) -> list[tuple[int, int]]:
    sentences, start = [], 0
    for match in END.finditer(text + "\n"):
        if match.start() > start:
            sentences.append((start, match.start()))
        start = match.end()
    return sentences
