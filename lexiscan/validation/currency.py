"""Which country's money a contract means by "$", "Rs" or "P"."""

import re
from collections import Counter
from functools import cached_property

from lexiscan.validation.evidence import Evidence, Mention
from lexiscan.values import currencies
from lexiscan.values.countries import country_signs
from lexiscan.values.money import WrittenAmount
from lexiscan.values.numbers import any_of
from lexiscan.values.places import parse_place
from lexiscan.values.text import fold

_DOLLARS = {"US": "USD", "CA": "CAD", "AU": "AUD", "NZ": "NZD", "SG": "SGD", "HK": "HKD"}
_RUPEES = {"IN": "INR", "PK": "PKR", "LK": "LKR", "NP": "NPR"}
_PESOS = {"PH": "PHP", "MX": "MXN"}
_SHILLINGS = {"KE": "KES", "UG": "UGX", "TZ": "TZS"}
_SHARED_NAME = re.compile(r"(?i)^(?!.*(?:mexic|philip|php|₱|kenya|ugand|tanzan)).*\b(?:peso|shilling|shs)", re.DOTALL)
_NEUTRAL_LAWS = ("SG", "HK")
"""Foreigners choose these laws too, and then mean US dollars."""
_LAW_WEIGHT = 5
_DOLLAR_NAMES = {name: code for name, code in currencies.NAMES.items() if name.endswith(" dollars")}
_DOLLAR_NAMES |= {code.lower(): code for code in currencies.DOLLAR_CODES}
_DOLLAR_NAMES |= {
    wording.format(country=country, adjective=adjective): code
    for country, adjective, code in (
        ("canada", "canadian", "CAD"),
        ("australia", "australian", "AUD"),
        ("the united states", "united states", "USD"),
        ("new zealand", "new zealand", "NZD"),
    )
    for wording in ("currency of {country}", "money of {country}", "{adjective} funds", "{adjective} currency")
}
_DOLLAR_NAME = re.compile(rf"\b{any_of(_DOLLAR_NAMES)}\b")
_DOLLAR_HINTS = re.compile(r"[Dd]ollars|DOLLARS|urrency|funds|money of|USD|CAD|AUD|NZD|SGD|HKD")
_DEFINES = re.compile(
    r"(?:\ball (?:\w+ ){0,3}?(?:amounts|sums|payments|prices|fees|references|figures|funds)|references? to"
    r"|\"\$\"|\"dollars?\"|\b(?:amounts|prices|fees) (?:are|shall be)(?: \w+)? in\b|\bcurrency ?:)[^;]{0,160}$"
)
_MOST_HINTS = 300


def is_shared_name(amount: str) -> bool:
    """Whether an amount is in pesos or shillings, and does not say whose."""
    return bool(_SHARED_NAME.match(amount))


class LocalCurrency:
    """Reads a mark that several countries share by the contract's own evidence."""

    def __init__(self, evidence: Evidence, amounts: list[WrittenAmount]) -> None:
        self._evidence = evidence
        self._used = {amount.currency: amount for amount in amounts if amount.currency}
        self._named = {amount.currency for amount in amounts if not amount.plain_dollars} & currencies.DOLLAR_CODES

    def of(self, mention: Mention, amount: WrittenAmount) -> str | None:
        """The amount's ISO 4217 code."""
        if amount.currency is None and self._evidence.document.cell_at(mention.start) and len(self._used) == 1:
            return self.of(mention, next(iter(self._used.values())))  # A table of bare figures.
        if amount.plain_dollars:
            return self._dollars
        if amount.currency == "INR" and not re.search("INR|₹|Indian", mention.text):
            return _RUPEES[max(_RUPEES, key=lambda country: self._signs[country] * (1 if country == "IN" else 4))]
        if is_shared_name(mention.text):
            return self._one_of(_PESOS if amount.currency == "PHP" else _SHILLINGS)
        if amount.currency == "PHP" and not re.match("P[Hh]|₱", mention.text) and self._signs["BW"] > self._signs["PH"]:
            return "BWP"
        return amount.currency

    def _one_of(self, by_country: dict[str, str]) -> str | None:
        """The currency of whichever of these countries the contract points to, if it points to any."""
        country = max(by_country, key=lambda country: self._signs[country])
        return by_country[country] if self._signs[country] else None

    @cached_property
    def _signs(self) -> Counter[str]:
        signs = country_signs(self._evidence.text)
        laws = self._evidence.mentions("JUR")
        if law := laws and parse_place(max(laws, key=lambda mention: mention.confidence).text):
            signs[law.code[:2]] += 0 if law.code in _NEUTRAL_LAWS else _LAW_WEIGHT
        return signs

    @cached_property
    def _dollars(self) -> str:
        """As the contract defines them; or else as it names them elsewhere; or else those of its own country."""
        if defined := self._defined():
            return defined
        home, *others = [country for country, _ in self._signs.most_common()] or ["US"]
        local = _DOLLARS.get(home, "USD")
        disputed = bool(others) and 2 * self._signs[others[0]] > self._signs[home]
        if len(self._named) == 1 and not (home == "US" and not disputed):
            (chosen,) = self._named
            disputed = home in _DOLLARS and chosen != local and (chosen == "USD" or not disputed)
        else:
            chosen = local
            disputed = disputed and _DOLLARS.get(others[0], "USD") != local
        if disputed:
            self._evidence.warn("ambiguous_amount", f"“$” was read as {chosen}; the contract may mean another dollar.")
        return chosen or "USD"

    def _defined(self) -> str | None:
        text = self._evidence.text
        for hint, _ in zip(_DOLLAR_HINTS.finditer(text), range(_MOST_HINTS), strict=False):
            around = fold(text[max(0, hint.start() - 200) : hint.end() + 25])
            for name in _DOLLAR_NAME.finditer(around, max(0, len(around) - 60)):
                if _DEFINES.search(around, 0, name.start()):
                    return _DOLLAR_NAMES[name[0]]
        return None
