"""The NumPy lattice against pytorch-crf, and against listing every path."""

from itertools import pairwise, product

import numpy as np
import pytest
import torch
from torchcrf import CRF

from models.tagging.bilstm.crf import BioCrf, as_transitions
from models.tagging.bilstm.lattice import Lattice, tag_names
from models.text.bio import bio_to_spans

TAGS = tag_names(["A", "B"])
LENGTHS = np.array([3, 1, 9, 4, 9, 2])


@pytest.fixture(params=range(4))
def problem(request):
    torch.manual_seed(request.param)
    crf = BioCrf(len(TAGS))
    for scores in crf.parameters():
        torch.nn.init.normal_(scores)
    crf.forbid_illegal_moves()
    emissions = (torch.randn(LENGTHS.max(), len(LENGTHS), len(TAGS)) * 2).requires_grad_()
    mask = torch.from_numpy(np.arange(LENGTHS.max())[:, None] < LENGTHS)
    lattice = Lattice(flat(emissions, mask), LENGTHS, as_transitions(*crf.scores()))
    return crf, emissions, mask, lattice


def flat(padded, mask):
    return padded.detach().transpose(0, 1)[mask.T].numpy()


def test_viterbi_matches_pytorch_crf_and_is_legal_bio(problem):
    crf, emissions, mask, lattice = problem
    paths = crf.decode(emissions, mask)
    assert lattice.best_tags.tolist() == [tag for path in paths for tag in path]
    for path in paths:
        names = ["O", *(TAGS[tag] for tag in path)]
        assert all(before[2:] == tag[2:] for before, tag in pairwise(names) if tag.startswith("I-"))


def test_marginals_are_the_gradient_of_pytorch_crfs_normalizer(problem):
    crf, emissions, mask, lattice = problem
    normalizer = crf._compute_normalizer(emissions, mask)
    (gradient,) = torch.autograd.grad(normalizer.sum(), emissions)
    np.testing.assert_allclose(lattice.log_partition, normalizer.detach(), rtol=1e-5)
    np.testing.assert_allclose(lattice.marginals, flat(gradient, mask), atol=1e-5)


def test_loss_and_gradients_match_pytorch_crf_on_full_labels(problem):
    crf, emissions, mask, lattice = problem
    tags = torch.zeros(mask.shape, dtype=torch.long)
    tags.T[mask.T] = torch.from_numpy(lattice.best_tags)
    ours = crf.loss(emissions, torch.nn.functional.one_hot(tags, len(TAGS)).bool(), mask)
    theirs = -CRF.forward(crf, emissions, tags, mask, reduction="none")
    np.testing.assert_allclose(ours.detach(), theirs.detach(), atol=1e-4)
    np.testing.assert_allclose(lattice.best_probability(), theirs.detach().neg().exp(), atol=1e-4)
    weights = torch.arange(1.0, len(LENGTHS) + 1)
    gradients = [torch.autograd.grad((loss * weights).sum(), [emissions, *crf.scores()]) for loss in (ours, theirs)]
    for one, other in zip(*gradients, strict=True):
        np.testing.assert_allclose(one, other, atol=1e-3)


def test_a_sentence_where_anything_is_allowed_teaches_nothing(problem):
    crf, emissions, mask, _ = problem
    assert crf.loss(emissions, torch.ones_like(emissions).bool(), mask).abs().max() < 1e-6


def test_span_probability_is_the_sum_over_the_paths_that_hold_the_span(problem):
    crf, emissions, _, lattice = problem
    checked = 0
    for sentence in np.flatnonzero(LENGTHS <= 4):
        first, length = lattice.firsts[sentence], LENGTHS[sentence]
        tokens = [(row, row) for row in range(first, first + length)]
        paths = list(product(range(len(TAGS)), repeat=length))
        repeated = emissions[:length, [sentence] * len(paths)]
        everywhere = torch.ones(repeated.shape[:2], dtype=torch.bool)
        probabilities = crf(repeated, torch.tensor(paths).T, everywhere, reduction="none").exp().detach().numpy()
        holdings = [bio_to_spans(tokens, [TAGS[tag] for tag in path]) for path in paths]
        for span in bio_to_spans(tokens, [TAGS[tag] for tag in lattice.best_tags[first : first + length]]):
            total = probabilities[[span in spans for spans in holdings]].sum()
            assert lattice.span_probability(span.start, span.end) == pytest.approx(total, abs=1e-4)
            checked += 1
    assert checked


def test_a_long_confident_sentence_does_not_overflow():
    emissions = np.random.default_rng(0).normal(size=(5000, len(TAGS))) * 40
    lattice = Lattice(emissions, np.array([5000]), as_transitions(*BioCrf(len(TAGS)).scores()))
    np.testing.assert_allclose(lattice.marginals.sum(axis=1), 1)
