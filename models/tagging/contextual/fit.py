"""The training loop of both networks."""

import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from models.tagging.bilstm.checkpoint import Checkpoint, RunState, fingerprint
from models.tagging.bilstm.fit import allowed_tags
from models.tagging.bilstm.lattice import tag_names
from models.tagging.contextual.inputs import Inputs
from models.tagging.contextual.network import ContextualNetwork
from models.tagging.contextual.settings import ContextualSettings
from models.tagging.contextual.terms import TermTable
from models.tagging.interface import Example
from models.text.bio import spans_to_bio

WINDOW = 192
LARGE_SET = 60_000
"""In the tokens of an epoch. From here on a wider network and larger batches pay."""
_USUAL_TOKENS = 7000
_BATCH_TOKENS = 400
_MIN_STEPS = 9
_MIN_EMPTY = 100
_CRF_RATE = 3
_TERM_RATE = 1
_TERM_RATE_BESIDE_VECTORS = 0.3
"""Terms learn the examples by heart, and would do so before the vectors had taught anything general."""
_WARM_UP = 0.05


class ContextualTrainer:
    """Fits one network to some examples, of which `inputs` are the inputs."""

    def __init__(
        self,
        examples: Sequence[Example],
        inputs: Inputs,
        table: TermTable,
        labels: Sequence[str],
        settings: ContextualSettings,
    ) -> None:
        self._examples = examples
        self._inputs = inputs
        self._settings = settings
        names = tag_names(labels)
        tagged = map(spans_to_bio, inputs.tokens, (example.spans for example in examples))
        self._tags = np.array([names.index(tag) for sentence in tagged for tag in sentence], np.int64)
        self._unmarked = np.array([[tag == "O" or tag[2:] in e.unknown for tag in names] for e in examples])
        self._weights = np.array([example.weight for example in examples], np.float32)
        self._rows = np.split(np.arange(len(self._tags)), np.cumsum(inputs.lengths)[:-1])
        self._spans = [_span_rows(rows, self._tags[rows]) for rows in self._rows]
        self._mentions: dict[int, list[np.ndarray]] = {}
        for rows in (rows for spans in self._spans for rows in spans):
            self._mentions.setdefault(self._tags[rows[0]], []).append(rows)

        tokens = sum(len(rows) for _, rows in self._draw(np.random.default_rng(settings.seed)))
        growth = 2 if tokens >= LARGE_SET and inputs.vectors.shape[1] else 1
        self._epochs = math.ceil(settings.epochs * min(1.2, (_USUAL_TOKENS / tokens) ** 0.3))
        self._batch_tokens = min(tokens // _MIN_STEPS, max(_BATCH_TOKENS, min(tokens // 40, 4 * _BATCH_TOKENS)))
        torch.manual_seed(settings.seed)
        self.network = ContextualNetwork(inputs, table, growth * settings.width, settings.dropout)
        weights = dict(self.network.named_parameters())
        crf = [weights.pop(name) for name in list(weights) if name.startswith("crf.")]
        terms = [weights.pop("votes"), weights.pop("own_terms")]
        groups: list[dict[str, Any]] = [
            {"params": list(weights.values())},
            {"params": terms},
            {"params": crf, "weight_decay": 0},
        ]
        self._rates = (1, _TERM_RATE_BESIDE_VECTORS if inputs.vectors.shape[1] else _TERM_RATE, _CRF_RATE)
        self._optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0.1, fused=True)

    def fit(self, on_progress: Callable[[float], None], checkpoint: Path | None = None) -> RunState:
        """Train. The rate falls to zero, so the last epoch is the one that is kept."""
        saving = None
        if checkpoint:
            inputs = fingerprint(self.network, self._examples, self._epochs, self._settings.seed)
            saving = Checkpoint(checkpoint, inputs, self._settings.checkpoint_seconds)
        state = saving.resume(self.network, self._optimizer) if saving else RunState()
        self.network.train()
        for epoch in range(len(state.curve), self._epochs):
            on_progress(epoch / self._epochs)
            # Each epoch has its own seed, so a resumed run deals the same batches.
            batches = self._batches(np.random.default_rng([self._settings.seed, epoch]))
            shares = (epoch + (np.arange(len(batches)) + 0.5) / len(batches)) / self._epochs
            loss = float(np.mean(list(map(self._step, batches, shares))))
            state = RunState([*state.curve, {"epoch": epoch + 1, "loss": loss, "validation_f1": None}])
            if saving:
                saving.save_if_due(self.network, self._optimizer, state)
        self.network.eval()
        return state

    def _draw(self, chance: np.random.Generator) -> Iterator[tuple[int, np.ndarray]]:
        """Every sentence with spans and a sample of the others, as the rows of windows, with some spans swapped."""
        bearing = [number for number, spans in enumerate(self._spans) if spans]
        empty = chance.permutation([number for number, spans in enumerate(self._spans) if not spans]).tolist()
        for number in bearing + empty[: max(_MIN_EMPTY, round(self._settings.empty_ratio * len(bearing)))]:
            rows = self._rows[number]
            for span in reversed(self._spans[number]):
                if chance.random() < self._settings.swap_share:
                    others = self._mentions[self._tags[span[0]]]
                    start = span[0] - self._rows[number][0]
                    rows = np.concatenate(
                        [rows[:start], others[chance.integers(len(others))], rows[start + len(span) :]]
                    )
            yield from ((number, window) for window in np.array_split(rows, -(-len(rows) // WINDOW)))

    def _batches(self, chance: np.random.Generator) -> list[list[tuple[int, np.ndarray]]]:
        """Windows of similar length, so that little is spent on padding."""
        batches: list[list[tuple[int, np.ndarray]]] = []
        for window in sorted(self._draw(chance), key=lambda window: len(window[1]) * chance.uniform(0.85, 1.15)):
            if not batches or len(batches[-1]) * len(window[1]) > self._batch_tokens:
                batches.append([])
            batches[-1].append(window)
        return [batches[number] for number in chance.permutation(len(batches))]

    def _step(self, windows: list[tuple[int, np.ndarray]], share: float) -> float:
        network = self.network
        rate = self._settings.learning_rate * min(1, share / _WARM_UP) * (1 - share)
        for group, factor in zip(self._optimizer.param_groups, self._rates, strict=True):
            group["lr"] = rate * factor
        sentences = [number for number, _ in windows]
        lengths = np.array([len(rows) for _, rows in windows])
        times = np.arange(lengths.max())
        rows = np.column_stack([rows.take(times, mode="clip") for _, rows in windows])
        tags = self._tags[rows]
        allowed = allowed_tags(tags, self._unmarked[sentences])
        handicap = np.float32(self._settings.margin) * (allowed & (tags > 0)[:, :, None])
        scores = network(self._inputs.padded(rows, lengths)) - torch.from_numpy(handicap)
        losses = network.crf.loss(scores, torch.from_numpy(allowed), torch.from_numpy(times[:, None] < lengths))
        loss = (losses * torch.from_numpy(self._weights[sentences])).sum() / 8
        self._optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0, foreach=True)
        self._optimizer.step()
        return losses.mean().item()


def _span_rows(rows: np.ndarray, tags: np.ndarray) -> list[np.ndarray]:
    """The rows of each span in one sentence."""
    marked = tags > 0
    return np.split(rows[marked], np.flatnonzero(tags[marked] % 2))[1:]
