import logging
import pickle

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import rateagain as ra
from rateagain.data import blocks
from rateagain.errors import InputError
from rateagain.files.chunks import chunks_of, read_chunk
from rateagain.files.joining import joined


@pytest.fixture
def log():
    """With corrections, re-ratings and blanks, which lie far apart."""
    random, size = np.random.default_rng(0), 900
    return pl.DataFrame(
        {
            "user": random.integers(40, size=size),
            "item": [f"a work with the number {each}" for each in random.integers(30, size=size)],
            "rating": pl.Series(random.integers(6, size=size)).replace(0, None),
            "timestamp": 1_700_000_000 + random.integers(3000, size=size),
            "review": ["Fine"] * size,
        }
    )


@pytest.fixture
def folder(log, tmp_path):
    (tmp_path / "log" / ".cache").mkdir(parents=True)
    for number, part in enumerate([*log.iter_slices(80), log.clear()]):
        part.write_parquet(tmp_path / "log" / f"part-{number}.parquet")
    for litter in ("_SUCCESS", "part-0.parquet.crc", ".DS_Store", ".cache/old.parquet"):
        (tmp_path / "log" / litter).write_text("litter")
    return tmp_path / "log"


def messages(ratings):
    return sorted(note.partition(": ")[2].rpartition(" (")[0] for note in ratings.notes)


def test_a_folder_reads_as_its_rows_in_one_table_with_each_note_once(log, folder, caplog):
    whole = ra.read_ratings(log)
    caplog.clear()
    with caplog.at_level(logging.WARNING):
        read = ra.read_ratings(folder)
    assert_frame_equal(read.to_frame(), whole.to_frame())
    assert messages(read) == messages(whole)
    assert caplog.messages == list(read.notes)
    assert len(read.notes) == 3
    first_blank = log["rating"].is_null().arg_true()[0] + 1
    assert f"(first at part-0.parquet, row {first_blank})" in read.notes[0]


def test_a_folder_of_text_files_reads_the_same(log, tmp_path):
    for number, part in enumerate(log.rename({"user": "who"}).iter_slices(80)):
        part.write_csv(tmp_path / f"{number}.csv", separator=",;"[number % 2])
    read, whole = ra.read_ratings(tmp_path, user="who"), ra.read_ratings(log)
    assert_frame_equal(read.to_frame(), whole.to_frame())
    assert messages(read) == messages(whole)


def test_a_column_in_the_names_of_folders_is_read(tmp_path):
    rows = pl.DataFrame({"user": [1, 1], "item": [2, 2], "rating": [3, 4], "trial": [7, 5]})
    rows.write_parquet(tmp_path / "log", partition_by="trial")
    for file in (tmp_path / "log").rglob("*.parquet"):
        pl.read_parquet(file, hive_partitioning=False).drop("trial").write_parquet(file)
    assert ra.read_ratings(tmp_path / "log").to_frame()["rating", "trial"].rows() == [
        (4, 5),
        (3, 7),
    ]


@pytest.mark.parametrize("users", [range(0, 40, 3), [7], []])
def test_pieces_of_chunks_join_to_the_ratings_of_some_users(log, folder, users):
    pieces = []
    for chunk in pickle.loads(pickle.dumps(chunks_of(folder, most_rows=30))):
        assert chunk.rows <= 30
        answers = read_chunk(chunk, scale="1:5:1")
        is_wanted = answers.users.ids.is_in([str(user) for user in users]).to_numpy()
        pieces.append(pickle.loads(pickle.dumps(answers.take(is_wanted[answers.user]))))
    read = joined(pieces, ra.Scale(1, 5, 1))
    assert joined(pieces, ra.Scale(1, 5, 1)).notes == read.notes
    assert read.users.ids.to_list() == [str(user) for user in users]
    if users:
        own = ra.read_ratings(log.filter(pl.col("user").is_in(list(users))))
        assert_frame_equal(read.to_frame(), own.to_frame())
        assert messages(read)[:2] == messages(own)[:2]


def test_a_wrong_cell_is_named_by_its_file_and_row(log, tmp_path):
    log[700, "rating"] = 9
    log.write_parquet(tmp_path / "log.parquet")
    with pytest.raises(InputError, match=r"log\.parquet, row 701: '9'"):
        [read_chunk(each, scale="1:5") for each in chunks_of(tmp_path / "log.parquet", 100)]


def test_only_sound_parquet_has_chunks(log, folder, saved, tmp_path):
    (tmp_path / "empty").mkdir()
    cut_short = saved((folder / "part-0.parquet").read_bytes()[:-20], "short.parquet")
    for source, cause in (
        (saved("user,item,rating\n"), "not a Parquet file"),
        (tmp_path / "missing", "no such file"),
        (tmp_path / "empty", "no files"),
        (cut_short, "damaged"),
        (log, "not a DataFrame"),
        ([folder, folder / "part-3.parquet"], "given twice"),
    ):
        with pytest.raises(InputError, match=cause):
            chunks_of(source)


@pytest.mark.parametrize("trials", [None, 3, 300])
@pytest.mark.parametrize("has_time", [True, False])
def test_a_long_log_is_settled_as_a_short_one(log, monkeypatch, trials, has_time):
    if trials:
        given = pl.Series(np.random.default_rng(1).integers(trials, size=len(log)))
        log = log.with_columns(trial=given.replace(0, None))
    log = log if has_time else log.drop("timestamp")
    short = ra.read_ratings(log)
    monkeypatch.setattr(blocks, "ROWS_A_BLOCK", 50)
    long = ra.read_ratings(log)
    assert_frame_equal(long.to_frame(), short.to_frame())
    assert long.notes == short.notes


def test_another_table_in_a_folder_does_not_pass_for_ratings(saved, tmp_path):
    saved("movieId,imdbId,tmdbId\n1,114709,862\n", "links.csv")
    saved("userId,movieId,rating\n1,1,4\n")
    with pytest.raises(InputError, match=r"links\.csv: no user, item and rating"):
        ra.read_ratings(tmp_path)
