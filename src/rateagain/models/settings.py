"""Turning what a caller typed into a model's typed settings."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import fields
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
