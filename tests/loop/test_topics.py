"""A topic is defined, labelled by two people and decided in Chromium, by keyboard."""

import json

from playwright.sync_api import expect

from tests.support.browser import Person
from tests.support.server import PASSWORD, wait_for
from tests.support.topics import AWKWARD


def test_a_topic_is_defined_labelled_twice_and_decided(server, browser, digital_contracts):
    slug = server.project("Diligence", digital_contracts[:4], retrain_after=0, double_percent=100, audit_percent=0)
    admin, annotator = Person(browser, server.url), Person(browser, server.url)
    link = server.post(f"projects/{slug}/members/", json={"username": "topic-annotator"})["welcome_url"]
    annotator.accept(link, PASSWORD)
    admin.log_in("admin", server.admin_password)
    admin.sees("New project")
    admin.page.goto(f"/projects/{slug}/topics/")
    admin.page.get_by_label("Name").fill(AWKWARD)
    admin.page.get_by_label("Definition:").fill("A party <i>shall pay</i> the fees of an invoice.")
    admin.press("Add the topic")
    admin.follow(AWKWARD)
    admin.page.get_by_label("Teach this topic now").check()
    admin.press("Save")
    admin.sees("Saved.")
    wait_for(lambda: all(topic["searched"] == 4 for topic in server.everything(f"projects/{slug}/topics/")), "a search")
    server.finished(slug, server.post(f"projects/{slug}/topics/sample/")["id"])

    def answer(person, *keys):
        for key in keys:
            person.page.keyboard.press(key)
        return person.then_next_task(lambda: person.page.keyboard.press("Control+Enter"))

    admin.follow("Topics")
    first = admin.then_next_task(lambda: admin.follow("Label topics"))
    expect(admin.page.locator(".lsf-choice")).to_contain_text([f"{AWKWARD} A party <i>shall pay</i> the fees"])
    second = answer(admin, "1")
    answer(admin, "1")
    annotator.page.goto(f"/projects/{slug}/")
    assert annotator.then_next_task(lambda: annotator.follow("Label topics"))["data"]["text"] == first["data"]["text"]
    expect(annotator.page.locator(".lsf-choice input")).not_to_be_checked()
    assert answer(annotator, "1")["data"]["text"] == second["data"]["text"]
    answer(annotator, "1")
    annotator.page.get_by_test_id("prev-task").click()
    expect(annotator.sentence).to_have_text(second["data"]["text"], timeout=90_000)
    expect(annotator.page.locator(".lsf-choice input")).to_be_checked(timeout=90_000)
    annotator.page.wait_for_timeout(500)
    annotator.page.keyboard.press("1")
    with annotator.page.expect_response(
        lambda response: response.request.method == "PATCH" and "/annotations/" in response.url
    ):
        annotator.page.get_by_test_id("bottombar-update-button").click()

    admin.page.goto(f"/projects/{slug}/review/")
    admin.follow("Start reviewing")
    admin.sees("to decide")
    admin.page.wait_for_load_state()
    admin.page.keyboard.press("1")
    admin.page.keyboard.press("Enter")
    admin.sees("0 sentences wait")
    rows = map(json.loads, server.api.get(f"projects/{slug}/export/topics/").text.splitlines())
    assert {row["text"]: (row["origin"], row["topics"]) for row in rows} == {
        first["data"]["text"]: ("person", [AWKWARD]),
        second["data"]["text"]: ("adjudicated", [AWKWARD]),
    }
    assert server.api.get(f"projects/{slug}/export/conll/").text == ""
    assert (admin.script_errors, annotator.script_errors, len(annotator.hosts)) == ([], [], 1)
