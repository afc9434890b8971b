"""Answers about entities, as they are imported."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

from annotation.errors import RefusedError
from annotation.exchange.formats.texts import Given
from annotation.exchange.placing import ImportEntry
from annotation.exchange.report import ImportReport
from annotation.labelling.answers import labels_changed
from annotation.labelling.cases import cases_refresh
from annotation.labelling.labels import label_name
from annotation.labelling.queue.waiting import unopened
from annotation.labelling.results import ResultError, apart
from annotation.models import Annotation, Kind, LabelSet, Origin, Outcome, Project, Purpose, Split, Task, TaskState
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


def new_answers_store(
    project: Project, answers: Sequence[tuple[ImportEntry, Annotation]], report: ImportReport
) -> None:
    """An annotator's answer replaces the one that an earlier import gave under the same name."""
    earlier = Annotation.objects.filter(sentence__in={answer.sentence_id for _, answer in answers}, current=True)
    columns = ("sentence_id", "origin", "annotator", "pk", "spans", "raw", "label_set_id")
    held = {row[:3]: row[3:] for row in earlier.filter(task=None, kind=Kind.ENTITY).order_by().values_list(*columns)}
    news: list[Annotation] = []
    replaced: list[int] = []
    for entry, answer in answers:
        before = held.get((answer.sentence_id, answer.origin, answer.annotator))
        if before is None or before[1:] != (answer.spans, answer.raw, answer.label_set_id):
            news.append(answer)
            replaced += before[:1] if before else ()
            if answer.problem:
                report.problems.append(f"{entry.source.line}: {answer.problem}")
    Annotation.objects.filter(pk__in=replaced).update(current=False)
    Annotation.objects.bulk_create(news, batch_size=2000)
    by_people = [answer.sentence for answer in news if answer.origin == Origin.IMPORTED]
    _ask_no_more(project, {sentence.pk for sentence in by_people if sentence.split == Split.TRAINING})
    cases_refresh(project, {sentence.pk for sentence in by_people})
    labels_changed(project, sum(answer.origin == Origin.IMPORTED or bool(answer.spans) for answer in news))
    report.count(news, len(replaced))


def _ask_no_more(project: Project, sentence_ids: set[int]) -> None:
    unopened(project).filter(sentence__in=sentence_ids).delete()
    done = {"purpose": Purpose.IMPORTED, "state": TaskState.DONE, "reason": "Imported", "chosen_by": "import"}
    tasks = [Task(project=project, sentence_id=pk, **done) for pk in sorted(sentence_ids)]
    Task.objects.bulk_create(tasks, ignore_conflicts=True, batch_size=2000)
