"""Arrays as safetensors, with large matrices in one byte a weight."""

import numpy as np
import safetensors.numpy

_SCALE = ".scale"
_LARGE = 20_000


def pack(arrays: dict[str, np.ndarray]) -> bytes:
    """Turn arrays into the content of a file."""
    stored = {}
    for name, array in arrays.items():
        if array.dtype.kind == "f" and array.ndim == 2 and array.size > _LARGE:
            stored[name + _SCALE] = scale = (np.abs(array).max(axis=0).clip(1e-12) / 127).astype(np.float32)
            array = np.rint(array / scale).astype(np.int8)
        stored[name] = np.ascontiguousarray(array)
    return safetensors.numpy.save(stored)


def unpack(content: bytes) -> dict[str, np.ndarray]:
    """Read back what `pack` wrote."""
    stored = safetensors.numpy.load(content)
    return {
        name: array * stored[name + _SCALE] if name + _SCALE in stored else array
        for name, array in stored.items()
        if not name.endswith(_SCALE)
    }


def pack_several(networks: list[dict[str, np.ndarray]], name: str) -> dict[str, bytes]:
    """Give each network a numbered file."""
    return {f"{name}-{number}.safetensors": pack(network) for number, network in enumerate(networks, 1)}


def unpack_several(files: dict[str, bytes], name: str) -> list[dict[str, np.ndarray]]:
    """Read back what `pack_several` wrote."""
    return [unpack(content) for file, content in files.items() if file.startswith(f"{name}-")]
