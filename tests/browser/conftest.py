"""One real server for all the browser tests, and a signed-in page that must log no error."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.server import PASSWORD, Server

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
PATIENCE = 1000 * int(os.environ.get("TEST_PATIENCE", 60))  # seconds; generous, for a busy machine

expect.set_options(timeout=PATIENCE)
# Playwright keeps an event loop running, which Django would take for async code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    return {**browser_type_launch_args, "executable_path": CHROMIUM}


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running
    assert "Traceback" not in running.log.read_text()


@pytest.fixture(scope="session")
def signed_in(browser, server):
    """The cookies of the first account, `ada`, made through the one-time link."""
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(server.setup_url)
        page.fill("[name=username]", "ada")
        page.fill("[name=password1]", PASSWORD)
        page.fill("[name=password2]", PASSWORD)
        page.get_by_role("button", name="Create account").click()
        page.wait_for_url("**/teams/**")
        return context.storage_state()


@pytest.fixture
def open_page(browser, server, signed_in):
    """Opens the home page in a new window; by default as `ada`."""
    contexts, faults = [], []

    def watch(message):
        # A refusal is an answer, although Chromium logs it as an error.
        if message.type == "error" and not re.search("(status of|Error Code) 40[019]", message.text):
            faults.append(message.text)

    def open_page(**options):
        defaults = {
            "storage_state": signed_in,
            "base_url": server.url,
            "viewport": {"width": 1280, "height": 800},
        }
        contexts.append(browser.new_context(**defaults | options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE)
        page.on("console", watch)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda r: r.url.startswith((server.url, "blob:", "data:")) or faults.append(r.url))
        page.goto("/")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(open_page):
    return open_page()
