import gzip
import subprocess
import sys

import polars as pl
import pytest
from commands import run
from sqlalchemy import insert

import rateagain as ra
from rateagain.data.scale import Scale
from rateagain.store import tables
from rateagain.store.answers import Answer
from rateagain.store.catalogs import withdraw_items
from rateagain.store.database import Store
from rateagain.store.dumps import content_of, content_tables
from rateagain.store.erasing import erase_user
from rateagain.store.exporting import exported_frames
from rateagain.store.importing import import_into
from rateagain.store.recording import record

IDS = [
    "007",
    "7",
    "=1+1",
    "'=1",
    "-3",
    "@x",
    "NA",
    "null",
    "NaN",
    "1e3",
    "7.0",
    'a,"b"\nc',
    "é",
    "\\N",
]


@pytest.fixture
def filled(tmp_path):
    with Store.open(tmp_path / "first.db", create=True) as store:
        untimed = pl.DataFrame({"user": "old", "item": ["t", "7"], "rating": [2.0, 4.5]})
        ratings = ra.read_ratings(untimed.with_columns(kind=pl.Series(["topic", "item"])))
        catalog = ra.read_catalog("examples/painters.csv")
        import_into(store, ratings, catalog, scale=Scale(0, 10, 0.5))
        answers = [Answer(each, each, 3, time=1.7e9 + 0.123456, id=each) for each in IDS]
        answers += [Answer("7", "7", 4.5, rerating=True, at_random=True), Answer("7", "?")]
        answers += [Answer("é", "é", 1), Answer("@x", "@x", removal=True), Answer("gone", "7", 1)]
        record(store, [answers])
        erase_user(store, "gone")
        withdraw_items(store, [catalog.items["id"][0]])
        with store.writing() as connection:
            connection.execute(insert(tables.keys).values(digest="a-digest", created=0))
        yield store


def content(store):
    with store.reading() as connection:
        rows = {t.name: set(connection.execute(content_of(t))) for t in content_tables(connection)}
    return rows, store.head().log, store.head().scale


@pytest.mark.parametrize("suffix", ["csv", "parquet", "json", "xlsx"])
def test_an_export_imports_to_the_same_ratings(filled, db, tmp_path, suffix):
    file = str(tmp_path / f"all.{suffix}")
    run(["export", "--db", filled.location, "-o", file])
    run(["import", "--db", db, file])
    with Store.open(db) as copy:
        found, given = (pl.concat(exported_frames(each)) for each in (copy, filled))
        assert copy.head().scale == filled.head().scale
    if suffix == "xlsx":
        given = given.with_columns(pl.col("time").dt.truncate("1ms"))
    assert found.equals(given)
    said = run(["import", "--db", filled.location, file]).stderr
    assert f"Added 0 ratings.\nSkipped {len(given)} rows already in the store.\nThe scale" in said


def test_csv_holds_the_standing_ratings_and_no_formula(filled):
    frame = pl.read_csv(run(["export", "--db", filled.location]).stdout_bytes, infer_schema=False)
    assert frame.columns == ["user", "item", "rating", "trial", "time", "kind", "at_random"]
    assert len(frame) == 2 + len(IDS)
    assert not frame["user"].str.contains("^[=@+]").any()


def test_a_scale_file_does_not_outlive_its_export_or_overrule_a_store(filled, store, db, tmp_path):
    file = tmp_path / "all.csv"
    assert "--scale 0:10:0.5" in run(["export", "--db", filled.location]).stderr
    run(["export", "--db", filled.location, "-o", str(file)])
    run(["import", "--db", db, "--scale", "0:20"])
    assert "The scale is 0:20." in run(["import", "--db", db, str(file)]).stderr
    with Store.open(tmp_path / "usual.db", create=True) as usual:
        run(["export", "--db", usual.location, "-o", str(file)])
    assert file.with_suffix(".csv.scale").read_text().startswith("1:5:1\n")


def test_a_scale_file_holds_only_for_its_own_export(filled, db, tmp_path):
    one, other = tmp_path / "one.csv", tmp_path / "other.csv"
    run(["export", "--db", filled.location, "-o", str(one)])
    other.write_text("user,item,rating\nu,a,4\n")
    other.with_suffix(".csv.scale").write_text("1:5")
    assert "The scales differ" in run(["import", "--db", db, str(one), str(other)], 2).stderr
    one.write_text(other.read_text())
    assert "has changed since" in run(["import", "--db", db, str(one)], 2).stderr
    assert "The scale is 1:5" in run(["import", "--db", db, str(one), "--scale", "1:5"]).stderr


def test_an_empty_store_exports_a_header(db, store):
    assert run(["export", "--db", db]).stdout == "user,item,rating,trial,time\n"


def test_a_whole_store_moves_to_either_database(filled, db, tmp_path):
    file, secret = tmp_path / "whole.jsonl.gz", filled.secret()
    run(["export", "--db", filled.location, "--all", "-o", str(file)])
    assert not any(
        each.encode() in gzip.decompress(file.read_bytes()) for each in (secret, "a-digest")
    )
    assert file.stat().st_mode & 0o077 == 0
    assert "Added 20 events" in run(["import", "--db", db, str(file)]).stderr
    with Store.open(db) as copy:
        assert content(copy) == content(filled)
        assert record(copy, [[Answer("NA", "NA", 3, id="NA")]]) == [[("rating", 1, True, True)]]
        record(copy, [[Answer("NA", "NA", 5)]])
        before = content(copy)
        assert "Added nothing" in run(["import", "--db", db, str(file)]).stderr
        assert content(copy) == before
    run(["export", "--db", db, "--all", "-o", str(file)])
    assert "holds other data" in run(["import", "--db", filled.location, str(file)], 2).stderr


def test_a_whole_store_passes_through_a_pipe(filled, tmp_path):
    dump = run(["export", "--db", filled.location, "--all"]).stdout_bytes
    command = [sys.executable, "-m", "rateagain", "import", "--db", tmp_path / "copy.db", "-"]
    subprocess.run(command, input=dump, check=True, capture_output=True)
    with Store.open(tmp_path / "copy.db") as copy:
        assert content(copy) == content(filled)


@pytest.mark.parametrize(
    ("spoil", "refusal"),
    [
        (lambda text: text[: text.rindex("{")], "ends too soon"),
        (lambda text: text[:-9], "damaged"),
        (lambda text: text.replace('"position":2,', '"position":1,'), "damaged"),
        (lambda text: text.replace('"schema": "0', '"schema": "9'), "newer version"),
    ],
    ids=["short", "cut", "duplicate", "newer"],
)
def test_a_spoilt_dump_is_refused(filled, db, tmp_path, spoil, refusal):
    file = tmp_path / "whole.jsonl"
    file.write_text(spoil(run(["export", "--db", filled.location, "--all"]).stdout))
    assert refusal in run(["import", "--db", db, str(file)], 2).stderr
    assert "There is no database" in run(["export", "--db", db], 2).stderr


def test_no_output_overwrites_the_database(filled):
    db = filled.location
    for command in ["export", "--all"], ["fit"]:
        assert "destroy" in run([*command, "--db", db, "-o", db], 2).stderr
