"""Soft areas of colour, built up from thin washes."""

from itertools import pairwise

from rateagain.demo.canvas import Canvas, Motif, corners, steps, turn
from rateagain.demo.palettes import mix


def _wash(c: Canvas, outline: list[complex], colour: str, stray: float, layers: int = 9) -> None:
    for _ in range(layers):
        tint = mix(
            colour, c.random.choice([c.scheme.paper, c.scheme.colours[1]]), c.between(0, 0.1)
        )
        c.blob([point + c.nudge(stray) for point in outline], tint, 0.26)


def _fields(c: Canvas) -> None:
    ground = c.random.choice(c.scheme.colours[:3])
    c.fill(ground)
    cuts = c.random.choice([[0.6], [0.36], [0.45, 0.6], [0.22, 0.7], [0.5, 0.78]])
    edges = [0.04, *(cut + c.between(-0.04, 0.04) for cut in cuts), 0.96]
    with c.blurred(7):
        for top, bottom in pairwise(edges):
            centre, size = c.at(0.5, (top + bottom) / 2), c.at(0.87, bottom - top - 0.035)
            box, colour = (
                corners(centre, size),
                c.colour(ground, *[c.scheme.accent] * (bottom - top > 0.25)),
            )
            outline = [a + (b - a) * t for a, b in pairwise([*box, box[0]]) for t in steps(12)[1:]]
            _wash(c, outline, colour, 17, 8)
            for _ in range(int(size.imag / 9)):
                stroke = complex(c.between(14, 70), size.imag * c.between(0.3, 0.9))
                room = (size - stroke) / 2
                place = complex(room.real * c.between(-1, 1), room.imag * c.between(-1, 1))
                tint = c.random.choice([ground, mix(colour, c.scheme.paper, 0.4)])
                c.blob(corners(centre + place, stroke), tint, 0.05)
    with c.blurred(45):
        for _ in range(7):
            c.disc(c.centre + c.nudge(330), c.between(90, 200), c.scheme.paper, 0.05)


def _halo(c: Canvas) -> None:
    c.fill(c.scheme.colours[0])
    light, radius = turn(c.between(0, 1)), c.short * c.between(0.3, 0.37)
    with c.blurred(70):
        c.disc(c.centre + light * radius * 1.1, radius * 1.3, c.scheme.colours[1], 0.9)
        c.disc(c.centre - light * radius * 0.15, radius * 1.12, c.scheme.colours[2], 0.8)
    depth = c.between(0.14, 0.36)
    with c.blurred(3):
        c.disc(c.centre, radius, c.scheme.colours[4])
    with c.blurred(9):
        for place in steps(26):
            inset = radius * (0.02 + depth * place)
            tone = c.scheme.tone(1 - place)
            c.disc(c.centre + light * inset * 0.88, radius - inset, tone, 0.5)


def _mist(c: Canvas) -> None:
    count = c.random.randint(5, 7)
    c.fill(mix(c.scheme.colours[4], c.scheme.paper, 0.5))
    with c.blurred(3):
        c.disc(c.at(c.between(0.2, 0.8), c.between(0.16, 0.25)), 62, c.scheme.accent, 0.85)
    for layer, place in enumerate(steps(count - 1)):
        ridge, level = c.wave(c.between(0.7, 1.4)), 0.32 + 0.54 * place
        crest = [c.at(1.4 * t - 0.2, level + 0.075 * ridge(t)) for t in steps(22)]
        foot = [c.at(1.4, 1.6), c.at(-0.4, 1.6)]
        _wash(c, crest + foot, c.scheme.tone(0.88 - 0.88 * place), 9, 7)
        if layer < count - 1:
            with c.blurred(36):
                c.blob([point + 150j for point in crest] + foot, c.scheme.paper, 0.4)


def _veils(c: Canvas) -> None:
    count, sway, fan = c.random.randint(7, 11), c.wave(0.6), c.between(-0.35, 0.2)
    for place in c.random.sample(steps(count), count + 1):
        half, own, swell = c.between(0.45, 1) / count, c.wave(0.7), c.wave(0.9)
        sides: tuple[list[complex], list[complex]] = [], []
        for t in steps(12):
            middle = 0.5 + (place - 0.5) * (0.76 + fan * t) + 0.05 * sway(t) + 0.025 * own(t)
            for edge, side in zip(sides, (-1, 1), strict=True):
                edge.append(c.at(middle + side * half * (1 + 0.6 * swell(t)), 1.3 * t - 0.15))
        _wash(c, sides[0] + sides[1][::-1], c.colour(c.scheme.ink), 8, 3)


MOTIFS = (
    Motif(_fields, "Rectangles", "Horizontal", "Field Stillness Interval",
          "Soft-edged blocks of colour hover one above another."),
    Motif(_halo, "Circles", "Centred", "Halo Lantern Eclipse",
          "A disc glows out of the dark, brightest along one rim."),
    Motif(_mist, "Waves", "Horizontal", "Distance Mist Uplands",
          "Thin washes roll back like hills in haze."),
    Motif(_veils, "Stripes", "Upright", "Veils Curtain Pour",
          "Long stains of colour overlap, and deepen where they meet."),
)  # fmt: skip
