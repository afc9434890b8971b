import json
import random

import pytest
from django.urls import reverse
from django.utils import timezone
from sklearn.metrics import cohen_kappa_score

from annotation.agreement.files import agreement_in_files
from annotation.agreement.services import agreement_latest, agreement_measure
from annotation.errors import RefusedError
from annotation.exchange.export import export_bytes
from annotation.exchange.importing import file_import
from annotation.labelling.answers import Answer
from annotation.labelling.assignment import task_next, tasks_release
from annotation.labelling.gold.entities import gold_labels
from annotation.labelling.gold.origins import TRUST
from annotation.labelling.gold.topics import gold_topics
from annotation.labelling.labels import topic_named, topics_of
from annotation.labelling.queue.entities import pool
from annotation.labelling.queue.topics import model_answers_store, recall_tasks_queue, recall_tasks_withdraw
from annotation.labelling.queue.waiting import unopened
from annotation.models import Purpose, Role
from annotation.projects.services import project_create, project_update
from annotation.review.topics import topics_adjudicate
from annotation.studio.screen import label_config, stream_config, task_data
from tests.support.projects import answer, answer_store, ingest, person, result_from_topics, run_job
from tests.support.server import result_of
from tests.support.topics import ASSIGNMENT, AWKWARD, CONTROL, ask, keep_only, next_question, tick
from training.topics.services import topic_add, topic_retire

TEXT = "\n\n".join(f"Sentence {number} binds both of the parties." for number in range(40))


@pytest.fixture
def sentences(project):
    keep_only(project_update(project, double_percent=0), ASSIGNMENT, CONTROL)
    ingest(project, TEXT)
    return list(project.sentences.order_by("index"))


@pytest.fixture
def pair(project):
    return person(project, "annotator-1"), person(project, "annotator-2")


def settled(project, **how):
    return [(truth.index, set(truth.looked_for), set(truth.relevant)) for truth in gold_topics(project, **how)]


def exported(project, format):
    return b"".join(export_bytes(project, format)).decode()


def test_topic_answers_stay_out_of_everything_about_entities(project, sentences, pair):
    project_update(project, double_percent=100)
    topic_add(project, name="PARTY", definition="Named like an entity label.")
    ask(project, sentences[:2], "PARTY")
    for user in (*pair, *pair):
        tick(next_question(project, user), "PARTY")
    project.refresh_from_db()
    assert settled(project) == [(0, {"PARTY"}, {"PARTY"}), (1, {"PARTY"}, {"PARTY"})]
    assert (list(gold_labels(project)), project.label_counter, agreement_measure(project)["sentences"]) == ([], 0, 0)
    assert [exported(project, format) for format in ("conll", "jsonl")] == ["", ""]
    assert pool(project).count() == len(sentences)

    task = task_next(project, pair[0])
    answer(task, [(0, 8, "PARTY")])
    assert (task.kind, task_data(task)["topics"], len(settled(project))) == ("entity", [], 2)


def test_a_dispute_holds_back_only_its_topic_until_a_reviewer_decides(project, sentences, pair, client):
    project_update(project, double_percent=100)
    ask(project, sentences[:1], ASSIGNMENT, CONTROL)
    tick(next_question(project, pair[0]), ASSIGNMENT, CONTROL)
    assert next_question(project, pair[0]) is None
    last = tick(next_question(project, pair[1]), ASSIGNMENT)
    assert settled(project) == [(0, {ASSIGNMENT}, {ASSIGNMENT})]
    assert list(project.cases.values_list("kind", "concern")) == [("topic", "dispute")]

    reviewer, page = (
        person(project, "reviewer-1", Role.REVIEWER),
        reverse("topic-case", args=["deals", sentences[0].pk]),
    )
    with pytest.raises(RefusedError, match="Nobody was asked"):
        topics_adjudicate(project, sentences[0], relevant=["Insurance"], by=reviewer)
    client.force_login(reviewer)
    assert page in client.get(reverse("review", args=["deals"])).text
    assert "meanwhile" in client.post(page, {"revision": last.pk - 1}, follow=True).text
    client.post(page, {"revision": last.pk, "relevant": [CONTROL]})
    assert (settled(project), project.cases.count()) == ([(0, {ASSIGNMENT, CONTROL}, {CONTROL})], 0)


def test_kappa_by_topic_matches_scikit_learn_and_counts_only_people(project, sentences, pair, admin_client):
    project_update(project, double_percent=100)
    ask(project, sentences, ASSIGNMENT, CONTROL)
    chance, said = random.Random(3), {user: [] for user in pair}
    for _ in sentences:
        truth = chance.random() < 0.4
        for user in pair:
            said[user].append(truth != (chance.random() < 0.15))
            tick(next_question(project, user), *[ASSIGNMENT] * said[user][-1])
    model_answers_store(project, topic_named(project, CONTROL), {one.pk: True for one in sentences}, by="a model")
    topics_adjudicate(project, sentences[0], relevant=[CONTROL], by=pair[0])
    run_job(project, "agreement")
    report = agreement_latest(project)
    kappas = {row["topic"]: row["cohen_kappa"] for row in report["topics"]}
    assert kappas == {ASSIGNMENT: pytest.approx(cohen_kappa_score(*said.values())), CONTROL: None}
    assert report["warnings"][0] in admin_client.get(reverse("agreement", args=["deals"])).text
    assert agreement_measure(project) == report
    topic_retire(topic_named(project, ASSIGNMENT))
    assert [row["topic"] for row in agreement_measure(project)["topics"]] == [CONTROL]


def test_a_model_never_overrides_a_person_and_replaces_itself(project, sentences, pair):
    topic = topic_named(project, CONTROL)
    ask(project, sentences[:1], CONTROL)
    tick(next_question(project, pair[0]))
    yes = {one.pk: True for one in sentences[:2]}
    assert [model_answers_store(project, topic, yes, by="a model") for _ in range(2)] == [2, 0]
    assert settled(project, origins=TRUST) == [(0, {CONTROL}, set()), (1, {CONTROL}, {CONTROL})]
    model_answers_store(project, topic, {sentences[1].pk: False}, by="another")
    assert settled(project, origins=TRUST)[1] == (1, {CONTROL}, set())
    assert (len(settled(project)), project.cases.count()) == (1, 0)


def test_an_audit_goes_first_in_its_order_and_later_asks_only_what_is_new(project, sentences, pair):
    ask(project, sentences[:6], CONTROL)
    tick(next_question(project, pair[0]), CONTROL)
    drawn = [sentences[at].pk for at in (9, 0, 3)]
    assert [recall_tasks_queue(project, drawn) for _ in range(2)] == [3, 0]
    for pk in drawn[:2]:
        task = next_question(project, pair[0])
        assert (task.sentence_id, task.purpose, task.label_set.names) == (pk, Purpose.RECALL, [ASSIGNMENT, CONTROL])
        tick(task, CONTROL)
    assert [truth.held_out for truth in gold_topics(project)] == [{ASSIGNMENT, CONTROL}] * 2
    assert recall_tasks_withdraw(project) == 1

    topic_add(project, name="insurance")
    assert all("Insurance" not in truth.looked_for for truth in gold_topics(project))
    recall_tasks_queue(project, drawn)
    waiting = project.tasks.filter(state="queued", purpose=Purpose.RECALL).order_by("rank")
    assert [len(task.label_set.names) for task in waiting] == [1, 1, 3]
    topic_retire(topic_named(project, "Insurance"))
    assert [task.label_set.names for task in waiting.all()] == [[ASSIGNMENT, CONTROL]]


@pytest.mark.parametrize("result", [result_from_topics([ASSIGNMENT]), result_of([(0, 3, "PARTY")]), [{}], None])
def test_an_answer_to_another_question_is_set_aside(project, sentences, pair, result):
    ask(project, sentences[:1], CONTROL)
    answer_store(next_question(project, pair[0]), Answer(1, result, False, 1.0), at=timezone.now())
    assert (settled(project), project.cases.get().concern) == ([], "set_aside")
    topics_adjudicate(project, sentences[0], relevant=[], by=pair[1])
    assert (settled(project), project.cases.count()) == ([(0, {CONTROL}, set())], 0)


def test_a_skipped_or_released_question_goes_to_a_colleague(project, sentences, pair):
    ask(project, sentences[:2], CONTROL)
    tick(next_question(project, pair[0]), skipped=True)
    held = next_question(project, pair[0])
    tasks_release(project, pair[0])
    for sentence in sentences[:2]:
        task = next_question(project, pair[1])
        assert (task.sentence, task.label_set.names, task.key != held.key) == (sentence, [CONTROL], True)
        tick(task)


def test_a_round_can_drop_a_released_question_whose_skip_was_withdrawn(project, sentences, pair):
    ask(project, sentences[:1], CONTROL)
    task = next_question(project, pair[0])
    tick(task, skipped=True)
    answer_store(task, None, at=timezone.now())
    tasks_release(project, pair[0])
    assert unopened(project, "topic").delete()[0] == 1
    assert list(project.annotations.values_list("outcome", flat=True)) == ["skipped", "deleted"]


def test_a_topic_stays_text_on_the_screen(project, sentences, pair):
    topic_add(project, name=AWKWARD, definition="<script>alert(1)</script>")
    ask(project, sentences[:1], AWKWARD)
    (choice,) = task_data(next_question(project, pair[0]))["topics"]
    assert (choice["alias"], "<script" in choice["html"], "$" in choice["value"]) == (AWKWARD, False, False)
    assert "Fees" not in label_config(project) + stream_config(project, "topic")


def test_an_export_comes_back_whole_and_only_once(project, sentences, pair, tmp_path):
    ask(project, sentences[:3], ASSIGNMENT, CONTROL)
    for topics in ([ASSIGNMENT, CONTROL], [], [CONTROL]):
        tick(next_question(project, pair[0]), *topics)
    (file := tmp_path / "topics.jsonl").write_text(exported(project, "topics"))
    other = project_create(name="Other")
    ingest(other, TEXT)
    reports = [file_import(other, file) for _ in range(2)]
    assert [(report.new_answers, report.new_sentences) for report in reports] == [(3, 0), (0, 0)]
    assert (settled(other), list(gold_labels(other))) == (settled(project), [])

    file.write_text(json.dumps({"text": sentences[0].content, "topics": [], "looked_for": ["anti assignment"]}))
    assert file_import(other, file).replaced == 1
    assert settled(other)[0] == (0, {ASSIGNMENT, CONTROL}, {CONTROL})


def test_an_unknown_topic_is_named_and_can_be_renamed(project, tmp_path):
    rows = [{"text": "It may not be assigned.", "topics": ["No transfer"]}, {"text": "It is blue.", "topics": []}]
    (file := tmp_path / "topics.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with pytest.raises(RefusedError, match="line 1: the project has no topic No transfer"):
        file_import(project, file)
    file_import(project, file, renames=["no transfer=Anti-Assignment"])
    assert settled(project) == [(0, {ASSIGNMENT}, {ASSIGNMENT}), (1, {ASSIGNMENT}, set())]
    assert len(topics_of(project)) == 10


def test_label_studios_export_of_both_kinds_keeps_them_apart(project, sentences, pair, tmp_path):
    ask(project, sentences[:2], ASSIGNMENT, CONTROL)
    first, second = (task_data(task) for task in project.tasks.order_by("rank"))
    tasks = [
        (first, result_from_topics([CONTROL])),
        (second, []),
        (first | {"topics": []}, result_of([(0, 8, "PARTY")])),
    ]
    rows = [
        {"data": data, "annotations": [{"result": result, "completed_by": n} for n in (1, 2)]} for data, result in tasks
    ]
    (file := tmp_path / "export.json").write_text(json.dumps(rows))
    assert file_import(project, file).new_sentences == 0
    assert settled(project) == [(0, {ASSIGNMENT, CONTROL}, {CONTROL}), (1, {ASSIGNMENT, CONTROL}, set())]
    assert [truth.sentence_id for truth in gold_labels(project)] == [sentences[0].pk]
    assert agreement_in_files([file], threshold=0.8, everything=False)["sentences"] == 1
