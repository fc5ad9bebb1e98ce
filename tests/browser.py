"""Real Chromium for the tests of pages. conftest.py offers these fixtures to every test."""

import os
import shutil
from urllib.parse import urlsplit

import pytest

PHONE = {"width": 375, "height": 740}
DESKTOP = {"width": 1280, "height": 860}

_LOOPBACK = ("127.0.0.1", "localhost")
_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


# Not for the whole session: Playwright holds this thread's event loop, which others need.
@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    names = (os.environ.get("MAZE_TEST_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("no Chromium: install it, or name it in MAZE_TEST_CHROMIUM")
    expect.set_options(timeout=30_000)
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=_OFFLINE)


@pytest.fixture
def open_page(browser):
    """`open_page(url or path, viewport=DESKTOP, **context options)` gives a Playwright page.

    The test fails if a page throws, opens a dialog, breaks its content security policy or asks
    for anything beyond this machine.
    """
    contexts, faults = [], []

    def on_request(request):
        url = urlsplit(request.url)
        if url.scheme not in ("file", "data", "blob", "about") and url.hostname not in _LOOPBACK:
            faults.append(f"asked for {request.url}")

    def on_dialog(dialog):
        faults.append(f"opened a dialog: {dialog.message}")
        dialog.dismiss()

    def on_console(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_page(address, viewport=DESKTOP, **options):
        context = browser.new_context(viewport=viewport, **options)
        contexts.append(context)
        context.on("request", on_request)
        page = context.new_page()
        page.on("dialog", on_dialog)
        page.on("console", on_console)
        page.on("pageerror", lambda error: faults.append(f"threw {error}"))
        page.goto(address if isinstance(address, str) else address.resolve().as_uri())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults, faults


def scrolls_sideways(page):
    return page.evaluate(
        "document.documentElement.scrollWidth > document.documentElement.clientWidth"
    )
