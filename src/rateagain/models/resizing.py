"""Adding items to a fitted model, and taking users out, by the forms that its arrays declare."""

from collections.abc import Callable
from dataclasses import is_dataclass, replace
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from rateagain.data.arrays import Mask
from rateagain.kernels.memory import aligned
from rateagain.models.declared import declared_fields, parsed

Part = TypeVar("Part")


def with_more_items(part: Part, known: int, added: int) -> Part:
    """The added items follow the `known` ones, and start as copies of the newcomers' row."""

    def grown(array: NDArray[Any], rows: str, bound: str) -> NDArray[Any]:
        if bound == "items":
            array = np.where(array == known, array + added, array)
        if rows == "items":
            array = np.insert(array, np.full(added, known), array[known], axis=0)
        return array

    return _changed(part, grown)


def with_users(part: Part, is_kept: Mask) -> Part:
    return _changed(part, lambda array, rows, _: array[is_kept] if rows == "users" else array)


def _changed(part: Part, change: Callable[[NDArray[Any], str, str], NDArray[Any]]) -> Part:
    """`change(array, what its rows are, what its values are)` on every array, at any depth."""
    values: dict[str, Any] = {}
    whole: Any = part
    for name, _, form in declared_fields(whole.__class__):
        value = getattr(part, name)
        if form:
            _, shape, bound = parsed(form)
            if (array := change(value, shape[0][0], bound)) is not value:
                values[name] = aligned(array) if array.dtype == np.float32 else array
        elif is_dataclass(value):
            values[name] = _changed(value, change)
    return cast(Part, replace(whole, **values))
