"""Patterns that hint at a topic or against it. They are only features: the meta-learner learns what each is worth."""

import json
import re
from collections.abc import Sequence

import numpy as np

PATTERNS = "patterns.json"
_LEAST_LOGIT = -6.0
_LONGEST_READ = 3000
_VALUE = 2


class TopicPatterns:
    def __init__(self, patterns: Sequence[Sequence[Sequence[str]]] = ()) -> None:
        """By topic, its patterns. Each is some regular expressions that must all match the lower-case sentence."""
        self.patterns = patterns
        self._compiled = [[list(map(re.compile, pattern)) for pattern in of_topic] for of_topic in patterns]

    def matches(self, texts: Sequence[str], sentences: np.ndarray, topics: np.ndarray, first: np.ndarray) -> np.ndarray:
        """Candidates by their topic's patterns. Those with a hopeless `first` logit are not read."""
        found = np.zeros((len(first), max(map(len, self.patterns), default=0)), np.float32)
        for row in np.flatnonzero(first > _LEAST_LOGIT).tolist() if self.patterns else ():
            text = texts[sentences[row]][:_LONGEST_READ].lower()
            for column, pattern in enumerate(self._compiled[topics[row]]):
                found[row, column] = _VALUE * all(part.search(text) for part in pattern)
        return found

    def files(self) -> dict[str, bytes]:
        return {PATTERNS: json.dumps(self.patterns).encode()}

    @classmethod
    def load(cls, files: dict[str, bytes]) -> "TopicPatterns":
        return cls(json.loads(files.get(PATTERNS, b"[]")))
