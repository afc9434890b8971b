"""A reviewer decides disputes in Chromium, without the mouse."""

import json

from playwright.sync_api import expect

from tests.support.browser import Person

TEXTS = ["😀 Acme  Ltd pays\r\n<b>Birch plc</b> $5.", "Cedar LLP signs in Kenya.", "Dunmore Inc. agrees."]
MARKS = {
    "annotator-1": [[[2, 11, "PARTY"]], [[0, 9, "PARTY"], [19, 24, "JUR"]], [[0, 7, "PARTY"]]],
    "annotator-2": [[[2, 6, "PARTY"]], [[0, 9, "PARTY"], [16, 24, "JUR"]], [[0, 12, "PARTY"]]],
}


def test_disputes_are_decided_by_keyboard(server, browser):
    slug = server.post("projects/", json={"name": "Disputes", "retrain_after": 0})["slug"]
    for name, marks in MARKS.items():
        rows = "\n".join(json.dumps({"text": text, "label": spans}) for text, spans in zip(TEXTS, marks, strict=True))
        server.post(f"projects/{slug}/import/", files={"file": ("labels.jsonl", rows)}, data={"annotator": name})
    reviewer = Person(browser, server.url)
    reviewer.log_in("admin", server.admin_password)
    reviewer.sees("New project")
    reviewer.page.goto(f"/projects/{slug}/review/")
    reviewer.sees("3 sentences wait for a decision")

    def keys(*names):
        for name in names[:-1]:
            reviewer.page.keyboard.press(name)
        with reviewer.page.expect_navigation():
            reviewer.page.keyboard.press(names[-1])

    expect(reviewer.page.get_by_role("link", name="Start reviewing")).to_be_focused()
    keys("Enter")
    expect(reviewer.page.locator(".versions mark")).to_have_text(["Acme  Ltd", "Acme"])
    # Take the first answer; then, from the last word of that mark, go on to "Birch plc" and mark it too.
    keys("a", "ArrowDown", "ArrowDown", *["ArrowRight"] * 5, "Shift+ArrowRight", "1", "Enter")
    keys("n")
    keys("b", "Enter")
    keys("a", "ArrowDown", "Backspace", "Enter")
    reviewer.sees("0 sentences wait for a decision")

    rows = map(json.loads, server.api.get(f"projects/{slug}/export/jsonl/").text.splitlines())
    decided = [[row["text"][span["start"] : span["end"]] for span in row["spans"]] for row in rows]
    assert decided == [["Acme  Ltd", "Birch plc"], ["Kenya"], ["Dunmore Inc."]]
    assert reviewer.script_errors == []
