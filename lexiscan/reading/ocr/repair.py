"""Undo OCR's usual errors: l and O for 1 and 0 in dates and amounts, and dust read as punctuation."""

import re
from dataclasses import replace

from lexiscan.reading import settings
from lexiscan.reading.characters import clean
from lexiscan.reading.cues import DANGLING_WORDS
from lexiscan.reading.ocr.engine import OcrWord

_DIGIT = r"[\dlIOo|]"
_MONTH = (
    r"(?i:January|February|March|April|May|June|July|August|September|October|November|December"
    r"|(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\.?)"
)
_CURRENCY = r"(?:[$€£¥₹]|\b(?:USD|EUR|GBP|INR|CAD|AUD|CHF|JPY|SGD|HKD|AED|Rs\.?))"
_YEAR = rf"(?:[1lI|]9|2[0Oo]){_DIGIT}{{2}}"
_DAY = rf"[0-3lIOo|]?{_DIGIT}"
_ORDINAL = r"(?:st|nd|rd|th)?"
_START, _END = r"(?<![\w|])", r"(?![\w|])"

# In each pattern, the groups are the figures to repair.
_FIGURES = [
    re.compile(pattern)
    for pattern in (
        rf"\b{_MONTH} ({_DAY}){_ORDINAL},? ({_YEAR}){_END}",
        rf"{_START}({_DAY}){_ORDINAL} (?:day )?(?:of )?{_MONTH},? ({_YEAR}){_END}",
        rf"\b{_MONTH},? ({_YEAR}){_END}",
        rf"{_START}({_DAY})(?:st|nd|rd|th) day\b",
        rf"{_START}(?=[^ ]{{0,9}}\d)({_DAY})[/.-]({_DAY})[/.-]({_YEAR}|(?<=/){_DIGIT}{{2}}){_END}",
        rf"{_START}({_YEAR})-({_DAY})-({_DAY}){_END}",
        rf"{_CURRENCY} ?(?=[lIOo|,.]{{0,20}}\d|[lI|][Oo,.]{{2}})"
        rf"({_DIGIT}(?:[,.]?{_DIGIT}){{0,20}})(?![^\WkKmM]|[kKmM]\w)",
        rf"{_START}(?=[lIOo|,]{{0,20}}\d)"
        rf"({_DIGIT}{{1,3}}(?:,{_DIGIT}{{2,3}}){{0,6}},{_DIGIT}{{3}}(?:\.{_DIGIT}{{2}})?){_END}",
    )
]
_AS_DIGITS = str.maketrans("lI|Oo", "11100")

_STRAY_MARK = re.compile(r"[.,:;'‘’`´°~_|=«»!^\\-]+")
_ADDRESS = re.compile(r"@|www|//|\.(?:com|org|net|gov|edu|co|in|io|htm|html|txt|pdf|docx?)\b")
_SPECK = re.compile(
    r"(?<=[a-z]{2})[.:‘](?=[a-z]{2})|(?<=[a-z]{2})['’](?!ll|re|ve|cl)(?=[a-z]{2})"  # between two words
    r"|^[.,:;°~_«»-]{1,3}(?=[A-Za-z(])|^['‘](?=[a-z])"  # before a word
    r"|(?<=[a-z][.,;])[.,:;-]$"  # after a real mark
)
_STOP_IN_MID_SENTENCE = re.compile(r"(?!etc|seq|viz|approx|incl)[a-z]{3,}[.]|[a-z]{2,}[a-rt-z]['’]")


def repair_figures(text: str) -> str:
    """Turn letters that were misread inside figures into digits. The length stays, so that boxes hold."""
    letters = list(text)
    for pattern in _FIGURES:
        for match in pattern.finditer(text):
            for start, end in match.regs[1:]:
                letters[start:end] = text[start:end].translate(_AS_DIGITS)
    return "".join(letters)


def repair_words(line: list[OcrWord], *, dusty: bool) -> list[OcrWord]:
    """Drop marks that are no words, and on a dusty page the punctuation that can only be specks."""
    repaired = []
    for word, following in zip(line, [word.text for word in line[1:]] + [""], strict=True):
        text = clean(word.text)
        if text == "|":
            text = "I" if following[:1].islower() else ""
        elif word.confidence < (0.9 if dusty else 0.5) and _STRAY_MARK.fullmatch(text):
            text = ""
        elif dusty and not _ADDRESS.search(text):
            text = _without_specks(text, following)
        letter = (word.x1 - word.x0) / max(len(text), 1)
        repaired += [
            replace(
                word, text=part[0], x0=word.x0 + round(letter * part.start()), x1=word.x0 + round(letter * part.end())
            )
            for part in re.finditer(r"\S+", text)
        ]
    return repaired


def _without_specks(text: str, following: str) -> str:
    """Put a space in each speck's place."""
    if text.islower() and settings.ocr_languages() == "eng":
        text = text.replace("é", "e")
    text = _SPECK.sub(lambda speck: " " * len(speck[0]), text)
    if text[:-1] in DANGLING_WORDS and text[-1:] in (".", "'", "’", "-") and following:
        return text[:-1] + " "
    if _STOP_IN_MID_SENTENCE.fullmatch(text) and following[:2].isalpha() and following.islower():
        return text[:-1] + " "
    return text
