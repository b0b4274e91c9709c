"""Writing results a frame at a time, so that memory does not grow with their length."""

import io
import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, Literal

import polars as pl

from rateagain.errors import InputError
from rateagain.files.atomic import check_writable, replacing
from rateagain.files.formulas import escaped
from rateagain.files.workbook_output import write_workbook

_ROWS_A_WRITE = 100_000


def check_output(path: str | os.PathLike[str]) -> None:
    """Refuse, before any long work, a path that `write_frames` could not write."""
    if Path(path).suffix.lower() not in _SUFFIXES:
        raise InputError(
            f"Cannot tell which format to write {path} in. "
            f"End its name with one of: {', '.join(_SUFFIXES)}."
        )
    check_writable(path)


def write_frames(frames: Iterable[pl.DataFrame], path: str | os.PathLike[str]) -> None:
    """Write frames with the same columns as one table, in the format that the suffix names."""
    check_output(path)
    suffix = Path(path).suffix.lower()
    with replacing(path) as temporary, temporary.open("wb") as stream:
        if suffix == ".parquet":
            _write_parquet(frames, stream, temporary.parent)
        elif suffix == ".xlsx":
            write_workbook(frames, stream, temporary.parent)
        else:
            _write_text(_ENCODERS[suffix](frames), stream)


def stream_frames(
    frames: Iterable[pl.DataFrame], stream: BinaryIO, format: Literal["csv", "json"]
) -> None:
    """Write frames to an open stream as CSV, or as one JSON array of row objects."""
    _write_text(_ENCODERS[f".{format}"](frames), stream)


def _write_text(pieces: Iterable[bytes], stream: BinaryIO) -> None:
    # Python does the writing: Polars would turn a closed pipe into a plain OSError.
    for piece in pieces:
        stream.write(piece)
        stream.flush()


def _delimited(frames: Iterable[pl.DataFrame], separator: str) -> Iterator[bytes]:
    for position, frame in enumerate(_slices(frames)):
        text = pl.col(pl.String, pl.Categorical, pl.Enum).cast(pl.String)
        buffer = io.BytesIO()
        frame.with_columns(escaped(text)).write_csv(
            buffer, separator=separator, include_header=position == 0
        )
        yield buffer.getvalue()


def _json_lines(frames: Iterable[pl.DataFrame]) -> Iterator[bytes]:
    for frame in _slices(frames):
        buffer = io.BytesIO()
        frame.write_ndjson(buffer)
        yield buffer.getvalue()


def _json_array(frames: Iterable[pl.DataFrame]) -> Iterator[bytes]:
    is_open = False
    for lines in filter(None, _json_lines(frames)):
        yield (b",\n" if is_open else b"[\n") + lines.rstrip().replace(b"\n", b",\n")
        is_open = True
    yield b"\n]\n" if is_open else b"[]\n"


def _slices(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    for frame in frames:
        # An empty frame still gives the header.
        yield from frame.iter_slices(_ROWS_A_WRITE) if frame.height else [frame]


def _write_parquet(frames: Iterable[pl.DataFrame], stream: BinaryIO, folder: Path) -> None:
    # Polars cannot append to Parquet, but it can stream from parts on disk.
    with TemporaryDirectory(dir=folder, prefix=".parts") as spool:
        parts = []
        for number, frame in enumerate(frames):
            parts.append(Path(spool) / f"{number}.parquet")
            with parts[-1].open("wb") as part:
                frame.write_parquet(part, compression="lz4", statistics=False)
        whole = pl.scan_parquet(parts, glob=False) if parts else pl.LazyFrame()
        whole.sink_parquet(stream)


_ENCODERS: dict[str, Callable[[Iterable[pl.DataFrame]], Iterator[bytes]]] = {
    ".csv": partial(_delimited, separator=","),
    ".tsv": partial(_delimited, separator="\t"),
    ".json": _json_array,
    ".jsonl": _json_lines,
}
_SUFFIXES = (*_ENCODERS, ".parquet", ".xlsx")
