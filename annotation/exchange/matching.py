"""Finds the sentences that a project already has for imported texts, whatever the spaces between their words."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from django.db.models import F, Min

from annotation.documents.reading import fingerprint_of
from annotation.exchange.formats.texts import Given, LabelledText
from annotation.labelling.gold.origins import BY_PEOPLE
from annotation.models import DocumentState, DocumentText, Project, Sentence, Split
from lexiscan.reading.sentences import LONGEST_SENTENCE

LONGEST_GIVEN_SENTENCE = 10_000
CHUNK = 5000


@dataclass
class ImportEntry:
    """A text of the file, with every answer that it got there."""

    source: LabelledText
    answers: dict[str, Given] = field(default_factory=dict)
    sentences: list[Sentence] = field(default_factory=list)
    start: int = 0
    """Where the text starts in its document."""

    @property
    def is_sentence(self) -> bool:
        """A short text stays whole, with all its spaces."""
        given = self.source.tokenized or self.source.start is not None
        return len(self.source.text) <= (LONGEST_GIVEN_SENTENCE if given else LONGEST_SENTENCE)


def entries_match(project: Project, entries: Sequence[ImportEntry], kind: str) -> list[ImportEntry]:
    """Give each entry the sentences that the project already has for it. The same file always finds the same ones.

    Returns the entries to import. A loose text that repeats a test sentence is left out, or models would learn it.
    """
    on_test_side = _match_sentences(project, [entry for entry in entries if entry.is_sentence], kind)
    repeats: Counter[str] = Counter()
    for entry in entries:
        if not entry.is_sentence:
            text = entry.source.text
            same = DocumentText.objects.filter(current_of__project=project, length=len(text), content=text)
            for pk in same.order_by("pk").values_list("pk", flat=True)[repeats[text] : repeats[text] + 1]:
                entry.sentences = list(Sentence.objects.filter(text=pk).order_by("index"))
            repeats[text] += 1
    return [
        entry
        for entry in entries
        if entry.sentences or entry.source.start is not None or _letters(entry.source.text) not in on_test_side
    ]


def _letters(text: str) -> str:
    return "".join(text.split())


def _same_letters(project: Project, entries: list[ImportEntry]) -> Iterator[Sentence]:
    current = project.sentences.filter(text__document__text=F("text")).defer("hints").order_by()
    if any(entry.source.tokenized for entry in entries):
        # A tokenizer may have cut a word in two, which changes the fingerprint.
        wanted = {_letters(entry.source.text) for entry in entries}
        rows = current.values_list("pk", "content").iterator(CHUNK)
        lookup, keys = "pk__in", [pk for pk, content in rows if _letters(content) in wanted]
    else:
        lookup, keys = "fingerprint__in", sorted({fingerprint_of(entry.source.text) for entry in entries})
    for first in range(0, len(keys), CHUNK):
        yield from current.filter(**{lookup: keys[first : first + CHUNK]})


def _match_sentences(project: Project, entries: list[ImportEntry], kind: str) -> set[str]:
    """A text that names its document stays within it. Repeats of a text take its repeats in the project in turn.

    Returns the letters of the test sentences that were found.
    """
    found = list(_same_letters(project, entries))
    if not found:
        return set()
    answers = project.annotations.filter(kind=kind, origin__in=BY_PEOPLE).order_by()
    first_answer = dict(answers.values_list("sentence").annotate(Min("pk")))
    documents = {pk: rest for pk, *rest in project.documents.values_list("text", "name", "state")}
    free: dict[tuple[object, ...], deque[Sentence]] = defaultdict(deque)
    # Those with an answer come first, since an export was made from them.
    for sentence in sorted(found, key=lambda one: (one.pk not in first_answer, first_answer.get(one.pk, one.pk))):
        name, state = documents.get(sentence.text_id, ("", ""))
        letters = _letters(sentence.content)
        keys: list[tuple[object, ...]] = [("text", sentence.content), ("anywhere", letters), ("in", letters, name)]
        if state != DocumentState.IMPORTED:
            keys.append(("at", letters, name, sentence.start))
        for key in keys:
            free[key].append(sentence)
    taken = set()
    for exact in (True, False):
        for entry in entries:
            candidates = None if entry.sentences else free.get(_place(entry.source, exact=exact))
            while candidates and not entry.sentences:
                if (sentence := candidates.popleft()).pk not in taken:
                    taken.add(sentence.pk)
                    _move_onto(entry, sentence)
    return {_letters(sentence.content) for sentence in found if sentence.split == Split.TEST}


def _place(text: LabelledText, *, exact: bool) -> tuple[object, ...]:
    letters = _letters(text.text)
    if text.start is None:
        return ("text", text.text) if exact and not text.tokenized else ("anywhere", letters)
    return ("at", letters, text.document, text.start) if exact else ("in", letters, text.document)


def _move_onto(entry: ImportEntry, sentence: Sentence) -> None:
    entry.sentences, entry.start = [sentence], sentence.start
    if sentence.content == entry.source.text:
        return
    letters_before = list(accumulate((not letter.isspace() for letter in entry.source.text), initial=0))
    places = [place for place, letter in enumerate(sentence.content) if not letter.isspace()]
    for name, answer in entry.answers.items():
        spans = [
            span._replace(start=places[letters_before[span.start]], end=places[letters_before[span.end] - 1] + 1)
            for span in answer.spans
        ]
        entry.answers[name] = answer._replace(spans=spans)
