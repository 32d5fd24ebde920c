import os
import shutil

import pytest

from tests.browser.driver import Visitor, serving

SCREEN = {"width": 1366, "height": 768}


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Browser tests need Chromium on PATH.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])


@pytest.fixture(scope="session")
def server(browser):
    with serving() as address:
        yield address


@pytest.fixture(scope="session")
def usual_browser(browser):
    """Tabs that need nothing special share one profile, so that the scripts are fetched and compiled once."""
    return browser.new_context(viewport=SCREEN)


@pytest.fixture
def visit(browser, usual_browser, request):
    """`visit(link)` opens a new visitor's tab, on the shared server unless `address` is another."""
    visitors = []

    def open_tab(link, address=None, **context):
        own = address or context
        page = browser.new_page(**{"viewport": SCREEN, **context}) if own else usual_browser.new_page()
        visitors.append(Visitor(page, address or request.getfixturevalue("server")))
        return visitors[-1].open(link)

    yield open_tab
    for visitor in visitors:
        apologies = visitor.page.get_by_text("Something went wrong").count()
        visitor.page.close()
        assert (visitor.errors, apologies) == ([], 0)
