"""Fetch a pretrained encoder from Hugging Face, or read it from a folder."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer

from models.encoders.markers import MIN_WINDOW, Markers
from models.folder import ModelError

_SPARE_POSITIONS = 2
"""RoBERTa and its kin count positions from 2."""


@dataclass(frozen=True)
class Pretrained:
    """An encoder in torch, with what it takes to feed it."""

    encoder: Any
    tokenizer: Tokenizer
    markers: Markers
    room: int
    """The sub-words that it can read at once, beside the markers."""
    revision: str
    """The commit on Hugging Face, or for a folder the hash of its weights."""


def load_pretrained(base: str) -> Pretrained:
    """Load an encoder by its name on Hugging Face, or from a folder. No code of the checkpoint's own is ever run."""
    # The libraries read these as they are imported. The second stops a request to a third party to convert weights.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    import huggingface_hub
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        commit = None if Path(base).is_dir() else Path(huggingface_hub.hf_hub_download(base, "config.json")).parent.name
        source: dict[str, Any] = {"revision": commit or "main", "trust_remote_code": False}
        config = transformers.AutoConfig.from_pretrained(base, **source)
        if type(config) not in transformers.MODEL_FOR_MASKED_LM_MAPPING or _decodes(config):
            raise ModelError(f"The base model {base} is a {config.model_type} model, not an encoder such as BERT.")
        tokenizer = transformers.AutoTokenizer.from_pretrained(base, **source)
        encoder, loading = transformers.AutoModel.from_pretrained(
            base, dtype=torch.float32, weights_only=True, output_loading_info=True, **source
        )
        markers, room = _markers_and_room(base, tokenizer, config)
    except ModelError:
        raise
    except Exception as error:  # The hub client, the readers of weights and the tokenizers share no narrower base.
        reason = str(error).strip().partition("\n")[0]
        raise ModelError(
            f"The base model {base} could not be fetched or read, and no other was used. Name an encoder that this "
            f"machine can download from Hugging Face, or a folder that holds one. {reason}"
        ) from error
    if missing := sorted(key for key in loading["missing_keys"] if not key.startswith("pooler")):
        raise ModelError(f"The base model {base} lacks {len(missing)} of its weights, such as {missing[0]}.")
    # A checkpoint that was converted from TensorFlow holds transposed views, which safetensors refuses to save.
    for weight in encoder.parameters():
        weight.data = weight.data.contiguous()
    return Pretrained(encoder, tokenizer.backend_tokenizer, markers, room, commit or _weights_hash(encoder))


def _decodes(config: Any) -> bool:
    return config.is_encoder_decoder or getattr(config, "is_decoder", False)


def _markers_and_room(base: str, tokenizer: Any, config: Any) -> tuple[Markers, int]:
    # Where the files are missing, transformers makes up a tokenizer that knows only its markers.
    if len(tokenizer) <= len(tokenizer.all_special_ids) or max(tokenizer.get_vocab().values()) >= config.vocab_size:
        raise ModelError(f"The base model {base} has no tokenizer that fits it.")
    probe = tokenizer.backend_tokenizer
    probe.no_padding()
    probe.no_truncation()
    marked = probe.encode("a")
    text = [place for place, special in enumerate(marked.special_tokens_mask) if not special]
    opening, closing = marked.ids[: text[0]], marked.ids[text[-1] + 1 :]
    room = getattr(config, "max_position_embeddings", 512) - len(opening) - len(closing) - _SPARE_POSITIONS
    if room < MIN_WINDOW:
        raise ModelError(f"The base model {base} reads fewer than {MIN_WINDOW} sub-words at once.")
    return Markers(opening, closing, tokenizer.unk_token_id or 0), room


def _weights_hash(encoder: torch.nn.Module) -> str:
    digest = hashlib.sha256()
    for name, weight in encoder.state_dict().items():
        if not name.startswith("pooler"):
            digest.update(weight.numpy().tobytes())
    return f"sha256:{digest.hexdigest()}"
