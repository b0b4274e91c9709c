"""The files that a curator can take away."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import polars as pl
from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import FileResponse

from rateagain.files.output import write_frames
from rateagain.store.dumps import write_dump
from rateagain.store.exporting import exported_frames
from rateagain.store.studies import study_ratings
from rateagain.web.portal.curator.desk import AtDesk, NamedStudy
from rateagain.web.portal.curator.studies import personal_link

router = APIRouter()

_LINK_COLUMNS = {"participant": int, "link": str, "user": str, "state": str, "round": int}


def _scratch_folder() -> Iterator[Path]:
    """A file is finished before it is sent, so a slow download holds no transaction open."""
    with TemporaryDirectory() as folder:
        yield Path(folder)


Folder = Annotated[Path, Depends(_scratch_folder)]


@router.get("/ratings.csv")
def ratings(desk: AtDesk, folder: Folder) -> Response:
    with desk.exporting, closing(exported_frames(desk.store)) as frames:
        return _table(frames, folder / "ratings.csv")


@router.get("/store.jsonl.gz")
def whole_store(desk: AtDesk, folder: Folder) -> Response:
    path = folder / "store.jsonl.gz"
    with desk.exporting:
        write_dump(desk.store, str(path))
    return FileResponse(path, filename=path.name, media_type="application/gzip")


@router.get("/studies/{number}/results.csv")
def results(study: NamedStudy, desk: AtDesk, folder: Folder) -> Response:
    with desk.exporting:
        answers = study_ratings(desk.store, study.name).to_frame()
        return _table([answers], folder / f"study-{study.number}-results.csv")


@router.get("/studies/{number}/links.csv")
def links(request: Request, study: NamedStudy, desk: AtDesk, folder: Folder) -> Response:
    rows = [
        (who.number, personal_link(request, who), who.user, progress.state, progress.round)
        for _, who, progress in desk.studies.seats(study)
    ]
    table = pl.DataFrame(rows, _LINK_COLUMNS, orient="row")
    return _table([table], folder / f"study-{study.number}-links.csv")


def _table(frames: Iterable[pl.DataFrame], path: Path) -> Response:
    write_frames(frames, path)
    return FileResponse(path, filename=path.name, media_type="text/csv")
