"""Seeing a refit through, from the lock to the swap."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Generator
from contextlib import closing
from typing import Any

from rateagain.kernels.threads import thread_count
from rateagain.progress import log
from rateagain.service.fitted import Fitted
from rateagain.service.keeper import Keeper
from rateagain.service.refitting import Refitting
from rateagain.store import refits
from rateagain.store.database import Store

_ERROR = "error"
"""The setting that holds the held-out error, with the recipe and the count that it is for."""


class RefitError(Exception):
    pass


class Refitter:
    def __init__(
        self, store: Store, keeper: Keeper, recipe: dict[str, Any], rule: Refitting
    ) -> None:
        self._store, self._keeper, self._rule = store, keeper, rule
        self._recipe = json.loads(json.dumps(recipe))  # As it will come back from the store.
        self._started, self._is_stopping = time.time(), False
        self._process: subprocess.Popen[bytes] | None = None
        self._has_tried, self._had_ratings = False, store.head().log > 0

    @property
    def owes_first_model(self) -> bool:
        return self._had_ratings and not self._has_tried and self._keeper.fitted.origin.time is None

    def error(self) -> float | None:
        """The RMSE of the serving model's recipe on held-out ratings."""
        return self._measured(self._keeper.fitted.origin.recipe).get("rmse")

    def refit_if_due(self) -> None:
        if self._reason() is not None:
            with self._store.try_lock("refit") as is_held:
                # Another server may have just done it.
                if is_held and (reason := self._reason()):
                    refits.begin_refit(self._store, reason)
                    log.info("Refitting: %s.", reason)
                    self._refit()

    def stop(self) -> None:
        """A refit that is cut short stays open, and the next server to look takes it over."""
        self._is_stopping = True
        if (process := self._process) is not None:
            process.kill()

    def _reason(self) -> str | None:
        recent, view = refits.recent_refits(self._store), self._keeper.refresh().view
        if recent and recent[0].finished is None:
            return recent[0].reason
        if self.owes_first_model:
            return "there is no model yet"
        # Only for a model from before the start, or two servers could take turns for ever.
        origin = view.fitted.origin
        is_inherited = not self._has_tried and 0 < (origin.time or 0) < self._started
        if is_inherited and origin.recipe != self._recipe:
            return "the settings changed"
        return self._rule.reason(view, self._store.head(), recent, self._started)

    def _refit(self) -> None:
        with closing(self._results()) as results:
            try:
                fitted = Fitted.opened(*next(results))
                self._keeper.publish(fitted)
            except Exception as error:
                if not self._is_stopping:
                    log.error("The refit failed, and the old model goes on serving: %s", error)
                    refits.end_refit(self._store, "failed", str(error) or type(error).__name__)
                return
            finally:
                self._has_tried = True
            report = fitted.recommender.summary
            refits.end_refit(self._store, "done", report)
            log.info("Refitted %s.", report)
            count = fitted.origin.ratings
            del fitted
            try:
                figure, _ = next(results)
            except RefitError as error:
                if not self._is_stopping:
                    log.warning("The model's error could not be measured: %s", error)
                return
            if figure:
                self._store.set_setting(_ERROR, figure | {"recipe": self._recipe, "ratings": count})

    def _results(self) -> Generator[tuple[dict[str, Any], bytes]]:
        """What `refit_process` sends: the model, and then its error."""
        measured = self._measured(self._recipe).get("ratings", 0)
        job = {"db": self._store.location, "recipe": self._recipe, "measured": measured}
        # Requests come first and keep a core, unless they are all waiting for this model.
        job["is_awaited"] = is_awaited = self.owes_first_model
        threads = max(thread_count() - (not is_awaited), 1)
        with subprocess.Popen(
            [sys.executable, "-P", "-m", "rateagain.service.refit_process"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"RATEAGAIN_THREADS": str(threads)},
        ) as process:
            self._process = process
            assert process.stdin is not None
            assert process.stdout is not None
            try:
                # Not as an argument, where anyone could read the database's password.
                process.stdin.write(json.dumps(job).encode() + b"\n")
                process.stdin.flush()
                while not self._is_stopping and (line := process.stdout.readline()):
                    note = json.loads(line)
                    if "failure" in note:
                        raise RefitError(note["failure"])
                    size = note.pop("bytes")
                    if len(content := process.stdout.read(size)) == size:
                        yield note, content
            finally:
                process.kill()
        raise RefitError(f"Its process ended with status {process.returncode}. Is memory short?")

    def _measured(self, recipe: dict[str, Any] | None) -> dict[str, Any]:
        measured = self._store.setting(_ERROR)
        return measured if measured and measured["recipe"] == recipe else {}
