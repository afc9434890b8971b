import json
import lzma
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import pymupdf
import pytest

from benchmarks.corpus.contracts import read_kind
from benchmarks.starter.__main__ import main
from benchmarks.starter.made_up import LOOKALIKES, made_up_examples
from benchmarks.starter.public_data import Contract, corpus_examples, weak_examples
from benchmarks.starter.teacher import taught
from lexiscan.known_values import KnownValues
from lexiscan.reading import read
from lexiscan.rules import find_spans
from models.tagging.interface import Example, Prediction, TaggerInput
from models.tagging.model import STARTER, load_model
from models.tagging.rehearsal import read_rehearsal
from models.tagging.training import PRESETS, train_model
from models.text.spans import DEFAULT_LABELS, Span

CONTRACT = """This Agreement is made on March 4, 2021 between Quorley Tools Inc. and Penhallow Ltd.

The Buyer shall pay $4,500 on signing.

This Agreement is governed by the laws of the State of Oregon."""
VALUES = {"parties": ["Quorley Tools Inc.", "Penhallow Ltd."], "jurisdiction": ["Oregon"]}


def marked(text, spans):
    return [(text[span.start : span.end], span.label) for span in spans]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            'This Agreement is made as of March 4, 2021 by and between Quorley Tools Inc. ("Quorley") and '
            'Penhallow Ltd. (the "Buyer").',
            [("March 4, 2021", "EDATE"), ("Quorley Tools Inc.", "PARTY"), ("Penhallow Ltd.", "PARTY")],
        ),
        ("The term of this Agreement shall be three (3) years.", [("three (3) years", "TERM")]),
        ("This Agreement shall expire on June 30, 2026.", [("June 30, 2026", "TDATE")]),
        ("The Buyer shall pay €1.2 million at closing.", [("€1.2 million", "MONEY")]),
        ("This Agreement is governed by the laws of the State of Oregon.", [("Oregon", "JUR")]),
        ("Each party shall bear its own costs.", []),
    ],
)
def test_the_starter_finds_every_label_without_the_patterns_help(text, expected):
    (prediction,) = load_model(STARTER).predict([TaggerInput(text)])
    assert marked(text, prediction.spans) == expected


def test_the_starter_is_small_and_holds_only_made_up_sentences():
    assert sum(path.stat().st_size for path in STARTER.iterdir()) < 15_000_000
    stored = {example.sentence.text for example in read_rehearsal(STARTER, DEFAULT_LABELS)}
    assert stored == {example.sentence.text for example in made_up_examples() + made_up_examples(LOOKALIKES)}


def test_an_added_label_brings_no_false_hits_of_the_older_ones(tmp_path):
    def sentence(text):
        return TaggerInput(text, 9000, 20000, tuple(find_spans(text)))

    def example(opening, length, label, group):
        span = Span(len(opening), len(opening + length), label)
        return Example(sentence(f"{opening}{length} from notice."), (span,), str(group))

    cures = ("Any breach must be cured within ", "A defect is to be remedied within ")
    examples = [example(cure, f"{n} days", "CURE", n) for n in range(10, 22) for cure in cures]
    examples += [example("This Agreement continues for ", f"{n} years", "TERM", n) for n in range(2, 14)]
    settings = replace(PRESETS["default"], new_label_epochs=5)
    train_model(examples, [*DEFAULT_LABELS, "CURE"], tmp_path, name="ours", start_from=STARTER, settings=settings)
    model = load_model(tmp_path)

    def labels(model, *texts):
        return {span.label for found in model.predict(list(map(sentence, texts))) for span in found.spans}

    assert labels(model, "Any breach must be cured within 45 days from notice.") == {"CURE"}
    assert labels(model, "This Agreement continues for 20 years from notice.") == {"TERM"}
    lookalikes = [example.sentence for example in made_up_examples(LOOKALIKES)]
    before, after = (
        Counter(span.label for found in each.predict(lookalikes) for span in found.spans)
        for each in (load_model(STARTER), model)
    )
    assert after["TERM"] <= before["TERM"]
    assert after["PARTY"] <= before["PARTY"]

    # Even a tagger that sees a term everywhere marks none where only the new label lets a sentence through.
    both = Prediction((Span(0, 1, "TERM"), Span(2, 3, "CURE")), 0.0)
    eager = replace(model, tagger=SimpleNamespace(predict=lambda sentences: [both] * len(sentences)))
    assert labels(eager, "Any breach must be cured, and any defect is to be remedied, promptly.") == {"CURE"}
    assert labels(eager, "This Agreement continues for 20 years.") == {"TERM", "CURE"}


def test_weak_examples_take_known_values_and_pattern_amounts():
    known = KnownValues("x", 1, {"PARTY": VALUES["parties"], "JUR": ["Oregon"], "TERM": []})
    examples = weak_examples(Contract(known, read(CONTRACT.encode(), "x.txt")))
    assert [marked(example.sentence.text, example.spans) for example in examples] == [
        [("Quorley Tools Inc.", "PARTY"), ("Penhallow Ltd.", "PARTY")],
        [("$4,500", "MONEY")],
        [("Oregon", "JUR")],
    ]
    assert {example.unknown for example in examples} == {frozenset({"EDATE", "TDATE"})}


def test_the_written_contracts_keep_their_marks_when_they_are_read(monkeypatch, tmp_path):
    (tmp_path / "lease.txt").write_text(
        "=== IN lease\nLEASE\n\n\nMr.   {P landlord|A. Rao}   lets it for {T|one year}."
    )
    monkeypatch.setattr("benchmarks.corpus.load", lambda split: list(read_kind(tmp_path / "lease.txt")))
    _, first, *versions = corpus_examples("train")
    assert marked(first.sentence.text, first.spans) == [("A. Rao", "PARTY"), ("one year", "TERM")]
    assert {example.group for example in versions} == {"lease-01"}


def test_the_teacher_settles_only_the_labels_that_nobody_gave():
    text = "The term of this Agreement shall be three (3) years."
    sentence = TaggerInput(text, hints=tuple(find_spans(text)))
    lacking, known = taught([Example(sentence, (), "a", frozenset({"TERM"})), Example(sentence, (), "b")], STARTER)
    assert (marked(text, lacking.spans), lacking.unknown) == ([("three (3) years", "TERM")], frozenset())
    assert known.spans == ()


def test_the_command_builds_a_model_from_pdfs_and_texts(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("benchmarks.corpus.load", lambda split: [])
    (tmp_path / "nda" / "train").mkdir(parents=True)
    (tmp_path / "cuad").mkdir()
    with pymupdf.open() as pdf:
        pdf.new_page().insert_text((40, 72), CONTRACT)
        pdf.save(tmp_path / "nda" / "train" / "nda.pdf")
    (tmp_path / "cuad" / "train.jsonl.xz").write_bytes(
        lzma.compress(json.dumps({"id": "cuad", "text": CONTRACT}).encode())
    )
    for name in ("nda", "cuad"):
        (tmp_path / name / "train-fields.jsonl").write_text(json.dumps({"id": name} | VALUES))
    main([str(tmp_path), "--output", str(tmp_path / "model"), "--preset", "tiny", "--only", "tagger", "--base", "none"])
    assert sum(json.loads(capsys.readouterr().out)["examples"].values()) == len(made_up_examples()) + 6
    assert load_model(tmp_path / "model").labels == DEFAULT_LABELS


def test_the_command_names_missing_data(tmp_path):
    with pytest.raises(SystemExit, match=r"not rebuilt.*train\.jsonl\.xz"):
        main([str(tmp_path)])
