"""Forms of a text that are easier to match."""

import re
import unicodedata
from collections.abc import Iterator

_LOOKALIKES = {"\n": " ", "\r": " ", "\t": " ", "\f": " ", "İ": "i", "“": '"', "”": '"', "„": '"', "‘": "'", "’": "'"}
_LOOKALIKES |= dict.fromkeys("\u00a0\u202f\u2009", " ") | dict.fromkeys("‐‑–—−\u00ad", "-")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def fold(text: str) -> str:
    """Lower case with plain spaces, quotes and hyphens. Every character keeps its offset."""
    if text.isascii() and text.isprintable():
        return text.lower()
    for sign, plain in _LOOKALIKES.items():
        if sign in text:
            text = text.replace(sign, plain)
    return text.lower()


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def one_line(text: str) -> str:
    return " ".join(text.split())


def without_accents(text: str) -> str:
    return text if text.isascii() else _NOT_ASCII.sub(_base_letters, text)


def _base_letters(run: re.Match[str]) -> str:
    return "".join(char for char in unicodedata.normalize("NFKD", run[0]) if not unicodedata.combining(char))


def squeeze(text: str) -> str:
    """Reduce text to its letters and digits, so that case, accents and punctuation make no difference."""
    return _NOT_ALPHANUMERIC.sub("", without_accents(text).casefold().replace("&", "and"))


def before(text: str, offset: int, width: int) -> str:
    return text[max(0, offset - width) : offset]


def offsets_of(part: str, text: str) -> Iterator[int]:
    """Each place where `part` stands in `text`. Many times faster than a pattern with alternatives."""
    offset = text.find(part)
    while offset >= 0:
        yield offset
        offset = text.find(part, offset + len(part))


def holds_any(text: str, parts: tuple[str, ...]) -> bool:
    """The cheap check that stands in front of a regular expression."""
    for part in parts:  # noqa: SIM110 - a generator doubles the cost of the hottest loop in the rules
        if part in text:
            return True
    return False
