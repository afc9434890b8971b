"""Turn examples into batches of windows."""

from collections.abc import Sequence

import numpy as np

from models.tagging.bilstm.features import encode
from models.tagging.bilstm.fit import allowed_tags
from models.tagging.bilstm.lattice import tag_names
from models.tagging.interface import Example
from models.tagging.transformer.pieces import Splitter, Window
from models.tagging.transformer.stepping import TaggedWindow
from models.text.bio import spans_to_bio
from models.text.vocabulary import Vocabulary


def tag_windows(examples: Sequence[Example], labels: Sequence[str], splitter: Splitter) -> list[TaggedWindow]:
    names = tag_names(labels)
    sentences = [example.sentence for example in examples]
    encoded = encode(sentences, Vocabulary())
    tagged = map(spans_to_bio, encoded.tokens, (example.spans for example in examples))
    tags = np.array([names.index(tag) for sentence in tagged for tag in sentence], np.int64)
    tagged_windows = []
    for window in splitter.windows(sentences, encoded):
        example = examples[window.sentence]
        unmarked = np.array([[name == "O" or name[2:] in example.unknown for name in names]])
        tagged_windows.append(
            TaggedWindow(window, allowed_tags(tags[window.rows, None], unmarked)[:, 0], example.weight)
        )
    return tagged_windows


def bucket(windows: Sequence[Window], most_pieces: int, chance: np.random.Generator) -> list[list[int]]:
    """Group windows of similar length, so that little is spent on padding and every batch costs about the same."""
    lengths = np.array([len(window.pieces) for window in windows])
    batches: list[list[int]] = []
    longest = 0
    for number in np.argsort(lengths * chance.uniform(0.95, 1.05, len(lengths))).tolist():
        longest = max(longest, lengths[number])
        if not batches or (len(batches[-1]) + 1) * longest > most_pieces:
            batches.append([])
            longest = lengths[number]
        batches[-1].append(number)
    return [batches[number] for number in chance.permutation(len(batches))]
