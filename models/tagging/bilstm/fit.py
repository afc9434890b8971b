"""The training loop."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from models.tagging.bilstm.augment import Augmenter
from models.tagging.bilstm.checkpoint import Checkpoint, RunState
from models.tagging.bilstm.features import BilstmBatch, encode
from models.tagging.bilstm.interpolation import copy_weights
from models.tagging.bilstm.lattice import tag_names
from models.tagging.bilstm.network import BilstmNetwork
from models.tagging.bilstm.tagger import score_tokens
from models.tagging.interface import Example, Progress
from models.tagging.metrics import Score, micro_average, span_scores
from models.tagging.settings import TrainingSettings
from models.text.bio import bio_to_spans, spans_to_bio
from models.text.spans import Span
from models.text.vocabulary import UNKNOWN, Vocabulary
from models.text.windows import cut_windows

MIN_STOPPING_SPANS = 200
"""With fewer validation spans than this, the F1 is too noisy to choose an epoch by."""
MIN_EMPTY_SENTENCES = 150
EMPTY_FLOOR = 0.02
"""Added to every relevance as sentences are drawn, so that plain ones are seen too."""
MIN_REHEARSED = 60
MIN_BATCHES = 24
WARM_UP = 0.03


@dataclass
class BilstmTrainer:
    network: BilstmNetwork
    vocabulary: Vocabulary
    labels: Sequence[str]
    settings: TrainingSettings
    rehearsal: Sequence[Example] = ()
    body_rate: float = 1.0
    """The share of the learning rate that the layers below the output get."""

    def __post_init__(self) -> None:
        self._tags = tag_names(self.labels)
        self._chance = np.random.default_rng(self.settings.seed)
        parameters = dict(self.network.named_parameters())
        head = [parameters.pop(name) for name in list(parameters) if name.startswith(("output", "crf"))]
        self._optimizer = torch.optim.Adam([{"params": list(parameters.values())}, {"params": head}], fused=True)

    def fit(
        self,
        examples: Sequence[Example],
        relevance: np.ndarray,
        validation: Sequence[Example],
        on_progress: Callable[[Progress], None],
        checkpoint: Checkpoint | None = None,
    ) -> RunState:
        """Train, and leave the network with the weights of the epoch that is kept. `relevance` is the filter's."""
        settings = self.settings
        variation = random.Random()
        augmenter = Augmenter([*examples, *self.rehearsal], settings.hint_dropout, variation)
        epochs = planned_epochs(
            self._draw(examples, relevance), settings.min_epochs, settings.epochs, settings.word_budget
        )
        state = checkpoint.resume(self.network, self._optimizer) if checkpoint else RunState()
        while (epoch := len(state.curve) + 1) <= min(epochs, state.kept_epoch + settings.patience):
            # Each epoch has its own seed, so a resumed run can deal the same batches and skip those already done.
            self._chance = np.random.default_rng((settings.seed, epoch))
            variation.seed(f"{settings.seed} {epoch}")
            drawn = self._draw(examples, relevance)
            drawn = [augmenter.vary(example) for example in drawn] if settings.augment else drawn
            for share, loss in self.run_epoch(drawn, (epoch - 1) / epochs, epoch / epochs, skip=len(state.losses)):
                state.losses.append(loss)
                if checkpoint:
                    checkpoint.save_if_due(self.network, self._optimizer, state)
                if len(state.losses) % 50 == 1:
                    on_progress(Progress(share, f"Training the tagger: epoch {epoch} of {epochs}"))
            self._close_epoch(state, validation)
        if state.kept_weights:
            self.network.load_state_dict(state.kept_weights)
        return state

    def mistakes(self, examples: Sequence[Example]) -> int:
        """The spans that are missed, and those that are found but wrong."""
        score = self.score(examples) if examples else Score()
        return score.expected + score.predicted - 2 * score.correct

    def _close_epoch(self, state: RunState, validation: Sequence[Example]) -> None:
        f1 = self.score(validation).f1 if validation else None
        state.curve.append({"epoch": len(state.curve) + 1, "loss": float(np.mean(state.losses)), "validation_f1": f1})
        state.losses = []
        if f1 is None or sum(len(example.spans) for example in validation) < MIN_STOPPING_SPANS:
            state.kept_epoch = len(state.curve)
        elif f1 >= state.best_f1 - self.settings.tolerance:
            state.best_f1, state.kept_epoch = max(f1, state.best_f1), len(state.curve)
            state.kept_weights = copy_weights(self.network)

    def run_epoch(
        self, examples: Sequence[Example], begin: float, end: float, skip: int = 0
    ) -> Iterator[tuple[float, float]]:
        """Take one pass, as the schedule runs from `begin` to `end`. Yield its place and the loss at each step."""
        self.network.train()
        encoded = encode([example.sentence for example in examples], self.vocabulary)
        numbers = {tag: number for number, tag in enumerate(self._tags)}
        tagged = map(spans_to_bio, encoded.tokens, (example.spans for example in examples))
        tags = np.array([numbers[tag] for sentence in tagged for tag in sentence], np.int64)
        unmarked = np.array([[tag == "O" or tag[2:] in e.unknown for tag in self._tags] for e in examples])
        weights = np.array([example.weight for example in examples])
        encoded.words[self._chance.random(len(tags)) < self.settings.word_dropout] = UNKNOWN
        windows = cut_windows(encoded.lengths, self.settings.window)
        batches = self._batches(windows.lengths)
        for step, chosen in enumerate(batches[skip:], skip):
            batch, rows = encoded.batch(windows.starts[chosen], windows.lengths[chosen])
            sentences = windows.sentences[chosen]
            share = begin + (end - begin) * (step + 0.5) / len(batches)
            yield share, self._step(batch, allowed_tags(tags[rows], unmarked[sentences]), weights[sentences], share)

    def _step(self, batch: BilstmBatch, allowed: np.ndarray, weights: np.ndarray, share: float) -> float:
        network = self.network
        body, head = self._optimizer.param_groups
        head["lr"] = self.settings.learning_rate * min(1, share / WARM_UP) * (1 + math.cos(math.pi * share)) / 2
        body["lr"] = head["lr"] * self.body_rate
        mask = network.tensor(np.arange(len(allowed))[:, None] < batch.lengths)
        losses = network.crf.loss(network(batch), network.tensor(allowed), mask)
        loss = (losses * network.tensor(weights.astype(np.float32))).mean()
        self._optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0, foreach=True)
        self._optimizer.step()
        return loss.item()

    def _draw(self, examples: Sequence[Example], relevance: np.ndarray) -> list[Example]:
        drawn = draw_examples(examples, relevance, self.settings.empty_ratio, self._chance)
        rehearsed = self._chance.permutation(len(self.rehearsal))[: max(MIN_REHEARSED, len(drawn) // 2)]
        return drawn + [self.rehearsal[number] for number in rehearsed]

    def _batches(self, lengths: np.ndarray) -> list[np.ndarray]:
        """Windows of similar length, so that little is spent on padding. A small set gets smaller batches."""
        size = min(self.settings.batch_size, max(4, len(lengths) // MIN_BATCHES))
        order = np.argsort(lengths * self._chance.uniform(0.9, 1.1, len(lengths)))
        return [order[start : start + size] for start in self._chance.permutation(range(0, len(order), size))]

    @torch.no_grad()
    def score(self, examples: Sequence[Example]) -> Score:
        network = self.network.eval()
        encoded = encode([example.sentence for example in examples], self.vocabulary)
        scores = score_tokens(encoded, lambda b: network(b).cpu().numpy(), self.settings.window, len(self._tags))
        emissions = network.tensor(scores).split(encoded.lengths.tolist())
        found: list[list[Span]] = [[] for _ in examples]
        filled = sorted(np.flatnonzero(encoded.lengths), key=lambda number: encoded.lengths[number])
        for start in range(0, len(filled), 128):
            chosen = filled[start : start + 128]
            for number, path in zip(chosen, self._decode([emissions[number] for number in chosen]), strict=True):
                found[number] = bio_to_spans(encoded.tokens[number], [self._tags[tag] for tag in path])
        return micro_average(span_scores([e.spans for e in examples], found, [e.unknown for e in examples]))

    def _decode(self, emissions: list[Tensor]) -> list[list[int]]:
        mask = pad_sequence([torch.ones_like(sentence[:, 0], dtype=torch.bool) for sentence in emissions])
        return self.network.crf.decode(pad_sequence(emissions), mask)


def draw_examples(
    examples: Sequence[Example], relevance: np.ndarray, empty_ratio: float, chance: np.random.Generator
) -> list[Example]:
    """Every sentence with spans, and a sample of the others that favours those the filter would pass."""
    empty = np.flatnonzero([not example.spans for example in examples])
    quota = max(MIN_EMPTY_SENTENCES, round(empty_ratio * (len(examples) - len(empty))))
    if quota >= len(empty):
        return list(examples)
    odds = relevance[empty] + EMPTY_FLOOR
    sampled = chance.choice(empty, quota, replace=False, p=odds / odds.sum())
    return [example for example in examples if example.spans] + [examples[number] for number in sampled]


def planned_epochs(drawn: Sequence[Example], least: int, most: int, word_budget: int) -> int:
    words = sum(len(example.sentence.text.split()) for example in drawn)
    return min(most, max(least, word_budget // max(1, words)))


def allowed_tags(tags: np.ndarray, unmarked: np.ndarray) -> np.ndarray:
    """A token in a span has its one tag. Any other has its sentence's `unmarked` tags: O and the unknown labels."""
    opens_inside = (tags[0] > 0) & (tags[0] % 2 == 0)
    tags[0] -= opens_inside  # A window that starts within a span must still start with B.
    allowed = np.where(tags[:, :, None] > 0, np.eye(unmarked.shape[1], dtype=bool)[tags], unmarked)
    # Whoever marked a span also said where it ends.
    times, sentences = np.nonzero((tags[:-1] > 0) & (tags[1:] == 0))
    allowed[times + 1, sentences, (tags[times, sentences] + 1) // 2 * 2] = False
    return allowed
