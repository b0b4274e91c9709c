"""What a request's fields may hold."""

from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar, Literal, TypeAlias, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    model_validator,
)

from rateagain.data.vocabulary import id_text
from rateagain.errors import FieldError, not_one_of
from rateagain.store.answers import MOST_ID_LENGTH, VISITOR_PREFIX, id_problem
from rateagain.web.api.limits import MOST_FILTERS, MOST_RESULTS, MOST_ROWS, MOST_TEXT_LENGTH

_LARGEST_EXACT_FLOAT = 2**53
_LATEST_TIME = datetime(2200, 1, 1, tzinfo=UTC).timestamp()
LONGEST_QUOTED_NAME = 60

Each = TypeVar("Each")


class Fields(BaseModel):
    """A JSON object or a query string, which may hold nothing else."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)
    synonyms: ClassVar[dict[str, str]] = {}

    @model_validator(mode="before")
    @classmethod
    def _with_known_names(cls, given: Any) -> Any:
        names = cls.__pydantic_fields__.keys()
        if not isinstance(given, dict):
            raise ValueError(f"Expected an object with the fields {', '.join(names)}.")
        if given.keys() <= names:
            return given
        known = {name: given[name] for name in names if name in given}
        for name in (name for name in given if name not in names):
            if (usual := cls.synonyms.get(name)) is None:
                name = name[:LONGEST_QUOTED_NAME]
                raise FieldError(str(not_one_of("field", name, names)), name)
            if known.setdefault(usual, given[name]) != given[name]:
                raise FieldError(f"{name} is another name for {usual}. Give only one.", name)
        return known


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("Text cannot hold the character NUL.")
    return text


def checked_id(given: object) -> str:
    is_whole = type(given) is float and given.is_integer() and abs(given) < _LARGEST_EXACT_FLOAT
    if not (type(given) in (str, int) or is_whole):
        raise ValueError("An id is text, or a whole number of at most 64 bits.")
    if problem := id_problem(text := id_text(given)):
        raise ValueError(f"The id {problem}.")
    return text


def _not_a_visitor(user: str) -> str:
    if user.startswith(VISITOR_PREFIX):
        raise ValueError(
            f"Ids that start with {VISITOR_PREFIX!r} belong to the portal's visitors. The API can "
            "only erase them."
        )
    return user


def _seconds(given: object) -> object:
    if isinstance(given, str):
        try:
            moment = datetime.fromisoformat(given)
        except ValueError:
            raise ValueError("Write a time as 2026-03-01T09:30:00Z, or in seconds.") from None
        given = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    if isinstance(given, int | float) and not 0 <= given < _LATEST_TIME:
        raise ValueError("A time lies between 1970 and 2200. Give seconds, not milliseconds.")
    return given


_IdText: TypeAlias = Annotated[str, Field(min_length=1, max_length=MOST_ID_LENGTH)]
Id: TypeAlias = Annotated[str, BeforeValidator(checked_id, json_schema_input_type=_IdText | int)]
User: TypeAlias = Annotated[Id, AfterValidator(_not_a_visitor)]
Text: TypeAlias = Annotated[str, Field(max_length=MOST_TEXT_LENGTH), AfterValidator(_without_nul)]
Number: TypeAlias = Annotated[float, Field(strict=True)]
Flag: TypeAlias = Annotated[bool, Field(strict=True)]
Time: TypeAlias = Annotated[Number, BeforeValidator(_seconds, json_schema_input_type=float | str)]
Kind: TypeAlias = Literal["item", "topic"]
Count: TypeAlias = Annotated[int, Field(ge=1, le=MOST_RESULTS)]
Rows: TypeAlias = Annotated[list[Each], Field(max_length=MOST_ROWS, fail_fast=True)]

as_list = BeforeValidator(lambda given: given if isinstance(given, list) else [given])
Ids: TypeAlias = Annotated[Rows[Id], as_list]
Filters: TypeAlias = Annotated[list[Id], Field(max_length=MOST_FILTERS, fail_fast=True), as_list]

# A field that takes a list or something else reports only the errors of the shape that it got.
SHAPES = ("\0list", "\0other")
AS_LIST, OTHERWISE = map(Tag, SHAPES)
BY_SHAPE = Discriminator(lambda given: SHAPES[not isinstance(given, list)])
OneOrRows: TypeAlias = Annotated[
    Annotated[Rows[Each], AS_LIST] | Annotated[Each, OTHERWISE], BY_SHAPE
]
