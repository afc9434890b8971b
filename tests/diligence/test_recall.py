import json

import pytest
from django.core.management import call_command
from django.utils import timezone

from annotation.errors import RefusedError
from annotation.jobs.runner import job_run_here
from annotation.labelling.answers import Answer, Change, answers_store
from annotation.models import JobState, Role, TaskState
from annotation.projects.services import project_update
from diligence.recall.measuring import recall_poll
from diligence.recall.services import audit_tasks, round_request, round_stop
from diligence.recall.statements import statements_of
from diligence.review.clauses import clause_add, clause_decide
from tests.support.diligence import ODD, PLAIN, ModelServer, contract, data_room, search
from tests.support.projects import ingest, person, result_from_topics, run_job
from tests.support.topics import ask, next_question, tick
from training.screen.services import language_model_set, screen_mode_set
from training.topics.services import topic_add, topic_update

API = "/api/v1/projects/deals/recall/"
JSON = "application/json"


@pytest.fixture
def topic(project):
    """Nine of its ten relevant sentences are found."""
    return data_room(project, [contract(seed, *[PLAIN] * 3, *[ODD] * (seed == 0), length=80) for seed in range(3)])


def draw(project, size):
    job = job_run_here(round_request(project, size=size, send=False))
    assert job.state == JobState.DONE, job.message
    return job.result["drawn"]


def audit(project, most=None):
    tasks = audit_tasks(project).filter(state=TaskState.QUEUED).order_by("rank").select_related("sentence")[:most]
    relevant = {PLAIN: ["Anti-Assignment"], ODD: ["Anti-Assignment"]}
    answers = {task.pk: result_from_topics(relevant.get(task.sentence.content, [])) for task in tasks}
    answers_store(project, [Change(pk, Answer(pk, said, False, 6.0), timezone.now()) for pk, said in answers.items()])
    run_job(project, "recall")


def statement(topic):
    return statements_of(topic.project, [topic])[0]


def test_an_audit_grows_in_rounds_until_recall_is_exact(project, topic, admin_client):
    assert admin_client.post(f"{API}round/", {"size": 60}, JSON).status_code == 202
    job_run_here(project.jobs.get(kind="recall-draw"))
    assert [task.prefill for task in audit_tasks(project)] == [[]] * 60
    with pytest.raises(RefusedError, match="under way"):
        round_request(project)
    audit(project, 30)
    assert (statement(topic).state, admin_client.get(API).json()["round"]) == ("not_audited", {"size": 60, "done": 30})
    audit(project)
    first, chances = admin_client.get(API).json(), dict(project.recall_draws.values_list("pk", "probability"))
    figures, offers = first["topics"][0]["figures"], first["topics"][0]["more_audit"]
    assert figures["audited"] == 60
    assert figures["assuming_nothing"] <= figures["low"] <= figures["value"] <= figures["high"]
    assert (first["seconds_a_sentence"], first["pace_measured"]) == (6, True)
    if figures["contradicted"]:  # the random draw met the one miss, far down, so there is no forecast
        assert offers == []
    else:
        assert offers == [{"sentences": 180, "hours": pytest.approx(180 * 6 * 1.2 / 3600), "low": figures["value"]}]
        assert "If misses thin out" in admin_client.get("/projects/deals/recall/").text

    assert draw(project, 50) == 50
    audit(project)
    assert all(draw.probability >= chances.get(draw.pk, 0) for draw in project.recall_draws.all())
    assert draw(project, 500) == 130
    audit(project)
    assert statement(topic).headline == "Recall is 90%: every sentence was audited."
    assert statement(topic).headline in admin_client.get("/projects/deals/recall/").text


def test_a_cut_off_that_reaches_the_target_can_be_adopted(project, topic, admin_client):
    near = "This Agreement binds the successors of each party."
    ingest(project, contract(7, near), "near.txt")
    topic_update(topic, recall=0.8)
    search(project)
    draw(project, 500)
    tasks = audit_tasks(project).select_related("sentence")
    marked = {task.pk: [topic.name] * (task.sentence.content == near) for task in tasks}
    changes = [
        Change(pk, Answer(pk, result_from_topics(said), False, 6.0), timezone.now()) for pk, said in marked.items()
    ]
    answers_store(project, changes)
    run_job(project, "recall")
    assert statement(topic).figures["value"] == 0
    assert 'data-confirm="Lower the cut-off' in admin_client.get("/projects/deals/recall/").text
    assert admin_client.put(f"{API}topics/{topic.pk}/cutoff/", {"choice": "assured"}, JSON).status_code == 204
    assert project.activities.filter(summary__startswith="Lowered the cut-off").exists()
    search(project)
    assert statement(topic).state == "outdated"
    run_job(project, "recall")
    assert statement(topic).adopted
    assert statement(topic).reached
    assert admin_client.put(f"{API}topics/{topic.pk}/cutoff/", {"choice": "assured"}, JSON).status_code == 400


def test_what_reviewers_decided_before_counts_as_found_and_is_not_estimated(project, topic):
    reviewer = person(project, "reviewer", Role.REVIEWER)
    for clause in list(topic.clauses.filter(relevant=True))[:4]:
        clause_decide(clause, accept=True, by=reviewer)
    search(project)
    draw(project, 500)
    audit(project)
    figures = statement(topic).figures
    assert (figures["known"], figures["found"], figures["missed"]) == (4, 5, 1)
    assert figures["value"] == pytest.approx(0.9)


def test_a_reviewers_decision_does_not_overwrite_a_blind_answer(project, topic):
    draw(project, 500)
    audit(project)
    reviewer, missed = person(project, "reviewer", Role.REVIEWER), project.sentences.get(content=ODD)
    clause_decide(topic.clauses.filter(likely=True).first(), accept=False, by=reviewer)
    clause_add(missed.text.document, topic, start=0, end=20, by=reviewer)
    run_job(project, "recall")
    assert (statement(topic).figures["found"], statement(topic).figures["missed"]) == (9, 1)


def test_audit_sentences_come_before_second_opinions(project, topic):
    first, second = (person(project_update(project, double_percent=100), f"annotator-{n}") for n in (1, 2))
    ask(project, project.sentences.all()[:1], topic.name)
    tick(next_question(project, first))
    draw(project, 50)
    assert next_question(project, second).purpose == "recall"


def test_reading_drawn_contracts_bounds_those_that_are_missing(project, admin_client, admin_user):
    topic = data_room(project, [contract(seed, *[ODD] * (seed < 4), length=6) for seed in range(8)])

    def missed():
        return admin_client.get(API).json()["topics"][0]["missed"]

    def read(drawn):
        for one in drawn:
            for sentence in project.sentences.filter(text__document=one["id"], content=ODD):
                clause_add(sentence.text.document, topic, start=sentence.start, end=sentence.start + 9, by=admin_user)
            for _ in range(2):
                assert admin_client.put(f"{API}contracts/{one['id']}/read/").status_code == 204

    assert (missed()["unlisted"], missed()["at_most"]) == (8, None)
    drawn = admin_client.post(f"{API}contracts/", {"size": 6}, JSON).json()
    assert admin_client.post(f"{API}contracts/", {"size": 6}, JSON).status_code == 400
    assert "6 contracts to read" in admin_client.get("/projects/deals/").text
    read(drawn[:5])
    assert missed()["at_most"] is None
    read(drawn[5:])
    assert (missed()["read"], missed()["at_most"]) == (6, 2)
    assert "at most 2" in admin_client.get("/projects/deals/report/").text
    read(admin_client.post(f"{API}contracts/", {"size": 6}, JSON).json())
    assert (missed()["met"], missed()["at_most"]) == (4, 0)
    ingest(project, contract(9, length=6), "late.txt")
    search(project)
    assert missed()["at_most"] == 1
    assert [one["name"] for one in admin_client.post(f"{API}contracts/", {"afresh": True}, JSON).json()] == ["late.txt"]
    admin_client.post("/projects/deals/recall/contracts/stop/")
    assert "Draw the contracts" in admin_client.get("/projects/deals/recall/").text


def test_later_contracts_and_topics_are_not_covered_until_the_next_round(project, topic, capsys):
    draw(project, 500)
    audit(project)
    ingest(project, contract(9, PLAIN), "late.txt")
    late = topic_add(project, name="Insurance")
    call_command("recall", "deals", "--json")
    said = {one["name"]: one for one in json.loads(capsys.readouterr().out)["topics"]}
    assert "does not cover 1 contract added since" in said[topic.name]["statement"]
    assert said[late.name]["state"] == "not_audited"
    assert draw(project, 50) == 280
    audit(project)
    assert (statement(topic).later_contracts, statement(late).state) == (0, "nothing_relevant")


def test_a_stopped_round_counts_only_with_the_next(project, topic):
    draw(project, 60)
    audit(project, 10)
    round_stop(project)
    run_job(project, "recall")
    assert (audit_tasks(project).count(), statement(topic).state) == (10, "not_audited")
    assert draw(project, 50) == 100
    audit(project)
    assert statement(topic).figures["audited"] == 110


def test_the_scheduler_measures_again_only_after_a_change(project, topic):
    def waiting():
        project.jobs.update(started_at=None)
        recall_poll(project)
        return project.jobs.filter(kind="recall", state=JobState.QUEUED).exists()

    draw(project, 500)
    assert not waiting()
    audit(project)
    assert not waiting()
    project.documents.first().delete()
    assert waiting()
    run_job(project, "recall")
    assert statement(topic).figures["value"] == pytest.approx(1)


def test_nothing_is_drawn_from_an_empty_project(project):
    search(project)
    assert "No contract has been searched" in job_run_here(round_request(project, send=False)).message


def test_the_buttons_start_and_stop_a_round(project, topic, admin_client):
    page = "/projects/deals/recall/"
    for topics in ("", topic.pk):
        admin_client.post(f"{page}round/", {"size": 50, "topics": topics})
        job_run_here(project.jobs.get(kind="recall-draw", state=JobState.QUEUED))
        assert "sentences audited in this round" in admin_client.get(page).text
        admin_client.post(f"{page}round/stop/")
        assert not audit_tasks(project).exists()
    admin_client.post(f"{page}topics/{topic.pk}/cutoff/", {"choice": "assured"})
    assert "offers no such cut-off" in admin_client.get(page).text


def test_recall_is_measured_with_the_screen_in_place(project, topic, admin_user):
    topic_update(topic, examples=["No assignment is allowed.", "Consent is needed to assign."])
    topic.refresh_from_db()
    search(project)
    draw(project, 500)
    audit(project)
    with ModelServer() as server:
        language_model_set(project, by=admin_user, url=server.url, name="tiny")
        screen_mode_set(topic, "alone")
        run_job(project, "screen")
        server.shutdown()
    assert statement(topic).state == "outdated"
    run_job(project, "recall")
    assert statement(topic).figures["value"] == pytest.approx(0.1)
