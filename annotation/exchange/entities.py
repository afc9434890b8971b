"""Answers about entities, as they are imported."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

from annotation.errors import RefusedError
from annotation.exchange.formats.texts import Given
from annotation.exchange.matching import ImportEntry
from annotation.exchange.report import ImportReport
from annotation.labelling.gold.origins import BY_PEOPLE
from annotation.labelling.labels import label_name
from annotation.labelling.results import ResultError, apart
from annotation.models import Annotation, Kind, LabelSet, Origin, Outcome, Project
from models.text.spans import Span


def labels_settle(
    project: Project, entries: Sequence[ImportEntry], renames: Mapping[str, str], report: ImportReport, *, add: bool
) -> None:
    """Put the project's names on the spans, and say what each answer looked for."""
    known = project.label_names()
    aliases = {label_name(label.title): label.name for label in project.entity_labels()} | {n: n for n in known}

    @cache
    def ours(label: str) -> str:
        name = renames.get(label_name(label), label_name(label))
        return aliases.get(name, name)

    first_use: dict[str, str] = {}
    for entry in entries:
        for name, answer in entry.answers.items():
            spans = sorted({span._replace(label=ours(span.label)) for span in answer.spans if ours(span.label)})
            entry.answers[name] = answer._replace(spans=spans)
            for span in spans:
                first_use.setdefault(span.label, entry.source.line)
    report.new_labels = [label for label in first_use if label not in known]
    # Once people label, a new label changes their screens, and a misspelt one would do so unasked.
    if report.new_labels and not add and project.annotations.filter(kind=Kind.ENTITY, origin=Origin.PERSON).exists():
        label = report.new_labels[0]
        raise RefusedError(
            f"{first_use[label]}: the project has no label {label}. Have the import add new labels, "
            f"or rename it, as in {label}={known[0]}."
        )
    # A file that never uses a label says nothing about it.
    in_file, possible = frozenset(first_use or known), {*first_use, *known}
    for entry in entries:
        for name, answer in entry.answers.items():
            stated = answer.looked_for is not None
            labels = possible & {*map(ours, answer.looked_for or ()), *(span.label for span in answer.spans)}
            entry.answers[name] = answer._replace(looked_for=frozenset(labels) if stated else in_file)


def sentence_answers(
    project: Project, entry: ImportEntry, name: str, given: Given, label_set: Callable[[frozenset[str]], LabelSet]
) -> Iterator[Annotation]:
    """One for each of the text's sentences."""
    starts = [sentence.start for sentence in entry.sentences]
    marks: list[list[Span]] = [[] for _ in starts]
    for span in (span.shifted(entry.start) for span in given.spans):
        for number in range(max(0, bisect_right(starts, span.start) - 1), max(1, bisect_right(starts, span.end - 1))):
            marks[number].append(span)
    for sentence, spans in zip(entry.sentences, marks, strict=True):
        answer = Annotation(
            project=project,
            sentence=sentence,
            origin=Origin.WEAK if given.weak else Origin.IMPORTED,
            annotator="" if given.weak else name,
            independent=given.independent,
            prefilled=given.prefilled,
            seconds=given.seconds and given.seconds / len(starts),
            label_set=label_set(frozenset(given.looked_for or ())),
            spans=[list(span[:3]) for span in spans],
        )
        try:
            if any(span.start < sentence.start or span.end > sentence.start + len(sentence.content) for span in spans):
                raise ResultError("A mark runs over the end of a sentence.")
            apart(spans)
        except ResultError as error:
            answer.outcome, answer.problem, answer.raw, answer.spans = Outcome.SET_ASIDE, str(error), answer.spans, []
        yield answer


def entity_news(
    project: Project, answers: Sequence[tuple[ImportEntry, Annotation]], report: ImportReport
) -> tuple[list[Annotation], list[int]]:
    """Returns the answers that say something new, and the ids of those that they replace.

    An answer replaces the one that an earlier import gave under the same name. One that names nobody and repeats what
    people said here, as the project's own export does, is no news.
    """
    known = [answer.sentence for _, answer in answers if answer.sentence.pk]
    current = Annotation.objects.filter(sentence__in=[one.pk for one in known], current=True, kind=Kind.ENTITY)
    standing: dict[int | None, list[Annotation]] = defaultdict(list)
    for earlier in current.order_by():
        standing[earlier.sentence_id].append(earlier)
    labels = project.label_names()
    news: list[Annotation] = []
    replaced: list[int] = []
    for entry, answer in answers:
        others = standing.get(answer.sentence.pk, [])
        before = next((one for one in others if _same_source(one, answer)), None)
        if before and _content(before) == _content(answer):
            continue
        by_people = [one for one in others if one.origin in BY_PEOPLE and one.outcome == Outcome.LABELLED]
        decided = [one for one in by_people if one.origin == Origin.ADJUDICATED]
        agrees = any([span for span in one.spans if span[2] in labels] == answer.spans for one in decided or by_people)
        if agrees and not (before or answer.annotator or answer.problem):
            continue
        news.append(answer)
        replaced += [before.pk] if before else []
        if answer.problem:
            report.set_aside += 1
            report.problems.append(f"{entry.source.line}: {answer.problem}")
        elif decided and not agrees and answer.origin == Origin.IMPORTED:
            report.overruled += 1
            report.problems.append(f"{entry.source.line}: A reviewer has decided this sentence otherwise.")
    return news, replaced


def _content(answer: Annotation) -> tuple[object, ...]:
    return answer.spans, answer.raw, answer.label_set_id


def _same_source(earlier: Annotation, answer: Annotation) -> bool:
    return earlier.task_id is None and (earlier.origin, earlier.annotator) == (answer.origin, answer.annotator)
