import json
import random
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from models.tagging.bilstm.checkpoint import STATE
from models.tagging.interface import Example, TaggerInput
from models.tagging.model import load_model
from models.tagging.transformer.training import TransformerSettings
from tests.models import toy
from tests.models.transformer import tiny

ROOT = Path(__file__).parents[3]


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def python(script, *arguments):
    return subprocess.run([sys.executable, "-c", script, *arguments], cwd=ROOT, capture_output=True, text=True)


@pytest.fixture(scope="module")
def unbroken(word_piece_base, tmp_path_factory):
    folder, progress = tmp_path_factory.mktemp("unbroken"), []
    report = tiny.train(toy.corpus(4), folder, word_piece_base, on_progress=progress.append)
    return contents(folder), report, progress


def test_it_learns_names_that_it_has_not_seen(trained):
    assert toy.f1(load_model(trained[0]), toy.corpus(10, seed=1)) > 0.85


def test_the_report_has_the_bilstms_keys_and_names_the_base(trained, any_base, toy_run):
    report = json.loads(json.dumps(trained[1]))
    assert set(report) == {*toy_run[1], "base", "revision", "device"} - {"share_moved"}
    assert (report["base"], report["device"]) == (str(any_base), "cpu")
    assert [point["epoch"] for point in report["curve"]] == list(range(1, 9))
    assert set(report["validation"]) == set(toy.LABELS)


def test_progress_rises_in_small_steps(trained):
    done = [progress.done for progress in trained[2]]
    assert (done[0], done[-1]) == (0, 1)
    assert np.diff(done).min() > -1e-9
    assert np.diff(done)[:-1].max() < 0.01


def test_entities_are_found_all_along_a_sentence_of_more_than_512_pieces(any_base, tmp_path):
    def long_sentences(count, seed, repeats):
        chance = random.Random(seed)
        parts = ["Notices must be given in writing;", "the laws of {JUR} govern;"]
        return [toy.example(" ".join(chance.choices(parts, k=repeats)), chance, str(group)) for group in range(count)]

    tiny.train(long_sentences(24, 0, 8), tmp_path, any_base, labels=["JUR"], window=40, epochs=8)
    [example] = long_sentences(1, 1, 200)
    assert len(example.sentence.text.split()) > 1000
    assert toy.f1(load_model(tmp_path), [example]) > 0.95


def test_a_sentences_answer_does_not_depend_on_its_company(trained):
    model = load_model(trained[0])
    sentences = [TaggerInput(""), *(example.sentence for example in toy.corpus(1, seed=2)), TaggerInput("\u200b")]
    for sentence, together in zip(sentences, model.predict(sentences), strict=True):
        [alone] = model.predict([sentence])
        assert [span[:3] for span in alone.spans] == [span[:3] for span in together.spans]
        assert alone.uncertainty == pytest.approx(together.uncertainty, abs=1e-9)


def test_the_folder_runs_without_torch_transformers_or_the_hub(trained):
    script = """
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "huggingface_hub"]))
from models.tagging.interface import TaggerInput
from models.tagging.model import load_model
print(load_model(sys.argv[1]).predict([TaggerInput("The laws of Ohio govern this Agreement.")])[0].spans[0].label)
"""
    assert python(script, trained[0]).stdout == "JUR\n"


def test_the_folder_holds_no_word_of_a_single_document_and_no_path(word_piece_base, tmp_path, toy_run):
    secret = Example(TaggerInput("Project Quillfeather is secret."), (), "only-here")
    report = tiny.train([*toy.corpus(4), secret], tmp_path, word_piece_base, epochs=1, filter_from=toy_run[0])
    everything = b"".join(contents(tmp_path).values()).lower()
    assert b"quillfeather" not in everything
    for path in (word_piece_base, ROOT):
        assert f"{path}/".lower().encode() not in everything
    assert report["start_from"] == "toy"
    assert load_model(tmp_path).threshold <= load_model(toy_run[0]).threshold


def test_a_label_that_most_examples_never_checked_is_still_learnt(word_piece_base, tmp_path):
    def unchecked(example):
        return replace(example, spans=tuple(s for s in example.spans if s.label != "JUR"), unknown=frozenset({"JUR"}))

    tiny.train(
        [*map(unchecked, toy.corpus(20)), *toy.corpus(10, seed=3)], tmp_path, word_piece_base, augment=False, epochs=6
    )
    assert toy.scores(load_model(tmp_path), toy.corpus(10, seed=1))["JUR"].recall > 0.8


def test_a_run_killed_mid_epoch_resumes_to_the_same_model(word_piece_base, unbroken, tmp_path):
    script = """
import os, signal, sys
from pathlib import Path
from tests.models import toy
from tests.models.transformer import tiny
told = []
def die(progress):
    told.append(progress.message)
    if sum("epoch 2" in message for message in told) == 5:
        os.kill(os.getpid(), signal.SIGKILL)
folder, base, checkpoint = map(Path, sys.argv[1:])
tiny.train(toy.corpus(4), folder, base, checkpoint=checkpoint, checkpoint_seconds=0, on_progress=die)
"""
    folder, checkpoint, progress = tmp_path / "model", tmp_path / "checkpoint", []
    assert python(script, folder, word_piece_base, checkpoint).returncode == -signal.SIGKILL
    report = tiny.train(toy.corpus(4), folder, word_piece_base, checkpoint=checkpoint, on_progress=progress.append)
    assert contents(folder) == unbroken[0]
    assert report["curve"] == unbroken[1]["curve"]
    assert not any("epoch 1" in told.message for told in progress)


def test_an_abort_writes_no_model_and_its_checkpoint_is_not_used_for_other_data(word_piece_base, unbroken, tmp_path):
    def abort(progress):
        if progress.done:
            raise KeyboardInterrupt

    folder, checkpoint = tmp_path / "model", tmp_path / "checkpoint"
    with pytest.raises(KeyboardInterrupt):
        tiny.train(
            toy.corpus(5), folder, word_piece_base, checkpoint=checkpoint, checkpoint_seconds=0, on_progress=abort
        )
    assert not folder.exists()
    assert (checkpoint / STATE).exists()
    tiny.train(toy.corpus(4), folder, word_piece_base, checkpoint=checkpoint)
    assert contents(folder) == unbroken[0]


def test_a_damaged_checkpoint_means_starting_afresh(word_piece_base, unbroken, tmp_path):
    (tmp_path / STATE).write_bytes(b"cut short")
    tiny.train(toy.corpus(4), tmp_path / "model", word_piece_base, checkpoint=tmp_path)
    assert contents(tmp_path / "model") == unbroken[0]


def test_another_seed_gives_another_model(word_piece_base, unbroken, tmp_path):
    tiny.train(toy.corpus(4), tmp_path, word_piece_base, seed=1)
    assert contents(tmp_path) != unbroken[0]


def test_one_sentence_is_enough_to_finish(word_piece_base, tmp_path):
    report = tiny.train(toy.corpus(1)[:1], tmp_path, word_piece_base)
    assert report["validation_f1"] is None
    assert load_model(tmp_path).labels == toy.LABELS


@pytest.mark.parametrize("bad", [{"device": "tpu"}, {"epochs": 0}, {"window": 8}, {"learning_rate": 0}, {"seed": -1}])
def test_bad_settings_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        TransformerSettings(**bad)
