"""The demo's collection: every motif once in every palette."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, product
from pathlib import Path
from random import Random

import polars as pl

from rateagain.data.catalog import BROADER, LINK_COLUMNS, Catalog
from rateagain.demo.canvas import Canvas, Motif
from rateagain.demo.palettes import PALETTES, Palette
from rateagain.demo.styles import STYLES, Style
from rateagain.files.catalogs.merge import merge
from rateagain.files.catalogs.parts import Parts

_UPRIGHT, _WIDE = ((1000, 1000), (840, 1050), (780, 1090)), ((1100, 860), (1200, 800))
_FAMILIES = {
    **dict.fromkeys(("Circles", "Arcs", "Waves", "Leaves"), "Curved forms"),
    **dict.fromkeys(("Rectangles", "Stripes", "Triangles"), "Straight-edged forms"),
    **dict.fromkeys(("Centred", "Grid", "Horizontal", "Upright"), "Calm and ordered"),
    **dict.fromkeys(("Diagonal", "Scattered"), "In motion"),
}
_SUBFAMILIES = {
    **dict.fromkeys(("Circles", "Arcs"), "Round shapes"),
    **dict.fromkeys(("Waves", "Leaves"), "Natural shapes"),
    **dict.fromkeys(("Rectangles", "Stripes"), "Four-sided shapes"),
    **dict.fromkeys(("Horizontal", "Upright"), "In bands"),
}
"""Between a topic and its family."""


@dataclass(frozen=True)
class Work:
    id: str
    title: str
    style: Style
    motif: Motif
    palette: Palette

    @property
    def picture(self) -> str:
        return f"{self.id}.svg"

    @property
    def topics(self) -> list[tuple[str, str, str]]:
        """The property, the topic and its family."""
        return [
            ("style", self.style.name, self.style.family),
            ("palette", self.palette.name, self.palette.family),
            ("form", self.motif.form, _FAMILIES[self.motif.form]),
            ("composition", self.motif.composition, _FAMILIES[self.motif.composition]),
        ]

    def svg(self) -> str:
        random = Random(self.id)
        size = random.choice(_UPRIGHT if self.motif.composition == "Centred" else _UPRIGHT + _WIDE)
        canvas = Canvas(*size, random.choice(self.palette.schemes), random)
        self.motif.draw(canvas)
        return canvas.svg()


def works() -> list[Work]:
    random = Random(0)
    return [
        Work(title.lower().replace(" ", "-"), title, style, motif, palette)
        for style, palette in product(STYLES, PALETTES)
        for motif in style.motifs
        for title in [" ".join(random.choice(w.split()) for w in (palette.moods, motif.nouns))]
    ]


def draw_pictures(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for work in works():
        (folder / work.picture).write_text(work.svg(), encoding="utf-8")


def demo_catalog() -> Catalog:
    """Its pictures are those of `draw_pictures`."""
    parts = Parts()
    parts.join(pl.DataFrame(list(_links()), schema=LINK_COLUMNS, orient="row"))
    described: list[tuple[str | None, ...]] = [
        (work.id, work.title, work.picture, f"{work.motif.sentence} In {work.palette.phrase}.")
        for work in works()
    ]
    described += [(f"style:{each.name}", None, None, each.description) for each in STYLES]
    described += [(f"palette:{p.name}", None, None, f"{p.phrase.capitalize()}.") for p in PALETTES]
    parts.describe(pl.DataFrame(described, ["id", "label", "picture", "description"], orient="row"))
    return merge(parts)


def _links() -> Iterator[tuple[str, str, str]]:
    for work in works():
        for name, topic, family in work.topics:
            yield work.id, name, f"{name}:{topic}"
            lineage = filter(None, (topic, _SUBFAMILIES.get(topic), family))
            for narrower, broader in pairwise(lineage):
                yield f"{name}:{narrower}", BROADER, f"{name}:{broader}"
