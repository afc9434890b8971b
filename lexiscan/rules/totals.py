"""How plainly the folded text around an amount calls it the contract's total."""

import re

from lexiscan.rules.context import EARLIER_CONTRACT, best
from lexiscan.rules.purposes import ASIDES, NEW_AMOUNT, OLD_AMOUNT, own_words

_WHAT_IS_PAID = (
    r"(?:price|consideration|fees?|value|amount|sum|compensation|costs?|rent(?:al)?|payments?|charges|remuneration)"
)
_PER_UNIT = re.compile(
    rf"{ASIDES}\(?(?:per\b|/ ?[a-z]|each\b|for e(?:ach|very)|an? (?:unit|piece|head)|apiece|or more|or less|worth)"
)

_TOTAL_DEFINED = re.compile(
    rf"[^;.]{{0,70}}?\((?:the )?\"(?:(?:total|purchase|contract|sale) (?:\w+ )?{_WHAT_IS_PAID}|loan|grant|facility"
    r"|principal)"
    rf"(?: amount| sum| funds)?\"|{ASIDES}in total\b"
)
_THE_WHOLE = re.compile(
    r"\b(?:(?:purchase|contract|sale|subcontract) (?:price|value|sum|amount|consideration)|(?:total|grand total"
    r"|entire|aggregate(?= purchase))"
    rf"(?: [\w-]+){{0,3}} {_WHAT_IS_PAID}|grand total|(?:loan|grant|facility|award|order) (?:amount|total|value)"
    r"|amount of (?:the )?(?:loan|grant|facility|award)|(?:loan|grant|facility)(?: facility)?(?: \([^()]*\))? (?:of"
    r"|in (?:the|an?) (?:\w+ ){0,2}(?:amount|sum))"
    r"|principal (?:amount|sum)|principal:|package price|promises? to pay\b[^;]{0,150}the sum of|capital sum"
    r"|amount (?:approved|awarded|granted|financed|borrowed|sanctioned)|(?:grant|loan|award) to\b[^;]{0,90} amount of"
    r"|lender (?:\w+ ){1,3}advance\b|(?:lend(?:s|ing)?|lent|borrow(?:s|ed)?)\b"
    r"|lender has (?:\w+ )?advanced|(?:value|price) of this (?:agreement|contract|order)|\"?total commitments\" means"
    r"|(?:total|overall) (?:project )?budget)"
)
_A_TOTAL = re.compile(
    rf"\b(?:(?:fees|payments|amounts?) total+ing|an? (?:total|aggregate (?:amount|sum)) of|(?:lump[ -]sum|fixed|flat"
    rf"|all-inclusive)(?: [\w-]+)? {_WHAT_IS_PAID}"
    r"|a lump[ -]sum)"
)
_THE_PRICE = re.compile(
    r"\bthe (?:agreed )?(?:price|fees?|consideration)(?: payable)?(?: for the (?:project|services|works?|goods"
    r"|equipment|vehicle|property)| under this \w+)?"
    r" (?:is|are|shall be|will be) $"
)
_TOTAL_LINE = re.compile(
    r"\W*(?:grand |order |invoice |po )?total\b(?:,? [a-z&().%\d]+){0,6}[ :]*|.*= ?total[ :]*"
    r"|\W*(?:net )?amount (?:due|payable)[ :]*"
)
_FOR_THE_WHOLE = re.compile(
    rf"{ASIDES}(?:for the (?:services|works?|project|goods)\b|as the (?:total|purchase|contract) )"
)
_FOR_THE_WORKS = re.compile(rf"{ASIDES}for the (?:(?:works|project|goods|job)\.|(?:whole|entire) \w+[.,])")
_PAYS_OUTRIGHT = re.compile(r"\b(?:shall|will|agrees to) (?:pay (?:the )?(?:\w+ )?|be paid )$")
_A_SIDE_CHARGE = re.compile(
    r"\b(?:cancell?ation|termination|shipping|freight|delivery|handling|travel|expenses|set-?up|restocking|processing"
    r"|application|legal|attorneys?'?|storage|reconnection|transfer|filing)(?: [\w-]+)? (?:fees?|charges?|costs?)"
)
_SOLD_FOR = re.compile(
    r"\b(?:sold|sells?)\b.* for the (?:sum|price) of $|\b(?:buyer|purchaser) (?:\w+ ){1,2}(?:buy"
    r"|purchase) the \w+ for $"
    r"|\bsub-?total\b.*, for a total of $"
)
_THE_OTHER_END = re.compile(r"\b(?:from|between) \S{0,4} ?\d[\d,.]*\)? ?(?:to|and|-) ?$")
_PAYS = re.compile(r"\b(?:pay|paid|payable|consideration)\b")
_NOT_THE_DEAL = re.compile(
    r"liab|insur|indemn|damages|penalt|exce(?:ed|ss)|less than|more than|at least|par value|late |deposit|limited to"
    r"|the first|\b(?:if|until|after|once|when|example|target|expected|estimated|minimum|maximum|up-?front|milestone"
    r"|royalt\w+|shares|bonus|instal+ments?|balance|remaining|sub[ -]?total|percent|originally|previously)\b|%"
)
_LOAN_UP_TO = re.compile(
    r"\b(?:make available|grants?|lends?)\b[^.;]{0,60}\b(?:loan|facility)(?: of an amount)? not exceeding $"
)
_UP_TO = re.compile(r"\bup to (?:a maximum of )?$")
_ONE_END_OF_A_RANGE = re.compile(r"\b(?:from|between) $")
_THE_WHOLE_TERM = re.compile(
    r"\b(?:for|over|during) (?:the|this|said) (?:[\w()-]+ ){0,4}(?:term|period|duration|lease|years|months)\b"
    r"|\b(?:whole|entire) (?:year|term|lease)\b|\ball payments"
    r"|\b(?:contract|lease|purchase|sale) (?:price|value|sum|consideration)|\b(?:loan|principal|grant)\b"
)
_TO_ANOTHER = re.compile(r"\)? ?(?:to|and|-) ?\S{0,4} ?\d")


def is_for_the_whole_term(lead: str, tail: str) -> bool:
    """In a lease or a post, any other total is what is due on moving in, in a month or in a year."""
    return bool(_THE_WHOLE_TERM.search(f"{lead[-160:]} {tail}"))


def total_score(lead: str, line: str, tail: str) -> float:
    """How plainly the words call an amount the whole price. `line` is the part of `lead` on the amount's own line."""
    changed = NEW_AMOUNT.search(lead)
    own = lead if changed else own_words(lead)
    opens_a_range = _ONE_END_OF_A_RANGE.search(lead) and _TO_ANOTHER.match(tail)
    is_range = opens_a_range or (_THE_OTHER_END.search(lead) and not changed)
    if _PER_UNIT.match(tail) or is_range or OLD_AMOUNT.search(lead) or "example" in lead:
        return 0
    if EARLIER_CONTRACT.search(lead) and not changed:
        return 0
    if _A_SIDE_CHARGE.search(own[-70:]):
        return 0
    if _TOTAL_LINE.fullmatch(line) and not _NOT_THE_DEAL.search(line.replace("%", "")):
        return 0.9 if "grand" in line else 0.8
    named = list(_THE_WHOLE.finditer(own))
    near = own[max(0, named[-1].start() - 70) :] if named else own[-130:]
    if _UP_TO.search(lead) and not re.search("loan|facility|grant|lend", near):
        return 0
    defined = _TOTAL_DEFINED.match(tail)
    if _LOAN_UP_TO.search(own):
        return 0.8
    if changed:
        near = re.sub("previously|originally", "", near)
    if _NOT_THE_DEAL.search(near) and not (defined and not _NOT_THE_DEAL.search(near[-30:])):
        return 0
    return best(
        [
            (defined, 0.9),
            (named and len(own) - named[-1].end() < 130, 0.8),
            (_THE_PRICE.search(own), 0.7),
            (own.endswith("in consideration of the sum of ") and "valuable" not in tail, 0.7),
            (_SOLD_FOR.search(lead), 0.7),
            (_FOR_THE_WHOLE.match(tail) and (" as the " in tail[:12] or re.search("one-(?:time|off) fee", own)), 0.7),
            (_FOR_THE_WORKS.match(tail) and _PAYS_OUTRIGHT.search(own), 0.7),
            (_A_TOTAL.search(near[-90:]) and _PAYS.search(own + tail[:40]), 0.7),
        ]
    )
