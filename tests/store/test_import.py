import random
import time
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from commands import run
from PIL import Image

import rateagain as ra
from rateagain.errors import InputError
from rateagain.store import importing
from rateagain.store.answers import Answer
from rateagain.store.catalogs import stored_catalog, withdraw_items
from rateagain.store.database import Store
from rateagain.store.erasing import erase_user
from rateagain.store.importing import import_into
from rateagain.store.log import events, snapshot
from rateagain.store.merging import Merger
from rateagain.store.recording import record
from rateagain.store.schema import reflected

DAY, START = 86_400, 1_600_000_000


def read(rows, *extra):
    return ra.read_ratings(pl.DataFrame(rows, ["user", "item", "rating", *extra], orient="row"))


def add(store, rows, *extra):
    return import_into(store, read(rows, *extra)).ratings


def stands(store):
    return sorted(snapshot(store).ratings.to_frame()["item", "trial", "rating"].rows())


@pytest.fixture
def import_text(db, tmp_path):
    def import_text(text, *options, status=0):
        (tmp_path / "new.csv").write_text(text)
        return run(["import", "--db", db, str(tmp_path / "new.csv"), *options], status).stderr

    return import_text


@pytest.mark.parametrize("numbers_itself", [False, True])
def test_overlapping_exports_in_any_order_equal_the_whole_read_at_once(store, numbers_itself):
    chance, rows = random.Random(0), []
    for user, item in np.ndindex(12, 12):
        for day in chance.sample(range(30), chance.randrange(5)):
            seconds = [0, 100.25] if chance.random() < 0.3 and not numbers_itself else [0]
            rows += [(user, item, chance.randint(1, 5), START + day * DAY + s) for s in seconds]
    windows = [(10, 20), (15, 24), (0, 10.001), (22, 30), (5, 15.001), (0, 30)]
    for first, last in windows:
        part = read([row for row in rows if first <= (row[3] - START) / DAY < last], "time")
        merged = import_into(store, ra.read_ratings(part.to_frame()) if numbers_itself else part)
    assert not merged.ratings.added.total()
    found, whole = (each.to_frame() for each in (snapshot(store).ratings, read(rows, "time")))
    assert sorted(found.rows()) == sorted(whole.rows())


@pytest.mark.parametrize("extra", [(), ("time",), ("trial",), ("time", "trial")])
def test_an_old_file_adds_nothing_and_undoes_nothing(store, extra):
    cells = [{"time": START + trial * DAY, "trial": trial} for trial in (1, 2)]
    rows = [("u", item, 3, *map(each.get, extra)) for item in "abc" for each in cells]
    assert add(store, rows, *extra).added == {"rating": 3, "rerating": 3}
    assert events(store)["time"].count() == 6 * ("time" in extra)
    record(store, [[Answer("u", "a", 5), Answer("u", "b", removal=True)]])
    head = store.head()
    assert add(store, rows, *extra) == ({}, 6, 0, 0)
    assert (store.head(), stands(store)) == (head, [("a", 1, 5), ("c", 1, 3), ("c", 2, 3)])


@pytest.mark.parametrize("extra", [(), ("time",)])
def test_an_old_file_that_was_never_imported_yields_too(store, extra):
    answers = [Answer("u", item, rating) for item in "ab" for rating in (4, 5)]
    record(store, [[*answers, Answer("u", "b", removal=True)]])
    rows = [("u", item, 1, START)[: 3 + len(extra)] for item in "ab"]
    assert add(store, rows, *extra) == ({}, 0, 2, 0)
    assert stands(store) == [("a", 1, 5)]


def test_an_old_file_brings_back_no_erased_user(store, db, import_text, tmp_path):
    old = f"user,item,rating,time\nzoë,a,3,{START}\nzoë,b,3,\nzoë,c,3,4000000000\nann,a,4,\n"
    import_text(old)
    erase_user(store, "zoë")
    assert "Skipped 3 rows of users who were erased" in import_text(old)
    assert events(store)["user"].to_list() == ["ann"]
    dump = run(["export", "--db", db, "--all"]).stdout
    assert "zoë" not in dump
    (tmp_path / "whole.jsonl").write_text(dump)
    run(["import", "--db", str(tmp_path / "copy.db"), str(tmp_path / "whole.jsonl")])
    with Store.open(tmp_path / "copy.db") as copy:
        assert add(copy, [("zoë", "a", 3)]).erased == 1
    assert "Added 3 ratings" in import_text(old, "--with-erased")


def test_an_erased_user_may_rate_anew(store):
    add(store, [("u", "a", 3)])
    erase_user(store, "u")
    rows = [("u", "a", 3, time.time() - 60), ("u", "b", 4, time.time() + 60)]
    assert add(store, rows, "time") == ({"rating": 1}, 0, 0, 1)
    assert stands(store) == [("b", 1, 4)]


@pytest.mark.parametrize("others", ["", "b,B,Tulips|Roses\n"])
def test_an_old_catalogue_brings_back_nothing_withdrawn(store, db, tmp_path, others):
    (tmp_path / "works.csv").write_text(f"id,title,theme\na,A,Tulips\n{others}")
    command = ["import", "--db", db, "--catalog", str(tmp_path / "works.csv")]
    run(command)
    whole = stored_catalog(store).catalog
    withdraw_items(store, ["a", "theme:Tulips"])
    before = stored_catalog(store)
    assert "Skipped 2 that had been withdrawn" in run(command).stderr
    assert stored_catalog(store).version == before.version
    assert "2 had been withdrawn" in run([*command, "--with-withdrawn"]).stderr
    assert stored_catalog(store).catalog.equals(whole)


@pytest.mark.parametrize(
    ("meanwhile", "expected"),
    [
        (lambda store: record(store, [[Answer("u", "c", 1)]]), [("a", 4), ("b", 4), ("c", 1)]),
        (lambda store: record(store, [[Answer("u", "a", 1)]]), [("a", 1), ("b", 4)]),
        (lambda store: erase_user(store, "u"), []),
    ],
    ids=["another pair", "the same pair", "an erasure"],
)
def test_a_server_may_write_while_an_import_works_out_its_changes(store, meanwhile, expected):
    add(store, [("u", "a", 3)])
    with store.reading() as connection:
        merger = Merger(connection, read([("u", "a", 4), ("u", "b", 4)]), skips_erased=True)
    meanwhile(store)
    with store.writing() as connection:
        merger.write(connection)
    assert stands(store) == [(item, 1, rating) for item, rating in expected]


def test_a_later_rating_is_a_correction_or_a_rerating(store):
    add(store, [("u", item, 3, START) for item in "ab"], "time")
    later = [("u", "a", 4, START + 600), ("u", "b", 4, START + 601)]
    assert add(store, later, "time").added == {"correction": 1, "rerating": 1}
    assert stands(store) == [("a", 1, 4), ("b", 1, 3), ("b", 2, 4)]


def test_a_changed_rating_without_a_time_is_a_correction(store):
    add(store, [("u", str(item), 3) for item in range(20)])
    assert add(store, [("u", "0", 3), ("u", "1", 4)]) == ({"correction": 1}, 1, 0, 0)
    assert stands(store)[:2] == [("0", 1, 3), ("1", 1, 4)]


def test_a_filled_in_sheet_adds_trials_and_keeps_their_marks(db, import_text):
    import_text("user,item,rating,time\nu,a,3,2024-01-01\nu,b,2,2024-01-01\n")
    sheet = (
        "user,item,label,kind,question,value,trial,at_random,rating,time\n"
        "u,a,A,item,rerate,0.1,2,true,3,2024-01-01\n"
        "u,b,B,item,rerate,0.1,2,false,?,\n"
        "u,t,T,topic,rate,0.1,1,,5,\n"
        "u,z,Z,item,rate,0.1,1,,,\n"
    )
    assert 'Added 1 rating, 1 re-rating, 1 "unknown"' in import_text(sheet, "--unknown", "?")
    assert "Skipped 3 rows already" in import_text(sheet, "--unknown", "?")
    with Store.open(db) as store:
        frame = snapshot(store).ratings.to_frame().sort("item", "trial")
    assert frame["rating", "trial", "kind", "at_random"].rows() == [
        (3, 1, "item", None),
        (3, 2, "item", True),
        (2, 1, "item", None),
        (None, 2, "item", False),
        (5, 1, "topic", None),
    ]


def test_a_large_file_keeps_its_order_and_the_indexes(store):
    frame = pl.select(user=pl.int_range(60_001) % 977, item=pl.int_range(60_001), rating=4)
    import_into(store, ratings := ra.read_ratings(frame))
    assert snapshot(store).ratings.to_frame().equals(ratings.to_frame())
    assert add(store, [(5, 5, 4), (5, 6, 4)]) == ({"rating": 1}, 1, 0, 0)
    with store.reading() as connection:
        indexes = {index.name for index in reflected(connection).tables["log"].indexes}
    assert indexes == {"log_by_pair", "log_by_id"}


@pytest.mark.parametrize(
    ("ratings", "scale"),
    [([4], "1:5:1"), ([2, 4], "1:5:1"), ([2.5, 4], "1:5:0.5"), ([0, 1], "0:1:1"), ([10], None)],
)
def test_the_first_ratings_set_the_scale(tmp_path, ratings, scale):
    with Store.open(tmp_path / "site.db", create=True) as store:
        first = read([("u", item, float(rating)) for item, rating in enumerate(ratings)])
        if scale is None:
            with pytest.raises(InputError, match="Give --scale"):
                import_into(store, first)
        else:
            assert str(import_into(store, first).scale) == scale


def test_the_scale_is_kept_and_widened_but_not_narrowed(db, import_text):
    assert "The scale is 1:5:1." in run(["import", "--db", db]).stderr
    run(["import", "--db", db, "--scale", "0:100"])
    run(["import", "--db", db, "--scale", "1:7:1"])
    assert "The scale is 1:7:1." in import_text("u,a,2\nu,b,5\n")
    assert "line 2" in import_text("u,c,2\nu,d,2.5\n", status=2)
    assert "It was 1:7:1" in import_text("u,c,2\nu,d,2.5\n", "--scale", "0.5:7:0.5")
    assert "holds the rating 2.5" in run(["import", "--db", db, "--scale", "1:7:1"], 2).stderr
    with Store.open(db) as store:
        assert record(store, [[Answer("u", "e", 0.5)]]) == [[("rating", 1, False, True)]]


def test_a_failed_import_leaves_nothing(db, tmp_path, import_text, monkeypatch):
    def refuse(*_):
        raise InputError("Planted.")

    catalog = "--catalog", "examples/painters.csv"
    assert "line 2" in import_text("u,a,3\nu,b,bad\n", *catalog, status=2)
    assert "301 characters" in import_text(f"u,{'a' * 301},3\n", status=2)
    assert "not a folder" in import_text("u,a,3\n", *catalog, "--images", "absent", status=2)
    assert "There is no database" in run(["export", "--db", db], 2).stderr
    assert [file.name for file in tmp_path.iterdir()] == ["new.csv"]
    import_text("u,a,3\n")
    with Store.open(db) as store:
        before = store.head()
        monkeypatch.setattr("rateagain.store.merging._note_topics", refuse)
        import_text("u,b,3\n", *catalog, "--scale", "0:9", status=2)
        assert (store.head(), len(events(store))) == (before, 1)
        assert stored_catalog(store).catalog is None


def test_pictures_may_come_later_and_outlast_another_import(db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("art").mkdir()
    Image.new("RGB", (4, 4)).save("art/1.png")
    Path("works.csv").write_text("id,title\n1,One\n2,Two\n")
    assert "no catalogue" in run(["import", "--db", db, "--images", "art"], 2).stderr
    for options in ["--catalog", "works.csv"], ["--images", "art"], ["--catalog", "works.csv"]:
        run(["import", "--db", db, *options])
    with Store.open(db) as store:
        assert stored_catalog(store).catalog.items["picture"].to_list() == ["1.png", None]
        assert store.setting(importing.IMAGES) == str(tmp_path / "art")


def test_a_museums_works_join_the_catalogue_files(tmp_path, monkeypatch):
    def fetch(most, address):
        return ra.read_catalog(pl.DataFrame({"id": [f"work-{most}"], "title": [address]}))

    monkeypatch.setattr("rateagain.files.catalogs.chicago.fetch_chicago", fetch)
    monkeypatch.setenv("RATEAGAIN_MUSEUM_ADDRESS", "a stand-in")
    db, catalog = tmp_path / "site.db", "examples/painters.csv"
    run(f"import --db {db} --museum chicago --museum-limit 7 --catalog {catalog}")
    with Store.open(db) as store:
        labels = dict(stored_catalog(store).catalog.items["id", "label"].rows())
    assert labels.pop("work-7") == "a stand-in"
    assert set(labels) == set(ra.read_catalog(catalog).items["id"])


def test_an_erasure_that_found_nothing_is_remembered(store):
    assert erase_user(store, "u") == 0
    assert add(store, [("u", "a", 3), ("v", "a", 4)]).erased == 1


def test_a_withdrawn_item_brings_no_topics(store, db, tmp_path):
    command = ["import", "--db", db, "--catalog", str(tmp_path / "works.csv")]
    for artist in "Vermeer", "Newman":
        (tmp_path / "works.csv").write_text(f"id,title,artist\na,A,{artist}\nb,B,Vermeer\n")
        run(command)
        withdraw_items(store, ["a"])
    assert stored_catalog(store).catalog.topics["label"].to_list() == ["Vermeer"]
