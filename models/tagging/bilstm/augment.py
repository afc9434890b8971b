"""Vary the training sentences, so that the tagger learns from context rather than by heart."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from models.tagging.interface import Example, TaggerInput
from models.text.spans import Span

SWAP_SHARE = 0.35
CAPITALS_SHARE = 0.06
MISREAD_SHARE = 0.12
REWRAP_SHARE = 0.15
NO_POSITION_SHARE = 0.1

_LOOKALIKES = dict(zip("lI1iO0oS5B8ecnh,.“”", '1lll0O05S8Bcerb.,""', strict=True))


class Augmenter:
    def __init__(self, examples: Sequence[Example], hint_dropout: float, chance: random.Random) -> None:
        self._hint_dropout = hint_dropout
        self._chance = chance
        mentions: dict[str, set[str]] = defaultdict(set)
        for example in examples:
            for span in example.spans:
                mentions[span.label].add(example.sentence.text[span.start : span.end])
        self._mentions = {label: sorted(texts) for label, texts in mentions.items()}

    def vary(self, example: Example) -> Example:
        happens = self._happens
        if example.spans and happens(SWAP_SHARE):
            example = self._swap_mentions(example)
        sentence = example.sentence
        text = sentence.text
        if happens(CAPITALS_SHARE) and len(text.upper()) == len(text):
            text = text.upper()
        if happens(MISREAD_SHARE):
            text = self._misread(text)
        if happens(REWRAP_SHARE):
            text = text.replace("\n", " ")
        hints = sentence.hints
        if hints:
            # Dropping all of them teaches the tagger to work alone; dropping some, to go past what the patterns found.
            dropout = self._hint_dropout
            hints = () if happens(dropout) else tuple(hint for hint in hints if not happens(dropout / 3))
        length = 0 if happens(NO_POSITION_SHARE) else sentence.document_length
        return replace(example, sentence=TaggerInput(text, sentence.offset, length, hints))

    def _happens(self, share: float) -> bool:
        return self._chance.random() < share

    def _swap_mentions(self, example: Example) -> Example:
        """Put other mentions of the same label in place of some spans (Dai and Adel, 2020)."""
        text, spans, hints = example.sentence.text, example.spans, example.sentence.hints
        for old in sorted(example.spans, reverse=True):
            if not any(other.overlaps(old) and other[:2] != old[:2] for other in (*spans, *hints)):
                mention = self._chance.choice(self._mentions[old.label])
                mention = mention.upper() if text[old.start : old.end].isupper() else mention
                text = text[: old.start] + mention + text[old.end :]
                growth = len(mention) - (old.end - old.start)
                spans, hints = _stretched(spans, old.end, growth), _stretched(hints, old.end, growth)
        return replace(example, sentence=replace(example.sentence, text=text, hints=hints), spans=spans)

    def _misread(self, text: str) -> str:
        characters = list(text)
        for place in self._chance.sample(range(len(text)), len(text) // 25):
            characters[place] = _LOOKALIKES.get(text[place], text[place])
        return "".join(characters)


def _stretched(spans: tuple[Span, ...], at: int, by: int) -> tuple[Span, ...]:
    return tuple(s._replace(start=s.start + by * (s.start >= at), end=s.end + by * (s.end >= at)) for s in spans)
