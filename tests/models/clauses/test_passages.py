import numpy as np
import pytest

from models.clauses.cutoffs import RECALLS, held_out_curves
from models.clauses.interface import ClauseDocument
from models.clauses.passages import find_passages, join_sentences

SENTENCES = ["Assignment", "It may not assign.", "It shall not:", "(a) lend it; or", "(b) sell it.", "It shall pay."]


def test_runs_are_joined():
    assert join_sentences(np.array([1, 1, 0, 0, 1], bool)) == [range(2), range(4, 5)]
    assert join_sentences(np.zeros(0, bool)) == []


@pytest.mark.parametrize(("join_neighbours", "relevant"), [(True, [range(1, 5)]), (False, [range(1, 2), range(2, 5)])])
def test_neighbours_or_only_the_parts_of_a_statement_are_joined(join_neighbours, relevant):
    scores = np.array([[0], [0.9], [0.6], [0.5], [0.55], [0.01]])
    *found, weak = find_passages(ClauseDocument.of(SENTENCES), ["A"], scores, np.array([0.1]), join_neighbours)
    assert [(passage.sentences, passage.relevant) for passage in found] == [(run, True) for run in relevant]
    assert (weak.sentences, weak.relevant, weak.score) == (range(5, 6), False, 0.01)


@pytest.mark.parametrize("seed", range(20))
def test_relevant_passages_cover_exactly_the_sentences_over_the_cutoff(seed):
    rng = np.random.default_rng(seed)
    document = ClauseDocument.of(rng.choice(SENTENCES, rng.integers(1, 30)).tolist())
    scores, cutoffs = rng.random((len(document.texts), 3)) ** 6, rng.random(3) ** 8
    covered = np.zeros(scores.shape, int)
    for passage in find_passages(document, "012", scores, cutoffs, seed % 2 == 0):
        assert document.text[passage.start : passage.end] == "\n".join(document.texts[n] for n in passage.sentences)
        assert passage.relevant == (passage.score >= cutoffs[int(passage.topic)])
        covered[passage.sentences, int(passage.topic)] += passage.relevant
    assert (covered == (scores >= cutoffs)).all()


@pytest.mark.parametrize("recall", [0.5, 0.8, 0.9])
def test_cutoffs_reach_their_recall_on_fresh_scores(recall):
    seen, fresh = np.random.default_rng(0).beta([4, 1, 0.3], 2, (2, 2000, 3))
    cutoffs = held_out_curves(seen, np.ones(seen.shape, bool))[:, np.abs(RECALLS - recall).argmin()]
    assert (fresh >= cutoffs).mean() == pytest.approx(recall, abs=0.02)
    assert cutoffs[0] > cutoffs[2]
