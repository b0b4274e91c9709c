"""A real browser for tests. Import the fixtures `browser` and `visit` into a conftest.py."""

import shutil
from contextlib import ExitStack, contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

DESKTOP, PHONE = {"width": 1440, "height": 900}, {"width": 390, "height": 844}
_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
_WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]


def chromium_path():
    return shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium_path(), args=_FLAGS)
        yield launched
        launched.close()


@contextmanager
def new_page(browser, address, **options):
    """A page with cookies of its own, which reaches no server but the one at `address`."""
    origin = address.rstrip("/")
    with browser.new_context(base_url=origin, **{"viewport": DESKTOP} | options) as context:
        context.route(lambda url: not url.startswith(f"{origin}/"), lambda route: route.abort())
        context.set_default_timeout(20_000)
        yield context.new_page()


# Playwright keeps an event loop running, which would get in the way of other modules' own.
@pytest.fixture(scope="module")
def browser():
    from databases import skip_or_fail  # Not above: the benchmarks use this module too.

    if not chromium_path():
        skip_or_fail("browser", "chromium is not on the PATH")
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser):
    """`visit(address, **context_options)` gives a new visitor's blank page.

    An error in a script, or a breach of the content security policy, fails the test.
    """
    faults = []

    def note(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def opened(address, **options):
        page = pages.enter_context(new_page(browser, address, **options))
        page.on("pageerror", faults.append)
        page.on("console", note)
        return page

    with ExitStack() as pages:
        yield opened
    assert not faults


def assert_accessible(page):
    """axe finds no violation of WCAG 2.2 A or AA, in either theme."""
    for theme, rules in ("dark", ["color-contrast", "link-in-text-block"]), ("light", _WCAG):
        page.emulate_media(color_scheme=theme, reduced_motion="reduce")
        only = {"type": "tag" if rules is _WCAG else "rule", "values": rules}
        results = Axe().run(page, options={"runOnly": only, "resultTypes": ["violations"]})
        assert not results.violations_count, f"{page.url}, {theme}:\n{results.generate_report()}"
