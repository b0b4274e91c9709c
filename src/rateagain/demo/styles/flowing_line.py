"""Many lines that travel together."""

import math

from rateagain.demo.canvas import Canvas, Motif, steps, turn


def _ground(c: Canvas) -> tuple[str, float, float]:
    """A light or dark ground, and the range of tones that show on it."""
    ground = (c.scheme.ink, 0.35, 1.0) if c.chance(0.45) else (c.scheme.paper, 0.0, 0.65)
    c.fill(ground[0])
    return ground


def _current(c: Canvas) -> None:
    ground = _ground(c)[0]
    along, bend, squeeze = (
        turn(c.random.choice([-1, 1]) * c.between(0.07, 0.16)),
        c.wave(1.5),
        c.wave(1.2),
    )

    def point(t: float, across: float) -> complex:
        aside = across * (1 + 0.2 * squeeze(t)) + 130 * bend(t + across / 3500)
        return c.centre + along * complex((t - 0.5) * 1700, aside)

    across = -1000.0
    while across < 1000:
        width, start = c.random.choice([7, 7, 12, 12, 20, 32, 52]), c.between(-0.2, 0)
        while start < 1:
            length = c.between(0.08, 0.45)
            places = [start + length * t for t in steps(int(6 + length * 50))]
            sides = [point(t, across) for t in places], [point(t, across + width) for t in places]
            if any(abs(each - c.centre) < 800 for each in sides[0]) and c.chance(0.88):
                c.shape(sides[0] + sides[1][::-1], c.colour(ground))
            start += length + 0.006
        across += width + 8
    c.mount()


def _ridges(c: Canvas) -> None:
    ground, low, high = _ground(c)
    count = c.random.randint(36, 54)
    hills = [(c.at(c.between(0.2, 0.8), t * 0.6 + 0.28), c.between(70, 150)) for t in steps(5)]
    grain = c.wave(3)
    c.disc(c.at(c.between(0.25, 0.75), 0.2), c.between(60, 95), c.scheme.tone(0.55))
    for place in steps(count):
        line = [c.at(0.08 + 0.84 * t, 0.26 + 0.65 * place) for t in steps(44)]
        heights = (
            sum(0.85 * size * math.exp(-((abs(point - hill) / size) ** 2)) for hill, size in hills)
            + 9 * grain(point.real / 1000 + place * 0.7)
            for point in line
        )
        crest = [point - 1j * height for point, height in zip(line, heights, strict=True)]
        c.shape([*crest, crest[-1] + 30j, *(point + 30j for point in line[::-44])], ground)
        c.line(crest, c.scheme.tone(high + (low - high) * place), 6)


def _rings(c: Canvas) -> None:
    _, low, high = _ground(c)
    count, shade = c.random.randint(36, 48), c.wave(1.6)
    lobes = [
        (k, c.between(0.03, 0.11) / k, c.between(0, 1), c.between(-0.5, 0.5))
        for k in (2, 3, 4, 5, 7)
    ]
    reach = c.short * c.random.choice([0.41, 0.41, 0.95])
    heart, uneven = c.nudge(c.short * 0.11), c.wave(5)
    for place in steps(count)[1:]:
        radius = reach * (place + 0.012 * uneven(place))
        ring = []
        for t in steps(44):
            bump = sum(size * turn(k * t + at + drift * place).imag for k, size, at, drift in lobes)
            ring.append(c.centre + heart * (1 - place) + turn(t) * radius * (1 + bump))
        colour = c.scheme.tone(low + (high - low) * (0.5 + 0.6 * shade(place)))
        c.line(ring, colour, reach / count * c.random.choice([0.35, 0.5, 0.5, 0.85]))
    c.disc(c.centre + heart, 13, c.scheme.accent)


def _silk(c: Canvas) -> None:
    _, low, high = _ground(c)
    along = turn(c.random.choice([-1, 1]) * c.between(0.09, 0.16))
    for _ in range(2):
        edge, other, belly = c.wave(1.3), c.wave(1.5), c.wave(2)
        for place in steps(46):
            asides = (
                310 * (edge(t) * place + other(t) * (1 - place))
                + 110 * belly(t) * math.sin(math.pi * place)
                + 170 * (place - 0.5)
                for t in steps(26)
            )
            ends = zip(steps(26), asides, strict=True)
            thread = [c.centre + along * complex((t - 0.5) * 2000, aside) for t, aside in ends]
            c.line(thread, c.scheme.tone(low + (high - low) * place), 2.8)


MOTIFS = (
    Motif(_current, "Waves", "Diagonal", "Current River Slipstream",
          "Ribbons of many widths stream across without ever touching."),
    Motif(_ridges, "Waves", "Horizontal", "Ridges Dunes Terrain",
          "Level lines rise over hills that are never drawn."),
    Motif(_rings, "Circles", "Centred", "Rings Heartwood Agate",
          "One wavering ring follows another, as a tree records its years."),
    Motif(_silk, "Waves", "Diagonal", "Silk Smoke Scarf",
          "Fine threads twist and cross like cloth let go in the air."),
)  # fmt: skip
