"""What can be chosen about the training of a project's tagger. This module is light: it imports no torch."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class ContextualSettings:
    seed: int = 0
    members: int = 1
    """Networks over the encoder, whose scores are averaged."""
    width: int = 128
    """Of a token as the BiLSTM reads it. Each direction has half as many units. Both double for a large set."""
    epochs: float = 22
    """For about 200 sentences. Ten times the text gets half as many."""
    learning_rate: float = 5e-3
    dropout: float = 0.3
    margin: float = 2.0
    """By which a marked token's tag must win (Gimpel and Smith, 2010). It trades some precision for recall."""
    swap_share: float = 0.1
    """Of the spans in an epoch, that are replaced by another of their label (Dai and Adel, 2020)."""
    empty_ratio: float = 0.7
    """Sentences without spans drawn into an epoch for each one with spans."""
    weak_words: int = 40_000
    """The most that the encoder reads of sentences that were labelled from a register or by a model."""
    pool_words: int = 12_000
    """What the encoder reads of the unlabelled sentences, from which the small network learns to stand in for it."""
    checkpoint_seconds: float = 20


PRESETS = {
    "default": ContextualSettings(),
    "thorough": ContextualSettings(members=3, epochs=35, weak_words=400_000, pool_words=100_000),
    "tiny": ContextualSettings(width=32, epochs=6, learning_rate=0.02),
}
