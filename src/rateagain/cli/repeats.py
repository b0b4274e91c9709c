"""The commands about rating the same thing again."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

import typer

from rateagain.cli.clustering import Cluster, client_of
from rateagain.cli.output import Output
from rateagain.cli.simulate import simulate
from rateagain.cli.sources import RatingsFile
from rateagain.cli.stored import Sourcing
from rateagain.cli.terminal import print_result
from rateagain.progress import log

Gamma = Annotated[
    float | None,
    typer.Option(
        "--gamma",
        metavar="G",
        help="The largest mild disagreement. Default: a quarter of the scale.",
    ),
]


def noise(
    *,
    ratings: RatingsFile = None,
    output: Output,
    reading: Sourcing,
    by: Annotated[
        Literal["trial", "rating", "user", "item"] | None,
        typer.Option("--by", case_sensitive=False, help="Give this table. CSV defaults to trial."),
    ] = None,
    seed: Annotated[int, typer.Option("--seed", metavar="N", min=0, help="Of the bootstrap.")] = 0,
) -> None:
    """Measure how far people agree with their own earlier ratings."""
    from rateagain.noise.measures import measure

    source = reading.source(ratings)
    output.check(*source.files)
    read = source.ratings()
    found = measure(read, seed)
    for note in found.notes[len(read.notes) :]:
        log.warning("%s", note)
    form = _form_of(output)
    if form == "table" and by is None:
        _write_text(repr(found), None)
        return
    log.info("%s", found.headline)
    if form == "json":
        _write_text(json.dumps(found.to_dict()), output.output)
    else:
        output.write([found.trials if by in (None, "trial") else getattr(found, f"by_{by}")])


def _form_of(output: Output) -> str:
    if output.output is not None:
        return Path(output.output).suffix.lower().removeprefix(".")
    return output.format or ("table" if sys.stdout.isatty() else "csv")


def _write_text(text: str, path: str | None) -> None:
    from rateagain.files.atomic import replacing

    if path is None:
        print_result(f"{text}\n")
    else:
        with replacing(path) as temporary:
            temporary.write_text(f"{text}\n", encoding="utf-8")


def denoise(
    *,
    ratings: RatingsFile = None,
    output: Output,
    reading: Sourcing,
    rule: Annotated[
        str,
        typer.Option("--rule", metavar="RULE", help="mildest (the paper's), mean, latest, first."),
    ] = "mildest",
    gamma: Gamma = None,
    cluster: Cluster = None,
) -> None:
    """Turn repeated ratings into one for each user and item."""
    from rateagain.evaluation import repeats
    from rateagain.noise.denoise import check_rule

    source = reading.source(ratings)
    output.check(*source.files)
    check_rule(rule.lower(), gamma)
    given, options = (source.ratings(), {}) if cluster is None else source.for_cluster()
    with client_of(cluster) as client:
        output.write(repeats.denoised_batches(given, rule.lower(), gamma, client, **options))


COMMANDS: tuple[Callable[..., None], ...] = (noise, denoise, simulate)
