"""The manual's examples run, and it names every setting and page."""

import re
import shlex
import shutil
from dataclasses import fields
from pathlib import Path

import polars as pl
import pytest
from typer.testing import CliRunner

from rateagain.cli.main import app
from rateagain.files.output import write_frames
from rateagain.models.registry import MODELS, model_named

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Pages are opted in, because the others' examples start a server or use the network.
ON_OWN_FILES = ("catalogues", "noise", "rate-it-again", "rating-topics", "ratings-files")
RUNNABLE = [page for page in PAGES if "examples/" in page.read_text() or page.stem in ON_OWN_FILES]


def write_the_readers_files():
    """Stand-ins for the files that pages expect their reader to have."""
    ratings, works = (pl.read_csv(f"examples/{name}.csv") for name in ("paintings", "painters"))
    links = works.select(item="id", property=pl.lit("artist"), topic="artist")
    of_artists = ratings.join(links, on="item").select("user", item="topic", rating="rating")
    of_artists = of_artists.unique(["user", "item"], keep="first", maintain_order=True)
    tables = {
        "ratings.csv": pl.concat([ratings, of_artists]).with_columns(use=pl.lit("visit")),
        "links.csv": links,
        "labels.csv": links.select(id="topic", label="topic").unique(),
        "2023.csv": ratings[:300],
        "2024.xlsx": ratings[300:],
        "pairs.csv": ratings[:3, :2],
        "export.csv": ratings.select(
            "user", pl.col("item").rank("dense").alias("Article No."), "rating"
        ).with_columns(ratings["item"].alias("Article Name")),
    }
    for name, table in tables.items():
        write_frames([table], name)


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.stem)
def test_the_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    write_the_readers_files()
    for name, table in re.findall(r"```csv (\S+)\n(.*?)```", page.read_text(), re.DOTALL):
        Path(name).write_text(table)
    blocks = re.findall(r"```(sh|python)\n(.*?)```", page.read_text(), re.DOTALL)
    assert blocks
    for language, code in blocks:
        if language == "python":
            exec(code, {})
        for line in re.findall(r"^rateagain (.*)", code, re.MULTILINE):
            result = CliRunner().invoke(app, shlex.split(line, comments=True))
            assert result.exit_code == 0, (line, result.output)


def test_every_setting_is_documented():
    manual = "".join(page.read_text() for page in PAGES)
    settings = {
        field.name for model in map(model_named, MODELS) for field in fields(model.Settings)
    }
    assert not {name for name in {*MODELS, *settings} if f"`{name}`" not in manual}


def test_the_readme_lists_every_page_and_no_link_is_broken():
    assert all(f"(docs/{page.name})" in PAGES[0].read_text() for page in PAGES[1:])
    for page in PAGES:
        for target in re.findall(r"\]\(([\w/-]+\.md)", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)
