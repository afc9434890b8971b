"""An admin who never opens a terminal, in Chromium."""

import httpx

from tests.support.browser import Person
from tests.support.server import PASSWORD


def test_a_project_is_run_and_deleted_from_the_browser(server, browser):
    admin, complaints = Person(browser, server.url), []
    page = admin.page
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    page.on("dialog", lambda dialog: dialog.accept())
    admin.log_in("admin", server.admin_password)
    page.get_by_label("New project").fill("By browser")
    page.keyboard.press("Enter")

    admin.follow("Settings")
    page.get_by_label("Guidelines").fill("Mark the full name.")
    admin.press("Save")
    page.get_by_label("New label", exact=True).fill("Notice period")
    page.keyboard.press("Enter")
    admin.sees("Notice period is one of the labels.")

    admin.follow("Team")
    page.get_by_label("Username").fill("browser-1")
    page.keyboard.press("Enter")
    admin.press("Copy")
    colleague = Person(browser, server.url)
    colleague.accept(page.evaluate("navigator.clipboard.readText()"), PASSWORD)
    colleague.sees("By browser")
    admin.follow("Team")
    page.get_by_role("row", name="browser-1").get_by_role("button", name="Remove").click()
    admin.sees("browser-1 no longer has access")
    admin.follow("Activity")
    admin.sees("Removed browser-1.")

    admin.follow("admin")
    page.get_by_label("Name of the token").fill("A program")
    page.keyboard.press("Enter")
    token = {"Authorization": f"Token {page.locator('#key').inner_text()}"}
    project = httpx.get(f"{server.url}/api/v1/projects/by-browser/", headers=token, trust_env=False).json()
    assert project["guidelines"] == "Mark the full name."

    admin.follow("the API")
    page.locator("#operations-me-get_me .opblock-summary-control").click()
    admin.press("Try it out")
    admin.press("Execute")
    page.locator(".live-responses-table").get_by_text('"by-browser"').wait_for()

    page.goto("/projects/by-browser/settings/")
    admin.follow("Delete…")
    page.get_by_label("Type the project's name").fill("By browser")
    admin.press("Delete for good")
    admin.sees("The project By browser")
    assert server.api.get("projects/by-browser/").status_code == 404
    assert (complaints, admin.script_errors) == ([], [])
    assert admin.hosts - {""} == {server.url.removeprefix("http://")}
