"""Read the marked-up contracts into clean text, mentions and document-level values.

Nothing here uses the product's own parsers, so a fault in them cannot become a gold label.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

from dateutil import parser
from dateutil.relativedelta import relativedelta

from models.text.spans import Span

SPLITS = ("train", "held-out")
DEFAULT_LABELS = ("PARTY", "EDATE", "TDATE", "TERM", "MONEY", "JUR")
LABELS = {
    "H": "TITLE",
    "P": "PARTY",
    "G": "GUARANTOR",
    "N": "OTHER_NAME",
    "E": "EDATE",
    "X": "TDATE",
    "S": "SIGNING_DATE",
    "T": "TERM",
    "R": "RENEWAL_TERM",
    "RN": "RENEWAL_NOTICE",
    "Q": "NOTICE_PERIOD",
    "B": "PROBATION",
    "I": "INTEREST_RATE",
    "M": "MONEY",
    "W": "MONEY",
    "J": "JUR",
    "V": "VENUE",
    "A": "MASTER_AGREEMENT",
}
NAMES = ("PARTY", "GUARANTOR", "OTHER_NAME")
DATES = ("EDATE", "TDATE", "SIGNING_DATE")
DURATIONS = ("TERM", "RENEWAL_TERM", "RENEWAL_NOTICE", "NOTICE_PERIOD", "PROBATION")
CURRENCIES = {
    **{"AE": "AED", "AU": "AUD", "CA": "CAD", "GB": "GBP", "GH": "GHS", "HK": "HKD", "IE": "EUR", "IN": "INR"},
    **{"KE": "KES", "MY": "MYR", "NG": "NGN", "NZ": "NZD", "PH": "PHP", "PK": "PKR", "SG": "SGD", "UG": "UGX"},
    **{"US": "USD", "ZA": "ZAR"},
}
MONTH_FIRST = ("US", "PH")
NUMBERS = {
    **{"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9, "ten": 10},
    **{"eleven": 11, "twelve": 12, "fourteen": 14, "fifteen": 15, "eighteen": 18, "twenty": 20, "thirty": 30},
    **{"forty": 40, "sixty": 60, "ninety": 90},
}
# Fields that a team might teach: the type of each, and its definition.
TEAM_FIELDS = {
    "landlord": ("name", "Who lets the premises."),
    "tenant": ("name", "Who takes the premises."),
    "monthly_rent": ("money", "The rent for one month at the start."),
    "deposit": ("money", "The security deposit."),
    "employer": ("name", "Who employs."),
    "employee": ("name", "Who is employed."),
    "salary": ("money", "The basic pay at the start."),
    "probation": ("duration", "The length of probation."),
    "lender": ("name", "Who lends."),
    "borrower": ("name", "Who borrows."),
    "principal": ("money", "The sum lent."),
    "interest_rate": ("percent", "The ordinary rate of interest."),
    "notice_period": ("duration", "The notice that ends the contract without cause."),
    "signing_date": ("date", "The day on which the contract was made."),
    "guarantor": ("name", "Who guarantees a party's obligations."),
}
MARK = re.compile(r"\{([A-Z]+) ?([^|{}]*)\|([^{}]+)\}")


@dataclass(frozen=True)
class Mention:
    """A marked stretch of text. `role` is a party's role or an amount's purpose."""

    label: str
    value: str
    role: str | None = None
    per: str | None = None
    currency: str | None = None
    start: int = 0
    end: int = 0


Piece = tuple[str, Mention | None]


@dataclass(frozen=True)
class Contract:
    """One contract, as a run of marked and unmarked pieces of text."""

    id: str
    kind: str
    split: str
    region: str
    contract_type: str
    flags: tuple[str, ...]
    pieces: tuple[Piece, ...]

    @cached_property
    def text(self) -> str:
        return "".join(words for words, _ in self.pieces)

    @cached_property
    def mentions(self) -> list[Mention]:
        """Every mark with its offsets, under all the labels of `LABELS`."""
        found = []
        start = 0
        for words, mention in self.pieces:
            if mention:
                found.append(replace(mention, start=start, end=start + len(words)))
            start += len(words)
        return found

    @cached_property
    def spans(self) -> list[Span]:
        """The mentions under the default labels. The signing date and the courts stand in where a record lets them."""
        labels = {label: label for label in DEFAULT_LABELS}
        if not self.values("EDATE") and "no-start" not in self.flags:
            labels["SIGNING_DATE"] = "EDATE"
        if not self.values("JUR"):
            labels["VENUE"] = "JUR"
        return [Span(m.start, m.end, labels[m.label]) for m in self.mentions if m.label in labels]

    def values(self, label: str) -> list[str]:
        """A label's distinct values, in order of first mention."""
        return list(dict.fromkeys(m.value for m in self.mentions if m.label == label and m.value))

    def amounts(self, *purposes: str, per: str | None = None) -> list[str]:
        """The first amount with one of these purposes, such as `INR 32000.00`, in a list."""
        found = [m for m in self.mentions if m.label == "MONEY" and m.role in purposes and m.per == per]
        return [f"{m.currency} {m.value}" for m in found[:1]]

    @cached_property
    def fields(self) -> dict[str, Any]:
        """The gold line. Values are lists, and an empty list means that the contract has none."""
        start = self.values("EDATE") or ([] if "no-start" in self.flags else self.values("SIGNING_DATE")[-1:])
        term = self.values("TERM")
        end = self.values("TDATE")
        if start and term and not end:
            end = [last_day(start[0], term[0])]
        roles = {m.value: m.role for m in self.mentions if m.label == "PARTY" and m.role}
        return {
            "id": self.id,
            "title": self.values("TITLE"),
            "contract_type": [self.contract_type],
            "language": ["en"],
            "parties": list(roles),
            "roles": list(roles.values()),
            "effective_date": start,
            "termination_date": end,
            "term": term,
            "jurisdiction": self.values("JUR") or self.values("VENUE"),
            "governing_law": self.values("JUR"),
            "venue": self.values("VENUE"),
            "auto_renews": ["renews" in self.flags],
            "renewal_term": self.values("RENEWAL_TERM"),
            "renewal_notice": self.values("RENEWAL_NOTICE"),
            "total_value": self.amounts("total", "principal"),
            "master_agreement": self.values("MASTER_AGREEMENT"),
        }

    @cached_property
    def team_fields(self) -> dict[str, list[str]]:
        """The values of `TEAM_FIELDS` that a register of this type of contract would hold."""

        def parties(*roles: str) -> list[str]:
            return list(dict.fromkeys(m.value for m in self.mentions if m.label == "PARTY" and m.role in roles))

        by_type = {
            "lease": {
                "landlord": parties("landlord", "licensor"),
                "tenant": parties("tenant", "licensee"),
                "monthly_rent": self.amounts("rent", per="P1M"),
                "deposit": self.amounts("deposit"),
            },
            "employment": {
                "employer": parties("employer"),
                "employee": parties("employee"),
                "salary": [f"{m.currency} {m.value}" for m in self.mentions if m.role == "salary"][:1],
                "probation": self.values("PROBATION"),
            },
            "loan": {
                "lender": parties("lender"),
                "borrower": parties("borrower"),
                "principal": self.amounts("principal"),
                "interest_rate": self.values("INTEREST_RATE"),
            },
        }
        return by_type.get(self.contract_type, {}) | {
            "notice_period": self.values("NOTICE_PERIOD"),
            "signing_date": self.values("SIGNING_DATE")[-1:],
            "guarantor": parties("guarantor") + self.values("GUARANTOR"),
        }


def load(split: str | None = None) -> list[Contract]:
    """The contracts of `train`, of `held-out`, or of both."""
    if split not in (None, *SPLITS):
        raise ValueError(f"The split must be one of {SPLITS}, not {split!r}.")
    folders = [Path(__file__).parent / name for name in ([split] if split else SPLITS)]
    return [contract for folder in folders for path in sorted(folder.glob("*.txt")) for contract in read_kind(path)]


def read_kind(path: Path) -> Iterator[Contract]:
    """The contracts in one kind's file."""
    for number, source in enumerate(re.split(r"(?m)^=== ", path.read_text(encoding="utf-8"))[1:], 1):
        header, body = source.split("\n", 1)
        region, contract_type, *flags = header.split()
        pieces = tuple(mark_repeats(read_pieces(body.strip() + "\n", region)))
        name = f"{path.stem}-{number:02}"
        yield Contract(name, path.stem, path.parent.name, region, contract_type, tuple(flags), pieces)


def read_pieces(body: str, region: str) -> list[Piece]:
    """Cut a marked-up text at its marks. A sum in words takes the value of the nearest sum in figures."""
    marks = list(MARK.finditer(body))
    figures = [mark for mark in marks if mark[1] == "M"]
    pieces: list[Piece] = []
    position = 0
    for mark in marks:
        source = mark
        if mark[1] == "W":
            source = min(figures, key=lambda m: min(abs(m.start() - mark.end()), abs(mark.start() - m.end())))
        mention = read_mention(LABELS[source[1]], source[2], source[3], region)
        pieces += [(body[position : mark.start()], None), (mark[3], mention)]
        position = mark.end()
    return [*pieces, (body[position:], None)]


def read_mention(label: str, note: str, words: str, region: str) -> Mention:
    """A mark's value: that of its note if it has one, or else that of its words."""
    words = " ".join(words.split())
    if label in NAMES:
        return Mention(label, words, role=note or None)
    if label in DATES:
        return Mention(label, note or read_date(words, region))
    if label in DURATIONS:
        return Mention(label, f"P{note}" if note else read_duration(words))
    if label == "MONEY":
        purpose = re.search(r"([a-z]+)(?:/(\w+))?", note)
        currency = re.search(r"[A-Z]{3}", note)
        figure = re.search(r"(?<![/\d])\d[\d.]*", note) or re.search(r"\d[\d, ]*(?:\.\d+)?", words)
        value = f"{float(re.sub('[, ]', '', figure[0])):.2f}"
        role = purpose[1] if purpose else None
        per = f"P{purpose[2]}" if purpose and purpose[2] else None
        return Mention(label, value, role, per, currency[0] if currency else CURRENCIES[region])
    if label == "INTEREST_RATE":
        return Mention(label, note or re.search(r"\d+(\.\d+)?", words)[0])
    return Mention(label, note or words)


def read_date(words: str, region: str) -> str:
    if re.fullmatch(r"\d{4}-\d\d-\d\d", words):
        return words
    plain = re.sub(r"(?i)(?<=\d) ?(st|nd|rd|th)\b|\b(day|of|the)\b|[_,]", " ", words)
    return parser.parse(plain, dayfirst=region not in MONTH_FIRST, default=datetime(1, 1, 1)).date().isoformat()


def read_duration(words: str) -> str:
    words = words.lower()
    figure = re.search(r"\d+", words)
    count = int(figure[0]) if figure else sum(NUMBERS.get(word, 0) for word in re.findall("[a-z]+", words))
    unit = re.search("year|month|week|day", words)[0]
    return f"P{count}{unit[0].upper()}"


def last_day(start: str, term: str) -> str:
    """The last day of a term: two years from 1 January 2024 end on 31 December 2025."""
    units = {"Y": "years", "M": "months", "W": "weeks", "D": "days"}
    length = relativedelta(**{units[unit]: int(count) for count, unit in re.findall(r"(\d+)([YMWD])", term)})
    return (date.fromisoformat(start) + length - timedelta(days=1)).isoformat()


def mark_repeats(pieces: list[Piece]) -> Iterator[Piece]:
    """Mark each name wherever else it is written, in any letter case."""
    names = {m.value.lower(): m for _, m in reversed(pieces) if m and m.label in NAMES}
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    pattern = re.compile(rf"(?i)(?<![^\W_])({choices})(?![^\W_])")
    for words, mention in pieces:
        if mention:
            yield words, mention
        else:
            yield from ((part, names.get(part.lower())) for part in pattern.split(words) if part)
