"""The demo's styles. Each module draws a few motifs in one manner."""

from typing import NamedTuple

from rateagain.demo.canvas import Motif
from rateagain.demo.styles import (
    bauhaus,
    colour_field,
    cut_paper,
    flowing_line,
    hard_edge,
    mosaic,
    op_art,
    weaving,
)


class Style(NamedTuple):
    name: str
    family: str
    description: str
    motifs: tuple[Motif, ...]


_GEOMETRIC, _LYRICAL, _PATTERN = "Geometric abstraction", "Lyrical abstraction", "Pattern and craft"

STYLES = (
    Style(
        "Hard-edge",
        _GEOMETRIC,
        "A few flat colours, meeting along crisp borders.",
        hard_edge.MOTIFS,
    ),
    Style("Bauhaus", _GEOMETRIC, "Elementary shapes, weighed against each other.", bauhaus.MOTIFS),
    Style(
        "Op art", _GEOMETRIC, "Repetition that makes a still surface seem to move.", op_art.MOTIFS
    ),
    Style(
        "Colour field",
        _LYRICAL,
        "Broad, soft areas in which colour is the subject.",
        colour_field.MOTIFS,
    ),
    Style("Flowing line", _LYRICAL, "Many lines that travel together.", flowing_line.MOTIFS),
    Style(
        "Cut paper", _LYRICAL, "Shapes that look cut or torn from painted sheets.", cut_paper.MOTIFS
    ),
    Style("Mosaic", _PATTERN, "Small tiles, no two quite the same shade.", mosaic.MOTIFS),
    Style("Weaving", _PATTERN, "The rhythms of rugs and wall hangings.", weaving.MOTIFS),
)
