"""Run batches on a device: mixed precision, and smaller batches when memory runs out."""

import logging
import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch

from models.folder import ModelError
from models.tagging.transformer.network import TransformerNetwork
from models.tagging.transformer.pieces import Window
from models.tagging.transformer.settings import TransformerSettings

logger = logging.getLogger(__name__)
T = TypeVar("T")

WARM_UP = 0.06
_WINDOWS_A_STEP = 16
"""Every window's loss is divided by this, so it counts the same in a batch of short ones as in one of long ones."""


class TaggedWindow(NamedTuple):
    window: Window
    allowed: np.ndarray
    """For each token in the window, the tags that it may have."""
    weight: float


def choose_precision(wanted: str, device: str) -> str:
    if wanted != "auto":
        return wanted
    if device == "cpu":
        return "float32"
    return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float16"


def suited_rate(width: int) -> float:
    """BERT-base's usual 5e-5. Narrower encoders need more, and wider ones bear less."""
    return min(3e-3, 5e-5 * (768 / width) ** 2)


class Stepper:
    def __init__(self, network: TransformerNetwork, settings: TransformerSettings) -> None:
        """The settings' device, precision and learning rate must all have been chosen."""
        self.network = network.to(settings.device)
        self.most_pieces = settings.batch_pieces
        """What the device is known to hold at once."""
        self._settings = settings
        learnt = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
        body = [weight for name, weight in learnt.items() if name.startswith("encoder.")]
        head = [weight for name, weight in learnt.items() if not name.startswith("encoder.")]
        self._rates = (settings.learning_rate or 0.0, settings.head_rate)
        groups: list[dict[str, Any]] = [{"params": body}, {"params": head, "weight_decay": 0}]
        self.optimizer = torch.optim.AdamW(groups, fused=True)
        self.scaler = torch.amp.GradScaler(settings.device, init_scale=1024, enabled=settings.precision == "float16")

    def learn(self, tagged_windows: Sequence[TaggedWindow], share: float) -> float:
        """Take one step, `share` of the way through the schedule, and return the loss."""
        self.network.train()
        for group, rate in zip(self.optimizer.param_groups, self._rates, strict=True):
            group["lr"] = rate * min(share / WARM_UP, (1 - share) / (1 - WARM_UP))

        def accumulate(part: slice) -> float:
            windows, allowed, weights = zip(*tagged_windows[part], strict=True)
            with self._mixed_precision():
                scores = self.network.score(windows)
            losses = self.network.losses(scores, windows, allowed).float()
            loss = losses @ losses.new_tensor(weights) / _WINDOWS_A_STEP
            self.scaler.scale(loss).backward()
            return loss.item()

        loss = sum(self._in_parts([tagged.window for tagged in tagged_windows], accumulate))
        if not math.isfinite(loss):
            raise ModelError("Training diverged. Try a lower learning rate, or float32 precision.")
        self.scaler.unscale_(self.optimizer)
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 5.0, foreach=True)
        self.scaler.step(self.optimizer)
        self.scaler.update()
        return loss

    @torch.no_grad()
    def score(self, windows: Sequence[Window]) -> list[np.ndarray]:
        self.network.eval()
        with self._mixed_precision():
            parts = self._in_parts(windows, lambda part: self.network.score(windows[part]).cpu().numpy())
        return [scores for part in parts for scores in part]

    def close(self) -> None:
        """Drop the optimizer's state, twice the weights' size, which a cancelled run's traceback would keep."""
        self.optimizer.zero_grad()
        self.optimizer.state.clear()

    def _mixed_precision(self) -> AbstractContextManager[object]:
        precision = self._settings.precision
        return torch.autocast(self._settings.device, getattr(torch, precision), enabled=precision != "float32")

    def _in_parts(self, windows: Sequence[Window], work: Callable[[slice], T]) -> list[T]:
        """Do a batch in parts that fit. Their gradients add up, so a small device takes the same steps."""
        longest = max(len(window.pieces) for window in windows)
        while True:
            size = min(len(windows), max(1, self.most_pieces // longest))
            self.optimizer.zero_grad()
            try:
                return [work(slice(first, first + size)) for first in range(0, len(windows), size)]
            except torch.OutOfMemoryError:
                if size == 1:
                    raise
            # Only here, past the handler, has the traceback let go of the failed attempt's tensors.
            torch.cuda.empty_cache()
            self.most_pieces = size // 2 * longest
            logger.warning("The device ran out of memory; going on with %d sub-words at a time.", self.most_pieces)
