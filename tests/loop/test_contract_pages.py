"""A legal team's day in Chromium: upload, find, check and sign off."""

import shutil
import zipfile

import pytest
from playwright.sync_api import expect

from tests.support.browser import Person
from tests.support.server import wait_for

LEASE = "made-up-office-lease.pdf"
LETTER = (
    "😀 <b>Cedar Bank plc</b> writes to Dunmore Inc.\r\n\r\nCedar alone may supply Dunmore. It ends on 9 June 2031."
)
DROP = """(name) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(["Dropped, and signed by Elmwood LLP."], name));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


@pytest.fixture
def person(server, browser):
    people = []
    expect.set_options(timeout=60_000)

    def person(path):
        people.append(one := Person(browser, server.url))
        one.page.on("console", lambda line: line.type == "error" and one.script_errors.append(line.text))
        one.log_in("admin", server.admin_password)
        one.sees("New project")
        one.page.goto(path)
        return one

    yield person
    for one in people:
        one.page.context.close()
        assert one.script_errors == []
        assert one.hosts == {server.url.removeprefix("http://")}


@pytest.fixture(scope="module")
def reviewed(server, digital_contracts, tmp_path_factory):
    letter = tmp_path_factory.mktemp("letter") / "letter.txt"
    letter.write_bytes(LETTER.encode())
    files = [letter, *(path for path in digital_contracts if path.name == LEASE)]
    project = f"projects/{server.project('Reviewed', files, retrain_after=0)}"
    ids = {row["name"]: row["id"] for row in server.get(f"{project}/contracts/")["results"]}
    return project, ids


def test_a_folder_and_a_zip_are_uploaded_found_assigned_and_exported(server, person, digital_contracts, tmp_path):
    slug = server.post("projects/", json={"name": "Uploads", "retrain_after": 0})["slug"]
    folder = tmp_path / "Deals"
    (folder / "2021").mkdir(parents=True)
    shutil.copy(digital_contracts[0], folder / "2021" / "first.pdf")
    (folder / ".DS_Store").write_text("litter")
    (folder / "cut.pdf").write_bytes(b"%PDF-1.4 cut short")
    (folder / "damaged.zip").write_bytes(b"PK not an archive")
    with zipfile.ZipFile(folder / "more.zip", "w") as archive:
        archive.write(digital_contracts[0], "again.pdf")
        archive.writestr("note.txt", "Zanzibar Cloves Ltd sells cloves.")

    admin = person(f"/projects/{slug}/")
    admin.page.on("filechooser", lambda chooser: chooser.set_files(folder))
    with admin.page.expect_navigation():
        admin.follow("adding contracts")
    admin.page.get_by_role("button", name="Choose a folder").press("Enter")
    admin.sees("3 added, 1 already here, 1 failed.")
    expect(admin.page.locator("#refusals tr")).to_contain_text("Deals/damaged.zip")
    with admin.page.expect_response("**/upload/"):
        admin.page.locator("#refusals").get_by_role("button", name="Try again").click()
    admin.page.evaluate(DROP, "dropped.txt")
    admin.sees("4 added, 1 already here, 1 failed.")
    wait_for(lambda: not server.get(f"projects/{slug}/reading/")["waiting"], "the reading", seconds=600)
    admin.sees("The PDF is truncated")
    admin.sees("3 read")
    admin.press("Try all again")
    admin.sees("1 contract will be read again.")

    admin.follow("Contracts")
    admin.page.get_by_label("Tick dropped.txt").check()
    admin.press("Assign ticked")
    admin.sees("1 contract is now assigned to admin.")
    admin.page.get_by_label("Search", exact=True).fill("zanzibar")
    admin.page.keyboard.press("Enter")
    expect(admin.page.locator("td.name a")).to_have_text(["Deals/more.zip/note.txt"])
    with admin.page.expect_download() as download:
        admin.follow("CSV")
    assert len(download.value.path().read_text().splitlines()) == 2


def test_a_contract_is_checked_on_its_pages_and_nobody_overwrites_a_colleague(server, person, reviewed):
    project, ids = reviewed
    first, second = (person(f"/{project}/contracts/{ids[LEASE]}/") for _ in range(2))
    page = first.page
    first.press("Ontario, Canada")
    expect(page.locator(".box.shown").first).to_be_in_viewport()
    assert page.locator(".sheet:has(.shown) img").evaluate("(image) => image.decode().then(() => image.naturalWidth)")

    # Dragging over the evidence selects its words, and they become a clause.
    box = page.locator(".box.shown").first.bounding_box()
    page.mouse.move(box["x"] + 4, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] - 4, box["y"] + box["height"] / 2, steps=3)
    page.mouse.up()
    expect(page.locator("#selection q")).to_contain_text("Ontario")
    page.get_by_label("Use the selection as").select_option(label="Exclusivity")
    first.press("Use the selection")
    first.sees("added by admin")

    second.page.locator("[data-field=effective_date] [data-edit=correct]").click()
    typed = second.page.get_by_role("textbox", name="Effective date")
    typed.fill("04/09/2021")
    typed.press("Enter")
    second.sees("admin changed this contract after you loaded it")
    second.sees("added by admin")
    expect(typed).to_have_value("04/09/2021")
    typed.press("Enter")
    second.sees("may be 9 Apr 2021 or 4 Sep 2021")
    typed.fill("4 sept 2021")
    typed.press("Enter")
    second.sees("corrected by admin")

    first.press("Sign off")
    first.sees("your change was not saved")
    page.wait_for_timeout(1300)  # a second click at once would be passed over
    page.get_by_role("button", name="Sign off").dblclick(delay=400)
    first.sees("signed off by admin")
    expect(page.locator("#clauses [data-action]").first).to_be_in_viewport()
    record = server.get(f"{project}/documents/{ids[LEASE]}/record/?clauses=true")
    assert (record["effective_date"]["value"], record["review"]["signed_off_by"]) == ("2021-09-04", "admin")
    assert [one["field"] for one in record["review"]["verified"]] == ["effective_date", "clauses.Exclusivity"]


def test_a_text_is_checked_by_keyboard(server, person, reviewed):
    project, ids = reviewed
    reviewer = person(f"/{project}/contracts/{ids['letter.txt']}/#at-5-19")
    page, keys = reviewer.page, reviewer.page.keyboard
    expect(page.locator("mark.shown")).to_have_text("Cedar Bank plc")

    def tab_to(target):
        for _ in range(80):
            if target.evaluate("(element) => element === document.activeElement"):
                return
            keys.press("Tab")
        raise AssertionError(f"Tab never reaches {target}.")

    def use(words, choice):
        tab_to(page.get_by_label("Find in the contract"))
        keys.insert_text(words)
        keys.press("Enter")
        keys.press("Tab")
        keys.type(choice)
        keys.press("Tab")
        keys.press("Enter")

    use("9 june 2031", "End date")
    expect(page.get_by_role("textbox", name="End date")).to_have_value("9 June 2031")
    keys.press("Enter")
    expect(page.locator("[data-field=termination_date] .tag.good")).to_be_visible()
    use("alone may supply", "Exclusivity")
    reviewer.sees("added by admin")
    tab_to(page.get_by_role("button", name="Undo the decision on Exclusivity"))
    keys.press("Enter")
    expect(page.get_by_role("button", name="Undo the decision on Exclusivity")).to_have_count(0)

    record = server.get(f"{project}/documents/{ids['letter.txt']}/record/")
    (mention,) = record["termination_date"]["mentions"]
    assert (record["termination_date"]["value"], record["entities"][mention]["text"]) == ("2031-06-09", "9 June 2031")
