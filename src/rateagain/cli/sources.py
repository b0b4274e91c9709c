"""SOURCE on the command line: a saved model, or ratings to fit one to on the spot."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rateagain.cli.options import HISTORY_OPTIONS, PAIRS_OPTIONS, Fitting, Reading, fitting_option
from rateagain.cli.stored import Source
from rateagain.errors import InputError

if TYPE_CHECKING:
    from rateagain.recommender.recommender import Recommender

RatingsFile = Annotated[
    list[str] | None,
    typer.Argument(metavar="RATINGS", help="Ratings files, or - for standard input. Or give --db."),
]
SourceFiles = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="SOURCE",
        help="Ratings files, or one saved model. --db or --catalog can do without.",
    ),
]


def saved_model(sources: Sequence[str] | None) -> str | None:
    """The path of the saved model, if that is what SOURCE names."""
    from rateagain.files.model_file import is_model_file

    for path in sources or ():
        if is_model_file(path) or Path(path).suffix == ".model":
            if len(sources or ()) > 1:
                raise InputError(
                    f"{path} is a saved model, which cannot be combined with other files. "
                    "Give it alone, or give the ratings files that it was fitted to."
                )
            return path
    return None


@dataclass(frozen=True)
class OneModel(Fitting):
    models: Annotated[
        list[str] | None,
        fitting_option(
            "--model",
            "NAME",
            "bayes (default), user-knn, item-knn, svd, content, hybrid, user-mean, item-mean.",
        ),
    ] = None

    def __post_init__(self) -> None:
        if len(set(self.models or ())) > 1:
            raise InputError(
                "This command uses one model. Give --model once, or compare several with "
                "`rateagain evaluate`."
            )

    def fit(self, source: Source, has_others: bool = False, client: Any = None) -> "Recommender":
        from rateagain.files.catalog_signs import may_be_catalog
        from rateagain.recommender.fitting import fit
        from rateagain.recommender.updating import withdrawing

        name = self.models[0] if self.models else "bayes"
        keywords = self.keywords([name])
        keywords["catalog"] = source.catalog
        if not source.files:
            raise InputError(
                "Name a ratings file or a saved model, or give --db or --catalog FILE."
            )
        if client is not None:
            paths, reading = source.for_cluster()
            return fit(paths, model=name, client=client, **keywords, **reading)
        try:
            ratings = source.ratings(may_be_empty=bool(source.catalog), has_others=has_others)
        except InputError as error:
            for path in source.paths:
                if str(error).startswith(path) and may_be_catalog(path):
                    hint = f"If {path} is a catalogue of items, give it with --catalog."
                    raise InputError(f"{error} {hint}") from None
            raise
        fitted = fit(ratings, model=name, **keywords)
        return withdrawing(fitted, source.withdrawn) if source.withdrawn else fitted

    def open(
        self,
        source: Source,
        reads_more: bool = False,
        history: str | None = None,
        client: Any = None,
    ) -> "Recommender":
        """Options for reading may serve only pairs (`reads_more`) or a history."""
        from rateagain.recommender.fitting import load

        reading = source.reading
        if reads_more:
            reading = reading.without(PAIRS_OPTIONS)
        if history is not None:
            reading = reading.without(HISTORY_OPTIONS)
        if source.db is not None:
            return self.fit(replace(source, reading=reading), client=client)
        if (path := saved_model(source.paths)) is None:
            return self.fit(source, history is not None, client)
        if self != OneModel() or reading != Reading():
            raise InputError(
                f"{path} is a fitted model, so options for reading and fitting would be ignored. "
                "Remove them, or give the ratings file instead."
            )
        return load(path)
