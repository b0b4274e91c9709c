"""The object that users hold."""

import os
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property, partial, reduce
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from rateagain.arguments import require_known, share, whole_number
from rateagain.cluster.tasks import Client, mapped
from rateagain.data.arrays import Ints, Mask
from rateagain.data.catalog import Catalog
from rateagain.data.ratings import Ratings
from rateagain.data.scale import Scale
from rateagain.data.vocabulary import frame_of, picked
from rateagain.display import cards
from rateagain.errors import InputError
from rateagain.files.model_file import write_model_file
from rateagain.files.sources import TableSource
from rateagain.memory import require_memory
from rateagain.models.batches import ranked_lists
from rateagain.models.model import Forecast
from rateagain.models.ranking import Audience, Request
from rateagain.models.shortlist import Lists
from rateagain.progress import log
from rateagain.recommender import questions, saving
from rateagain.recommender.collection import Collection, Kind
from rateagain.recommender.engine import Engine
from rateagain.recommender.estimates import NEW_ITEM, basis_names, intervals, ranks_to
from rateagain.recommender.explanations import reason_frame, sentences
from rateagain.recommender.inputs import (
    History,
    Id,
    Ids,
    find,
    note_new_users,
    note_unknown,
    split_pairs,
    visitor_ratings,
)
from rateagain.recommender.offers import Offer
from rateagain.recommender.question_request import QuestionRequest

_ROWS_A_TASK = 100_000
_BYTES_A_ROW = 80
_NARROWING = ("kind", "include", "topic", "property")


def users_a_task(n: int) -> int:
    return max(_ROWS_A_TASK // n, 1)


class _Asked(NamedTuple):
    """The people whom a call is about."""

    ids: pl.Series
    rows: Ints
    visitor: Ratings | None


class Recommender:
    """A fitted model with its ids and ratings. It never changes, so threads may share it."""

    def __init__(self, collection: Collection, engines: Sequence[Engine]) -> None:
        """One engine serves both kinds; of two, the first serves items and the second topics."""
        self.collection = collection
        self.engines = engines
        self._guests: Ratings | None = None
        self._plain_offers: dict[str, Offer] = {}

    def __repr__(self) -> str:
        return f"<Recommender: {self.summary}>"

    @property
    def summary(self) -> str:
        return f"{self.model_name} on {self.ratings.summary}"

    def _repr_html_(self) -> str:
        parts = [cards.paragraph(self.catalog.summary, "Catalog")] if self.catalog else []
        return cards.card("Recommender", self.summary, *parts)

    @property
    def model_name(self) -> str:
        return max(self.engines, key=lambda engine: len(engine.training.by_user.item)).model.name

    @property
    def ratings(self) -> Ratings:
        """As they were given, before any rule for repeats."""
        return self.collection.ratings

    @property
    def catalog(self) -> Catalog | None:
        return self.collection.catalog

    @property
    def scale(self) -> Scale:
        return self.ratings.scale

    def predict(
        self, pairs: TableSource | Ratings | Ids, *, history: History | None = None
    ) -> pl.DataFrame:
        """Columns `user, item, prediction, low, high, basis`, in the order of `pairs`.

        Args:
            pairs: A file, a frame, or a list of (user, item). With a `history`, a list of items.
            history: The ratings of someone the model never saw: a dict, or a ratings frame.
        """
        items: Any = pairs
        if history is None:
            if isinstance(items, (list, tuple)) and items and isinstance(items[0], (str, int)):
                raise InputError("Give a list of (user, item), or a list of items and a history.")
            users, items = split_pairs(items)
            asked = self._asked(users, None)
        else:
            asked = self._asked(None, history)
        found = find(self.ratings.items, items)
        who, rows = asked.ids, asked.rows
        if history is not None:
            rows = np.zeros_like(found.numbers)
            who = picked(who, rows)
        forecast, basis = self.forecast(rows, found.numbers, self.audiences(asked.visitor))
        note_unknown(found.ids, basis >= NEW_ITEM, "item", "basis is new-item")
        ids = {"user": who, "item": found.ids}
        return frame_of({**ids, **intervals(forecast, self.scale), "basis": basis_names(basis)})

    def recommend(
        self, user: Ids | None = None, n: int = 10, *, history: History | None = None, **choice: Any
    ) -> pl.DataFrame:
        """Columns `user, rank, item, label, prediction, low, high, score, basis`.

        A list never holds what its user has rated, and is short if fewer than `n` items are left.
        Filters apply before the cut to `n`.

        Args:
            user: One id, several, or none for every user.
            history: In place of `user`, the ratings of someone the model never saw.
            kind: Recommend each `"item"`, the default, or each `"topic"`.
            include, exclude: Choose only among these ids; never choose these.
            topic: Only what falls under these topics or narrower ones: under any of those that
                share a property, and so for each property.
            property: Only topics of these properties, or items that have one.
            diversity: From 0, the best scores, to 1, the most varied list.
            why: Add the column `why`, a sentence of `explain`.
            client: A Dask client, whose workers share out the users.
        """
        require_known(choice, Recommender.recommend_batches)
        batches = self.recommend_batches(user, n, history=history, **choice)
        if user is None and history is None and choice.keys().isdisjoint(_NARROWING):
            rows = len(self.ratings.users) * min(n, len(self.ratings.items)) - len(self.ratings)
            cure = "Use recommend_batches, or a smaller n."
            require_memory(rows * _BYTES_A_ROW, f"One frame of {n:,} for every user", cure)
        frames = list(batches)
        return frames[0] if len(frames) == 1 else pl.concat(frames)

    def recommend_batches(
        self,
        user: Ids | None = None,
        n: int = 10,
        *,
        history: History | None = None,
        kind: Kind = "item",
        include: Ids | None = None,
        exclude: Ids | None = None,
        topic: Ids | None = None,
        property: str | Iterable[str] | None = None,
        diversity: float = 0.0,
        why: bool = False,
        client: Client = None,
    ) -> Iterator[pl.DataFrame]:
        """`recommend`, a few thousand users at a time, so that memory does not grow with them."""
        n, diversity = whole_number("n", n, least=1), share("diversity", diversity)
        filters = {"include": include, "exclude": exclude, "topic": topic, "property": property}
        offer = self._offer(kind, filters)
        asked, engine = self._asked(user, history, once_each=True), offer.engine
        if offer.is_empty:
            log.warning("Nothing passes all the filters.")
        if client is not None and history is None and len(asked.ids):
            offered = self.collection.ids.ids.filter(offer.is_open[:-1])
            job = partial(
                Recommender.recommend, n=n, diversity=diversity, why=why, kind=kind, include=offered
            )
            some = asked.ids.to_frame().iter_slices(users_a_task(n))
            return mapped(client, job, self, (each.to_series() for each in some))
        audience = engine.audience(asked.visitor)
        request = Request(n, offer.ceiling, diversity)

        def as_frame(lists: Lists) -> pl.DataFrame:
            person = asked.rows.take(lists.place)
            forecast = engine.widened(Forecast(lists.mean, lists.margin))
            columns: dict[str, Any] = {
                "user": picked(asked.ids, lists.place),
                "rank": ranks_to(len(person)) if len(asked.rows) == 1 else lists.rank.astype(int),
                **self.collection.named(lists.item),
                **intervals(forecast, self.scale, score=lists.score),
                "basis": basis_names(engine.basis(audience, person, lists.item)),
            }
            if why:
                columns["why"] = sentences(self.collection, engine, audience, person, lists.item)
            return frame_of(columns)

        return map(as_frame, ranked_lists(engine.ranker, audience, asked.rows, request))

    def explain(
        self,
        user: Id | None = None,
        item: Id | None = None,
        *,
        history: History | None = None,
        n: int = 3,
    ) -> pl.DataFrame:
        """The person's own ratings that most raised the score of `item`, the strongest first.

        Columns `rank, item, label, kind, rating, effect, topics, sentence`. `effect` is the share
        of the score that would go without that rating, and `topics` are those that the two share.
        With a `history`, the one id given is the item.
        """
        if item is None and history is not None:
            user, item = None, user
        if item is None or (user is None and history is None):
            raise InputError("Give a user and an item, or an item and a history.")
        found = find(self.ratings.items, [item])
        asked = self._asked(None if user is None else [user], history)
        engine = self._engine_for(self.collection.is_topic[found.numbers[0]])
        note_unknown(found.ids, engine.is_new[found.numbers], "item", "nothing speaks for it")
        audience, n = engine.audience(asked.visitor), whole_number("n", n, least=1)
        return reason_frame(self.collection, engine, audience, asked.rows[0], found.numbers, n)

    def similar(
        self,
        item: Id,
        n: int = 10,
        *,
        user: Id | None = None,
        history: History | None = None,
        kind: Kind | None = None,
        **filters: Any,
    ) -> pl.DataFrame:
        """Columns `rank, item, label, similarity, prediction, low, high, basis`.

        Similar items are rated by the same people, are rated alike, and share topics. With a
        `user` or a `history`, the predictions are theirs and what they have rated is left out;
        otherwise they are a newcomer's. An unknown `item` gets the most popular ones, with a null
        similarity. `kind` is that of `item` if left out, and `filters` are those of `recommend`.
        """
        require_known(filters, self.collection.open_to)
        n, found = whole_number("n", n, least=1), find(self.ratings.items, [item])
        number = int(found.numbers[0])
        kind = kind or ("topic" if self.collection.is_topic[number] else "item")
        offer = self._offer(kind, filters)
        if user is history is None:
            audience, row = offer.engine.newcomer, 0
        else:
            asked = self._asked(None if user is None else [user], history)
            audience, row = offer.engine.audience(asked.visitor), int(asked.rows[0])
        return offer.similar_to(found, n, audience, row)

    def ask(self, user: Ids | None = None, n: int | None = None, **how: Any) -> pl.DataFrame:
        """The questions that would improve recommendations most, as a sheet to fill in.

        Columns `user, item, label, kind, question, value, why, trial, at_random, rating`.

        Args:
            user: One id, several, or none for every user.
            n: Questions for each user; 10 if there is no `budget` either.
            history: In place of `user`, someone's ratings. Those in a dict are never asked again.
            unknown: The ids that this someone said they do not know.
            budget: Questions in all: a count, or a share of the rated pairs such as `"20%"`.
            per_user: The most of a `budget` that goes to one user: 20, or 0 for no limit.
            only: `"item"`, `"topic"` or `"rerate"`, or a list of those.
            strategy: `value`; for new concepts `popular`, `entropy0` or `random`; for re-ratings
                `surprise`, `extreme`, `mild`, `noisy-users` or `random`.
            include, exclude: Ask only about these ids; never about these.
            gap_days, rerate_share, most_trials, random_share: Limits on re-ratings. Where ratings
                have times they are 1, 0.1, 3 and 0.2, and otherwise there are none.
        """
        require_known(how, questions.ask, QuestionRequest)
        return questions.ask(self, user, n, **how)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file, atomically. It holds the ratings too, so keep it as private as they."""
        write_model_file(path, saving.contents_of(self.collection, self.engines))

    def hosting(self, guests: Ratings) -> Self:
        """For the library's own use: one whose users are these people, who rate its own ids."""
        host = copy(self)
        host._guests = guests
        return host

    def audiences(self, visitor: Ratings | None = None) -> list[Audience]:
        """For the library's own use: the model's users, or a visitor, as each engine sees them."""
        return [engine.audience(visitor) for engine in self.engines]

    def forecast(
        self, person: Ints, item: Ints, audiences: list[Audience] | None = None
    ) -> tuple[Forecast, Ints]:
        """For the library's own use: by row number, unclipped, and with the codes of `basis`."""
        audiences = audiences or self.audiences()
        if len(self.engines) == 1:
            return self.engines[0].forecast(audiences[0], person, item)
        whole, basis = Forecast(*np.empty((2, len(item)))), np.empty(len(item), np.uint8)
        for engine, audience in zip(self.engines, audiences, strict=True):
            own = self.collection.is_topic[item] == (engine.diet.kind == "topic")
            part, basis[own] = engine.forecast(audience, person[own], item[own])
            whole.mean[own], whole.margin[own] = part
        return whole, basis

    def _offer(self, kind: Kind, filters: dict[str, Any]) -> Offer:
        is_plain = all(each is None for each in filters.values())
        if is_plain and isinstance(kind, str) and kind in self._plain_offers:
            return self._plain_offers[kind]
        is_open = self.collection.open_to(kind, **filters)
        offer = Offer(self.collection, self._engine_for(kind == "topic"), is_open)
        return self._plain_offers.setdefault(kind, offer) if is_plain else offer

    def _engine_for(self, is_topic: bool) -> Engine:
        return self.engines[-1 if is_topic else 0]

    def _asked(
        self, users: Ids | pl.Series | None, history: History | None, once_each: bool = False
    ) -> _Asked:
        if history is not None:
            if users is not None:
                raise InputError("Give a user or a history, not both.")
            visitor = visitor_ratings(history, self.ratings)
            return _Asked(visitor.users.ids, np.zeros(1, np.int32), visitor)
        known = (self.ratings if self._guests is None else self._guests).users
        if users is None:
            return _Asked(known.ids, np.arange(len(known), dtype=np.int32), self._guests)
        ids, rows = find(known, users, once_each)
        if self._guests is None:
            note_new_users(ids, self._is_new_user.take(rows))
        return _Asked(ids, rows, self._guests)

    @cached_property
    def _is_new_user(self) -> Mask:
        return reduce(np.logical_and, [engine.training.by_user.is_empty for engine in self.engines])
