"""The commands that rerun a paper's experiments and report on them."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from rateagain.cli.clustering import Cluster, client_of
from rateagain.cli.options import Fitting, fitting_option
from rateagain.cli.output import refuse_overwriting
from rateagain.cli.repeats import Gamma
from rateagain.cli.sources import RatingsFile
from rateagain.cli.stored import Source, Sourcing
from rateagain.cli.terminal import print_result, printable
from rateagain.errors import InputError
from rateagain.progress import log

if TYPE_CHECKING:
    from rateagain.evaluation.report.report import Report

_WIDEST_TEXT = 100

TestShare = Annotated[
    float, typer.Option("--test-share", metavar="SHARE", help="Of the pairs, in each split.")
]
Assignments = Annotated[
    list[str] | None,
    fitting_option("--set", "KEY=VALUE", "For the models that have it. Repeatable."),
]
Seed = Annotated[int, fitting_option("--seed", "N", "For the splits and the models.")]


def splits_option(most: int) -> Any:
    description = f"Default: {most}, and fewer for more data."
    return typer.Option("--splits", metavar="N", min=1, help=description)


def study_keywords(
    source: Source, models: list[str], assignments: list[str] | None, seed: int
) -> dict[str, Any]:
    # Not the whole group of options: a study varies the mix, or the rule for repeats, itself.
    keywords = Fitting(assignments=assignments, seed=seed).keywords(models)
    keywords["name"] = source.title
    return {key: value for key, value in keywords.items() if value is not None}


@dataclass(frozen=True)
class Reporting:
    html: Annotated[
        str | None,
        typer.Option("--html", metavar="FILE", help="Write the full report as one offline page."),
    ] = None
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write every figure to a .json file."),
    ] = None
    format: Annotated[
        Literal["table", "json"],
        typer.Option("--format", case_sensitive=False, help="For standard output."),
    ] = "table"

    def check(self, *inputs: str) -> None:
        """Refuse now what could not be written after the work."""
        from rateagain.files.atomic import check_writable

        if self.output is not None and Path(self.output).suffix.lower() != ".json":
            raise InputError(
                f"Cannot write a study to {self.output}. Give -o a name that ends in .json, "
                "or use --html for a page."
            )
        paths = [path for path in (self.html, self.output) if path is not None]
        if len({check_writable(path) for path in paths}) < len(paths):
            raise InputError("--html and -o name the same file. Give each its own.")
        for path in paths:
            refuse_overwriting(path, *inputs)

    def write(self, report: "Report") -> None:
        # Files first: a closed pipe must not lose minutes of work.
        for path, write in (self.output, report.write_json), (self.html, report.write_html):
            if path is not None:
                write(path)
                log.info("Wrote %s.", path)
        if self.format == "json":
            text = report.to_json()
        else:
            width = min(max(shutil.get_terminal_size((_WIDEST_TEXT, 0)).columns, 40), _WIDEST_TEXT)
            text = "\n".join(map(printable, report.to_text(width).split("\n")))
        print_result(text)


def rerating(
    *,
    ratings: RatingsFile = None,
    reporting: Reporting,
    reading: Sourcing,
    study: Annotated[
        str | None,
        typer.Option("--study", metavar="NAME", help="With --db: this study's rounds as trials."),
    ] = None,
    splits: Annotated[int | None, splits_option(100)] = None,
    test_share: TestShare = 0.1,
    gamma: Gamma = None,
    models: Annotated[
        list[str] | None,
        fitting_option("--model", "NAME", "Repeatable. Default: the paper's, user-knn and svd."),
    ] = None,
    assignments: Assignments = None,
    seed: Seed = 0,
    cluster: Cluster = None,
) -> None:
    """Is asking again worth it? Rerun "Rate it Again" on ratings with repeats."""
    from rateagain.evaluation.rerating.study import models_needed, study_rerating

    source = replace(reading.source(ratings), study=study)
    reporting.check(*source.files)
    keywords = study_keywords(source, models_needed(models or []), assignments, seed)
    keywords |= {"splits": splits, "test_share": test_share, "gamma": gamma}
    with client_of(cluster) as client:
        reporting.write(study_rerating(source.ratings(), models, client=client, **keywords))


COMMANDS = (rerating,)
