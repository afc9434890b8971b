"""Cut long sequences into overlapping windows, for networks that read only so much at once."""

from typing import NamedTuple

import numpy as np


class Windows(NamedTuple):
    """Runs of rows. Each row of a sentence is in the core of exactly one window."""

    sentences: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    core_starts: np.ndarray
    core_stops: np.ndarray


def cut_windows(lengths: np.ndarray, size: int) -> Windows:
    """Cut long sentences into even, overlapping windows of at most `size` tokens. An empty sentence gets none."""
    margin = size // 8
    windows = []
    first = 0
    for sentence, length in enumerate(lengths.tolist()):
        count = min(length, 1) if length <= size else -(-length // (size - 2 * margin))
        for part in range(count):
            core_start, core_stop = length * part // count, length * (part + 1) // count
            start, stop = max(0, core_start - margin), min(length, core_stop + margin)
            windows.append((sentence, first + start, stop - start, first + core_start, first + core_stop))
        first += length
    return Windows(*np.array(windows, np.int64).reshape(-1, len(Windows._fields)).T)
