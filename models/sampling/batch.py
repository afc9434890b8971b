"""Makes a batch out of scored sentences."""

import heapq
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

# Opening a task costs about as much as reading this many words.
TASK_COST_WORDS = 10
SAME_DOCUMENT_DISCOUNT = 0.7


class Candidate(NamedTuple):
    worth: float
    words: int
    document: int
    fingerprint: int


def choose_batch(candidates: Sequence[Candidate], size: int) -> list[int]:
    """Indices, best first: most worth for the reading it takes, spread over documents, the same words only once."""
    taken_from: Counter[int] = Counter()

    def entry(index: int) -> tuple[float, int]:
        candidate = candidates[index]
        discount = SAME_DOCUMENT_DISCOUNT ** taken_from[candidate.document]
        return -candidate.worth * discount / (candidate.words + TASK_COST_WORDS) ** 0.25, index

    heap = sorted(map(entry, range(len(candidates))))
    chosen: dict[int, int] = {}
    while heap and len(chosen) < size:
        best = heapq.heappop(heap)
        candidate = candidates[best[1]]
        if candidate.fingerprint in chosen:
            continue
        if (now := entry(best[1])) != best:
            heapq.heappush(heap, now)
        else:
            chosen[candidate.fingerprint] = best[1]
            taken_from[candidate.document] += 1
    return list(chosen.values())
