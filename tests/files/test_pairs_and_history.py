import polars as pl
import pytest

from rateagain.errors import InputError
from rateagain.files.pairs import read_ids, read_pairs
from rateagain.files.ratings import read_history

PAIRS = [("1", "007"), ("2", "x"), ("1", "007")]


@pytest.mark.parametrize(
    "text",
    [
        "1,007\n2,x\n1,007\n",
        "1 007\n2 x\n1 007\n",
        "user,thing\n1,007\n2,x\n1,007\n",
        "movieId;userId\n007;1\nx;2\n007;1\n",
        "user,item,rating\n1,007,4\n2,x,\n1,007,?\n",
        "wer,was,wie\n1,007,4\n2,x,3\n1,007,1\n",
        "1\t007\t4\t1\n2\tx\t3\t1\n1\t007\t4\t2\n",
    ],
)
def test_every_pair_in_order(saved, text):
    assert read_pairs(saved(text)).rows() == PAIRS


def test_pairs_from_python():
    assert read_pairs([(1, "007"), (2.0, "x"), ("1", "007")]).rows() == PAIRS
    assert read_pairs(pl.DataFrame({"item": [7], "user": [1.0]})).rows() == [("1", "7")]
    assert read_pairs([("user", "item")]).rows() == [("user", "item")]
    assert read_pairs([]).schema == {"user": pl.String, "item": pl.String}


def test_a_first_pair_of_words_is_not_a_header(saved):
    assert len(read_pairs(saved("nobody,nothing\n1,2\n"))) == 2


def test_half_a_pair(saved):
    with pytest.raises(InputError, match="line 2: no item"):
        read_pairs(saved("1,2\n3,\n"))


@pytest.mark.parametrize(
    "text",
    [
        "007\n\nGood, Bad\n",
        'item\n007\n"Good, Bad"\n',
        "rank;movieId\n1;007\n2;Good, Bad\n",
        'id,title\n007,a\n"Good, Bad",b\n',
        '["007", "Good, Bad"]',
    ],
)
def test_ids(saved, text):
    assert read_ids(saved(text)).to_list() == ["007", "Good, Bad"]


def test_no_ids(saved):
    assert read_ids(saved("")).to_list() == []


@pytest.mark.parametrize(
    "text",
    [
        "item,rating\nx,4\ny,2\n",
        "x,4\ny,2\n",
        "x,4,1700000000\ny,2,1700000000\n",
        "ann,x,4\nann,y,2\n",
        "user,item,rating\n,x,4\n,y,2\n",
    ],
)
def test_history(saved, text):
    frame = read_history(saved(text)).to_frame()
    assert frame.select("item", "rating").rows() == [("x", 4), ("y", 2)]
    assert read_history(frame).to_frame().equals(frame)


@pytest.mark.parametrize("empty", [pl.DataFrame(), pl.DataFrame({"item": [], "rating": []}), []])
def test_an_empty_history(empty):
    assert len(read_history(empty)) == 0


def test_a_history_has_one_user():
    with pytest.raises(InputError, match="'a' and 'b'"):
        read_history([("a", "x", 1), ("b", "x", 2)])


def test_an_id_list_may_have_a_title(saved):
    assert read_ids(saved("Our list\n\nitem\na\nb\n")).to_list() == ["a", "b"]
