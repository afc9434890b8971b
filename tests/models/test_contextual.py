import random
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from models.encoders.cache import VectorCache
from models.encoders.encoder import Encoder
from models.encoders.layers import device_reader
from models.encoders.store import fetch_encoder, load_encoder
from models.runtime import Runtime
from models.sampling.default import choose_default
from models.sampling.query import PoolSentence, QueryContext
from models.sampling.uncertainty import UncertaintyMeter
from models.tagging.contextual.export import export_network
from models.tagging.contextual.inputs import read_inputs
from models.tagging.contextual.network import ContextualNetwork
from models.tagging.contextual.selection import worth_encoding
from models.tagging.contextual.settings import PRESETS
from models.tagging.contextual.tagger import TEMPERATURE, Ensemble
from models.tagging.contextual.terms import TermTable, token_terms
from models.tagging.contextual.training import Learner
from models.tagging.interface import TaggerInput
from models.tagging.metrics import micro_average, score_examples
from models.tagging.model import STARTER, load_model
from models.text.tokens import tokenize
from tests.models import toy
from tests.models.transformer import tiny

quick = settings(derandomize=True, max_examples=40)
TINY = PRESETS["tiny"]


@pytest.fixture(scope="module")
def converted(tmp_path_factory):
    """An encoder that reads only 64 sub-words at once."""
    return fetch_encoder(tmp_path_factory.mktemp("store"), str(tiny.tiny_bpe_encoder(tmp_path_factory.mktemp("base"))))


@pytest.fixture(scope="module")
def encoder(converted, tmp_path_factory):
    return load_encoder(converted, Runtime(vectors=tmp_path_factory.mktemp("vectors") / "vectors.sqlite3"))


@pytest.fixture(scope="module")
def learner(encoder):
    return Learner(toy.corpus(15), toy.LABELS, encoder=encoder, settings=TINY)


@pytest.fixture(scope="module")
def taught(learner, tmp_path_factory):
    folder = tmp_path_factory.mktemp("taught")
    learner.train(folder, name="taught", pool=[replace(each, spans=()) for each in toy.corpus(15, seed=2)])
    return folder


@pytest.fixture
def readings(monkeypatch):
    """The texts that any encoder has to read."""
    texts, read = [], Encoder._read
    monkeypatch.setattr(Encoder, "_read", lambda self, chunk: texts.extend(chunk) or read(self, chunk))
    return texts


@quick
@given(st.lists(st.text(st.characters(), max_size=200), max_size=4))
def test_every_token_gets_one_vector_whatever_is_read_beside_it(converted, encoder, texts):
    fresh = load_encoder(converted, Runtime())
    for text, vectors in zip(texts, encoder.vectors(texts), strict=True):
        assert vectors.shape == (len(tokenize(text)), encoder.spec.width)
        assert np.isfinite(vectors).all()
        np.testing.assert_array_equal(vectors, fresh.vectors([text])[0])


def test_a_torch_device_gives_the_vectors_of_the_int8_graph(encoder):
    windows = [np.array([0, 40, 50, 60, 2]), np.array([0, 70, 2])]
    device = "cuda" if torch.cuda.is_available() else "cpu"
    for padded, rounded in zip(device_reader(encoder.spec, device)(windows), encoder._reader(windows), strict=True):
        np.testing.assert_allclose(padded[: len(rounded)], rounded, atol=0.1)


def test_a_sentence_is_read_once(encoder, readings):
    encoder.vectors(["Read me once.", "Read me once."])
    encoder.vectors(["Read me once.", "And me."])
    assert readings == ["Read me once.", "And me."]


def test_a_full_cache_drops_its_oldest_entries(tmp_path):
    cache = VectorCache(tmp_path / "vectors", most_bytes=250)
    for text in "abcde":
        cache.put("one", {text: bytes(99)})
    assert VectorCache(tmp_path / "vectors").holding("one", "abcde") == set("cde")
    assert not cache.get("another", "e")


def test_a_cache_that_was_erased_stays_erased(tmp_path):
    cache = VectorCache(tmp_path / "erased" / "vectors")
    cache.put("one", {"a": b"vector"})
    assert (cache.get("one", "a"), list(tmp_path.iterdir())) == ({}, [])


@quick
@given(st.lists(st.text(max_size=30), min_size=1, max_size=5))
def test_a_sentences_terms_do_not_depend_on_its_neighbours(texts):
    alone = [token_terms([text], [tokenize(text)]) for text in texts]
    np.testing.assert_array_equal(token_terms(texts, list(map(tokenize, texts))), np.concatenate(alone))


def test_a_word_of_one_group_is_not_stored():
    texts = ["Zorblax pays rent", "Zorblax pays", "Acme pays"]
    terms = token_terms(texts, list(map(tokenize, texts)))
    words = TermTable.of(terms, np.array([0, 0, 0, 0, 0, 1, 1])).numbers(terms)[:, 0]
    assert (words > 0).tolist() == [False, True, False, False, True, False, True]


def test_the_graph_scores_as_the_network_does():
    sentences = [example.sentence for example in toy.corpus(1)]
    inputs = read_inputs(sentences, toy.LABELS, load_model(STARTER), ["PARTY"])
    table = TermTable.of(inputs.terms, np.arange(len(inputs.terms)))
    vectors = np.random.default_rng(0).normal(size=(len(inputs.terms), 6)).astype(np.float16)
    inputs = replace(inputs, terms=table.numbers(inputs.terms), vectors=vectors)
    network = ContextualNetwork(inputs, table, 8, 0.3).eval()
    for weight in (network.votes, network.part_weights):
        torch.nn.init.normal_(weight)
    batch, _ = inputs.batch(np.array([0, 20]), np.array([9, 9]))
    ensemble = Ensemble(export_network(network, "one"), {"one": 1}, toy.LABELS)
    np.testing.assert_allclose(TEMPERATURE * ensemble._run(batch), network(batch).detach(), atol=1e-4)


def test_a_taught_model_works_elsewhere_with_no_store_and_no_torch(taught, tmp_path):
    assert toy.f1(load_model(taught), toy.corpus(10, seed=1)) > 0.9
    script = """import sys
from models.tagging.interface import TaggerInput
from models.tagging.model import load_model
sentences = [TaggerInput(" "), TaggerInput("The laws of Ohio govern this Agreement.")]
blank, found = load_model(sys.argv[1]).predict(sentences)
print(blank.spans, found.spans[0][:3], "torch" in sys.modules)"""
    command = [sys.executable, "-c", script, shutil.copytree(taught, tmp_path / "copy")]
    assert subprocess.check_output(command, text=True) == "() (12, 16, 'JUR') False\n"


def test_in_a_long_document_the_encoder_reads_only_what_the_small_network_doubts(taught, readings):
    model = load_model(taught, runtime=Runtime(vectors=taught.parent / "fresh.sqlite3"))
    plain, odd = toy.EMPTY_SENTENCES[1], "Between Kalomina, June and York 12 Ltd"
    model.predict([TaggerInput(text, 20_000, 50_000) for text in (plain, odd)], filtered=False)
    assert readings == [odd]


def test_the_estimate_comes_from_networks_that_have_not_seen_the_group(encoder):
    longer = replace(TINY, epochs=4 * TINY.epochs)  # a fold learns for a quarter of them
    examples, predictions = Learner(toy.corpus(15), toy.LABELS, encoder=encoder, settings=longer).cross_validate()
    assert sorted(map(repr, examples)) == sorted(map(repr, toy.corpus(15)))
    assert micro_average(score_examples(examples, predictions)).f1 > 0.5

    # Each group has a word of its own, marked at random: only a network that had seen it could know.
    chance = random.Random(0)
    noise = [toy.example("See {PARTY}.", chance, str(n)) for n in range(40)]
    noise = [replace(each, spans=each.spans * chance.randint(0, 1)) for each in noise] * 3
    assert micro_average(score_examples(*Learner(noise, ["PARTY"], settings=TINY).cross_validate())).f1 < 0.75


def test_the_starter_keeps_a_label_until_the_examples_show_it_wrong(tmp_path):
    templates = ("Interest is {RATE} a year.", "The laws of {JUR} govern this Agreement.", *toy.EMPTY_SENTENCES)
    examples = [replace(each, unknown=frozenset({"PARTY"})) for each in toy.corpus(10, templates=templates)]
    examples = [replace(each, spans=tuple(s for s in each.spans if s.label != "JUR")) for each in examples]
    report = Learner(examples, ["PARTY", "JUR", "RATE"], starter=STARTER, settings=TINY).train(tmp_path, name="one")
    assert report["left_to_the_starter"] == ["PARTY"]
    texts = ["This Agreement is made between Acme Inc. and Brill LLC.", "The laws of Ohio govern this Agreement."]
    sentences = [TaggerInput(text) for text in (*texts, "Interest is 7 percent a year.")]
    parties, law, rate = load_model(tmp_path).predict(sentences)
    before = load_model(STARTER).predict(sentences)
    assert parties.spans == before[0].spans != ()
    assert (law.spans, before[1].spans[0].label, rate.spans[0][:3]) == ((), "JUR", (12, 21, "RATE"))


def test_a_large_register_costs_the_encoder_a_bounded_time_and_no_rare_label():
    weak = [
        replace(each, weight=0.5) for each in toy.corpus(300, templates=toy.ENTITY_SENTENCES[:1] + toy.EMPTY_SENTENCES)
    ]
    rare = [replace(each, weight=0.5) for each in toy.corpus(3, templates=toy.ENTITY_SENTENCES[1:2])]
    examples = [*toy.corpus(2), *rare, *weak]
    chosen = worth_encoding(examples, np.zeros(len(examples)), 1000)
    assert set(range(14 + 3)) <= set(chosen)
    assert sum(len(examples[number].sentence.text.split()) for number in chosen[14:]) < 1050


def test_a_round_has_the_encoder_read_its_batch_and_little_more(taught, readings):
    model = load_model(taught, runtime=Runtime(vectors=taught.parent / "round.sqlite3"))
    texts = {example.sentence for example in toy.corpus(100, seed=5)}
    pool = [PoolSentence(number, each, number, number) for number, each in enumerate(sorted(texts, key=repr))]
    query = QueryContext(dict.fromkeys(toy.LABELS, ""), meter=UncertaintyMeter(model, encoded_words=200))
    chosen = {choice.candidate.sentence.text for choice in choose_default([pool], query, 5)}
    assert chosen & set(readings)
    assert sum(len(text.split()) for text in readings) <= 200
