"""The command that shows how a catalogue is read, and saves it as one table."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rateagain.cli.output import Output, print_table
from rateagain.cli.stored import IGNORED_OPTIONS, OptionalDatabase, chosen_database
from rateagain.cli.terminal import print_result, printable
from rateagain.errors import InputError
from rateagain.progress import log

if TYPE_CHECKING:
    from rateagain.data.catalog import Catalog


def _option(flags: str, metavar: str, description: str) -> Any:
    return typer.Option(
        *flags.split(), metavar=metavar, help=description, rich_help_panel="Reading the catalogue"
    )


def _column(role: str) -> Any:
    description = "A name, a position from 1, or an RDF property."
    return _option(f"--{role}-column --{role}", "COLUMN", description)


@dataclass(frozen=True)
class Choosing:
    id: Annotated[str | None, _column("id")] = None
    label: Annotated[str | None, _column("label")] = None
    picture: Annotated[str | None, _column("picture")] = None
    link: Annotated[str | None, _column("link")] = None
    description: Annotated[str | None, _column("description")] = None
    properties: Annotated[
        list[str] | None, _option("--property", "COLUMN", "Only these make topics. Repeatable.")
    ] = None
    ignore: Annotated[
        list[str] | None, _option("--ignore", "COLUMN", "Leave this out. Repeatable.")
    ] = None
    language: Annotated[
        str | None, _option("--language", "TAG", "Preferred for labels, such as nl. Default: en.")
    ] = None
    split: Annotated[
        str | None, _option("--split", "TEXT", "Between the values in a cell; '' for none.")
    ] = None
    header: Annotated[
        str | None, _option("--header", "A,B,...", "Names for a table without a header.")
    ] = None
    separator: Annotated[str | None, _option("--separator", "TEXT", "Between cells.")] = None
    encoding: Annotated[str | None, _option("--encoding", "NAME", "Such as cp1250.")] = None
    sheet: Annotated[str | None, _option("--sheet", "SHEET", "Its name or position.")] = None


def catalog(
    output: Output,
    choosing: Choosing,
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="FILE...", help="Tables, RDF, JSON records, or folders."),
    ] = None,
    db: OptionalDatabase = None,
) -> None:
    """Show how a catalogue is read. With -o, save it as one table for --catalog."""
    from rateagain.files.catalogs.read import read_catalog
    from rateagain.files.catalogs.report import report
    from rateagain.files.catalogs.tables import as_table

    db = chosen_database(db, files)
    output.check(*files or (), db)
    options = asdict(choosing)
    options["header"] = choosing.header.split(",") if choosing.header else None
    found = read_catalog(files or [], **options) if db is None else _stored(db, choosing)
    if output.output is not None or output.format == "csv":
        output.write([as_table(found)])
        log.info("Wrote %s.", found.summary)
    elif output.format == "json":
        _print(json.dumps(report(found), indent=2).split("\n"))
    else:
        _show(found)


def _stored(db: str, choosing: Choosing) -> "Catalog":
    from rateagain.store.catalogs import stored_catalog
    from rateagain.store.database import Store

    if choosing != Choosing():
        raise InputError(IGNORED_OPTIONS)
    with Store.open(db) as store:
        if (found := stored_catalog(store).catalog) is None:
            raise InputError(
                f"{store} has no catalogue. Add one with `rateagain import --catalog`."
            )
    return found


def _print(lines: list[str]) -> None:
    print_result("".join(f"{printable(line)}\n" for line in lines))


def _show(found: "Catalog") -> None:
    from rateagain.files.catalogs.report import choice_lines, coverage_lines, property_table

    _print([found.summary, *coverage_lines(found), ""])
    if len(properties := property_table(found)):
        print_table([properties.with_columns(properties["examples"].list.join("; "))])
    _print(choice_lines(found))


COMMANDS: tuple[Callable[..., None], ...] = (catalog,)
