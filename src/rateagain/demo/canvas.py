"""An SVG picture in the making. A point is a complex number, with y downwards."""

import cmath
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from random import Random
from typing import NamedTuple

from rateagain.demo.palettes import Scheme


def turn(share: float) -> complex:
    """The direction at this share of a full turn, clockwise from the right."""
    return cmath.rect(1, math.tau * share)


def steps(count: int) -> list[float]:
    """`count` equal steps from 0 to 1, with both ends."""
    return [step / count for step in range(count + 1)]


class Canvas:
    """It draws with no filter but a blur, so that a page can show dozens at once."""

    def __init__(self, width: int, height: int, scheme: Scheme, random: Random) -> None:
        self.width, self.height, self.scheme, self.random = width, height, scheme, random
        self.centre = complex(width, height) / 2
        self.short = min(width, height)
        self._parts: list[str] = []
        self._last = ""
        self.fill(scheme.paper)

    def svg(self) -> str:
        size = f'width="{self.width}" height="{self.height}"'
        view = f'viewBox="0 0 {self.width} {self.height}"'
        return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {view}>{"".join(self._parts)}</svg>'

    def between(self, low: float, high: float) -> float:
        return self.random.uniform(low, high)

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def at(self, across: float, down: float) -> complex:
        return complex(across * self.width, down * self.height)

    def nudge(self, most: float) -> complex:
        return complex(self.between(-most, most), self.between(-most, most))

    def colour(self, *unlike: str) -> str:
        """Any of the scheme's but the last one and those given, and seldom the accent."""
        choices = [*self.scheme.colours * 3, self.scheme.ink, self.scheme.accent]
        self._last = self.random.choice([c for c in choices if c not in (self._last, *unlike)])
        return self._last

    def wave(self, cycles: float) -> Callable[[float], float]:
        """A smooth random curve between -1 and 1, with about so many cycles from 0 to 1."""
        terms = [
            (weight, cycles * pace * self.between(0.8, 1.2), self.between(0, 1))
            for weight, pace in ((0.62, 1), (0.28, 1.9), (0.1, 3.7))
        ]
        return lambda t: sum(w * math.sin(math.tau * (f * t + shift)) for w, f, shift in terms)

    def cells(self, across: int, margin: float) -> tuple[float, list[tuple[int, int, complex]]]:
        """Squares inside a margin: their side, and each one's column, row and centre."""
        side = (self.short - 2 * margin) / across
        columns, rows = (int((each - 1.4 * margin) / side) for each in (self.width, self.height))
        first = self.centre - complex(columns - 1, rows - 1) * side / 2
        places = ((column, row) for row in range(rows) for column in range(columns))
        return side, [(column, row, first + complex(column, row) * side) for column, row in places]

    def fill(self, colour: str) -> None:
        self._parts.append(f'<rect width="100%" height="100%" fill="{colour}"/>')

    def mount(self, margin: float = 50) -> None:
        """A border of bare paper, over whatever is there."""
        corners = [self.at(0, 0), self.at(1, 0), self.at(1, 1), self.at(0, 1)]
        self._parts.append(
            f'<path d="M{_text(corners)}Z" fill="none" stroke="{self.scheme.paper}" '
            f'stroke-width="{2 * margin:.0f}"/>'
        )

    def shape(self, points: Iterable[complex], colour: str, opacity: float = 1) -> None:
        self._filled(f"M{_text(points)}Z", colour, opacity)

    def box(self, centre: complex, size: complex, colour: str, along: complex = 1) -> None:
        self.shape(corners(centre, size, along), colour)

    def blob(self, points: Sequence[complex], colour: str, opacity: float = 1) -> None:
        """A shape with its corners rounded away."""
        start = (points[-1] + points[0]) / 2
        self._filled(_curve(start, [*points, points[0]]) + "Z", colour, opacity)

    def disc(self, centre: complex, radius: float, colour: str, opacity: float = 1) -> None:
        place = f'cx="{centre.real:.1f}" cy="{centre.imag:.1f}" r="{radius:.1f}"'
        self._parts.append(f'<circle {place} fill="{colour}"{_faded(opacity)}/>')

    def sector(self, centre: complex, start: complex, share: float, colour: str) -> None:
        """From the radius `start`, clockwise through at most half a turn."""
        arc = f"A{abs(start):.1f} {abs(start):.1f} 0 0 1 {_text([centre + start * turn(share)])}"
        self._filled(f"M{_text([centre, centre + start])}{arc}Z", colour, 1)

    def line(
        self, points: Sequence[complex], colour: str, width: float, fill: str = "none"
    ) -> None:
        """From the first point to the last, bending smoothly by the others."""
        path = f"{_curve(points[0], points[1:])}L{_text(points[-1:])}"
        self._parts.append(
            f'<path d="{path}" fill="{fill}" stroke="{colour}" stroke-width="{width:.1f}"/>'
        )

    @contextmanager
    def blurred(self, radius: float) -> Iterator[None]:
        name = f"blur{len(self._parts)}"
        self._parts.append(
            f'<filter id="{name}" filterUnits="userSpaceOnUse" color-interpolation-filters="sRGB">'
            f'<feGaussianBlur stdDeviation="{radius:.0f}"/></filter><g filter="url(#{name})">'
        )
        yield
        self._parts.append("</g>")

    def _filled(self, path: str, colour: str, opacity: float) -> None:
        self._parts.append(f'<path d="{path}" fill="{colour}"{_faded(opacity)}/>')


class Motif(NamedTuple):
    """One way to fill a canvas, and what can be seen in the result."""

    draw: Callable[[Canvas], None]
    form: str
    composition: str
    nouns: str
    """For titles."""
    sentence: str


def corners(centre: complex, size: complex, along: complex = 1) -> list[complex]:
    half = size / 2
    return [centre + each * along for each in (-half, half.conjugate(), half, -half.conjugate())]


def _curve(start: complex, points: Sequence[complex]) -> str:
    bends = [each for bend, then in pairwise(points) for each in (bend, (bend + then) / 2)]
    return f"M{_text([start])}" + (f"Q{_text(bends)}" if bends else "")


def _text(points: Iterable[complex]) -> str:
    return " ".join(f"{point.real:.1f} {point.imag:.1f}" for point in points)


def _faded(opacity: float) -> str:
    return "" if opacity == 1 else f' fill-opacity="{opacity:.2f}"'
