"""Tell a word broken across lines ("termi-nation") from a compound that broke at its hyphen ("third-party")."""

import re
from collections.abc import Callable
from functools import cached_property

from lexiscan.reading.cues import word_set

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_HEAD = re.compile(r"[^\W\d_]+")
_COMPOUND_OPENINGS = word_set(
    "non self third well long short one two three four five six seven eight nine twenty thirty forty fifty sixty "
    "seventy eighty ninety half cross quasi then wholly royalty anti e by year day full high low"
)
_JOINED_OPENINGS = word_set("here there where with under not notwith in for fore be an the over out to per")
_ENDINGS = re.compile(r"(?:[ts]ions?|ments?|ings?|ed|ers?|ly|ity|ties|ances?|ences?|able|ible|ness|tial|ages?|less)")


class Hyphens:
    """Judges the hyphens at the ends of lines, by how the document itself spells the word elsewhere."""

    def __init__(self, whole_text: Callable[[], str]) -> None:
        self._whole_text = whole_text

    @cached_property
    def _vocabulary(self) -> set[str]:
        # The two halves of each broken word are left out, or each would vouch for itself.
        tokens = self._whole_text().lower().replace("-\n", "\0").split()
        return {word for token in set(tokens) if "\0" not in token for word in _WORD.findall(token)}

    def breaks_word(self, above: str, below: str) -> bool:
        """Say whether the hyphen that ends `above` is there only because the line ended."""
        last = above[:-1].rpartition(" ")[2]
        opening, closing = _HEAD.match(last[::-1]), _HEAD.match(below)
        if not opening or not closing:
            return False
        head, tail = opening[0][::-1], closing[0]
        if tail[0].isupper() and not (head.isupper() and tail.isupper()):
            return False
        head, tail, known = head.lower(), tail.lower(), self._vocabulary
        if f"{head}-{tail}" in known:
            return False
        if head + tail in known or _ENDINGS.fullmatch(tail):
            return True
        if head in _COMPOUND_OPENINGS or "-" in last or below[closing.end() : closing.end() + 1] == "-":
            return False
        return head in _JOINED_OPENINGS or not ((len(head) > 3 and head in known) or (len(tail) > 4 and tail in known))
