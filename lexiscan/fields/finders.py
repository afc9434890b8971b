"""The finders that propose mentions by their form alone, whatever part they play in the contract."""

import re
from collections.abc import Callable, Iterable, Iterator

from lexiscan.fields.contract import OPENING, ContractText
from lexiscan.fields.schema import Field, FieldType
from lexiscan.fields.values import find_numbers
from lexiscan.fields.words import own_words
from lexiscan.rules.name_runs import find_name_runs
from lexiscan.values.dates import find_dates
from lexiscan.values.durations import find_durations
from lexiscan.values.money import find_amounts
from lexiscan.values.places import find_places

Stretches = Iterable[tuple[int, int]]

IMPLIED_PERIOD = re.compile(
    r"\b(?:(year|month|week)[ -]to[ -]\1|(?:an?|another|additional|further|successive|each|next|following)"
    r" (?:calendar |full |clear )?(year|month|week)s?|(annual|year|month|week|quarter)ly|(annual))\b"
)
"""A length of time with no number, as in "from year to year" or "a month's notice"."""
_AFTER_A_LABEL = re.compile(r": +([^\n:]{1,200}?)[ .,;]*(?=\n|$)")
_QUOTED = re.compile(r"[“\"]([^“”\"\n]{2,120}?)[,.]?[”\"]")
_LONGEST_LINE = 120
_ABOUT_LAW = re.compile(r"law|court|jurisdiction|arbitra")


def _likely_sentences(contract: ContractText, field: Field) -> Iterator[tuple[int, int]]:
    """The opening, the close and the sentences that use the field's name: the rest holds too many capitals to rank."""
    words, close = own_words(field).name, len(contract.text) - OPENING
    for start, end in contract.document.sentences:
        if start < OPENING or end > close or any(word in contract.folded[start:end] for word in words):
            yield start, end


def _names(contract: ContractText, field: Field) -> Stretches:
    for start, end in _likely_sentences(contract, field):
        for run in find_name_runs(contract.text[start:end]):
            if run.words > 1 or start < OPENING:
                yield start + run.start, start + run.end


def _places(contract: ContractText, field: Field) -> Stretches:
    about_law = (sentence for sentence in contract.document.sentences if _ABOUT_LAW.search(contract.folded, *sentence))
    for sentence in sorted({*about_law, *_likely_sentences(contract, field)}):
        yield from (place[:2] for place in find_places(contract.text, contract.folded, *sentence))


def _lines(contract: ContractText, field: Field) -> Stretches:
    return ((start, end) for start, end in _likely_sentences(contract, field) if end - start <= _LONGEST_LINE)


def _numbers(contract: ContractText, percent: bool) -> Stretches:
    return (number[:2] for number in find_numbers(contract.folded) if number.percent == percent)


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
    "labelled": lambda contract, _: (match.span(1) for match in _AFTER_A_LABEL.finditer(contract.text)),
    "quoted": lambda contract, _: (match.span(1) for match in _QUOTED.finditer(contract.text)),
    "lines": _lines,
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
        "names",
        "quoted",
    ),
    "choice": (),
}
"""The most precise come first. Teaching keeps a later one only if it finds right values that the earlier ones miss."""
