"""What can be chosen about a transformer's training. This module is light: it imports no torch."""

from dataclasses import dataclass

from models.encoders.markers import MIN_WINDOW

DEVICES = ("auto", "cpu", "cuda")
PRECISIONS = ("auto", "float32", "bfloat16", "float16")


@dataclass(frozen=True, slots=True)
class TransformerSettings:
    seed: int = 0
    device: str = "auto"
    precision: str = "auto"
    """Unless it is named: float32 on a CPU, and on a GPU bfloat16 where it is native, else float16."""
    threads: int = 1
    epochs: int = 12
    """The most passes. There are fewer, down to `min_epochs`, where they would read more than `word_budget`."""
    min_epochs: int = 3
    word_budget: int = 400_000
    batch_pieces: int = 640
    """Sub-words in a step, padding included."""
    window: int = 160
    """Sub-words read at once. The encoder's own limit applies if it is lower."""
    learning_rate: float | None = None
    """The encoder's. None suits it to the encoder's width."""
    head_rate: float = 3e-3
    hint_dropout: float = 0.3
    augment: bool = True
    empty_ratio: float = 0.6
    """Sentences without spans drawn into an epoch for each one with spans."""
    validation_share: float = 0.1
    filter_recall: float = 0.99
    checkpoint_seconds: float = 120

    def __post_init__(self) -> None:
        for name, choices in (("device", DEVICES), ("precision", PRECISIONS)):
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be one of {', '.join(choices)}.")
        for name in ("threads", "epochs", "min_epochs", "batch_pieces", "learning_rate", "head_rate"):
            if getattr(self, name) is not None and getattr(self, name) <= 0:
                raise ValueError(f"{name} must be above 0.")
        for name in ("hint_dropout", "validation_share", "filter_recall"):
            if not 0 <= getattr(self, name) <= 1:
                raise ValueError(f"{name} must be between 0 and 1.")
        for name, least in (("window", MIN_WINDOW), ("seed", 0), ("empty_ratio", 0)):
            if getattr(self, name) < least:
                raise ValueError(f"{name} must be at least {least}.")
