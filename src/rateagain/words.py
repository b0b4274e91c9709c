"""Wording that every layer's messages share."""

from collections.abc import Callable, Sequence


def first_of(names: Sequence[str], most: int, shown: Callable[[str], str] = str) -> str:
    return ", ".join(map(shown, names[:most])) + ", ..." * (len(names) > most)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
