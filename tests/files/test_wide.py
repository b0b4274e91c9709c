import pandas as pd
import pytest

from rateagain.errors import InputError
from rateagain.files.ratings import read_ratings

BODY = "ann,4,,0\nbob,,2.5,1\n"


@pytest.mark.parametrize("corner", ["user", "", "Name"])
@pytest.mark.parametrize("items", ["Alien,Time,Index", "10,20,30"])
@pytest.mark.parametrize("title", ["", "Film club\n\n"])
def test_a_wide_sheet_needs_the_option(saved, corner, items, title):
    path = saved(f"{title}{corner},{items}\n{BODY}")
    a, b, c = items.split(",")
    assert read_ratings(path, wide=True).to_frame().select("user", "item", "rating").rows() == [
        ("ann", a, 4),
        ("ann", c, 0),
        ("bob", b, 2.5),
        ("bob", c, 1),
    ]
    with pytest.raises(InputError, match="give --wide"):
        read_ratings(path)


@pytest.mark.parametrize("header", ["user,Alien,Heat", "user,10,20", ",Alien,Heat", "who,a,b"])
def test_two_items_are_not_mistaken_for_item_and_rating(saved, header):
    with pytest.raises(InputError, match="give --wide"):
        read_ratings(saved(f"{header}\nann,4,3\nbob,2,1\n"))


def test_a_form_with_times_and_unknown(saved):
    text = "Timestamp,Name,Alien\n2024-01-01 10:00,ann,?\n2024-02-01 10:00,ann,4\n"
    frame = read_ratings(saved(text), wide=True, unknown="?").to_frame()
    assert frame.drop("time").rows() == [("ann", "Alien", None, 1), ("ann", "Alien", 4, 2)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"user,a,b,c\n{BODY}cy,1,x,2\n", "line 4: 'x' in column 'b'"),
        (f"user,a,,c\n{BODY}", "line 3: .* no item's name"),
        ("a,b,c\n1,2,3\n1,4,5\n", "Add a column of users"),
        ("user,item,rating\n1,2,3\n", "Leave out --wide"),
    ],
)
def test_refusals(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_ratings(saved(text), wide=True)


def test_a_pandas_pivot():
    long = pd.DataFrame({"user": [5, 5, 6], "item": [0, 1, 1], "rating": [1.0, 2.5, 3.0]})
    wide = long.pivot(index="user", columns="item", values="rating")
    assert read_ratings(wide, wide=True).to_frame().equals(read_ratings(long).to_frame())


def test_what_describes_a_person_is_not_an_item(saved):
    ratings = read_ratings(saved("user,Age,gender,Up,Jaws\nann,34,f,4,5\nbob,51,m,2,\n"), wide=True)
    assert ratings.items.ids.to_list() == ["Jaws", "Up"]
    assert "ignored column 'Age'" in ratings.notes[0]


AGES = "user,How old are you?,a,b,c\nann,34,1,2,3\nbo,61,4,5,1\ncy,19,2,2,5\n"


@pytest.mark.parametrize("scale", [None, "1:5"])
def test_a_column_far_above_the_ratings_is_no_item(saved, scale):
    ratings = read_ratings(saved(AGES), wide=True, scale=scale)
    assert ratings.items.ids.to_list() == ["a", "b", "c"]
    assert (ratings.scale.low, ratings.scale.high) == (1, 5)
    assert "ignored column 'How old are you?'" in ratings.notes[0]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (AGES, {"scale": "0:100"}),
        (AGES.replace("19", "3"), {}),
        ("user,a,b,c,d\nann,99,1,2,3\nbo,99,4,5,1\ncy,99,2,2,5\n", {"unknown": 99}),
        ("user,a,b,c,d\nann,5,1,2,3\nbo,5,4,3,1\ncy,5,2,1,4\n", {}),
    ],
)
def test_a_high_column_that_may_be_an_item_stays(saved, text, options):
    assert len(read_ratings(saved(text), wide=True, **options).items) == 4


@pytest.mark.parametrize("times", [1, 2, 20])
def test_a_small_groups_favourite_is_an_item(saved, times):
    marks = [[2, 3, 5, 2], [3, 2, 5, 3], [2, 2, 4, 3]]
    rows = [f"u{n}," + ",".join(str(times * m) for m in row) for n, row in enumerate(marks)]
    assert len(read_ratings(saved("\n".join(["name,A,B,C,D", *rows])), wide=True)) == 12
