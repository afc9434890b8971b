"""What an annotator can and cannot reach through /studio, against the real Label Studio."""

import httpx
import pytest

from tests.support.server import result_of


@pytest.fixture(scope="module")
def project(server, digital_contracts):
    return server.project("Gateway", digital_contracts[:4], double_percent=100, retrain_after=0)


@pytest.fixture(scope="module")
def pair(server, project):
    return server.annotator(project, "gateway-1"), server.annotator(project, "gateway-2")


def test_a_second_opinion_shows_nothing_of_the_first(pair):
    first, second = pair
    task = first.next()
    saved = first.submit(task, [(0, 4, "TERM")])
    twin = second.next()
    assert twin["data"]["text"] == task["data"]["text"]
    assert (twin["annotations"], twin["predictions"], twin["drafts"]) == ([], [], [])
    attempts = [
        second.call("GET", f"tasks/{task['id']}"),
        second.call("POST", f"tasks/{task['id']}/annotations", {"result": []}),
        second.call("POST", f"tasks/{task['id']}/drafts", {"result": []}),
        second.call("PATCH", f"annotations/{saved['id']}", {"result": []}, taskID=task["id"]),
        second.call("DELETE", f"annotations/{saved['id']}"),
        first.call("DELETE", f"annotations/{saved['id']}"),
    ]
    assert [attempt.status_code for attempt in attempts] == [403] * 6
    second.call("PATCH", f"annotations/{saved['id']}", {"result": []}, taskID=twin["id"])
    assert first.call("GET", f"tasks/{task['id']}").json()["annotations"][0]["result"] == result_of([(0, 4, "TERM")])


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("GET", "projects"),
        ("GET", "projects/1/export"),
        ("GET", "current-user/token"),
        ("GET", "invite"),
        ("POST", "webhooks"),
        ("POST", "dm/actions"),
        ("DELETE", "tasks/1"),
        ("PATCH", "projects/1"),
    ],
)
def test_the_rest_of_label_studio_is_closed(pair, method, path):
    assert pair[0].call(method, path, {}, id="delete_tasks").status_code == 403


def test_a_write_from_another_site_and_a_call_without_login_are_refused(server, pair):
    path = f"/studio/api/dm/actions?id=next_task&project={pair[0].project_id}"
    assert pair[0].http.post(path, json={}, headers={"Origin": "http://localhost:1"}).status_code == 403
    assert httpx.post(server.url + path, json={}, headers={"Origin": server.url}, trust_env=False).status_code == 401


def test_a_double_submit_makes_one_answer_and_a_draft_comes_back(server, project, pair):
    annotator = pair[0]
    task = annotator.next()
    annotator.call("POST", f"tasks/{task['id']}/drafts", {"result": result_of([(0, 4, "JUR")])}).raise_for_status()
    assert annotator.next()["drafts"][0]["result"] == result_of([(0, 4, "JUR")])
    before = len(server.everything(f"projects/{project}/annotations/"))
    assert annotator.submit(task)["id"] == annotator.submit(task)["id"]
    assert len(server.everything(f"projects/{project}/annotations/")) == before + 1
    assert annotator.call("GET", f"tasks/{task['id']}").json()["drafts"] == []


def test_removing_a_member_ends_access_at_once(server, project):
    leaver = server.annotator(project, "gateway-3")
    task = leaver.next()
    server.api.delete(f"projects/{project}/members/gateway-3/").raise_for_status()
    assert leaver.call("GET", f"tasks/{task['id']}").status_code == 403
    assert leaver.call("POST", "dm/actions", {}, id="next_task").status_code == 403
    assert leaver.http.get(f"/studio/projects/{leaver.project_id}/data?labeling=1").status_code == 404
