"""A run's saved state: one safetensors file, written aside and then renamed."""

import json
import logging
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path

import safetensors
import safetensors.torch
from torch import Tensor

from models.tagging.transformer.stepping import Stepper

logger = logging.getLogger(__name__)

STATE = "transformer.safetensors"


@dataclass
class Place:
    """How far a run has come. Every random draw is seeded by its place, so no generator's state is kept."""

    curve: list[dict[str, float | None]] = field(default_factory=list)
    """One point for each finished epoch."""
    losses: list[float] = field(default_factory=list)
    """One for each finished step of the epoch under way."""


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    fingerprint: str
    """Of all that decides the model. A state saved under another is not resumed."""

    def save(self, stepper: Stepper, place: Place) -> None:
        tensors = _learnt(stepper)
        for number, moments in stepper.optimizer.state_dict()["state"].items():
            tensors |= {f"{number}/{name}": moment for name, moment in moments.items()}
        notes = {"fingerprint": self.fingerprint, "place": asdict(place), "scaler": stepper.scaler.state_dict()}
        self.folder.mkdir(parents=True, exist_ok=True)
        aside = self.folder / f"{STATE}.part"
        safetensors.torch.save_file(tensors, aside, {"notes": json.dumps(notes)})
        aside.replace(self.folder / STATE)

    def resume(self, stepper: Stepper) -> Place:
        """Load the saved state into the stepper, if there is one for this run."""
        try:
            with safetensors.safe_open(self.folder / STATE, "pt") as file:
                notes = json.loads(file.metadata()["notes"])
            if notes["fingerprint"] != self.fingerprint:
                logger.warning("The checkpoint in %s is another run's; training starts afresh.", self.folder)
                return Place()
            tensors = safetensors.torch.load_file(self.folder / STATE)
        except FileNotFoundError:
            return Place()
        except safetensors.SafetensorError:
            logger.warning("The checkpoint in %s is damaged; training starts afresh.", self.folder)
            return Place()
        for name, weight in _learnt(stepper).items():
            weight.copy_(tensors.pop(name))
        moments: dict[int, dict[str, Tensor]] = defaultdict(dict)
        for key, moment in tensors.items():
            number, name = key.split("/")
            moments[int(number)][name] = moment.clone()
        stepper.optimizer.load_state_dict(stepper.optimizer.state_dict() | {"state": moments})
        if notes["scaler"]:
            stepper.scaler.load_state_dict(notes["scaler"])
        return Place(**notes["place"])


def _learnt(stepper: Stepper) -> dict[str, Tensor]:
    return {name: weight.detach() for name, weight in stepper.network.named_parameters() if weight.requires_grad}
