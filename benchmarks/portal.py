"""The portal in Chromium: a click on a star, and pages of a large collection."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
import psutil

import rateagain as ra
from benchmarks.sets import data_file
from benchmarks.tables import print_table
from tests.browsing import DESKTOP, chromium
from tests.serving import serving

CLICKS, LOADS, VISITORS = 50, 7, 2000
WORKS = 100_000

# From the click to the end of the first frame that shows the new recommendations.
STOPWATCH = """() => {
  window.lap = new Promise((resolve) => addEventListener("click", (click) => {
    const old = document.getElementById("suggestions");
    const observer = new MutationObserver(() => {
      if (old.isConnected) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - click.timeStamp)));
    });
    observer.observe(old.parentNode, { childList: true });
  }, { once: true, capture: true }));
}"""
NAVIGATION = """() => {
  const [{ requestStart, responseEnd, domContentLoadedEventEnd }] =
    performance.getEntriesByType("navigation");
  return [responseEnd - requestStart, domContentLoadedEventEnd];
}"""
PAGES = {
    "Home": "/",
    "A work, with similar ones": "/work?id=w7",
    "A topic of a tenth of the works": "/topic?id=style:Style+3",
    "The same, page 300": "/topic?id=style:Style+3&page=300",
    "Browse": "/browse",
    "One property, of 10,000 topics": "/browse?property=artist",
    "Search for a word in every title": "/search?q=study",
    "All recommendations": "/recommended",
    "Why?": "/why?id=w7",
    "My taste": "/taste",
}


def portal():
    with chromium() as browser:
        with _site(browser, data_file("met/met_objects.csv")) as page:
            clicks = [("The Met, 8,870 objects, while a fit runs", *_clicks(page))]
            _wait_for_the_fit()
            clicks.append(("The Met", *_clicks(page)))
        with TemporaryDirectory() as folder:
            simulated_works(WORKS).write_csv(path := Path(folder) / "works.csv")
            with _site(browser, path) as page:
                _wait_for_the_fit()
                clicks.append((f"{WORKS:,} simulated works", *_clicks(page)))
                loads = [(name, *_loads(page, address)) for name, address in PAGES.items()]
    header = "Collection", "A work: median", "95th percentile", "A topic: median"
    print_table("From a click on a star to painted recommendations", header, clicks)
    print_table(f"Pages at {WORKS:,} works", ("Page", "Server", "Ready in the browser"), loads)


@contextmanager
def _site(browser, catalog):
    """Simulated visitors have rated twenty works each. Remote pictures are not fetched."""
    random, ids = np.random.default_rng(0), ra.read_catalog(catalog).items["id"]
    count = 20 * VISITORS
    ratings = {
        "user": np.arange(count) % VISITORS,
        "item": ids[(len(ids) * random.random(count) ** 2).astype(int)],
        "rating": random.integers(1, 6, count),
    }
    with TemporaryDirectory() as folder:
        db, path = Path(folder) / "site.db", Path(folder) / "ratings.csv"
        pl.DataFrame(ratings).unique(["user", "item"], maintain_order=True).write_csv(path)
        command = [sys.executable, "-m", "rateagain", "import", "--db", db, path]
        subprocess.run([*command, "--catalog", catalog], check=True, capture_output=True)
        with (
            serving(db, "--portal") as server,
            browser.new_context(base_url=server.url, viewport=DESKTOP) as context,
        ):
            yield context.new_page()


def _wait_for_the_fit():
    """The first model is followed by a second fit, which measures its error."""
    for server in psutil.Process().children():
        if "serve" in server.cmdline():
            psutil.wait_procs(server.children())


def simulated_works(works):
    random, numbers = np.random.default_rng(1), range(works)
    columns = {
        "id": [f"w{n}" for n in numbers],
        "title": [f"Study {n}" for n in numbers],
        "image": [f"https://museum.example/{n}.jpg" if n % 3 else None for n in numbers],
    }
    for name, count in ("artist", 10_000), ("subject", 1000), ("medium", 100), ("style", 10):
        columns[name] = [f"{name.title()} {n}" for n in random.integers(count, size=works)]
    return pl.DataFrame(columns)


def _clicks(page):
    def lap(control, turn):
        page.evaluate(STOPWATCH)
        page.locator(control).first.locator(".levels button").nth(turn % 5).click()
        return page.evaluate("window.lap")

    page.goto("/")
    works = [lap("#stage .rating.large", turn) for turn in range(CLICKS)]
    topics = [lap("#stage .topics .rating", turn) for turn in range(CLICKS // 2)]
    return [f"{ms:.0f} ms" for ms in (*np.percentile(works, [50, 95]), np.median(topics))]


def _loads(page, address):
    def load():
        assert page.goto(address).ok, address
        return page.evaluate(NAVIGATION)

    return [f"{ms:.0f} ms" for ms in np.median([load() for _ in range(LOADS)], axis=0)]
