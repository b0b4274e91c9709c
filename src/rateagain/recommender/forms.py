"""Dataclasses of arrays and numbers, to and from the contents of a model file.

Kernels check no bounds, so on loading every array is checked against the form that it declares.
"""

from dataclasses import fields, is_dataclass
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from rateagain.files.model_file import Contents
from rateagain.kernels.lanes import PAD
from rateagain.kernels.memory import aligned
from rateagain.models.declared import declared_fields, parsed

Part = TypeVar("Part")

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
    values: dict[str, Any] = {}
    for field, hint, form in declared_fields(cast(Any, kind)):
        key = f"{name}.{field}"
        if form:
            values[field] = checked(contents.arrays[key], form, sizes)
        elif is_dataclass(hint):
            values[field] = get(hint, key, contents, sizes)  # type: ignore[arg-type]
        else:
            value = contents.facts[key]
            values[field] = hint(value) if hint in (int, float, bool) else value
    return kind(**values)


def checked(array: NDArray[Any], form: str, sizes: dict[str, int]) -> NDArray[Any]:
    """`array`, if it has this form. Sizes that it is the first to use are added to `sizes`."""
    dtype, shape, bound = parsed(form)
    fits = array.dtype == dtype
    for (name, offset), size in zip(shape, array.shape, strict=True):
        size -= offset
        fits &= size == (sizes.setdefault(name, size) if name else 0)
        fits &= name not in _PADDED_SIZES or (size > 0 and size % PAD == 0)
    if fits and bound and array.size:
        fits = array.min() >= 0 and array.max() < sizes[bound]
    if not fits:
        raise ValueError(f"An array of {array.dtype} {array.shape} is not {form}")
    return aligned(array) if dtype == "float32" else np.require(array, requirements=["C", "W"])
