import numpy as np
import polars as pl
import pytest

import rateagain as ra
from rateagain.data.trials import number_trials
from rateagain.data.vocabulary import Vocabulary, id_column, id_text

CELLS = ["a", " a", "a\t", "a b", "a\u00a0b", "\u2003a", "e\u0301", "\u00e9", "7", "007", "-1"]


@pytest.mark.parametrize("others", [0, 2000])
@pytest.mark.parametrize("cell", CELLS)
def test_an_id_is_tidied_alike_in_short_and_long_columns(cell, others):
    column = pl.Series([cell, None] + ["x"] * others)
    assert id_column(column)[:2].to_list() == [id_text(cell), None]


def test_spellings_of_one_id_share_a_number():
    vocabulary, numbers = Vocabulary.encode(pl.Series(CELLS))
    assert vocabulary.ids.to_list() == ["-1", "007", "7", "a", "a b", "\u00e9"]
    assert vocabulary.take(numbers).to_list() == list(map(id_text, CELLS))


@pytest.mark.parametrize("others", [0, 2000])
def test_a_cell_of_spaces_is_empty(others):
    users = ["ann", "  "] + ["bo"] * others
    frame = pl.DataFrame({"user": users, "item": range(len(users)), "rating": 3})
    with pytest.raises(ra.InputError, match="row 2: no user"):
        ra.read_ratings(frame)


@pytest.mark.parametrize("copies", [2, 3, 256, 257])
@pytest.mark.parametrize("key", [0, 7, 63])
def test_repeats_are_found_when_their_bits_overflow(key, copies):
    trial, _ = number_trials(np.array([key] * copies + [1]), None, None)
    assert trial.tolist() == [*range(1, copies + 1), 1]


@pytest.mark.parametrize(
    ("times", "last"),
    [
        (["2024-01-02 10:00:00", "2024-01-02 10:00:01.5"], "2024-01-02 10:00:01.500000"),
        (["2024-01-02", "2024-01-03 08:00:00"], "2024-01-03 08:00:00"),
        (["2024-01-02", "0024-01-03"], "2024-01-03 00:00:00"),
    ],
)
def test_the_first_time_does_not_settle_the_form_of_the_others(times, last):
    frame = pl.DataFrame({"user": [1, 2], "item": 1, "rating": 3, "time": times})
    assert str(ra.read_ratings(frame).to_frame()["time"][-1]) == f"{last}+00:00"


def test_marking_unknown_answers_leaves_the_frame_as_it_was():
    frame = pl.DataFrame({"user": [1, 2], "item": 1, "rating": [0.0, 2.0]})
    assert ra.read_ratings(frame, unknown=0).rated.tolist() == [False, True]
    assert frame["rating"].to_list() == [0, 2]
