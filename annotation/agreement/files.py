"""Agreement in files: one export that names its annotators, or one file for each annotator."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate, chain, pairwise, zip_longest
from pathlib import Path

from annotation.agreement.findings import Effort, example_keys, with_habits, with_quotations, with_warnings
from annotation.errors import RefusedError
from annotation.exchange.formats.conll import TaggedWord, conll_sentences, tagged_text
from annotation.exchange.formats.files import is_conll, labelled_texts, parts_of
from annotation.exchange.formats.texts import Given, LabelledText, TextPlace, by_place, line_of
from annotation.labelling.spans import overlaps_in
from models.agreement.counting import Rated
from models.agreement.report import Json, agreement_report

MOST_FILES = 50
MOST_TAGS = 500


def agreement_in_files(paths: Sequence[Path], *, threshold: float, everything: bool = False) -> Json:
    """Measure agreement between files of labels.

    With `everything`, answers count even if they were prefilled or a colleague changed them.
    """
    if len(paths) > MOST_FILES:
        raise RefusedError(f"At most {MOST_FILES} files can be compared at once.")
    parts = [parts_of(path) for path in paths]
    conll = [all(is_conll(*part) for part in file) for file in parts]
    left_out: Counter[str] = Counter()
    if all(conll):
        rated = _from_conll(paths, [[s for part in file for s in conll_sentences(*part, bare=True)] for file in parts])
        efforts, dated = [Effort(name, None, None) for item in rated for name in item.raters], False
    elif any(conll):
        raise RefusedError("CoNLL files can be compared only with each other, since their words are already split.")
    else:
        answers = _answers([list(labelled_texts(file)) for file in parts], _names(paths))
        given = [answer for by_name in answers.values() for answer in by_name.values()]
        efforts = [Effort(answer.annotator, answer.seconds, answer.prefill_kept) for answer in given]
        dated = all(answer.at for answer in given)
        rated = _from_answers(answers, left_out, everything=everything, dated=dated)
    if len({span.label for item in rated for spans in item.spans for span in spans}) > MOST_TAGS:
        raise RefusedError(f"There are over {MOST_TAGS} different labels. Check that the last column holds the tags.")
    report = with_habits(agreement_report(rated, dated=dated), efforts)
    keys = example_keys(report)
    report = with_quotations(report, {item.key: item.text for item in rated if item.key in keys})
    return with_warnings(report, threshold) | {"left_out": dict(left_out)}


def _names(paths: Sequence[Path]) -> list[str]:
    options = [path.stem for path in paths], [str(path) for path in paths]
    numbered = [f"{path} ({number})" for number, path in enumerate(paths, 1)]
    return next((names for names in options if len(set(names)) == len(names)), numbered)


def _from_conll(paths: Sequence[Path], files: list[list[list[TaggedWord]]]) -> list[Rated]:
    """The words must be the same. Sentences end where the first file ends them."""
    if len(files) < 2:
        raise RefusedError("A CoNLL file holds one person's tags. Give one file for each annotator.")
    words = [list(chain.from_iterable(sentences)) for sentences in files]
    for path, others in zip(paths[1:], words[1:], strict=True):
        for one, other in zip_longest(words[0], others):
            if one is None or other is None or one.text != other.text:
                raise RefusedError(
                    f"The files must hold the same words, but {_at(paths[0], one)} where {_at(path, other)}."
                )
    rated, raters = [], tuple(_names(paths))
    for first, stop in pairwise(accumulate(map(len, files[0]), initial=0)):
        versions = [file[first:stop] for file in words]
        texts, spans = zip(*map(tagged_text, versions), strict=True)
        tags = [[word.tag for word in version] for version in versions]
        rated.append(Rated(versions[0][0].line, texts[0], raters, spans, tags=tags))
    return rated


def _at(path: Path, word: TaggedWord | None) -> str:
    return f"{line_of(str(path), word.line)} has “{word.text[:40]}”" if word else f"{path} has ended"


def _answers(files: list[list[LabelledText]], names: list[str]) -> dict[TextPlace, dict[str, Given]]:
    """Each text's answers by annotator. A file stands for its annotator if it names nobody, or whom another names."""
    named = [{answer.annotator for text in file for answer in text.answers} for file in files]
    in_files = Counter(chain.from_iterable(named))
    answers: dict[TextPlace, dict[str, Given]] = defaultdict(dict)
    for file, name, people in zip(files, names, named, strict=True):
        anonymous = len(people) == 1 and (people == {""} or in_files[next(iter(people))] > 1)
        for place, answer in by_place(file):
            annotator = name if anonymous else answer.annotator or name
            answers[place][annotator] = answer._replace(annotator=annotator)
    return answers


def _objection(answer: Given, *, everything: bool) -> str | None:
    if overlaps_in(answer.spans):
        return "with overlapping marks"
    if everything:
        return None
    return "prefilled" if answer.prefilled else None if answer.independent else "changed by or copied from a colleague"


def _from_answers(
    answers: dict[TextPlace, dict[str, Given]], left_out: Counter[str], *, everything: bool, dated: bool
) -> list[Rated]:
    rated = []
    for number, (place, by_name) in enumerate(answers.items(), 1):
        objections = {name: _objection(answer, everything=everything) for name, answer in by_name.items()}
        left_out.update(filter(None, objections.values()))
        kept = [by_name[name] for name in sorted(by_name) if objections[name] is None]
        if len(kept) > 1:
            item = Rated(number, place.text, tuple(one.annotator for one in kept), [one.spans for one in kept])
            rated.append((max(one.at for one in kept) if dated else "", item))
    return [item for _, item in sorted(rated, key=lambda pair: pair[0])]
