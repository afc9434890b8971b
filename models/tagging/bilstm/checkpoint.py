"""Save a training run's state, so that a killed run can go on to the very model that it would have made."""

import hashlib
import json
import logging
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor, nn

from models.tagging.interface import Example

logger = logging.getLogger(__name__)

STATE = "state.safetensors"


@dataclass
class RunState:
    curve: list[dict[str, Any]] = field(default_factory=list)
    """One point for each finished epoch."""
    losses: list[float] = field(default_factory=list)
    """One for each finished step of the epoch under way."""
    best_f1: float = 0.0
    kept_epoch: int = 0
    kept_weights: dict[str, Tensor] = field(default_factory=dict)


def fingerprint(network: nn.Module, examples: Iterable[Example], *choices: object) -> str:
    """Of all that decides the model: the first weights, the examples and any other choices."""
    digest = hashlib.sha256(safetensors.torch.save(network.state_dict()) + repr(choices).encode())
    for e in examples:
        digest.update(repr((e.sentence, e.spans, e.group, sorted(e.unknown), e.weight)).encode())
    return digest.hexdigest()


@dataclass
class Checkpoint:
    folder: Path
    fingerprint: str
    interval: float
    _saved_at: float = field(default_factory=time.monotonic)

    def save_if_due(self, network: nn.Module, optimizer: torch.optim.Optimizer, state: RunState) -> None:
        if time.monotonic() - self._saved_at < self.interval:
            return
        parts = {"network": network.state_dict(), "kept": state.kept_weights, "random": {"cpu": torch.get_rng_state()}}
        parts |= optimizer.state_dict()["state"]
        tensors = {f"{part}/{name}": tensor for part, named in parts.items() for name, tensor in named.items()}
        notes = {"fingerprint": self.fingerprint, "state": json.dumps(vars(state) | {"kept_weights": {}})}
        self.folder.mkdir(parents=True, exist_ok=True)
        aside = self.folder / f"{STATE}.part"
        safetensors.torch.save_file(tensors, aside, notes)
        aside.replace(self.folder / STATE)
        self._saved_at = time.monotonic()

    def resume(self, network: nn.Module, optimizer: torch.optim.Optimizer) -> RunState:
        """Load the saved state, if there is a sound one for this run."""
        parts: dict[str, dict[str, Tensor]] = defaultdict(dict)
        try:
            with safetensors.safe_open(self.folder / STATE, "pt") as file:
                notes = file.metadata()
                for key in file.offset_keys():
                    part, name = key.split("/")
                    parts[part][name] = file.get_tensor(key).clone()
        except FileNotFoundError:
            return RunState()
        except safetensors.SafetensorError:
            notes = {}
        if notes.get("fingerprint") != self.fingerprint:
            logger.warning("The checkpoint in %s is damaged or another run's; training starts afresh.", self.folder)
            return RunState()
        network.load_state_dict(parts["network"])
        torch.set_rng_state(parts["random"]["cpu"])
        moments = {int(part): named for part, named in parts.items() if part.isdigit()}
        optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
        return RunState(**json.loads(notes["state"]) | {"kept_weights": parts["kept"]})
