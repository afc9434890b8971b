"""From an empty installation to records by a team's own model, with every part real."""

import json
import re

from annotation.models import Label
from lexiscan.rules import find_spans
from tests.support.browser import Person
from tests.support.server import PASSWORD, wait_for


def invite(admin, browser, username):
    admin.follow("Team")
    admin.page.get_by_label("Username").fill(username)
    admin.press("Add")
    link = re.search(r"http://\S+", admin.page.get_by_role("status").inner_text())[0]
    person = Person(browser, admin.url)
    person.accept(link, PASSWORD)
    return person


def label_and_submit(person, answers):
    """Accept a prefilled task; mark a blank one by hand, as the patterns would."""
    task = person.task
    text = task["data"]["text"]
    if not task["predictions"]:
        for span in find_spans(text):
            person.mark(span.start, span.end, Label(name=span.label).title)
    answers.append((text, bool(task["predictions"])))
    person.submit()


def test_the_whole_loop(server, browser, contracts):
    admin = Person(browser, server.url)
    admin.log_in("admin", server.admin_password)
    admin.page.get_by_label("New project").fill("Supplier deals")
    admin.press("Create project")
    admin.follow("Settings")
    admin.page.get_by_label("Sentences labelled twice").fill("50")
    admin.page.get_by_label("New labels between trainings").fill("10")
    admin.press("Save")
    first, second = invite(admin, browser, "annotator-1"), invite(admin, browser, "annotator-2")
    project = "projects/supplier-deals"

    admin.follow("Add contracts")
    admin.page.set_input_files("#files", contracts)
    admin.sees("12 added")
    admin.sees("12 read")
    admin.follow("Contracts")
    admin.sees("Burrawell Crane Hire")  # a party of the scanned contract
    queue = wait_for(lambda: server.get(f"{project}/queue/")["results"], "the first batch")
    assert queue[0]["prefill"]

    answers = {first: [], second: []}
    for person in answers:
        person.page.goto("/")
        task = person.start_labelling()
        assert task["data"]["before"] or task["data"]["after"]
    for _ in range(5):
        for person, given in answers.items():
            label_and_submit(person, given)

    doubled = {text for text, _ in answers[first]} & {text for text, _ in answers[second]}
    assert len(doubled) >= 2
    assert not any(prefilled for given in answers.values() for text, prefilled in given if text in doubled)
    stored = server.everything(f"{project}/annotations/")
    assert [answer["outcome"] for answer in stored] == ["labelled"] * 10
    for answer in stored:
        assert sum(tag.startswith("B-") for tag in answer["bio"]) == len(answer["spans"])
        if answer["text"] in doubled:
            assert [span[2] for span in answer["spans"]] == [span.label for span in find_spans(answer["text"])]

    def measured():
        points = server.get(f"{project}/agreement/")["results"]
        return points and points[0]["sentences"] == len(doubled) and points[0]

    assert wait_for(measured, "kappa")["cohen_kappa"] == 1
    admin.follow("Agreement")
    admin.sees("annotator-1 and annotator-2")

    def chosen_by_the_model():
        return {task["chosen_by"] for task in server.get(f"{project}/queue/")["results"]} == {"supplier-deals-1"}

    wait_for(chosen_by_the_model, "a batch from the first model")
    while not (first.task["predictions"] and first.task["predictions"][0]["model_version"] == "supplier-deals-1"):
        assert len(answers[first]) < 14
        label_and_submit(first, answers[first])
    assert first.page.locator(".htx-highlight").count() == len(first.task["predictions"][0]["result"])

    def records():
        return [json.loads(line) for line in server.run("extract", "--project", "supplier-deals").stdout.splitlines()]

    assert all(record["model"].startswith("starter") for record in records())
    server.run("promote", "supplier-deals", "1")
    promoted = {record["file"]: record for record in records()}
    assert [record["model"] for record in promoted.values()] == ["supplier-deals-1"] * 12
    assert promoted["made-up-mutual-nda.pdf"]["effective_date"]["value"] == "2024-03-04"

    for person in (admin, first, second):
        assert person.script_errors == []
        assert person.hosts - {""} == {f"127.0.0.1:{server.port}"}
