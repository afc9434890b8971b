"""The training loop."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.tagging.bilstm.augment import Augmenter
from models.tagging.bilstm.checkpoint import Checkpoint, RunState
from models.tagging.bilstm.crf import as_transitions
from models.tagging.bilstm.features import encode
from models.tagging.bilstm.fit import draw_examples, planned_epochs
from models.tagging.crf_tagger import Calibration, decode_emissions
from models.tagging.interface import Example, Prediction, TaggerInput
from models.tagging.metrics import micro_average, score_examples
from models.tagging.preparation import Preparation
from models.tagging.transformer.batching import bucket, tag_windows
from models.tagging.transformer.pieces import Splitter, Window, stitch
from models.tagging.transformer.settings import TransformerSettings
from models.tagging.transformer.stepping import Stepper, TaggedWindow
from models.text.vocabulary import Vocabulary

MIN_BATCHES = 24
"""A small set gets smaller batches, so that it still takes enough steps."""
# What a character costs, beside one that is trained on.
_VALIDATION_COST = 0.3
_INT8_COST = 0.15
_EXPORT_COST = 20_000


@dataclass
class TransformerTrainer:
    stepper: Stepper
    splitter: Splitter
    labels: Sequence[str]
    settings: TransformerSettings

    def fit(self, data: Preparation, checkpoint: Checkpoint | None, tell: Callable[[float, str], None]) -> RunState:
        """Train. The rate falls to zero, so the last epoch is the one that is kept.

        Progress is the share of all the work, export and calibration included, so it grows evenly with time.
        """
        settings = self.settings
        sample = self._draw(data, np.random.default_rng(settings.seed))
        epochs = planned_epochs(sample, settings.min_epochs, settings.epochs, settings.word_budget)
        learning, watching = _characters(sample), _characters(data.watched)
        an_epoch = learning + _VALIDATION_COST * watching
        whole = epochs * an_epoch + _INT8_COST * watching + _EXPORT_COST

        def advance(work: float) -> None:
            epoch = len(state.curve)
            tell((epoch * an_epoch + work) / whole, f"Training the transformer: epoch {epoch + 1} of {epochs}")

        network, optimizer = self.stepper.network, self.stepper.optimizer
        state = checkpoint.resume(network, optimizer) if checkpoint else RunState()
        for epoch in range(len(state.curve), epochs):
            batches = self._batches(data, epoch)
            for step in range(len(state.losses), len(batches)):
                state.losses.append(self.stepper.learn(batches[step], (epoch + (step + 0.5) / len(batches)) / epochs))
                if checkpoint:
                    checkpoint.save_if_due(network, optimizer, state)
                advance(learning * (step + 1) / len(batches))
            sentences = [example.sentence for example in data.watched]
            plain = dict.fromkeys(self.labels, Calibration())
            predictions = self.predict(sentences, plain, lambda at: advance(learning + (an_epoch - learning) * at))
            f1 = micro_average(score_examples(data.watched, predictions)).f1 if sentences else None
            point = {"epoch": epoch + 1, "loss": float(np.mean(state.losses)), "validation_f1": f1}
            state = RunState([*state.curve, point], kept_epoch=epoch + 1)
        if checkpoint:
            replace(checkpoint, interval=0).save_if_due(network, optimizer, state)
        tell(epochs * an_epoch / whole, "Converting to int8 and calibrating")
        return state

    def predict(
        self, sentences: Sequence[TaggerInput], calibration: dict[str, Calibration], advance: Callable[[float], None]
    ) -> list[Prediction]:
        """With the weights as they are trained, before they are rounded to int8."""
        encoded = encode(sentences, Vocabulary())
        windows = self.splitter.windows(sentences, encoded)
        batches = bucket(windows, self.settings.batch_pieces, np.random.default_rng(0))
        scored: list[tuple[Window, np.ndarray]] = []
        for done, numbers in enumerate(batches, 1):
            batch = [windows[number] for number in numbers]
            scored += zip(batch, self.stepper.score(batch), strict=True)
            advance(done / len(batches))
        crf = self.stepper.network.crf
        emissions = stitch(scored, len(encoded.flags), crf.num_tags)
        return decode_emissions(encoded, emissions, as_transitions(*crf.scores()), calibration)

    def _draw(self, data: Preparation, chance: np.random.Generator) -> list[Example]:
        return draw_examples(data.training, data.training_relevance, self.settings.empty_ratio, chance)

    def _batches(self, data: Preparation, epoch: int) -> list[list[TaggedWindow]]:
        """Each epoch has its own seed, so a resumed run deals the same batches."""
        settings = self.settings
        chance = np.random.default_rng([settings.seed, epoch])
        examples = self._draw(data, chance)
        if settings.augment:
            augmenter = Augmenter(examples, settings.hint_dropout, random.Random(f"{settings.seed} {epoch}"))
            examples = [augmenter.vary(example) for example in examples]
        tagged_windows = tag_windows(examples, self.labels, self.splitter)
        windows = [tagged.window for tagged in tagged_windows]
        most_pieces = min(settings.batch_pieces, sum(len(window.pieces) for window in windows) // MIN_BATCHES)
        return [[tagged_windows[number] for number in batch] for batch in bucket(windows, most_pieces, chance)]


def _characters(examples: Sequence[Example]) -> int:
    return sum(len(example.sentence.text) for example in examples)
