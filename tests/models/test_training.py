import json
import random
from dataclasses import replace

import pytest

from models.tagging.bilstm.interpolation import SHARES
from models.tagging.examples import validation_groups
from models.tagging.interface import Example, TaggerInput
from models.tagging.model import ModelError, load_model
from models.tagging.rehearsal import read_rehearsal
from models.tagging.training import Sizes, TrainingSettings, train_model
from models.text.spans import Span
from tests.models import toy

UNSEEN = toy.corpus(15, seed=1)
RATE = ("Interest accrues at {RATE} a year.",)
BRIEF = replace(toy.QUICK, epochs=1)


@pytest.fixture
def train(tmp_path):
    def train(examples, labels=toy.LABELS, settings=toy.QUICK, name="model", **options):
        train_model(examples, labels, tmp_path / name, name=name, settings=settings, **options)
        return load_model(tmp_path / name)

    return train


def test_a_trained_model_finds_entities_in_new_sentences(toy_run):
    folder, report = toy_run
    model = load_model(folder)
    assert (model.name, model.labels) == ("toy", toy.LABELS)
    assert toy.f1(model, UNSEEN) > 0.95
    assert all(path.is_file() for path in folder.iterdir())
    assert json.loads(json.dumps(report)) == report
    assert set(report["validation"]) == set(toy.LABELS)
    assert report["curve"][-1]["validation_f1"] > 0.9
    assert report["curve"][-1]["loss"] < report["curve"][0]["loss"]


def test_the_same_inputs_give_the_same_bytes_and_another_seed_does_not(train, tmp_path):
    for name, seed in (("a", 0), ("b", 0), ("c", 1)):
        train(toy.corpus(6), settings=replace(BRIEF, seed=seed), name=name)
    a, b, c = (json.loads((tmp_path / name / "manifest.json").read_text())["files"] for name in "abc")
    assert a == b != c


@pytest.mark.parametrize("continued", [False, True])
@pytest.mark.parametrize(
    "examples",
    [
        toy.corpus(1)[:5],
        [*toy.corpus(3, templates=toy.EMPTY_SENTENCES), Example(TaggerInput(" "), (), "blank")],
        [Example(TaggerInput("Ohio"), (Span(0, 4, "JUR"),), "one")],
    ],
    ids=["one group", "no spans", "one token"],
)
def test_very_little_data_still_gives_a_model(train, toy_run, examples, continued):
    model = train(examples, start_from=toy_run[0] if continued else None)
    if continued:
        assert toy.f1(model, UNSEEN) > 0.9
    else:
        assert model.threshold == 0
        assert model.predict([UNSEEN[0].sentence])[0].uncertainty > 0


@pytest.mark.parametrize(
    ("examples", "labels", "message"),
    [
        ([], ["A"], "no labelled sentences"),
        (UNSEEN, [], "at least one label"),
        ([Example(TaggerInput("Ohio"), (Span(2, 9, "A"),), "one")], ["A"], "outside its sentence"),
    ],
)
def test_bad_examples_are_explained(train, examples, labels, message):
    with pytest.raises(ModelError, match=message):
        train(examples, labels)


def test_bad_settings_are_refused():
    with pytest.raises(ValueError, match="epochs"):
        TrainingSettings(epochs=0)
    with pytest.raises(ValueError, match="even"):
        Sizes(character_encoder="lstm", spelling=7)


def test_an_unknown_label_is_not_taught_as_outside(train):
    def recall(unknown):
        unmarked = toy.corpus(40, seed=3, templates=toy.ENTITY_SENTENCES[2:])
        examples = toy.corpus(10) + [replace(example, spans=(), unknown=unknown) for example in unmarked]
        return toy.scores(train(examples), UNSEEN)["JUR"].recall

    assert recall(frozenset({"JUR"})) > 0.9
    assert recall(frozenset()) < 0.2


def test_a_label_can_be_added_and_another_dropped_without_losing_the_rest(train, toy_run):
    examples = toy.corpus(20, seed=4, templates=(*RATE, toy.ENTITY_SENTENCES[1], toy.EMPTY_SENTENCES[0]))
    model = train(examples, ["RATE", "JUR", "PARTY"], start_from=toy_run[0])
    scores = toy.scores(model, UNSEEN + toy.corpus(15, seed=5, templates=RATE))
    assert min(scores[label].f1 for label in model.labels) > 0.9, scores
    assert scores["EDATE"].predicted == 0


def test_a_model_moves_only_as_far_as_its_labels_call_for(toy_run, tmp_path):
    def moved(examples):
        options = {"name": "tuned", "start_from": toy_run[0], "settings": toy.QUICK}
        return train_model(examples, toy.LABELS, tmp_path, **options)["share_moved"]

    def taught(seed):
        """To this team, the place whose laws govern is a party."""
        laws = toy.corpus(20, seed=seed, templates=toy.ENTITY_SENTENCES[2:])
        relabelled = [replace(example, spans=(example.spans[0]._replace(label="PARTY"),)) for example in laws]
        return relabelled + toy.corpus(5, seed=seed, templates=toy.ENTITY_SENTENCES[:2])

    assert moved(toy.corpus(10, seed=7)) == min(SHARES)
    assert moved(taught(8)) > min(SHARES)
    assert toy.f1(load_model(tmp_path), taught(9)) > 0.9


def test_a_continued_filter_passes_whatever_it_passed_before(train, toy_run):
    contrary = [replace(example, spans=()) for example in toy.corpus(10, seed=6)] + toy.corpus(5, templates=RATE)
    before, after = load_model(toy_run[0]), train(contrary, ["RATE", "JUR"], BRIEF, start_from=toy_run[0])
    sentences = [example.sentence for example in UNSEEN + contrary]
    assert (after.relevance(sentences) >= before.relevance(sentences) - 1e-6).all()
    assert after.threshold <= before.threshold


@pytest.mark.parametrize("continued", [False, True])
def test_no_file_holds_a_word_from_only_one_group(train, toy_run, tmp_path, continued):
    chance = random.Random(0)
    private = [toy.example("Project zanzibar binds {PARTY}.", chance, "client") for _ in range(5)]
    shared = [toy.example("The widget binds {PARTY}.", chance, group) for group in "ab"]
    start = toy_run[0] if continued else None
    train(toy.corpus(4) + private + shared, settings=BRIEF, start_from=start, unlabelled=["zanzibar zanzibar"] * 9)
    stored = b"".join(path.read_bytes() for path in (tmp_path / "model").iterdir())
    assert b"widget" in stored
    assert b"zanzibar" not in stored


def test_validation_takes_whole_groups_and_spares_a_rare_label():
    examples = toy.corpus(30)
    chosen = validation_groups(examples, 0.1)
    assert len(chosen) == 3
    rare = toy.example(RATE[0], random.Random(0), min(chosen))
    assert min(chosen) not in validation_groups([*examples, rare], 0.1)
    assert validation_groups(toy.corpus(1), 0.1) == validation_groups(examples, 0) == set()


def test_progress_rises_to_one(train):
    seen = []
    train(toy.corpus(3), on_progress=seen.append)
    shares = [progress.done for progress in seen]
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)


def test_an_exception_from_the_progress_callback_aborts_and_writes_nothing(train, tmp_path):
    def cancel(progress):
        if progress.done > 0.3:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        train(toy.corpus(3), on_progress=cancel)
    assert not (tmp_path / "model").exists()


def test_glove_sets_the_width_and_adds_its_words_with_a_character_bilstm(tmp_path):
    (tmp_path / "glove.txt").write_text("the 0.1 0.2 0.3\nquebec 0.3 0.1 -0.2\n")
    sizes = replace(BRIEF.sizes, character_encoder="lstm", layers=2)
    settings = replace(toy.QUICK, glove=tmp_path / "glove.txt", sizes=sizes)
    report = train_model(toy.corpus(12), toy.LABELS, tmp_path / "model", name="glove", settings=settings)
    model = load_model(tmp_path / "model")
    assert report["settings"]["sizes"]["word"] == 3
    assert "quebec" in model.sentence_filter.vocabulary.ids
    assert toy.f1(model, UNSEEN) > 0.8


def test_a_run_resumed_from_its_checkpoint_gives_the_same_model(tmp_path, caplog):
    settings = replace(toy.QUICK, epochs=3, checkpoint_seconds=0)

    def run(name, examples, stop_after=1, checkpoint=tmp_path / "state"):
        messages = []

        def watch(progress):
            messages.append(progress.message)
            if progress.done > stop_after:
                raise InterruptedError

        options = {"settings": settings, "checkpoint": checkpoint, "on_progress": watch}
        report = train_model(examples, toy.LABELS, tmp_path / name, name="x", **options)
        return (tmp_path / name / "manifest.json").read_text(), report["curve"], "epoch 1 " in str(messages)

    *unbroken, _ = run("unbroken", toy.corpus(6), checkpoint=None)
    with pytest.raises(InterruptedError):
        run("killed", toy.corpus(6), stop_after=0.3)
    assert run("resumed", toy.corpus(6)) == (*unbroken, False)
    assert run("other data", toy.corpus(1))[2]
    assert "starts afresh" in caplog.text


def test_rehearsal_sentences_are_handed_down_with_new_labels_unknown(train, toy_run, tmp_path):
    train(toy.corpus(2, templates=RATE), ["RATE", "JUR"], BRIEF, start_from=toy_run[0])
    inherited = read_rehearsal(tmp_path / "model", ["RATE", "JUR"])
    assert [example.sentence for example in inherited] == [example.sentence for example in toy.corpus(8)]
    assert {example.unknown for example in inherited} == {frozenset({"RATE"})}
    assert {span.label for example in inherited for span in example.spans} == {"JUR"}
