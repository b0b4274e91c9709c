"""What the routes that ask the model take and give."""

from typing import Annotated, Any, ClassVar, Literal, Self, TypeAlias

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from rateagain.errors import FieldError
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
from rateagain.web.api.ratings import ForPair, ForUser
from rateagain.web.api.results import Estimate, ItemId, Label, Rank, Result, Stars, UserId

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
