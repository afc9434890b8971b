"""Findings are checked in Chromium by keyboard, and a round of the sentence audit goes through Label Studio."""

from playwright.sync_api import expect

from tests.support.browser import Person
from tests.support.diligence import ODD, PLAIN, WEAK, contract
from tests.support.server import wait_for

TOPIC = "Anti-Assignment"


def test_findings_are_checked_by_keyboard_and_their_recall_is_audited(server, browser, tmp_path):
    files = [tmp_path / f"{seed}.txt" for seed in range(2)]
    for seed, sentence in enumerate((f"{PLAIN}\n\n{ODD}", WEAK)):
        files[seed].write_text(contract(seed, sentence, length=5))
    slug = server.project("Audit", files, retrain_after=0, double_percent=0, audit_percent=0)
    base = f"projects/{slug}"
    server.finished(slug, server.post(f"{base}/clauses/search/")["id"])
    topic = next(one["id"] for one in server.everything(f"{base}/topics/") if one["name"] == TOPIC)

    assert server.finished(slug, server.post(f"{base}/recall/round/", json={"size": 50})["id"])["state"] == "done"
    annotator = server.annotator(slug, "audit-annotator")
    editor = annotator.http.get(f"/studio/projects/{annotator.project_id}/topics", follow_redirects=True)
    annotator.project_id = int(editor.url.path.split("/")[3])
    for _ in range(11):
        task = annotator.next()
        marked = {"from_name": "topics", "to_name": "text", "type": "choices", "value": {"choices": [TOPIC]}}
        annotator.submit(task, result=[marked] * (task["data"]["text"] in (PLAIN, ODD)))

    def measured():
        return next(one for one in server.get(f"{base}/recall/")["topics"] if one["id"] == topic)["figures"]

    figures = wait_for(measured, "the audit to be measured")
    assert (figures["audited"], figures["found"], figures["missed"], figures["value"]) == (11, 1, 1, 0.5)

    more = ("file", ("2.txt", contract(2, PLAIN, WEAK).encode())), ("file", ("3.txt", contract(3, WEAK).encode()))
    for intake in server.post(f"{base}/documents/", files=more)["files"]:
        server.finished(slug, intake["job"])
    server.finished(slug, server.post(f"{base}/clauses/search/")["id"])
    admin = Person(browser, server.url)
    admin.log_in("admin", server.admin_password)
    admin.sees("New project")
    admin.page.on("dialog", lambda dialog: dialog.accept())
    admin.page.goto(f"/{base}/report/check/?topic={topic}")
    for key, then in (("a", WEAK), ("u", PLAIN), ("2", PLAIN), ("a", WEAK)):
        admin.page.wait_for_load_state()
        admin.page.keyboard.press(key)
        expect(admin.page.locator("mark")).to_have_text(then, timeout=60_000)
        expect(admin.page.locator("mark")).to_be_in_viewport()
    admin.page.wait_for_load_state()
    admin.page.keyboard.press("x")
    admin.sees("Nothing is left to check")
    admin.follow("Open the report")
    expect(admin.page.locator(".findings td:last-child")).to_contain_text(
        ["Confirmed", "None found", "Needs consent; Needs notice", "None found"]
    )
    assert admin.script_errors == []
