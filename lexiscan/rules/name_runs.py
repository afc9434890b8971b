"""Where a name starts and ends in running text."""

import re
from typing import NamedTuple

from lexiscan.values.names import CLOSING_FORMS, DEGREES, HONORIFICS, LEGAL_FORMS, PERSONAL_SUFFIXES, party_name
from lexiscan.values.text import word_set

_TOKEN = re.compile(r"/s/|&|[Ss]p\. z o\.o\.|[Ss]\.? ?[àÀ]\.? ?[Rr]\.[Ll]\.?|[^\W_][\w'’&*+!.@-]*(?:/[A-Z]\b)?|\S")
# Besides capitals: 3M, 1-800 Flowers, eBay, i3 Systems, e.l.f. Beauty, salesforce.com, e-centives, Inc.
_CAPITALISED = re.compile(
    r"(?<![\w'’&*@.#-])(?:[A-ZÀ-ÞĀČŁŘŠŽİ]|\d+-?[A-Za-z]|(?:\d{1,3}(?:-\d+)?|\d{6,8}) [A-Z]|[a-z]{1,7}[-'’]?[A-Z]"
    r"|[a-z](?:\d+|(?:\.[a-z])+\.) [A-Z]|[a-z][a-z-]{2,20}(?:\.com\b(?!/)|, (?:Inc|INC|LLC|Ltd)\b))"
)
_BRACKETED_PLACE = re.compile(r"(?:\((?:[A-Z][\w.]* ?){1,3}(?:\d\d?)?\) ?){1,2}(?=,? ?[A-Z])")
_FIRM_OF_PARTNERS = re.compile(r"(?:, [A-Z]\w+){1,3},? & (?!M(?:rs?|s|iss)\b)[A-Z]")
_ABBREVIATION = re.compile(
    r"(?:\w\.)+|\w{1,3}\.|(?:Bros|Intl|Assn|Dept|Univ|Mgmt|Tech|Corp|Prof|Phils?|Devt|Engg|Mktg)\.", re.IGNORECASE
)
_SHORT_SURNAME = re.compile(r"(?!Co\.|Cia|Cie|No\.|Soc)[B-Z]h?[aeiou][a-z]?\.")
_FORM_NEXT = re.compile(r",? (?:Inc|INC|L\.?L\.?C|L\.?P|Ltd|LTD|Limited|LIMITED|Corp|CORP)")
_FORM_FOLLOWS = re.compile(rf"(?:,? [A-Z]\w+){{0,2}}{_FORM_NEXT.pattern}")
_FORM_FOLLOWS_SOON = re.compile(rf"(?: the)?(?: \(?[A-Z]\w*[.)]?){{1,4}}{_FORM_NEXT.pattern}")
_NAME_GOES_ON = re.compile(r" (?:the )?(?!(?i:behalf|and |its|itself|the ))[A-Z][A-Za-z]+\b(?! \d)")
_AND_COMPANY = re.compile(r" (?:& C[Oo]\b|\(\w+\) (?:Ltd|LTD|Limited|LIMITED))")
_IN_PROSE = re.compile(r"[a-z,)] (?:between|among|and|with|by|of) $")
_LISTED_NEXT = re.compile(r"\b(?:between|among|and) (?:the )?$")
_NAME_EXPECTED = re.compile(rf"{_LISTED_NEXT.pattern}|(?:^|\n|: |\(\d\) )$")
_FORM_THEN_QUOTED = re.compile(
    r"(?:(?:(?:Open|Closed|Public) )?Joint[ -]Stock Company|Limited Liability Company|[OCP]?JSC|OOO)"
    r" [“\"«][^“”\"«»]{2,60}[”\"»]",
    re.IGNORECASE,
)
_TITLED = re.compile(r"(?:M(?:rs?|s|RS?)|Smt|SMT)[. ]")
_NATIONAL_BANK = re.compile(r", National Association\b", re.IGNORECASE)
_NOT_ITS_PUNCTUATION = re.compile(r"(?: (?:LL[CP]|LP|PLC|plc|GmbH|Oy|A[BGS]|S[AE]|SAS|[BN]V)\.|['’-])$")
_LINKS = word_set("& + / of and de du la van von der del di für y")
_STOPS = word_set(
    "this that these between among amongst by is are was be made entered into dated whereas witnesseth recitals "
    "agreement agreements amendment exhibit schedule page dear attn attention re name date its our "
    "hereinafter hereby herein having whose with to from in on as at if or for whereof now therefore such any each "
    "neither either both when upon we you i it an effective address signed accepted agreed acknowledged "
    "confidential confidentiality logo sincerely per shall will has have means not president ceo cfo secretary "
    "chairman vice officer parties party employee employer executive background witness directors january february "
    "july september october november december non-disclosure nondisclosure ladies gentlemen section article version "
    "copy confirmed located organized existing licensor licensee buyer seller plaintiff defendant "
    "landlord landlords tenant tenants lessor lessee "
    "signatory counsel print printed"
)
_STOPS_ALONE = word_set("signature title source contract all may march company distributor consultant")
"""These end a name, and begin one only if a legal form follows."""
_MAY_OPEN = word_set("at on in as it we executive employee employer")
"""These begin a name where a list of parties goes on with them, as in "and On Track Ltd."."""
_ROLE_STOPS = word_set("licensor licensee buyer seller employee employer executive landlord tenant lessor lessee")
_ALSO_WORDS = word_set("as se ab sa na ag spa pc sl cv kk kg oy sas asa")
_PREPOSITIONS = word_set("on for at in to against with")
_SHORT_NAME_ENDS = re.compile(r"(?:(?: (?:the|and|of|&))? [A-Z][\w'’-]*){1,5}(?:, an? | ?\([“\"t])")
INSTITUTION = re.compile(
    r"\b(?:bank|bancorp|partners|capital|holdings|university|foundation|associates|ministry|department|cent(?:re|er)"
    r"|institute|council|society|trust|fund|board|authority|commission|agency|college|school|hospital|church|county"
    r"|government|organi[sz]ation|federation|alliance|network|secretary of state|municipality|(?:town|city) of"
    r"|enterprises?|body corporate|co-?operative|traders|agencies|industries|stores|academy|realty|rentals|properties"
    r"|apartments|(?:clean|cater|consult|engineer|account|build)ing services|dental practice)\b"
)
"""In folded text, a word that makes a name a body's and not a person's."""
_LONGEST = 14


class NameRun(NamedTuple):
    start: int
    end: int
    has_form: bool
    words: int


def find_name_runs(text: str, first: int = 0, last: int | None = None) -> list[NameRun]:
    """Stretches of capitalised words that start between two offsets. One may still hold two names joined by "and"."""
    runs = []
    position = first
    while (opening := _CAPITALISED.search(text, position)) and (last is None or opening.start() <= last):
        run, position = name_run_at(text, opening.start())
        if run:
            runs.append(run)
    return runs


def name_run_at(text: str, start: int) -> tuple[NameRun | None, int]:
    """The name that starts here, if any, and where to look for the next."""
    if quoted := _FORM_THEN_QUOTED.match(text, start):
        return NameRun(start, quoted.end(), True, len(quoted[0].split())), quoted.end()
    end = reached = start
    words = 0
    has_form = closed = False
    link = ""
    for token in _TOKEN.finditer(text, start):
        if token.start() < reached:
            continue
        word, reached = token[0], token.end()
        key = word.replace(".", "").replace(" ", "").lower()
        if word in (":", ";") and text.startswith(",", reached):
            continue  # A speck on a scan.
        if link and _TITLED.match(text, token.start()):
            break
        new_line = "\n" in text[end : token.start()]
        if words and _is_form(word, key, text, reached):
            if not _form_continues(key, link, closed, new_line):
                break
            has_form, closed = True, key in CLOSING_FORMS and not _AND_COMPANY.match(text, reached)
        elif words and key in PERSONAL_SUFFIXES and link in ("", ",") and not (closed or new_line):
            pass
        elif word == "," and words and not link:
            if bank := _NATIONAL_BANK.match(text, token.start()):
                end, has_form = bank.end(), True
                break
            link = "" if not has_form and _FIRM_OF_PARTNERS.match(text, token.start()) else ","
            continue
        elif closed or link == "," or words == _LONGEST or (new_line and not _wraps(text, start, link)):
            break
        elif key in _PREPOSITIONS and words and not (link or has_form) and _joins_a_name(text, start, token, words):
            link = "of"
            continue
        elif key in _LINKS or (key == "the" and link == "of"):
            if not words or (link and key not in ("the", "la", "der")) or (has_form and key == "and"):
                break
            link = key
            continue
        elif word == "(" and words and not link and (bracketed := _bracketed_part(text, token.start())):
            reached = bracketed
            continue
        elif not _is_name_word(token, key, words) or (not words and key in HONORIFICS):
            break
        else:
            has_form = has_form and link == "of"
        words, link, end = words + 1, "", reached
        if word.endswith(("’s", "'s")) and key[:-2] in LEGAL_FORMS:
            end, has_form = end - 2, True
            break
        if word.endswith(".") and key != "sàrl" and not _is_shortened(token, words):
            end -= 1
            break
    if not words:
        return None, max(reached, start + 1)
    punctuated = bool(_NOT_ITS_PUNCTUATION.search(text, start, end))
    return NameRun(start, end - punctuated, has_form, words), end


def _is_shortened(token: re.Match[str], words: int) -> bool:
    """In "Maya Lin. She will pay" the stop ends the sentence, but not in "Orvane Dev. Corp."."""
    if words > 1 and _SHORT_SURNAME.fullmatch(token[0]) and not _FORM_FOLLOWS.match(token.string, token.end()):
        return False
    return bool(_ABBREVIATION.fullmatch(token[0]))


def _joins_a_name(text: str, start: int, preposition: re.Match[str], words: int) -> bool:
    """As in "Meals on Wheels, Inc." and "Centre for Orchard Research", but not "Ana Roe for Orvane Inc."."""
    word, after = preposition[0], preposition.end()
    if word.lower() in ("for", "on") and INSTITUTION.search(text[start : preposition.start()].lower()):
        return bool(_NAME_GOES_ON.match(text, after))
    if not _NAME_EXPECTED.search(text[max(0, start - 12) : start].lower()) or (word.islower() and words > 1):
        return False
    return bool(_NAME_GOES_ON.match(text, after)) and bool(
        _FORM_FOLLOWS_SOON.match(text, after) or (words == 1 and _SHORT_NAME_ENDS.match(text, after))
    )


def _wraps(text: str, start: int, link: str) -> bool:
    """Whether a line break falls inside the name: it does in running prose, but not in an address or a heading."""
    return link in ("of", "&") or bool(_IN_PROSE.search(text, max(0, start - 12), start))


def _is_form(word: str, key: str, text: str, end: int) -> bool:
    if key not in LEGAL_FORMS:
        return False
    if key in _ALSO_WORDS:
        shouting = text[end + 1 : end + 3].isupper() and text[end : end + 1] == " "
        return "." in word[:-1] or word == "Oy" or (word.rstrip(".")[-1].isupper() and not shouting)
    if word.islower():
        return key in ("inc", "plc", "llc", "ltd", "srl") or (key == "incorporated" and text.startswith(" (", end))
    return True


def _form_continues(key: str, link: str, closed: bool, new_line: bool) -> bool:
    """In "Orvane, Limited" the form is part of the name; in "Orvane Ltd. Company seal" it is not."""
    if link in ("&", "and"):
        return key in ("co", "company")
    if link == "," or closed or new_line:
        return link in ("", ",") and (key in CLOSING_FORMS or key in ("co", "pty", "pte", "pvt", "partnership"))
    return not link


def _bracketed_part(text: str, start: int) -> int | None:
    """The end of "(Hong Kong)" inside a name, but not of a defined term after one."""
    match = _BRACKETED_PLACE.match(text, start)
    return match.end() if match and not party_name(match[0]).is_role else None


def _is_name_word(token: re.Match[str], key: str, words: int) -> bool:
    word, text = token[0], token.string
    if key in DEGREES and words > 1:
        return False
    if len(word) == 2 and word[1] == ".":
        return word[0].isupper() and (words > 0 or text[token.end() + 1 : token.end() + 2].isupper())
    if (word[0].isdigit() or word in ("I", "A")) and words:
        # A number inside a name has the legal form after it; otherwise the address has begun.
        return bool(_FORM_FOLLOWS.match(text, token.end())) and len(word) < 5
    if key in _MAY_OPEN and not words and _LISTED_NEXT.search(text, max(0, token.start() - 12), token.start()):
        return word[0].isupper() and bool(_FORM_FOLLOWS.match(text, token.end()))
    if key in _ROLE_STOPS and words:
        return bool(_FORM_NEXT.match(text, token.end()))
    if key in _STOPS_ALONE:
        return key not in ("company", "distributor", "consultant") and bool(_FORM_FOLLOWS.match(text, token.end()))
    if key in _STOPS or word == "A" or (key == "the" and words):
        return False
    return bool(_CAPITALISED.match(text, token.start())) or word[0].isupper()
