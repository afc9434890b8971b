"""What an amount is for, and per what period. All of it reads folded text."""

import re

PURPOSES = {
    "penalty": r"penalt(?:y|ies)|late (?:payment )?(?:fee|charge)|(?:liquidated )?damages|fine\b|returned check"
    r"|failing which|hold(?:s|ing)? ?over",
    "insurance": r"insurance|coverage|per occurrence|single limit|bodily injury|property damage",
    "cap": r"liab(?:le|ility)|capped|cap\b",
    "deposit": r"deposit|security(?=:| amount| money| for| of|,| which| and|\.|$)|earnest|caution (?:money|fee)|bond\b"
    r"|(?<!in )advance\b(?! (?:on|of (?:the|each)|by|rent))|down(?: payment|\b(?= on|\.))|lease amount",
    "rent": r"rent(?:al|s)?\b(?! (?:advance|deposit|bond))|lease payment",
    "salary": r"salary|wages?\b|stipend|ctc\b|cost to company|emoluments?|honorarium|base pay|rate of pay",
    "bonus": r"bonus",
    "royalty": r"royalt(?:y|ies)",
    "principal": r"principal (?:amount|sum)|principal\b(?=:| of)|loan\b|facility (?:of|amount|limit)"
    r"|total commitments|lend(?:s|ing)?\b"
    r"|lent\b|lender (?:\w+ ){1,3}advance|capital sum|borrow(?:s|ed)?\b",
    "grant": r"grant (?:of|amount|award)|(?:a|the) grant\b|award(?:ed)?\b",
    "tax": r"(?:[ghpq]st|vat|tax(?:es)?|stamp duty)\b",
    "price": r"price|sub[ -]?total",
    "fee": r"fees?\b|charges?\b|retainer|commission|compensation|remuneration|maint[ae]i?n[ae]nce|subscription"
    r"|allowance|parking|garage|amenities|utilit(?:y|ies)\b(?! deposit)|dues\b",
}
"""The words that name each purpose. Two have no words of their own: "total", and "superseded" for an old price."""
_PURPOSE = re.compile(r"\b(?:" + "|".join(f"(?P<{name}>{words})" for name, words in PURPOSES.items()) + ")")
_INCIDENTAL = re.compile(
    r"\b(?:plus|(?:in|ex)cl\w*(?: of)?|ex|inc|before|after|with)\.? (?:\w+ ){0,2}?(?:[ghpq]st|vat|tax\w*)\b"
)
ASIDES = (
    r"(?:/[-=]|=00|[ ,)_\"]|\([^()]{0,110}\)|only\b|net\b|gross\b|\+ ?(?:vat|gst)|(?:plus|(?:in"
    r"|ex)cl\w*\.?(?: of)?) (?:vat"
    r"|[gh]st)\b|philippine currency|sterling|-00)*"
)
_IS_PAID = r"(?:(?:(?:is|was|has been|shall be|to be) )?(?:kept|paid|received|held|given)(?: (?:with|to|by) the \w+)? )"
_AS_SECURITY = re.compile(rf"{ASIDES}(?:(?! and )[^.;$]){{0,60}}\bas (?:[\w-]+ ){{0,3}}(?:security|deposit)\b")
_LABELS_THE_NEXT = re.compile(r"[ :]*(?:[$£€₹₱₦]|rs|rm|php)[. ]*\d")
_NAMED_AFTER = re.compile(
    rf"{ASIDES}?(?:\((?:the |an? )?\"[^\"]{{0,30}}|(?:(?:per|a|every|each) \w+ )?{_IS_PAID}?"
    rf"(?:as|towards?|by way of|being|in|for) (?:[\w-]+,? ){{0,5}}?|(?:(?!inclu|exclu)\w+ )??)"
    rf"(?=\w)(?:{_PURPOSE.pattern})"
)
_TENANT_PAYS = re.compile(
    r"\b(?:tenants?|lessees?|renter|resident)\b(?: (?:shall|will|must|to|agrees?|has|agreed))* (?:pays?"
    r"|remits?)\b[^.;]{0,40}$"
)
_EMPLOYEE_IS_PAID = re.compile(
    r"\b(?:employee|worker|intern|you)\b (?:shall|will) (?:receive|be paid)\b[^.;]{0,40}$|\bpay (?:you|the employee) $"
)
_A_LEASE = re.compile(
    r"\b(?:land ?l(?:ord|ady)|tenant|lessee|lodger|tenancy|rent(?:al)? agreement|leave (?:and|&) licen"
    r"|lease agreement|lease contract)"
)
_A_POST = re.compile(
    r"\b(?:contract of (?:employment|service)\b|employment (?:contract|agreement)|offer of employment)"
)
_FOR_OCCUPATION = re.compile(r"\b(?:compensation|licen[cs]e fees?|rent and charges)\b(?!.*(?:maint|park|charge))")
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
    rf"|english ){{0,2}}(?:{unit})\b)"
    for period, (unit, _) in _PERIODS.items()
)
_ADVERB = "|".join(rf"(?P<{period}>(?:{adverb})\b)" for period, (_, adverb) in _PERIODS.items())
_PER_AFTER = re.compile(rf"{ASIDES}\(?(?:(?:per|/) ?[a-z.]+(?: [a-z.]+)?,? |(?:in |as |towards )?rent )??(?:{_PER})")
_ADVERB_AFTER = re.compile(rf"{ASIDES}(?:as |towards |being )?(?:the )?(?:{_ADVERB})")
_SHORTHAND_AFTER = re.compile(rf"{ASIDES}(?:(?P<P1M>p\.? ?c?\.?m\b)|(?P<P1Y>p\.? ?a\b)|(?P<P1W>p\.?w\b))")
_PAYABLE_AFTER = re.compile(
    rf"{ASIDES}(?:(?:is |due |and |payable |paid |billed |invoiced |charged |in advance )+(?:{_ADVERB})"
    rf"|[^.;$]{{0,50}}(?:\d(?:st|nd|rd|th)|\bday)"
    r"(?: day)? of (?:each|every|the) (?:\w+ ){0,2}month\b)"
)
_PER_BEFORE = re.compile(rf"(?<![\w-])(?:{_PER.replace('an?|', '')})")
_ADVERB_BEFORE = re.compile(rf"(?<![\w-])(?:{_ADVERB})")
NEW_AMOUNT = re.compile(
    r"\b(?:increased|decreased|reduced|raised|changed|amended|revised)\b.{0,90}\b(?:to|(?:to|for) a new total of) $"
    r"|\d.{0,20}\b(?:replaced (?:by|with)|is now|shall now be|and (?:inserting|substituting)) \"?$"
)
OLD_AMOUNT = re.compile(
    r"\b(?:increased|decreased|reduced|raised|changed|amended|revised)\b(?:(?! to ).){0,90}\b(?:from|by) $"
)
_REPLACED = re.compile(
    r"\"?(?: (?:an?|per) \w+)?,? (?:(?:is|shall be) (?:hereby |deleted and )*(?:replaced (?:by|with)|now"
    r"|(?:increased|decreased|reduced|raised|changed|amended|revised) to)|and (?:inserting|substituting)) \"?\D{0,5}\d"
)
_ANOTHER_AMOUNT = re.compile(r"(?:[$£€₹₱₦]|\b(?:rs|rm|php|inr|usd|eur|gbp|kshs?)\.?) ?\d[\d,.]*(?:/[-=])?")


def own_words(lead: str) -> str:
    """The part of the text before an amount that is about it, and not about an earlier amount or another clause."""
    replaces_another = lead.endswith((" to ", " by ", " with ", " now ", " be ", " of ", '"')) and NEW_AMOUNT.search(
        lead
    )
    *earlier, own = [lead] if replaces_another else _ANOTHER_AMOUNT.split(lead)
    if earlier and " and " in own and (named := _NAMED_AFTER.match(own)) and named.end() < own.rindex(" and "):
        own = own[own.rindex(" and ") :]  # "Rs. 500 as advance and the balance of"
    return own.rpartition(";")[2]


def usual_payment(opening: str) -> str | None:
    """What the regular payment is in a contract that opens so: a lease's rent or an employee's salary."""
    return "rent" if _A_LEASE.search(opening) else "salary" if _A_POST.search(opening[:300]) else None


def is_usual_payment(purpose: str | None, lead: str, tail: str) -> bool:
    """Whether a regular payment has no other purpose named, as with a licensee's "monthly compensation"."""
    return purpose is None or (purpose in ("fee", "deposit") and bool(_FOR_OCCUPATION.search(f"{lead} {tail}")))


def purpose_by_payer(lead: str) -> str | None:
    """What a regular payment is when only its payer or its payee is named."""
    if _TENANT_PAYS.search(lead):
        return "rent"
    return "salary" if _EMPLOYEE_IS_PAID.search(lead) else None


def purpose_of(lead: str, tail: str) -> str | None:
    """From the words after the amount, as in "as deposit", or else the nearest before it."""
    if (OLD_AMOUNT.search(lead) and lead.endswith("from ")) or lead.endswith("instead of ") or _REPLACED.match(tail):
        return "superseded"
    if _AS_SECURITY.match(tail):
        return "deposit"
    after = _NAMED_AFTER.match(tail)
    if (
        after
        and after.lastgroup != "tax"
        and not _LABELS_THE_NEXT.match(tail, after.end())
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
    after = _ADVERB_AFTER.match(tail) or (None if "total" in near else _PAYABLE_AFTER.match(tail))
    return (after.lastgroup or "P1M") if after else None
