"""Where a name starts and ends in running text."""

import re
from typing import NamedTuple

from lexiscan.values.names import CLOSING_FORMS, DEGREES, HONORIFICS, LEGAL_FORMS, PERSONAL_SUFFIXES

_TOKEN = re.compile(r"/s/|[^\W_][\w'’&*+!.@-]*(?:/[A-Z]\b)?|\S")
_CAPITALISED = re.compile(
    r"(?<![\w'’&*@.-])(?:[A-ZÀ-Þ]|\d+-?[A-Za-z]{1,}|\d[\d-]* [A-Z]|[a-z]{1,7}-?[A-Z]|[a-z]+\.com)"
)
_BRACKETED_PLACE = re.compile(r"\((?:[A-Z][\w.]* ?){1,3}\)(?=,? ?[A-Z])")
_FIRM_OF_PARTNERS = re.compile(r"(?:, [A-Z]\w+){1,3},? & [A-Z]")
_AFTER_DOT = re.compile(r"(?:\w\.)+|\w{1,3}\.|(?:Bros|Intl|Assn|Dept|Univ|Mgmt|Tech|Corp|Prof)\.", re.IGNORECASE)
_LINKS = frozenset(("&", "+", "/", "of", "and", "de", "du", "la", "van", "von", "der", "del", "di", "für", "y"))
_STOPS = frozenset(
    "this that these between among amongst by is are was be made entered into dated whereas witnesseth recitals "
    "agreement agreements contract amendment exhibit schedule page dear attn attention re name title date its "
    "hereinafter hereby herein having whose with to from in on as at if or for whereof now therefore such any each "
    "all neither either both when upon we you i it an effective address signature signed accepted agreed "
    "acknowledged confidential confidentiality logo sincerely per via shall will may has have means not "
    "president ceo cfo secretary chairman vice officer parties party employee background source witness "
    "january february march july september october november december non-disclosure nondisclosure "
    "ladies gentlemen section article version copy confirmed located organized existing".split()
)
_ALSO_WORDS = frozenset(("as", "se", "ab", "sa", "na", "ag", "spa", "pc", "sl", "cv", "kk", "kg", "oy", "sas", "asa"))
_LONGEST = 14


class NameRun(NamedTuple):
    start: int
    end: int
    has_form: bool
    words: int


def find_name_runs(text: str) -> list[NameRun]:
    """Stretches of capitalised words. One may still hold two names joined by "and"."""
    runs = []
    position = 0
    while opening := _CAPITALISED.search(text, position):
        run, position = _run_from(text, opening.start())
        if run:
            runs.append(run)
    return runs


def _run_from(text: str, start: int) -> tuple[NameRun | None, int]:
    """The name that starts here, if any, and where to look for the next."""
    end = reached = start
    words = 0
    has_form = closed = False
    pending = ""
    for token in _TOKEN.finditer(text, start):
        word = token[0]
        key = word.replace(".", "").lower()
        if token.start() < reached:
            continue
        reached = token.end()
        if words and _is_form(word, key, text, reached) and (pending != "," or _follows_comma(key, text, reached)):
            if pending not in ("", ",", "&", "and") or (pending in ("&", "and") and key not in ("co", "company")):
                break
            has_form, closed = True, key in CLOSING_FORMS
        elif words and key in PERSONAL_SUFFIXES and pending in ("", ",") and not closed:
            pass
        elif word == "," and words and not pending:
            pending = "" if not has_form and _FIRM_OF_PARTNERS.match(text, token.start()) else ","
            continue
        elif closed or pending == "," or words == _LONGEST or "\n" in text[end : token.start()]:
            break
        elif key in _LINKS or (key == "the" and pending == "of"):
            if not words or (pending and key not in ("the", "la", "der")) or (has_form and key == "and"):
                break
            pending = key
            continue
        elif word == "(" and words and not pending and (place := _BRACKETED_PLACE.match(text, token.start())):
            reached = place.end()
            continue
        elif not _is_name_word(word, key, text, token.start(), words) or (not words and key in HONORIFICS):
            break
        else:
            has_form = has_form and pending == "of"
        words, pending, end = words + 1, "", reached
        if word.endswith(("’s", "'s")) and key[:-2] in LEGAL_FORMS:
            end, has_form = end - 2, True
            break
        if word.endswith(".") and not _AFTER_DOT.fullmatch(word):
            end -= key not in LEGAL_FORMS or len(key) > 4
            break
    if not words:
        return None, max(reached, start + 1)
    if text[end - 1] == "." and text[end - 4 : end - 1].isupper() and text[end - 4 : end - 1] in ("LLC", "LLP", "PLC"):
        end -= 1
    return NameRun(start, end, has_form, words), end


def _is_form(word: str, key: str, text: str, end: int) -> bool:
    if key not in LEGAL_FORMS:
        return False
    if key in _ALSO_WORDS:
        return "." in word[:-1] or (word[-1].isupper() and not text[end + 1 : end + 3].isupper()) or word == "Oy"
    if word.islower():
        return key in ("inc", "plc", "llc", "ltd", "corp") or (key == "incorporated" and text.startswith(" (", end))
    return True


def _follows_comma(key: str, text: str, end: int) -> bool:
    """In "Orvane, Limited" the form is part of the name; in "Orvane, Company and..." it is not."""
    return (
        key in CLOSING_FORMS
        or key in ("co", "pty", "pte", "pvt")
        or (key == "corporation" and text[end : end + 1] == ",")
    )


def _is_name_word(word: str, key: str, text: str, start: int, words: int) -> bool:
    if key in DEGREES and words > 1:
        return False
    if len(word) == 2 and word[1] == ".":
        return word[0].isupper()
    if key in _STOPS or word == "A" or (key == "the" and words):
        return False
    if word[0].isdigit() and words:
        # A number inside a name is followed by its legal form; otherwise the address has begun.
        following = text[start + len(word) : start + len(word) + 12].replace(".", "").replace(",", " ").lower().split()
        return bool(following) and following[0] in LEGAL_FORMS
    return bool(_CAPITALISED.match(text, start))
