"""Names in the places where a contract introduces, addresses or signs for its parties."""

import re

from lexiscan.rules.context import BACKGROUND, CONTRACT, OTHER_CONTRACT, THIS_CONTRACT, best
from lexiscan.rules.name_runs import NameRun, find_name_runs
from lexiscan.values.names import party_name
from lexiscan.values.places import is_place
from lexiscan.values.text import before, holds_any
from models.text.spans import Span

_FORM_HINT = re.compile(
    r" (?:[Ii]nc\b|I[Nn][Cc](?:\b|[Oo][Rr])|L\.? ?L\.? ?[CP]|L[Tt][Dd]|L\.?P\b|Limited|LIMITED|Corp|CORP|C[Oo]\."
    r"|[Pp]\.?[Ll]\.?[Cc]\b|G[Mm][Bb]H|AG\b|[SNB]\.[AVprÀà]|[BN]V\b|S[AE]\b|AB\b|ASA\b|A/S|B(?:ank|ANK)\b"
    r"|Partners\b|PARTNERS\b|& Co|Bhd|BHD|Berhad|BERHAD"
    r"|Company(?<=[a-z] Company)(?<![Tt]he Company)(?<![a-z]{2}[ ,] Company)|COMPANY(?<!THE COMPANY))"
)
_PERSON_HINTS = ("an individual", "i, ", "party a:", "party b:", "residing", "parties:")
_DEFINITION_HINTS = ('("', '(the "', "hereinafter")
_OPENING = re.compile(
    r"\b(?:between|among(?:st)?|parties ?:|(?:entered into|made)(?: [^()]{0,70}?)?(?:\([^()]{0,40}\),?)? by(?! and))"
)
_ANOTHER_LIST = re.compile(
    rf"\b(?:under|pursuant to|in connection with) (?:the|an?|that) (?:[\w-]+ ){{1,5}}{CONTRACT}\b"
    r"[^;()]{0,50}? (?:between|among)\b"
)
_HEADING = re.compile(rf"{CONTRACT}\b|\b(?:made|entered into|dated)\b")
_PROSE = re.compile(r"\b(?:shall|will|may [a-z]+|any|agrees?|constitutes?|relationship|conflict|including|if)\b")
_ASIDE = re.compile(r"\([^()]*\)|shall be (?:deemed )?(?:effective|made)")
_DESCRIBED = re.compile(
    r"[, ]*(?:m\.d\.|ph\.d\.?|esq\.)?[, ]*(?:\([^()]{0,60}\)[, ]*)?(?:an? (?:[\w.,'-]+ ){0,7}?"
    r"(?:corporation|company|partnership|individual|trust|association|bank|entity|resident|citizen|llc|subsidiary"
    r"|organi[sz]ation|institution|person)\b|an? \w+ (?:organi[sz]ed|incorporated)|having|whose|located|residing"
    r"|with (?:its|an? (?:\w+ )?(?:office|address|place)|offices?|principal|registered)\b|of \d|individually"
    r"|in (?:his|her) (?:individual|personal) capacity|acting (?:through|by)"
    r"|(?:duly )?(?:organi[sz]ed|incorporated|registered|established) (?:and|in|under)"
    r"|\(?(?:company|registration|registered) n)"
)
_DEFINED = re.compile(
    r"[, ]*(?:[mn]\.d\.[, ]*)?(?:ph\.d\.?)?(?:,? "
    r"(?:and (?:its|all|any)|its|together|on behalf|for itself)\b[^()\"]{0,110})?"
    r" ?(?:\((?:[^()\"]{0,90}\"|herein|the [a-z]+\)|[a-z]+\))|hereinafter)"
)
_LISTED = re.compile(
    r"(?:\b(?:between|among(?:st)?|and|in favou?r of)|[;&]|\)[,.]?|\(\w{1,3}\)"
    r"|\b(?:inc|ltd|llc|l\.l\.c|lp|l\.p|llp|plc|corp|limited|gmbh|corporation|[sbn]\.[av])\.?,)[ :,-]*"
    r"(?:\(?\w{1,3}[.)] +)?"
    r"(?:the |(?:mr|mrs|ms|dr)\.? )?$"
)
_LABELLED = re.compile(
    r"\b(?:party [a-d]|parties|between|and|buyer|seller|licens(?:or|ee)|supplier|customer|client|landlord|tenant"
    r"|lender|borrower|employe[er]|company|consultant|contractor|vendor|distributor|provider|purchaser)"
    r"(?: name)? ?: *(?:\(\w\) )?$"
)
_EMPLOYER = re.compile(
    r"\b(?:employment|employed|engagement|relationship|service|employee|executive) (?:with|by|to|of) $"
)
_BYSTANDER = re.compile(
    r"(?:\b(?:subsidiary|division|affiliate|unit|parent|successor|merger) (?:\w+ )?(?:of|to)"
    r"|\b[fda]/?[kb]/?a\.?|c/o|represented by"
    r"|\b[sdw]/o\.?|(?:son|daughter|wife|widow) of|married to|(?:as )?trustee (?:for|of)|\batf"
    r"|known as|formerly|business as|trading as|laws? of|(?:state|commonwealth|republic|province) of|\ban?|\bat|\bin"
    r"|\bcc:?|attention:|attn:|source:)[ ,]+(?:the )?$"
)
_RELATIVE = re.compile(
    r"(?:subsidiar(?:y|ies)|affiliates|including|limitation|limited to|advisors?|counsel|firm of)\W+$"
    r"|(?:subsidiaries|affiliates),? (?!and )[^;()]{3,45} (?:inc|ltd|llc)\.? and $"
)
_ADDRESS = re.compile(
    r"\b(?:street|st|avenue|ave|road|rd|drive|boulevard|blvd|suite|floor|lane|parkway|plaza|box|building|highway"
    r"|act|date|plan|commission|information|material)\b\.?$"
)
_INSTITUTION = re.compile(
    r"\b(?:bank|bancorp|partners|capital|holdings|university|foundation|associates|trust|society|institute)(?: of .*)?$"
)
_POSTCODE_AFTER = re.compile(r",? (?:[a-z]{2} )?\d{5}\b")
_LINE_START = re.compile(r"\W*(?:\(?\w{1,2}[.)] +)?(?:(?:by )?and:? |between:? |for |to: )?(?:the )?")
_SIGNED = re.compile(r"[ ,:.]*(?:by\b|/s/|per:|signature|name:)")
_PLAIN_WORD = re.compile(r" [a-z]{4,} (?=[a-z])")
_AND = re.compile(r" (?:and|AND|And) ")
_ONE_BODY = re.compile(" (?:of|for|on) ")
_LATER_AND = re.compile(r"(?:[),;.]|\d) and\b|^ and\b")
_LONGEST_INTRODUCTION = 6000


def find_parties(text: str, folded: str) -> list[Span]:
    text, folded = text[:_LONGEST_INTRODUCTION], folded[:_LONGEST_INTRODUCTION]
    opening = (
        _opening(folded) if holds_any(folded, ("between", "among", "parties:", "entered into", " made ")) else None
    )
    first, last = 0, len(text)
    if opening is None and not _may_introduce_a_person(folded):
        if not (forms := list(_FORM_HINT.finditer(text))):
            return []
        # Only a company is to be found here, and its name stands by its legal form.
        first, last = _clause_start(text, forms[0].start()), forms[-1].end()
    if opening is not None and (another := _ANOTHER_LIST.search(folded, opening)):
        text, folded = text[: another.start()], folded[: another.start()]
    spans = []
    for run in _split_pairs(text, folded, find_name_runs(text, first, last), opening):
        if (run.has_form or run.words > 1 or opening is not None) and (score := _score(text, folded, run, opening)):
            spans.append(Span(run.start, run.end, "PARTY", score))
    return spans


def _clause_start(text: str, offset: int) -> int:
    """The end of the last word before the offset that no name runs through."""
    stops = list(_PLAIN_WORD.finditer(text, max(0, offset - 150), offset))
    return stops[-1].end() if stops else 0


def _may_introduce_a_person(folded: str) -> bool:
    if ":" in folded[:30] and _LABELLED.search(folded[: folded.index(":") + 1]):
        return True
    return holds_any(folded, _PERSON_HINTS) or (len(folded) < 400 and holds_any(folded[:120], _DEFINITION_HINTS))


def _opening(folded: str) -> int | None:
    """Where this contract's list of parties begins, if the sentence is its preamble or its cover."""
    match = _OPENING.search(folded, 0, 700)
    if not match:
        return None
    lead = folded[: match.end()]
    if match.start() < 12 or match[0].endswith(":"):
        return match.end()
    this = THIS_CONTRACT.search(lead)
    subject = lead[this.end() :] if this else lead[-160:]
    if BACKGROUND.search(lead[-220:]) or _PROSE.search(_ASIDE.sub("", lead[-200:] if this else subject)):
        return None
    other = OTHER_CONTRACT.search(subject)
    amends = other and this and "amendment" in this[0]
    its_own = re.search(r"\bis (?:made|entered|by|dated|an )|following is", subject) and " a certain " not in subject
    if other and not amends and not its_own:
        return None
    return match.end() if this or _HEADING.search(subject) else None


def _split_pairs(text: str, folded: str, runs: list[NameRun], opening: int | None) -> list[NameRun]:
    """Part "Tobin Ashgrove and Orvane Inc.", but not "Orvane Science and Technology Ltd. and ..."."""
    parted = []
    for run in runs:
        joint = _AND.search(text, run.start, run.end)
        if joint is None:
            parted.append(run)
            continue
        first = text[run.start : joint.start()]
        words = len(first.split())
        opens_list = opening is not None and 0 <= run.start - opening < 8
        only_joint = opens_list and not _LATER_AND.search(folded[run.end : run.end + 500])
        ends_address = (
            not opens_list and folded.endswith(", ", 0, run.start) and not folded.endswith("), ", 0, run.start)
        )
        after_and = folded.endswith(" and ", 0, run.start)
        ends_address = (ends_address and words < 3) or (not opens_list and is_place(first))
        two_names = (
            only_joint
            or ends_address
            or party_name(first).is_role
            or (words == 1 and opening is None and not after_and and not (run.has_form and _opens_line(text, run)))
        )
        if two_names or not (run.has_form or opens_list or _ONE_BODY.search(first.lower())):
            parted.append(NameRun(run.start, joint.start(), False, words))
            parted.append(NameRun(joint.end(), run.end, run.has_form, run.words - words))
        else:
            parted.append(run)
    return parted


def _opens_line(text: str, run: NameRun) -> bool:
    return before(text, run.start, 1) in ("", "\n") and text[run.end : run.end + 1] in ("", "\n")


def _score(text: str, folded: str, run: NameRun, opening: int | None) -> float:
    lead, name = before(folded, run.start, 60), text[run.start : run.end]
    if _BYSTANDER.search(lead) or lead.endswith('"') or lead.rfind("(") > lead.rfind(")") or party_name(name).is_role:
        return 0
    if not run.has_form and (
        (name[0].isdigit() and run.words > 1)
        or _ADDRESS.search(folded, run.start, run.end)
        or _POSTCODE_AFTER.match(folded, run.end)
    ):
        return 0
    if opening is not None and run.start >= opening:
        score = _listed_score(folded, run, lead, first=run.start - opening < 8)
    else:
        score = _unlisted_score(text, folded, run, lead)
    if score and not run.has_form and is_place(name):
        return 0
    return min(score, 0.4) if _RELATIVE.search(lead) else score


def _listed_score(folded: str, run: NameRun, lead: str, first: bool) -> float:
    described, defined = _DESCRIBED.match(folded, run.end), _DEFINED.match(folded, run.end)
    listed = first or _LISTED.search(lead)
    if run.has_form:
        return 0.95 if listed or described else 0.6
    return best(
        [
            (listed and (described or defined), 0.9),
            (first or (run.words > 1 and lead.endswith("and ")), 0.6 if run.words > 1 else 0.4),
            (described and defined, 0.6),
            (defined and run.words > 1, 0.35),
        ]
    )


def _unlisted_score(text: str, folded: str, run: NameRun, lead: str) -> float:
    described, defined = _DESCRIBED.match(folded, run.end), _DEFINED.match(folded, run.end)
    line_start = text.rfind("\n", 0, run.start) + 1
    opens_line = _LINE_START.fullmatch(folded, line_start, run.start)
    alone = text[run.end : run.end + 40].lstrip(" ,:.")[:1] in ("", "\n")
    if _LABELLED.search(lead) and (run.has_form or described or defined or alone):
        return 0.8 if "/s/" not in folded and " by:" not in folded else 0.5
    if not (run.has_form or (run.words > 1 and _INSTITUTION.search(folded, run.start, run.end))):
        joined = lead.endswith(("and ", "and: "))
        return best(
            [
                (re.search(r"\bi, $", lead) and folded[run.end : run.end + 1] in ", ", 0.7),
                (described and (opens_line or joined) and run.words > 1, 0.7),
                (described and "individual" in described[0] and run.words > 1, 0.8),
                (defined and (opens_line or lead.endswith((") and ", "), and "))), 0.4),
            ]
        )
    return best(
        [
            (_EMPLOYER.search(lead), 0.8),
            (described, 0.8 if opens_line else 0.6),
            (defined, 0.7 if opens_line else 0.55),
            (_SIGNED.match(folded, run.end) or (alone and (opens_line or lead.rstrip().endswith((":", ",")))), 0.45),
            (True, 0.3 if opens_line else 0.2),
        ]
    )
