"""Jurisdictions: ISO 3166 countries and subdivisions, and the cities that seat courts and arbitrations."""

import json
import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

from lexiscan.values.text import fold, squeeze, without_accents

_SHORT_NAMES = {
    "BN": "Brunei", "CD": "Democratic Republic of the Congo", "FM": "Micronesia", "PS": "Palestine", "RU": "Russia",
    "VG": "British Virgin Islands", "VI": "United States Virgin Islands", "VA": "Vatican City", "GB-WLS": "Wales",
    "DE-BY": "Bavaria", "DE-HE": "Hesse", "DE-NW": "North Rhine-Westphalia", "CH-GE": "Geneva", "AE-DU": "Dubai",
    "AE-AZ": "Abu Dhabi", "AE-SH": "Sharjah", "AT-9": "Vienna", "MX-CMX": "Mexico City", "RU-MOW": "Moscow",
    "SE-AB": "Stockholm", "KR-11": "Seoul", "MY-14": "Kuala Lumpur", "EG-C": "Cairo", "SA-01": "Riyadh",
    "IL-TA": "Tel Aviv", "IL-JM": "Jerusalem", "TH-10": "Bangkok", "ID-JK": "Jakarta", "KE-30": "Nairobi",
}  # fmt: skip
_OTHER_NAMES = {
    "US": ("USA", "America", "U.S."), "GB": ("UK", "Great Britain"), "CN": ("PRC", "Mainland China", "Chinese"),
    "KR": ("Korea", "Republic of Korea", "Korean"), "TW": ("Republic of China", "ROC"), "AE": ("UAE",),
    "NL": ("Holland", "Dutch"), "TR": ("Turkey", "Turkish"), "VG": ("BVI",), "MO": ("Macau",), "KY": ("Cayman",),
    "HK": ("Hong Kong SAR", "Hong Kong Special Administrative Region", "HKSAR"), "CI": ("Ivory Coast",),
    "US-DC": ("Washington D.C.",), "GB-ENG": ("English",), "GB-SCT": ("Scots", "Scottish"), "DE": ("German",),
    "FR": ("French",), "CH": ("Swiss",), "IN": ("Indian",), "IE": ("Irish", "Republic of Ireland"),
    "IL": ("Israeli",), "JP": ("Japanese",), "SE": ("Swedish",), "NO": ("Norwegian",), "DK": ("Danish",),
    "FI": ("Finnish",), "IT": ("Italian",), "ES": ("Spanish",), "BE": ("Belgian",), "AT": ("Austrian",),
    "PL": ("Polish",), "PT": ("Portuguese",), "RU": ("Russian",), "BR": ("Brazilian",), "MX": ("Mexican",),
    "CA": ("Canadian",), "AU": ("Australian",), "ZA": ("South African",), "NG": ("Nigerian",), "GR": ("Greek",),
    "MY": ("Malaysian",), "TH": ("Thai",), "KE": ("Kenyan",), "CA-NL": ("Newfoundland",), "CZ": ("Czech",),
    "PH": ("Philippine",), "GH": ("Ghanaian",), "UG": ("Ugandan",), "TZ": ("Tanzanian",), "ID": ("Indonesian",),
    "VN": ("Vietnamese",), "SG": ("Singaporean",), "AU-NSW": ("NSW",), "AU-QLD": ("Qld",), "PK": ("Pakistani",),
}  # fmt: skip
_SEATS = {
    "GB-ENG": ("London", "Manchester"), "GB-SCT": ("Edinburgh",), "FR": ("Paris",), "BE": ("Brussels",),
    "NL": ("The Hague", "Amsterdam", "Rotterdam"), "DE-HE": ("Frankfurt", "Frankfurt am Main"), "DE-BY": ("Munich",),
    "IT": ("Milan", "Rome"), "DK": ("Copenhagen",), "FI": ("Helsinki",), "PT": ("Lisbon",), "PL": ("Warsaw",),
    "CH-VD": ("Lausanne",), "IN-MH": ("Mumbai", "Bombay", "Pune", "Thane", "Nagpur", "Nashik"),
    "IN-DL": ("New Delhi",), "IN-TN": ("Chennai", "Madras", "Coimbatore", "Madurai"), "IN-WB": ("Kolkata", "Calcutta"),
    "IN-KA": ("Bengaluru", "Bangalore", "Mysore", "Mysuru"), "IN-TS": ("Hyderabad", "Secunderabad"),
    "IN-GJ": ("Ahmedabad", "Surat", "Vadodara"),
    "IN-HR": ("Gurugram", "Gurgaon"), "CN-GD": ("Shenzhen", "Guangzhou"), "AU-NSW": ("Sydney",),
    "AU-VIC": ("Melbourne",), "CA-ON": ("Toronto",), "CA-BC": ("Vancouver",), "CA-QC": ("Montreal",),
    "CA-AB": ("Calgary",), "ZA": ("Johannesburg", "Cape Town", "Durban"), "QA": ("Doha", "Qatar Financial Centre"),
    "AE-DU": ("Dubai International Financial Centre", "DIFC"), "AE-AZ": ("Abu Dhabi Global Market", "ADGM"),
    "US-NY": ("New York City", "Manhattan"), "US-IL": ("Chicago",), "US-MA": ("Boston",), "US-FL": ("Miami",),
    "US-CA": ("San Francisco", "Los Angeles", "San Diego"), "US-TX": ("Houston", "Dallas"), "US-GA": ("Atlanta",),
    "US-WA": ("Seattle",), "US-DE": ("Wilmington",), "RW": ("Kigali",), "TW": ("Taipei",),
    "IN-UP": ("Noida", "Lucknow", "Kanpur", "Ghaziabad"), "IN-RJ": ("Jaipur",), "IN-MP": ("Bhopal", "Indore"),
    "IN-KL": ("Kochi", "Ernakulam", "Thiruvananthapuram"), "IN-AP": ("Visakhapatnam", "Vijayawada"),
    "IN-OD": ("Bhubaneswar",), "IN-BR": ("Patna",), "IN-AS": ("Guwahati",), "IN-PB": ("Ludhiana", "Mohali"),
    "PH": ("Manila", "Metro Manila", "Makati", "Makati City", "Quezon City", "Pasig", "Pasig City", "Taguig",
           "Taguig City", "Cebu City", "Davao City"),
    "NG": ("Lagos", "Abuja"), "GH": ("Accra",), "UG": ("Kampala",), "TZ": ("Dar es Salaam",), "KE": ("Mombasa",),
    "AU-QLD": ("Brisbane",), "AU-WA": ("Perth",), "AU-SA": ("Adelaide",), "IE": ("Dublin",),
    "NZ": ("Auckland", "Christchurch"),
    "PK": ("Karachi", "Lahore"), "BD": ("Dhaka",), "LK": ("Colombo",), "VN": ("Hanoi", "Ho Chi Minh City"),
    "JP": ("Tokyo",), "ES": ("Madrid",), "GB-NIR": ("Belfast",), "CA-NS": ("Halifax",), "CA-MB": ("Winnipeg",),
}  # fmt: skip
# Where a name belongs to several places, those with their own contract law come first.
_FEDERATIONS = ("US", "CA", "AU", "IN", "GB", "CH", "DE", "AE", "CN")
_NAME_NOISE = re.compile(r" [\[(].*|,.*| (?:Shi|Sheng)$")
_WORD = re.compile(r"[^\W\d_]+|&")
_TITLE = re.compile(
    r"(?:(?:the|state|commonwealth|province|republic|kingdom|emirate|canton|territory|federal|sultanate|city"
    r"|grand duchy|principality|union|national capital|sovereign|of) [ _]*){0,6}"
)
_QUALIFIER = re.compile(r" ?[,(] ?(?:the )?| in (?:the )?")
_POSTAL = re.compile(r"([A-Z])\.?([A-Z])\b\.?(?!['’])")
_LONGEST_NAME = 9


class Place(NamedTuple):
    name: str
    """From the most specific place to the country."""
    code: str

    def contains(self, other: "Place") -> bool:
        return other.name.endswith(f", {self.name}") or (self.code, other.code) == ("GB-EAW", "GB-ENG")


class WrittenPlace(NamedTuple):
    start: int
    end: int
    place: Place


def skip_title(folded: str, offset: int) -> int:
    """The offset after words such as "the State of"."""
    title = _TITLE.match(folded, offset)
    return title.end() if title else offset


def place_at(folded: str, offset: int) -> WrittenPlace | None:
    """The place named from here on, after any title. "Punjab, Pakistan" is one place."""
    after_title = skip_title(folded, offset)
    start = offset + 4 if folded.startswith("the ", offset) else offset
    end, places = _longest_name(folded, start)
    # "Republic of China" is a name of its own, but in "State of Israel" the title is only a title.
    if not places or _longest_name(folded, after_title) == (end, places):
        start = after_title
        end, places = _longest_name(folded, start)
    if not places:
        return None
    place = places[0]
    if "republic" in folded[offset:start]:
        place = next((country for country in places if "-" not in country.code), place)
    if qualifier := _QUALIFIER.match(folded, end):
        wider_end, wider = _longest_name(folded, qualifier.end())
        if inside := [narrow for narrow in places if any(wide.contains(narrow) for wide in wider)]:
            place = inside[0]
            end = wider_end if "," in qualifier[0] else end
        elif wider and "," in qualifier[0] and wider[0].code.startswith("US-") and not _is_major(place):
            return WrittenPlace(qualifier.end(), wider_end, wider[0])  # "Santa Clara, California"
    return WrittenPlace(start, end, place)


def abbreviated_place_at(text: str, folded: str, offset: int) -> WrittenPlace | None:
    """A US state or a Canadian province by its postal letters, as in "the State of NY"."""
    start = skip_title(folded, offset)
    letters = _POSTAL.match(text, start)
    # In capitals "laws of or in" would name Oregon, unless a title or the end of the phrase vouches for it.
    if not letters or not (" of " in folded[offset:start] or not text[letters.end() : letters.end() + 2][1:].isupper()):
        return None
    end = letters.end() - (letters[0].count(".") == 1 and letters[0].endswith("."))
    place = postal_place(letters[1] + letters[2])
    return place and WrittenPlace(start, end, place)


def postal_place(letters: str) -> Place | None:
    """The US state or Canadian province with these two letters."""
    return _by_code().get(f"US-{letters}") or _by_code().get(f"CA-{letters}")


def find_places(text: str, folded: str, start: int, end: int) -> list[WrittenPlace]:
    """Countries, federal states and seats. Minor subdivisions are skipped: too many are ordinary words."""
    found: list[WrittenPlace] = []
    for word in _WORD.finditer(folded, start, end):
        at = word.start()
        if text[at].isupper() and at >= (found[-1].end if found else 0):
            written = place_at(folded, at)
            if written and _is_major(written.place):
                found.append(written)
    return found


def parse_place(text: str) -> Place | None:
    """The place in a short text that is meant to be one: a name, misread or not, or an ISO 3166 code."""
    folded = fold(text).strip()
    if coded := _by_code().get(text.strip()):
        return coded
    if named := _by_name().get(squeeze(text)):
        return named[0]
    written = place_at(folded, 0)
    if written and (written.end == len(folded) or _is_major(written.place)):
        return written.place
    if found := find_places(text.strip(), folded, 0, len(folded)):
        return found[0].place
    return _misread_place(squeeze(folded[skip_title(folded, 0) :]))


def is_place(name: str) -> bool:
    """Whether this is no more than the name of a country, a state or a seat."""
    return any(map(_is_major, _by_name().get(squeeze(name), ())))


def _misread_place(key: str) -> Place | None:
    from rapidfuzz.distance import Levenshtein

    if len(key) < 7:
        return None
    key = key.replace("rn", "m")  # OCR's favourite.
    close = {
        places[0]
        for name, places in _by_name().items()
        if name[0] == key[0]
        and _is_major(places[0])
        and Levenshtein.distance(key, name.replace("rn", "m"), score_cutoff=1) <= 1
    }
    return close.pop() if len(close) == 1 else None


def _is_major(place: Place) -> bool:
    if "-" not in place.code or place.code in _SHORT_NAMES:
        return True
    if place.code.startswith("GB"):
        return place.code[3:] in ("EAW", "ENG", "SCT", "NIR")
    return place.code[:2] in _FEDERATIONS


def _longest_name(folded: str, start: int) -> tuple[int, list[Place]]:
    names = _by_name()
    key, end, best = "", start, (start, list[Place]())
    for count, word in enumerate(_WORD.finditer(folded, start, start + 90)):
        gap = folded[end : word.start()]
        if count == _LONGEST_NAME or gap.strip(" .'-,") or (count == 0 and gap):
            break
        letters = word[0]
        key, end = key + (letters if letters.isascii() and letters != "&" else squeeze(letters)), word.end()
        if key in names:
            best = end, names[key]
    return best


@cache
def _iso_table(part: str) -> list[dict[str, str]]:
    """pycountry's data, without the objects and indexes that take ten times as long to build."""
    import pycountry

    return json.loads(Path(pycountry.DATABASE_DIR, f"iso{part}.json").read_bytes())[part]


@cache
def _by_code() -> dict[str, Place]:
    places = {}
    for country in _iso_table("3166-1"):
        code = country["alpha_2"]
        name = _SHORT_NAMES.get(code) or country.get("common_name", country["name"])
        places[code] = Place(_NAME_NOISE.sub("", name), code)
    for part in _iso_table("3166-2"):
        code = part["code"]
        name = _SHORT_NAMES.get(code) or without_accents(_NAME_NOISE.sub("", part["name"]))
        places[code] = Place(f"{name}, {places[code[:2]].name}", code)
    # ISO 3166-2 lists this code in a remark only, but it is how most English contracts name their law.
    places["GB-EAW"] = Place("England and Wales, United Kingdom", "GB-EAW")
    return places


@cache
def _by_name() -> dict[str, list[Place]]:
    places = _by_code()
    ranked: list[tuple[int, str, Place]] = []
    for code, place in places.items():
        rank = 0 if "-" not in code else 1 + _FEDERATIONS.index(code[:2]) if code[:2] in _FEDERATIONS else 20
        rank = -1 if code == "US-GA" else 21 if rank and not _is_major(place) else rank
        ranked += [(rank, name, place) for name in (place.name.partition(",")[0], *_OTHER_NAMES.get(code, ()))]
    for country in _iso_table("3166-1"):
        ranked += [(0, country[key], places[country["alpha_2"]]) for key in ("name", "official_name") if key in country]
    for code, cities in _SEATS.items():
        ranked += [(15, city, Place(f"{city}, {places[code].name}", code)) for city in cities]
    by_name = defaultdict(list)
    for _, name, place in sorted(ranked):
        by_name[squeeze(name)].append(place)
    return dict(by_name)
