"""Fine-tune an encoder with one head for all topics, on the relevant sentences and a sample of the others."""

import re

import numpy as np
from scipy.special import expit
from torch import nn

from models.clauses.cutoffs import held_out_curves
from models.clauses.designs.fitting import Descent, batches_by_length, loss_of, rare_topic_weights, tensor
from models.clauses.designs.tfidf_training import fit_regressions, linear_files
from models.clauses.designs.transformer import GATE, UNREAD, pieces_of
from models.clauses.encoder_export import Pooled, sentence_vectors
from models.clauses.lesson import Lesson, Trained

_BATCH, _EPOCHS = 16, 4
_MOST_ON_A_CPU = 5000
"""Sentences read in all, which takes MiniLM some minutes on one core."""
_ENCODER_RATE, _HEAD_RATE = 1e-4, 2e-3
_PROBE_STEPS = 1500


def train_sentence(lesson: Lesson, base: str) -> Trained:
    return _train(lesson, base, with_context=False)


def train_context(lesson: Lesson, base: str) -> Trained:
    return _train(lesson, base, with_context=True)


def _train(lesson: Lesson, base: str, with_context: bool) -> Trained:
    """The first fold is left out, to set the cut-offs on."""
    network, seen = Pooled(base), lesson.fold != 0
    vectors = sentence_vectors(lesson, network.export(), 0.3)
    matrix = lesson.terms.matrix(lesson.texts)
    gate = fit_regressions(lesson, matrix, seen, (0.3, 0.35))
    passed, relevant = (matrix @ gate[:-1] + gate[-1]).max(axis=1) >= GATE, lesson.targets.max(axis=1) > 0
    rows = np.flatnonzero(seen & (passed | relevant))
    places = [(document, number) for document in lesson.documents for number in range(len(document.sentences))]

    def read(row: int) -> tuple[list[int], int]:
        return pieces_of(network.tokenizer, *places[row], with_context)

    network.head = _probe(lesson, vectors, rows)
    balanced = lesson.subsample(rows, int(relevant[rows].sum()))
    _fine_tune(lesson, network, balanced, list(map(read, balanced)))
    encoder, logits = network.export(), np.full(lesson.labels.shape, UNREAD)
    for row in np.flatnonzero(~seen & passed & relevant).tolist():
        lesson.tell(0.95, "Setting the cut-offs")
        logits[row] = encoder.run(*read(row))
    curves = held_out_curves(expit(logits[~seen]), lesson.targets[~seen] > 0)
    return Trained(encoder.files | linear_files(lesson, gate), curves)


def _probe(lesson: Lesson, vectors: np.ndarray, rows: np.ndarray) -> nn.Module:
    """A head fitted on frozen vectors first: a random one would spend a short run's steps on undoing the encoder."""
    positive, chance = rare_topic_weights(lesson), np.random.default_rng(lesson.seed)
    topics = nn.Linear(vectors.shape[1], len(lesson.topics))
    nn.init.constant_(topics.bias, -4)
    head = nn.Sequential(nn.LayerNorm(vectors.shape[1], elementwise_affine=False), nn.Dropout(0.1), topics)
    descent = Descent(head.to(positive.device).parameters(), 5e-3, 0.1, _PROBE_STEPS)
    for batch in chance.choice(rows, (_PROBE_STEPS, 128)):
        descent.step(loss_of(head(tensor(vectors[batch])), lesson.targets[batch], lesson.weights[batch], positive))
    return head


def _fine_tune(lesson: Lesson, network: Pooled, rows: np.ndarray, read: list[tuple[list[int], int]]) -> None:
    positive, chance = rare_topic_weights(lesson), np.random.default_rng(lesson.seed)
    lengths, own = np.array([(len(pieces), own) for pieces, own in read]).T
    batches = [batch for _ in range(_EPOCHS) for batch in batches_by_length(lengths, 1 + len(rows) // _BATCH, chance)]
    if positive.device.type == "cpu":
        batches = batches[: _MOST_ON_A_CPU // _BATCH]
        _freeze_lower_half(network.encoder)
    network.to(positive.device).train()
    groups = [{"params": network.encoder.parameters()}, {"params": network.head.parameters(), "lr": _HEAD_RATE}]
    descent = Descent(groups, _ENCODER_RATE, 0.01, len(batches))
    for step, batch in enumerate(batches):
        lesson.tell(0.35 + 0.6 * step / len(batches), "Fine-tuning the encoder")
        places = np.arange(lengths[batch].max())
        pieces = np.array([np.pad(read[one][0], (0, len(places) - lengths[one])) for one in batch])
        shares = ((places < own[batch, None]) / own[batch, None]).astype(np.float32)
        logits = network(tensor(pieces), tensor(shares), tensor(places < lengths[batch, None]))
        descent.step(loss_of(logits, lesson.targets[rows[batch]], lesson.weights[rows[batch]], positive))


def _freeze_lower_half(encoder: nn.Module) -> None:
    layers = {name: re.search(r"\.(\d+)\.", name) for name, _ in encoder.named_parameters()}
    count = 1 + max((int(found[1]) for found in layers.values() if found), default=0)
    for name, weight in encoder.named_parameters():
        weight.requires_grad_((found := layers[name]) is not None and int(found[1]) >= count // 2)
