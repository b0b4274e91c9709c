"""Checks of what a caller passes, whose messages name the cure."""

from collections.abc import Callable, Mapping
from functools import cache
from inspect import signature
from numbers import Integral, Real

from rateagain.errors import InputError, not_one_of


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
