"""Where a model runs: its threads, its device, and the ONNX Runtime sessions that do the work."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True, slots=True)
class Runtime:
    """What a machine offers a model. None of it changes what the model has learnt."""

    threads: int = 1
    device: str = "cpu"
    """Where a pretrained encoder reads: `cpu` or `cuda`."""
    vectors: Path | None = None
    """A file in which an encoder's vectors are kept. They are as confidential as the sentences."""


def open_session(graph: bytes | Path, threads: int) -> Any:
    """Load an ONNX graph for the CPU."""
    # Nothing leaves the machine, and the runtime reads this switch as it is imported.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
