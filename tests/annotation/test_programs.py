"""The labelling loop over REST."""

import pytest
from rest_framework.test import APIClient

from annotation.agreement.entities import entity_agreement
from annotation.labelling.assignment import task_next
from annotation.labelling.gold.entities import gold_labels
from annotation.labelling.gold.origins import BY_PEOPLE
from annotation.labelling.gold.topics import gold_topics
from annotation.labelling.labels import topics_of
from annotation.labelling.queue.topics import recall_tasks_queue
from annotation.models import Kind, Purpose, Role
from annotation.projects.services import project_update
from tests.support.projects import answer, ingest, person

PARTY = [[0, 6, "PARTY"]]


@pytest.fixture
def call(project):
    ingest(project, "\n\n".join(f"Orvane shall deliver lot {n} on time." for n in range(3)))
    project_update(project, double_percent=0, audit_percent=100)
    admin, api = person(project, "manager-1", Role.ADMIN), APIClient()

    def post(path, status=None, by=admin, **body):
        api.force_authenticate(by)
        response = api.post(f"/api/v1/projects/deals/{path}/", body, format="json")
        assert response.status_code == status if status else response.status_code < 300, response.content
        return response.json() if response.content else None

    post.api = api
    return post


def test_a_program_labels_as_a_model_until_nothing_is_left(project, call):
    skipped = call("tasks/next")
    assert call("tasks/next") == skipped
    assert skipped["labels"][0]["name"] == "PARTY"
    assert call(f"tasks/{skipped['id']}/skip")["outcome"] == "skipped"
    while task := call("tasks/next"):
        stored = call("annotations", task=task["id"], spans=PARTY)
        assert call("annotations", task=task["id"], spans=PARTY) == stored
        assert (stored["origin"], stored["annotator"]) == ("model", "model (manager-1)")
    assert [gold.origin for gold in gold_labels(project)] == ["model", "model"]
    assert list(gold_labels(project, origins=BY_PEOPLE)) == []
    listed = [call.api.get(f"/api/v1/projects/deals/annotations/{query}").json() for query in ("", "?origin=model")]
    assert [page["count"] for page in listed] == [0, 3]
    assert task_next(project, person(project, "annotator-1")).sentence_id == skipped["sentence"]


def test_bad_answers_and_other_peoples_tasks_are_refused(project, call):
    task, annotator = call("tasks/next")["id"], person(project, "annotator-1")
    for body in ({}, {"spans": [[0, 99, "PARTY"]]}, {"spans": [*PARTY, [3, 9, "TERM"]]}, {"spans": [[0, 6, "NO"]]}):
        call("annotations", 400, task=task, **body)
    call("annotations", 404, by=annotator, task=task, spans=[])
    call("tasks/next", 403, by=annotator, person="manager-1")
    call("tasks/next", 400, person="nobody")
    assert not project.annotations.exists()
    call("annotations", task=task, spans=PARTY)
    call(f"tasks/{task}/skip", 400)


@pytest.mark.parametrize("asked", [False, True])
def test_a_models_answer_leaves_a_test_task_to_people_and_enters_kappa_only_if_asked(project, call, asked):
    test = project.tasks.create(sentence=project.sentences.first(), purpose=Purpose.TEST)
    task = call("tasks/next", model="tagger")
    assert (task["purpose"], task["sentence"]) == ("audit", test.sentence_id)
    call("annotations", task=task["id"], spans=PARTY, in_agreement=asked)
    assert call("tasks/next", model="tagger")["purpose"] == "sampled"
    assert answer(task_next(project, person(project, "annotator-1"))).task == test
    assert [gold.spans for gold in gold_labels(project)] == [()]
    assert entity_agreement(project)["sentences"] == asked


def test_a_program_answers_a_recall_audit_for_a_person(project, call):
    topic = topics_of(project)[0]
    recall_tasks_queue(project, [project.sentences.first().pk], [topic])
    person(project, "annotator-1")
    task = call("tasks/next", kind=Kind.TOPIC, person="annotator-1")
    call("annotations", 400, person="annotator-1", task=task["id"], topics=["Another"])
    stored = call("annotations", person="annotator-1", task=task["id"], topics=[topic.name.lower()])
    assert (stored["origin"], stored["author"], stored["independent"]) == ("person", "annotator-1", False)
    assert [(gold.relevant, gold.held_out) for gold in gold_topics(project)] == [({topic.name}, {topic.name})]


def test_supplied_predictions_prefill_all_but_test_tasks(project, call):
    sentences = list(project.sentences.values_list("pk", flat=True))
    project.tasks.create(sentence_id=sentences[0], purpose=Purpose.TEST)
    call("predictions", 400, predictions=[{"sentence": sentences[0], "spans": [[0, 99, "PARTY"]]}])
    assert call("predictions", predictions=[{"sentence": pk, "spans": PARTY} for pk in sentences]) == {"stored": 3}
    assert [task_next(project, person(project, f"annotator-{n}")).prefill for n in (1, 2)] == [[], PARTY]
