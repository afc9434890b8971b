"""The country that a contract comes from, which decides what "$" and 04/09/2021 mean."""

import re
from collections import Counter

from lexiscan.values.dates import DateOrder, find_dates_in_figures, order_shown

_SIGNS = {
    "US": r"United States|U\.S\.|USA\b|US\$|USD\b|Delaware|California|Texas|New York|Nevada|Florida"
    r"|, (?:A[LKRZ]|C[AOT]|D[CE]|FL|GA|I[ALN]|K[SY]|M[ADINO]|N[CJMVY]|O[HKR]|PA|SC|T[NX]|UT|VA|W[AI]) \d{5}\b",
    "AU": r"Australia\b|A[BC]N:? \d|New South Wales|Queensland|Tasmania|(?:VIC|TAS|ACT|[WS]A) \d{4}\b|NSW\b|QLD\b"
    r"|Pty Ltd|AU?\$|AUD\b",
    "CA": r"Canada\b|Ontario|British Columbia|Alberta|Qu[eé]bec|Manitoba|Saskatchewan|Nova Scotia|HST\b|CA?\$|CAD\b"
    r"|[A-Z]\d[A-Z] \d[A-Z]\d\b",
    "NZ": r"New Zealand|NZBN|Auckland|Christchurch|NZ\$|NZD\b",
    "SG": r"Singapore|UEN\b|Pte\b|PTE\b|SG?\$|SGD\b",
    "HK": r"Hong Kong|Kowloon|HK\$|HKD\b",
    "IN": r"India\b|R[sS]\.? ?\d|₹|INR\b|[SDW]/[oO]\b|Rupees|Aadhaa?r|Smt\b|Shri\b|Mumbai|Delhi|Bangalore"
    r"|Bengaluru|Chennai|Kolkata|Pune\b|Hyderabad|Gurgaon|Noida|[Ll]eave and [Ll]icen[cs]e",
    "PK": r"Pakistan|Karachi|Lahore|Islamabad|CNIC|PKR\b",
    "LK": r"Sri Lanka|Colombo|LKR\b",
    "NP": r"Nepal|Kathmandu|NPR\b",
    "PH": r"Philippine|Filipino|Manila|Barangay|P[Hh][Pp]\b|₱",
    "MX": r"Mexic|México|MXN\b",
    "UG": r"Uganda|Kampala|UGX\b|U[Ss]hs?\b",
    "TZ": r"Tanzania|Dar es Salaam|TZS\b|T[Ss]hs?\b",
    "BW": r"Botswana|Gaborone|Pula\b",
    "MY": r"Malaysia|Jalan |Sdn\b|SDN\b|RM ?\d|Ringgit|Kuala Lumpur|Selangor|[Bb]inti\b",
    "GB": r"England|Scotland|United Kingdom|£",
    "ZA": r"South Africa|Johannesburg|Cape Town|\(Pty\)",
    "NG": r"Nigeria|Lagos|Naira|₦",
    "KE": r"Kenya|Nairobi|K[Ss]hs?\b",
    "GH": r"Ghana|Accra|GH[¢₵S]",
    "IE": r"Ireland|Dublin",
}
_SIGN = re.compile("(?<![A-Za-z])(?:" + "|".join(f"(?P<{code}>{signs})" for code, signs in _SIGNS.items()) + ")")
_SAMPLE = 6000
_MONTH_FIRST = ("US", "PH")


def country_signs(text: str) -> Counter[str]:
    """How often the opening and the close, where addresses stand, point to each country, by ISO 3166 code."""
    sample = text if len(text) <= 2 * _SAMPLE else f"{text[:_SAMPLE]}\n{text[-_SAMPLE:]}"
    return Counter(sign.lastgroup or "" for sign in _SIGN.finditer(sample))


def likely_order(text: str, jurisdiction: str | None = None) -> DateOrder:
    """The order that the text's own dates show, or else the one usual where the contract comes from."""
    if shown := order_shown(find_dates_in_figures(text)):
        return shown
    country = jurisdiction or next((code for code, _ in country_signs(text).most_common(1)), "US")
    return "mdy" if country.startswith(_MONTH_FIRST) else "dmy"
