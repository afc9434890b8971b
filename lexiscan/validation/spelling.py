"""Correcting a name that OCR misread once, from the many times it read it right."""

import re
from collections import Counter
from collections.abc import Collection
from functools import cached_property

_WORD = re.compile(r"[^\W\d_]{3,}")
_SPECK = re.compile("[:;](?=,)")
_ROMAN = re.compile("[ivxl]+")
_MISREAD_FORMS = {"ine": "Inc", "lnc": "Inc", "llg": "LLC"}
_MAJORITY = 3


class Speller:
    def __init__(self, text: str) -> None:
        self._text = text

    def corrected(self, name: str, taken: Collection[str]) -> str:
        """`taken` holds the lower-case words of the other parties' names, which this one must not turn into."""
        return _WORD.sub(lambda word: self._word(word[0], taken), _SPECK.sub("", name))

    @cached_property
    def _counts(self) -> tuple[Counter[str], dict[str, str]]:
        """How often each word occurs, and a spelling of each word that is only ever capitalised."""
        words = _WORD.findall(self._text)
        ordinary = {word for word in words if word.islower()}
        proper = {word.lower(): word for word in reversed(words) if word.lower() not in ordinary}
        return Counter(map(str.lower, words)), proper

    def _word(self, word: str, taken: Collection[str]) -> str:
        from rapidfuzz.distance import Levenshtein

        counts, proper = self._counts
        key = word.lower()
        if key in _MISREAD_FORMS:
            return _MISREAD_FORMS[key]
        if key not in proper or _ROMAN.fullmatch(key) or (word.isupper() and len(word) == 3):
            return word
        close = [
            other
            for other in proper
            if counts[other] >= _MAJORITY * counts[key]
            and len(other) > 3
            and other not in taken
            and other != key.removesuffix("s")
            and other != f"{key}s"
            and Levenshtein.distance(key, other, score_cutoff=1) == 1
        ]
        if len(close) != 1:
            return word
        spelling = proper[close[0]]
        return spelling.upper() if word.isupper() else spelling.capitalize() if spelling.isupper() else spelling
