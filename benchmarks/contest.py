"""One contestant on one split, in a process of its own. Needs only NumPy, as peers run it too."""

import json
import pickle
import resource
import sys
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

TOP = 10


class Rows(NamedTuple):
    user: np.ndarray
    item: np.ndarray
    rating: np.ndarray


class Task:
    """Read from the command line: NAME FOLDER OPTIONS."""

    def __init__(self):
        self.name, self.folder = sys.argv[1], Path(sys.argv[2])
        self.options = json.loads(sys.argv[3])
        with np.load(self.folder / "split.npz") as split:
            self.train, self.test = (
                Rows(*(split[f"{side}_{column}"] for column in Rows._fields))
                for side in ("train", "test")
            )
        self.users = int(max(self.train.user.max(), self.test.user.max())) + 1
        self.items = int(max(self.train.item.max(), self.test.item.max())) + 1
        self.wants_lists = self.options.pop("lists", False)
        self.wants_calls = self.options.pop("calls", False)
        self.tries = self.options.pop("tries", 1)
        self.figures, self.arrays = {}, {}

    def timed(self, name, work, tries=None):
        """The result of `work`, whose fastest try is recorded."""
        seconds = []
        for _ in range(tries or self.tries):
            result = None  # So that two results are never in memory together.
            started = time.perf_counter()
            result = work()
            seconds.append(time.perf_counter() - started)
        self.figures[name] = min(seconds)
        return result

    def timed_on_sample(self, name, work, users=100):
        """For work too slow to run for everyone: the time is scaled up from an even sample."""
        sample = np.unique(self.train.user)[:: max(1, self.users // users)]
        self.timed(name, lambda: work(sample), tries=1)
        self.figures[name] *= self.users / len(sample)

    def timed_call(self, name, call, arguments=None):
        """The median time of single calls, by default for some of the users or the items."""
        seconds = []
        for argument in arguments or [turn % 25 for turn in range(100)]:
            self.timed(name, partial(call, argument), tries=1)
            seconds.append(self.figures[name])
        self.figures[name] = np.median(seconds)

    def timed_pickling(self, model):
        path = self.folder / "pickled"
        self.timed("save", lambda: path.write_bytes(pickle.dumps(model)), tries=3)
        self.timed("load", lambda: pickle.loads(path.read_bytes()), tries=3)

    def note_peak_memory(self):
        status = Path("/proc/self/status")
        if status.exists():  # Linux's ru_maxrss starts from the parent's.
            kilobytes = int(status.read_text().split("VmHWM:")[1].split()[0])
        else:
            kilobytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        self.figures.setdefault("peak_mb", kilobytes / 1024)

    def run(self, contestants):
        contestants[self.name](self, **self.options)
        self.note_peak_memory()
        np.savez(self.folder / "result.npz", **self.figures, **self.arrays)
