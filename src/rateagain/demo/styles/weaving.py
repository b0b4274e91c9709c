"""The rhythms of the loom."""

from rateagain.demo.canvas import Canvas, Motif, corners, steps
from rateagain.demo.palettes import mix


def _threads(c: Canvas) -> None:
    """Fine lines over the cloth, and a fringe at both ends."""
    for y in range(56, c.height - 50, 7):
        c.shape(corners(complex(c.width / 2, y), complex(c.width, 1.6)), c.scheme.paper, 0.16)
    c.mount(60)
    warp = mix(c.scheme.colours[1], c.scheme.paper, 0.45)
    for x in range(64, c.width - 60, 9):
        for y, way in (60, -1j), (c.height - 60, 1j):
            c.line([complex(x, y), complex(x, y) + way * 28 + c.nudge(3.5)], warp, 2.4)


def _triangles(c: Canvas) -> None:
    side, cells = c.cells(c.random.randint(12, 16), 0)
    ground, shade = c.random.choice([c.scheme.colours[4], c.scheme.ink]), c.wave(1.4)
    c.fill(ground)
    for _, row, centre in cells:
        outline = corners(centre, side * (1 + 1j))
        del outline[c.random.choice([0, 1] if row % 2 else [0, 1, 2, 3])]
        tone = 0.3 + 0.4 * shade(centre.imag / c.height) + 0.35 * (ground == c.scheme.ink)
        c.shape(outline, c.scheme.accent if c.chance(0.04) else c.scheme.tone(tone))
    _threads(c)


def _hanging(c: Canvas) -> None:
    columns, rows = c.random.randint(6, 9), c.random.randint(4, 6)
    width, height = (c.width - 120) / columns, (c.height - 120) / rows
    for column in range(columns):
        pair, x = (c.colour(), c.colour()), 60 + (column + 0.5) * width
        for row in range(rows + 1):
            y = 60 + (row + 0.5 * (column % 2)) * height
            ground = pair[row % 2]
            c.box(complex(x, y), complex(width + 0.6, height + 0.6), ground)
            if c.chance(0.55):
                bar = c.random.choice([c.scheme.paper, c.scheme.ink, pair[1 - row % 2]])
                count = c.random.choice([3, 5, 7])
                for t in steps(count)[1:]:
                    place = complex(x, y + (t - 0.5 - 0.5 / count) * height)
                    c.box(place, complex(width, height / count * 0.42), bar)
    _threads(c)


def _kilim(c: Canvas) -> None:
    step, stretch = c.random.choice([18, 22, 26]), c.random.choice([1, 1.5])
    reach = int((c.width + c.height / stretch) / 2 / step)
    while reach > 0:
        quarter = [
            complex(across + 0.5, (reach - across - drop + 0.5) * stretch) * step
            for across in range(reach + 1)
            for drop in (0, 1)
        ][:-1]
        half = quarter + [point.conjugate() for point in reversed(quarter)]
        colour = c.scheme.paper if c.chance(0.15) else c.colour()
        c.shape([c.centre + side * point for side in (1, -1) for point in half], colour)
        reach -= c.random.choice([1, 2, 2, 3, 4])
    _threads(c)


def _blanket(c: Canvas) -> None:
    y = 0.0
    while y < c.height / 2:
        height, ground = c.random.choice([44, 64, 96]), c.colour()
        is_pale = ground in (*c.scheme.colours[3:], c.scheme.accent)
        figure = c.random.choice(c.scheme.colours[:2] if is_pale else c.scheme.colours[3:])
        seam = c.random.choice([c.scheme.paper, c.scheme.ink])
        has_teeth = y > 0 and c.chance(0.65)
        for side in 1j, -1j:
            middle = c.centre + side * (y + height / 2 if y else 0)
            c.box(middle, complex(c.width, height + 30), seam)
            c.box(middle, complex(c.width, height + 14), ground)
            for tooth in range(-14, 15):
                at, half = middle + tooth * height, height / 2
                diamond = [at - half, at + side * half, at + half, at - side * half]
                wedge = [at - half - side * half, at + side * half, at + half - side * half]
                c.shape(wedge if has_teeth else diamond, figure)
        y += (height if y else height / 2) + 29
    _threads(c)


MOTIFS = (
    Motif(_triangles, "Triangles", "Grid", "Cipher Sampler Tapestry",
          "Small triangles turn in their rows, in a pattern that never quite repeats."),
    Motif(_hanging, "Stripes", "Upright", "Hanging Loom Fugue",
          "Upright bands trade their colours, crossed by short runs of stripes."),
    Motif(_kilim, "Stripes", "Centred", "Kilim Hearth Talisman",
          "Stepped stripes spread in diamonds from the middle to the fringe."),
    Motif(_blanket, "Triangles", "Horizontal", "Blanket Caravan Borders",
          "Bands of teeth and lozenges mirror each other above and below."),
)  # fmt: skip
