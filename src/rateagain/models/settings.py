"""Turning what a caller typed into a model's typed settings."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from functools import cache
from inspect import signature
from numbers import Integral, Real
from typing import Any, Literal, get_args, get_origin, get_type_hints

from rateagain.errors import InputError, not_one_of
from rateagain.models.registry import model_named

_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def settings_by_model(models: Iterable[str], given: Mapping[str, object]) -> dict[str, Any]:
    """Each model's settings object, from those of `given` that it has. Values may be text.

    A field's `least` metadata is its minimum.
    """
    kinds = {name: model_named(name).Settings for name in models}
    known = sorted({field.name for kind in kinds.values() for field in fields(kind)})
    values = {key.replace("-", "_"): value for key, value in given.items()}
    for key in values:
        if key not in known:
            raise not_one_of(f"{' or '.join(kinds)} setting", key, known)
    return {name: _built(kind, values) for name, kind in kinds.items()}


def _built(kind: Any, values: Mapping[str, object]) -> Any:
    hints = get_type_hints(kind)
    least = {field.name: field.metadata.get("least") for field in fields(kind)}
    own = least.keys() & values.keys()
    return kind(**{key: _typed(key, values[key], hints[key], least[key]) for key in own})


def _typed(name: str, value: object, kind: Any, least: float | None) -> object:
    text = str(value).strip().lower()
    if kind is bool or get_origin(kind) is Literal:
        choices = _TRUTH if kind is bool else {choice: choice for choice in get_args(kind)}
        if text not in choices:
            raise not_one_of(name, value, choices)
        return choices[text]
    try:
        number = kind(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number) or (least is not None and number < least):
        wanted = "a whole number" if kind is int else "a number"
        bound = "" if least is None else f" of at least {least}"
        raise InputError(f"The setting {name} is {value!r}. Give {wanted}{bound}.")
    return number


def whole_number(name: str, value: object, least: int) -> int:
    """`value`, if it is a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, (int, Integral)) or int(value) < least:
        raise InputError(f"{name} is {value!r}. Give a whole number of at least {least}.")
    return int(value)


def share(name: str, value: object) -> float:
    """`value`, if it is a number from 0 to 1."""
    if not isinstance(value, (float, Real)) or not 0 <= float(value) <= 1:
        raise InputError(f"{name} is {value!r}. Give a number from 0 to 1.")
    return float(value)


def require_known(keywords: Mapping[str, object], *takers: Callable[..., object]) -> None:
    """For keywords that are passed on to `takers`, whose own complaint would name no cure."""
    for name in keywords:
        known = _parameters(*(getattr(taker, "__func__", taker) for taker in takers))
        if name not in known:
            raise not_one_of("option", name, known)


@cache
def _parameters(*takers: Callable[..., object]) -> list[str]:
    names = [name for taker in takers for name in signature(taker).parameters]
    return [name for name in dict.fromkeys(names) if name not in ("self", "source", "how")]
