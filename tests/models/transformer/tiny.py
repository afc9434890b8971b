"""Encoders with random weights, small enough to train in a second or two."""

import string
from pathlib import Path

from tests.models import toy

SIZES = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
TEXTS = (*toy.ENTITY_SENTENCES, *toy.EMPTY_SENTENCES, "Inc Ltd May June July New York Ohio England")


def word_pieces():
    characters = string.ascii_lowercase + string.digits
    words = sorted({word.strip(".").lower() for text in TEXTS for word in text.split() if "{" not in word})
    markers = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    endings = [f"##{character}" for character in characters]
    return list(dict.fromkeys([*markers, *characters, *string.punctuation, *endings, *words]))


def tiny_encoder(folder) -> Path:
    """Save a BERT with a WordPiece tokenizer in `folder`."""
    import transformers

    tokenizer = transformers.BertTokenizer(vocab={piece: number for number, piece in enumerate(word_pieces())})
    return _save(folder, tokenizer, transformers.BertConfig(vocab_size=len(tokenizer), **SIZES))


def tiny_bpe_encoder(folder) -> Path:
    """Save a RoBERTa with a byte-level BPE tokenizer in `folder`. It reads only 64 sub-words at once."""
    import transformers

    tokenizer = transformers.RobertaTokenizer().train_new_from_iterator(TEXTS, 400, show_progress=False)
    markers = {"pad_token_id": tokenizer.pad_token_id, "max_position_embeddings": 66}
    return _save(folder, tokenizer, transformers.RobertaConfig(vocab_size=len(tokenizer), **markers, **SIZES))


def _save(folder, tokenizer, config):
    import torch
    import transformers

    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        transformers.AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return Path(folder)


def train(
    examples, folder, base, *, labels=toy.LABELS, checkpoint=None, on_progress=None, filter_from=None, **settings
):
    from models.tagging.transformer.training import TransformerSettings, train_transformer

    chosen = TransformerSettings(**{"device": "cpu", "epochs": 2} | settings)
    options = {"checkpoint": checkpoint, "on_progress": on_progress, "filter_from": filter_from, "settings": chosen}
    return train_transformer(examples, labels, folder, name="tiny", base=str(base), **options)
