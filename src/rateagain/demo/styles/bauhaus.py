"""Elementary shapes in balance."""

from rateagain.demo.canvas import Canvas, Motif, corners, steps, turn


def _alphabet(c: Canvas) -> None:
    side, cells = c.cells(c.random.randint(3, 5), 60)
    for _, _, centre in cells:
        ground = c.scheme.paper if c.chance(0.3) else c.colour()
        figure = c.scheme.paper if ground != c.scheme.paper and c.chance(0.4) else c.colour(ground)
        half = turn(c.random.randrange(4) / 4) * side / 2
        c.box(centre, (side + 0.6) * (1 + 1j), ground)
        match c.random.randrange(7):
            case 0 | 1 | 2:
                c.sector(centre - half * (1 + 1j), 2 * half, 0.25, figure)
            case 3:
                c.sector(centre - half * 1j, half, 0.5, figure)
                c.sector(centre, half, 0.5, figure)
            case 4:
                c.sector(centre - half * 1j, half, 0.5, figure)
                c.sector(centre + half * 1j, -half, 0.5, c.colour(ground))
            case 5:
                c.sector(centre - half * (1 + 1j), 2 * half, 0.25, figure)
                c.sector(centre - half * (1 + 1j), half, 0.25, ground)
            case _:
                c.disc(centre, side / 2, figure)
                c.disc(centre, side / 5, c.colour(figure))


def _construction(c: Canvas) -> None:
    along, unit = (
        turn(c.random.choice([-1, 1]) * c.between(0.08, 0.16)),
        c.short * c.between(1.05, 1.25),
    )
    c.disc(c.centre + c.nudge(0.14 * unit), c.between(0.22, 0.3) * unit, c.scheme.colours[3])
    for across in c.random.sample(range(-4, 5), 7):
        length = unit * c.between(0.55, 0.95) * (1 - abs(across) / 8)
        place = complex(c.between(-0.12, 0.12), across * 0.065) * unit
        size = complex(length, unit * c.random.choice([0.012, 0.025, 0.05, 0.085]))
        c.box(c.centre + place * along, size, c.colour(*c.scheme.colours[3:]), along)
    start = c.between(-0.3, 0.15)
    for step in range(c.random.randint(3, 5)):
        place = complex(start + step * 0.035, c.between(-0.08, 0.08)) * unit
        size = complex(c.random.choice([3, 3, 12]), unit * c.between(0.4, 0.75))
        c.box(c.centre + place * along, size, c.scheme.ink, along)
    c.disc(c.at(0.5 + 0.5 * along.imag, 0.17), 0.045 * unit, c.scheme.accent)
    c.shape(corners(c.at(0.5 - 0.5 * along.imag, 0.84), 55 + 55j, along), c.scheme.colours[1])


def _orbits(c: Canvas) -> None:
    is_night = c.chance(0.55)
    c.fill(c.scheme.ink if is_night else c.scheme.paper)
    thread = c.scheme.paper if is_night else c.scheme.ink
    centres, heading = [], c.between(0, 1)
    for rank in range(c.random.randint(13, 18)):
        radius = c.short * 0.27 / (1 + rank * 0.42)
        away = turn(heading + rank * 0.382) * c.between(0.7, 1) * min(0.17 + rank * 0.07, 0.42)
        centres.append(centre := c.centre + c.at(away.real, away.imag))
        if rank % 4 == 1:
            c.line([centre + turn(t) * radius * 1.35 for t in steps(40)], thread, 1.5)
        c.disc(centre, radius, c.colour(c.scheme.ink, c.scheme.colours[0 if is_night else 4]), 0.82)
    for _ in range(3):
        start, end = c.random.sample(centres[3:], 2)
        c.line([start, end], thread, 1.8)


def _balance(c: Canvas) -> None:
    c.box(c.at(c.random.choice([0.25, 0.75]), 0.5), c.at(0.5, 1), ground := c.scheme.colours[4])
    kinds = c.random.sample(["bowl", "dome", "ball", "bowl", "dome"], c.random.randint(3, 5))
    heights = [c.between(0.7, 1.3) for _ in kinds]
    unit = min(0.76 * c.height / sum(heights), 0.42 * c.width / max(heights))
    floor = c.centre + unit * sum(heights) * 0.5j
    c.line([c.at(0.5, 0.06), c.at(0.5, 0.94)], c.scheme.ink, 2.5)
    for kind, height in zip(kinds, heights, strict=True):
        rise = height * unit
        for start in {"bowl": (0, 0.25), "dome": (0.5, 0.75), "ball": (0.25, 0.75)}[kind]:
            if kind == "ball":
                c.sector(floor - rise * 0.5j, turn(start) * rise / 2, 0.5, c.colour(ground))
            else:
                centre = floor - rise * 1j * (kind == "bowl")
                c.sector(centre, turn(start) * rise, 0.25, c.colour(ground))
        floor -= rise * 1j
    c.disc(c.at(c.random.choice([0.14, 0.86]), c.between(0.12, 0.3)), 32, c.scheme.accent)


MOTIFS = (
    Motif(_alphabet, "Arcs", "Grid", "Alphabet Primer Workshop",
          "Quarter and half circles fill a grid like the letters of an unknown script."),
    Motif(_construction, "Stripes", "Diagonal", "Construction Signal Flight",
          "Weightless bars cross a disc on the slant."),
    Motif(_orbits, "Circles", "Scattered", "Orbits Planets Constellation",
          "Translucent circles drift over one another, tied by a few fine threads."),
    Motif(_balance, "Arcs", "Centred", "Balance Acrobat Pendulum",
          "Bowls and domes are poised on a single upright line."),
)  # fmt: skip
