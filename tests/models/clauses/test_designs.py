import numpy as np
import pytest
import torch

from models.clauses.designs import hierarchical, hierarchical_training, phrases, phrases_training
from models.clauses.designs.fitting import as_arrays
from models.clauses.features import Features
from models.clauses.interface import ClauseDocument, Topic
from models.clauses.model import load_clause_model, starter_embeddings
from models.clauses.training import DESIGNS, train_clause_model
from models.folder import ModelError
from tests.models.clauses import deals
from tests.models.transformer import tiny

DEALS = [deals.deal(seed) for seed in range(10)]


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return str(tiny.tiny_bpe_encoder(tmp_path_factory.mktemp("base")))


@pytest.mark.parametrize("design", DESIGNS)
def test_every_design_learns_and_keeps_no_secret(design, base, tmp_path):
    told = []
    few = DEALS[:3] if design in ("stacked", "hierarchical") else DEALS
    report = train_clause_model(
        few, deals.TOPICS, tmp_path, name="x", design=design, base=base, on_progress=told.append
    )
    model = load_clause_model(tmp_path)
    assert (model.design, model.topics) == (design, tuple(deals.TOPICS))
    assert report["topics"]["Bribery"] == {"relevant": len(few), "labelled": 20 * len(few)}
    assert deals.finds_both_topics(model, seed=1)
    assert (model.cutoffs(0.95) <= model.cutoffs(0.5)).all()
    assert [step.done for step in told] == sorted(step.done for step in told)
    assert not any(deals.SECRET.encode() in file.read_bytes() for file in tmp_path.iterdir())
    for sentences in ([], ["§"], ["付款 " * 2000, ""]):
        scores = model.score(ClauseDocument.of(sentences))
        assert scores.shape == (len(sentences), 2)
        assert np.isfinite(scores).all()


def test_a_design_that_needs_labels_says_so(tmp_path):
    with pytest.raises(ModelError, match="Force Majeure has no relevant sentences in 2 different contracts"):
        train_clause_model(DEALS[:1], deals.TOPICS, tmp_path, name="x", design="tfidf")
    with pytest.raises(ModelError, match="Choose from quick"):
        train_clause_model(DEALS, deals.TOPICS, tmp_path, name="x", design="best")
    with pytest.raises(ModelError, match="different name"):
        train_clause_model([], [Topic("A"), Topic("A")], tmp_path, name="x")


def test_a_cancelled_run_writes_nothing(tmp_path):
    def cancel(progress):
        if progress.done == 1:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        train_clause_model(DEALS, deals.TOPICS, tmp_path, name="x", on_progress=cancel)
    assert not list(tmp_path.iterdir())


def test_the_numpy_bilstm_agrees_with_torch():
    network, runs = hierarchical_training._Voter(8, 3).eval(), torch.randn(4, hierarchical.RUN, 8)
    ours = hierarchical.voter_logits(as_arrays(network), runs.numpy())
    np.testing.assert_allclose(ours, network(runs).detach(), atol=1e-4)


def test_the_numpy_phrase_network_agrees_with_torch(monkeypatch):
    monkeypatch.setattr(torch.nn.functional, "dropout", lambda values, share: values)
    embeddings = starter_embeddings()
    features = Features(ClauseDocument.of(["The Supplier shall deliver the goods."]), embeddings.terms, embeddings)
    words = torch.tensor(embeddings.directions[np.append(features.words.ids, 0)])[None]
    surroundings = torch.tensor(phrases.SURROUNDINGS_SCALE * features.surroundings())
    network = phrases_training._Network(words.shape[2], surroundings.shape[1], 3)
    ours = phrases.phrase_logits([as_arrays(network)], features)
    np.testing.assert_allclose(ours, network(words, surroundings).detach(), atol=1e-4)
