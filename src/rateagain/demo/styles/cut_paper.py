"""Shapes that look cut or torn by hand."""

import math

from rateagain.demo.canvas import Canvas, Motif, corners, steps, turn

_FINGER = (
    (0.05, -0.5),
    (0.45, -0.55),
    (0.85, -1.1),
    (1.08, -0.1),
    (0.85, 1),
    (0.45, 0.5),
    (0.1, 0.6),
)
"""Its outline: how far out, and how far to the side."""


def _frond(c: Canvas, foot: complex, stem: complex, colour: str) -> None:
    """One outline with swelling fingers that curl towards its tip, like seaweed."""
    fingers, bend, outline = c.random.randint(2, 4), c.between(-0.2, 0.2), []
    wide, splay = 0.2 / fingers + 0.015, c.between(0.15, 0.19)
    for side in 1, -1:
        edge = [0.02j * side]
        for finger in range(fingers):
            t = 0.1 + 0.6 * (finger + c.between(-0.1, 0.1)) / fingers
            reach = (0.27 + 0.17 * math.sin(math.pi * (t + 0.25))) * c.between(0.85, 1.15)
            for far, aside in _FINGER:
                out = turn(side * (splay - 0.07 * t - 0.035 * far))
                edge.append(t + 0.03j * side + out * complex(far * reach, -side * aside * wide))
        outline += [*edge, 0.72 + 0.025j * side, 0.9 + 0.11j * side, 1.03 + 0.06j * side][::side]
    c.blob([foot + stem * (point + 1j * bend * point.real**2) for point in outline], colour)


def _leaf(c: Canvas, foot: complex, stem: complex, colours: tuple[str, str]) -> None:
    plump, bend = c.between(0.19, 0.27), c.between(-0.08, 0.08)
    arch = [(t, math.sin(math.pi * t**0.85)) for t in steps(24)]
    for sides, colour in zip([(-1, 0.5), (0, 1)], colours, strict=True):
        one, other = (
            [foot + stem * complex(t, (bend + side * plump) * width) for t, width in arch]
            for side in sides
        )
        c.shape(one + other[::-1], colour)


def _sheet(c: Canvas, centre: complex, size: complex, colour: str) -> None:
    c.shape([corner + c.nudge(9) for corner in corners(centre, size)], colour)


def _garden(c: Canvas) -> None:
    columns, rows = c.random.choice(
        [(3, 2), (2, 1), (3, 1)] if c.width > c.height else [(2, 2), (3, 3)]
    )
    size = complex((c.width - 90) / columns, (c.height - 90) / rows)
    dark, light = [c.scheme.ink, *c.scheme.colours[:3]], [*c.scheme.colours[3:], c.scheme.paper]
    for column in range(columns):
        for row in range(rows):
            centre = complex(45 + (column + 0.5) * size.real, 45 + (row + 0.5) * size.imag)
            is_dark = (column + row) % 2
            ground = c.colour(*(light if is_dark else dark))
            _sheet(c, centre, size - 10 - 10j, ground)
            stem = turn(0.75 + c.between(-0.04, 0.04)) * min(size.imag * 0.86, size.real * 1.15)
            _frond(c, centre - stem / 2, stem, c.random.choice(light if is_dark else dark))


def _bough(c: Canvas) -> None:
    pale = c.scheme.colours[3:]
    _sheet(c, c.centre + c.nudge(40), c.at(0.66, 0.74), pale[1])
    c.disc(c.centre + c.nudge(170) - 80j, c.short * 0.22, pale[0])
    pairs, lean = c.random.randint(4, 6), c.between(-0.14, 0.14)

    def stalk(t: float) -> complex:
        return c.at(0.5 + lean * (t * t * 1.6 - 0.6), 0.94 - 0.66 * t)

    c.line([stalk(t) for t in steps(8)], c.scheme.ink, 7)
    for leaf in range(2 * pairs + 1):
        t = 0.14 + 0.86 * leaf / (2 * pairs)
        splay = (
            0 if leaf == 2 * pairs else (-1) ** leaf * (0.18 - 0.07 * t + c.between(-0.015, 0.015))
        )
        stem = turn(0.75 + lean * t * 0.5 + splay) * c.height * (0.31 - 0.1 * t)
        _leaf(c, stalk(t), stem, (c.colour(*pale), c.colour(*pale)))


def _windfall(c: Canvas) -> None:
    ground = c.random.choice([c.scheme.paper, c.scheme.ink, c.scheme.colours[0]])
    c.fill(ground)
    placed: list[tuple[complex, float]] = []
    for radius in [200] * 5 + [135] * 40 + [75] * 120 + [48] * 200 + [13] * 70:
        room = c.centre - (radius * 0.8 + 40) * (1 + 1j)
        centre = c.centre + complex(room.real * c.between(-1, 1), room.imag * c.between(-1, 1))
        if any(abs(centre - other) < 0.84 * (radius + its) + 6 for other, its in placed):
            continue
        placed.append((centre, radius))
        stem = turn(c.between(0.5, 1)) * radius * 1.85
        if radius > 100:
            _frond(
                c,
                centre - stem / 2,
                stem,
                c.colour(ground, c.scheme.ink, c.scheme.colours[4 * (ground == c.scheme.paper)]),
            )
        elif radius > 20:
            _leaf(c, centre - stem / 2, stem, (c.colour(ground), c.colour(ground)))
        else:
            c.disc(centre, radius * 0.8, c.scheme.accent)


def _strata(c: Canvas) -> None:
    c.fill(c.colour())
    level = c.between(0.08, 0.2)
    while level < 0.92:
        drift, tear, slope = c.wave(1.2), c.wave(4), c.between(-0.07, 0.07)
        edge = [c.at(t, level + slope * (t - 0.5) + 0.018 * drift(t)) for t in steps(70)]
        torn = [point - 1j * (8 + 7 * tear(point.real / 1000)) + c.nudge(2.5) for point in edge]
        foot = [c.at(1, 1), c.at(0, 1)]
        c.shape([point - 3j for point in torn] + foot, c.scheme.ink, 0.14)
        c.shape(torn + foot, c.scheme.paper)
        c.shape([point + c.nudge(1.5) for point in edge] + foot, c.colour())
        level += c.random.choice([0.04, 0.06, 0.09, 0.15])
    c.mount()


MOTIFS = (
    Motif(_garden, "Leaves", "Grid", "Garden Herbarium Lagoon",
          "Fronds are laid out on coloured sheets, dark on light and light on dark."),
    Motif(_bough, "Leaves", "Centred", "Bough Sprig Sapling",
          "A single stem of two-toned leaves stands before a pale sun."),
    Motif(_windfall, "Leaves", "Scattered", "Windfall Meadow Thicket",
          "Fronds, leaves and berries lie where they fell."),
    Motif(_strata, "Stripes", "Horizontal", "Strata Shoreline Escarpment",
          "Torn strips are laid one over another, each showing its white edge."),
)  # fmt: skip
