"""A second, real Label Studio that people reach directly. Most syncs run here, on the test database."""

import sqlite3
from contextlib import closing

import pytest
from django.urls import reverse
from rest_framework.test import APIClient

from annotation.agreement.services import agreement_measure
from annotation.errors import RefusedError
from annotation.jobs.runner import job_run_here
from annotation.labelling.assignment import task_next
from annotation.labelling.gold.entities import gold_labels
from annotation.labelling.gold.topics import gold_topics
from annotation.labelling.queue.entities import Pick, pool, queue_replace
from annotation.labelling.queue.topics import recall_tasks_queue
from annotation.models import OwnStudio, Purpose, Role, Task
from annotation.projects.services import label_add, project_update
from annotation.studio.client import studio
from annotation.studio.copies import copies_delete
from annotation.studio.mirror import project_copies
from annotation.studio.own import handover
from annotation.studio.own.services import studio_connect, studio_disconnect
from models.text.spans import Span
from tests.support.kills import numbered_contract
from tests.support.projects import ingest, person, result_from_topics, run_job
from tests.support.server import result_of, wait_for
from tests.support.studio import LEGACY_TOKEN, TeamStudio, copies_in
from tests.support.topics import AWKWARD, CONTROL, ask, keep_only
from training.topics.services import topic_add

MARK = [(0, 6, "PARTY")]
FIRST, SECOND = "annotator-1@example.com", "annotator-2@example.com"


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    running = TeamStudio(tmp_path_factory.mktemp("team") / "data").start()
    running.first, running.second = running.sign_up(FIRST), running.sign_up(SECOND)
    yield running
    running.kill()


@pytest.fixture
def deals(project, tmp_path, request):
    ingest(project, numbered_contract(tmp_path, 40).read_text())
    return project_update(
        project, name=request.node.name[:40], batch_size=4, double_percent=0, guidelines="Be <brief>."
    )


def choose(project, count, chosen_by="model-1"):
    sentences = list(pool(project).order_by("-index")[:count])
    queue_replace(project, [Pick(one.pk, "Chosen", [Span(*MARK[0])]) for one in sentences], chosen_by=chosen_by)
    return [one.content for one in sentences]


def connect(project, team, token=LEGACY_TOKEN):
    job = job_run_here(studio_connect(project, url=f"{team.url}/projects/?page=1", token=token, send=False))
    assert job.state == "done", job.message
    project.refresh_from_db()


def sync(project, **options):
    result = run_job(project, "sync", options=options).result
    project.refresh_from_db()
    return result


def copies(project, team):
    return copies_in(team.api, f"LexiScan: {project.name}")[1]


def label(colleague, project, spans=MARK):
    task = colleague.next(project.studio_id)
    return task, colleague.submit(task["id"], spans)


def test_order_follows_the_queue_and_a_newer_model_goes_first(deals, team, monkeypatch):
    chosen = choose(deals, 8)
    connect(deals, team, token=team.second.call("POST", "token/")["token"])
    assert "Be &lt;brief&gt;." in team.api.get(f"/api/projects/{deals.studio_id}/").json()["expert_instruction"]
    served = [label(team.first, deals)[0] for _ in range(2)]
    assert [task["data"]["text"] for task in served] == chosen[:2]
    assert served[0]["predictions"][0]["result"][0]["value"]["labels"] == ["PARTY"]
    assert sync(deals) == {"pulled": 2, "restored": 2}

    monkeypatch.setattr(handover, "MOST_OVERTAKEN", 2)
    waiting = {copy["data"]["text"]: copy["id"] for copy in copies(deals, team)}
    team.second.call("POST", f"tasks/{waiting[chosen[5]]}/drafts", {"result": result_of(MARK)})
    newer = choose(deals, 4, "model-2")
    sync(deals)
    assert {copy["data"]["text"] for copy in copies(deals, team)} == {*chosen[:4], chosen[5], *newer}
    assert pool(deals).filter(content=chosen[4]).exists()
    assert [label(team.first, deals)[0]["data"]["text"] for _ in range(5)] == [*newer, chosen[2]]


def test_a_paid_edition_that_imports_in_the_background_and_lists_projects_in_pages(deals, team, monkeypatch):
    monkeypatch.setattr("annotation.studio.client.LARGEST_PAGE", 2)
    for number in range(3):
        team.api.post("/api/projects/", json={"title": f"Another {number}"}).raise_for_status()
    chosen = choose(deals, 4)
    (team.folder / "paid").touch()
    try:
        connect(deals, team)
    finally:
        (team.folder / "paid").unlink()
    assert team.api.get(f"/api/projects/{deals.studio_id}/imports/1/").json()["status"] == "completed"
    linked = dict(deals.tasks.values_list("studio_id", "sentence__content"))
    assert linked == {copy["id"]: copy["data"]["text"] for copy in copies(deals, team)}
    assert sorted(linked.values()) == sorted(chosen)
    with studio(deals.own_studio) as connection:
        assert project_copies(connection, deals.key) == [deals.studio_id]


def test_two_people_answer_blind_and_only_their_own_work_counts(deals, team):
    project_update(deals, double_percent=100)
    choose(deals, 4)
    connect(deals, team)
    task, mine = label(team.first, deals)
    choose(deals, 4, "model-2")
    sync(deals)
    same, _ = label(team.second, deals, [(0, 6, "TERM")])
    assert (same["id"], same["predictions"][0]["result"]) == (task["id"], [])
    sync(deals)
    assert (deals.cases.get().concern, list(gold_labels(deals))) == ("dispute", [])
    before = agreement_measure(deals)
    assert before["pairs"][0]["annotators"] == [FIRST, SECOND]

    team.second.call("PATCH", f"annotations/{mine['id']}/", {"result": result_of([(0, 6, "TERM")])})
    sync(deals)
    assert [truth.spans[0].label for truth in gold_labels(deals)] == ["TERM"]
    assert agreement_measure(deals)["exact_f1"] == before["exact_f1"] == 0

    team.first.call("DELETE", f"annotations/{mine['id']}/")
    assert (sync(deals)["pulled"], sync(deals, check_all=True)["pulled"]) == (1, 0)
    outcomes = deals.annotations.filter(annotator=FIRST).values_list("outcome", "independent")
    assert list(outcomes) == [("labelled", True), ("labelled", False), ("deleted", True)]


def test_one_sentence_is_asked_about_entities_and_twice_about_topics(deals, team):
    keep_only(project_update(deals, double_percent=100), CONTROL)
    topic_add(deals, name=AWKWARD, definition="Fees.")
    sentence = deals.sentences.get(content=choose(deals, 1)[0])
    recall_tasks_queue(deals, [sentence.pk], [deals.labels.get(name=CONTROL)])
    ask(deals, [sentence], AWKWARD)
    connect(deals, team)
    assert sum(bool(copy["data"]["topics"]) for copy in copies(deals, team)) == 1
    OwnStudio.objects.update(teaches_topics=True, sent=handover.RUN)
    project_update(deals, batch_size=5)
    sync(deals)
    for copy in (copy for copy in copies(deals, team) if copy["data"]["text"] == sentence.content):
        asked = [choice["alias"] for choice in copy["data"]["topics"]]
        for colleague, ticked in ((team.first, asked), (team.second, set(asked) - {CONTROL})):
            result = result_from_topics(ticked) if asked else result_of(MARK)
            colleague.call("POST", f"tasks/{copy['id']}/annotations", {"result": result, "lead_time": 3})
    label_add(deals, name="fee")
    assert sync(deals)["pulled"] == 6

    team.api.delete(f"/api/projects/{deals.studio_id}/").raise_for_status()
    assert (sync(deals)["pulled"], sync(deals, check_all=True)["pulled"]) == (0, 0)
    assert [len(copy["annotations"]) for copy in copies(deals, team) if copy["annotations"]] == [2, 2, 2]
    assert [(truth.looked_for, truth.relevant) for truth in gold_topics(deals)] == [({AWKWARD}, {AWKWARD})]
    assert (deals.cases.get().kind, [len(truth.spans) for truth in gold_labels(deals)]) == ("topic", [1])
    report = agreement_measure(deals)
    assert (report["sentences"], [row["differing"] for row in report["topics"]]) == (1, [1, 0])


def test_audit_tasks_carry_no_suggestion_and_unseen_suggestions_are_no_answers(deals, team):
    project_update(deals, audit_percent=50)
    drawn = deals.sentences.order_by("index").first()
    Task.objects.create(project=deals, sentence=drawn, purpose=Purpose.TEST, reason="Drawn", chosen_by="chance")
    choose(deals, 3)
    connect(deals, team)
    by_text = {copy["data"]["text"]: copy for copy in copies(deals, team)}
    assert [prediction["result"] for prediction in by_text.pop(drawn.content)["predictions"]] == [[]]

    chosen = {"selectedItems": {"all": False, "included": [copy["id"] for copy in by_text.values()]}}
    team.first.call("POST", f"dm/actions?id=predictions_to_annotations&project={deals.studio_id}", chosen)
    sync(deals)
    assert list(deals.annotations.values_list("outcome", flat=True)) == ["set_aside"] * 3
    assert list(gold_labels(deals)) == []


def test_what_a_kill_left_unrecorded_is_taken_up_and_what_is_lost_is_rebuilt(deals, team):
    choose(deals, 4)
    connect(deals, team)
    task, _ = label(team.first, deals)
    leaver = team.sign_up("annotator-3@example.com")
    leaver.submit(task["id"], MARK)
    deals.tasks.update(studio_id=None)
    type(deals).objects.update(studio_id=None)
    assert sync(deals) == {"pulled": 2, "restored": 1}
    assert len(copies(deals, team)) == 5

    team.api.delete(f"/api/projects/{deals.studio_id}/").raise_for_status()
    gone = leaver.call("GET", "current-user/whoami")
    team.api.delete(f"/api/organizations/{gone['active_organization']}/memberships/{gone['id']}/").raise_for_status()
    assert (sync(deals), sync(deals, check_all=True)) == ({"pulled": 0, "restored": 5}, {"pulled": 0, "restored": 0})
    assert sorted(len(copy["annotations"]) for copy in copies(deals, team)) == [0, 0, 0, 0, 2]
    assert list(deals.annotations.values_list("annotator", flat=True)) == [FIRST, "annotator-3@example.com"]

    team.api.delete(f"/api/tasks/{copies(deals, team)[0]['id']}/").raise_for_status()
    assert sync(deals) == {"pulled": 0, "restored": 1}
    with studio(deals.own_studio) as connection:
        copies_delete(connection, deals, [])
    assert len(copies(deals, team)) == 5


def test_going_back_to_a_backup_withdraws_no_answer(deals, team):
    choose(deals, 6)
    connect(deals, team)
    live = sqlite3.connect(team.folder / "label_studio.sqlite3", timeout=60)
    with closing(live), closing(sqlite3.connect(":memory:")) as backup:
        live.backup(backup)
        lost = [label(team.first, deals)[0] for _ in range(2)]
        sync(deals)
        backup.backup(live)
    assert label(team.second, deals)[0]["id"] == lost[0]["id"]
    sync(deals)
    assert list(deals.annotations.values_list("annotator", "outcome")) == [
        (n, "labelled") for n in (FIRST, FIRST, SECOND)
    ]
    assert sorted(len(copy["annotations"]) for copy in copies(deals, team)) == [0, 0, 0, 0, 1, 2]


def test_moving_there_and_back_keeps_every_answer(deals, team):
    chosen = choose(deals, 4)
    annotator = person(deals, "annotator-1")
    task_next(deals, annotator)
    connect(deals, team)
    foreign = {"text": "The team's own task.", "before": "", "after": "", "contract": "", "topics": []}
    team.api.post(f"/api/projects/{deals.studio_id}/import", json=[foreign]).raise_for_status()
    assert label(team.first, deals)[0]["data"]["text"] == chosen[0]

    studio_disconnect(deals)
    assert [truth.sentence.text for truth in gold_labels(deals)] == [chosen[0]]
    assert {copy["data"]["text"] for copy in copies(deals, team)} == {chosen[0], foreign["text"]}
    assert task_next(deals, annotator).sentence.content == chosen[1]


@pytest.mark.parametrize(
    ("url", "token", "message"),
    [
        ("{url}", "f" * 40, "refuses the token"),
        ("{url}", "aaaa.bbbb.cccc", "refuses the token"),
        ("{url}", "two words", "not a token"),
        ("{url}/elsewhere", LEGACY_TOKEN, "not Label Studio"),
        ("http://name:password@127.0.0.1", LEGACY_TOKEN, "no name or password"),
        ("labels.example.com", LEGACY_TOKEN, "Give an address"),
    ],
)
def test_a_wrong_address_or_token_is_named_and_not_stored(project, team, url, token, message):
    with pytest.raises(RefusedError, match=message) as refusal:
        studio_connect(project, url=url.format(url=team.url), token=token)
    assert token not in str(refusal.value)
    assert not OwnStudio.objects.exists()


def test_only_a_site_admin_connects_and_the_token_is_never_shown(deals, team, admin_user, client):
    api, path = APIClient(), f"/api/v1/projects/{deals.slug}/studio/"
    details = {"url": team.url, "token": LEGACY_TOKEN}
    manager = person(deals, "manager-1", Role.ADMIN)
    api.force_authenticate(manager)
    client.force_login(manager)
    assert api.put(path, details).status_code == 403
    assert client.post(reverse("connect-studio", args=[deals.slug]), details).status_code == 403

    api.force_authenticate(admin_user)
    client.force_login(admin_user)
    shown = [api.put(path, details), api.get(path), client.get(reverse("settings", args=[deals.slug]))]
    assert [response.status_code for response in shown] == [202, 200, 200]
    assert not any(LEGACY_TOKEN in response.content.decode() for response in shown)
    assert "Label All Tasks" in client.get(reverse("label", args=[deals.pk])).content.decode()

    hook, secret = reverse("studio-webhook", args=[deals.key]), deals.own_studio.webhook_secret
    codes = [client.post(hook, headers={"X-LexiScan-Secret": given}).status_code for given in ("", "wrong", secret)]
    assert codes == [403, 403, 204]


def test_leaving_a_label_studio_that_is_down_needs_force(deals, team):
    connect(deals, team)
    OwnStudio.objects.update(token="f" * 40)
    with pytest.raises(RefusedError, match="Answers may be waiting"):
        studio_disconnect(deals)
    studio_disconnect(deals, force=True)
    assert not OwnStudio.objects.exists()


def test_a_webhook_brings_an_answer_in(server, team, tmp_path):
    slug = server.project("Hooked", [numbered_contract(tmp_path, 10)], retrain_after=0)
    details = {"url": team.url, "token": LEGACY_TOKEN, "site_url": server.url}
    job = server.api.put(f"projects/{slug}/studio/", json=details).raise_for_status().json()
    assert server.finished(slug, job["id"])["state"] == "done"
    assert server.get(f"projects/{slug}/studio/")["webhook_accepted"]
    project_id, _ = copies_in(team.api, "LexiScan: Hooked")
    (hook,) = team.api.get("/api/webhooks/", params={"project": project_id}).json()
    assert server.api.post(hook["url"], headers=hook["headers"]).status_code == 204

    team.first.submit(team.first.next(project_id)["id"], MARK)
    (answer,) = wait_for(lambda: server.everything(f"projects/{slug}/annotations/"), "the answer")
    assert answer["annotator"] == FIRST
    server.api.delete(f"projects/{slug}/studio/").raise_for_status()
    assert team.api.get("/api/webhooks/", params={"project": project_id}).json() == []
