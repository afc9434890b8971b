import json
import threading

import pytest
from django.core.management import call_command
from django.db import connection

from annotation.jobs.runner import job_run_here
from annotation.labelling.gold.topics import gold_topics
from annotation.models import JobState, Origin, Role
from annotation.models.activity import Activity
from tests.support.diligence import ODD, PLAIN, ModelServer, completion, contract, data_room, marking, search
from tests.support.projects import ingest, person, run_job
from training.models.screen import LanguageModel, ScreenedPassage, ScreenVerdict
from training.screen import client as screen_client
from training.screen.budget import budget_take
from training.screen.prompt import Prompt
from training.screen.services import language_model_set, screen_mode_set, screen_request
from training.topics.services import topic_update

KEY = "sk-never-show-this"
API = "/api/v1/projects/deals/screen/"
JSON = "application/json"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(screen_client, "FIRST_WAIT", 0.001)
    with ModelServer() as started:
        yield started
        started.shutdown()


@pytest.fixture
def topic(project, server, admin_user):
    topic = data_room(project, [contract(0, PLAIN, ODD)])
    topic_update(topic, examples=["No assignment is allowed.", "Consent is needed to assign."])
    topic.refresh_from_db()
    search(project)
    language_model_set(project, by=admin_user, url=server.url, name="tiny", key=KEY)
    screen_mode_set(topic, "alone")
    return topic


def run(project):
    return job_run_here(screen_request(project, send=False))


def reported(topic):
    return list(topic.clauses.filter(relevant=True).values_list("text", flat=True))


def verdicts():
    return list(ScreenedPassage.objects.order_by("text", "first").values_list("verdict", flat=True))


@pytest.mark.parametrize(
    ("content", "verdict", "named"),
    [
        ('{"relevant": true, "sentences": [2, 1, 2]}', "relevant", [0, 1]),
        ('<think>{"a": 1}</think>\n```json\n{"relevant": true}\n```', "relevant", []),
        (' {"relevant": false, "sentences": []}\n', "irrelevant", []),
        *(
            (content, "unknown", [])
            for content in (
                None,
                "",
                "No.",
                "{}",
                '{"relevant": "false"}',
                '{"relevant": false, "sentences": [1]}',
                '{"relevant": true, "sentences": [3]}',
                '{"relevant": true, "sentences": [true]}',
                '{"relevant": false, "sentences": [',
                '{"relevant": false} {"relevant": true}',
            )
        ),
    ],
)
def test_only_a_consistent_reply_is_an_answer(content, verdict, named):
    reply = Prompt("", ["One.", "Two."]).read(content)
    assert (reply.verdict, list(reply.named)) == (verdict, named)


def test_alone_it_decides_and_its_answers_are_a_models(project, topic, server):
    assert reported(topic) == [PLAIN]
    assert run(project).result == {"relevant": 1, "irrelevant": 2, "unknown": 0}
    assert reported(topic) == [ODD]
    system, passage = (message["content"] for message in server.requests[0]["body"]["messages"])
    assert topic.definition in system
    assert "- No assignment is allowed." in system
    assert len(passage.splitlines()) in (16, 8)
    assert {(request["path"], request["key"]) for request in server.requests} == {
        ("/v1/chat/completions", f"Bearer {KEY}")
    }
    answers = project.annotations.filter(current=True)
    assert {(one.origin, one.sentence.content, bool(one.spans)) for one in answers} == {
        (Origin.MODEL, ODD, True),
        (Origin.MODEL, PLAIN, False),
    }
    assert not list(gold_topics(project))
    assert LanguageModel.objects.get().spent == 1500

    screen_mode_set(topic, "off")
    run_job(project, "screen-apply")
    assert (reported(topic), answers.all().count()) == ([PLAIN], 0)
    screen_mode_set(topic, "alone")
    assert answers.all().count() == 2


@pytest.mark.parametrize(("words", "left"), [("assign", [PLAIN]), ("lighthouse", [])])
def test_ahead_of_the_model_both_must_agree(project, topic, server, words, left):
    server.reply = marking(words)
    screen_mode_set(topic, "ahead")
    call_command("screen", "deals")
    assert (reported(topic), len(server.requests)) == (left, 1)


def test_answers_are_cached_until_the_topic_changes_or_the_contract_goes(project, topic, server):
    run(project)
    copy = ingest(project, contract(0, PLAIN, ODD) + "\n\nSigned in counterparts.", "copy.txt")
    search(project)
    run(project)
    assert (len(server.requests), reported(topic)) == (4, [ODD, ODD])
    copy.delete()
    assert len(verdicts()) == 3
    topic_update(topic, definition="Something else.")
    search(project)
    run(project)
    assert len(server.requests) == 7


@pytest.mark.parametrize("reply", [completion("I cannot say."), (200, {}, "<html>"), (400, {}, ""), (503, {}, "")])
def test_an_unusable_reply_is_unknown_and_is_asked_again(project, topic, server, reply):
    server.reply = lambda body: reply
    assert run(project).result["unknown"] == 3
    assert (verdicts(), reported(topic), project.annotations.count()) == ([ScreenVerdict.UNKNOWN] * 3, [PLAIN], 0)
    server.reply = marking("lighthouse")
    assert run(project).result == {"relevant": 1, "irrelevant": 2, "unknown": 0}


def test_rate_limits_and_time_outs_are_retried(project, topic, server, monkeypatch):
    LanguageModel.objects.update(timeout=1, at_once=1)
    waits, never = [], threading.Event()
    monkeypatch.setattr(screen_client, "sleep", waits.append)

    def reply(body):
        if len(server.requests) == 2:
            never.wait(30)
        return (429, {"Retry-After": "7"}, "") if len(server.requests) == 1 else marking("lighthouse")(body)

    server.reply = reply
    assert run(project).result["unknown"] == 0
    never.set()
    assert waits[0] == 7
    assert LanguageModel.objects.get().spent > 1500 + screen_client.REPLY_TOKENS


def test_a_server_that_refuses_an_option_is_asked_without_it(project, topic, server):
    server.reply = lambda body: (400, {}, "") if "response_format" in body else marking("lighthouse")(body)
    LanguageModel.objects.update(at_once=1)
    assert run(project).result["unknown"] == 0
    assert len(server.requests) == 5


def test_a_server_that_never_makes_sense_stops_the_run(project, topic, server):
    ingest(project, contract(1, length=400), "long.txt")
    search(project)
    server.reply = lambda body: completion("Hello.")
    assert "in a row got no answer" in run(project).message
    assert len(server.requests) < 16


def test_the_budget_stops_a_run_and_keeps_its_answers(project, topic, server):
    LanguageModel.objects.update(budget=4000)
    server.reply = lambda body: completion('{"relevant": false}', tokens=2000)
    job = run(project)
    assert (job.state, len(server.requests), len(verdicts())) == (JobState.FAILED, 1, 1)
    assert "budget is used up" in job.message


def test_two_holders_of_one_budget_cannot_both_spend_it(project, topic):
    LanguageModel.objects.update(budget=100)
    one, other = LanguageModel.objects.get(), LanguageModel.objects.get()
    assert [budget_take(one, 60), budget_take(other, 60), budget_take(other, 40)] == [True, False, True]


def test_a_redirect_is_not_followed(project, topic, server):
    server.reply = lambda body: (307, {"Location": f"{server.url}/elsewhere"}, "")
    assert "redirects" in run(project).message
    assert {request["path"] for request in server.requests} == {"/v1/chat/completions"}


def test_the_key_is_never_shown_nor_sent_to_another_address(project, topic, server, admin_client, caplog):
    caplog.set_level("DEBUG")
    server.reply = lambda body: (401, {}, f"Wrong key {KEY}")
    assert "refused the key" in run(project).message
    with connection.cursor() as cursor:
        cursor.execute("SELECT * FROM training_languagemodel")
        stored = cursor.fetchall()
    page = admin_client.get("/projects/deals/screen/").text
    assert "Whoever runs it can read and keep them" in page
    assert KEY not in f"{page}{admin_client.get(API).text}{caplog.text}{stored}{list(Activity.objects.values())}"
    admin_client.post(
        "/projects/deals/screen/", {"url": server.url, "name": "big", "budget": 9, "timeout": 5, "at_once": 1}
    )
    assert LanguageModel.objects.values_list("name", "key").get() == ("big", KEY)
    admin_client.put(f"{API}model/", {"url": f"{server.url}/other", "name": "big"}, JSON)
    assert LanguageModel.objects.get().key == ""


def test_a_project_admin_may_choose_only_an_address_that_the_owner_lists(project, server, client, settings):
    client.force_login(person(project, "partner", Role.ADMIN))
    assert client.post(API).status_code == 400
    assert client.put(f"{API}model/", {"url": server.url, "name": "tiny"}, JSON).status_code == 403
    assert "only a site admin" in client.get("/projects/deals/screen/").text
    settings.LANGUAGE_MODEL_URLS = [f"{server.url}/"]
    assert client.put(f"{API}model/", {"url": f"{server.url}/../admin", "name": "tiny"}, JSON).status_code == 403
    assert (
        client.put(f"{API}model/", {"url": f"{server.url}/chat/completions", "name": "tiny"}, JSON).status_code == 200
    )
    assert client.delete(f"{API}model/").status_code == 204
    assert (client.get(API).json()["language_model"], server.requests) == (None, [])


@pytest.mark.parametrize("url", ["{host}/v1", "ftp://{host}", "http://me:secret@{host}/v1", "http://{host}/v1?key=1"])
def test_a_malformed_address_is_refused(project, server, admin_client, url):
    given = {"url": url.format(host=f"127.0.0.1:{server.server_port}"), "name": "tiny"}
    assert "Give an address" in admin_client.put(f"{API}model/", given, JSON).json()["error"]["message"]


def test_a_topic_needs_two_examples(project, topic, admin_client):
    screen_mode_set(topic, "off")
    topic_update(topic, examples=["Only one."])
    assert "at least 2 examples" in admin_client.put(f"{API}topics/{topic.pk}/", {"mode": "alone"}, JSON).text


def test_the_buttons_run_the_screen_and_turn_it_off(project, topic, admin_client):
    admin_client.post("/projects/deals/screen/topics/", {f"mode-{topic.pk}": "ahead", "run": ""})
    job_run_here(project.jobs.get(kind="screen"))
    assert reported(topic) == []
    assert "judged irrelevant are left out" in admin_client.get("/projects/deals/report/").text
    admin_client.post("/projects/deals/screen/remove/")
    run_job(project, "screen-apply")
    assert (reported(topic), LanguageModel.objects.count()) == ([PLAIN], 0)


def test_a_reasoning_model_is_given_room_to_think(project, topic, server):
    thought = {"choices": [{"message": {"content": ""}, "finish_reason": "length"}], "usage": {"total_tokens": 1500}}
    answer = server.reply
    server.reply = lambda body: answer(body) if body["max_tokens"] > 5000 else (200, {}, json.dumps(thought))
    run(project)
    assert reported(topic) == [ODD]


@pytest.mark.parametrize("tokens", [30, 2048, 2050])
def test_an_answer_to_a_prompt_that_the_server_cut_is_not_used(project, topic, server, tokens):
    cut = {"choices": [{"message": {"content": '{"relevant": false}'}}], "usage": {"prompt_tokens": tokens}}
    server.reply = lambda body: (200, {}, json.dumps(cut))
    assert "longer context" in run(project).message
    assert (set(verdicts()), reported(topic)) == ({"unknown"}, [PLAIN])


def test_azure_gets_its_version_its_key_and_the_options_that_it_takes(project, topic, server, admin_user):
    answer, address = server.reply, f"{server.url}/chat/completions?api-version=2024-10-21"
    server.reply = lambda body: (400, {}, "") if "max_tokens" in body or "maxItems" in str(body) else answer(body)
    language_model_set(project, by=admin_user, url=address, name="tiny", key=KEY)
    run(project)
    last = server.requests[-1]
    assert (reported(topic), last["path"], last["key"]) == ([ODD], "/v1/chat/completions?api-version=2024-10-21", KEY)
    assert "response_format" in last["body"]
