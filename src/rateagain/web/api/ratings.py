"""The routes that store, list and erase people's answers."""

from typing import Annotated, Any, Literal, Self

from fastapi import APIRouter, Body, Query
from fastapi.concurrency import run_in_threadpool
from pydantic import model_validator

from rateagain.errors import FieldError
from rateagain.service.service import Service
from rateagain.store.answers import Answer
from rateagain.web.api.fields import Fields, Flag, Id, Number, OneOrRows, Time, User
from rateagain.web.api.problems import documented, without_index
from rateagain.web.api.results import ItemId, Rank, Result, Results, Seconds, Stars, UserId

_FEW = 100
"""More would hold up the event loop."""
_EXAMPLE = [
    {"user": "ana", "item": "SK-C-5", "rating": 4},
    {"user": "ana", "item": "SK-A-2344", "unknown": True},
]


class ForUser(Fields):
    user: User


class ForPair(ForUser):
    item: Id


class ForAnyone(Fields):
    user: Id
    """A visitor of the portal too."""


class NewRating(ForPair):
    rating: Number | None = None
    unknown: Flag = False
    """In place of a rating: the user does not know this."""
    rerating: Flag = False
    """It was given without seeing the earlier rating, so both count. Else it is a correction."""
    time: Time | None = None
    """ISO 8601, or seconds since 1970. Now, if left out."""
    id: Id | None = None
    """Makes a retry safe: the user's answers with one id count once."""
    at_random: Flag | None = None
    """As the question said. Noise is measured from the re-ratings that were drawn at random."""

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if self.unknown == (self.rating is not None):
            raise FieldError('Give either a rating or "unknown": true.', "rating")
        return self

    def answer(self) -> Answer:
        return Answer(
            self.user,
            self.item,
            self.rating,
            rerating=self.rerating,
            time=self.time,
            id=self.id,
            at_random=self.at_random,
        )


class Receipt(Result):
    user: UserId
    item: ItemId
    event: Literal["rating", "rerating", "correction", "unknown", "removal"] | None
    """How it was stored. Null if there was nothing to remove."""
    trial: Rank
    retry: bool = False
    """An answer with this `id` was already stored, so nothing was added."""
    stands: bool = True
    """False if it is only logged, because a newer answer has taken its place."""


_RECEIPT = tuple(Receipt.model_fields)


class Rating(Result):
    user: UserId
    item: ItemId
    rating: Stars | None
    unknown: bool = False
    trial: Rank
    time: Seconds | None


class Erased(Result):
    erased: int
    """The number of answers."""


def add_routes(api: APIRouter, service: Service) -> None:
    async def recorded(answers: list[Answer]) -> dict[str, Any]:
        outcomes = await service.recorded(answers) if answers else []
        receipts = [
            dict(zip(_RECEIPT, (each.user, each.item, *outcome), strict=True))
            for each, outcome in zip(answers, outcomes, strict=True)
        ]
        return {"results": receipts}

    @api.post("/ratings", response_model=Results[Receipt], responses=documented(409, 413))
    async def rate(body: Annotated[OneOrRows[NewRating], Body(examples=[_EXAMPLE])]) -> Any:
        """Store one answer, or a list of them: all or none. They are on disk when this returns."""
        ratings = body if isinstance(body, list) else [body]
        made = map(NewRating.answer, ratings)
        answers = list(made) if len(ratings) <= _FEW else await run_in_threadpool(list, made)
        with without_index(isinstance(body, NewRating)):
            return await recorded(answers)

    @api.get("/ratings", response_model=Results[Rating])
    def list_ratings(query: Annotated[ForUser, Query()]) -> Any:
        """The user's standing answers, oldest first: none that was corrected or removed."""
        rows = service.ratings(query.user)
        return {"results": [row._asdict() | {"unknown": row.rating is None} for row in rows]}

    @api.delete("/ratings", response_model=Results[Receipt])
    async def remove_rating(query: Annotated[ForPair, Query()]) -> Any:
        """Take back all of the user's answers about one item or topic."""
        return await recorded([Answer(query.user, query.item, removal=True)])

    @api.delete("/users", response_model=Erased)
    def erase_user(query: Annotated[ForAnyone, Query()]) -> Any:
        """Erase the user from the database and from the saved model. This cannot be undone."""
        return {"erased": service.erase_user(query.user)}
