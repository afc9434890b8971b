"""Numbers in words and in figures. The patterns here match folded text."""

import re
from collections.abc import Iterable
from decimal import Decimal

_SMALL = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
_SMALL_ORDINAL = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"

CARDINALS = {word: value for value, word in enumerate(f"zero {_SMALL} eighteen nineteen".split())}
CARDINALS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
ORDINALS = {word: value for value, word in enumerate(_SMALL_ORDINAL.split(), 1)}
ORDINALS |= {word.replace("ty", "tie") + "th": value for word, value in CARDINALS.items() if value > 12}
SCALES = {"thousand": 10**3, "lakh": 10**5, "lac": 10**5, "million": 10**6, "crore": 10**7}
SCALES |= {"billion": 10**9, "trillion": 10**12}
SCALES |= {f"{word}s": value for word, value in SCALES.items()}


def any_of(words: Iterable[str]) -> str:
    """A pattern for one of the words, longest first."""
    return f"(?:{'|'.join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))})"


_UNIT = any_of([word for word, value in CARDINALS.items() if 0 < value < 10])
CARDINAL = rf"(?:{any_of(_TENS.split())}[ -]{{0,2}}{_UNIT}|{any_of(CARDINALS)})"
"""Below one hundred."""
ORDINAL = rf"(?:(?:twenty|thirty|forty)[ -]{{0,2}})?{any_of(ORDINALS)}"
_MULTIPLIER = any_of([*SCALES, "hundred"])
_JOIN = r"(?:,? {1,3}and {1,3}|[ ,-]{1,3})"
NUMBER_IN_WORDS = (
    rf"(?:{CARDINAL}|(?:half )?a(?= {_MULTIPLIER}))\b(?: point(?: {CARDINAL}\b){{1,3}}| and (?:a|one)[ -]half)?"
    rf"(?:[ -]{{1,3}}{_MULTIPLIER}\b(?:{_JOIN}{CARDINAL}\b)?){{0,8}}"
)
_WORD = re.compile(any_of([*CARDINALS, *ORDINALS, *SCALES, "hundred", "point", "half"]))


def number_from_words(folded: str) -> Decimal:
    """The value of a match of NUMBER_IN_WORDS or ORDINAL."""
    groups: list[Decimal] = []
    current = Decimal(0)
    place = None
    for word in _WORD.findall(folded.replace("one-half", "half").replace("one half", "half")):
        if word == "point":
            place = Decimal(1)
        elif word == "half":
            current += Decimal("0.5")
        elif word == "hundred":
            current = (current or Decimal(1)) * 100
        elif word in SCALES:
            # In "two thousand crore" the smaller group is part of the larger one's multiplier.
            while groups and groups[-1] < SCALES[word]:
                current += groups.pop()
            groups.append((current or Decimal(1)) * SCALES[word])
            current, place = Decimal(0), None
        else:
            value = CARDINALS[word] if word in CARDINALS else ORDINALS[word]
            if place is not None:
                place /= 10 ** len(str(value))
            current += value * (place or 1)
    return sum(groups, current)


FIGURE = (
    r"(?:\d{1,3}(?:(?:,\d{2}){1,6},\d{3}|(?: ?,\d{3}|, 000){1,6}|(?:'\d{3}){1,6})(?:\.\d{1,6})?"
    r"|\d{1,3}(?:(?:\.\d{3}){1,6},\d{1,3}|(?:\.\d{3}){2,6}|(?: \d{3}){1,6}(?:[.,]\d{1,3})?)"
    r"|\d{1,18}(?:\.\d{1,8}|,\d{1,2}|(?:,\d{3}){1,4}(?:\.\d{1,6})?)?|\.\d{1,8})(?!\d)"
)
_DOT_THEN_THREE = re.compile(r"[1-9]\d{0,2}\.\d{3}")


def could_be_thousands(figure: str) -> bool:
    """Whether a figure such as 1.250 means something else where dots group the thousands."""
    return bool(_DOT_THEN_THREE.fullmatch(figure))


def number_from_figure(figure: str) -> Decimal:
    """The value of a match of FIGURE, in English, Indian, Swiss or continental grouping."""
    # PDFs and scans leave gaps beside a comma, as in "1 ,250"; those group nothing.
    spaced = " " in figure.replace(" ,", ",").replace(", ", ",")
    digits = figure.replace(" ", "").replace("'", "")
    whole, comma, tail = digits.rpartition(",")
    if comma and "." not in tail and ("." in whole or len(tail) != 3 or spaced or whole == "0"):
        return Decimal(f"{whole.replace('.', '').replace(',', '')}.{tail}")
    digits = digits.replace(",", "")
    return Decimal(digits.replace(".", "") if digits.count(".") > 1 else digits)
