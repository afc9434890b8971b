"""One annotator's mishaps on the labelling screen, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import Person
from tests.support.kills import numbered_contract
from tests.support.server import PASSWORD

SUBMIT = "bottombar-submit-button"
PATIENTLY = {"timeout": 90_000}


@pytest.fixture(scope="module")
def slug(server, tmp_path_factory):
    contract = numbered_contract(tmp_path_factory.mktemp("screen"), 40)
    return server.project("Screen", [contract], retrain_after=0, audit_percent=0)


@pytest.fixture(scope="module")
def person(server, browser, slug):
    person = Person(browser, server.url)
    person.accept(server.post(f"projects/{slug}/members/", json={"username": "screen-1"})["welcome_url"], PASSWORD)
    person.page.goto(f"/projects/{slug}/")
    person.start_labelling()
    yield person
    assert person.script_errors == []
    person.page.close()


@pytest.fixture
def stored(server, slug):
    def outcomes():
        answers = server.everything(f"projects/{slug}/annotations/")
        return {answer["text"]: (answer["outcome"], [span[2] for span in answer["spans"]]) for answer in answers}

    return outcomes


def test_overlapping_marks_are_refused_while_they_can_be_mended(person, stored):
    text = person.task["data"]["text"]
    person.mark(0, 6, "Party")
    person.select(0, 8, "Term")
    person.page.get_by_test_id(SUBMIT).click()
    person.sees("Not saved. Two marks overlap")
    assert text not in stored()
    person.page.locator(".htx-highlight[data-label*=Term]").last.click()
    person.press("Remove mark")
    expect(person.page.get_by_test_id(SUBMIT)).to_be_enabled(**PATIENTLY)
    person.submit()
    assert stored()[text] == ("labelled", ["PARTY"])


def test_a_double_click_answers_one_sentence(person, stored):
    before, button = len(stored()), person.page.get_by_test_id(SUBMIT)
    person.submit()
    button.dispatch_event("click", {"detail": 2})
    person.submit()
    assert len(stored()) == before + 2
    assert person.task["data"]["text"] not in stored()


def test_skip_withdraws_an_earlier_answer_only_when_confirmed(person, stored):
    text, skip = person.task["data"]["text"], person.page.get_by_test_id("bottombar-skip-button")
    following = person.submit()
    person.then_next_task(person.page.get_by_test_id("prev-task").click)
    person.page.once("dialog", lambda dialog: dialog.dismiss())
    skip.click()
    assert stored()[text] == ("labelled", [])
    person.page.once("dialog", lambda dialog: dialog.accept())
    assert person.skip()["id"] == following["id"]
    assert stored()[text] == ("skipped", [])


def test_a_lost_connection_or_login_is_named_and_loses_nothing(person, stored):
    context, first = person.page.context, person.task["data"]["text"]
    context.set_offline(True)
    person.page.get_by_test_id(SUBMIT).click()
    person.sees("LexiScan cannot be reached. This answer is not saved yet.")
    second = person.then_next_task(lambda: context.set_offline(False))["data"]["text"]
    cookies = context.cookies()
    context.clear_cookies()
    person.page.get_by_test_id(SUBMIT).click()
    person.sees("Your login has ended.")
    assert second not in stored()
    person.then_next_task(lambda: context.add_cookies(cookies))
    assert {first, second} <= stored().keys()


def test_an_open_tab_gets_a_new_label_with_its_next_sentence(server, slug, person, stored):
    server.post(f"projects/{slug}/labels/", json={"name": "Lot"})
    text = person.submit()["data"]["text"]
    person.mark(0, 6, "Lot")
    person.submit()
    assert stored()[text] == ("labelled", ["LOT"])


def test_every_button_fits_a_phone(person):
    person.page.set_viewport_size({"width": 360, "height": 640})
    for name in (SUBMIT, "bottombar-skip-button", "prev-task", "bottombar-undo-button"):
        expect(person.page.get_by_test_id(name)).to_be_in_viewport(ratio=0.99, **PATIENTLY)
    expect(person.page.get_by_text("Guidelines")).to_be_in_viewport(ratio=0.99)
