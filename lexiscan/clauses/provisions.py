"""What a clause says, on the topics where a lawyer always asks: what an assignment needs, and how high a cap is."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from lexiscan.fields.schema import Field
from lexiscan.fields.values import normalise
from lexiscan.values.money import WrittenAmount, find_amounts
from lexiscan.values.text import fold, one_line

CONSENT, NOTICE, TERMINATION = "Needs consent", "Needs notice", "Right to terminate"
BARRED, FREE, EXCEPTIONS = "Not allowed", "Allowed without consent", "With exceptions"
EXCLUSION = "Excludes some losses"
CONSEQUENCE = Field("CONSEQUENCE", "choice", choices=(CONSENT, NOTICE, TERMINATION, BARRED, FREE, EXCEPTIONS))
CAP = Field("CAP", "text", single=True)
FIELDS = {"Anti-Assignment": CONSEQUENCE, "Change Of Control": CONSEQUENCE, "Cap On Liability": CAP}
"""By topic."""
SEPARATOR = "; "
LONGEST = 200
LONGEST_READ = 4000

_TRANSFER = r"(?:assign|transfer|novat|subl|sub-l|subcontract|sub-contract|delegat|merg|consolidat|sell|sold|change)"
_PERMISSION = (
    r"(?:consent|approv(?:al|e|ed|es)|permission|authori[sz]ation|(?:written|prior) agreement|agrees? in writing)"
)
_PROHIBITION = re.compile(
    rf"\b(?:(?:shall|will|may|must|can|agrees?) ?not|neither|nor|none|no \w+(?: \w+)?)\b.{{0,250}}?\b{_TRANSFER}"
    r"|\b(?:not|non-?) ?(?:be )?(?:assignable|transferable)|\bvoid\b"
)
_ASKS = re.compile(
    rf"(?:obtain\w*|subject to|(?<!not )(?<!nor )requir\w+|only (?:with|upon|after|if)|except (?:with|upon|by)"
    rf"|unless|only be done|\bwith)\b(?:(?!without)[^;.]){{0,60}}?{_PERMISSION}"
    rf"|{_PERMISSION}[^;.]{{0,80}}?(?:(?<!not )(?:be|is) required|unreasonably (?:be )?withh)"
)
_WITHOUT = re.compile(rf"\b(?:without|absent)\b[^;.]{{0,70}}?{_PERMISSION}")
_MAY = re.compile(rf"\b(?:may|right to|free to|entitled to)(?! not),? .{{0,80}}?{_TRANSFER}")
_TELLS = re.compile(r"\bnoti(?:fy|fies|fied|ce|fication)\b|\binforms?\b")
_MUST_TELL = re.compile(
    r"\b(?:shall|will|must|agrees? to) (?:\w+ ){0,3}?"
    r"(?:notify|inform|(?:give|provide|deliver|send)[^;.]{0,60}?noti[cf])"
)
_ENDS = re.compile(
    r"\b(?:may|right|entitled|permitted|option|elect|allow(?:s|ing)|discretion|grounds?|cause for)\b"
    r".{0,120}?\b(?:terminat|cancel)|terminable"
    r"|\b(?:shall|will) (?:\w+ ){0,3}?terminate|terminates? (?:automatically|immediately)"
)
_PROVISO = re.compile(r"[;,] (?:provided|except that|but|however|save that)\b")
_EXCEPTION = re.compile(r"\b(?:except|other than|save|unless)\b")
_CARVE_OUT = re.compile(
    r"\b(?:except|other than|save|provided|however|but)\b.{0,300}?"
    r"\b(?:may assign|affiliat|subsidiar|successor|merg|substantially all)"
)
_NEGATION = re.compile(r"\b(?:not|no|none|neither|nor|never|cannot|only)\b")
_LIMIT = re.compile(
    r"\b(?:exceed(?:s|ing)?|(?<!not )limited(?:,? (?:in|under) [^.;]{0,60}?)? to(?!,? and)"
    r"|in excess(?: in the aggregate)? of"
    r"|capped at|(?:greater|more) than|maximum(?: [\w-]+){0,3} of|up to(?= the (?:greater|lesser))"
    r"|liability [^.;]{0,150}?(?:shall|will) be(?: equal to|(?= [\[$£€₹])))\b[,:]? ?"
)
_MEASURE = re.compile(
    r"\b(?:fees?|amounts?|price|charges|paid|payable|payments?|sums?|costs?|value|revenues?|direct damages)\b|\*"
)
_FORMULA = re.compile(r"\b(?:greater|lesser|higher|lower|plus|minus|less|times|twice|double|half|multiplied)\b|%")
_TIME_LIMIT = re.compile(r"(?:\S+ ){1,3}?(?:days?|months?|years?)? ?(?:after|following|from the date)\b")
_LOSSES = re.compile(r"\b(?:consequential|indirect|punitive|incidental|exemplary|lost profits?|loss of profits?)\b")


@lru_cache(maxsize=2000)
def what_it_says(topic: str, text: str) -> str | None:
    """Sum a passage up in a few words, or return None if the topic has no such question or the words do not tell."""
    text = one_line(text[:LONGEST_READ])
    if FIELDS.get(topic) is CAP:
        return _cap(text)
    return SEPARATOR.join(_consequences(text.lower())) or None if topic in FIELDS else None


def summary_of(topic: str, answers: list[str]) -> str:
    """Sum up what a contract's passages on a topic say, given best first. A cap's amount goes before an exclusion."""
    if FIELDS.get(topic) is CAP:
        return min(filter(None, answers), key=lambda answer: answer == EXCLUSION, default="")
    parts = {part for answer in answers for part in answer.split(SEPARATOR)}
    if parts & {CONSENT, BARRED} and FREE in parts:
        parts = parts - {FREE} | {EXCEPTIONS}
    if len(parts - {""}) > 1:
        parts.discard(BARRED)
    return SEPARATOR.join(choice for choice in CONSEQUENCE.choices if choice in parts)


def checked_answer(topic: str, typed: list[str]) -> str:
    """Read a reviewer's own account of a passage. The ValueError for a wrong one has a message for them."""
    if topic not in FIELDS:
        raise ValueError("This topic has no question to answer.")
    parts = [part for part in typed if part.strip()]
    answer = SEPARATOR.join(dict.fromkeys(normalise(FIELDS[topic], part).value for part in parts))
    amounts = find_amounts(answer, fold(answer))
    if FIELDS[topic] is CAP and [(one.start, one.end) for one in amounts] == [(0, len(answer))]:
        return _written(amounts[0])
    if len(answer) > LONGEST:
        raise ValueError(f"Say it in at most {LONGEST} characters.")
    return answer


def _consequences(text: str) -> list[str]:
    rule = _PROVISO.split(text)[0]
    forbids = bool(_PROHIBITION.search(rule))
    ends = bool(_ENDS.search(text))
    may = _MAY.search(rule)
    allows = bool(may and not forbids and not _NEGATION.search(rule, 0, may.end()))
    consent = bool(_ASKS.search(text) or (_WITHOUT.search(text) and not allows))
    # The notice by which a party terminates is no duty to tell of the change.
    notice = bool(_MUST_TELL.search(text) or (_TELLS.search(text) and not ends and (forbids or allows)))
    said = {
        CONSENT: consent,
        NOTICE: notice,
        TERMINATION: ends,
        BARRED: forbids and not (consent or notice or ends or _EXCEPTION.search(text) or "void" in text),
        FREE: allows and not consent and bool(_WITHOUT.search(rule)),
        EXCEPTIONS: forbids and bool(_CARVE_OUT.search(text)),
    }
    return [choice for choice, holds in said.items() if holds]


def _cap(text: str) -> str | None:
    """The cap's amount or, where it is a formula, the words of that."""
    for limit in _LIMIT.finditer(text.lower()):
        measure = _measure_at(text, limit.end())
        telling = _MEASURE.search(measure.lower(), 0, 80) or find_amounts(measure, fold(measure))
        if telling and not _TIME_LIMIT.match(measure.lower()):
            return _as_cap(measure)
    return EXCLUSION if _LOSSES.search(text.lower()) else None


def possible_caps(text: str, cues: Iterable[str]) -> Iterator[tuple[int, str]]:
    """List where a cap may start and what it would be: each amount, and what follows a limit or one of these cues."""
    lowered = text.lower()
    starts = {found.end() for cue in (_LIMIT.pattern, *map(re.escape, cues)) for found in re.finditer(cue, lowered)}
    for start in sorted(starts):
        if measure := _measure_at(text, start):
            yield start, _as_cap(measure)
    yield from ((amount.start, _written(amount)) for amount in find_amounts(text, fold(text)))


def _measure_at(text: str, start: int) -> str:
    return re.split(
        r"\.(?: |$)|;(?! (?:or |and )?\(\w+\))|,? provided\b(?! (?:here)?under| by| to)",
        text[start:],
        flags=re.IGNORECASE,
    )[0].strip()


def _as_cap(measure: str) -> str:
    if re.match(r"[\W_]*\*[\W_]*(?:$|\()", measure):
        return "A redacted amount"
    amounts = find_amounts(measure, fold(measure))
    formula = _FORMULA.search(measure.lower())
    if amounts and not formula and amounts[0].start < 40:
        return _written(amounts[0])
    words = measure.capitalize() if measure.isupper() else measure[0].upper() + measure[1:]
    return words if len(words) <= LONGEST else words[: LONGEST - 2].rpartition(" ")[0] + " …"


def _written(amount: WrittenAmount) -> str:
    return f"{amount.currency or ''} {amount.value:,.2f}".removesuffix(".00").strip()
