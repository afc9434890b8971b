"""What can be chosen about a training run. This module is light: it imports no torch."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True, slots=True)
class Sizes:
    word: int = 64
    character: int = 16
    spelling: int = 48
    """The width of what the character encoder makes of a token."""
    character_encoder: Literal["cnn", "lstm"] = "cnn"
    flags: int = 32
    hidden: int = 96
    """In each direction."""
    layers: int = 1

    def __post_init__(self) -> None:
        if min(self.word, self.character, self.spelling, self.flags, self.hidden, self.layers) < 1:
            raise ValueError("Every size must be at least 1.")
        if self.character_encoder not in ("cnn", "lstm"):
            raise ValueError('character_encoder must be "cnn" or "lstm".')
        if self.character_encoder == "lstm" and self.spelling % 2:
            raise ValueError("A character BiLSTM needs an even spelling size.")


@dataclass(frozen=True, slots=True)
class TrainingSettings:
    seed: int = 0
    sizes: Sizes = Sizes()
    """Ignored when training continues from a model, which keeps its own."""
    glove: Path | None = None
    """Word vectors to start from. Their width replaces `sizes.word`."""
    epochs: int = 30
    """The most passes. There are fewer, down to `min_epochs`, where they would read more than `word_budget`."""
    min_epochs: int = 8
    word_budget: int = 400_000
    patience: int = 10
    tolerance: float = 0.03
    """A later epoch is kept unless its validation F1 is this far below the best: smaller gaps are mostly noise."""
    batch_size: int = 32
    window: int = 192
    learning_rate: float = 5e-3
    fine_tuning_rate: float = 0.1
    """The share of the learning rate that the layers below the output get when training continues from a model."""
    fine_tuning_epochs: int = 10
    """The most passes when training continues from a model that has all the labels."""
    new_label_rate: float = 0.2
    new_label_epochs: int = 15
    """These two take the place of the two above when a label is added."""
    dropout: float = 0.3
    word_dropout: float = 0.06
    hint_dropout: float = 0.4
    augment: bool = True
    empty_ratio: float = 1.0
    """Sentences without spans drawn into an epoch for each one with spans."""
    validation_share: float = 0.1
    filter_recall: float = 0.99
    device: str = "cpu"
    threads: int = 1
    checkpoint_seconds: float = 20

    def __post_init__(self) -> None:
        counts = ("epochs", "min_epochs", "fine_tuning_epochs", "new_label_epochs", "patience", "batch_size", "window")
        for name in (*counts, "threads", "learning_rate"):
            if getattr(self, name) <= 0:
                raise ValueError(f"{name} must be above 0.")
        for name in ("dropout", "word_dropout", "hint_dropout", "validation_share", "filter_recall"):
            if not 0 <= getattr(self, name) <= 1:
                raise ValueError(f"{name} must be between 0 and 1.")


PRESETS = {
    "default": TrainingSettings(),
    "thorough": TrainingSettings(epochs=20, min_epochs=20),
    "tiny": TrainingSettings(sizes=Sizes(word=16, character=8, spelling=16, flags=8, hidden=24), epochs=8),
    # LexiScan Auto, by Sethiya and Puranik.
    "paper": TrainingSettings(
        sizes=Sizes(word=200, character=25, spelling=50, character_encoder="lstm", hidden=256, layers=2),
        min_epochs=30,
        patience=5,
        tolerance=0,
        window=128,
        learning_rate=1e-3,
        dropout=0.4,
    ),
}
