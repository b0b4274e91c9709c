"""The command that makes up ratings."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rateagain.cli.output import Output
from rateagain.progress import log

if TYPE_CHECKING:
    import polars as pl

_UNKNOWN_HINT = 'An empty rating is the answer "unknown". To keep those, read with --unknown "".'


def _option(name: str, metavar: str, description: str) -> Any:
    return typer.Option(f"--{name}", metavar=metavar, help=description)


@dataclass(frozen=True)
class Raters:
    preset: Annotated[
        str | None, _option("preset", "NAME", "paper: 118 users, 100 films and three trials.")
    ] = None
    users: Annotated[int | None, _option("users", "N", "Default: 500.")] = None
    items: Annotated[int | None, _option("items", "N", "Default: 200.")] = None
    trials: Annotated[int | None, _option("trials", "N", "Default: 2.")] = None
    density: Annotated[
        float | None, _option("density", "SHARE", "Of the items that a user rates. Default: 0.1.")
    ] = None
    repeated: Annotated[
        float | None, _option("repeated", "SHARE", "Of those, asked in later trials. Default: 1.")
    ] = None
    scale: Annotated[str | None, _option("scale", "LOW:HIGH[:STEP]", "Default: 1:5.")] = None
    noise: Annotated[
        float | None, _option("noise", "SHARE", "Its size, against the scale's. Default: 0.1.")
    ] = None
    slips: Annotated[
        float | None, _option("slips", "SHARE", "Of answers that land anywhere. Default: 0.01.")
    ] = None
    unknown: Annotated[
        float | None, _option("unknown", "SHARE", 'Of answers that are "unknown". Default: 0.')
    ] = None
    seed: Annotated[int, _option("seed", "N", "The same seed gives the same ratings.")] = 0


def simulate(raters: Raters, output: Output) -> None:
    """Make up ratings with repeats, to try things on."""
    from rateagain.data import simulator

    output.check()
    blocks = simulator.simulated_blocks(**asdict(raters))

    def frames() -> "Iterator[pl.DataFrame]":
        answers = rated = 0
        for block in blocks:
            answers, rated = answers + len(block), rated + int(block.rated.sum())
            yield block.to_frame()
        log.warning("%s %s.", simulator.NOTE, block.summary_of(rated))
        if rated < answers:
            log.info(_UNKNOWN_HINT)

    output.write(frames())
