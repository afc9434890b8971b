"""Where each sentence stands: under which heading, in which paragraph and list."""

import re
from dataclasses import dataclass

import numpy as np

from models.clauses.interface import ClauseDocument

_WORD = re.compile(r"[^\W\d_]{3,}")
_SMALL = frozenset(("and", "the", "for", "with", "upon", "from", "not", "after", "under", "this"))
_FINISHED = re.compile(r"[.?!][\"”’')\]]*$")
_LONGEST_HEADING = 90
_HEADING_REACH = 30


@dataclass(frozen=True)
class Layout:
    """Each array has one entry for each sentence."""

    is_heading: np.ndarray
    heading: np.ndarray
    """The number of the heading above, or -1."""
    opens_line: np.ndarray
    runs_on: np.ndarray
    """The statement goes on in the next sentence, as after "the Supplier shall:" or in a list."""

    @classmethod
    def of(cls, document: ClauseDocument) -> "Layout":
        texts, numbers = document.texts, np.arange(len(document.sentences))
        is_heading = np.fromiter(map(_is_heading, texts), bool)
        heading = np.maximum.accumulate(np.where(is_heading, numbers, -1))
        opens_line = np.array([document.text[start - 1 : start] in "\n" for start, _ in document.sentences], bool)
        unfinished = np.array([not _FINISHED.search(text[-6:]) for text in texts], bool)
        runs_on = unfinished & ~is_heading & ~np.append(is_heading[1:], True)
        return cls(is_heading, np.where(numbers - heading <= _HEADING_REACH, heading, -1), opens_line, runs_on)


def _is_heading(text: str) -> bool:
    if len(text) > _LONGEST_HEADING or text.endswith((";", ",")):
        return False
    words = [word for word in _WORD.findall(text) if word not in _SMALL]
    return bool(words) and words[0][0].isupper() and (len(words) <= 2 or all(word[0].isupper() for word in words))
