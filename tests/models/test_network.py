import random
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from models.folder import Manifest, ModelError
from models.runtime import Runtime
from models.tagging.bilstm.augment import Augmenter
from models.tagging.bilstm.calibration import calibrate
from models.tagging.bilstm.export import export_network, import_weights
from models.tagging.bilstm.features import encode
from models.tagging.bilstm.network import BilstmNetwork
from models.tagging.bilstm.tagger import BiLstmTagger
from models.tagging.bilstm.vectors import learn_vectors, read_glove
from models.tagging.crf_tagger import Calibration
from models.tagging.interface import Example, Prediction, TaggerInput
from models.tagging.settings import PRESETS
from models.text.spans import Span
from models.text.vocabulary import Vocabulary, count_groups, shared_words
from models.text.windows import cut_windows
from tests.models import toy

VOCABULARY = Vocabulary(["the", "fee"])
SENTENCES = [
    TaggerInput("The fee is €40 000,\npayable by Überlangenamengesellschaft.", 10, 900, (Span(11, 18, "MONEY"),)),
    TaggerInput("Fee"),
    TaggerInput("the \0 fee"),
]


def whole_batch(sentences):
    encoded = encode(sentences, VOCABULARY)
    return encoded.batch(np.cumsum(encoded.lengths) - encoded.lengths, encoded.lengths)[0]


@pytest.mark.parametrize("preset", ["default", "paper"])
@torch.no_grad()
def test_onnx_and_reloaded_weights_score_as_torch_does_whatever_the_padding(preset):
    network, reloaded = (BilstmNetwork(PRESETS[preset].sizes, len(VOCABULARY), 3).eval() for _ in range(2))
    files = export_network(network)
    import_weights(reloaded, files, {0: 0, 1: 1, 2: 2})
    tagger = BiLstmTagger(
        Manifest("x", ["A"], {"window": 99, "calibration": {"A": [1, 0]}}), files, VOCABULARY, Runtime()
    )
    batch = whole_batch(SENTENCES)
    for together in (tagger._run(batch), reloaded(batch).numpy()):
        for column, sentence in enumerate(SENTENCES):
            alone = network(whole_batch([sentence]))[:, 0]
            np.testing.assert_allclose(together[: len(alone), column], alone, atol=1e-4)


def test_hints_and_position_reach_the_network():
    flags = whole_batch(SENTENCES[:1]).flags
    unhinted = whole_batch([replace(SENTENCES[0], hints=())]).flags
    assert np.flatnonzero((flags != unhinted).any(axis=2)).tolist() == [3, 4, 5]
    assert (flags != whole_batch([replace(SENTENCES[0], offset=700)]).flags).any(axis=2).all()


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.lists(st.integers(0, 300), max_size=5), st.integers(1, 64))
def test_window_cores_cover_every_token_once_within_its_sentence(lengths, size):
    windows = cut_windows(np.array(lengths, int), size)
    owners = np.repeat(np.arange(len(lengths)), lengths)
    cores = [
        row for start, stop in zip(windows.core_starts, windows.core_stops, strict=True) for row in range(start, stop)
    ]
    assert cores == list(range(sum(lengths)))
    for sentence, start, length, core_start, core_stop in zip(*windows, strict=True):
        assert start <= core_start < core_stop <= start + length <= start + size
        assert set(owners[start : start + length]) == {sentence}


def test_augmentation_keeps_spans_and_hints_on_their_mentions():
    examples = toy.corpus(5, templates=toy.ENTITY_SENTENCES[:1])
    examples = [replace(e, sentence=replace(e.sentence, hints=e.spans)) for e in examples]
    examples[0] = Example(TaggerInput("by Q Inc."), (Span(3, 8, "PARTY"),), "short")
    augmenter = Augmenter(examples, 0.4, random.Random(0))
    varied = [augmenter.vary(example) for example in examples[1:] * 50]
    for each in varied:
        first, second = each.spans
        assert (first.start, second.start - first.end, len(each.sentence.text) - second.end) == (31, 5, 1)
        assert set(each.sentence.hints) <= set(each.spans)
    assert {len(each.sentence.hints) for each in varied} == {0, 1, 2}
    assert any("Q Inc" in each.sentence.text for each in varied)
    assert any(each.sentence.text.isupper() for each in varied)


def test_calibration_brings_confidence_to_the_share_that_is_right():
    examples = [Example(TaggerInput("x"), (Span(0, 1, "A"),) * (number % 10 < 6), str(number)) for number in range(500)]
    predictions = [Prediction((Span(0, 1, "A", 0.95),), 0.0)] * 500
    assert calibrate("A", examples, predictions, Calibration())(0.95) == pytest.approx(0.6, abs=0.03)
    one_group = [replace(example, group="header") for example in examples]
    assert calibrate("A", one_group, predictions, Calibration())(0.95) > 0.85
    assert calibrate("B", examples, predictions, Calibration(2, 1)) == Calibration(2, 1)


def test_learnt_vectors_put_words_with_one_role_together():
    texts = [(example.group, example.sentence.text) for example in toy.corpus(30)]
    vocabulary = Vocabulary(shared_words(count_groups(texts)))
    vectors = learn_vectors((text for _, text in texts), vocabulary, 16, seed=0)
    nearest = np.argsort(-vectors @ vectors[vocabulary.ids["may"]])[:3]
    assert {vocabulary.words[row - 1] for row in nearest} == {"may", "june", "july"}


def test_glove_keeps_the_first_spelling_and_skips_what_is_not_a_token(tmp_path):
    (tmp_path / "v.txt").write_bytes(b"4 2\r\nThe 1 0\r\nthe 0 1\r\n. . . 1 1\r\n\r\nfee 0 -2 \r\n")
    words, vectors = read_glove(tmp_path / "v.txt", ())
    assert words == ["the", "fee"]
    assert np.sign(vectors).tolist() == [[1, 0], [0, -1]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no word vectors"),
        (b"the\n", "line 1"),
        (b"the 1 2\nfee 1\n", "line 2"),
        (b"the 1 2\nfee 1 x\n", "line 2"),
        (b"the 1 nan\n", "line 1"),
        (b"\xff\xfe\x00", "not a GloVe text file"),
        (None, "Cannot read"),
    ],
)
def test_a_bad_glove_file_is_explained(tmp_path, content, message):
    if content is not None:
        (tmp_path / "v.txt").write_bytes(content)
    with pytest.raises(ModelError, match=message):
        read_glove(tmp_path / "v.txt", ())
