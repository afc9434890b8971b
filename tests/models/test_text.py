from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.text.bio import bio_to_spans, spans_to_bio
from models.text.spans import Span
from models.text.tokens import tokenize
from models.text.vocabulary import UNKNOWN, Shape, Vocabulary, count_groups, shared_words

seeded = settings(derandomize=True, max_examples=60, deadline=None)
texts = st.text(st.one_of(st.sampled_from("ab Z9_.\n"), st.characters()), max_size=40)


@seeded
@given(texts)
def test_tokens_cover_everything_but_white_space_once_and_in_order(text):
    tokens = tokenize(text)
    assert "".join(text[start:end] for start, end in tokens) == "".join(text.split())
    assert all(left[1] <= right[0] for left, right in pairwise(tokens))


@seeded
@given(texts, st.data())
def test_any_tags_become_spans_that_survive_a_round_trip(text, data):
    tokens = tokenize(text)
    tags = [data.draw(st.sampled_from(["O", "B-A", "I-A", "B-B", "I-B"])) for _ in tokens]
    spans = bio_to_spans(tokens, tags)
    again = spans_to_bio(tokens, spans)
    assert bio_to_spans(tokens, again) == spans
    assert [tag[2:] for tag in again] == [tag[2:] for tag in tags]


@seeded
@given(texts, st.lists(st.tuples(st.integers(0, 40), st.integers(1, 9), st.sampled_from("AB")), max_size=5))
def test_overlapping_and_misaligned_spans_give_legal_bio(text, marks):
    tags = spans_to_bio(tokenize(text), [Span(start, start + size, label) for start, size, label in marks])
    assert all(before[2:] == tag[2:] for before, tag in pairwise(["O", *tags]) if tag.startswith("I-"))


@seeded
@given(st.lists(texts, max_size=4))
def test_the_vocabulary_reads_the_same_tokens_as_the_tokenizer(sentences):
    words, shapes, lengths = Vocabulary(["a"]).read(sentences)
    assert lengths.tolist() == [len(tokenize(sentence)) for sentence in sentences]
    assert len(words) == len(shapes) == lengths.sum()


def test_lookup_folds_case_digits_and_quotes_but_keeps_the_shape():
    words, shapes = Vocabulary(["fee", "0000", '"']).look_up(["FEE", "Fee", "2024", "“", "Acme"])
    assert words.tolist() == [1, 1, 2, 3, UNKNOWN]
    assert shapes.tolist() == [Shape.UPPER, Shape.TITLE, Shape.NUMBER, Shape.MARK, Shape.TITLE]


def test_a_word_repeated_within_one_group_is_not_shared():
    texts = [("a", "Acme pays ACME"), ("a", "Acme pays"), ("b", "Bolt pays")]
    assert shared_words(count_groups(texts)) == ["pays"]


def test_extending_a_vocabulary_keeps_its_ids():
    assert Vocabulary(["b", "a"]).extended(["c", "a"]).ids == {"b": 1, "a": 2, "c": 3}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("किराया समझौता।", ["किराया", "समझौता", "।"]),
        ("甲方为ABC公司", ["甲", "方", "为", "ABC", "公", "司"]),
        ("Socie\u0301te\u0301 Müller’s", ["Socie\u0301te\u0301", "Müller", "’", "s"]),
    ],
)
def test_tokens_follow_the_script(text, words):
    assert [text[start:end] for start, end in tokenize(text)] == words
