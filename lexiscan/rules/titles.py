"""The contract's title, the kind of contract that it names, and the master agreement of an amendment or an order."""

import re
from collections.abc import Iterator

from lexiscan.rules.proposals import Proposal
from lexiscan.values.dates import WrittenDate, find_dates
from lexiscan.values.names import CLOSING_FORMS
from lexiscan.values.text import before, one_line, squeeze, word_set

CONTRACT_TYPES = {
    "amendment": r"amendment|addendum|\bamending|variation|supplement(?:al|ary)?\b|modification|(?:extension"
    r"|renewal) (?:agreement|of)"
    r"|change order|side letter",
    "order": r"(?<!appointment )\border\b|statement of work|\bsow\b",
    "schedule": r"^(?:[\w-]+ )?(?:schedule|annex(?:ure)?|appendix|exhibit|attachment)\b",
    "nda": r"non-? ?disclosure|confidential|secrecy|\bm?nda\b|proprietary information",
    "lease": r"lease|tenancy|\brent|leave (?:and|&) licen[cs]e|licen[cs]e to occupy|lodger",
    "employment": r"employment|appointment|offer letter|letter of offer|contract of service\b|internship|separation",
    "guarantee": r"guarant|surety",
    "loan": r"\bloan|facilit(?:y|ies) (?:agreement|letter)|credit|promissory|mortgage|debenture|of debt",
    "grant": r"\bgrant|funding|sub-?award|donation|contribution agreement",
    "franchise": r"franchis",
    "partnership": r"joint venture|partnership|alliance|collaborat|co-?operat|shareholders|consortium|teaming"
    r"|understanding|co-?brand",
    "distribution": r"distribut|reseller|dealer|agency|affiliate|sales representative",
    "licence": r"licen[cs]|intellectual property|trademark",
    "marketing": r"sponsor|endorse|marketing|promotion|advertis",
    "supply": r"supply|manufactur",
    "sale": r"\bsale|to sell|deed of assignment|purchase|merger",
    "services": r"servic|consult|outsourc|hosting|maintenance|development|transport|subscription|contractor"
    r"|engagement|management|construction|support|saas|cleaning|catering|haulage|photograph|freelanc|retainer"
    r"|membership|tuition|renovation|repair|install|removal",
}
"""What a title says of each type. The first that fits wins, so an amendment to a lease is an amendment."""
_TYPES = {name: re.compile(pattern) for name, pattern in CONTRACT_TYPES.items()}
DEPENDENT_TYPES = ("amendment", "order", "schedule")

_OPENING = 8000
_KINDS = word_set(
    "agreement agreements contract lease sublease deed amendment addendum memorandum order letter note guaranty "
    "guarantee licence license statement form undertaking policy plan schedule conditions terms nda mou offer "
    "tenancy indenture bill acknowledgement acknowledgment"
)
_WEAK_KINDS = word_set(
    "bill statement form policy plan schedule conditions terms note offer order letter license licence"
)
_KIND = re.compile(rf"\b(?:{'|'.join(sorted(_KINDS))})\b")
_LINKS = word_set("and of to for on the & - / in")
_STOPS = word_set(
    "this that exhibit ex copy version draft between among by is are made dated whereas page source re subject dear "
    "execution redacted filed with has have been shall will as table contents article section final witnesseth our "
    "your under pursuant certain said an a treatment requested such or no. date sir sirs madam"
)
_WORD = re.compile(r"[^\s,()\[\]“”\"*_]+|\S")
_NUMBERED = re.compile(
    r" (?:(?:no\.?|number|#) ?)?(?:\d{1,3}\b(?![./-]\d|\.? [a-z]{3,9} \d)|one|two|three|four|five)\b"
)
_NUMBERED_LINE = re.compile(r"\d\)? [^\n]*$")
_GOES_ON = re.compile(r"[ ,]+(?:to|of|and|&|for|on)(?: the)? ")
_OPENS_THE_TEXT = re.compile(r"[ .:-]*(?:this|the|between|by and|among|dated|made|\(|agreement)")
_IN_PROSE = re.compile(r"(?:^| )[a-z]+,? $")
_HEADING_LINE = re.compile(r"^(?:(?:Re|RE|Subject): )?([A-Z][\w &/'’-]{5,70}?)(?: between)?[ .:]*$", re.MULTILINE)
_NOT_A_HEADING = re.compile(
    r"\b(?:this|is|are|shall|will|the \w+ (?:of|to)|by|between|page|exhibit|copy|version|number|made|dated"
    r"|particulars|details|your?"
    r"|we|no)\b"
)
_DEFINED = re.compile(r",? \((?:this|the|herein|\")|,? (?:is|made|dated|entered)\b")


def find_titles(text: str, folded: str) -> list[Proposal]:
    """Capitalised phrases near the start that end in a word such as "Agreement"."""
    phrases = list(_phrases(text[:_OPENING], folded[:_OPENING]))
    called = tuple(squeeze(text[start:end]) for start, end in phrases if before(folded, start, 5) == "this ")
    proposals = []
    for place, (start, end) in enumerate(phrases):
        title, lead = one_line(text[start:end]), before(folded, start, 12)
        line = before(text, start, 200).rpartition("\n")[2]
        opens = not line.strip() or lead.endswith(("re: ", "subject: ")) or not _IN_PROSE.search(line)
        closes = text[end : end + 3].strip(" .:")[:1] in ("", "\n")
        one_word = " " not in title
        if lead.endswith("this "):
            score = 0.75 if _DEFINED.match(folded, end) else 0.5
        elif opens and (closes or title.isupper() or _OPENS_THE_TEXT.match(folded, end)):
            score = 0.7 + 0.1 * (closes and not line.strip())
            score += 0.18 * (not one_word and squeeze(title).startswith(called))
        else:
            score = 0.62 if start < 500 and opens else 0.2
        if title.lower().split()[-1] in _WEAK_KINDS and not (closes and start < 400):
            score *= 0.8
        if folded.startswith((" no", " number", " ref"), end) and title.lower().endswith("contract"):
            score *= 0.6  # A reference, as in "Orvane Contract No. 7".
        if title.lower().startswith("schedule") and place:
            score *= 0.85  # More often a part of the contract than the whole.
        if one_word:
            score *= (
                0.95 if title.lower() in ("lease", "sublease", "amendment", "addendum") else 0.72 if closes else 0.5
            )
        proposals.append(Proposal(start, end, title, score * (1 - 0.012 * min(place, 20)) * (1 - start / 80_000)))
    return proposals + list(_whole_lines(text, folded))


def _whole_lines(text: str, folded: str) -> Iterator[Proposal]:
    """A short line near the top that names a kind of contract, such as "Contract of employment"."""
    for line in _HEADING_LINE.finditer(text, 0, 400):
        start, end = line.span(1)
        in_lower_case = any(word.islower() and word not in _LINKS for word in line[1].split())
        if _KIND.search(folded, start, end) and not _NOT_A_HEADING.search(folded, start, end):
            # In capitals the line may also hold a party's name, so the phrase within it has the better claim.
            yield Proposal(start, end, line[1], (0.85 if in_lower_case else 0.81 if start < 3 else 0.6) - start / 2000)


def _phrases(text: str, folded: str) -> Iterator[tuple[int, int]]:
    reached = count = 0
    for kind in _KIND.finditer(folded):
        if kind.start() >= reached and text[kind.start()].isupper() and not folded.startswith(("-", "'"), kind.end()):
            start, reached = _phrase_start(text, folded, reached, kind.start()), _phrase_end(text, folded, kind)
            yield start, reached
            if (count := count + 1) == 25:
                return


def _is_title_word(word: str, key: str) -> bool:
    if key in _STOPS or key.rstrip(".:") in CLOSING_FORMS or key.endswith((".", ":", ";")):
        return False
    return word[0].isupper() or (word[0].isalpha() and not word.islower()) or key.startswith("e-")


def _phrase_start(text: str, folded: str, floor: int, kind: int) -> int:
    start = reached = kind
    after_link = False
    for word in reversed(list(_WORD.finditer(text, max(floor, kind - 160), kind))):
        key = folded[word.start() : word.end()]
        is_link = key in _LINKS or key == ","
        # A title runs over a line break only where one of the lines is plainly unfinished.
        if "\n" in text[word.end() : reached] and not (
            (is_link and key != ",") or after_link or _wraps(text, word.start(), start, kind)
        ):
            break
        if (
            key == "the"
            or (key in ("-", "no") and text[word.start() - 1] == " ")
            or not (is_link or _is_title_word(word[0], key))
        ):
            break
        if not is_link:
            # "Execution Copy SUPPLY AGREEMENT", "EXHIBIT B Supply Agreement"
            if len(key) == 1 or (start < kind and text[start:kind].isupper() != word[0].isupper() and len(key) > 5):
                break
            start = word.start()
        reached, after_link = word.start(), is_link
    return start


def _wraps(text: str, word: int, start: int, kind: int) -> bool:
    if _NUMBERED_LINE.search(text, max(0, word - 60), word) or "REPUBLIC OF" in before(text, word, 20):
        return False
    return start == kind and text[word:kind].isupper() and text[kind : kind + 2].isupper()


def _phrase_end(text: str, folded: str, kind: re.Match[str]) -> int:
    """Take in the rest of "Lease Agreement", "Contract of Lease" and "Amendment No. 2 to Supply Agreement"."""
    end = kind.end()
    number = _NUMBERED.match(folded, end)
    if number and (kind[0] not in ("agreement", "contract") or folded.endswith("al ", 0, kind.start())):
        end = number.end()
    goes_on = _GOES_ON.match(folded, end)
    reached = goes_on.end() if goes_on else end
    if not goes_on and kind[0] == "agreement":
        return end
    alone = not before(text, kind.start(), 2).strip() or text[kind.start() - 1] == "\n"
    names_its_subject = bool(goes_on) and (" of " in folded[end:reached] or alone)
    for word in _WORD.finditer(text, reached, reached + 140):
        key = folded[word.start() : word.end()].rstrip(".:")
        if (
            "\n" in text[reached : word.start()]
            or key == "-"
            or not (key in _LINKS or key == "," or _is_title_word(word[0], key))
        ):
            break
        reached = word.start() + len(key)
        if key in _KINDS or (names_its_subject and key not in _LINKS and key != ","):
            end = reached
        if key == "agreement" or reached < word.end():
            break
    number = _NUMBERED.match(folded, end) if folded.endswith(("work", "order", "form"), 0, end) else None
    return number.end() if number else end


def type_of(title: str) -> str | None:
    """The type of contract that a title names, if it names one."""
    folded = one_line(title).lower()
    return next((name for name, pattern in _TYPES.items() if pattern.search(folded)), None)


_MASTER = re.compile(
    r"(?:(?:[A-Z][\w&'’-]*|and|of)[ \n]){0,8}?(?:Agreement|AGREEMENT|Contract|CONTRACT|Lease|LEASE|Deed|MSA)\b"
    r"(?: (?:Agreement|AGREEMENT|Deed|of [A-Z]\w+))?"
)
_REFERS_TO = re.compile(
    r"\b(?:that certain|an?|the|their|your|our|existing|original|to|agreement:|amends|supplements"
    r"|under)(?: fully executed)? \"?(?=\w)"
)
_ITS_DATE = re.compile(r"\b(?:dated|effective|made|entered|executed|signed|date|as of|of|on)\b[^.;]{0,30}$")
_DATE_COMES_FIRST = re.compile(r"[^.;]{0,160}\b(?:entered into|executed|signed|made) (?:an?|the|that certain) $")


def find_master(text: str, folded: str, title: str) -> tuple[Proposal, WrittenDate | None] | None:
    """The first other agreement that the opening refers to, for choice one with a date."""
    undated = None
    for reference in _REFERS_TO.finditer(folded, 0, _OPENING):
        named = _MASTER.match(text, reference.end())
        if not named or folded.startswith(("the ", "this ", "and ", "of "), named.start()):
            continue
        name = one_line(named[0])
        if squeeze(name) == squeeze(title) or type_of(name) == "amendment":
            continue
        date = _date_of(folded, *named.span())
        if date:
            return Proposal(*named.span(), name, 0.9), date
        if " " in name:
            undated = undated or (Proposal(*named.span(), name, 0.6), None)
    return undated


def _date_of(folded: str, start: int, end: int) -> WrittenDate | None:
    for date in find_dates(folded[end : end + 320])[:1]:
        gap = folded[end : end + date.start]
        if _ITS_DATE.search(gap) and not re.search(r"\bthis (?!\d)|\b(?:is|shall|whereas|amendment)\b", gap):
            return date._replace(start=end + date.start, end=end + date.end)
    floor = max(0, start - 200)
    for date in find_dates(folded[floor:start])[-1:]:
        if _DATE_COMES_FIRST.fullmatch(folded, floor + date.end, start):
            return date._replace(start=floor + date.start, end=floor + date.end)
    return None
