"""What an amount is for, per what period, and how plainly it is the contract's total. All of it reads folded text."""

import re

from lexiscan.rules.context import EARLIER_CONTRACT, best

_WHAT_IS_PAID = (
    r"(?:price|consideration|fees?|value|amount|sum|compensation|costs?|rent(?:al)?|payments?|charges|remuneration)"
)
PURPOSES = {
    "penalty": r"penalt(?:y|ies)|late (?:payment )?(?:fee|charge)|(?:liquidated )?damages|fine\b|returned check",
    "insurance": r"insurance|coverage|per occurrence|single limit|bodily injury|property damage",
    "cap": r"liab(?:le|ility)|capped|cap\b",
    "deposit": r"deposit|security(?=:| amount|,| which| and|\.|$)|advance\b(?! (?:on|of (?:the|each)|by))|earnest"
    r"|caution (?:money|fee)|bond\b|down payment",
    "rent": r"rent(?:al|s)?\b|lease payment",
    "salary": r"salary|wages?\b|stipend|ctc\b|cost to company|emoluments?|honorarium|base pay|rate of pay",
    "bonus": r"bonus",
    "royalty": r"royalt(?:y|ies)",
    "principal": r"principal (?:amount|sum)|principal\b(?=:| of)|loan\b|facility (?:of|amount|limit)|lend(?:s|ing)?\b"
    r"|lent\b|capital sum|borrow(?:s|ed)?\b",
    "grant": r"grant (?:of|amount|award)|(?:a|the) grant\b|award\b",
    "tax": r"(?:[ghpq]st|vat|tax(?:es)?|stamp duty)\b",
    "price": r"price|sub[ -]?total",
    "fee": r"fees?\b|charges?\b|retainer|commission|compensation|remuneration|maintenance|subscription",
}
"""The words that name each purpose. Two have no words of their own: "total", and "superseded" for an old price."""
_PURPOSE = re.compile(r"\b(?:" + "|".join(f"(?P<{name}>{words})" for name, words in PURPOSES.items()) + ")")
_INCIDENTAL = re.compile(
    r"\b(?:plus|(?:in|ex)clu\w+(?: of)?|ex|inc|before|after|with)\.? (?:\w+ ){0,2}?(?:[ghpq]st|vat|tax\w*)\b"
)
_ASIDES = (
    r"(?:/[-=]|[ ,)]|\([^()]{0,110}\)|only\b|net\b|gross\b|\+ ?(?:vat|gst)|(?:plus|(?:in|ex)cl\w*\.?(?: of)?) (?:vat"
    r"|[gh]st)\b|philippine currency|sterling|-00)*"
)
_NAMED_AFTER = re.compile(
    rf"{_ASIDES}?(?:\((?:the |an? )?\"[^\"]{{0,30}}|(?:(?:per|a) \w+ )?(?:as|towards?|by way of|being|in"
    rf"|for) (?:[\w-]+,? ){{0,5}}?|(?:\w+ )??)"
    rf"(?=\w)(?:{_PURPOSE.pattern})"
)
_TENANT_PAYS = re.compile(
    r"\b(?:tenants?|lessees?|renter)\b(?: (?:shall|will|must|to|agrees?|has|agreed))* (?:pays?|remits?)\b[^.;]{0,40}$"
)
_EMPLOYEE_IS_PAID = re.compile(
    r"\b(?:employee|worker|intern|you)\b (?:shall|will) (?:receive|be paid)\b[^.;]{0,40}$|\bpay (?:you|the employee) $"
)
_LIMITS = re.compile(
    r"\b(?:not (?:to )?exceed|no more than|not more than|maximum (?:\w+ ){0,3}of|limited to)\b[^.;]{0,30}$"
)
_PERIODS = {
    "PT1H": (r"hour|hr", r"hourly"),
    "P1D": (r"day|diem|night", r"daily|day rate"),
    "P1W": (r"week|wk", r"weekly"),
    "P2W": (r"fortnight", r"fortnightly|bi-?weekly"),
    "P1M": (r"month|mensem|mo|mth", r"monthly"),
    "P3M": (r"quarter", r"quarterly"),
    "P6M": (r"half[ -]year", r"half[ -]yearly|semi-?annual(?:ly)?"),
    "P1Y": (r"year|annum|yr", r"annual(?:ly|i[sz]ed)?|yearly"),
}
_PER = "|".join(
    rf"(?P<{period}>(?:(?:per|an?|each|every|for each|for every) |/ ?)(?:calendar |contract |lease "
    rf"|english )?(?:{unit})\b)"
    for period, (unit, _) in _PERIODS.items()
)
_ADVERB = "|".join(rf"(?P<{period}>(?:{adverb})\b)" for period, (_, adverb) in _PERIODS.items())
_PER_AFTER = re.compile(rf"{_ASIDES}\(?(?:(?:per|/) ?[a-z.]+(?: [a-z.]+)?,? |(?:in )?(?:rent|as rent) )??(?:{_PER})")
_ADVERB_AFTER = re.compile(rf"{_ASIDES}(?:as |towards |being )?(?:the )?(?:{_ADVERB})")
_SHORTHAND_AFTER = re.compile(rf"{_ASIDES}(?:(?P<P1M>p\.? ?c?\.?m\b)|(?P<P1Y>p\.? ?a\b)|(?P<P1W>p\.?w\b))")
_PER_BEFORE = re.compile(rf"(?<![\w-])(?:{_PER.replace('an?|', '')})")
_ADVERB_BEFORE = re.compile(rf"(?<![\w-])(?:{_ADVERB})")
_PER_UNIT = re.compile(rf"{_ASIDES}\(?(?:per\b|/ ?[a-z]|each\b|for each|or more|or less|worth)")

_TOTAL_DEFINED = re.compile(
    rf"[^;.]{{0,70}}?\((?:the )?\"(?:(?:total|purchase|contract|sale) (?:\w+ )?{_WHAT_IS_PAID}|loan|grant|facility"
    r"|principal)"
    rf"(?: amount| sum| funds)?\"|{_ASIDES}in total\b"
)
_THE_WHOLE = re.compile(
    r"\b(?:(?:purchase|contract|sale|subcontract) (?:price|value|sum|amount|consideration)|(?:total|grand total"
    r"|entire|aggregate(?= purchase))"
    rf"(?: [\w-]+){{0,3}} {_WHAT_IS_PAID}|grand total|(?:loan|grant|facility|award|order) (?:amount|total|value)"
    r"|amount of (?:the )?(?:loan|grant|facility|award)|(?:loan|grant|facility)(?: facility)?(?: \([^()]*\))? (?:of"
    r"|in (?:the|an?) (?:\w+ ){0,2}(?:amount|sum))"
    r"|principal (?:amount|sum)|principal:|capital sum|amount approved|(?:lend(?:s|ing)?|lent|borrow(?:s|ed)?)\b"
    r"|lender has (?:\w+ )?advanced)"
)
_A_TOTAL = re.compile(
    rf"\b(?:an? (?:total|aggregate (?:amount|sum)) of|(?:lump[ -]sum|fixed|all-inclusive)(?: [\w-]+)? {_WHAT_IS_PAID}"
    r"|a lump[ -]sum)"
)
_THE_PRICE = re.compile(
    r"\bthe (?:price|fees?|consideration)(?: payable)?(?: for the (?:project|services|works?|goods)| under this \w+)?"
    r" (?:is|are|shall be|will be) $"
)
_TOTAL_LINE = re.compile(r"\W*(?:grand |order |invoice |po )?total\b(?:,? [a-z&().%\d]+){0,6}[ :]*")
_PAYS = re.compile(r"\b(?:pay|paid|payable|consideration)\b")
_NOT_THE_DEAL = re.compile(
    r"liab|insur|indemn|damages|penalt|exce(?:ed|ss)|less than|more than|at least|par value|late |deposit|limited to"
    r"|the first|\b(?:if|until|after|once|when|example|target|expected|estimated|minimum|maximum|up-?front|milestone"
    r"|royalt\w+|shares|bonus|instal+ments?|balance|remaining|sub[ -]?total|percent|originally|previously)\b|%"
)
_UP_TO = re.compile(r"\bup to (?:a maximum of )?$")
_ONE_END_OF_A_RANGE = re.compile(r"\b(?:from|between) $")
_TO_ANOTHER = re.compile(r"\)? ?(?:to|and|-) ?\S{0,4} ?\d")
_NEW_AMOUNT = re.compile(
    r"\b(?:increased|decreased|reduced|raised|changed|amended|revised)\b.{0,90}\bto(?: a new total of)? $"
)
_OLD_AMOUNT = re.compile(
    r"\b(?:increased|decreased|reduced|raised|changed|amended|revised)\b(?:(?! to ).){0,90}\b(?:from|by) $"
)
_ANOTHER_AMOUNT = re.compile(r"(?:[$£€₹₱₦]|\b(?:rs|rm|php|inr|usd|eur|gbp|kshs?)\.?) ?\d[\d,.]*(?:/[-=])?")


def own_words(lead: str) -> str:
    """The part of the text before an amount that is about it, and not about an earlier amount or another clause."""
    replaces_another = lead.endswith(" to ") and _NEW_AMOUNT.search(lead)
    return (lead if replaces_another else _ANOTHER_AMOUNT.split(lead)[-1]).rpartition(";")[2]


def purpose_by_payer(lead: str) -> str | None:
    """What a regular payment is when only its payer or its payee is named."""
    if _TENANT_PAYS.search(lead):
        return "rent"
    return "salary" if _EMPLOYEE_IS_PAID.search(lead) else None


def purpose_of(lead: str, tail: str) -> str | None:
    """From the words after the amount, as in "as deposit", or else the nearest before it."""
    if _OLD_AMOUNT.search(lead) and lead.endswith("from "):
        return "superseded"
    after = _NAMED_AFTER.match(tail)
    if (
        after
        and after.lastgroup != "tax"
        and not re.search(r"\b(?:and|or|plus|in advance)\b", after[0].rpartition(")")[2])
    ):
        return after.lastgroup
    named = [
        word.lastgroup
        for word in _PURPOSE.finditer(_INCIDENTAL.sub("", own_words(lead)) if len(own_words(lead)) > 12 else lead)
    ]
    for overriding in ("insurance", "cap"):
        if overriding in named:
            return overriding
    if (named[-1:] == ["rent"] and "deposit" in named[-2:]) or named[-2:] == ["deposit", "rent"]:
        return "deposit"  # "a deposit equal to two months' rent"
    return (
        "cap" if _LIMITS.search(lead) and named[-1:] not in (["principal"], ["grant"]) else named[-1] if named else None
    )


def period_of(lead: str, tail: str) -> str | None:
    """The period that an amount is paid for, as an ISO 8601 duration."""
    if after := _PER_AFTER.match(tail) or _SHORTHAND_AFTER.match(tail):
        return after.lastgroup
    near = own_words(lead)[-110:]
    before = [*_ADVERB_BEFORE.finditer(near), *_PER_BEFORE.finditer(near)]
    last = max(before, key=re.Match.start, default=None)
    if last and not re.search(r"deposit|late |penalt|total (?:of|sum)", near[last.end() :]):
        return last.lastgroup
    return after.lastgroup if (after := _ADVERB_AFTER.match(tail)) else None


def total_score(lead: str, line: str, tail: str) -> float:
    """How plainly the words call an amount the whole price. `line` is the part of `lead` on the amount's own line."""
    changed = _NEW_AMOUNT.search(lead)
    own = lead if changed else own_words(lead)
    is_range = _ONE_END_OF_A_RANGE.search(lead) and _TO_ANOTHER.match(tail)
    if _PER_UNIT.match(tail) or is_range or _OLD_AMOUNT.search(lead) or "example" in lead:
        return 0
    if EARLIER_CONTRACT.search(lead) and not changed:
        return 0
    if _TOTAL_LINE.fullmatch(line) and not _NOT_THE_DEAL.search(line.replace("%", "")):
        return 0.9 if "grand" in line else 0.8
    named = list(_THE_WHOLE.finditer(own))
    near = own[max(0, named[-1].start() - 70) :] if named else own[-130:]
    if _UP_TO.search(lead) and not re.search("loan|facility|grant|lend", near):
        return 0
    defined = _TOTAL_DEFINED.match(tail)
    if _NOT_THE_DEAL.search(near) and not (defined and not _NOT_THE_DEAL.search(near[-30:])):
        return 0
    return best(
        [
            (defined, 0.9),
            (named and len(own) - named[-1].end() < 130, 0.8),
            (_THE_PRICE.search(own), 0.7),
            (own.endswith("in consideration of the sum of ") and "valuable" not in tail, 0.7),
            (_A_TOTAL.search(near[-90:]) and _PAYS.search(own + tail[:40]), 0.7),
        ]
    )
