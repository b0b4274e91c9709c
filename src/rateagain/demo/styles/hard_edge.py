"""A few flat colours with crisp borders."""

from rateagain.demo.canvas import Canvas, Motif, turn


def _nested(c: Canvas) -> None:
    count, sink = c.random.randint(4, 6), c.between(0.25, 0.6) * c.random.choice([1j, 1j, -1j, 0])
    dark_outside, size = c.chance(0.6), 2 * c.centre
    for step in range(count):
        place = step / (count - 1)
        inset = c.short * 0.36 * place
        colour = c.scheme.tone(place if dark_outside else 1 - place)
        if step == count - 1 and c.chance(0.4):
            colour = c.scheme.accent
        c.box(c.centre + inset * sink, size - 2 * inset * (1 + 1j), colour)


def _protractors(c: Canvas) -> None:
    is_near_square = c.short < max(c.width, c.height) < 1.45 * c.short
    side, cells = c.cells(3 if is_near_square else 2, 55)
    rings = c.random.randint(5, 8) if len(cells) <= 6 else c.random.randint(3, 4)
    for _, _, centre in cells:
        facing, ground = turn(c.random.randrange(4) / 4), c.colour()
        c.box(centre, side * (1 + 1j), ground)
        for ring in range(rings):
            corner, radius = centre - facing * side * (0.5 + 0.5j), side * (1 - ring / rings)
            c.sector(corner, facing * radius, 0.25, c.scheme.paper)
            c.sector(corner, facing * (radius - 4), 0.25, c.colour(ground))


def _chevrons(c: Canvas) -> None:
    facing = c.random.choice([1j, -1j] if c.height >= c.width else [1, -1])
    length = max(c.width, c.height)
    tip = c.centre + facing * complex(length * 0.46, c.between(-0.2, 0.2) * c.short * c.chance(0.6))
    spread, ground = c.between(0.07, 0.12), c.random.choice([c.scheme.paper, c.scheme.ink])
    c.fill(ground)
    for _ in range(c.random.randint(7, 10)):
        arms = [tip - facing * turn(side * spread) * 3 * length for side in (-1, 1)]
        c.shape([tip, *arms], c.colour(ground))
        tip -= facing * length * c.random.choice([0.04, 0.09, 0.13, 0.17])


def _sails(c: Canvas) -> None:
    count, lean = c.random.randint(3, 5), c.random.choice([-1, 1])
    edges = sorted((step + c.between(-0.25, 0.25)) / count for step in range(1, count))
    for left, right in zip([0, *edges], [*edges, 1], strict=True):
        c.shape([c.at(left, 0), c.at(1, 0), c.at(1, 1), c.at(left, 1)], ground := c.colour())
        near, far = (left, right)[::lean]
        waist = c.between(0.25, 0.75)
        c.shape([c.at(near, 0), c.at(far, waist), c.at(far, 0)], c.colour(ground))
        low = c.scheme.paper if c.chance(0.5) else c.colour(ground)
        c.shape([c.at(near, waist * 0.5), c.at(far, 1), c.at(near, 1)], low)
    c.mount()


MOTIFS = (
    Motif(_nested, "Rectangles", "Centred", "Threshold Chamber Courtyard",
          "Rectangles settle one inside another, like doorways seen down a corridor."),
    Motif(_protractors, "Arcs", "Grid", "Arcade Rotunda Cloister",
          "Banded quarter circles turn this way and that, each in its own square."),
    Motif(_chevrons, "Stripes", "Diagonal", "Arrow Prow Migration",
          "Broad and narrow stripes fold to a single point."),
    Motif(_sails, "Triangles", "Diagonal", "Regatta Sails Pennants",
          "Tall triangles lean together as if in one wind."),
)  # fmt: skip
