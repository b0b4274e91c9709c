"""Moments and lengths of time, in words."""

from datetime import UTC, datetime

from markupsafe import Markup

from rateagain.store.tallies import DAY, HOUR
from rateagain.words import counted

UNITS = {"day": DAY, "hour": HOUR, "minute": 60}
_SMALLEST = "minute", 60


def moment(seconds: float) -> Markup:
    """In UTC. `times.js` turns it into the reader's own time."""
    when = datetime.fromtimestamp(seconds, UTC)
    text = f"{when.day} {when:%b %Y, %H:%M} UTC"
    return Markup('<time datetime="{}">{}</time>').format(f"{when:%Y-%m-%dT%H:%M:%SZ}", text)


def length(seconds: float) -> str:
    """Rounded, in the largest unit that it holds two of."""
    unit, size = next((each for each in UNITS.items() if seconds >= 2 * each[1]), _SMALLEST)
    return counted(max(round(seconds / size), 1), unit)


def exact_length(seconds: float) -> tuple[float, str]:
    """A number and its unit. One day is given as 24 hours."""
    units = (each for each in UNITS.items() if seconds % each[1] == 0)
    unit, size = next((each for each in units if seconds > each[1] or each[1] < DAY), _SMALLEST)
    return seconds / size, unit


def gap_in_words(seconds: float) -> str:
    number, unit = exact_length(seconds) if seconds >= 60 else (seconds, "second")
    return f"{number:,.10g} {unit}{'s' * (number != 1)}"


FILTERS = {"moment": moment, "length_of_time": length, "gap": gap_in_words}
