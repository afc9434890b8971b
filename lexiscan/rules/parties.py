"""Names in the places where a contract introduces, addresses or signs for its parties."""

import re

from lexiscan.rules.name_runs import NameRun, find_name_runs
from lexiscan.values.names import party_name
from lexiscan.values.text import before, holds_any
from models.text.spans import Span

_FORM_HINT = re.compile(
    r" (?:[Ii]nc\b|I[Nn][Cc]|L\.? ?L\.? ?[CP]|L[Tt][Dd]|L\.?P\b|Limited|LIMITED|Corp|CORP|C[Oo]\.|[Pp]\.?[Ll]\.?[Cc]\b"
    r"|G[Mm][Bb]H|AG\b|[SNB]\.[AVpr]|[BN]V\b|S[AE]\b|AB\b|AS?A\b|A/S|Company(?<![Tt]he Company)|COMPANY(?<!THE COMPANY))"
)
_INTRODUCTION_HINTS = ("between", "among", '("', '(the "', "hereinafter", "an individual", "i, ", "party a", "party b")
_CONTRACT = r"(?:agreement|contract|deed|amendment|addendum|lease|licen[cs]e|memorandum|letter|nda|note|guarant[ye]e?)"
_OPENING = re.compile(
    r"\b(?:between|among(?:st)?|(?:entered into|made|executed)(?: [^()]{0,70}?)?(?:\([^()]{0,40}\),?)? by(?! and))\b"
)
_THIS_CONTRACT = re.compile(
    rf"\bthis\b.{{0,130}}?{_CONTRACT}|^\W*(?:\S+ ){{0,14}}?{_CONTRACT}\b|\b(?:made|entered into|dated)\b"
)
_OTHER_CONTRACT = re.compile(
    rf"\b(?:that certain|whereas|reference is|pursuant to|previous|prior|supersede|(?:entered? into|part(?:y|ies) to) (?:an?|the)\b|means)"
)
_DESCRIBED = re.compile(
    r"[, ]*(?:m\.d\.|ph\.d\.?|esq\.)?[, ]*(?:\([^()]{0,60}\)[, ]*)?(?:an? (?:[\w.,'-]+ ){0,7}?"
    r"(?:corporation|company|partnership|individual|trust|association|bank|entity|resident|citizen|llc|organi[sz]ation|institution|person)"
    r"|an? \w+ (?:organi[sz]ed|incorporated)|having|whose|with (?:its|an?|offices?|principal|registered)\b|located|residing"
    r"|(?:duly )?(?:organi[sz]ed|incorporated|registered|established) (?:and|in|under)|of \d|individually|\(?(?:company|registration) n)"
)
_DEFINED = re.compile(
    r"[, ]*(?:m\.d\.|ph\.d\.?)?(?:,? (?:and|its|together|including|on behalf|for itself)\b[^()\"]{0,110})?"
    r" ?(?:\((?:[^()\"]{0,90}\"|herein|the [a-z]+\)|[a-z]+\))|hereinafter)"
)
_LISTED = re.compile(
    r"(?:\b(?:between|among(?:st)?|by|and|with|in favou?r of)|[;&]|\)[,.]?|\(\w{1,3}\))[ :,-]*(?:\(?\w{1,3}[.)] +)?(?:the |(?:mr|mrs|ms|dr)\.? )?$"
)
_LABELLED = re.compile(
    r"\b(?:party [a-d]|parties|between|and|buyer|seller|licens(?:or|ee)|supplier|customer|client|landlord|tenant|lender|borrower"
    r"|employe[er]|company|consultant|contractor|vendor|distributor)(?: name)? ?: *(?:\(\w\) )?$"
)
_EMPLOYER = re.compile(r"\b(?:employment|employed|engagement|relationship|service) (?:with|by|to) $")
_BYSTANDER = re.compile(
    r"(?:\b(?:subsidiary|division|affiliate|unit|parent|successor|merger) (?:\w+ )?(?:of|to)|\b[fda]/?[kb]/?a\.?|c/o|known as|formerly"
    r"|business as|trading as|laws? of|(?:state|commonwealth|republic|province) of|\ban?|\bat|\bin|\bcc:?)[ ,]+(?:the )?$"
)
_ADDRESS = re.compile(
    r"\b(?:street|st|avenue|ave|road|rd|drive|boulevard|blvd|suite|floor|lane|parkway|plaza|box|building|highway|act|date|plan)\b\.?$"
)
_LINE_START = re.compile(r"\W*(?:\(?\w{1,2}[.)] +)?(?:(?:by )?and |between:? |for |to: )?(?:the )?")
_SIGNED = re.compile(r"[ ,:.]*(?:$|by\b|/s/|per:|signature|name:)")
_AND = re.compile(r" (?:and|AND|And) ")
_LONGEST_INTRODUCTION = 6000


def find_parties(text: str, folded: str) -> list[Span]:
    if not (holds_any(folded, _INTRODUCTION_HINTS) or _FORM_HINT.search(text)):
        return []
    text, folded = text[:_LONGEST_INTRODUCTION], folded[:_LONGEST_INTRODUCTION]
    opening = _opening(folded)
    if opening is None and not _FORM_HINT.search(text) and not _may_introduce_a_person(folded):
        return []
    spans = []
    for run in _split_pairs(text, folded, find_name_runs(text), opening):
        if (run.has_form or run.words > 1 or opening is not None) and (score := _score(text, folded, run, opening)):
            spans.append(Span(run.start, run.end, "PARTY", score))
    return spans


def _may_introduce_a_person(folded: str) -> bool:
    return holds_any(folded, ("an individual", "i, ", "party a:", "party b:", "residing")) or (
        holds_any(folded[:120], ('("', '(the "', "hereinafter")) and len(folded) < 400
    )


def _opening(folded: str) -> int | None:
    """Where this contract's list of parties begins."""
    match = _OPENING.search(folded, 0, 700)
    if not match:
        return None
    lead = folded[: match.end()]
    if _OTHER_CONTRACT.search(lead[-220:]):
        return None
    return match.end() if match.start() < 12 or _THIS_CONTRACT.search(lead) else None


def _split_pairs(text: str, folded: str, runs: list[NameRun], opening: int | None) -> list[NameRun]:
    """Part "Tobin Ashgrove and Orvane Inc.", but not "Orvane Science and Technology Ltd. and ..."."""
    parted = []
    for run in runs:
        joint = _AND.search(text, run.start, run.end)
        if joint is None:
            parted.append(run)
            continue
        first = text[run.start : joint.start()]
        opens_list = opening is not None and run.start - opening < 8
        only_joint = opens_list and not re.search(r"(?:[),;.]|\d) and\b|^ and\b", folded[run.end : run.end + 500])
        if party_name(first).is_role or only_joint or not (run.has_form or opens_list or " of " in first.lower()):
            words = len(first.split())
            parted.append(NameRun(run.start, joint.start(), False, words))
            parted.append(NameRun(joint.end(), run.end, run.has_form, run.words - words))
        else:
            parted.append(run)
    return parted


def _score(text: str, folded: str, run: NameRun, opening: int | None) -> float:
    lead = before(folded, run.start, 60)
    if _BYSTANDER.search(lead) or _ADDRESS.search(folded, run.start, run.end) or lead.endswith('"'):
        return 0
    if party_name(text[run.start : run.end]).is_role or (
        text[run.start].isdigit() and not run.has_form and run.words > 1
    ):
        return 0
    if lead.rfind("(") > lead.rfind(")"):
        return 0
    described = _DESCRIBED.match(folded, run.end)
    defined = _DEFINED.match(folded, run.end)
    in_list = opening is not None and run.start >= opening
    if in_list and opening is not None:
        first = run.start - opening < 8
        if run.has_form:
            return 0.95 if first or described or _LISTED.search(lead) else 0.6
        if first or _LISTED.search(lead):
            return 0.9 if described or defined else 0.6 if run.words > 1 and (first or lead.endswith("and ")) else 0
        return 0.6 if described and defined else 0
    if _LABELLED.search(lead) and (run.has_form or described or defined):
        return 0.8
    opens_line = _LINE_START.fullmatch(folded, 0, run.start)
    if not run.has_form:
        if lead.endswith("i, ") and folded[run.end : run.end + 1] in ", ":
            return 0.7
        return 0.7 if described and (opens_line or lead.endswith("and ")) else 0.4 if defined and opens_line else 0
    if _EMPLOYER.search(lead):
        return 0.8
    if described:
        return 0.8 if opens_line else 0.6
    if defined:
        return 0.7 if opens_line else 0.55
    if _SIGNED.match(folded, run.end) and (opens_line or lead.rstrip().endswith((":", ","))):
        return 0.45
    return 0.3 if opens_line else 0.2
