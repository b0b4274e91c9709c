"""Every feature through each way in, on a tiny and a large input, beside a peer or a baseline."""

import re
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import rateagain as ra
from benchmarks import sets
from benchmarks.arena import PEERS, ROOT
from benchmarks.engine import CORNAC_MF
from benchmarks.portal import simulated_works
from benchmarks.service import RATEAGAIN, started_server
from benchmarks.tables import beside, fastest, print_table, seconds

SIZES = {"Tiny": (40, 30, 700), "Large": (9_000, 5_000, 280_000)}
"""Users, items and draws."""
REQUESTS = 40

CALLS = {
    "fit": "Fit, `effort=fast`",
    "best_fit": "Fit, the default",
    "predict": "Predict the test tenth",
    "pair": "Predict one pair",
    "list": "Top 10 for one user",
    "history": "Top 10 for a visitor",
    "lists": "Top 10 for all",
    "similar": "Similar items",
    "explain": "Explain",
    "save": "Save",
    "load": "Load",
}


class Sample:
    def __init__(self, size, folder):
        self.size = SIZES[size]
        self.split = sets.simulated(*self.size, 1.5, _stars)
        self.folder = Path(folder) / size
        self.folder.mkdir()
        self.ratings, self.works = self.folder / "ratings.csv", self.folder / "works.csv"
        self.trials, self.pairs = self.folder / "trials.csv", self.folder / "pairs.csv"
        self.model, self.db = self.folder / "saved.model", self.folder / "site.db"
        train = self.split.train
        train.write_csv(self.ratings)
        self.split.test.write_csv(self.pairs)
        again = train.gather_every(3).with_columns(pl.col("rating").shuffle(0))
        pl.concat([train, again]).write_csv(self.trials)
        works = simulated_works(self.size[1])
        works.with_columns(id=pl.int_range(len(works))).write_csv(self.works)
        self.tries = 5 if size == "Tiny" else 2


def _stars(liking):
    return np.clip(np.round(3.4 + 1.2 * liking), 1, 5)


def breadth():
    with TemporaryDirectory() as folder:
        samples = [Sample(size, folder) for size in SIZES]
        for title, figures in (
            ("Python", _python),
            ("The command line", _commands),
            ("HTTP and the portal", _served),
        ):
            columns = [dict(figures(sample)) for sample in samples]
            rows = [(what, *(each.get(what, "") for each in columns)) for what in columns[0]]
            print_table(title, ("What", *SIZES), rows)


def _against(ours, peers):
    """Beside the fastest of `peers`, which maps names to times."""
    name = min(peers, key=peers.get)
    return f"{beside(ours, peers[name])} than {name}"


def _over(ours, baseline, name):
    return f"{seconds(ours)}, {ours / baseline:.1f} times {name}"


def _python(sample):
    run = partial(sample.split.run, calls=True, tries=sample.tries)
    ours = run("rateagain", effort="fast", lists=True)
    ours["best_fit"] = run("rateagain", calls=False, tries=sample.tries // 2)["fit"]
    peers = {
        "cornac": run("cornac", **CORNAC_MF),
        "Surprise": run("surprise", penalty=0.05, tries=sample.tries // 2),
        "implicit": run("implicit"),
        "myFM": {"best_fit": sample.split.run("myfm", rank=10, ordinal=False)["fit"]},
    }
    del peers["implicit"]["fit"]  # It does not learn ratings.
    for figures in peers["cornac"], peers["Surprise"]:
        figures["fit"] += figures["data"]  # Ours starts from the rows too.
    yield (
        "RMSE of the fast fit",
        f"{ours['rmse']:.3f}; "
        + ", ".join(f"{name} {peers[name]['rmse']:.3f}" for name in ("cornac", "Surprise")),
    )
    for key, what in CALLS.items():
        times = {name: figures[key] for name, figures in peers.items() if key in figures}
        yield what, _against(ours[key], times)
    yield "Polars making a frame of one such list", seconds(ours["frame"])
    yield "One question", _over(ours["ask"], ours["history"], "a visitor's top 10")
    for what, work, path in (
        ("Read ratings", ra.read_ratings, sample.ratings),
        ("Read a catalogue", ra.read_catalog, sample.works),
    ):
        bare = fastest(partial(pl.read_csv, path))
        yield what, _over(fastest(partial(work, path)), bare, "Polars' `read_csv`")
    trials = pl.read_csv(sample.trials)
    bare = fastest(lambda: trials.group_by("user", "item").mean())
    for what, work in ("Denoise", ra.denoise), ("Measure noise", ra.measure_noise):
        yield what, _over(fastest(partial(work, trials)), bare, "a group-by")


def _commands(sample):
    def timed(*command, tries=sample.tries // 2):
        work = partial(subprocess.run, command, cwd=ROOT, check=True, capture_output=True)
        return fastest(work, tries)

    def peers(job):
        script = PEERS / "bin/python", "-m", "benchmarks.peer_commands"
        return {
            name: timed(*script, name.lower(), job, sample.ratings, sample.folder / name)
            for name in ("Surprise", "cornac")
        }

    ours, user, fast = partial(timed, RATEAGAIN), ("--user", "0"), ("--set", "effort=fast")
    for what, job, command in (
        ("`fit`", "fit", ("fit", sample.ratings, *fast, "-o", sample.model)),
        ("`recommend` from ratings", "list", ("recommend", sample.ratings, *fast, *user)),
        ("`recommend` from a model", "saved", ("recommend", sample.model, *user)),
        ("`evaluate`", "evaluate", ("evaluate", sample.ratings, *fast, "--model", "bayes")),
    ):
        yield what, _against(ours(*command), peers(job))
    imports = timed(sys.executable, "-c", "import numba, polars, typer", tries=3)
    users, items, draws = sample.size
    simulated = f"--users={users}", f"--items={items}", f"--density={draws / users / items}"
    for command in (
        ("predict", sample.model, sample.pairs),
        ("similar", sample.model, "1"),
        ("explain", sample.model, "1", *user),
        ("ask", sample.model, *user),
        ("noise", sample.trials),
        ("denoise", sample.trials),
        ("catalog", sample.works),
        ("simulate", *simulated, "--trials=1"),
    ):
        yield f"`{command[0]}`", _over(ours(*command), imports, "the imports")
    yield "`import`", _over(_import(sample), imports, "the imports")
    yield "`export`", _over(ours("export", "--db", sample.db), imports, "the imports")


def _import(sample):
    for old in sample.folder.glob("site.db*"):
        old.unlink()
    command = RATEAGAIN, "import", "--db", sample.db, sample.ratings, "--catalog", sample.works
    return fastest(partial(subprocess.run, command, check=True, capture_output=True), tries=1)


def _served(sample):
    _import(sample)
    serve = RATEAGAIN, "serve", "--db", sample.db, "--set", "effort=fast", "--portal", "--port"
    with started_server(serve, "/health"):
        pass  # The first start fits the model.
    with started_server((sys.executable, "-m", "benchmarks.service"), "/") as (*_, empty):
        pass
    with started_server(serve, "/health") as (_, client, ready):
        yield "`serve` is ready", _over(ready, empty, "an empty FastAPI app")
        list(_api(client))  # The server is still warming up.
        yield from _api(client)
        yield from _pages(client)


def _median(request):
    """`request` takes a small number, which is a user's id and an item's."""

    def timed(turn):
        started = time.perf_counter()
        request(turn % 30).raise_for_status()
        return time.perf_counter() - started

    return np.median([timed(turn) for turn in range(REQUESTS)])


def _api(client):
    health = _median(lambda _: client.get("/health"))
    for path, query in {
        "recommendations": "user={0}",
        "similar": "item={0}",
        "explanations": "user={0}&item=1",
        "questions": "user={0}&n=1",
        "ratings": "user={0}",
        "items": "",
        "topics": "",
        "search": "q=study+{0}",
    }.items():
        address = f"/api/v1/{path}?{query}"
        taken = _median(lambda n, address=address: client.get(address.format(n)))
        yield f"`GET /{path}`", _over(taken, health, "`/health`")
    for path, body in {
        "recommendations": lambda n: {"history": {str(n): 5, str((n + 1) % 30): 2}},
        "predictions": lambda n: [{"user": n, "item": 1}],
        "ratings": lambda n: {"user": n, "item": 2, "rating": 1 + n % 5},
    }.items():
        taken = _median(
            lambda n, path=path, body=body: client.post(f"/api/v1/{path}", json=body(n))
        )
        yield f"`POST /{path}`", _over(taken, health, "`/health`")


def _pages(client):
    """For a visitor who has rated five works."""
    static = _median(lambda _: client.get("/static/site.css"))
    token = re.search(r'name="csrf" value="([^"]+)"', client.get("/").text)[1]
    for item in range(5):
        form = {"csrf": token, "item": item, "answer": 5 - item % 3}
        assert client.post("/rate", data=form).is_redirect
    for address in (
        "/",
        "/work?id={0}",
        "/topic?id=style:Style+3",
        "/browse",
        "/search?q=study",
        "/recommended",
        "/why?id={0}",
        "/taste",
    ):
        taken = _median(lambda n, address=address: client.get(address.format(n)))
        yield f"Page `{address.partition('?')[0]}`", _over(taken, static, "a static file")
