"""Where results go: a file, a pipe, or a table on the terminal."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from rateagain.cli.terminal import printable, say
from rateagain.errors import InputError
from rateagain.progress import watching

if TYPE_CHECKING:
    import polars as pl

_SCREEN_ROWS = 100


def refuse_overwriting(output: str, *inputs: str | None) -> None:
    target = Path(output).expanduser()
    for path in (Path(name).expanduser() for name in inputs if name is not None):
        if target.exists() and path.exists() and target.samefile(path):
            raise InputError(f"Writing to {output} would destroy the input. Choose another name.")
        if target.exists() and path.is_dir() and _lies_in(target, path):
            raise InputError(
                f"Writing to {output} would destroy a file in the input folder {path}. "
                "Choose a name outside it."
            )


def _lies_in(file: Path, folder: Path) -> bool:
    """The file may be a link out of the folder, or into it."""
    places = (file.parent.resolve() / file.name), file.resolve()
    return any(parent.samefile(folder) for place in places for parent in place.parents)


@dataclass(frozen=True)
class Output:
    output: Annotated[
        str | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Write .csv, .xlsx, .parquet or .json."
        ),
    ] = None
    format: Annotated[
        Literal["table", "csv", "json"] | None,
        typer.Option(
            "--format",
            case_sensitive=False,
            help="For standard output. Default: a table on a terminal, CSV in a pipe.",
        ),
    ] = None

    def check(self, *inputs: str | None) -> None:
        """Refuse now what could not be written after the work."""
        from rateagain.files.output import check_output

        if self.output is not None:
            if self.format and Path(self.output).suffix.lower() != f".{self.format}":
                raise InputError("With -o, the file's name gives the format. Remove --format.")
            check_output(self.output)
            refuse_overwriting(self.output, *inputs)

    def write(self, frames: Iterable["pl.DataFrame"]) -> None:
        import polars as pl

        from rateagain.files.output import stream_frames, write_frames

        # Models compute in float32, so further digits would be rounding noise.
        estimates = pl.selectors.by_name(_ESTIMATES, require_all=False)
        frames = (frame.with_columns(estimates.cast(pl.Float32)) for frame in frames)
        if self.output is not None:
            write_frames(frames, self.output)
        elif not sys.stdout.isatty() and self.format != "table":
            stream_frames(frames, sys.stdout.buffer, self.format or "csv")
        else:
            with watching(None):  # A bar would be drawn over the rows.
                if self.format in ("csv", "json"):
                    stream_frames(frames, sys.stdout.buffer, self.format)
                else:
                    print_table(frames if self.format else _one_screen(frames))


_ESTIMATES = ("prediction", "low", "high", "score", "similarity", "effect", "value")


def _one_screen(frames: Iterable["pl.DataFrame"]) -> Iterator["pl.DataFrame"]:
    room = _SCREEN_ROWS
    for frame in frames:
        yield frame.head(room)
        room -= frame.height
        if room < 0:
            say(f"These are the first {_SCREEN_ROWS} rows. For all, add -o FILE or --format table.")
            return


def print_table(frames: Iterable["pl.DataFrame"]) -> None:
    """Aligned columns, as wide as the first frame needs."""
    from rich.cells import cell_len

    frames = iter(frames)
    first = next(frames)
    is_number = [dtype.is_numeric() for dtype in first.dtypes]
    widths: list[int] = []
    for frame in chain([first], frames):
        columns = [_cells(column) for column in frame]
        if not widths:
            columns = [
                [printable(name), *cells]
                for name, cells in zip(frame.columns, columns, strict=True)
            ]
            widths = [max(map(cell_len, cells)) for cells in columns]
        for row in zip(*columns, strict=True):
            gaps = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
            cells = zip(row, gaps, is_number, strict=True)
            line = "  ".join(gap + cell if right else cell + gap for cell, gap, right in cells)
            sys.stdout.buffer.write(f"{line.rstrip()}\n".encode(sys.stdout.encoding, "replace"))
        sys.stdout.buffer.flush()


def _cells(column: "pl.Series") -> list[str]:
    values: list[Any] = column.to_list()
    pattern = "{}"
    if column.dtype.is_float():
        largest = max((abs(value) for value in values if value is not None), default=0)
        is_rating = column.name in ("prediction", "low", "high", "rating")
        pattern = "{:.2f}" if is_rating and largest >= 1 else "{:.4f}"
    return ["-" if value is None else printable(pattern.format(value)) for value in values]
