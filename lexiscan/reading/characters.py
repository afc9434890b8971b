"""Characters as a reader sees them: no ligatures, no invisible marks, real bullets."""

import re
import unicodedata

SOFT_HYPHEN = "\xad"
_INVISIBLE = "\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff\ud800-\udfff"
_UNUSUAL = re.compile(f"[{_INVISIBLE}\u0300-\u036f\u2010\u2011\ue000-\uf8ff\ufb00-\ufb06]")
_DROPPED = re.compile(f"[{_INVISIBLE}]")
_PRIVATE_USE = re.compile("[\ue000-\uf8ff]")
_REPLACED = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)} | {
    0x2010: "-",
    0x2011: "-",
    0xF020: " ",
    # Wingdings tick boxes say which option the parties chose.
    0xF06F: "☐",
    0xF0A8: "☐",
    0xF078: "☒",
    0xF0FD: "☒",
    0xF0FE: "☑",
}


def clean(text: str) -> str:
    """Return one line of text with ordinary characters and single spaces."""
    if _UNUSUAL.search(text):
        text = _PRIVATE_USE.sub("•", _DROPPED.sub("", text.translate(_REPLACED)))
        text = unicodedata.normalize("NFC", text)
    return " ".join(text.split())


def clean_line(text: str) -> str:
    """Clean a line that may end inside a word, keeping the soft hyphen that says so."""
    cleaned = " ".join(text.split())
    if cleaned.isascii() and cleaned.isprintable():
        return cleaned
    cleaned = clean(text) if _UNUSUAL.search(text) else cleaned
    if SOFT_HYPHEN in text and cleaned and text.rstrip().endswith(SOFT_HYPHEN):
        return cleaned + SOFT_HYPHEN
    return cleaned
