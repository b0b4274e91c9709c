"""Small tiles, each of its own shade."""

import math

from rateagain.demo.canvas import Canvas, Motif, corners, steps, turn
from rateagain.demo.palettes import mix


def _glaze(c: Canvas, tone: float) -> str:
    colour = c.scheme.accent if c.chance(0.012) else c.scheme.tone(tone + c.between(-0.09, 0.09))
    return mix(colour, c.scheme.paper, c.between(0, 0.14))


def _tile(c: Canvas, centre: complex, side: float, along: complex, tone: float) -> None:
    outline = corners(centre, (side - 3.8) * (1 + 1j), along)
    c.shape([corner + c.nudge(1.5) for corner in outline], _glaze(c, tone))


def _rosette(c: Canvas) -> None:
    c.fill(c.random.choice([c.scheme.paper, c.scheme.colours[0]]))
    side, petals = c.between(29, 36), c.random.choice([0, 6, 8, 12])
    pace = c.between(7, 12)
    c.disc(c.centre, side * 0.44, c.scheme.colours[4])
    for ring in range(1, int(abs(c.centre) / side) + 2):
        shift = c.between(0, 1)
        for t in steps(int(math.tau * (ring - 0.25)))[1:]:
            away = turn(t + shift) * ring * side
            if abs(away.real) < c.width / 2 and abs(away.imag) < c.height / 2:
                band = ring * (1 + 0.11 * turn(petals * (t + shift)).real)
                tone = 0.72 - ring * side / 1500 + 0.36 * turn(band / pace).real
                _tile(c, c.centre + away, side, turn(t + shift), tone)
    c.mount()


def _tide(c: Canvas) -> None:
    c.fill(c.random.choice([c.scheme.paper, c.scheme.colours[0]]))
    side, swell, shade = c.between(28, 34), c.wave(1.5), c.wave(3)
    for row in range(-2, int(c.height / side) + 3):
        down = row * side / c.height

        def course(x: float, down: float = down) -> complex:
            return complex(x, down * c.height + 42 * swell(x / 1000 + down * 0.2))

        x = c.between(0, side)
        while x < c.width:
            along = course(x + 1) - course(x)
            _tile(
                c, course(x), side * 0.95, along / abs(along), 0.9 - 0.8 * down + 0.35 * shade(down)
            )
            x += side / abs(along)
    c.mount()


def _chequer(c: Canvas) -> None:
    c.fill(c.scheme.ink)
    columns, rows = (round(each / c.between(62, 80)) for each in (c.width, c.height))
    glow, warp, weft = c.centre + c.nudge(130), c.wave(1.5), c.wave(1.5)
    knots = [
        [
            c.at(x + 0.025 * warp(x + y / 4), y + 0.025 * weft(y + x / 4)) + c.nudge(5)
            for x in steps(columns)
        ]
        for y in steps(rows)
    ]
    for row in range(rows):
        for column in range(columns):
            outline = knots[row][column : column + 2] + knots[row + 1][column : column + 2][::-1]
            middle = sum(outline) / 4
            tone = 1.1 - abs(middle - glow) / c.short * 1.6 + c.between(-0.22, 0.22)
            c.shape([middle + (corner - middle) * 0.95 for corner in outline], _glaze(c, tone))
    c.mount()


def _facets(c: Canvas) -> None:
    side, cells = c.cells(c.random.randint(11, 15), -60)
    knots = {(column, row): centre + c.nudge(side * 0.3) for column, row, centre in cells}
    along, pace = turn(c.random.choice([1, 3]) / 8), c.between(650, 1100)
    for column, row in knots:
        around = [(column, row), (column + 1, row), (column + 1, row + 1), (column, row + 1)]
        if around[2] not in knots:
            continue
        first = c.random.randrange(2)
        for start in first, first + 2:
            outline = [knots[around[(start + step) % 4]] for step in range(3)]
            middle = sum(outline) / 3
            tone = 0.45 + 0.45 * turn(((middle - c.centre) / along).real / pace).real
            c.shape([middle + (corner - middle) * 0.9 for corner in outline], _glaze(c, tone))
    c.mount()


MOTIFS = (
    Motif(_rosette, "Circles", "Centred", "Rosette Dome Medallion",
          "Tiles are set in widening circles round one bright stone."),
    Motif(_tide, "Waves", "Horizontal", "Tide Baths Estuary",
          "Courses of small tiles rise and fall like water."),
    Motif(_chequer, "Rectangles", "Grid", "Town Windows Quarter",
          "An uneven chequer brightens towards its middle, like a town at nightfall."),
    Motif(_facets, "Triangles", "Diagonal", "Facets Prism Crystal",
          "Light falls on the slant across splinters of glass."),
)  # fmt: skip
