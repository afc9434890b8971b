import pytest

from annotation.models import JobState
from diligence.retention.services import documents_delete
from models.tagging.model import load_model
from tests.models.transformer.tiny import tiny_encoder
from tests.training.test_runs import train
from training.registry.runtime import project_runtime, vectors_folder
from training.registry.storage import version_folder
from training.runs.encoders import encoder_for, languages_of

ENGLISH = "The tenant shall pay the rent to the landlord on the first day of each month, without any deduction."
GERMAN = "Der Mieter zahlt die Miete spätestens am dritten Werktag eines jeden Monats an den Vermieter."


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return str(tiny_encoder(tmp_path_factory.mktemp("encoder")))


@pytest.mark.parametrize(
    ("sentences", "languages", "encoder"),
    [
        ([ENGLISH] * 99 + [GERMAN], ["en"], "english"),
        ([GERMAN] * 30, ["de"], "multilingual"),
        ([ENGLISH] * 60 + [GERMAN] * 40, ["en", "de"], "multilingual"),
        (["12"], ["en"], "english"),
    ],
)
def test_the_labels_language_chooses_the_encoder(settings, sentences, languages, encoder):
    settings.ENCODER, settings.MULTILINGUAL_ENCODER = "english", "multilingual"
    assert languages_of(sentences) == languages
    assert encoder_for(languages) == encoder


def test_training_says_when_it_has_no_encoder_and_trains_again_once_it_has(depots, team, settings, base, tmp_path):
    team.label_for_training(30)
    settings.ENCODER = str(tmp_path)
    job = train(depots)
    assert (job.state, "lexiscan encoder" in job.message) == (JobState.DONE, True)
    assert depots.versions.first().estimate

    settings.ENCODER = base
    job = train(depots)
    assert (job.result["version"], "lexiscan encoder" in job.message) == (2, False)
    assert load_model(version_folder(depots.versions.first())).tagger.encoder.spec.base == base


def test_an_encoder_that_was_asked_for_is_not_replaced(depots, team, tmp_path):
    team.label_for_training(10)
    job = train(depots, base=str(tmp_path))
    assert (job.state, str(tmp_path) in job.message, depots.versions.count()) == (JobState.FAILED, True, 0)


def test_vectors_go_with_a_contract_here_and_on_a_machine_that_did_not_erase_it(depots):
    kept = project_runtime(depots).vectors
    kept.write_text("vectors")
    assert project_runtime(depots).vectors == kept
    documents_delete(depots, [depots.documents.first().pk])
    assert not vectors_folder(depots).exists()

    kept.parent.mkdir(parents=True)
    kept.write_text("the copy on another machine")
    assert project_runtime(depots).vectors != kept
    assert not kept.exists()
