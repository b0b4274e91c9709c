"""How a scale looks as a control, and how its ratings read."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

from rateagain.data.scale import Scale
from rateagain.errors import InputError

_MOST_STARS = 7
_MOST_BUTTONS = 11
_WORDS = {2: ("Not for me", "I like it"), 3: ("Not for me", "Neutral", "I like it")}


class Level(NamedTuple):
    value: float
    text: str
    """What its button shows. For stars, how many they are."""
    key: str | None


@dataclass(frozen=True)
class Control:
    scale: Scale
    look: Literal["stars", "halves", "words", "numbers", "slider"]
    levels: tuple[Level, ...] = ()

    @property
    def keys(self) -> list[str]:
        return [level.key for level in self.levels if level.key]

    def level_of(self, rating: float | None) -> Level | None:
        value = None if rating is None else round(rating, 6)
        return next((each for each in self.levels if each.value == value), None)

    def say(self, rating: float) -> str:
        level = self.level_of(rating)
        if level and self.look == "words":
            return f"“{level.text}”"
        if level and self.look in ("stars", "halves"):
            return f"{level.text} star{'' if level.text == '1' else 's'}"
        return f"{round(rating, 2):g} out of {self.scale.high:g}"

    def estimate(self, rating: float) -> str:
        """A prediction, in the units of the buttons."""
        if self.look == "stars":
            rating = 1 + (len(self.levels) - 1) * (rating - self.scale.low) / self.scale.span
        return f"{round(rating, 0 if self.scale.span > 20 else 1):g}"


@cache
def control_for(scale: Scale) -> Control:
    # A scale declared as 1:5 has no step, but nobody means a slider by it.
    is_whole = scale.low % 1 == scale.high % 1 == 0 and 2 <= scale.span < _MOST_BUTTONS
    step = scale.step or (1 if is_whole else None)
    if step is None or (count := round(scale.span / step) + 1) > _MOST_BUTTONS:
        return Control(scale, "slider")
    values = [round(scale.low + place * step, 6) for place in range(count)]
    places = [str(place + 1) for place in range(count)]
    numbers = [f"{value:g}" for value in values]
    digits = [each if each.isdecimal() and len(each) == 1 else None for each in numbers]
    if step == 0.5 and scale.low in (0.5, 1) and scale.high in (4, 5):
        return Control(scale, "halves", tuple(map(Level, values, numbers, digits)))
    if count == 5 or (numbers == places and 3 <= count <= _MOST_STARS):
        return Control(scale, "stars", tuple(map(Level, values, places, places)))
    if count in _WORDS:
        return Control(scale, "words", tuple(map(Level, values, _WORDS[count], places)))
    if numbers == places and count == 10:
        digits[-1] = "0"
    return Control(scale, "numbers", tuple(map(Level, values, numbers, digits)))


def rating_in(form: Mapping[str, str]) -> float:
    """The number that a rating control posted. The store checks it against the scale."""
    given = form.get("slider" if form.get("answer") == "slider" else "answer", "")
    try:
        rating = float(given)
    except ValueError:
        rating = math.nan
    if not math.isfinite(rating):
        raise InputError("That is not a rating. Choose one on the page.")
    return rating
