"""How each command's processor time grows with ten times the input, on simulated data."""

import sys
import time
from contextlib import redirect_stderr
from functools import cache
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import NamedTuple

import numpy as np
import polars as pl

import rateagain as ra
from benchmarks.tables import print_table, seconds
from rateagain.cli.main import app
from rateagain.kernels.threads import one_blas_thread
from rateagain.models.registry import MODELS

MOST_RATIO = 12
LONG_ENOUGH = 0.3
"""Seconds. A shorter job is tried up to three times, and the fastest counts."""


class Shape(NamedTuple):
    users: int
    items: int
    each: int
    """Ratings a user. A fifth of them are given twice."""
    has_hubs: bool = False
    """One user rates every item, every user rates one item, and one topic holds every item."""

    def times(self, users, items):
        return self._replace(users=int(self.users * users), items=int(self.items * items))


USUAL, HUBS = Shape(2_000, 500, 20), Shape(2_000, 2_000, 4, has_hubs=True)
CASES = {
    "10x users": (USUAL, USUAL.times(10, 1)),
    "10x users and items": (USUAL, USUAL.times(10, 10)),
    "10x with hubs": (HUBS, HUBS.times(10, 10)),
}


class Inputs:
    """Everything that a job reads. Fitting a model for another job's use is not timed."""

    def __init__(self, shape, folder):
        self.shape, self.folder = shape, Path(mkdtemp(dir=folder))
        self.random = np.random.default_rng(0)
        self.frame = self._ratings()
        self.frame.write_csv(self.folder / "ratings.csv")
        self._works(self.frame["item"].unique().sort()).write_csv(self.folder / "works.csv")
        self._works(pl.int_range(10 * shape.items, eager=True)).write_csv(
            self.folder / "more-works.csv"
        )
        self.ratings = ra.read_ratings(self.frame)
        self.catalog = ra.read_catalog(self.folder / "works.csv")
        self.with_topics = self._with_topics()
        self.pairs = self.frame.select("user", pl.col("item").shuffle(0)).gather_every(10)
        self.busiest = self.frame["user"].mode().min()
        own = self.frame.filter(user=self.busiest, trial=1)
        self.history = dict(own.select("item", "rating").head(len(own) * 9 // 10).iter_rows())
        self.item = own["item"][-1]
        self._fitted, self.set_up_seconds = {}, 0

    def fit(self, model):
        settings = {"effort": "fast"} if model == "bayes" else {}
        self._fitted[model] = ra.fit(self.ratings, self.catalog, model=model, **settings)
        self._fitted[model].recommend(history={})  # Builds what every list needs.

    def fitted(self, model):
        if model not in self._fitted:
            started = time.process_time()
            self.fit(model)
            self.set_up_seconds += time.process_time() - started
        return self._fitted[model]

    def simulate(self):
        users, items, each, _ = self.shape
        return ra.simulate(users, items, density=min(each / items, 1), repeated=0.2)

    def _ratings(self):
        frame = self.simulate().to_frame().select("user", "item", "rating", "trial")
        if not self.shape.has_hubs:
            return frame
        users, items = (frame.select(name).unique().sort(name) for name in ("user", "item"))
        hubs = pl.concat(
            [users.head(1).join(items, how="cross"), users.join(items.head(1), how="cross")]
        )
        hubs = hubs.with_columns(rating=self.random.integers(1, 6, len(hubs)), trial=1)
        both = pl.concat([frame, hubs.cast(frame.schema)])
        return both.unique(["user", "item", "trial"], keep="first", maintain_order=True)

    def _works(self, ids):
        columns = {"id": ids, "title": [f"Study {n}" for n in range(len(ids))]}
        styles = 1 if self.shape.has_hubs else 10
        for name, count in ("artist", len(ids) // 10 + 1), ("subject", 50), ("style", styles):
            columns[name] = [f"{name} {n}" for n in self.random.integers(count, size=len(ids))]
        return pl.DataFrame(columns)

    def _with_topics(self):
        """Each user also rates the subjects of some of their items."""
        subjects = self.catalog.links.filter(property="subject").select("item", "topic")
        topics = self.frame.gather_every(4).join(subjects, on="item", maintain_order="left")
        topics = topics.select("user", pl.col("topic").alias("item"), "rating", "trial")
        topics = topics.unique(["user", "item"], keep="first", maintain_order=True)
        return ra.read_ratings(pl.concat([self.frame, topics]))

    def imported(self):
        self.db = Path(mkdtemp(dir=self.folder)) / "site.db"
        ratings, works = self.folder / "ratings.csv", self.folder / "works.csv"
        _command("import", "--db", self.db, ratings, "--catalog", works)


def _command(*arguments):
    with redirect_stderr(StringIO()) as notes:
        if app(list(map(str, arguments)), standalone_mode=False):
            raise RuntimeError(notes.getvalue())


def _jobs():
    """Each job's name, its share of the usual size, and its work."""
    for model in MODELS:
        is_slow = model in ("user-knn", "hybrid")
        share = 0.5 if is_slow else 1
        yield f"fit, `{model}`", share if is_slow else 2, lambda d, m=model: d.fit(m)
        yield f"predict, `{model}`", share, lambda d, m=model: d.fitted(m).predict(d.pairs)
        yield f"top 10 for all, `{model}`", share, lambda d, m=model: d.fitted(m).recommend()
    yield "fit, `bayes` at its default effort", 0.25, lambda d: ra.fit(d.ratings)
    of_bayes = {
        "top 10 with reasons, the longest history": lambda d, m: m.recommend(
            history=d.history, why=True
        ),
        "similar": lambda d, m: m.similar(d.item),
        "explain, the longest history": lambda d, m: m.explain(d.item, history=d.history),
        "ask, the longest history": lambda d, m: m.ask(history=d.history),
        "save": lambda d, m: m.save(d.folder / "saved.model"),
    }
    for name, work in of_bayes.items():
        yield name, 1, lambda d, work=work: work(d, d.fitted("bayes"))
    # Each of `load` and `export` reads what the job before it wrote.
    yield "load", 1, lambda d: ra.load(d.folder / "saved.model")
    yield "ask everyone", 0.5, lambda d: d.fitted("bayes").ask(budget="5%")
    yield "evaluate", 0.5, lambda d: ra.evaluate(d.ratings, effort="fast")
    yield "read ratings", 2, lambda d: ra.read_ratings(d.folder / "ratings.csv")
    yield "noise", 2, lambda d: ra.measure_noise(d.ratings)
    yield "denoise", 2, lambda d: ra.denoise(d.ratings)
    yield "catalog", 1, lambda d: ra.read_catalog(d.folder / "more-works.csv")
    yield "simulate", 2, Inputs.simulate
    yield "import", 0.5, Inputs.imported
    yield "export", 0.5, lambda d: _command("export", "--db", d.db, "-o", d.folder / "out.csv")
    yield "study rerating", 0.2, lambda d: ra.study_rerating(d.ratings, splits=1)
    yield "study topics", 0.2, lambda d: ra.study_topics(d.with_topics, d.catalog, splits=1)
    yield "study interview", 0.5, lambda d: ra.study_interview(d.ratings, users=20, questions=5)


def growth():
    with TemporaryDirectory() as folder, one_blas_thread:
        inputs = cache(lambda shape: Inputs(shape, folder))
        rows = []
        for name, share, work in _jobs():
            work(inputs(USUAL.times(0.1, 0.2)))  # Loads the kernels.
            timed = cache(lambda shape, work=work: _processor_seconds(work, inputs(shape)))
            cells = [
                _cell(*(timed(shape.times(share, share)) for shape in sizes))
                for sizes in CASES.values()
            ]
            rows.append((name, *cells))
            print(f"  {name}", file=sys.stderr, flush=True)
    print_table("How time grows", ("Job", *CASES), rows)


def _processor_seconds(work, inputs):
    tries = []
    while len(tries) < 3 and sum(tries) < LONG_ENOUGH:
        started = time.process_time() - inputs.set_up_seconds
        work(inputs)
        tries.append(time.process_time() - inputs.set_up_seconds - started)
    return min(tries)


def _cell(small, large):
    ratio = f"{large / small:.1f}x"
    return f"{f'**{ratio}**' if large / small > MOST_RATIO else ratio}, to {seconds(large)}"
