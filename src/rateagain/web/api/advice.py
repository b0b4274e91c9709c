"""The routes that ask the model."""

import asyncio
from typing import Annotated, Any, ClassVar, Literal, Self, TypeAlias

import numpy as np
from fastapi import APIRouter, Body, Query
from fastapi.concurrency import run_in_threadpool
from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from rateagain.data.scale import Scale
from rateagain.errors import FieldError
from rateagain.service.service import Service
from rateagain.web.api.fields import (
    AS_LIST,
    BY_SHAPE,
    OTHERWISE,
    Count,
    Fields,
    Filters,
    Id,
    Ids,
    Kind,
    Number,
    Rows,
    User,
    as_list,
)
from rateagain.web.api.limits import MOST_QUESTIONS, MOST_ROWS
from rateagain.web.api.problems import blaming, documented
from rateagain.web.api.ratings import ForPair, ForUser
from rateagain.web.api.results import Estimate, ItemId, Label, Rank, Result, Results, Stars, UserId

_PLAIN = frozenset({"user", "n", "kind"})
_HISTORY = {"SK-C-5": 5, "SK-A-2344": 2}

History: TypeAlias = Annotated[
    dict[Id, Number | None],
    Field(max_length=MOST_ROWS, description="Ratings by id. Null means that it is unknown."),
]


class Choice(Fields):
    n: Count = 10
    kind: Kind = "item"
    topic: Filters = Field(default_factory=list)
    """Only what falls under these: any of those that share a property, and so for each property."""
    property: Filters = Field(default_factory=list)
    """Only topics of these properties, or items that have one."""
    include: Ids = Field(default_factory=list)
    """Choose only among these."""
    exclude: Ids = Field(default_factory=list)
    diversity: float = Field(0, ge=0, le=1)
    """From 0, the best scores, to 1, the most varied list."""
    why: bool = False
    """Add a sentence of explanation."""


class UsersChoice(Choice, ForUser):
    pass


class Someone(Fields):
    user: User | None = None
    history: History | None = None

    @model_validator(mode="after")
    def _is_one_person(self) -> Self:
        if self.user is not None and self.history is not None:
            raise FieldError("Give a user or a history, not both.", "history")
        return self


class SomeonesChoice(Choice, Someone):
    model_config = ConfigDict(strict=True)  # Unlike a query, JSON has types.


def _named(pair: Any) -> Any:
    if isinstance(pair, list) and len(pair) == 2:
        return {"user": pair[0], "item": pair[1]}
    return pair


_TwoIds: TypeAlias = Annotated[list[Id], Field(min_length=2, max_length=2)]
Pair: TypeAlias = Annotated[
    ForPair, BeforeValidator(_named, json_schema_input_type=ForPair | _TwoIds)
]


class Wanted(Someone):
    """Either `pairs`, or `items` with a `user` or a `history`."""

    synonyms: ClassVar = {"item": "items"}

    items: Ids = Field(default_factory=list)
    pairs: Rows[Pair] = Field(default_factory=list)

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        given, is_someone = self.model_fields_set, (self.user, self.history) != (None, None)
        if not is_someone == ("items" in given) != ("pairs" in given):
            place = "pairs" if "pairs" in given else "user" if "items" in given else "items"
            raise FieldError("Give either pairs, or items with a user or a history.", place)
        return self


Predicting: TypeAlias = Annotated[
    Annotated[Rows[Pair], AS_LIST] | Annotated[Wanted, OTHERWISE], BY_SHAPE
]


class Asking(ForUser):
    n: int = Field(1, ge=1, le=MOST_QUESTIONS)
    only: Annotated[list[Literal["item", "topic", "rerate"]], as_list] = Field(default_factory=list)
    include: Ids = Field(default_factory=list)
    exclude: Ids = Field(default_factory=list)
    strategy: Id = "value"
    """Or `popular`, `entropy0`, `random`, `surprise`, `extreme`, `mild` or `noisy-users`."""


class Explaining(ForPair):
    n: Count = 3


class Comparing(Fields):
    item: Id
    n: Count = 10
    user: User | None = None
    """Predict for this user, and leave out what they have rated."""
    kind: Kind | None = None
    """That of `item`, if left out."""


class Prediction(Estimate):
    user: UserId | None
    item: ItemId


class Recommendation(Prediction):
    rank: Rank
    label: Label | None
    score: float
    """What the list is ordered by."""
    why: str | None = Field(None, examples=["Because you rated “The Jewish Bride” 5."])


class Question(Result):
    user: UserId
    item: ItemId
    label: Label | None
    kind: Kind
    question: Literal["rate", "rerate"]
    """For `rerate`, hide the earlier rating and send the answer with `"rerating": true`."""
    value: float | None
    why: str | None
    trial: Rank
    at_random: bool | None


class Reason(Result):
    rank: Rank
    item: ItemId
    label: Label | None
    kind: Kind
    rating: Stars
    effect: float = Field(examples=[0.2])
    """The share of the score that would go without this rating."""
    topics: list[str] = Field(examples=[["Rembrandt"]])
    sentence: str


class Neighbour(Estimate):
    rank: Rank
    item: ItemId
    label: Label | None
    similarity: float | None


def add_routes(api: APIRouter, service: Service) -> None:
    def chosen(choice: Choice, user: str | None, history: History | None = None) -> Any:
        how = {
            name: getattr(choice, name) for name in choice.model_fields_set - {"user", "history"}
        }
        how |= {name: how.get(name) or None for name in ("topic", "property")}
        with blaming("property", "topic"):
            return {"results": service.recommend(user, history=history, **how)}

    @api.get("/recommendations", response_model=Results[Recommendation])
    async def recommend(query: Annotated[UsersChoice, Query()]) -> Any:
        """What the user has not rated, best first. It reflects every rating stored so far."""
        if query.model_fields_set <= _PLAIN:
            listed = service.recommendations(query.user, query.n, query.kind)
            return {"results": await asyncio.wrap_future(listed)}
        return await run_in_threadpool(chosen, query, query.user)

    @api.post("/recommendations", response_model=Results[Recommendation], responses=documented(413))
    def recommend_from_history(
        body: Annotated[SomeonesChoice, Body(examples=[{"history": _HISTORY, "n": 5}])],
    ) -> Any:
        """The same for a `history`, which is not stored. With none, for a newcomer."""
        if body.user is not None:
            return chosen(body, body.user)
        return chosen(body, None, _within(service.scale, body.history or {}))

    @api.post("/predictions", response_model=Results[Prediction], responses=documented(413))
    def predict(
        body: Annotated[Predicting, Body(examples=[[{"user": "ana", "item": "SK-C-5"}]])],
    ) -> Any:
        """Predicted ratings, in the order asked for."""
        wanted = Wanted.model_construct(pairs=body) if isinstance(body, list) else body
        if wanted.history is not None:
            history = _within(service.scale, wanted.history)
            return {"results": service.predict_for(history, wanted.items) if wanted.items else []}
        pairs = [(pair.user, pair.item) for pair in wanted.pairs]
        if wanted.user is not None:
            pairs = [(wanted.user, item) for item in wanted.items]
        return {"results": service.predict(pairs) if pairs else []}

    @api.get("/questions", response_model=Results[Question])
    def ask(query: Annotated[Asking, Query()]) -> Any:
        """What to ask next: the answers that would improve the user's recommendations most."""
        with blaming("only", "strategy"):
            return {"results": service.questions(**query.model_dump(exclude_unset=True))}

    @api.get("/explanations", response_model=Results[Reason])
    def explain(query: Annotated[Explaining, Query()]) -> Any:
        """The user's own ratings that most raised the item's score."""
        return {"results": service.explain(query.user, query.item, query.n)}

    @api.get("/similar", response_model=Results[Neighbour])
    def find_similar(query: Annotated[Comparing, Query()]) -> Any:
        """For an unknown item, the most popular ones."""
        return {"results": service.similar(query.item, query.n, user=query.user, kind=query.kind)}


def _within(scale: Scale, history: History) -> History:
    ratings = np.array(list(history.values()), np.float64)
    for place in np.flatnonzero((ratings < scale.low) | (ratings > scale.high))[:1]:
        message = f"The rating {ratings[place]:g} is off the scale {scale}."
        raise FieldError(message, "history", list(history)[place])
    return history
