"""Split text into the sentences that a lawyer labels. Every pattern here looks a bounded way around a match."""

import re
from collections.abc import Iterator

from lexiscan.reading.cues import FULL_STOPS, MARKER, NUMBER_ABBREVIATIONS, SIGNING_LABEL, TRAILING_ABBREVIATIONS
from lexiscan.reading.stops import DOTTED, STOP, Stops
from lexiscan.reading.tables import Span

LONGEST_SENTENCE = 1500  # characters: about 250 words
_LONGEST_PREAMBLE = 3000
_OPENING_LINES = 40
_SHORTEST_PIECE = 300
_SHORT_LINE = 70
_LONGEST_BLOCK = 400

_NAMES_PARTIES = re.compile(
    r"(?i)\b(?:by and )?(?:between|among|amongst)(?: the following(?: parties)?| the undersigned)? ?[:,-]?$"
)
_PARTIES_HEADING = re.compile(r"(?i)(?:the )?parties:?")
_PREAMBLE = re.compile(r"(?i)\b(?:made|entered|dated)\b[^;]{0,300}\b(?:between|among)|^between")
_NEXT_PARTY = re.compile(r"(?i)[-– ]{0,2}(?:and\b|&)|\([2-9]\) (?-i:[A-Z])")
_NOT_A_CLAUSE = re.compile(r"(?!\d{1,2}\.)(?!.*\b(?:shall|will|agrees?)\b).{1,500}")
_ENDS_OPEN = re.compile(r"(?i)(?:[,;&]|\band:?(?: -)?)$")
_AFTER_PARTIES = re.compile(
    r"(?i)whereas|recitals|background|witnesseth|now,? therefore|table of|article|it is |1\.1 |(?-i:[A-H])\. "
)
_CLOSED = re.compile(rf"(?:[.;!?{FULL_STOPS}][\"”’')\]]{{0,2}}|[;,] (?:and|or))$")
_ENDS_IN_AMOUNT = re.compile(r"(?:[$€£₹] ?[\d,.]{1,20}|\d[.,]\d{2,3}|\d ?%)$")
_LAST_LABEL = re.compile(r"(?i)(?:by|title|its|position|designation|dated?) ?:")
_CUTS = [
    re.compile(pattern)
    for pattern in (
        r"\n",
        r"[;:] |[；：]",
        r" (?=\((?:[a-z]|[ivx]{1,4})\) )",
        r", (?=(?:and|or|provided) )",
        ", |[，、]",
        " ",
    )
]


def split_sentences(text: str) -> list[Span]:
    """Split a text into sentences: trimmed, ordered spans that together hold every character but white space."""
    lines = list(_lines(text))
    stops = Stops(text)
    sentences: list[Span] = []
    index = 0
    while index < len(lines):
        start, end = lines[index]
        if end - start <= _SHORT_LINE and (last := _block_end(text, lines, index)) > index:
            sentences.append((start, lines[last][1]))
            index = last + 1
            continue
        index = _preamble_end(text, lines, index)
        while index + 1 < len(lines) and _breaks_off(text, lines[index], lines[index + 1]):
            index += 1
        end = lines[index][1]
        index += 1
        for stop in STOP.finditer(text, start, end):
            if stops.ends_sentence(start, stop.start(), stop.end()):
                sentences.append((start, stop.start() + len(stop[0].rstrip())))
                start = stop.end()
                while text[start].isspace():
                    start += 1
        sentences.append((start, end))
    if any(end - start > LONGEST_SENTENCE for start, end in sentences):
        return [piece for sentence in sentences for piece in _cut_to_size(text, *sentence)]
    return sentences


def _lines(text: str) -> Iterator[Span]:
    start = 0
    for line in text.split("\n"):
        if trimmed := line.strip():
            first = start if len(trimmed) == len(line) else start + len(line) - len(line.lstrip())
            yield first, first + len(trimmed)
        start += len(line) + 1


def _breaks_off(text: str, line: Span, following: Span) -> bool:
    """Say whether a line stops in mid-sentence, as text pasted from a page often does."""
    start, end = line
    first = text[following[0]]
    if first.islower():
        is_open = not text.endswith((".", ":", ";", "; and", "; or", ", or"), start, end) and end - start > _SHORT_LINE
        return is_open and not MARKER.match(text, *following)
    if text[end - 1] != ".":
        return text[end - 1] == "," and first.isdigit() and not MARKER.match(text, *following)
    word = text[max(start, end - 12) : end - 1].rpartition(" ")[2]
    if word.lower() in NUMBER_ABBREVIATIONS:
        return first.isdigit() and not MARKER.match(text, *following)
    return word.lower() in ("v", "vs") and word != "V"


def _preamble_end(text: str, lines: list[Span], index: int) -> int:
    """Return the last line of a preamble that sets its parties out on lines of their own."""
    start, end = lines[index]
    last, listed = index, _announces_parties(text, start, end)
    if not listed and index < _OPENING_LINES and index + 1 < len(lines):
        following = lines[index + 1]
        if text[end - 1] != "." and end - start > 40 and _NAMES_PARTIES.fullmatch(text, *following):
            last, listed = index + 1, True
    if not listed and (
        index >= _OPENING_LINES or _AFTER_PARTIES.match(text, start) or not _has_between(text[start:end].lower())
    ):
        return index
    awaited = listed or _ENDS_OPEN.search(text, max(start, end - 8), end) is not None
    for candidate in range(last + 1, min(index + 25, len(lines))):
        first, end = lines[candidate]
        if end - start > _LONGEST_PREAMBLE or _AFTER_PARTIES.match(text, first):
            break
        # An address or a description may stand between a party and the "and" or the number of the next.
        if awaited or _NEXT_PARTY.match(text, first):
            last = candidate
            awaited = _ENDS_OPEN.search(text, max(first, end - 8), end) is not None
        elif not listed or candidate - last > 5 or not _NOT_A_CLAUSE.fullmatch(text, first, end):
            break
    return last


def _has_between(line: str) -> bool:
    return "between" in line or "among" in line


def _announces_parties(text: str, start: int, end: int) -> bool:
    if text[end - 1] in ".;":
        return False
    return bool(_NAMES_PARTIES.search(text, max(start, end - 45), end) or _PARTIES_HEADING.fullmatch(text, start, end))


def _block_end(text: str, lines: list[Span], index: int) -> int:
    """Return the last of a run of short lines that belong together: a title, an address or a signature block."""
    start = lines[index][0]
    last, signed, unsure = index - 1, False, False
    for candidate in range(index, len(lines)):
        first, end = lines[candidate]
        line = text[first:end]
        label = SIGNING_LABEL.match(line) is not None
        if len(line) > (2 * _SHORT_LINE if label else _SHORT_LINE) or end - start > _LONGEST_BLOCK:
            break
        if not label and (_is_statement(line) or _announces_parties(text, first, end)):
            break
        marker = MARKER.match(line)
        if marker and (candidate > index or (marker.end() < len(line) and not _is_signed_below(text, end))):
            break
        if signed and not label and line[0].isupper() and (not unsure or _is_signed_below(text, end)):
            break
        if _ENDS_IN_AMOUNT.search(line) and not label:
            break
        last, signed, unsure = candidate, _LAST_LABEL.match(line) is not None, line.endswith(":") or line[0] in "Bb"
    return last


def _is_signed_below(text: str, end: int) -> bool:
    return text[end + 1 : end + 4].lower() in ("by:", "by ", "/s/")


def _is_statement(line: str) -> bool:
    """A short line is a sentence if it ends like one; "Acme Inc." only looks so."""
    words = line.split()
    lower_case = sum(word[0].islower() for word in words)
    if not _CLOSED.search(line):
        return lower_case > (1 if line.endswith(":") else 4)
    last = words[-1].rstrip(".").lower()
    return lower_case > 1 or not (last in TRAILING_ABBREVIATIONS or DOTTED.fullmatch(last))


def _cut_to_size(text: str, start: int, end: int) -> Iterator[Span]:
    """Cut an endless sentence at its strongest breaks: between list items, then at commas, then between words."""
    is_preamble = start < 10_000 and end - start <= _LONGEST_PREAMBLE and _PREAMBLE.search(text, start, start + 500)
    while end - start > LONGEST_SENTENCE and not is_preamble:
        low, high = start + _SHORTEST_PIECE, min(start + LONGEST_SENTENCE, end - _SHORTEST_PIECE)
        aim = start + min(end - start, LONGEST_SENTENCE * 4 // 3) // 2
        found = next(
            filter(None, ([cut.end() for cut in pattern.finditer(text, low, high)] for pattern in _CUTS)), None
        )
        cut = min(found, key=lambda place: abs(place - aim)) if found else high
        yield start, start + len(text[start:cut].rstrip())
        start = cut
        while text[start].isspace():
            start += 1
    yield start, end
