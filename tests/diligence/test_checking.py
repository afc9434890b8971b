"""The checking screen."""

import pytest
from django.test import Client

from annotation.labelling.gold.topics import gold_topics
from annotation.models import Role
from tests.support.diligence import PLAIN, WEAK, contract, data_room, search
from tests.support.projects import person
from training.topics.services import topic_update

PAGE = "/projects/deals/report/check/"


@pytest.fixture
def topic(project):
    return data_room(project, [contract(0, WEAK), contract(1, PLAIN, PLAIN), contract(2, WEAK)])


def press(client, action, clause=None, page=PAGE, **more):
    return client.post(page, {"action": action, "clause": clause.pk if clause else "", **more}, follow=True)


def findings(client):
    rows = client.get("/api/v1/projects/deals/report/contracts/").json()["results"]
    return [(row["topics"][0]["finding"], row["topics"][0]["says"]) for row in rows]


def test_the_best_passage_comes_first_and_one_acceptance_settles_its_contract(topic, admin_client):
    first = admin_client.get(PAGE).context
    assert (first["clause"].text, first["before"].count("is kept by") > 1) == (PLAIN, True)
    for _ in range(2):
        after = press(admin_client, "accept", first["clause"], says=["Needs notice"]).context
    assert (after["clause"].text, topic.project.annotations.count()) == (WEAK, 1)
    assert findings(admin_client) == [
        ("to_check", ""),
        ("confirmed", "Needs notice"),
        ("to_check", ""),
    ]
    assert admin_client.get(f"{PAGE}?further=1").context["clause"].text == PLAIN
    for _ in range(2):
        back = press(admin_client, "undo", first["clause"]).context
    assert (back["clause"], findings(admin_client)[1]) == (first["clause"], ("likely", "Needs consent"))


def test_a_rejection_lowers_its_like_and_a_skip_passes_on(topic, admin_client):
    press(admin_client, "accept", topic.clauses.filter(text=PLAIN).first())
    shown = admin_client.get(PAGE).context
    twin = press(admin_client, "skip", shown["clause"]).context
    assert twin["clause"] != shown["clause"]
    after = press(admin_client, "reject", shown["clause"]).context
    assert after["clause"] == twin["clause"]
    assert after["queue"].ranked[0][0] < twin["queue"].ranked[0][0]


def test_rejecting_the_rest_keeps_the_likely_teaches_nothing_and_can_be_undone(project, topic, admin_client):
    before = findings(admin_client)
    last = press(admin_client, "dismiss").context["last"]
    topic_update(topic, recall=0.91)
    search(project)
    assert [finding for finding, _ in findings(admin_client)] == ["none", "likely", "none"]
    assert not list(gold_topics(project))
    press(admin_client, "undo", last)
    assert findings(admin_client) == before


def test_a_colleagues_decision_stands(project, topic, admin_client):
    colleague, clause = Client(), topic.clauses.filter(text=WEAK).first()
    colleague.force_login(person(project, "reviewer", Role.REVIEWER))
    press(colleague, "reject", clause)
    assert "had just decided" in press(admin_client, "accept", clause).text
    press(admin_client, "undo", clause)
    assert topic.clauses.get(pk=clause.pk).decision == "rejected"
    assert (
        "not one of the choices"
        in press(admin_client, "accept", topic.clauses.get(text=WEAK, decision=""), says="x").text
    )


def test_a_correction_of_what_a_clause_says_teaches_its_like_until_it_is_undone(project, admin_client):
    alike = PLAIN.replace("Neither party", "Neither of them")
    other = "The Supplier may not assign this contract unless the Customer first gives its written approval."
    topic = data_room(project, [contract(0, PLAIN), contract(1, alike, other)])
    clause, taught = topic.clauses.get(text=PLAIN), "Needs consent; Needs notice"
    press(admin_client, "accept", clause, says=taught.split("; "))
    listed = admin_client.get("/api/v1/projects/deals/report/passages/").json()["results"]
    assert [one["says"] for one in listed] == [taught, taught, "Needs consent"]
    press(admin_client, "accept", topic.clauses.get(text=other), says=["Needs consent"])
    assert findings(admin_client)[1] == ("confirmed", f"{taught} (partly unchecked)")
    press(admin_client, "undo", clause)
    assert findings(admin_client) == [("likely", "Needs consent"), ("confirmed", "Needs consent")]
