"""Train a sentence filter and a transformer, and write them as a model folder."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch

from models.devices import choose_device
from models.encoders.pretrained import load_pretrained
from models.folder import Manifest, ModelError
from models.runtime import Runtime
from models.tagging.bilstm.checkpoint import Checkpoint, fingerprint
from models.tagging.bilstm.lattice import tag_names
from models.tagging.crf_tagger import Calibration
from models.tagging.interface import Example, Progress
from models.tagging.preparation import Preparation, reproducible
from models.tagging.run import Run
from models.tagging.transformer.export import check_exportable, export_network
from models.tagging.transformer.fit import TransformerTrainer
from models.tagging.transformer.network import TransformerNetwork
from models.tagging.transformer.pieces import Splitter
from models.tagging.transformer.settings import TransformerSettings
from models.tagging.transformer.stepping import Stepper, choose_precision, suited_rate
from models.tagging.transformer.tagger import KIND, TransformerTagger
from models.text.vocabulary import Vocabulary

__all__ = ["TransformerSettings", "train_transformer"]

_DEFAULTS = TransformerSettings()


def train_transformer(
    examples: Sequence[Example],
    labels: Sequence[str],
    folder: Path,
    *,
    name: str,
    base: str,
    filter_from: Path | None = None,
    settings: TransformerSettings = _DEFAULTS,
    checkpoint: Path | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> dict[str, Any]:
    """Write a model to `folder` and return a report that can be stored as JSON.

    `base` is an encoder's name on Hugging Face, or its folder. The sentence filter continues from the model in
    `filter_from`. The run saves its state in the folder `checkpoint` and resumes from there; the caller removes it.
    An exception raised by `on_progress` aborts the run, and no model is written.
    """
    run = Run(examples, labels, filter_from, on_progress)
    examples, start, tell = run.examples, run.start, run.tell
    device = choose_device(settings.device)
    with reproducible(settings.seed, settings.threads):
        tell(0.0, f"Fetching {base}")
        pretrained = load_pretrained(base)
        splitter = Splitter.of(pretrained, settings.window)
        settings = replace(
            settings,
            device=device,
            precision=choose_precision(settings.precision, device),
            learning_rate=settings.learning_rate or suited_rate(pretrained.encoder.config.hidden_size),
            window=splitter.window,
        )
        network = TransformerNetwork(pretrained.encoder, len(tag_names(labels)))
        check_exportable(network, splitter, base)

        tell(0.0, "Training the sentence filter")
        vocabulary = (start.sentence_filter.vocabulary if start else Vocabulary()).extended(run.words())
        data = Preparation(run, vocabulary, settings.validation_share, settings.filter_recall)

        saving = None
        if checkpoint:
            # The machine is left out, so that a run begun on one worker can be finished on another.
            portable = replace(settings, device="auto", precision="auto", threads=1, checkpoint_seconds=0)
            inputs = fingerprint(network, examples, list(labels), portable)
            saving = Checkpoint(checkpoint, inputs, settings.checkpoint_seconds)
        try:
            with closing(Stepper(network, settings)) as stepper:
                state = TransformerTrainer(stepper, splitter, labels, settings).fit(data, saving, tell)
        except torch.OutOfMemoryError as error:
            message = f"The device has too little memory to train {base}, even on one sentence at a time."
            raise ModelError(message) from error
        finally:
            # A worker lives on after the job, and should not hold the device's memory.
            network.cpu()
            torch.cuda.empty_cache()

        files = export_network(network, splitter)
        calibration = dict.fromkeys(labels, Calibration())
        described = {"kind": KIND, "window": splitter.window, "markers": splitter.markers, "calibration": calibration}
        manifest = Manifest(name, list(labels), described)
        tagger = TransformerTagger(manifest, files, vocabulary, Runtime(settings.threads))
        tell(1.0, "Saving the model")
        report = data.finish(folder, manifest, files, tagger, {})
    return report | {
        "base": base,
        "revision": pretrained.revision,
        "device": device,
        "settings": asdict(settings),
        "curve": state.curve,
        "kept_epoch": state.kept_epoch,
        **run.times(),
    }
