"""The shapes of answers, for the OpenAPI schema. The tests hold the routes to them."""

from typing import Annotated, Generic, Literal, TypeAlias, TypeVar

from pydantic import BaseModel, ConfigDict, Field

Row = TypeVar("Row")
UserId: TypeAlias = Annotated[str, Field(examples=["ana"])]
ItemId: TypeAlias = Annotated[str, Field(examples=["SK-C-5"])]
Label: TypeAlias = Annotated[str, Field(examples=["The Night Watch"])]
Stars: TypeAlias = Annotated[float, Field(examples=[4])]
Rank: TypeAlias = Annotated[int, Field(examples=[1])]
Seconds: TypeAlias = Annotated[float, Field(examples=[1772357400], description="Since 1970.")]


class Result(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Results(Result, Generic[Row]):
    results: list[Row]


class Page(Results[Row], Generic[Row]):
    total: int = Field(examples=[1])
    """On all pages together."""


class Estimate(Result):
    prediction: float = Field(examples=[4.3])
    low: float = Field(examples=[3.4])
    """With `high`, an 80% interval."""
    high: float = Field(examples=[5])
    basis: Literal["personal", "new-user", "new-item", "new-both"]
