"""Wording that several labels' patterns share. It matches folded text."""

import re

CONTRACT = (
    r"(?:agreement|contract|deed|amendment|addendum|lease|licen[cs]e|memorandum|mou|letter|nda|note|guarant[ye]e?"
    r"|statement of work|sow|undertaking|covenant|tenancy|rental|(?:purchase|work) order|order form|order(?= is valid"
    r"| expires))"
)
THIS_CONTRACT = re.compile(rf"\bthis (?:[\w&,/'()\".-]+ ){{0,14}}?\W?{CONTRACT}\b")
OTHER_CONTRACT = re.compile(
    r"\b(?:that certain|a certain|that|the|an?|its|their|our|your|existing|original|prior|by|means) "
    rf"(?:[\w&,/'-]+ ){{0,9}}?(?:{CONTRACT}|plan|indenture|prospectus|order|policy|report|document"
    rf"|attorney)s?\b(?![\"')])"
)
BACKGROUND = re.compile(r"\b(?:whereas|that certain|previously|super[sc]ede|reference is|replaces)")
_DEAL = r"(?:lease|tenancy|rental|rent|letting|licen[cs]e|agreement|contract|subscription|grant|project|loan|hire)"
LETS = re.compile(
    r"\b(?:lets\b|let(?:ting)? out|to let|leases (?:to|unto|from|the|and)\b|to lease|leased? out|rents (?:to|from"
    r"|the)\b|to rent|rent(?:ed|ing)? out|demises?"
    r"|to hold (?:the (?:same|said|premises|demised)|unto)|(?:on|for) (?:lease|rent|a monthly rent)"
    r"|licen[cs]e to (?:use and )?occupy|leave and licen[cs]e|(?:is|are) (?:let|rented|leased)|(?:premises|property"
    r"|house|flat|shop) (?:is|has been) given"
    r"|hold the (?:\w+ )?premises"
    r"|hereby (?:let|lease|rent)|(?:are|is|be) (?:employed|engaged|appointed) (?=(?:\w+ ){0,5}for a fixed)"
    r"|leases (?=\w+ (?:no|\d))|(?:appoints|employs|hires|engages) (?:the (?:employee|teacher|worker)|you)\b"
    r"|(?:appoints|engages|hires|retains) the \w+|(?:position|post|membership) is(?= for)|you are committed"
    r"|(?:take|took|taken) (?:on rent )?(?:the|a) (?:said )?(?:flat|house|room|premises|property|shop)"
    r"|(?:shall|will) have possession"
    r"|(?:loan|possession) is (?:given|granted|made))"
)
"""The words that grant a lease or a post, and so lead to its term."""
EARLIER_CONTRACT = re.compile(
    rf"\b(?:(?:executed|entered into|signed) an?|under an?) (?:[\w&'-]+ ){{0,5}}{CONTRACT} (?:on|dated)\b"
)
"""What follows these words tells of another contract, such as the one being amended."""
ITS_TERM = re.compile(
    rf"\bthis (?:[\w-]+ ){{0,4}}?{CONTRACT}\b|\bthe {CONTRACT} (?:shall|will|is)\b"
    rf"|\b(?:period|duration|tenure|tenor|length) of (?:the |this |said )*{_DEAL}\b"
    r"|\b(?:lease|tenancy|rental|subscription|grant|project) (?:period|term|tenure)\b"
    r"|\bthe (?:said )?(?:rental|rent|lease) agreement (?:shall|will|is)\b|\bperiod of employment\"? (?:shall|will)"
    r"|\b(?:life|validity) of this\b|\bminimum stay\b|\"the term\" means|\bthe (?:new|contractual) (?:term|period)\b"
    r"|\"contractual term\""
    r"|(?:^\W*(?:\w{1,3}[.)] )?(?:that )?|\bthe (?:said )?)(?:lease|tenancy"
    r"|internship)\b(?: in respect of [^.;]{0,60}?)?"
    r" (?:shall|will|is|has|begins|starts|commence[sd]|runs|lasts|ends|expires)"
    r"|\b(?:the project|the subscription|your (?:employment|appointment)) (?:shall|will|begins|starts|commences|runs)"
    r"|\b(?:the|initial|original|primary|contract|effective|fixed) \"?(?:term|duration)\b"
    r"(?! \"| of (?:exclusiv|employ|office))"
    r"|\bterm\"? ?(?::|means|shall|will|of (?:this|the|agree|contract))|\b"
    r"(?:contract|agreement|service) period\b|^\W*(?:[\d.]+ )?(?:term|duration)\b"
    r"|\b(?:appointment|engagement|promotion|joint venture) (?:hereunder )?(?:shall|will|is|begins|commences"
    r"|starts)\b|^\W*(?:\w\W+)?"
    r"(?:it|this \w{2,4}) "
    r"(?:shall|will|takes|expires|ends|terminates|commences|begins|starts|continues|lasts|remains|is effective)"
)
RENEWAL = re.compile(r"\b(?:renew|extend|extension|successive|additional|further (?:period|term)|thereafter)")
EXTENDED = (
    r"\b(?:(?:is|are|stands|has been) (?:hereby |further )*(?:extended|continued|renewed)|hereby (?:extend|renew)s?"
    r"|parties agree to extend)\b"
)
"""What an amendment says as it lengthens its master's term, once."""
_EXTENDED_BY = re.compile(
    rf"{EXTENDED}[^.;]{{0,60}}?\b(?:for|by) (?:(?:an?|one) (?:\w+ ){{0,2}}(?:period|term) of |an additional "
    r"|a further |another )?$"
)
_EACH_TIME = re.compile(r"\b(?:if|unless|when|event|automatic\w*|successive|consecutive|each|every|thereafter)\b")
_DEFINITION = re.compile(r"\"([^\"]{1,60})\",? (?:shall |will )?(?:means?|is defined|refers)\b")


def defines_something_else(lead: str, wanted: re.Pattern[str]) -> bool:
    """Whether the text leads into the definition of a term other than those wanted."""
    terms = _DEFINITION.findall(lead) if '"' in lead else []
    return bool(terms) and not wanted.fullmatch(terms[-1])


def extends_once(lead: str, tail: str = "") -> bool:
    """Whether the text around a length of time adds it to the term here and now, and is no renewal clause."""
    return bool(_EXTENDED_BY.search(lead[-160:])) and not _EACH_TIME.search(f"{lead[-200:]} {tail[:60]}")


def best(scores: list[tuple[object, float]]) -> float:
    """The highest score whose condition holds."""
    return max((score for holds, score in scores if holds), default=0.0)
