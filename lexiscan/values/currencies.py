"""How contracts write currencies, and the ISO 4217 code that each spelling means."""

from lexiscan.values.text import word_set

# Codes that are also English words or common initials (ALL, TOP, CUP, SOS, MAD...) are left out.
CODES = word_set(
    "AED ARS AUD BDT BGN BHD BRL BWP CAD CHF CLP CNY COP CZK DEM DKK DZD EGP ETB EUR FJD FRF GBP GHS HKD HRK HUF IDR "
    "ILS INR IQD ISK JMD JOD JPY KES KHR KRW KWD KZT LBP LKR LYD MMK MUR MXN MYR NGN NOK NPR NZD OMR PEN PGK PHP PKR "
    "PLN QAR RON RSD RUB RWF SAR SEK SGD THB TND TRY TTD TWD TZS UAH UGX USD UYU UZS VND XAF XOF ZAR ZMW"
)
ABBREVIATIONS = {code: code for code in CODES} | {
    "RMB": "CNY", "NIS": "ILS", "NTD": "TWD", "CDN": "CAD", "RM": "MYR", "Rp": "IDR", "Rs": "INR", "RS": "INR",
    "Dhs": "AED", "KSh": "KES", "Ksh": "KES", "SFr": "CHF", "DM": "DEM", "zł": "PLN", "Kč": "CZK",
    "Kshs": "KES", "KShs": "KES", "KSH": "KES", "KSHS": "KES", "Ushs": "UGX", "UShs": "UGX", "USh": "UGX",
    "Tshs": "TZS", "TShs": "TZS", "TSh": "TZS", "Php": "PHP",
    "php": "PHP", "PhP": "PHP", "Ps": "PHP", "Dh": "AED", "Shs": "KES", "GH¢": "GHS", "GH₵": "GHS", "GHC": "GHS",
    "Tk": "BDT", "NRs": "NPR",
}  # fmt: skip
SYMBOLS = {
    "$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY", "￥": "CNY", "₹": "INR", "₩": "KRW", "₪": "ILS", "₽": "RUB",
    "₦": "NGN", "₱": "PHP", "₺": "TRY", "₫": "VND", "฿": "THB", "₴": "UAH",
}  # fmt: skip
LETTERS = {"P": "PHP", "N": "NGN", "R": "ZAR"}
"""These mark money only before a figure that has thousands or cents."""
DOLLAR_PREFIXES = {
    "US": "USD", "U.S.": "USD", "U.S": "USD", "C": "CAD", "CA": "CAD", "CAN": "CAD", "Can": "CAD", "Cdn": "CAD",
    "Cdn.": "CAD", "A": "AUD", "AU": "AUD", "HK": "HKD", "S": "SGD", "SG": "SGD", "NZ": "NZD", "NT": "TWD",
    "R": "BRL", "MX": "MXN", "Mex": "MXN",
}  # fmt: skip

_DOLLARS = {
    "us": "USD", "u.s.": "USD", "united states": "USD", "american": "USD", "canadian": "CAD", "australian": "AUD",
    "hong kong": "HKD", "hk": "HKD", "singapore": "SGD", "new zealand": "NZD", "new taiwan": "TWD", "taiwan": "TWD",
}  # fmt: skip
DOLLAR_CODES = frozenset(_DOLLARS.values())
_NAMES = {f"{country} dollar": code for country, code in _DOLLARS.items()} | {
    "dollar": "USD", "euro": "EUR", "british pound": "GBP", "pound": "GBP", "egyptian pound": "EGP",
    "rupee": "INR", "indian rupee": "INR", "pakistani rupee": "PKR", "sri lankan rupee": "LKR",
    "nepalese rupee": "NPR", "swiss franc": "CHF", "mexican peso": "MXN", "philippine peso": "PHP",
    "kuwaiti dinar": "KWD", "bahraini dinar": "BHD", "jordanian dinar": "JOD", "dirham": "AED", "uae dirham": "AED",
    "saudi riyal": "SAR", "qatari riyal": "QAR", "omani rial": "OMR", "shekel": "ILS", "new israeli shekel": "ILS",
    "rouble": "RUB", "ruble": "RUB", "zloty": "PLN", "kenyan shilling": "KES",
    "kenya shilling": "KES", "uganda shilling": "UGX", "ugandan shilling": "UGX", "tanzanian shilling": "TZS",
    "peso": "PHP", "shilling": "KES", "cedi": "GHS", "ghana cedi": "GHS",
}  # fmt: skip
NAMES = (
    _NAMES
    | {f"{name}s": code for name, code in _NAMES.items()}
    | {
        "pounds sterling": "GBP", "pound sterling": "GBP", "sterling": "GBP", "yen": "JPY", "japanese yen": "JPY",
        "yuan": "CNY", "chinese yuan": "CNY", "renminbi": "CNY", "korean won": "KRW", "rand": "ZAR",
        "south african rand": "ZAR", "naira": "NGN", "baht": "THB", "ringgit": "MYR", "rupiah": "IDR",
        "ringgit malaysia": "MYR", "malaysian ringgit": "MYR",
        "reais": "BRL", "brazilian reais": "BRL", "swedish kronor": "SEK", "norwegian kroner": "NOK",
        "danish kroner": "DKK", "turkish lira": "TRY",
    }
)  # fmt: skip

DOTS_GROUP_THOUSANDS = word_set("ARS BRL CLP COP CZK DEM DKK EUR HRK HUF IDR ISK NOK PLN RON SEK TRY VND")
_DECIMAL_PLACES = dict.fromkeys(("BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"), 3)
_DECIMAL_PLACES |= dict.fromkeys(("CLP", "ISK", "JPY", "KRW", "RWF", "UGX", "VND", "XAF", "XOF"), 0)


def decimal_places(currency: str | None) -> int:
    return _DECIMAL_PLACES.get(currency or "", 2)
