import pytest

from tests.models import toy
from tests.models.transformer import tiny


@pytest.fixture(scope="session")
def word_piece_base(tmp_path_factory):
    return tiny.tiny_encoder(tmp_path_factory.mktemp("word-piece"))


@pytest.fixture(scope="session")
def bpe_base(tmp_path_factory):
    return tiny.tiny_bpe_encoder(tmp_path_factory.mktemp("bpe"))


@pytest.fixture(scope="session", params=["word_piece_base", "bpe_base"])
def any_base(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def trained(any_base, tmp_path_factory):
    """A model of each kind of tokenizer: its folder, its report and the progress that it told of."""
    folder, progress = tmp_path_factory.mktemp("transformer"), []
    return folder, tiny.train(toy.corpus(20), folder, any_base, epochs=8, on_progress=progress.append), progress
