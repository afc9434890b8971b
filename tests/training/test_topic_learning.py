"""A team teaches a topic that its definition describes badly."""

import json
import random

import pytest
from django.core.management import call_command
from django.urls import reverse

from annotation.jobs.runner import job_run_here
from annotation.labelling.labels import topic_named
from annotation.labelling.queue.topics import recall_tasks_queue, topic_tasks
from annotation.labelling.queue.waiting import unopened
from annotation.models import Kind, Purpose, Split
from annotation.models.activity import Activity
from annotation.projects.services import project_update
from lexiscan.cli import run
from models.clauses.interface import ClauseDocument
from models.clauses.training import DEFAULT_DESIGN, DESIGNS
from tests.support.diligence import WORDS, search
from tests.support.projects import ingest, person, run_job
from tests.support.topics import ASSIGNMENT, ask, keep_only, next_question, tick
from training.clauses.finder import Finder, clause_model
from training.models import Architecture
from training.registry.services import model_promote, model_roll_back, promoted_version
from training.runs.snapshots import snapshot_rows
from training.runs.triggers import training_request
from training.topics.scheduling import topics_poll
from training.topics.services import topic_add, topic_update

TOPIC = "Safe keeping"


def contract(seed):
    chance = random.Random(seed)
    lines = ["The {} is kept by the {} beside the {} and the {}.".format(*chance.sample(WORDS, 4)) for _ in range(8)]
    lines += ["A {} must go into the vault with the {} at night.".format(*chance.sample(WORDS, 2)) for _ in range(6)]
    return "\n\n".join(chance.sample(lines, len(lines)))


@pytest.fixture
def annotator(project, request):
    keep_only(project_update(project, double_percent=0, batch_size=20))
    for seed in range(getattr(request, "param", 12)):
        ingest(project, contract(seed), f"{seed}.txt")
    topic_add(project, name=TOPIC, definition="A crate is kept beside the depot.")
    train(project)
    search(project)
    return person(project, "annotator-1")


def train(project):
    number = run_job(project, "train-clauses", options={"trigger": "test"}).result["version"]
    run_job(project, "evaluate", subject=Kind.TOPIC)
    return project.versions.get(number=number)


def answer_all(project, user, *, honestly=True):
    while task := next_question(project, user):
        relevant = TOPIC in task.label_set.names and ("vault" in task.sentence.content) == honestly
        tick(task, *[TOPIC] * relevant)


def teach(project, user, *, honestly=True):
    project.annotations.filter(sentence__split=Split.TRAINING).update(current=False)
    ask(project, project.sentences.filter(split=Split.TRAINING).order_by("pk")[:70], TOPIC)
    answer_all(project, user, honestly=honestly)
    return train(project)


def queued(project):
    project.jobs.filter(state="queued").delete()
    topics_poll(project)
    return set(project.jobs.filter(state="queued").values_list("kind", flat=True))


def test_every_design_can_be_asked_for():
    assert {one.design for one in Architecture if one.kind == Kind.TOPIC} == set(DESIGNS)
    assert Architecture.CLAUSES.design == DEFAULT_DESIGN


@pytest.mark.parametrize("annotator", [42], indirect=True)
def test_the_gate_promotes_a_better_model_and_refuses_a_corrupted_one(project, annotator, admin_client):
    first, topic = project.versions.get(), topic_named(project, TOPIC)
    while run_job(project, "audit-draw-topics").result["drawn"]:
        answer_all(project, annotator)
    assert set(project.evaluation_draws.values_list("kind", "sentence__split")) == {("topic", "audit")}
    better = teach(project, annotator)
    assert (promoted_version(project, Kind.TOPIC), promoted_version(project)) == (better, None)
    assert project.promotions.get().evidence["gain"]["low"] > 0
    search(project)
    assert {"vault" in text for text in topic.clauses.filter(likely=True).values_list("text", flat=True)} == {True}

    corrupted = teach(project, annotator, honestly=False)
    assert (corrupted.comparison["verdict"], promoted_version(project, Kind.TOPIC)) == ("worse", better)
    page = admin_client.get(reverse("compare-versions", args=["deals"]), {"kind": "topic"}).text
    assert all(words in page for words in ("Worse: F1 -", TOPIC, f"{better} (in use)"))
    assert TOPIC in admin_client.get(reverse("version", args=["deals", better.number])).text

    admin_client.post(reverse("roll-back", args=["deals"]), {"kind": "topic", "promotion": project.promotions.get().pk})
    run_job(project, "evaluate")
    assert Finder.in_force(project).versions == [first]
    assert Activity.objects.filter(action="promotion").count() == 2


def test_rounds_ask_new_training_sentences_and_answers_bring_a_new_version(project, annotator):
    assert run_job(project, "sample-topics").result["queued"] == 20
    assert not {"train-clauses", "sample-topics"} & queued(project)
    answer_all(project, annotator)
    assert {"train-clauses", "audit-draw-topics"} <= queued(project)
    version = train(project)
    assert (version.run.snapshot.examples, "train-clauses" in queued(project)) == (20, False)
    assert (train(project), Finder.in_force(project).versions) == (version, [version])

    run_job(project, "sample-topics")
    asked = list(topic_tasks(project).values_list("sentence__fingerprint", "sentence__split"))
    assert (len(set(asked)), {split for _, split in asked}) == (40, {"training"})
    assert set(unopened(project, Kind.TOPIC).values_list("chosen_by", flat=True)) == {version.name}

    topic_update(topic_add(project, name=ASSIGNMENT), focus=True)
    run_job(project, "sample-topics")
    assert {tuple(task.label_set.names) for task in unopened(project, Kind.TOPIC)} == {(ASSIGNMENT,)}


def test_a_question_names_another_topic_only_where_that_is_likely(project, annotator):
    topic_add(project, name="Harbour dues", definition="Dues are paid for a ship that is kept beside the harbour.")
    model = clause_model(train(project))
    run_job(project, "sample-topics")
    tasks = [task for task in unopened(project, Kind.TOPIC) if task.reason.startswith(TOPIC)]
    scores = model.score(ClauseDocument.of([task.sentence.content for task in tasks]))
    assert (scores >= model.cutoffs())[:, model.topic_names.index("Harbour dues")].any()
    assert {tuple(task.label_set.names) for task in tasks} == {(TOPIC,)}


def test_no_audit_answer_or_audit_contract_is_learned_from(project, annotator):
    ours = list(project.sentences.filter(split=Split.TRAINING).order_by("pk")[:3])
    ask(project, [*ours, project.sentences.filter(split=Split.TEST).first()], TOPIC, purpose=Purpose.REQUESTED)
    recall_tasks_queue(project, [ours[0].pk])
    answer_all(project, annotator)
    snapshot = train(project).run.snapshot
    assert [index for *_, answers in snapshot_rows(snapshot)[1:] for index, *_ in answers] == [1, 2]
    assert set(snapshot.documents.values_list("family__split", flat=True)) == {"training"}


def test_a_new_wording_takes_over_also_after_a_promotion(project, annotator):
    taught = teach(project, annotator)
    assert Finder.in_force(project).versions == [taught]
    topic_update(topic_named(project, TOPIC), examples=["It must go into the vault at night."])
    assert "train-clauses" in queued(project)
    reworded = train(project)
    assert Finder.in_force(project).versions == [reworded]
    model_promote(taught)
    topic_add(project, name=ASSIGNMENT)
    assert Finder.in_force(project).versions == [None, taught]
    model_roll_back(project, Kind.TOPIC)
    assert Finder.in_force(project).versions == [None, reworded]


def test_teaching_one_topic_leaves_the_others_alone(project, annotator):
    topic_add(project, name=ASSIGNMENT)
    topic_add(project, name="Shelving", definition="A parcel is put on a shelf.")
    ask(project, project.sentences.filter(split=Split.TRAINING).order_by("-pk")[:3], ASSIGNMENT, "Shelving")
    answer_all(project, annotator)
    before = train(project)
    ask(project, project.sentences.filter(split=Split.TRAINING).order_by("pk")[:20], TOPIC)
    answer_all(project, annotator)
    taught = train(project)
    assert not model_promote(taught)
    finder = Finder.in_force(project)
    assert dict(zip(finder.names, finder.versions, strict=True)) == {
        ASSIGNMENT: None,
        TOPIC: taught,
        "Shelving": before,
    }


def test_another_design_is_trained_and_exported_for_the_command_line(project, annotator, tmp_path, capsys):
    refused = job_run_here(training_request(project, trigger="test", model="clauses-tfidf", send=False))
    assert "Mark some relevant sentences" in refused.message
    teach(project, annotator)
    call_command("train", "deals", "--model", "clauses-tfidf")
    call_command("models", "deals", "--export", "3", str(tmp_path / "model"))
    (file := tmp_path / "new.txt").write_text(contract(99))
    capsys.readouterr()
    assert run(["extract", str(file), "--clauses", "--model", str(tmp_path / "model"), "--jobs", "1"]) == 0
    record = json.loads(capsys.readouterr().out)
    assert (record["clause_model"], record["clauses"][0]["topic"]) == ("deals-3", TOPIC)
    assert "vault" in record["clauses"][0]["text"]
