"""Choose the device that torch works on."""

import torch

from models.folder import ModelError


def choose_device(wanted: str) -> str:
    """Return `cuda` or `cpu`, for a wish that may also be `auto`."""
    usable = wanted != "cpu" and _runs_a_kernel()
    if wanted == "cuda" and not usable:
        raise ModelError("Training was asked to use a GPU, but torch finds no CUDA device that it can run on.")
    return "cuda" if usable else "cpu"


def _runs_a_kernel() -> bool:
    """torch also lists a card that is too old for its build."""
    try:
        return torch.cuda.is_available() and bool(torch.ones(1, device="cuda").add(1).item())
    except RuntimeError:
        return False
