"""What every training run begins with."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

from models.tagging.examples import usable_examples
from models.tagging.interface import Example, Progress
from models.tagging.model import load_model
from models.text.vocabulary import count_groups, shared_words


class Run:
    """The checked examples, the model to continue from, the clock, and whoever follows the progress."""

    def __init__(
        self,
        examples: Sequence[Example],
        labels: Sequence[str],
        start_from: Path | None,
        on_progress: Callable[[Progress], None] | None,
    ) -> None:
        self._began, self._cpu_began = time.perf_counter(), time.process_time()
        self._on_progress = on_progress
        self.labels = labels
        self.examples = usable_examples(examples, labels)
        self.start = load_model(start_from) if start_from else None

    def tell(self, done: float, message: str) -> None:
        if self._on_progress:
            self._on_progress(Progress(done, message))

    def words(self) -> list[str]:
        """Those that a model may keep: none is particular to one group of documents."""
        return shared_words(count_groups((example.group, example.sentence.text) for example in self.examples))

    def times(self) -> dict[str, float]:
        return {"seconds": time.perf_counter() - self._began, "cpu_seconds": time.process_time() - self._cpu_began}
