"""One machine at scale, on simulated logs: python -m benchmarks scale."""

import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import rateagain as ra
from benchmarks.tables import print_table, seconds
from rateagain.data.raters import NETFLIX_SKEW
from rateagain.data.simulator import simulated_blocks
from rateagain.files.output import write_frames

# Users, items, ratings, and the users whose top 10 is timed.
CASES = {
    "netflix": (480_000, 18_000, 100_000_000, 480_000),
    "wide": (1_000_000, 200_000, 20_000_000, 50_000),
}
HELD_OUT = 200_000
START, SPAN = 946_684_800, 6 * 365 * 86_400


def write_log(path, users, items, ratings):
    """A simulated log with whole-number ids and times. Gives the ratings that it leaves out."""
    random, held_out, size = np.random.default_rng(0), [], ratings + HELD_OUT

    def frames():
        for block in simulated_blocks(users, items, 1, size / users / items, skew=NETFLIX_SKEW):
            frame = pl.DataFrame(
                {
                    "user": block.user.astype(np.int64) + 1,
                    "item": block.item.astype(np.int64) + 1,
                    "rating": block.value,
                    "timestamp": START + random.integers(SPAN, size=len(block)),
                }
            )
            is_held_out = random.random(len(block)) < HELD_OUT / size
            held_out.append(frame.filter(is_held_out))
            yield frame.filter(~is_held_out)

    write_frames(frames(), path)
    return pl.concat(held_out)


def measured(path, held_out, listed):
    """One row of the table. It needs a process of its own, for the peak to be its own."""
    start = time.perf_counter()
    ratings = ra.read_ratings(path)
    read = time.perf_counter()
    model = ra.fit(ratings, effort="fast")
    fitted = time.perf_counter()
    users = None if listed >= len(ratings.users) else ratings.users.ids.sample(listed, seed=0)
    write_frames(model.recommend_batches(users, n=10), Path(path).with_suffix(".top.parquet"))
    lists = seconds(time.perf_counter() - fitted)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    truth = held_out["rating"].to_numpy()
    errors = model.predict(held_out["user", "item"])["prediction"].to_numpy() - truth
    return (
        f"{len(ratings):,} by {len(ratings.users):,} users of {len(ratings.items):,} items",
        f"{seconds(read - start)} + {seconds(fitted - read)}",
        f"{peak * (1 if sys.platform == 'darwin' else 1024) / 1e9:.1f} GB",
        f"{np.sqrt(np.mean(errors**2)):.4f} ({truth.std():.4f})",
        f"{lists} for {'everyone' if users is None else f'a sample of {listed:,}'}",
    )


def scale():
    rows, fresh = [], multiprocessing.get_context("spawn")
    for users, items, ratings, listed in CASES.values():
        with (
            TemporaryDirectory() as folder,
            ProcessPoolExecutor(1, fresh, max_tasks_per_child=1) as pool,
        ):
            path = Path(folder) / "simulated.parquet"
            held_out = pool.submit(write_log, path, users, items, ratings).result()
            rows.append(pool.submit(measured, path, held_out, listed).result())
    header = ("Simulated ratings", "Read + fit", "Peak memory", "RMSE (of the mean)", "Top 10")
    print_table("One machine at scale", header, rows)
