"""Round an ONNX graph's weights to int8."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path


def quantised(graph: Path, operators: Sequence[str] = ("MatMul", "Gather")) -> bytes:
    """Return the ONNX graph at this path with int8 weights in these operators. It is written beside it."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    from onnxruntime.quantization import QuantType, quantize_dynamic

    # Without VNNI, x86 adds products in 16 bits, which the full range of weights would overflow.
    options = {"per_channel": True, "reduce_range": True, "weight_type": QuantType.QInt8}
    with _root_logger_silenced():
        quantize_dynamic(graph, graph.with_name("int8.onnx"), list(operators), **options)
    return graph.with_name("int8.onnx").read_bytes()


@contextmanager
def _root_logger_silenced() -> Iterator[None]:
    """The quantiser gives advice that no user can act on, through the root logger."""
    level = logging.root.level
    logging.root.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logging.root.setLevel(level)
