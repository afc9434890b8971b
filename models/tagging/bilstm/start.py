"""The network and vocabulary that a training run begins with."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from models.folder import VOCABULARY, ModelError, read_folder
from models.tagging.bilstm.export import import_weights
from models.tagging.bilstm.lattice import tag_names
from models.tagging.bilstm.network import BilstmNetwork
from models.tagging.bilstm.tagger import KIND
from models.tagging.bilstm.vectors import learn_vectors, read_glove
from models.tagging.settings import Sizes, TrainingSettings
from models.text.vocabulary import Vocabulary


def fresh_network(
    words: Sequence[str], texts: Iterable[str], labels: Sequence[str], settings: TrainingSettings
) -> tuple[BilstmNetwork, Vocabulary]:
    vocabulary = Vocabulary(words)
    if settings.glove:
        listed, vectors = read_glove(Path(settings.glove), vocabulary.ids)
        vocabulary = vocabulary.extended(listed)
        rows = np.array([vocabulary.ids[word] for word in listed])
    else:
        vectors = learn_vectors(texts, vocabulary, settings.sizes.word, settings.seed)
        rows = np.flatnonzero(vectors.any(axis=1))
        vectors = vectors[rows]
    sizes = replace(settings.sizes, word=vectors.shape[1])
    network = BilstmNetwork(sizes, len(vocabulary), len(tag_names(labels)), settings.dropout)
    network.words.weight.data[rows] = torch.from_numpy(vectors)
    return network, vocabulary


def continued_network(
    folder: Path, words: Sequence[str], labels: Sequence[str], settings: TrainingSettings
) -> tuple[BilstmNetwork, Vocabulary]:
    manifest, files = read_folder(folder)
    if manifest.tagger["kind"] != KIND:
        raise ModelError(f"A BiLSTM-CRF cannot continue from the {manifest.tagger['kind']} model in {folder}.")
    if settings.glove:
        raise ModelError("A GloVe file is for training from nothing: a model that is continued keeps its vectors.")
    vocabulary = Vocabulary(json.loads(files[VOCABULARY])).extended(words)
    tags, saved_tags = tag_names(labels), tag_names(manifest.labels)
    network = BilstmNetwork(Sizes(**manifest.tagger["sizes"]), len(vocabulary), len(tags), settings.dropout)
    import_weights(network, files, {new: saved_tags.index(tag) for new, tag in enumerate(tags) if tag in saved_tags})
    return network, vocabulary
