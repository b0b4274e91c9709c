"""A recommender whose users' ratings stay on a cluster. Each call goes to where they are."""

import os
from collections.abc import Iterator
from dataclasses import replace
from operator import methodcaller
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars as pl

from rateagain.arguments import require_known
from rateagain.cluster.reading import Shards
from rateagain.cluster.remote import Remote
from rateagain.cluster.tasks import in_order, results
from rateagain.data.arrays import Ints
from rateagain.errors import InputError
from rateagain.files.atomic import check_writable
from rateagain.files.pairs import read_pairs
from rateagain.recommender.inputs import Id, Ids, find, note_new_users, note_unknown
from rateagain.recommender.recommender import Recommender, users_a_task

_LISTS_AHEAD = 40


class ShardedRecommender(Recommender):
    """`ratings` has the ids and no rows. `save` writes an ordinary model."""

    def __init__(self, outline: Recommender, parts: Remote[Recommender], shards: Shards) -> None:
        """`outline` has the whole model, and so can answer for a history by itself."""
        super().__init__(outline.collection, outline.engines)
        self._parts, self._shards = parts, shards

    @property
    def summary(self) -> str:
        return f"{self.model_name} on {self.ratings.summary_of(self._shards.rated)}"

    def predict(self, pairs: Any, *, history: Any = None) -> pl.DataFrame:
        if history is not None:
            return super().predict(pairs, history=history)
        asked = read_pairs(pairs)
        owners = self._owners(asked["user"])[1]
        calls = {
            index: methodcaller("predict", asked.filter(owners == index))
            for index in sorted(set(owners.tolist())) or [0]
        }
        found = pl.concat(self._answers(calls))[np.argsort(np.argsort(owners, kind="stable"))]
        is_new = found["basis"].is_in(["new-item", "new-both"]).to_numpy()
        note_unknown(found["item"], is_new, "item", "basis is new-item")
        return found

    def recommend_batches(
        self, user: Ids | None = None, n: int = 10, *, history: Any = None, **choice: Any
    ) -> Iterator[pl.DataFrame]:
        choice.pop("client", None)
        if history is not None:
            return super().recommend_batches(user, n, history=history, **choice)
        require_known(choice, super().recommend_batches)
        super().recommend_batches([], n, **choice)  # For its checks and notes.
        if user is None:
            return self._everyones_lists(n, choice)
        ids, owners = self._owners(find(self.ratings.users, user, once_each=True).ids)
        calls = {
            index: methodcaller("recommend", ids.filter(owners == index), n, **choice)
            for index in set(owners.tolist()) or [0]
        }
        lists = pl.concat(self._answers(calls))
        return iter([ids.to_frame("user").join(lists, on="user", maintain_order="left_right")])

    def explain(self, user: Id | None = None, item: Id | None = None, **how: Any) -> pl.DataFrame:
        return self._for(user, methodcaller("explain", user, item, **how))

    def similar(self, item: Id, n: int = 10, **how: Any) -> pl.DataFrame:
        return self._for(how.get("user"), methodcaller("similar", item, n, **how))

    def ask(self, user: Ids | None = None, n: int | None = None, **how: Any) -> pl.DataFrame:
        is_visitor = how.get("history") is not None or how.get("unknown") is not None
        if not (isinstance(user, str | int) or (user is None and is_visitor)):
            raise InputError(
                "On a cluster, ask takes one user or a history. For more, load the saved model."
            )
        return self._for(user, methodcaller("ask", user, n, **how))

    def save(self, path: str | os.PathLike[str]) -> None:
        with TemporaryDirectory(dir=check_writable(path).parent, prefix=".parts") as folder:
            collection = replace(self.collection, ratings=self._shards.on_disk(folder))
            Recommender(collection, self.engines).save(path)

    def _owners(self, users: Ids | pl.Series) -> tuple[pl.Series, Ints]:
        """Each one's part. The last takes those whom nobody knows."""
        ids, numbers = find(self.ratings.users, users)
        note_new_users(ids, numbers == len(self.ratings.users))
        return ids, np.searchsorted(
            [cut.stop for cut in self._shards.cuts[:-1]], numbers, side="right"
        )

    def _for(self, user: Id | None, call: methodcaller) -> pl.DataFrame:
        return self._answers({0 if user is None else int(self._owners([user])[1][0]): call})[0]

    def _answers(self, calls: dict[int, methodcaller]) -> list[pl.DataFrame]:
        return results(self._parts.client, [self._parts.on(*each) for each in calls.items()])

    def _everyones_lists(self, n: int, choice: dict[str, Any]) -> Iterator[pl.DataFrame]:
        ids, size = self.ratings.users.ids, users_a_task(n)
        tasks = (
            self._parts.on(index, methodcaller("recommend", some["id"], n, **choice))
            for index, own in enumerate(self._shards.cuts)
            for some in ids[own].to_frame("id").iter_slices(size)
        )
        # Neighbouring users share a worker, so it takes many tasks to reach all the workers.
        return in_order(self._parts.client, tasks, ahead=_LISTS_AHEAD)
