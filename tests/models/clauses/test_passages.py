import numpy as np
import pytest
from scipy.special import expit

from models.clauses.calibration import fit_intercept, fit_offsets
from models.clauses.checking import QueuedPassage, reranked
from models.clauses.cutoffs import RECALLS, held_out_curves
from models.clauses.interface import ClauseDocument
from models.clauses.passages import find_passages

SENTENCES = ["Assignment", "It may not assign.", "It shall not:", "(a) lend it; or", "(b) sell it.", "It shall pay."]


def test_the_parts_of_a_statement_are_joined_and_only_probable_passages_are_likely():
    scores = np.array([[0], [0.9], [0.2], [0.15], [0.17], [0.01]])
    found = find_passages(ClauseDocument.of(SENTENCES), ["A"], scores, np.array([0.1]), np.array([np.log(2)]))
    assert [(one.sentences, one.relevant, one.likely) for one in found] == [
        (range(1, 2), True, True),
        (range(2, 5), True, False),
        (range(5, 6), False, False),
    ]
    assert found[1].probability == pytest.approx(1 / 3)


def test_offsets_calibrate_each_topic_by_contract():
    rng = np.random.default_rng(0)
    logits = rng.normal(-3, 2, (3000, 4, 2))
    present = rng.random((3000, 2)) < expit(logits.max(axis=1) + np.array([-0.5, 1.5]))
    assert fit_offsets(list(logits), list(present[:, None])) == pytest.approx([-0.5, 1.5], abs=0.15)


def test_a_new_topics_intercept_follows_the_answers():
    rng = np.random.default_rng(0)
    logits = rng.normal(-2, 2, 3000)
    assert fit_intercept(logits, rng.random(3000) < expit(logits + 2)) == pytest.approx(2, abs=0.2)
    assert fit_intercept(np.zeros(0), np.zeros(0)) == 0


def test_decisions_move_the_passages_that_are_worded_alike():
    accepted, rejected = "The Buyer may terminate on a merger of the Seller.", "Control panels are painted grey."
    judged = [QueuedPassage(1, accepted, 0.3, True), QueuedPassage(2, rejected, 0.3, False)]
    texts = [(3, accepted.replace("Buyer", "Bank")), (4, rejected), (2, rejected)]
    alike, unlike, same_contract = reranked([QueuedPassage(*one, 0.3) for one in texts], judged)
    assert alike > 0.35 > 0.28 > unlike > same_contract
    assert reranked([QueuedPassage(1, accepted, 0.3)], []) == pytest.approx([0.3])


@pytest.mark.parametrize("seed", range(20))
def test_relevant_passages_cover_exactly_the_sentences_over_the_cutoff(seed):
    rng = np.random.default_rng(seed)
    document = ClauseDocument.of(rng.choice(SENTENCES, rng.integers(1, 30)).tolist())
    scores, cutoffs = rng.random((len(document.texts), 3)) ** 6, rng.random(3) ** 8
    covered = np.zeros(scores.shape, int)
    for passage in find_passages(document, "012", scores, cutoffs, np.zeros(3)):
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
