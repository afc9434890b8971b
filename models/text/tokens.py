"""The one tokenizer behind training, prediction, agreement and export."""

import re
import unicodedata

Token = tuple[int, int]

# Accents, and the vowel signs of Indian and other scripts, belong to the letter before them.
_MARKS = "".join(mark for mark in map(chr, range(0x300, 0x1E00)) if unicodedata.category(mark).startswith("M"))
# Thai, Lao, Burmese, Khmer, Japanese and Chinese put no space between words, so each of their letters is a token.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\W\d_{_UNSPACED}]"
# Letters and digits part ways so that "USD12.4" and "21st" can be labelled in pieces.
TOKEN = re.compile(rf"[A-Za-z]++(?![^\0-\x7f])|{_LETTER}+(?:[{_MARKS}]+{_LETTER}*)*|\d+|_+|\S[{_MARKS}]*")


def tokenize(text: str) -> list[Token]:
    """Return each token's start and end. Every character that is not white space is in exactly one."""
    return [match.span() for match in TOKEN.finditer(text)]
