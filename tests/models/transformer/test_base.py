import json
import shutil

import httpx
import pytest
import safetensors.torch
import torch
import transformers

from models.encoders.pretrained import load_pretrained
from models.tagging.model import ModelError
from models.tagging.transformer.network import TransformerNetwork
from tests.models import toy
from tests.models.transformer import tiny


@pytest.fixture
def base(word_piece_base, tmp_path):
    return shutil.copytree(word_piece_base, tmp_path / "base")


def test_a_base_that_cannot_be_fetched_is_named_and_not_replaced(monkeypatch, tmp_path):
    asked = []

    def refuse(name, file):
        asked.append(name)
        raise httpx.ConnectError("no route")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)
    with pytest.raises(ModelError, match=r"nlpaueb/legal-bert-base-uncased could not be fetched.*no route"):
        tiny.train(toy.corpus(2), tmp_path / "model", "nlpaueb/legal-bert-base-uncased")
    assert asked == ["nlpaueb/legal-bert-base-uncased"]
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize("config", ["GPT2Config", "T5Config", "BartConfig"])
def test_a_model_that_is_no_encoder_is_refused(config, tmp_path):
    getattr(transformers, config)().save_pretrained(tmp_path)
    with pytest.raises(ModelError, match="not an encoder"):
        load_pretrained(str(tmp_path))


def test_a_checkpoints_own_code_is_never_run(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(ModelError, match="custom code"):
        load_pretrained(str(tmp_path))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("lost", "message"), [("tokenizer*", "no tokenizer"), ("model.*", "could not be fetched or read")]
)
def test_a_folder_with_files_missing_is_refused(base, lost, message):
    for file in base.glob(lost):
        file.unlink()
    with pytest.raises(ModelError, match=message):
        load_pretrained(str(base))


def test_missing_weights_are_not_made_up(base):
    weights = safetensors.torch.load_file(base / "model.safetensors")
    safetensors.torch.save_file({k: v for k, v in weights.items() if "query" not in k}, base / "model.safetensors")
    with pytest.raises(ModelError, match="lacks 2 of its weights"):
        load_pretrained(str(base))


def test_an_older_checkpoint_with_only_a_word_list_and_torch_weights_loads(base, word_piece_base):
    torch.save(safetensors.torch.load_file(base / "model.safetensors"), base / "pytorch_model.bin")
    for file in [*base.glob("tokenizer*"), base / "model.safetensors"]:
        file.unlink()
    (base / "vocab.txt").write_text("\n".join(tiny.word_pieces()))
    old, new = load_pretrained(str(base)), load_pretrained(str(word_piece_base))
    assert old.revision == new.revision
    assert (
        old.tokenizer.encode("Suppliers", add_special_tokens=False).ids
        == new.tokenizer.encode("Suppliers", add_special_tokens=False).ids
    )
    assert len(old.tokenizer.encode("Suppliers", add_special_tokens=False).ids) == 2


def test_an_encoder_that_onnx_cannot_express_fails_before_training(base, monkeypatch, tmp_path):
    forward, progress = TransformerNetwork.forward, []
    monkeypatch.setattr(
        TransformerNetwork, "forward", lambda self, pieces, *rest: forward(self, pieces, *rest) + len(pieces[0])
    )
    with pytest.raises(ModelError, match="cannot be converted to ONNX"):
        tiny.train(toy.corpus(2), tmp_path / "model", base, on_progress=progress.append)
    assert [told.done for told in progress] == [0]


def test_weights_converted_from_tensorflow_can_be_trained(base, tmp_path):
    weights = safetensors.torch.load_file(base / "model.safetensors")
    transposed = {name: w.T.contiguous().T if w.ndim == 2 else w.clone() for name, w in weights.items()}
    torch.save(transposed, base / "pytorch_model.bin")
    (base / "model.safetensors").unlink()
    report = tiny.train(toy.corpus(2), tmp_path / "model", base, epochs=1, checkpoint=tmp_path / "checkpoint")
    assert report["curve"]
