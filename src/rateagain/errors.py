"""The errors that are not our bugs."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Input that is wrong or ambiguous. The message gives the place, the cause and the cure."""


class FieldError(InputError):
    """Wrong input with a place in a request, such as `(3, "rating")`."""

    def __init__(self, message: str, *place: str | int) -> None:
        super().__init__(message)
        self.place = place


class ConflictError(FieldError):
    """Input that contradicts what is stored."""


class UnavailableError(RuntimeError):
    """The database, the model or a download cannot be had just now. Nothing was acknowledged."""


def not_one_of(what: str, given: object, choices: Iterable[str]) -> InputError:
    """The error for a name outside a fixed set, with the nearest right one."""
    names = list(choices)
    nearest = get_close_matches(str(given).lower(), names, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    listing = f"Choose from: {', '.join(names)}." if names else "There are none to choose from."
    return InputError(f"Unknown {what} {given!r}.{hint} {listing}")
