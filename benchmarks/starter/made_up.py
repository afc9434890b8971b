"""Made-up, model-labelled sentences for what the public contracts lack: other currencies, places and styles."""

import calendar
import random
import re
from collections.abc import Callable
from pathlib import Path

import pycountry

from lexiscan.rules import find_spans
from models.tagging.interface import Example, TaggerInput
from models.text.spans import Span

TEMPLATES = Path(__file__).with_name("templates.txt")
LOOKALIKES = Path(__file__).with_name("lookalikes.txt")
COPIES = 8

_FORMS = (
    "Ltd|Ltd.|Limited|PLC|plc|LLP|Pvt. Ltd.|Private Limited|Pty Ltd|Pte. Ltd.|GmbH|AG|S.A.|SAS|B.V.|N.V.|S.p.A.|AB|Oy|"
    "K.K.|Sdn. Bhd.|FZE|Inc.|LLC|Corp.|L.P.|& Co.|Corporation"
)
_TRADES = "|||Holdings |Capital |Foods |Logistics |Software |Textiles |Partners |Bank |Energy |& Sons |Fund II "
_SYMBOLS = "$|$|$|$ |US$|US $|USD |USD|€|€ |EUR |£|£|GBP |Rs. |Rs.|INR |₹|C$|A$|HK$|S$|CHF |¥|JPY |RMB |AED |SEK "
_CURRENCIES = "Dollars|dollars|US Dollars|United States Dollars|euros|Euros|Pounds|pounds sterling|Rupees|yen"
_NUMBERS = dict(enumerate("one two three four five six seven eight nine ten eleven twelve".split(), 1))  # noqa: SIM905
_NUMBERS |= {15: "fifteen", 18: "eighteen", 24: "twenty-four", 30: "thirty", 36: "thirty-six", 60: "sixty"}
_ROLES = "Supplier|Customer|Buyer|Seller|Lender|Borrower|Landlord|Tenant|Licensor|Licensee|Contractor|Client|Employer"


class _Values:
    """Each method makes one value for the slot of its name."""

    def __init__(self, chance: random.Random) -> None:
        self._chance = chance
        countries = [getattr(country, "common_name", country.name) for country in pycountry.countries]
        regions = [region.name for region in pycountry.subdivisions if region.country_code in ("US", "CA", "AU", "IN")]
        self._places = sorted(name for name in countries + regions if re.fullmatch("[A-Za-z ]+", name))

    def _any(self, choices: str) -> str:
        return self._chance.choice(choices.split("|"))

    def name(self) -> str:
        sounds = [
            self._any("b|br|c|ch|d|f|g|h|k|l|m|n|p|r|s|st|t|v|w") + self._any("a|e|i|o|u|ar|en|or") for _ in "123"
        ]
        return "".join(sounds[: self._chance.randint(2, 3)] + [self._any("|n|x|s|ton|ley|tec|ia")]).title()  # noqa: RUF005

    def company(self) -> str:
        name = f"{self.name()} {self._any(_TRADES)}{self._any(_FORMS)}"
        return name.upper() if self._chance.random() < 0.25 else name

    def person(self) -> str:
        return f"{self.name()} {self._any('|||A. |K. |R. ')}{self.name()}"

    def role(self) -> str:
        return self._any(_ROLES)

    def place(self) -> str:
        common = self._any("England and Wales|England|Scotland|Singapore|India|New York|Delaware|Ireland|Hong Kong")
        return self._chance.choice([common, self._chance.choice(self._places)])

    def address(self) -> str:
        return f"{self.count()} {self.name()} {self._any('Road|Street|Lane|Avenue|Marg|Park')}, {self.name()}"

    def count(self) -> str:
        return str(self._chance.randint(2, 10 ** self._chance.randint(1, 3)))

    def date(self) -> str:
        day, month, year = self._chance.randint(1, 28), self._chance.randint(1, 12), self._chance.randint(1998, 2035)
        name = calendar.month_name[month]
        nth = f"{day}{'th' if 3 < day < 21 else {1: 'st', 2: 'nd', 3: 'rd'}.get(day % 10, 'th')}"
        return self._any(
            f"{day} {name} {year}|{day} {name} {year}|{nth} {name} {year}|{nth} day of {name}, {year}|"
            f"{name} {day}, {year}|{name} {nth}, {year}|{name[:3]} {day}, {year}|{year}-{month:02}-{day:02}|"
            f"{day:02}/{month:02}/{year}|{day:02}.{month:02}.{year}|{day}-{name[:3]}-{year}"
        )

    def duration(self) -> str:
        number, word = self._chance.choice(list(_NUMBERS.items()))
        unit = ("year" if number < 6 or number == 10 else "month") + "s" * (number > 1)
        return f"{self._any(f'{number}|{word}|{word} ({number})|{number} ({word})')} {unit}"

    def figure(self) -> str:
        whole = self._chance.randint(1, 9999) * 10 ** self._chance.randint(0, 4)
        european = f"{whole:,}".replace(",", self._any(".| "))
        return self._any(f"{whole:,}|{whole:,}|{whole:,}.00|{self.count()}|{self.count()}.50|{european}|{european},75")

    def amount(self) -> str:
        scaled = f"{self.count()}{self._any('|.5|.25|.8')}{self._any(' million| million| billion| thousand|m|K|bn')}"
        indian = f"{self._chance.randint(1, 99)}{self._any(',50,000|,00,000|,25,00,000| lakh| lakhs|.5 crore| crores')}"
        symbol, number = self._any(_SYMBOLS), self._any(f"{self.figure()}|{self.figure()}|{scaled}")
        return self._any(
            f"{symbol}{number}|{symbol}{number}|{symbol}{number}|{self._any('Rs. |INR |₹')}{indian}|"
            f"{number} {self._any(_CURRENCIES)}|{number} {self._any('€|EUR|USD|GBP|CHF')}"
        )

    def words(self) -> str:
        scale = self._any("Hundred|Thousand|Million|Hundred Thousand|Hundred Fifty Thousand|Hundred and Ten|Lakh")
        return f"{self._chance.choice(list(_NUMBERS.values())).title()} {scale} {self._any(_CURRENCIES).title()}"


def made_up_examples(templates: Path = TEMPLATES) -> list[Example]:
    """Fill in each template several times. A template is a group, so it is wholly in training or in validation."""
    chance = random.Random(0)
    values = _Values(chance)
    lines = [line for line in templates.read_text(encoding="utf-8").splitlines() if line and line[0] != "#"]
    examples = []
    for number, line in enumerate(lines):
        for _ in range(COPIES):
            text, spans = _fill(line.removeprefix("^"), lambda slot: getattr(values, slot)())
            before = int(10 ** chance.uniform(0, 2.7 if line[0] == "^" else 4.5)) - 1
            length = before + len(text) + int(10 ** chance.uniform(0, 4.8)) - 1
            sentence = TaggerInput(text, before, length, tuple(find_spans(text)))
            examples.append(Example(sentence, spans, f"made-up-{number}"))
    return examples


def _fill(template: str, value_for: Callable[[str], str]) -> tuple[str, tuple[Span, ...]]:
    text, spans = "", []
    for number, part in enumerate(re.split(r"[{}]", template)):
        if number % 2:
            slot, _, label = part.partition(":")
            part = value_for(slot)
            if label:
                spans.append(Span(len(text), len(text) + len(part), label))
        text += part
    return text, tuple(spans)
