"""Finds out whether training can use a GPU."""

import subprocess
import sys
from collections.abc import Mapping

from annotation.errors import RefusedError

# In a process of its own: a broken driver may crash it, and CUDA does not survive a worker's fork.
TRIAL = """
import torch
from models.devices import choose_device
print(torch.cuda.get_device_name() if torch.cuda.is_available() else "", flush=True)
choose_device("cuda")
"""
FIX = (
    "See that `nvidia-smi` lists it, and install a build of torch for that card and driver. PyPI's needs driver 580 "
    "and a Turing card or newer. LEXISCAN_DEVICE=cpu trains without it."
)


def gpu_name(environment: Mapping[str, str] | None = None) -> str:
    """The name of the first GPU, once a kernel has run on it. torch also lists cards that its build cannot use."""
    done = subprocess.run([sys.executable, "-P", "-c", TRIAL], env=environment, capture_output=True, text=True)
    name = done.stdout.strip()
    if done.returncode:
        raise RefusedError(f"PyTorch sees {name}, but cannot compute on it." if name else "PyTorch sees no GPU.")
    return name
