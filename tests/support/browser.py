"""People in Chromium."""

from contextlib import suppress
from urllib.parse import urlsplit

from playwright.sync_api import Error, expect

from tests.support.server import wait_for

WORDS_RECTANGLES = """(element, [start, end]) => {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
    const letters = [];
    while (walker.nextNode()) {
        if (walker.currentNode.nodeName === "BR") letters.push(null);
        for (let at = 0; at < walker.currentNode.length; at++) letters.push([walker.currentNode, at]);
    }
    return [start, end - 1].map((index) => {
        const range = document.createRange();
        range.setStart(...letters[index]);
        range.setEnd(letters[index][0], letters[index][1] + 1);
        return range.getBoundingClientRect().toJSON();
    });
}"""
SELECT_WORDS = """(element, [start, end]) => {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    const letters = [];
    while (walker.nextNode())
        for (let at = 0; at < walker.currentNode.length; at++) letters.push([walker.currentNode, at]);
    getSelection().setBaseAndExtent(...letters[start], ...letters[end]);
}"""


class Person:
    def __init__(self, browser, url):
        self.url = url
        self.page = browser.new_context(viewport={"width": 1360, "height": 860}, base_url=url).new_page()
        self.page.set_default_timeout(90_000)
        self.script_errors, self.hosts = [], set()
        self.page.on("pageerror", lambda error: self.script_errors.append(str(error)))
        self.page.on("request", lambda request: self.hosts.add(urlsplit(request.url).netloc))

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()

    def follow(self, name):
        self.page.get_by_role("link", name=name, exact=True).first.click()

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible(timeout=120_000)

    def log_in(self, username, password):
        self.page.goto("/")
        self.page.get_by_label("Username").fill(username)
        self.page.get_by_label("Password").fill(password)
        self.press("Log in")

    def accept(self, link, password):
        self.page.goto(link)
        self.page.fill("[name=new_password1]", password)
        self.page.fill("[name=new_password2]", password)
        self.press("Save the password")

    @property
    def sentence(self):
        return self.page.locator(".lsf-htx-richtext").nth(1)

    @property
    def shown_task(self):
        return self.page.evaluate("JSON.parse(window.dataManager?.lsf?.task?.source ?? 'null')")

    def then_next_task(self, action):
        self.page.evaluate("window.idBefore = window.dataManager?.lsf?.task?.id")
        action()
        # Not `wait_for_function`, which the site's own pages forbid.
        changed = "window.dataManager?.lsf?.task?.id && dataManager.lsf.task.id !== window.idBefore"
        wait_for(lambda: self.asked(changed), "the next task", seconds=90)
        self.task = self.shown_task
        expect(self.sentence).to_have_text(self.task["data"]["text"], use_inner_text=True, timeout=30_000)
        self.page.wait_for_timeout(500)  # the editor draws the text before it listens to the mouse
        return self.task

    def asked(self, expression):
        with suppress(Error):  # the page may be changing
            return self.page.evaluate(expression)
        return None

    def start_labelling(self):
        return self.then_next_task(lambda: self.follow("Label"))

    def mark(self, start, end, title):
        before = self.page.locator(".htx-highlight").count()
        self.page.locator(".lsf-label", has_text=title).first.click()
        first, last = self.sentence.evaluate(WORDS_RECTANGLES, [start, end])
        self.page.mouse.move(first["left"] + 1, first["top"] + first["height"] / 2)
        self.page.mouse.down()
        self.page.mouse.move(last["right"] - 1, last["top"] + last["height"] / 2, steps=4)
        self.page.mouse.up()
        expect(self.page.locator(".htx-highlight")).to_have_count(before + 1)

    def select(self, start, end, title):
        """As on a touch screen: the words first, then the label."""
        self.page.keyboard.press("Escape")
        self.sentence.evaluate(SELECT_WORDS, [start, end])
        self.page.locator(".lsf-label", has_text=title).first.click()

    def submit(self):
        return self.then_next_task(self.page.get_by_test_id("bottombar-submit-button").click)

    def skip(self):
        return self.then_next_task(self.page.get_by_test_id("bottombar-skip-button").click)
