import json
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.errors import RefusedError
from annotation.exchange.formats.files import LabelFile, is_register, labelled_texts, parts_of

QUICK = settings(derandomize=True, deadline=None, max_examples=150)
TEXT = "😀 Acme  Ltd\r\npays $5"
FOUND = [[("Acme  Ltd", "PARTY"), ("$5", "MONEY")]]
VALUES = [
    {"start": 2, "end": 11, "text": "Acme  Ltd", "labels": ["PARTY"]},
    {"start": 17, "end": 20, "text": " $5", "labels": ["MONEY"]},
]
RESULT = [{"from_name": "ner", "to_name": "shown", "type": "labels", "value": value} for value in VALUES]
RESULT += [{"type": "relation"}, {"type": "choices", "value": {"choices": ["Yes"]}}]


def read(content, name="labels"):
    texts = labelled_texts([LabelFile(name, content)])
    return [[(t.text[s.start : s.end], s.label) for s in answer.spans] for t in texts for answer in t.answers]


SHAPES = {
    "label studio": {"data": {"id": "7", "body": TEXT}, "annotations": [{"result": RESULT}, {"was_cancelled": True}]},
    "completions": {"data": {"text": TEXT}, "completions": [{"result": RESULT}]},
    "json-min": {"text": TEXT, "ner": VALUES, "annotator": 1, "annotation_id": 3},
    "doccano": {"text": TEXT, "label": [[18, 20, "MONEY"], [2, 11, "PARTY"]]},
    "old doccano": {"data": TEXT, "labels": [[2, 11, "PARTY"], [18, 20, "MONEY"]]},
    "doccano with relations": {
        "text": TEXT,
        "entities": [{"start_offset": v["start"], "end_offset": v["end"], "label": v["labels"][0]} for v in VALUES],
    },
    "prodigy": {"text": TEXT, "answer": "accept", "spans": [v | {"label": v["labels"][0]} for v in VALUES]},
    "offsets in UTF-16": {"text": TEXT, "ner": [v | {"start": v["start"] + 1, "end": v["end"] + 1} for v in VALUES]},
}


@pytest.mark.parametrize("row", SHAPES.values(), ids=SHAPES)
def test_each_tool_gives_the_same_spans_as_a_list_or_as_lines(row):
    assert read(json.dumps([row, row], indent=2)) == read(f"{json.dumps(row)}\r\n\r\n{json.dumps(row)}") == FOUND * 2


def test_label_studios_garbled_quotation_of_a_line_break_is_no_fault():
    row = {"text": TEXT, "ner": [{"start": 8, "end": 17, "text": "Ltd\\npays", "labels": ["PARTY"]}]}
    assert read(json.dumps(row)) == [[("Ltd\r\npays", "PARTY")]]


def test_what_nobody_accepted_is_no_answer():
    rows = [{"text": "One", "answer": answer} for answer in ("reject", "ignore", "accept")]
    assert read(json.dumps([*rows, {"data": {"text": "Two"}, "annotations": []}])) == [[]]


@pytest.mark.parametrize("gap", ["\t", " ", "  ", " -X- _ ", "\tNN\t"])
@pytest.mark.parametrize(
    "tags",
    ["B-P I-P B-P O B-J", "I-P I-P B-P O I-J", "B-P E-P S-P O S-J", "B-P L-P U-P O U-J"],
    ids=["BIO", "IOB1", "BIOES", "BILUO"],
)
def test_conll_schemes_and_separators(tags, gap):
    lines = [word + gap + tag for word, tag in zip(["Acme", "Ltd", "Birch", "#", "Kenya"], tags.split(), strict=True)]
    content = "\r\n".join(["-DOCSTART- -X- O O", "", "# a comment", *lines, " ", "", *lines])
    assert read(content) == [[("Acme Ltd", "P"), ("Birch", "P"), ("Kenya", "J")]] * 2


def test_conll_with_numbered_words_or_a_bracket_first():
    assert read("1\tAcme\tB-P\n2\tLtd\tI-P\n") == [[("Acme Ltd", "P")]]
    assert read("[\tO\n]\tO\nAcme\tB-P\n") == [[("Acme", "P")]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Acme O\nLtd\n", "line 2: “Ltd” is not a word followed by a tag"),
        ("Acme O\nLtd NNP\n", "line 2: “Ltd NNP”"),
        ("Acme O\nNew York B-JUR\n", "line 2 has 3 columns"),
        ('{"text": "a", "label": []}\n{"text": "b", "label": [\n{"text": "c"}', "line 2 .* not valid JSON"),
        ('[\n{"text": "a", "label": []},\n{"text": "b", "label": [[0, 2, "P"]]}\n]', r"line 3 \(entry 2\).* not lie"),
        ('[{"text": "a", "label": []},\n', "line 2: the JSON list is cut short"),
        ('{"text": "ab", "label": [[0, 2, "P"], [1, 2, "J"]]}', "line 1: Two spans overlap"),
        ('{"text": "ab", "label": [[-1, 2, "P"]]}', "whole numbers"),
        ('{"text": "ab", "label": ["positive"]}', "not a span"),
        ('{"text": "ab"}', "no list of spans"),
        ('{"text": "\\ud83d", "label": []}', "half of an emoji"),
        ('{"text": "a b", "spans": [{"start": 0, "end": 1, "label": "P", "text": "b"}]}', "quotes “b”"),
        ('{"text": "a b", "ner": [{"start": 0, "end": 1, "labels": ["P"], "text": "b"}]}', "quotes “b”"),
        ('{"text": "a", "answer": "maybe"}', "accept, reject or ignore"),
        ('{"data": {"text": "a"}, "annotations": [{"result": [{"type": "hypertextlabels"}]}]}', "plain text"),
        ('{"tokens": ["a"], "ner_tags": [0]}', "not numbers"),
    ],
)
def test_a_fault_is_named_with_its_line(content, message):
    with pytest.raises(RefusedError, match=message):
        read(content)


KEYS = ["text", "data", "annotations", "result", "value", "labels", "label", "start", "end", "spans", "tokens", "tags"]
KEYS += ["prediction", "completed_by", "annotation_id", "type"]
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 4) | st.floats() | st.sampled_from(["a b", "O", "labels", ""]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
)


def mutated(value, data):
    """The value with one part, at any depth, replaced."""
    if not (value and isinstance(value, dict | list)) or data.draw(st.integers(0, 5)) == 0:
        return data.draw(JSON)
    key, copy = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value)))), value.copy()
    copy[key] = mutated(value[key], data)
    return copy


@QUICK
@given(st.data())
def test_any_damage_gives_sound_spans_or_a_refusal(data):
    try:
        found = read(json.dumps([mutated(data.draw(st.sampled_from(list(SHAPES.values()))), data)]), "labels.json")
    except RefusedError as error:
        found = [[(str(error).partition("labels.json, line 1")[1], "")]]
    assert all(words and words == words.strip() for spans in found for words, _ in spans)


def test_files_as_they_are_saved(tmp_path):
    row = json.dumps(SHAPES["doccano"])
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        for name in ("annotator-1.jsonl", "annotator-2.jsonl", "__MACOSX/._annotator-1.jsonl", "README"):
            archive.writestr(name, "\ufeff" + row)
    names = [text.answers[0].annotator for text in labelled_texts(parts_of(tmp_path / "export.zip"))]
    assert names == ["annotator-1", "annotator-2"]
    for encoding in ("utf-16", "cp1252"):
        (tmp_path / "labels.conll").write_bytes("Müller\tB-PARTY\n".encode(encoding))
        assert [text.text for text in labelled_texts(parts_of(tmp_path / "labels.conll"))] == ["Müller"]
    for content, message in ((b"a\0b", "null character"), (b" \n", "is empty")):
        (tmp_path / "labels.jsonl").write_bytes(content)
        with pytest.raises(RefusedError, match=message):
            parts_of(tmp_path / "labels.jsonl")


@pytest.mark.parametrize(
    ("name", "content", "register"),
    [
        ("values.jsonl", '{"id": "nda", "parties": ["Acme"]}', True),
        ("values.tsv", "File\tParties\nnda\tAcme\n", True),
        ("labels.jsonl", '{"id": 1, "text": "Acme", "label": []}', False),
        ("labels.tsv", "Acme\tB-PARTY\n\npays\tO\n", False),
        ("labels.txt", "Acme B-PARTY\npays\n", False),
    ],
)
def test_a_register_is_told_from_labelled_texts(tmp_path, name, content, register):
    (tmp_path / name).write_text(content)
    assert is_register(tmp_path / name, name) == register
