"""From a request to a sheet of questions."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from rateagain.asking.baselines import choose_plainly
from rateagain.asking.chosen import Chosen
from rateagain.asking.manners import Manners
from rateagain.asking.rerating import choose
from rateagain.data.arrays import Floats, Ints, Mask
from rateagain.data.ratings import Ratings
from rateagain.errors import InputError
from rateagain.models.model import NORMAL_REACH
from rateagain.models.ranking import Audience
from rateagain.noise.pairs import Pairs
from rateagain.progress import log
from rateagain.recommender.collection import Collection
from rateagain.recommender.inputs import History, Ids, find, note_unknown, visitor_ratings
from rateagain.recommender.question_request import QuestionRequest
from rateagain.recommender.sheets import as_sheet
from rateagain.recommender.valuing import choose_by_value

if TYPE_CHECKING:
    from rateagain.recommender.recommender import Recommender

_MOST_TIMES_THE_MEAN = 20
"""With no limit for a user, none is worth more than this many times an even share."""


def expected_change(recommender: "Recommender", ratings: Ratings) -> Floats:
    """For each row, the expected square of (a re-rating - this rating); NaN for "unknown".

    The rows are ones that the model was fitted on, or some of them.
    """
    person = find(recommender.ratings.users, ratings.users.ids).numbers[ratings.user]
    item = find(recommender.ratings.items, ratings.items.ids).numbers[ratings.item]
    return _change(recommender, person, item, ratings.value)


def _change(
    recommender: "Recommender",
    person: Ints,
    item: Ints,
    value: Floats,
    audiences: list[Audience] | None = None,
) -> Floats:
    if not len(item):
        return np.zeros(0)
    forecast, _ = recommender.forecast(person, item, audiences)
    mean = np.clip(forecast.mean, recommender.scale.low, recommender.scale.high)
    return (mean - value) ** 2 + (forecast.margin / NORMAL_REACH) ** 2


def ask(
    source: "Recommender | Ratings",
    user: Ids | None = None,
    n: int | None = None,
    *,
    history: History | None = None,
    unknown: Ids | None = None,
    include: Ids | None = None,
    exclude: Ids | None = None,
    **how: Any,
) -> pl.DataFrame:
    """`Recommender.ask`. Ratings alone will do for a strategy that needs no model."""
    request = QuestionRequest(n, **how)
    if isinstance(source, Ratings) and request.needs_model:
        raise InputError(f"The strategy {request.strategy!r} needs a model. Fit one, and ask that.")
    collection = Collection(source, None) if isinstance(source, Ratings) else source.collection
    if request.kinds == {"topic"}:
        collection.open_to("topic")
    is_listed = collection.listed(include, exclude)
    if history is None and unknown is None:
        interview = _Interview(source, collection, request, is_listed, *_of_users(collection, user))
    elif user is not None:
        raise InputError("Give a user or a history, not both.")
    else:
        visitor = _of_visitor(collection, {} if history is None else history, unknown)
        has_trials = not isinstance(history, Mapping)
        if not has_trials and request.kinds == {"rerate"}:
            log.warning("A dict has no trials, so nothing in it is asked again. Give a frame.")
        is_listed[visitor.item] &= has_trials
        interview = _Interview(
            source, collection, request, is_listed, visitor, np.zeros(1, np.int32), visitor
        )
    return interview.sheet()


def _of_users(collection: Collection, user: Ids | None) -> tuple[Ratings, Ints]:
    ratings = collection.ratings
    if user is None:
        return ratings, np.arange(len(ratings.users), dtype=np.int32)
    ids, numbers = find(ratings.users, user)
    is_new = numbers == len(ratings.users)
    note_unknown(ids, is_new, "user", "left out. Ask someone new through a history")
    return ratings.take(np.isin(ratings.user, numbers)), np.unique(numbers[~is_new])


def _of_visitor(collection: Collection, history: History, unknown: Ids | None) -> Ratings:
    own = visitor_ratings(history, collection.ratings)
    if unknown is None:
        return own
    items = np.unique(find(collection.ids, unknown).numbers)
    items = items[items < len(collection.ids)]
    nothing = np.full(len(items), np.nan)
    return replace(
        own,
        user=np.zeros(len(own) + len(items), np.int32),
        item=np.concatenate([own.item, items]),
        value=np.concatenate([own.value, nothing]),
        trial=np.concatenate([own.trial, np.full_like(items, own.trial.max(initial=0) + 1)]),
        time=None if own.time is None else np.concatenate([own.time, nothing]),
    )


@dataclass(frozen=True, eq=False)
class _Interview:
    source: Any
    collection: Collection
    request: QuestionRequest
    is_listed: Mask
    ratings: Ratings
    """The answers so far of those who are asked."""
    users: Ints
    visitor: Ratings | None = None

    def sheet(self) -> pl.DataFrame:
        request = self.request
        total = request.total(int(self.ratings.rated[self._answers.latest].sum()), len(self.users))
        each = request.most_each or total
        if request.strategy == "value":
            chosen = self._by_value(each, total).best(total, each, self._manners.rerate_share)
        elif request.kinds == {"rerate"}:
            chosen = self._again(each, total)
        else:
            how = self.users, self._is_open, self._likely_most(each, total), request.seed
            chosen = choose_plainly(request.strategy, self.collection.ratings, self._answers, *how)
            chosen = chosen.best(total, each, rerate_share=1)
        if request.strategy == "random":
            chosen.at_random[:] = True
        else:
            limit = None if request.budget is None else each
            chosen = self._manners.with_random_draws(
                chosen, self.ratings, self._open_rows, limit, request.seed
            )
        self._note_shortfall(chosen, each, total)
        return as_sheet(self.collection, self.ratings, chosen, request.strategy, request.seed)

    @cached_property
    def _answers(self) -> Pairs:
        return Pairs.of(self.ratings, with_unknown=True)

    @cached_property
    def _audiences(self) -> list[Audience]:
        return list(self.source.audiences(self.visitor))

    @cached_property
    def _manners(self) -> Manners:
        return self.request.manners(has_times=self.ratings.time is not None)

    @cached_property
    def _is_open(self) -> Mask:
        """The concepts that may be new questions."""
        kinds = self.request.kinds
        return self.is_listed & np.where(
            self.collection.is_topic, "topic" in kinds, "item" in kinds
        )

    @cached_property
    def _open_rows(self) -> Ints:
        if "rerate" not in self.request.kinds:
            return np.zeros(0, np.int64)
        rows = self._manners.open_rows(self._answers)
        return rows[self.is_listed[self.ratings.item[rows]]]

    def _expected_change(self) -> Floats:
        asked = self.ratings.take(self._open_rows)
        return _change(self.source, asked.user, asked.item, asked.value, self._audiences)

    def _likely_most(self, each: int, total: int) -> int:
        return min(each, _MOST_TIMES_THE_MEAN * (10 + total // max(len(self.users), 1)))

    def _by_value(self, each: int, total: int) -> Chosen:
        change, parts = self._expected_change(), []
        for engine, audience in zip(self.source.engines, self._audiences, strict=True):
            is_open = self._is_open
            if engine.diet.kind is not None:
                is_open = is_open & (self.collection.is_topic == (engine.diet.kind == "topic"))
            asked = audience, self._answers, self.users
            limits = self._manners, self._likely_most(each, total), total
            parts.append(choose_by_value(engine, *asked, is_open, self._open_rows, change, *limits))
        return Chosen.joined(parts)

    def _again(self, each: int, total: int) -> Chosen:
        request, answers = self.request, self._answers
        is_open = np.zeros(len(self.ratings), np.bool_)
        is_open[self._open_rows] = True
        change = np.zeros(len(self.ratings))
        if request.strategy == "surprise":
            change[self._open_rows] = self._expected_change()
        order = choose(
            self.ratings, request.strategy, len(answers), seed=request.seed, expected_change=change
        )
        rows = order[is_open[order]]
        ranked = Chosen.of(
            self.ratings.user[rows], self.ratings.item[rows], rows, np.zeros(len(rows))
        )
        best = ranked.best(total, each, rerate_share=1)
        return best._replace(value=change[best.row])

    def _note_shortfall(self, chosen: Chosen, each: int, total: int) -> None:
        if len(chosen.user) < total and (self.request.budget is not None or not len(chosen.user)):
            why = "there is nothing more to ask"
            if self.request.budget is not None and np.bincount(chosen.user).max(initial=0) >= each:
                why = f"a user gets at most {each}. Lift that with --per-user 0"
            elif self.ratings.time is not None and "rerate" in self.request.kinds:
                why = "nothing more may be asked yet. See --gap-days and --most-trials"
            log.warning(
                "Asking %s of %s questions: %s.", f"{len(chosen.user):,}", f"{total:,}", why
            )
