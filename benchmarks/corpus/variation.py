"""Seeded versions of a contract: other names, years, date spellings, capitals, line wraps and scan damage."""

import random
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date

from benchmarks.corpus.contracts import DATES, MONTH_FIRST, NAMES, Contract, Piece
from benchmarks.corpus.names import COMPANY_ENDS, COMPANY_STARTS, POOLS, REGION_POOLS

ORGANISATION = re.compile(
    r"(?i)&|\b(ltd|limited|llc|llp|lp|inc|corp\w*|co|company|bhd|berhad|plc|pty|cc|gmbh|bank|trust|fund|foundation"
    r"|society|association|university|college|school|council|institute|centre|center|cooperative|enterprises?|traders"
    r"|apartments|properties|rentals|services|ministry|department|county|city|church|club|agency|of|for|and|on)\b"
)
PARTICLES = {"bin", "binti", "bte", "dela", "del", "los", "van", "der", "vda", "iii", "the"}
YEAR = re.compile(r"(?<!\d)20[0-3]\d(?!\d)")
DAY_FIRST_STYLES = ("{d} %B %Y", "{th} %B %Y", "{th} %B, %Y", "%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y", "%d-%b-%Y")
MONTH_FIRST_STYLES = ("%B {d}, %Y", "%B {th}, %Y", "%m/%d/%Y", "%b. {d}, %Y", "%B %d, %Y", "{d} %B %Y")
MISREADINGS = {
    **{"l": "1", "I": "l", "O": "0", "o": "c", "e": "c", "m": "rn", "h": "b", "i": "l", "S": "5", "t": "f"},
    **{"n": "u", ",": ".", ".": ",", " ": "", "a": "a ", "r": "r'", "B": "8", "u": "ii", "(": "{"},
}


def versions(contracts: Iterable[Contract], count: int, seed: int = 0) -> list[Contract]:
    """Each contract as written, followed by `count` varied versions of it."""
    return [v for c in contracts for v in (c, *(vary(c, seed * count + n) for n in range(count)))]


def vary(contract: Contract, seed: int, damage: float | None = None) -> Contract:
    """Another version of a contract. `damage` is the share of misread characters; by default one in four has some."""
    draw = random.Random(f"{contract.id} {seed}")
    pieces = list(rename(contract, draw))
    pieces = list(redate(pieces, contract.region, draw))
    if draw.random() < 0.05:
        pieces = [(words.upper(), mention) for words, mention in pieces]
    if draw.random() < 0.4:
        pieces = list(wrap(pieces, draw.randint(55, 100)))
    if damage is None:
        damage = draw.choice((0, 0, 0, 0, 0, 0, 0.01, 0.03))
    return replace(contract, id=f"{contract.id}-v{seed}", pieces=tuple(misread(pieces, damage, draw)))


def rename(contract: Contract, draw: random.Random) -> Iterator[Piece]:
    """Swap names word by word, so that relatives still share a family name."""
    swaps: dict[str, str] = {}
    for name in (name for label in NAMES for name in contract.values(label)):
        words = [word for word in re.findall(r"[a-z]{3,}", name.lower()) if word not in PARTICLES]
        if ORGANISATION.search(name):
            if words and not ORGANISATION.match(words[0]):
                swaps.setdefault(words[0], draw.choice(COMPANY_STARTS.split()) + draw.choice(COMPANY_ENDS.split()))
            continue
        pool = name_pool(name, contract.region)
        given, family = (part.split() for part in POOLS[pool].split("|"))
        for index, word in enumerate(words):
            choices = family if index and (index == len(words) - 1 or pool == "chinese") else given
            unused = [choice for choice in choices if choice not in swaps.values()]
            swaps.setdefault(word, draw.choice(unused or choices))

    def swap(word: re.Match[str]) -> str:
        new = swaps.get(word[0].lower(), word[0])
        return new.upper() if word[0].isupper() else new.lower() if word[0].islower() else new

    case = draw.choice((str, str, str, str, str, str.upper, str.upper, str.title, str.title, str.lower))
    for words, mention in contract.pieces:
        if mention and mention.label in NAMES:
            words = case(re.sub("[A-Za-z]+", swap, words))
            mention = replace(mention, value=case(re.sub("[A-Za-z]+", swap, mention.value)))
        yield words, mention


def name_pool(name: str, region: str) -> str:
    if re.search(r"(?i)\b(bin|binti|bte)\b", name):
        return "malay"
    return "indian" if re.search(r"(?i)\ba/[lp]\b", name) else REGION_POOLS.get(region, "english")


def redate(pieces: list[Piece], region: str, draw: random.Random) -> Iterator[Piece]:
    """Move all years by a multiple of four, which keeps leap days, and respell the marked dates."""
    dates = [words for words, mention in pieces if mention and mention.label in DATES]
    shift = draw.choice((-12, -8, -4, 0, 4)) if all(map(YEAR.search, dates)) else 0
    style = draw.choice(MONTH_FIRST_STYLES if region in MONTH_FIRST else DAY_FIRST_STYLES)
    respell = draw.random() < 0.6

    def moved(text: str) -> str:
        return YEAR.sub(lambda year: str(int(year[0]) + shift), text)

    for words, mention in pieces:
        if mention is None:
            words = moved(words)
        elif mention.label in DATES:
            mention = replace(mention, value=moved(mention.value))
            words = moved(words)
            if respell and "day" not in words.lower() and len(mention.value) == 10:
                words = spell(date.fromisoformat(mention.value), style)
        yield words, mention


def spell(day: date, style: str) -> str:
    ending = "th" if 10 < day.day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
    return day.strftime(style.format(d=day.day, th=f"{day.day}{ending}"))


def wrap(pieces: list[Piece], width: int) -> Iterator[Piece]:
    """Break lines at the first space past `width`, inside mentions too."""
    column = 0
    for words, mention in pieces:
        characters = []
        for character in words:
            if character == " " and column >= width:
                character = "\n"
            column = 0 if character == "\n" else column + 1
            characters.append(character)
        yield "".join(characters), mention


def misread(pieces: list[Piece], damage: float, draw: random.Random) -> Iterator[Piece]:
    """Damage the text as OCR does a bad scan. Each value's first mention is spared, so that it can still be found."""
    seen = set()
    for words, mention in pieces:
        if damage and (mention is None or mention in seen):
            damaged = "".join(MISREADINGS.get(c, c) if draw.random() < damage else c for c in words)
            words = damaged.strip() if mention else damaged or words
        seen.add(mention)
        yield words, mention
