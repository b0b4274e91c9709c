"""What a notebook shows."""

import itertools
import sys
import threading
from html.parser import HTMLParser
from types import SimpleNamespace
from unittest.mock import Mock

import polars as pl
import pytest

import rateagain as ra
from rateagain.display import bars
from rateagain.evaluation.report.blocks import Column, Estimate, Finding, Note, Section, Table
from rateagain.evaluation.report.report import Report
from rateagain.progress import tracked, watching

ODD = '<img src=x>"&$x$'
RATINGS = pl.DataFrame(
    [
        (f"{ODD}{u}", f"{ODD}{i}", 1 + (u + i * t) % 5, t)
        for u in range(9)
        for i in range(9)
        for t in (1, 2)
    ],
    ["user", "item", "rating", "trial"],
    orient="row",
)
CATALOG = pl.DataFrame({"id": [f"{ODD}{i}" for i in range(9)], "artist": [ODD, "b", "c"] * 3})
TABLE = Table("t", ODD, [Column("g", ODD, "gain", ODD)], [[Estimate(0.05, 0.03, 0.07)]], "", True)
REPORT = Report(
    ODD, "\udcff", [Finding(ODD, ODD)], [Section("s", ODD, [TABLE, Note(ODD)])], {}, True
)
_TAGS = {
    "div",
    "strong",
    "table",
    "thead",
    "tbody",
    "tr",
    "th",
    "td",
    "details",
    "summary",
    "iframe",
}


def parsed(result):
    tags, texts, parser = {}, [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.update({tag: dict(attributes)})
    parser.handle_data = texts.append
    parser.feed(result._repr_html_().encode().decode())
    return tags, " ".join(texts)


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (lambda: ra.read_ratings(RATINGS), ["162 ratings by 9 users", ODD]),
        (lambda: ra.read_ratings(RATINGS).take([]), ["0 ratings"]),
        (lambda: ra.read_catalog(CATALOG), ["9 items, 3 topics", "artist", ODD]),
        (lambda: ra.fit(RATINGS, CATALOG, model="item-mean"), ["item-mean on 162", "3 topics"]),
        (lambda: ra.measure_noise(RATINGS), ["Magic barrier", "1 and 2", ODD]),
        (lambda: ra.measure_noise(RATINGS.filter(trial=1)), ["cannot be measured"]),
        (lambda: REPORT, ["SIMULATED", "+5.00%\N{NO-BREAK SPACE}±2.00", ODD]),
        (
            lambda: ra.datasets.Dataset(ra.read_ratings(RATINGS), ra.read_catalog(CATALOG)),
            ["162 ratings", "3 topics"],
        ),
    ],
)
def test_a_result_shows_its_figures_as_text_with_no_style_sheet(make, expected):
    tags, text = parsed(make())
    assert tags.keys() <= _TAGS
    assert all(each in text for each in expected), text


def test_the_full_report_is_in_a_frame_that_runs_no_script():
    frame = parsed(REPORT)[0]["iframe"]
    assert frame["sandbox"] is None
    assert '<base href="about:srcdoc">' in frame["srcdoc"]
    assert "<base" not in REPORT.to_html()


def test_the_size_does_not_grow_with_the_data():
    ratings = ra.simulate(users=2000)
    assert len(ratings._repr_html_()) + len(ra.measure_noise(ratings)._repr_html_()) < 20_000


@pytest.fixture
def display(monkeypatch):
    """A stand-in for a notebook, in which every step takes a second."""
    display, shell = Mock(), SimpleNamespace(kernel=None)
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: shell))
    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(display=display))
    monkeypatch.setattr(bars, "time", SimpleNamespace(monotonic=itertools.count().__next__))
    return display


def work():
    return [(a, b) for a in tracked(range(4), "<Outer>") for b in tracked(range(2), "Inner")]


def test_long_work_shows_one_bar_and_clears_it(display):
    assert len(work()) == 8
    display.assert_called_once()
    *updates, last = (call.args[0]["text/html"] for call in display.return_value.update.mock_calls)
    assert [text.split()[-1] for text in updates] == ["25%", "50%", "75%"]
    assert all(text.startswith("&lt;Outer&gt;") for text in updates)
    assert last == ""


def test_no_bar_comes_from_another_thread_or_when_turned_off(display):
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
    with watching(None):
        work()
    display.assert_not_called()
