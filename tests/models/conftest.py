import pytest

from tests.models import toy


@pytest.fixture(scope="session")
def toy_run(tmp_path_factory):
    """A model trained on the toy corpus: its folder and its report."""
    from models.tagging.training import train_model

    folder = tmp_path_factory.mktemp("toy-model")
    return folder, train_model(
        toy.corpus(40), toy.LABELS, folder, name="toy", settings=toy.QUICK, rehearsal=toy.corpus(8)
    )
