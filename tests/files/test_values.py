"""Scales, unknown answers, times and repeats."""

from datetime import UTC, datetime

import numpy as np
import pytest

from rateagain.errors import InputError
from rateagain.files.ratings import read_ratings

EVENING = datetime(2024, 3, 25, 18, 30, tzinfo=UTC).timestamp()
MIDNIGHT = datetime(2024, 3, 25, tzinfo=UTC).timestamp()


def column(name, *cells):
    header = "user;item;rating" if name == "rating" else f"user;item;rating;{name}"
    lead = "" if name == "rating" else "3;"
    return header + "".join(f"\nann;{item};{lead}{cell}" for item, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cells", "scale"),
    [
        (["0,5", "3", "5"], "0.5:5:0.5"),
        (["0", "7", "10"], "0:10:1"),
        (["\u22121", "+1"], "-1:1:2"),
        ([".1", "0.2", "0.9"], "0.1:0.9:0.1"),
        (["1", "17", "660"], "1:660:1"),
        (["-9,952", "2,5", "8,125"], "-9.952:8.125"),
    ],
)
def test_any_scale(saved, cells, scale):
    assert str(read_ratings(saved(column("rating", *cells))).scale) == scale


@pytest.mark.parametrize(("cell", "unknown"), [("0.0", 0), ("?", "?"), ("NA", "na"), ("", "")])
def test_unknown_is_kept_as_nan(saved, cell, unknown):
    ratings = read_ratings(saved(column("rating", 1, cell, 5)), unknown=unknown, scale="1:5")
    np.testing.assert_array_equal(ratings.value, [1, np.nan, 5])


def test_a_rating_off_the_declared_scale(saved):
    path = saved(column("rating", 1, "", 4.5))
    with pytest.raises(InputError, match=r"line 4: '4\.5' .* not on the scale 1:5:1"):
        read_ratings(path, scale="1:5:1")
    with pytest.raises(InputError, match="not on the scale"):
        read_ratings(read_ratings(path), scale=(1, 4))


def test_slips_are_noted(saved):
    assert "1 row with 99" in read_ratings(saved(column("rating", 1, 3, 5, 99))).notes[0]
    ratings = read_ratings(saved("Ann,x,1\nann,x,2\n"))
    assert len(ratings.users) == 2
    assert "'Ann' and 'ann'" in ratings.notes[0]


@pytest.mark.parametrize(
    "cell",
    [
        *(f"{EVENING * unit:.0f}" for unit in (1, 1e3, 1e6, 1e9)),
        "2024-03-25 18:30",
        "2024-03-25T18:30:00.000Z",
        "2024-03-25T20:30:00+02:00",
        "2024-03-25 13:30:00 -0500",
        "2024/3/25 18:30:00 UTC",
        "25/03/2024 18:30",
        "25.03.24 18:30",
        "3/25/2024 6:30 PM",
        "March 25, 2024 at 6:30\u202fpm",
        "Mon, 25 Mar 2024 18:30:00 GMT",
        "45376.7708333333",
    ],
)
def test_times(saved, cell):
    times = read_ratings(saved(column("time", cell, "", "NA"))).time
    np.testing.assert_array_equal(times, [EVENING, np.nan, np.nan])
    assert read_ratings(saved(column("time", cell))).time[0] == EVENING


@pytest.mark.parametrize("cell", ["2024-03-25", "20240325", "25-Mar-24", "25th March 2024", 45376])
def test_dates(saved, cell):
    assert read_ratings(saved(column("date", cell))).time[0] == MIDNIGHT


def test_a_date_and_a_clock_column(saved):
    assert read_ratings(saved(column("date;time", "2024-03-25;18:30"))).time[0] == EVENING


@pytest.mark.parametrize("cell", ["2024-03-25 18:30", f"{EVENING:.0f}"])
def test_a_fourth_column_of_times_needs_no_header(saved, cell):
    assert read_ratings(saved(f"1,2,3,{cell}\n")).time[0] == EVENING


def test_day_and_month(saved):
    path = saved(column("date", "01/01/2024", "01/02/2024 10:00"))
    with pytest.raises(InputError, match=r"line 3: .* ambiguous.*--date-format"):
        read_ratings(path)
    assert np.ptp(read_ratings(path, date_format="%d/%m/%Y").time) == (31 * 24 + 10) * 3600
    assert np.ptp(read_ratings(path, date_format="%m/%d/%Y").time) == (24 + 10) * 3600
    assert (
        np.ptp(read_ratings(saved(column("date", "01/02/2024", "13/02/2024"))).time) == 12 * 86400
    )


@pytest.mark.parametrize("cell", ["soon", "2024-02-30", "2024-03-25 25:00", "3/25/24", "1.7E+09"])
def test_a_wrong_time_names_its_line(saved, cell):
    with pytest.raises(InputError, match="line 4"):
        read_ratings(saved(column("time", "25/03/2024", "26/03/2024", cell)))


def test_repeats_by_time(saved):
    start = 1_700_000_000
    answers = [(5, 9000), (1, 0), (2, 600), (2, 600), (3, 1201)]
    ratings = read_ratings(saved("".join(f"a,x,{r},{start + t}\n" for r, t in answers)))
    assert ratings.to_frame().select("rating", "trial").rows() == [(5, 3), (2, 1), (3, 2)]
    assert "dropped 2 rows" in ratings.notes[0]
    assert "kept 2 re-ratings" in ratings.notes[1]


def test_repeats_without_times_are_re_ratings(saved):
    ratings = read_ratings(saved("a,x,1\na,x,1\n"))
    assert ratings.trial.tolist() == [1, 2]
    assert "kept 1 re-rating" in ratings.notes[0]


def test_given_trials_never_merge(saved):
    text = "user,item,rating,trial,date\n" + "".join(
        f"a,{row},2024-01-01\n" for row in ("x,1,3", "x,2,1", "y,3,2", "x,4,3")
    )
    rows = read_ratings(saved(text)).to_frame().select("item", "rating", "trial").rows()
    assert rows == [("x", 2, 1), ("y", 3, 2), ("x", 4, 3)]


def test_kind_marks_topics(saved):
    ratings = read_ratings(saved(column("kind", "Topic", "item", "")))
    assert ratings.is_topic.tolist() == [True, False, False]


def test_ratings_may_be_typed_with_their_unit(saved):
    typed = ["4/5", "3,5 / 5", "4 Stars", "1 star", "2 out of 5 stars", "★★★☆☆", "5", "n/a"]
    text = "user;item;rating\n" + "".join(f"u;{at};{cell}\n" for at, cell in enumerate(typed))
    assert read_ratings(saved(text)).value.tolist() == [4, 3.5, 4, 1, 2, 3, 5]
    with pytest.raises(InputError, match=r"line 10: '8/10' .* another scale than '4/5'"):
        read_ratings(saved(text + "u;x;8/10\n"))


def test_months_may_be_named_in_other_languages(saved):
    days = {
        "25. März 2024 um 18:30": "03-25",
        "1er juillet 2024": "07-01",
        "lundi 3 juin 2024": "06-03",
        "5 de agosto de 2024": "08-05",
        "7-okt-24": "10-07",
        "2 gennaio 2024": "01-02",
    }
    text = "user;item;rating;date\n" + "".join(f"u;{at};3;{day}\n" for at, day in enumerate(days))
    times = read_ratings(saved(text)).to_frame()["time"]
    assert times.dt.strftime("%m-%d").to_list() == list(days.values())
