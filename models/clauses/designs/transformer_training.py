"""Train the designs that fine-tune an encoder on the sentences that TF-IDF passes."""

from functools import cache

import numpy as np
from scipy.special import expit

from models.clauses.cutoffs import held_out_curves
from models.clauses.designs.fine_tuning import fine_tune, on_gpu, topic_head
from models.clauses.designs.fitting import ScheduledAdamW, loss_of, rare_topic_weights, tensor
from models.clauses.designs.tfidf_training import fit_regressions, linear_files
from models.clauses.designs.transformer import GATE, UNREAD, pieces_of
from models.clauses.encoder import Pieces
from models.clauses.encoder_export import Pooled, sentence_vectors
from models.clauses.training_set import ClauseTrainingSet, TrainedDesign

_PROBE_STEPS = 1500


def train_sentence(data: ClauseTrainingSet, base: str) -> TrainedDesign:
    """Train the design that reads a sentence alone."""
    return _train(data, base, with_context=False)


def train_context(data: ClauseTrainingSet, base: str) -> TrainedDesign:
    """Train the design that also reads its neighbours."""
    return _train(data, base, with_context=True)


def _train(data: ClauseTrainingSet, base: str, with_context: bool) -> TrainedDesign:
    """The first fold is left out, to set the cut-offs on."""
    network = Pooled(base)
    network.head = topic_head(network.encoder.config.hidden_size, len(data.topics))
    seen = data.fold != 0
    matrix = data.terms.matrix(data.texts)
    gate = fit_regressions(data, matrix, seen, (0, 0.05))
    passed = (matrix @ gate[:-1] + gate[-1]).max(axis=1) >= GATE
    relevant = data.targets.max(axis=1) > 0
    places = [(document, number) for document in data.documents for number in range(len(document.sentences))]

    @cache
    def read(row: int) -> Pieces:
        return pieces_of(network.tokenizer, *places[row], with_context)

    chances = (seen & (passed | relevant)).astype(float)
    if not on_gpu():
        _fit_head(data, network, np.flatnonzero(chances))
        chances[~relevant] *= min(1, chances[relevant].sum() / max(1, chances[~relevant].sum()))
    fine_tune(data, network, chances, read, lambda done: data.progress(0.35 + 0.6 * done, "Fine-tuning the encoder"))
    encoder = network.export()
    logits = np.full(data.labels.shape, UNREAD)
    for row in np.flatnonzero(~seen & passed & relevant).tolist():
        data.progress(0.95, "Setting the cut-offs")
        logits[row] = encoder.run(read(row))
    curves = held_out_curves(expit(logits[~seen]), data.targets[~seen] > 0)
    return TrainedDesign(encoder.files | linear_files(data, gate), curves)


def _fit_head(data: ClauseTrainingSet, network: Pooled, rows: np.ndarray) -> None:
    """Fit the head on frozen vectors first: a random one would spend a short run's steps on undoing the encoder."""
    vectors = sentence_vectors(data, Pooled(network.base).export(), (0.05, 0.35))
    positive = rare_topic_weights(data)
    optimiser = ScheduledAdamW(network.head.parameters(), 5e-3, 0.1, _PROBE_STEPS)
    for batch in np.random.default_rng(data.seed).choice(rows, (_PROBE_STEPS, 128)):
        logits = network.head(tensor(vectors[batch]))
        optimiser.step(loss_of(logits, data.targets[batch], data.weights[batch], positive))
