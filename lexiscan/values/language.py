"""The language that a contract is written in."""

import pycld2

_SAMPLE = 2000
"""Characters from each of the start, the middle and the end: a cover letter may be in another language."""
_LEAST_BYTES = 60
_LEAST_SHARE = 0.25
_ISO_CODES = {"iw": "he", "jw": "jv", "zh-Hant": "zh"}
_NAMES = {_ISO_CODES.get(code, code): name.title() for name, code in reversed(pycld2.LANGUAGES) if len(code) == 2}


def detect_language(text: str) -> tuple[str, float] | None:
    """The ISO 639-1 code of the main language and its share of the text, or None for a text too short to tell."""
    return next(iter(detect_languages(text)), None)


def detect_languages(text: str) -> list[tuple[str, float]]:
    """Each language that a good part of the text is in, with its share, the main one first."""
    if len(text) > 3 * _SAMPLE:
        middle = (len(text) - _SAMPLE) // 2
        text = " ".join((text[:_SAMPLE], text[middle : middle + _SAMPLE], text[-_SAMPLE:]))
    text = " ".join(text.split())
    if not text.isprintable():  # CLD2 refuses control characters.
        text = "".join(filter(str.isprintable, text))
    reliable, size, found = pycld2.detect(text, isPlainText=True)
    if not reliable or size < _LEAST_BYTES:
        return []
    shares = ((_ISO_CODES.get(code, code), percent / 100) for _, code, percent, _ in found if code != "un")
    return [(code, share) for code, share in shares if len(code) == 2 and share >= _LEAST_SHARE]


def language_name(code: str) -> str:
    """The language's name in English, for a message."""
    return _NAMES.get(code, code)
