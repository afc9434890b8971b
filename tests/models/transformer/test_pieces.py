from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from models.encoders.pretrained import load_pretrained
from models.tagging.bilstm.features import encode
from models.tagging.bilstm.lattice import tag_names
from models.tagging.interface import Example, TaggerInput
from models.tagging.transformer.batching import bucket, tag_windows
from models.tagging.transformer.pieces import MIN_WINDOW, Splitter, stitch
from models.text.spans import Span
from models.text.vocabulary import Vocabulary

QUICK = settings(max_examples=60, derandomize=True, deadline=None, database=None)
# Characters that tokenizers drop, expand or refuse, and their own markers.
AWKWARD = ["\u200b", "\xad", "\x00", "\ufffd", "\u0301", "\ud800", "ﬁ", "İ", "日本", "🙂", "[SEP]", "</s>", "_" * 40]
TEXTS = st.lists(st.sampled_from([*AWKWARD, " ", " ", "\n", "Agreement", "21st"]) | st.text(max_size=4), max_size=90)


@pytest.fixture(scope="module")
def splitter(any_base):
    return Splitter.of(load_pretrained(str(any_base)), 512)


def cut(splitter, texts):
    sentences = [TaggerInput(text) for text in texts]
    encoded = encode(sentences, Vocabulary())
    return encoded, splitter.windows(sentences, encoded)


@QUICK
@given(texts=st.lists(TEXTS.map("".join), max_size=4), size=st.integers(MIN_WINDOW, 70))
@example(texts=["", "\u200b", " ", "a \u200b\xad b"], size=MIN_WINDOW)
@example(texts=["Agreement \u200b 21st " * 400], size=510)
@example(texts=["zqzqzqzqzqzq " * 41], size=MIN_WINDOW)
def test_every_token_is_read_once_at_its_own_first_piece(splitter, texts, size):
    splitter = replace(splitter, window=size)
    encoded, windows = cut(splitter, texts)
    words = [
        " " * text[:start][-1:].isspace() + text[start:end]
        for text, tokens in zip(texts, encoded.tokens, strict=True)
        for start, end in tokens
    ]
    assert [row for window in windows for row in window.rows[window.core]] == list(range(len(words)))
    read = stitch([(window, window.pieces[:, None]) for window in windows], len(words), 1)
    assert read[:, 0].tolist() == [splitter.split(word)[0] for word in words]
    owners = np.repeat(np.arange(len(texts)), encoded.lengths)
    for window in windows:
        assert set(owners[window.rows]) == {window.sentence}
        assert len(window.flags) == len(window.pieces) <= size + 2
        assert (window.flags[window.places] == encoded.flags[window.rows]).all()


def test_ordinary_text_is_cut_as_the_encoder_was_pretrained(splitter):
    text = "This Agreement binds Zorvath Inc, and the Supplier."
    [window] = cut(splitter, [text])[1]
    assert window.pieces.tolist() == splitter.tokenizer.encode(text).ids


def test_a_token_at_a_seam_has_context_on_both_sides(splitter):
    _, windows = cut(replace(splitter, window=48), ["the " * 300])
    for window in windows[1:-1]:
        places = window.places[window.core]
        assert places[0] > 6 <= len(window.pieces) - 2 - places[-1]
    assert len(windows) > 6


def test_a_dropped_character_does_not_shift_the_tags(splitter):
    text = "\u200b \x00 between Zor\xadvath Inc \u200b only"
    span = Span(text.index("Zor"), text.index("Inc") + 3, "PARTY")
    [tagged] = tag_windows([Example(TaggerInput(text), (span,), "one")], ["PARTY"], splitter)
    names = tag_names(["PARTY"])
    assert [names[tag] for tag in tagged.allowed.nonzero()[1]] == [*"OOO", "B-PARTY", *["I-PARTY"] * 3, *"OO"]


def test_unknown_labels_stay_allowed_where_nothing_is_marked(splitter):
    marked = Example(TaggerInput("Acme signs today"), (Span(0, 4, "PARTY"),), "one", frozenset({"EDATE"}))
    [tagged] = tag_windows([marked], ["PARTY", "EDATE"], splitter)
    allowed = [np.array(tag_names(["PARTY", "EDATE"]))[row].tolist() for row in tagged.allowed]
    assert allowed == [["B-PARTY"], ["O", "B-EDATE", "I-EDATE"], ["O", "B-EDATE", "I-EDATE"]]


def test_buckets_hold_every_window_once_with_little_padding(splitter):
    chance = np.random.default_rng(0)
    _, windows = cut(splitter, ["the " * length for length in chance.integers(1, 60, 400)])
    batches = bucket(windows, 300, chance)
    cells = [len(batch) * max(len(windows[number].pieces) for number in batch) for batch in batches]
    assert sorted(number for batch in batches for number in batch) == list(range(len(windows)))
    assert max(cells) <= 300
    assert sum(cells) < 1.1 * sum(len(window.pieces) for window in windows)
