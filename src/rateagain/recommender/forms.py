"""Dataclasses of arrays and numbers, to and from the contents of a model file.

Kernels check no bounds, so every array declares its form, and is checked against it on loading:
`Annotated[Ints, "int32: items links < items"]` is a matrix with a row for each item, as many
columns as every other array with `links`, and values that are item numbers.
"""

import re
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from rateagain.files.model_file import Contents
from rateagain.kernels.lanes import PAD
from rateagain.kernels.memory import aligned

Part = TypeVar("Part")

_hints: Any = cache(get_type_hints)

_PADDED_SIZES = ("width", "rank", "components")
"""Kernels walk these in whole SIMD registers."""


def put(part: Any, name: str, contents: Contents) -> None:
    for field in fields(part):
        key, value = f"{name}.{field.name}", getattr(part, field.name)
        if is_dataclass(value):
            put(value, key, contents)
        elif isinstance(value, np.ndarray):
            contents.arrays[key] = value
        else:
            contents.facts[key] = value


def get(kind: type[Part], name: str, contents: Contents, sizes: dict[str, int]) -> Part:
    """Raises `KeyError`, `TypeError` or `ValueError` if the contents do not fit."""
    hints = _hints(kind, include_extras=True)
    values: dict[str, Any] = {}
    for field in fields(kind):  # type: ignore[arg-type]
        key, hint = f"{name}.{field.name}", hints[field.name]
        if get_origin(hint) is Annotated:
            values[field.name] = checked(contents.arrays[key], get_args(hint)[1], sizes)
        elif is_dataclass(hint):
            values[field.name] = get(hint, key, contents, sizes)  # type: ignore[arg-type]
        else:
            value = contents.facts[key]
            values[field.name] = hint(value) if hint in (int, float, bool) else value
    return kind(**values)


def checked(array: NDArray[Any], form: str, sizes: dict[str, int]) -> NDArray[Any]:
    """`array`, if it has this form. Sizes that it is the first to use are added to `sizes`."""
    dtype, _, rest = form.partition(":")
    shape, _, bound = rest.partition("<")
    fits = array.dtype == dtype
    for term, size in zip(shape.split(), array.shape, strict=True):
        name, offset = re.findall(r"([a-z_]*)([+-]?\d*)", term)[0]
        size -= int(offset or 0)
        fits &= size == (sizes.setdefault(name, size) if name else 0)
        fits &= name not in _PADDED_SIZES or (size > 0 and size % PAD == 0)
    if fits and bound and array.size:
        fits = array.min() >= 0 and array.max() < sizes[bound.strip()]
    if not fits:
        raise ValueError(f"An array of {array.dtype} {array.shape} is not {form}")
    return aligned(array) if dtype == "float32" else np.require(array, requirements=["C", "W"])
