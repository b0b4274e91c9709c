"""A local cluster beside one machine: accuracy, time, and the bytes that travel."""

import tempfile
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
import psutil

import rateagain as ra
from benchmarks import sets
from benchmarks.tables import print_table, seconds
from rateagain.cluster.connecting import connected
from rateagain.progress import watching

_ROWS_A_FILE = 2_000_000


def cluster(users=96_000, items=18_000, ratings=20_000_000):
    films = ra.read_ratings(sets.data_file("ml-1m/ratings.csv"))
    large = ra.simulate(users=users, items=items, trials=1, density=ratings / users / items)
    cases = [("ML-1M", films, "normal"), (f"{ratings:,} simulated", large, "fast")]
    with connected("local") as client:
        rows = [row for case in cases for row in _both_ways(client, *case)]
    header = (
        "Data, effort",
        "Where",
        "RMSE",
        "Read and fit",
        "A sweep",
        "Moved a sweep",
        "Moved in all",
    )
    print_table("A cluster of worker processes", header, rows)


def _both_ways(client, name, ratings, effort):
    frame = ratings.to_frame().select("user", "item", "rating")
    frame = frame[np.random.default_rng(0).permutation(len(frame))]
    cut = int(0.9 * len(frame))
    test = frame[cut : cut + 200_000]
    with tempfile.TemporaryDirectory() as folder:
        for number, part in enumerate(frame[:cut].iter_slices(_ROWS_A_FILE)):
            part.write_parquet(Path(folder, f"{number}.parquet"))
        for where, own in ("one process", None), (f"{len(client.nthreads())} workers", client):
            ra.fit(folder, effort="fast", client=own)  # So that no compiling is timed.
            sweeps, before = [], _now()
            with watching(lambda steps, _, sweeps=sweeps: _marking(steps, sweeps)):
                fitted = ra.fit(folder, effort=effort, client=own)
            whole = _now() - before
            error = (fitted.predict(test)["prediction"] - test["rating"]).pow(2).mean() ** 0.5
            each = np.median([later - sooner for sooner, later in pairwise(sweeps)], axis=0)
            moved = [f"{size / 1e6:,.1f} MB" if own else "" for size in (each[1], whole[1])]
            yield (
                f"{name}, {effort}",
                where,
                f"{error:.4f}",
                seconds(whole[0]),
                seconds(each[0]),
                *moved,
            )


def _now():
    """The time, and all the bytes that have crossed the loopback interface."""
    return np.array([time.perf_counter(), psutil.net_io_counters(pernic=True)["lo"].bytes_sent])


def _marking(steps, marks):
    for step in steps:
        marks.append(_now())
        yield step
