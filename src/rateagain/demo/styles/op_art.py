"""Repetition that seems to move."""

import math

from rateagain.demo.canvas import Canvas, Motif, corners, steps, turn


def _ripple(c: Canvas) -> None:
    count, cycles = c.random.randint(16, 34), c.between(1.2, 3.6)
    drift, swing = c.between(0.8, 2) * c.random.choice([-1, 1]), c.between(0.028, 0.042)
    shade, is_night = c.wave(0.9), c.chance(0.4)
    c.fill(c.scheme.ink if is_night else c.scheme.paper)

    def edge(across: float) -> list[complex]:
        shifts = (swing * turn(cycles * down + drift * across).imag for down in steps(36))
        ends = zip(shifts, steps(36), strict=True)
        return [c.at(across + shift, down * 1.1 - 0.05) for shift, down in ends]

    for stripe in range(-1, count + 1):
        left = stripe / count
        colour = c.scheme.tone((0.7 if is_night else 0.3) + 0.42 * shade(left))
        c.blob(edge(left) + edge(left + 0.58 / count)[::-1], colour)
    c.mount()


def _bulge(c: Canvas) -> None:
    side, cells = c.cells(c.random.randrange(11, 24, 2), -90)
    reach, power = c.short * c.between(0.42, 0.48), c.between(0.75, 1)
    along = c.random.choice([1, turn(1 / 8)])
    draw = c.blob if along == 1 and c.chance(0.4) else c.shape
    c.fill(c.scheme.ink)

    def swollen(point: complex) -> complex:
        away = abs(point - c.centre) / reach
        return point + (point - c.centre) * power * math.pow(max(1 - away, 0), 1.1)

    for column, row, centre in cells:
        light = 1.05 - abs(centre - c.centre) / reach * 0.7
        is_odd = (column + row) % 2
        size = side * (0.84 if along == 1 else 0.68) * (1 + 1j)
        colour = c.scheme.tone(light - 0.25 * is_odd)
        draw([swollen(corner) for corner in corners(centre, size, along)], colour)


def _pulse(c: Canvas) -> None:
    side, cells = c.cells(c.random.randint(15, 21), 60)
    is_night, source, pace = c.chance(0.5), c.centre + c.nudge(350), c.between(330, 560)
    c.fill(c.scheme.ink if is_night else c.scheme.paper)
    for _, _, centre in cells:
        swell = 0.5 + 0.5 * math.cos(math.tau * abs(centre - source) / pace)
        tone = (0.35 if is_night else 0) + 0.3 * swell + 0.4 * (centre.imag / c.height)
        c.disc(centre, side * (0.17 + 0.32 * swell), c.scheme.tone(tone))


def _vortex(c: Canvas) -> None:
    count, twist = c.random.randint(22, 30), c.between(0.9, 1.8) * c.random.choice([-1, 1])
    radius, heading, is_night = c.short * 0.44, c.between(0, 1), c.chance(0.5)
    if c.chance(0.5):
        radius, count = abs(c.centre) * 1.05, count + 14
    ground = c.scheme.ink if is_night else c.scheme.paper
    c.fill(ground)
    centre, gap = c.centre, radius / (count + 1)
    for ring in range(count):
        place = ring / count
        tone = 1 - 0.7 * place if is_night else 0.75 * place
        c.disc(centre, radius - ring * gap, ground if ring % 2 else c.scheme.tone(tone))
        centre += turn(heading + twist * place) * gap * 0.85


MOTIFS = (
    Motif(_ripple, "Waves", "Upright", "Ripple Cascade Shimmer",
          "Falling waves slip out of step, and the surface seems to fold."),
    Motif(_bulge, "Rectangles", "Centred", "Lens Globe Swell",
          "A flat lattice of squares swells towards the eye."),
    Motif(_pulse, "Circles", "Grid", "Pulse Echo Sonar",
          "Dots grow and shrink in their rows as a ripple passes through them."),
    Motif(_vortex, "Circles", "Centred", "Vortex Whirlpool Shell",
          "Each ring leans a little further than the last, and a tunnel opens."),
)  # fmt: skip
