"""The finders that propose mentions by their form alone, whatever part they play in the contract."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, takewhile

from lexiscan.fields.contract import OPENING, ContractText
from lexiscan.fields.schema import Field, FieldType
from lexiscan.fields.values import find_numbers
from lexiscan.fields.words import own_words
from lexiscan.rules.context import RENEWAL
from lexiscan.rules.name_runs import find_name_runs
from lexiscan.values.dates import find_dates
from lexiscan.values.durations import find_durations
from lexiscan.values.money import find_amounts
from lexiscan.values.names import party_name
from lexiscan.values.places import find_places
from lexiscan.values.text import holds_any

Stretches = Iterable[tuple[int, int]]

IMPLIED_PERIOD = re.compile(
    r"\b(?:(year|month|week)[ -]to[ -]\1|(?:an?|another|additional|further|successive|each|next|following)"
    r" (?:calendar |full |clear )?(year|month|week)s?|(annual|year|month|week|quarter)ly|(annual))\b"
)
"""A length of time with no number, as in "from year to year" or "a month's notice"."""
_AFTER_A_LABEL = re.compile(r": +([^\n:]{1,200}?)[ .,;]*(?=\n|$)")
_QUOTED = re.compile(r"[“\"]([^“”\"\n]{2,120}?)[,.]?[”\"]")
_WORD = r"(?:[A-Z]{1,4}\.(?:[A-Z]\.)*(?= \w)|(?:No|St|Rd|Apt|Ste|Sr|Jr)\.|[A-ZÀ-Þ\d#](?:[\w’'/&-]|\.(?=\w))*)"
_CAPITALISED = re.compile(rf"(?<![\w$£€.-])(?!(?:The|This|An?|As|In|If|You)\b){_WORD}(?:(?<!['’]s) {_WORD})*")
_JOINS_WORDS = re.compile(r",?\s(?:(?:of|and|&|with|in|for|at|on|[-–])\s(?:the )?)?")
_LEADS_TO_A_PHRASE = re.compile(r"(?:\b(?:as|for|of|at|is|be|by|in)|:) (?:(?:an?|the) )?(?=\w)")
_ENDS_A_PHRASE = re.compile(
    r"[,;:()]|\.(?!\w)| (?:and|or|only|at|in|on|for|from|with|to|under|which|that|shall|will)\b|$"
)
_LONGEST_PHRASE = 80
_MOST_PARTS = 8
_MOST_PHRASES = 250
_LONGEST_LINE = 120
_ABOUT_LAW = re.compile(r"law|court|jurisdiction|arbitra")
_CHOOSES_A_LAW = re.compile(
    r"(?!.*language).*?(?:govern(?!ment)|construe|interpret|\bappl(?:y|ies)\b|court|jurisdiction|arbitra)"
)
_ABOUT_THE_TERM = re.compile(r"term\b|terminat|expir|effect|force|commenc|period|until|valid|duration|continu")
_HINTS = {"date": ("19", "20", "/"), "duration": ("year", "month", "anniversary")}
_SURE_HIT = 0.75
_PREAMBLE = 1500
_MOST_MISSED = 12


def _likely_sentences(contract: ContractText, field: Field) -> Iterator[tuple[int, int]]:
    """The opening, the close and the sentences that use the field's name: the rest holds too many capitals to rank."""
    words, close = own_words(field).name, len(contract.text) - OPENING
    for start, end in contract.document.sentences:
        if start < OPENING or end > close or any(word in contract.folded[start:end] for word in words):
            yield start, end


def _names(contract: ContractText, field: Field) -> Stretches:
    for start, end in _likely_sentences(contract, field):
        for run in find_name_runs(contract.text[start:end]):
            is_a_kind = contract.folded.endswith((" a ", " an "), 0, start + run.start)  # "a Delaware Corporation"
            if (run.words > 1 or start < OPENING) and not is_a_kind:
                yield start + run.start, start + run.end


def _phrases(contract: ContractText, field: Field) -> Iterator[tuple[int, int]]:
    """Capitalised words and figures, alone and joined, as in a job title, an address or a statute's name."""
    for sentence in _sentences_of(contract, field):
        joined: list[re.Match[str]] = []
        for part in _CAPITALISED.finditer(contract.text, *sentence):
            goes_on = joined and _JOINS_WORDS.fullmatch(contract.text, joined[-1].end(), part.start())
            joined = [*joined[1 - _MOST_PARTS :], part] if goes_on else [part]
            yield from ((first.start(), part.end()) for first in joined)


def _plain_phrases(contract: ContractText, field: Field) -> Iterator[tuple[int, int]]:
    """What follows a preposition in any letter case, as in "used only as a hair salon"."""
    for start, end in _sentences_of(contract, field):
        for lead in _LEADS_TO_A_PHRASE.finditer(contract.folded, start, end):
            stops = islice(_ENDS_A_PHRASE.finditer(contract.folded, lead.end(), end), 2)
            yield from ((lead.end(), stop.start()) for stop in stops if stop.start() - lead.end() <= _LONGEST_PHRASE)


def _sentences_of(contract: ContractText, field: Field) -> Stretches:
    """The opening and the sentences that share a word with the field, those that share most first."""
    words = own_words(field).both
    shared = {one: sum(word in contract.folded[slice(*one)] for word in words) for one in contract.document.sentences}
    scores = {one: count + (one[0] < OPENING) for one, count in shared.items()}
    return sorted(filter(scores.get, scores), key=lambda one: -scores[one])


def _sentences_with(contract: ContractText, wording: re.Pattern[str]) -> Stretches:
    return (sentence for sentence in contract.document.sentences if wording.search(contract.folded, *sentence))


def _places_in(contract: ContractText, sentences: Stretches) -> Stretches:
    return (place[:2] for sentence in sentences for place in find_places(contract.text, contract.folded, *sentence))


def _places(contract: ContractText, field: Field) -> Stretches:
    return _places_in(contract, sorted({*_sentences_with(contract, _ABOUT_LAW), *_likely_sentences(contract, field)}))


def _lines(contract: ContractText, field: Field) -> Stretches:
    return ((start, end) for start, end in _likely_sentences(contract, field) if end - start <= _LONGEST_LINE)


def _numbers(contract: ContractText, percent: bool) -> Stretches:
    return (number[:2] for number in find_numbers(contract.folded) if number.percent == percent)


def _missed(contract: ContractText, field: Field) -> Stretches:
    """What a built-in field's patterns may have missed. Looking is slow, so it is done only where they are unsure."""
    sure = [hit for hit in contract.hits_by_label[field.name] if hit.confidence >= _SURE_HIT]
    if len({party_name(contract.words(hit)).core for hit in sure}) > 1 if field.type == "name" else sure:
        return ()
    if field.type == "name":
        return takewhile(lambda stretch: stretch[0] < _PREAMBLE, _names(contract, field))
    if field.type == "place":
        sentences = _sentences_with(contract, _ABOUT_LAW)
        return _places_in(contract, (one for one in sentences if _CHOOSES_A_LAW.match(contract.folded, *one)))
    find = find_dates if field.type == "date" else find_durations
    close = len(contract.text) - _PREAMBLE
    found = (
        (start + written.start, start + written.end)
        for start, end in contract.document.sentences
        if holds_any(sentence := contract.folded[start:end], _HINTS[field.type])
        and (start < OPENING or end > close or _ABOUT_THE_TERM.search(sentence))
        for written in find(sentence)
        if not RENEWAL.search(sentence, max(0, written.start - 70), written.start)
    )
    return islice(found, _MOST_MISSED)


FINDERS: dict[str, Callable[[ContractText, Field], Stretches]] = {
    "dates": lambda contract, _: (written[:2] for written in find_dates(contract.folded)),
    "durations": lambda contract, _: (written[:2] for written in find_durations(contract.folded)),
    "periods": lambda contract, _: (match.span() for match in IMPLIED_PERIOD.finditer(contract.folded)),
    "amounts": lambda contract, _: (written[:2] for written in find_amounts(contract.text, contract.folded)),
    "percentages": lambda contract, _: _numbers(contract, percent=True),
    "numbers": lambda contract, _: _numbers(contract, percent=False),
    "parties": lambda contract, _: (hit[:2] for hit in contract.hits_by_label["PARTY"]),
    "places": _places,
    "names": _names,
    "phrases": lambda contract, field: islice(_phrases(contract, field), _MOST_PHRASES),
    "plain phrases": lambda contract, field: islice(_plain_phrases(contract, field), _MOST_PHRASES),
    "labelled": lambda contract, _: (match.span(1) for match in _AFTER_A_LABEL.finditer(contract.text)),
    "quoted": lambda contract, _: (match.span(1) for match in _QUOTED.finditer(contract.text)),
    "lines": _lines,
    "missed": _missed,
}
FINDERS_OF: dict[FieldType, tuple[str, ...]] = {
    "date": ("dates",),
    "duration": ("durations", "periods"),
    "money": ("amounts", "numbers"),
    "number": ("numbers",),
    "percent": ("percentages",),
    "name": ("parties", "places", "names"),
    "place": ("places",),
    "text": (
        "durations",
        "dates",
        "amounts",
        "percentages",
        "places",
        "parties",
        "labelled",
        "lines",
        "phrases",
        "names",
        "quoted",
        "plain phrases",
    ),
    "choice": (),
}
"""The most precise come first. Teaching keeps a later one only if it finds right values that the earlier ones miss."""
