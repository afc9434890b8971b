"""What a GPU would do, as far as a CPU can show it."""

import pytest
import torch

from models.devices import choose_device
from models.encoders.pretrained import load_pretrained
from models.tagging.bilstm.lattice import tag_names
from models.tagging.model import ModelError, load_model
from models.tagging.transformer.batching import tag_windows
from models.tagging.transformer.network import TransformerNetwork
from models.tagging.transformer.pieces import Splitter
from models.tagging.transformer.settings import TransformerSettings
from models.tagging.transformer.stepping import Stepper, choose_precision
from tests.models import toy
from tests.models.transformer import tiny


def stepper_and_windows(folder, precision="float32"):
    torch.manual_seed(0)
    base = load_pretrained(str(folder))
    network = TransformerNetwork(base.encoder, len(tag_names(toy.LABELS)))
    for module in network.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
    settings = TransformerSettings(device="cpu", precision=precision, learning_rate=1e-3)
    return Stepper(network, settings), tag_windows(toy.corpus(2), toy.LABELS, Splitter.of(base, 64))


def limit_memory(monkeypatch, most_windows):
    score = TransformerNetwork.score

    def limited(self, windows):
        if len(windows) > most_windows:
            raise torch.OutOfMemoryError
        return score(self, windows)

    monkeypatch.setattr(TransformerNetwork, "score", limited)


def test_a_device_that_runs_out_of_memory_takes_the_same_step_in_parts(word_piece_base, monkeypatch, caplog):
    roomy, tagged_windows = stepper_and_windows(word_piece_base)
    loss = roomy.learn(tagged_windows, 0.5)
    limit_memory(monkeypatch, 3)
    small, _ = stepper_and_windows(word_piece_base)
    assert small.learn(tagged_windows, 0.5) == pytest.approx(loss, rel=1e-4)
    for whole, in_parts in zip(roomy.network.parameters(), small.network.parameters(), strict=True):
        torch.testing.assert_close(whole.grad, in_parts.grad, atol=1e-4, rtol=1e-3)
    assert "ran out of memory" in caplog.text
    caplog.clear()
    assert len(small.score([tagged.window for tagged in tagged_windows])) == len(tagged_windows)
    assert not caplog.text


def test_a_closed_stepper_holds_nothing_but_the_weights(word_piece_base):
    stepper, tagged_windows = stepper_and_windows(word_piece_base)
    stepper.learn(tagged_windows, 0.5)
    stepper.close()
    assert not stepper.optimizer.state
    assert all(weight.grad is None for weight in stepper.network.parameters())


def test_a_device_too_small_for_one_sentence_is_a_clear_error(word_piece_base, monkeypatch, tmp_path):
    limit_memory(monkeypatch, 0)
    with pytest.raises(ModelError, match="too little memory"):
        tiny.train(toy.corpus(2), tmp_path, word_piece_base)


@pytest.mark.parametrize("precision", ["bfloat16", "float16"])
def test_mixed_precision_computes_in_half_and_learns_in_full(word_piece_base, precision):
    stepper, tagged_windows = stepper_and_windows(word_piece_base, precision)
    computed = set()
    stepper.network.output.register_forward_hook(lambda module, inputs, output: computed.add(output.dtype))
    losses = [stepper.learn(tagged_windows, 0.1) for _ in range(8)]
    assert computed == {getattr(torch, precision)}
    assert {weight.dtype for weight in stepper.network.parameters()} == {torch.float32}
    assert stepper.scaler.is_enabled() == (precision == "float16")
    assert losses[-1] < 0.9 * losses[0]


def test_a_run_that_diverges_says_so(word_piece_base):
    stepper, tagged_windows = stepper_and_windows(word_piece_base)
    stepper.network.hidden.weight.data.fill_(torch.nan)
    with pytest.raises(ModelError, match="diverged"):
        stepper.learn(tagged_windows, 0.5)


def test_a_gpu_that_was_asked_for_is_not_replaced_by_the_cpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert choose_device("auto") == "cpu"
    with pytest.raises(ModelError, match="no CUDA device"):
        choose_device("cuda")


@pytest.mark.parametrize(("native", "precision"), [(True, "bfloat16"), (False, "float16")])
def test_a_gpu_gets_mixed_precision(monkeypatch, native, precision):
    monkeypatch.setattr("models.devices._runs_a_kernel", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: native)
    assert choose_precision("auto", choose_device("auto")) == precision
    assert choose_precision("auto", choose_device("cpu")) == "float32"


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_a_model_trained_on_a_gpu_runs_on_the_cpu(word_piece_base, tmp_path):
    report = tiny.train(toy.corpus(20), tmp_path, word_piece_base, device="cuda", epochs=8)
    assert report["device"] == "cuda"
    assert toy.f1(load_model(tmp_path), toy.corpus(10, seed=1)) > 0.85
