import shutil

import pytest
from playwright.sync_api import sync_playwright

from annotation.demo.services import demo_write
from tests.support.server import Server


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("home")).start()
    yield running
    running.stop()


@pytest.fixture(scope="package")
def contracts(tmp_path_factory):
    return demo_write(tmp_path_factory.mktemp("contracts"))


@pytest.fixture(scope="package")
def digital_contracts(contracts):
    return [path for path in contracts if "equipment-hire" not in path.name]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert chromium, "These tests need Chromium. `bin/setup --tests` installs it."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)
