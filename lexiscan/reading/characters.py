"""Characters as a reader sees them: no ligatures, no invisible marks, real bullets."""

import re
import unicodedata

SOFT_HYPHEN = "\xad"
_INVISIBLE = "\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff\ud800-\udfff"
_UNUSUAL = re.compile(f"[{_INVISIBLE}⁰¹²³⁴-⁹\u0300-\u036f\u2010\u2011\ue000-\uf8ff\ufb00-\ufb06]")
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
_WINGDINGS = str.maketrans("o¨qxýþü", "☐☐☐☒☒☑✓")
_WINGDINGS_2 = str.maketrans("£*RSTQP", "☐☐☑☒☒☒✓")

FOOTNOTE_MARK = re.compile(r" ?(?:[(\[]?\d{1,3}[)\]]?(?:, ?\d{1,3}){0,3}|[*†‡]{1,3}|\(?[a-f]\)) ?")
_TYPED_MARK = re.compile(r"[⁰¹²³⁴-⁹](?:(?<=\d\d.)(?<!\b10.)|(?<=[.,;)%”].))[⁰¹²³⁴-⁹]{0,2}")
_UNIT = re.compile(r"(?i)(?:\b|\d)(?:[kcm]?m|ft|yd|mi)$")
_AMOUNT = re.compile(r"[$€£] ?[\d,]{1,15}$")


def raised_text(before: str, raised: str, after: str) -> str:
    """Return what is to be read of a superscript: nothing of a footnote's mark, which would join a figure."""
    if not before.strip() or not FOOTNOTE_MARK.fullmatch(raised):
        return raised
    if raised.strip() in ("2", "3") and _UNIT.search(before[-4:]):
        return raised.replace("2", "²").replace("3", "³")
    if after.startswith(("/", "⁄")):  # a fraction
        return " " + raised
    if raised.strip() in ("00", "50", "95", "99") and _AMOUNT.search(before[-20:]):
        return "." + raised.lstrip()
    return " " if raised.endswith(" ") or after[:1].isalnum() else ""


def symbol_text(text: str, font: str) -> str:
    """Return the tick box that a letter stands for in a symbol font, or else the text as it is."""
    if len(text) > 4 or "wingdings" not in (font := font.lower()):
        return text
    letters = "".join(chr(ord(letter) & 0xFF) if "\uf020" <= letter <= "\uf0ff" else letter for letter in text)
    shown = letters.translate(_WINGDINGS_2 if "2" in font.partition("wingdings")[2] else _WINGDINGS)
    return text if shown == letters else shown


def clean(text: str) -> str:
    """Return one line of text with ordinary characters and single spaces."""
    if _UNUSUAL.search(text):
        text = _PRIVATE_USE.sub("•", _DROPPED.sub("", text.translate(_REPLACED)))
        text = _TYPED_MARK.sub("", unicodedata.normalize("NFC", text))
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
