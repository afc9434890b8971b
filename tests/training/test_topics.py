import random
from datetime import timedelta

import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from rest_framework.test import APIClient

from annotation.errors import RefusedError
from annotation.jobs.runner import JobContext, job_run_here
from annotation.jobs.services import job_enqueue
from annotation.labelling.catalogue import DUE_DILIGENCE
from annotation.labelling.gold.topics import gold_topics
from annotation.labelling.labels import topics_of
from annotation.models import Document, Role
from annotation.models.activity import Activity
from diligence.review.clauses import clause_add, clause_decide, clause_undo
from models.clauses.interface import Passage
from tests.support.diligence import ODD, PLAIN, contract, data_room, search
from tests.support.projects import ingest, person
from tests.support.topics import ASSIGNMENT, AWKWARD, ask, next_question, tick
from training.clauses import search as scanning
from training.clauses.finder import Finder
from training.clauses.merging import pieces_of
from training.clauses.scores import scores_of
from training.clauses.texts import StoredVectors
from training.topics.scheduling import topics_poll
from training.topics.services import cutoff_adopt, topic_add, topic_retire, topic_update
from training.topics.views import TopicForm

LAW = "This Agreement shall be governed by and construed in accordance with the laws of the State of New York."


@pytest.fixture
def topic(project):
    return data_room(project, [contract(0, PLAIN, ODD, LAW), contract(1)])


@pytest.fixture
def reviewer(project):
    return person(project, "reviewer-1", Role.REVIEWER)


def relevant(topic):
    return list(topic.clauses.filter(relevant=True).values_list("text", "decision"))


def due(project, kind="clauses"):
    project.jobs.filter(state="queued").delete()
    topics_poll(project)
    return project.jobs.filter(kind=kind, state="queued").exists()


def test_a_new_project_finds_due_diligence_clauses_with_their_pages(project):
    assert not due(project)
    document = ingest(project, f"{contract(0)}\n\f{PLAIN}")
    assert due(project)
    search(project)
    clause = document.clauses.get(topic__name=ASSIGNMENT, relevant=True)
    assert (clause.text, clause.page) == (PLAIN, document.text.page_count)
    assert document.text.content[clause.start : clause.end] == PLAIN
    assert ([topic.name for topic in topics_of(project)], due(project)) == (list(DUE_DILIGENCE), False)


def test_the_search_waits_for_a_large_upload(project, monkeypatch):
    monkeypatch.setattr(scanning, "LARGE_UPLOAD", 1)
    ingest(project, PLAIN)
    unread = [Document.objects.create(project=project, sha256=str(number)) for number in range(2)]
    assert not due(project)
    unread[0].delete()
    assert due(project)


def test_a_long_search_gives_way_to_training_and_goes_on(project, monkeypatch):
    monkeypatch.setattr(scanning, "GIVE_WAY_AFTER_SECONDS", 0)
    monkeypatch.setattr(scanning, "DOCUMENTS_AT_ONCE", 1)
    for seed in range(3):
        ingest(project, contract(seed), f"{seed}.txt")
    assert due(project)
    job_enqueue(project, "train", send=False)
    job_run_here(project.jobs.get(kind="clauses"))
    assert (scores_of(project).pending, due(project)) == (2, True)
    job_enqueue(project, "train", send=False)
    search(project)
    assert scores_of(project).pending == 0


def test_two_workers_share_a_large_search_and_search_no_contract_twice(project, monkeypatch):
    monkeypatch.setattr(scanning, "LARGE_UPLOAD", 1)
    monkeypatch.setattr(scanning, "DOCUMENTS_AT_ONCE", 1)
    for seed in range(3):
        ingest(project, contract(seed), f"{seed}.txt")
    assert due(project)

    def second_worker_starts(context, *progress):
        for job in project.jobs.filter(kind="clauses-from-end", state="queued"):
            job_run_here(job)

    monkeypatch.setattr(JobContext, "report", second_worker_starts)
    job_run_here(project.jobs.get(kind="clauses"))
    searched = dict(project.jobs.filter(kind__startswith="clauses").values_list("kind", "result__searched"))
    assert (searched, scores_of(project).pending) == ({"clauses": 1, "clauses-from-end": 2}, 0)


def test_a_topic_added_later_is_searched_for_and_a_retired_one_goes(project, topic):
    law = topic_add(project, name=" governing  law ")
    searched = project.documents.filter(clause_search__search_settings__topics=law)
    assert (law.name, searched.count(), scores_of(project).current, due(project)) == ("Governing Law", 0, False, True)
    search(project)
    assert (relevant(law), searched.count(), scores_of(project).pending) == ([(LAW, "")], 2, 0)
    topic_retire(law)
    search(project)
    assert (law.clauses.count(), relevant(topic)) == (0, [(PLAIN, "")])


def test_a_new_cut_off_uses_the_stored_scores(project, topic, monkeypatch):
    monkeypatch.setattr("models.clauses.model.ClauseModel.score", None)
    (_, _, first), (_, _, second) = scores_of(project).texts()
    cutoff = float(np.sort(np.concatenate([first, second])[:, 0])[-7])
    cutoff_adopt(topic, cutoff)
    search(project)
    passed = {one.content for one in project.sentences.all() if any(one.content in text for text, _ in relevant(topic))}
    assert (len(passed), scores_of(project).cutoffs) == (7, [cutoff])
    topic_update(topic, recall=0.8)
    search(project)
    assert relevant(topic) == [(PLAIN, "")]
    kept = topic.clauses.get(relevant=True).pk
    topic_update(topic, recall=0.81)
    search(project)
    assert topic.clauses.get(relevant=True).pk == kept


def test_the_first_questions_need_no_model_and_a_full_round_follows_the_first_answer(
    project, topic, reviewer, monkeypatch
):
    monkeypatch.setattr("models.clauses.model.ClauseModel.score", None)
    monkeypatch.setattr("training.sampling.topics.REST", timedelta())
    project.families.update(split="training")
    assert due(project, "sample-topics")
    job_run_here(project.jobs.get(kind="sample-topics"))
    assert not due(project, "sample-topics")
    assert next_question(project, reviewer).sentence.content == PLAIN
    assert due(project, "sample-topics")


def test_a_reviewers_decisions_outlast_a_search_teach_and_can_be_undone(project, topic, reviewer):
    found = topic.clauses.get(relevant=True)
    start = found.document.text.content.index(ODD)
    clause_decide(found, accept=False, by=reviewer)
    added = clause_add(found.document, topic, start=start - 1, end=start + len(ODD), by=reviewer)
    with pytest.raises(RefusedError, match="already"):
        clause_add(found.document, topic, start=start, end=start + 5, by=reviewer)
    topic_update(topic, recall=0.85)
    search(project)
    assert relevant(topic) == [(ODD, "added")]
    assert topic.clauses.get(text=PLAIN).decided_by == reviewer
    assert [(truth.index, truth.relevant) for truth in gold_topics(project)] == [(3, set()), (20, {ASSIGNMENT})]

    clause_undo(added)
    clause_undo(found)
    assert (relevant(topic), list(gold_topics(project))) == ([(PLAIN, "")], [])
    assert Activity.objects.filter(action="review").count() == 4
    with pytest.raises(RefusedError, match="nothing to undo"):
        clause_undo(found)


def test_annotators_answers_show_in_the_clauses(project, topic, reviewer):
    ask(project, project.sentences.filter(content__in=[PLAIN, ODD]).order_by("index"), ASSIGNMENT)
    tick(next_question(project, reviewer))
    tick(next_question(project, reviewer), ASSIGNMENT)
    assert due(project)
    search(project)
    assert (relevant(topic), topic.clauses.get(text=PLAIN).decision, due(project)) == (
        [(ODD, "added")],
        "rejected",
        False,
    )


@pytest.mark.parametrize("seed", range(20))
def test_people_outrank_the_model_sentence_by_sentence(seed):
    chance = random.Random(seed)
    runs = [range(at, at + chance.randint(1, 4)) for at in range(0, 40, 5)]
    passages = [Passage("t", run, 0, 0, 0.5, chance.random() < 0.6, 0.5) for run in runs]
    said = {index: chance.random() < 0.5 for index in chance.sample(range(40), 12)}
    taken = set(chance.sample(range(40), 5))
    pieces = list(pieces_of(passages, said, taken))
    covered = [index for piece in pieces for index in piece.sentences]
    assert len(covered) == len(set(covered) - taken)
    kept = [run for run, passage, decision in pieces if (decision != "rejected" if decision else passage.relevant)]
    by_model = {index for passage in passages if passage.relevant for index in passage.sentences}
    wanted = {index for index in range(40) if said.get(index, index in by_model)}
    assert {index for run in kept for index in run} == wanted - taken


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"name": "change-of-control"}, "already has"),
        ({"name": "Force Majeure"}, "Say what the topic is"),
        ({"name": " - ", "definition": "x"}, "Give the topic a name"),
        ({"name": "x" * 61, "definition": "x"}, "at most 60"),
        ({"name": "Insurance", "recall": 1.0}, "from 50% to 99%"),
        ({"name": "Insurance", "recall": float("nan")}, "from 50% to 99%"),
        ({"name": "Insurance", "examples": ["x" * 2001]}, "at most 50 examples"),
    ],
)
def test_a_faulty_topic_is_refused(project, given, message):
    with pytest.raises(RefusedError, match=message):
        topic_add(project, **given)
    assert len(topics_of(project)) == len(DUE_DILIGENCE)


@pytest.mark.parametrize(
    "typed", ["It runs\r\non.\r\n\r\nIt ends.", "It runs\non.\nIt ends.", "It runs on.\nIt ends.\n"]
)
def test_examples_are_read_as_people_paste_them(project, typed):
    form = TopicForm({"name": "Ending", "examples": typed, "recall": "90"})
    assert form.is_valid()
    assert topic_add(project, **form.cleaned_data).details.examples == ["It runs on.", "It ends."]


def test_an_admin_manages_topics_on_the_pages(project, topic, admin_client, client, reviewer):
    listed, one = reverse("topics", args=["deals"]), reverse("topic", args=["deals", topic.pk])
    refused = admin_client.post(listed, {"name": ASSIGNMENT, "definition": "What I typed", "recall": 90})
    assert all(words in refused.text for words in ("already has the topic", "What I typed"))
    page = admin_client.post(listed, {"name": AWKWARD, "definition": "Fees.", "recall": 95}, follow=True)
    assert all(words in page.text for words in ("Fees &lt;b&gt;over", "being learned", "1 of 2", "95%"))
    admin_client.post(reverse("add-topics", args=["deals"]), {"name": ["Insurance", "Exclusivity"]})
    admin_client.post(one, {"definition": "No transfers.", "recall": 80, "focus": "on"})
    client.force_login(reviewer)
    assert all(words in client.get(one).text for words in ("No transfers.", PLAIN))
    assert client.post(one, {"definition": "Mine.", "recall": 80}).status_code == 403
    admin_client.post(reverse("retire-topic", args=["deals", topic.pk]))
    assert [topic.name for topic in topics_of(project)] == ["Exclusivity", AWKWARD, "Insurance"]


def test_a_program_manages_topics_and_decides_clauses(project, topic, admin_user):
    api, base = APIClient(), "/api/v1/projects/deals/"
    api.force_authenticate(admin_user)
    assert api.get(f"{base}topics/catalogue/").data["count"] == 37
    law = api.post(f"{base}topics/", {"name": "Governing Law"}, format="json").data
    assert (api.get(f"{base}topics/{law['id']}/").json()["agreement"], law["model"]) == (None, "clause-starter-2")
    assert (
        api.patch(f"{base}topics/{law['id']}/", {"recall": 0.8}, format="json").data["definition"] == law["definition"]
    )
    assert [(row["name"], row["contracts"]) for row in api.get(f"{base}topics/").data["results"]] == [
        (ASSIGNMENT, 1),
        ("Governing Law", 0),
    ]
    (clause,) = api.get(f"{base}clauses/", {"relevant": "true", "topic": topic.pk}).data["results"]
    decided = api.put(f"{base}clauses/{clause['id']}/decision/", {"accept": True}, format="json").data
    assert (decided["decision"], decided["decided_by"]) == ("accepted", "admin")
    assert api.delete(f"{base}clauses/{clause['id']}/decision/?revision=0").status_code == 409
    place = {"document": clause["document"], "topic": law["id"], "start": 0}
    assert [api.post(f"{base}clauses/", place | {"end": end}).status_code for end in (10**6, 9)] == [400, 201]
    assert api.delete(f"{base}topics/{law['id']}/").status_code == 204
    assert api.get(f"{base}clauses/", {"topic": law["id"]}).data["count"] == 0


def test_queries_do_not_grow_with_topics_or_contracts(project, topic, admin_client, admin_user):
    api = APIClient()
    api.force_authenticate(admin_user)

    def counts():
        for asker, path in [
            (admin_client, reverse("topics", args=["deals"])),
            (admin_client, reverse("topic", args=["deals", topic.pk])),
            (api, "/api/v1/projects/deals/topics/"),
            (api, "/api/v1/projects/deals/clauses/"),
        ]:
            with CaptureQueriesContext(connection) as queries:
                assert asker.get(path).status_code == 200
            yield len(queries)

    list(counts())
    before = list(counts())
    for name in ("Governing Law", "Insurance"):
        topic_add(project, name=name)
    for seed in range(2, 5):
        ingest(project, contract(seed, PLAIN, LAW), f"{seed}.txt")
    search(project)
    assert list(counts()) == before


def test_the_command_adds_a_topic_of_your_own_and_searches(project, topic, capsys):
    example = "The lighthouse remains with the keeper."
    call_command("topic", "add", "deals", "Lighthouses", "--example", example, "--recall", "80%")
    call_command("topic", "list", "deals")
    said = capsys.readouterr()
    assert "Version 1 starts from the topics' wording." in said.err
    assert "Lighthouses\tdeals-1\taims at 80%" in said.out
    scores = next(scores_of(project).texts())[2]
    assert scores[:, 1].argmax() == 20
    assert Finder.in_force(project).versions == [None, project.versions.get()]


def test_vectors_are_kept_in_the_file_store_and_a_torn_file_is_made_again(db):
    vectors, cache = np.arange(6, dtype=np.float16).reshape(2, 3), StoredVectors("projects/test/vectors-1")
    assert cache.get("other") is None
    cache["encoder"] = vectors
    assert (StoredVectors(cache.prefix).get("encoder") == vectors).all()
    with default_storage.open("projects/test/vectors-1-encoder.npy", "wb") as file:
        file.write(b"\x93NUM")
    assert cache.get("encoder") is None
    cache["encoder"] = vectors
    assert cache.get("encoder").shape == (2, 3)
