"""The form that each array of a fitted model declares.

`Annotated[Ints, "int32: items links < items"]` is a matrix with a row for each item, as many
columns as every other array with `links`, and values that are item numbers.
"""

import re
from dataclasses import fields
from functools import cache
from typing import Annotated, Any, NamedTuple, get_args, get_origin, get_type_hints


class Form(NamedTuple):
    dtype: str
    shape: list[tuple[str, int]]
    """Each size is a name, which may be empty, plus a number."""
    bound: str
    """The name of the size that all values lie below, if any."""


@cache
def parsed(form: str) -> Form:
    dtype, _, rest = form.partition(":")
    shape, _, bound = rest.partition("<")
    terms = (re.findall(r"([a-z_]*)([+-]?\d*)", term)[0] for term in shape.split())
    return Form(dtype, [(name, int(offset or 0)) for name, offset in terms], bound.strip())


@cache
def declared_fields(kind: Any) -> list[tuple[str, Any, str]]:
    """Each field of a dataclass: its name, its type, and its form if it is an array."""
    hints = get_type_hints(kind, include_extras=True)
    typed = ((field.name, hints[field.name]) for field in fields(kind))
    return [
        (name, hint, get_args(hint)[1] if get_origin(hint) is Annotated else "")
        for name, hint in typed
    ]
