"""Finding a name or phrase however the contract spaces, punctuates or abbreviates it."""

import re
import unicodedata

from lexiscan.values.names import LEGAL_FORMS, PERSONAL_SUFFIXES, party_name
from lexiscan.values.text import fold, squeeze, without_accents

_PIECE = re.compile(r"[^\W_]+|&")
_ACCENTED = re.compile("[à-ɏḁ-ỿ]")
_GAP = r"[\W_]{0,4}"
_SPELLINGS = (("inc", "incorporated"), ("corp", "corporation"), ("ltd", "limited"), ("co", "company"), ("and", "&"))
_EITHER = {word: f"(?:{long}|{short})" for short, long in _SPELLINGS for word in (short, long)}
_FORM_AFTER = re.compile(r",? ([a-z.]{2,12})")
_BETWEEN_NAMES = re.compile(r"(,? and | / | & |, )")
_LONGEST_VALUE = 2000


def plain(text: str) -> str:
    """Folded and without accents. Every character keeps its offset."""
    return _ACCENTED.sub(lambda char: without_accents(char[0])[:1] or char[0], fold(text))


def find_phrase(folded: str, phrase: str) -> list[tuple[int, int]]:
    """`folded` is the text as `plain` gives it."""
    phrase = plain(unicodedata.normalize("NFC", phrase))
    pieces = _PIECE.findall(phrase)
    if not pieces or len(phrase) > _LONGEST_VALUE:
        return []
    pattern = re.compile(_GAP.join(map(_spelt, pieces)) + r"(?![^\W_])")
    ending = phrase.rpartition(pieces[-1])[2]
    opening = phrase.partition(pieces[0])[0]
    return [
        (
            match.start() - len(opening) * folded.endswith(opening, 0, match.start()),
            match.end() + len(ending) * folded.startswith(ending, match.end()),
        )
        for match in pattern.finditer(folded)
        if not folded[match.start() - 1 : match.start()].isalnum()
    ]


def find_name(text: str, folded: str, name: str) -> list[tuple[int, int]]:
    """Each capitalised use of the name, with its legal form and that form's full stop."""
    found = []
    for start, end in find_phrase(folded, name.rstrip(".")):
        if text[start:end].islower() and not name.islower():
            continue
        form = _FORM_AFTER.match(folded, end)
        if form and not party_name(name).form and squeeze(form[1]) in LEGAL_FORMS and text[form.start(1)].isupper():
            end = form.start() + len(form[0].rstrip("."))
        last = folded[start:end].rsplit(maxsplit=1)[-1]
        abbreviated = "." in last[-3:] or last in ("inc", "ltd", "corp", "co", "jr", "sr")
        found.append((start, end + (abbreviated and text.startswith(".", end))))
    return found


def split_names(cell: str) -> list[str]:
    """The names in "Orvane, Inc., Tobin Ashgrove and Dunmarrow Ltd"."""
    first, *rest = _BETWEEN_NAMES.split(cell)
    names = [first]
    for joint, part in zip(rest[::2], rest[1::2], strict=True):
        is_suffix = all(squeeze(word) in LEGAL_FORMS | PERSONAL_SUFFIXES for word in part.split())
        if is_suffix or (joint == " & " and not party_name(names[-1]).form):
            names[-1] += joint + part
        else:
            names.append(part)
    return names


def _spelt(piece: str) -> str:
    if piece in _EITHER:
        return _EITHER[piece]
    # "LLC" is also written "L.L.C." and "L. L. C.".
    return r"(?:\. ?)?".join(piece) if len(piece) <= 4 else piece
