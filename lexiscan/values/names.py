"""Names of companies and people, and when two spellings mean the same party."""

import re
from functools import lru_cache
from typing import NamedTuple

from lexiscan.values.text import squeeze, word_set

CLOSING_FORMS = word_set(
    "inc incorporated llc ltd limited lp llp lllp plc pllc pc gmbh ag aktiengesellschaft sa sas sarl srl spa nv bv "
    "ab asa as aps oy oyj kg kgaa kk na bhd berhad ulc se sl slu ltda sprl cv corp fsb jsc ojsc pjsc fze "
    "scs sàrl mhc a/s s/a spzoo ine lnc"
)
"""Legal forms that end a name."""
OPEN_FORMS = word_set("corporation company co pty pte pvt private sdn partnership association")
"""Legal forms that a name may run on from, as in "Corporation of America"."""
LEGAL_FORMS = CLOSING_FORMS | OPEN_FORMS
PERSONAL_SUFFIXES = frozenset(("jr", "sr", "ii", "iii", "iv"))
DEGREES = frozenset(("md", "phd", "esq", "cpa"))
HONORIFICS = frozenset(("mr", "mrs", "ms", "dr", "prof", "messrs", "miss", "shri", "smt"))

ROLES = word_set(
    "company companies corporation party parties employee employer executive consultant contractor buyer seller "
    "purchaser vendor supplier customer client licensor licensee lender borrower landlord tenant lessor lessee "
    "distributor agent recipient discloser disclosing receiving provider service undersigned director investor "
    "manufacturer reseller sponsor owner operator franchisor franchisee guarantor affiliate affiliates subsidiary "
    "subsidiaries parent bank fund trust trustee adviser advisor manager participant developer issuer you your "
    "representative representatives member members partner holder officer assignor assignee bidder counterparty "
    "potential prospective first second third other each the a b c and of name group individual person board "
    "directors limited liability inc llc ltd co corp optionee grantee shareholder stockholder holding operating "
    "managing general competing transaction employees consultants contractors personnel entities entity xxx xxxx"
)
"""Words that name nobody by themselves."""

_SAME_FORM = {"incorporated": "inc", "corporation": "corp", "limited": "ltd", "company": "co", "private": "pvt"}
_SAME_FORM |= {"aktiengesellschaft": "ag", "berhad": "bhd", "ine": "inc", "lnc": "inc"}
_WORD_BREAK = re.compile(r"[\s,()]+")
_SPACED_INITIALS = re.compile(r"(?<=\b\w\.) (?=\w\.)")
_DISTINGUISHER = re.compile(r"[ivx]+|[a-z]|.*\d.*")
_SAME_SPELLING = 0.92


class PartyName(NamedTuple):
    words: tuple[str, ...]
    """Without case, punctuation, honorifics or the legal form."""
    form: tuple[str, ...]

    @property
    def core(self) -> str:
        return "".join(self.words)

    @property
    def is_role(self) -> bool:
        return all(word in ROLES or word.isdigit() for word in self.words)


@lru_cache(maxsize=4096)
def party_name(text: str) -> PartyName:
    words = [word for part in _WORD_BREAK.split(_SPACED_INITIALS.sub("", text)) if (word := squeeze(part))]
    while len(words) > 1 and (words[0] == "the" or words[0] in HONORIFICS):
        del words[0]
    while len(words) > 2 and words[-1] in DEGREES:
        del words[-1]
    form: list[str] = []
    while len(words) > 1 and words[-1] in LEGAL_FORMS:
        word = words.pop()
        form.insert(0, _SAME_FORM.get(word, word))
    return PartyName(tuple(words), tuple(form))


def same_party(one: PartyName, other: PartyName) -> bool:
    """Whether these are one full name, give or take abbreviation, a middle initial or a misread letter."""
    if one.form and other.form and not (set(one.form) <= set(other.form) or set(other.form) <= set(one.form)):
        return False  # "Orvane LLC" and "Orvane Limited" are two companies.
    if one.core == other.core:
        return True
    if not one.form and not other.form and _same_person(one.words, other.words):
        return True
    return _misspelt(one.words, other.words)


def is_short_form(short: PartyName, full: PartyName) -> bool:
    """Whether `short` could stand for `full`, as "Orvane" for "Orvane Capital Inc."."""
    if short.form or not 0 < len(short.words) < len(full.words):
        return False
    initials = "".join(word[0] for word in full.words if word not in ("of", "and"))
    surname = not full.form and short.words == full.words[-1:]
    return full.words[: len(short.words)] == short.words or short.core == initials or surname


def _same_person(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    shorter, longer = sorted((one, other), key=len)
    return len(shorter) == 2 and len(longer) == 3 and shorter == longer[::2] and len(longer[1]) <= 2


def _misspelt(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Jaro-Winkler alone would merge "Fund I" with "Fund II", so only one long word may differ."""
    if len(one) != len(other):
        return False
    different = [(a, b) for a, b in zip(one, other, strict=True) if a != b]
    if len(different) != 1 or any(len(word) < 5 or _DISTINGUISHER.fullmatch(word) for word in different[0]):
        return False
    from rapidfuzz.distance import JaroWinkler, Levenshtein

    return (
        Levenshtein.distance(*different[0]) == 1
        and JaroWinkler.similarity(" ".join(one), " ".join(other)) >= _SAME_SPELLING
    )
