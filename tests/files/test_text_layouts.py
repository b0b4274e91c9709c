"""One table, saved in many ways, gives one result."""

import gzip
import io
import logging
import os
import subprocess
import sys

import polars as pl
import pytest

from rateagain.errors import InputError
from rateagain.files import limits
from rateagain.files.ratings import read_ratings

ROWS = [("1", "007", 4.5, 1), ("1", "20", 3.0, 1), ("2", "007", 0.0, 1)]
BODY = "1,007,4.5\n1,20,3\n2,007,0\n"
CLEAN = "user,item,rating\n" + BODY
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")

SAME = {
    "clean": CLEAN,
    "no final line feed": CLEAN.strip(),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "decimal commas": EUROPEAN,
    "decimal commas, no header": EUROPEAN.partition("\n")[2],
    "decimal commas, spaces": EUROPEAN.partition("\n")[2].replace(";", " "),
    "quoted decimal comma": CLEAN.replace("4.5", '"4,5"'),
    "excel hint": "sep=;\n" + EUROPEAN,
    "titles": "My film ratings\nExported on Monday, by Ann\n\n" + CLEAN,
    "padded title": "Ratings,,\n,,\n" + CLEAN,
    "title that names a role": "User,Ann\n" + CLEAN,
    "title, no header": "My film ratings\n\n" + BODY,
    "comments": "# columns: user, item, rating\n" + CLEAN + "# the end\n",
    "commented header": "# " + CLEAN,
    "empty rows": "\n\n" + CLEAN.replace("\n", "\n,,\n\n  \n"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separators in rows only": "user,item,rating\n" + BODY.replace("\n", ",\n"),
    "left margin": "".join(f",{line}\n" for line in CLEAN.split()),
    "padded": CLEAN.replace(",", " , "),
    "aligned": "user  item  rating\n  1   007\t4.5 \n  1   20    3\n  2   007   0\n",
    "quoted": '"user","item","rating"\n"1","007","4.5"\n"1","20",3\n2,"007",0\n',
    "quoted and padded": 'user, item, rating\n1, "007" , 4.5\n1, "20", 3\n2, 007, 0\n',
    "quoted with spaces": '"user" "item" "rating"\n1 "007" 4.5\n1  "20" 3 \n2 007 0\n',
    "usual names": "Stars,Movie ID,userId\n4.5,007,1\n3,20,1\n0,007,2\n",
    "remarks in names": "user_id:token,item_id:token,Rating (0-5)\n" + BODY,
    "id beats title": "title,movieId,user,rating\na,007,1,4.5\nb,20,1,3\na,007,2,0\n",
    "unusual names": "wer,was,wie\n" + BODY,
    "pandas index": ",user,item,rating\n0,1,007,4.5\n1,1,20,3\n2,2,007,0\n",
    "joined files": "\ufeffuser,item,rating\n1,007,4.5\n\ufeffuser,item,rating\n1,20,3\n2,007,0\n",
    "other digits": CLEAN.replace("4.5", "\uff14\uff0e\uff15").replace(",3", ",+3e0"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    **{f"{mark!r}": CLEAN.replace(",", mark) for mark in (";", "\t", "|", "::", " ")},
    **{f"{mark!r}, no header": BODY.replace(",", mark) for mark in (*",;\t| ", "::")},
}


@pytest.mark.parametrize("layout", SAME)
def test_same_result(saved, layout):
    assert read_ratings(saved(SAME[layout])).to_frame().rows() == ROWS


@pytest.mark.parametrize(
    ("text", "item"),
    [
        ('a,12" single,4\nb,7" single,3\n', '12" single'),
        ('a,"Good, Bad, ""Ugly""",4\n', 'Good, Bad, "Ugly"'),
        ('a,"Heroes" (live),4\n', '"Heroes" (live)'),
        ('a,"two\nlines",4\n', "two\nlines"),
        ("a;Good, Bad, Ugly;4\n", "Good, Bad, Ugly"),
        ("a::Alien: Resurrection, The::4\n", "Alien: Resurrection, The"),
        ("Ann Lee,The Big Sleep,4\n", "The Big Sleep"),
        ("a,NA,4\n", "NA"),
        ("[a],[REC],4\n", "[REC]"),
        ("a,Ame\u0301lie\u00a0II,4\n", "Amélie II"),
    ],
)
def test_awkward_ids(saved, text, item):
    assert read_ratings(saved(text)).to_frame()["item"][0] == item


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it is empty"),
        ("user,item,rating\n", "a header and no rows"),
        ("user,item,rating\n1,2,\n", "every answer is empty"),
        ("Title\n\n" + CLEAN + "\n3,4,good\n", "line 8: 'good' in column 'rating' is not a number"),
        ('user,item,rating\n1,"a\nb",3\n1,2,x\n', "line 4: 'x'"),
        ("sep=;\n" + EUROPEAN + "3;4;inf\n", "line 6: 'inf'"),
        (CLEAN + "Total,,99\n", "line 5: no item"),
        (CLEAN + "3,4,2,5\n", "line 5: '5' in column 4 lies beyond the header"),
        (CLEAN + BODY * 100 + "3,4,2,5\n", "line 305: '5' in column 4"),
        (CLEAN + '3,"open,2\n4,5,1\n', "line 5: the quote .* is not closed"),
        ("1,2,3,1\n1,2,4,2\n", "line 1: with no header, '1' in column 4 .*--trial-column 4"),
        (",2,3,881250949\n1,2,3,881250949\n", "line 1: no user"),
        ('// ratings\n{"user": 1}\n', "line 1: not valid JSON"),
        ("1,2\n3,4\n", "line 1: no rating column"),
        ("user,item,timestamp\n1,2,881250949\n", "no rating column .*--rating-column"),
        ("user,item,rating,Rating\n1,2,3,4\n", "both .* --rating-column"),
        ("user;item;rating\n1;2;1,234\n", "line 2: .* decimals or thousands"),
        ("user,item,rating,trial\n1,2,3,1.5\n", "line 2: '1.5' .* not a trial"),
        ("user,item,rating,kind\n1,2,3,item\n2,2,3,topic\n", "line 2: .* same id a topic"),
        ("user,item,rating,kind\n1,2,3,item\n2,3,3,film\n", "line 3: .* not a kind"),
        (bytes(range(256)), "--encoding"),
        (gzip.compress(CLEAN.encode())[:-9], "damaged gzip"),
        (b"PAR1\0\0\0", "Parquet"),
        (b"PK\3\4 not a zip", "not a workbook"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_refusals_name_file_line_and_cause(saved, content, message):
    with pytest.raises(InputError, match=rf"ratings\.csv.*{message}"):
        read_ratings(saved(content))


@pytest.mark.parametrize("form", ["{:.1f}", "{:.18e}"])
def test_ids_that_passed_through_floats(saved, form):
    ratings = read_ratings(saved(" ".join(map(form.format, (7, 120, 4)))))
    assert ratings.to_frame().rows() == [("7", "120", 4, 1)]
    assert "such as 7.0 as 7" in ratings.notes[0]
    assert read_ratings(saved("a,1.0,4\na,1.5,4\n")).items.ids.to_list() == ["1.0", "1.5"]


def test_latin_1_is_read_and_noted(saved):
    ratings = read_ratings(saved("user,item,rating\nJosé,Amélie,4\n".encode("latin-1")))
    assert ratings.to_frame().row(0)[:2] == ("José", "Amélie")
    assert "Latin-1" in ratings.notes[0]


def test_options_override_detection(saved):
    path = saved("x~Иван~4~1\n".encode("cp1251"))
    ratings = read_ratings(path, user=2, item="1", trial=4, separator="~", encoding="cp1251")
    assert ratings.to_frame().rows() == [("Иван", "x", 4, 1)]
    with pytest.raises(InputError, match="line 1: the text is not utf-8"):
        read_ratings(path, encoding="utf-8")


def test_columns_by_name(saved):
    path = saved("Survey\nwho,note,what,points\nann,,x,2\n")
    assert len(read_ratings(path, user="Who", item="what", rating="points")) == 1
    with pytest.raises(InputError, match="Did you mean 'points'"):
        read_ratings(path, user="who", item="what", rating="point")
    with pytest.raises(InputError, match="no column 9"):
        read_ratings(path, user="who", rating=9)


def test_skipped_rows_are_noted_and_logged(saved, caplog):
    with caplog.at_level(logging.WARNING, "rateagain"):
        ratings = read_ratings(saved("Title\n" + CLEAN + "3,1,\n3,2,NaN\n3,3,n/a\n3,4\n"))
    assert ratings.to_frame().rows() == ROWS
    assert list(ratings.notes) == caplog.messages
    assert "skipped 1 row above" in ratings.notes[0]
    assert "skipped 4 rows without a rating, as unrated (first at line 6)" in ratings.notes[1]


def test_a_clean_file_has_no_notes(saved):
    assert read_ratings(saved(CLEAN)).notes == ()


def test_a_name_is_literal(saved, tmp_path):
    assert len(read_ratings(saved(CLEAN, "a[1]*.csv"))) == 3
    with pytest.raises(InputError, match="no such file"):
        read_ratings(tmp_path / "*.csv")


def test_standard_input_and_pipes(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    assert read_ratings("-").to_frame().rows() == ROWS
    reading, writing = os.pipe()
    os.write(writing, CLEAN.encode())
    os.close(writing)
    assert read_ratings(f"/dev/fd/{reading}").to_frame().rows() == ROWS
    os.close(reading)


def test_limits(saved):
    with pytest.raises(InputError, match="line 5: longer than"):
        read_ratings(saved(CLEAN + "x" * (limits.LONGEST_LINE + 1)))
    with pytest.raises(InputError, match=r"line 5: .* the limit is"):
        read_ratings(saved(CLEAN + "," * limits.MOST_COLUMNS))
    with pytest.raises(InputError, match=r"line 5: .* rows lack"):
        read_ratings(saved(CLEAN + "," * 50_000 + "\n" * 1000))
    with pytest.raises(InputError, match="unpacks to over"):
        read_ratings(saved(gzip.compress(b"\n" * 2**20) * 100))


def test_reading_text_imports_no_heavy_library(saved):
    script = (
        "import sys; from rateagain.files.ratings import read_ratings; read_ratings(sys.argv[1]);"
        "assert not {'pandas', 'pyarrow', 'fastexcel'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, saved(CLEAN)], check=True)


@pytest.mark.parametrize(
    ("name", "rows", "scale"),
    [
        ("ml-100k/u.data", 100_000, "1:5:1"),
        ("ml-100k/u1.base", 80_000, "1:5:1"),
        ("ml-1m/ratings.csv", 1_000_209, "1:5:1"),
        ("ml-latest-small/ratings.csv", 100_836, "0.5:5:0.5"),
        ("keller-odours/ratings.csv", 93_234, "1:7:1"),
        ("germine-images/ratings.csv", 201_110, "1:7:1"),
        ("frame-music-images/ratings.csv", 11_340, "1:9:1"),
        ("mindreader/ratings.csv", 41_200, "-1:1:2"),
    ],
)
def test_real_files_need_no_options(data_dir, name, rows, scale):
    ratings = read_ratings(data_dir / name)
    assert (len(ratings), str(ratings.scale), ratings.notes) == (rows, scale, ())
    if name.endswith(".csv"):
        plain = pl.read_csv(data_dir / name, infer_schema=False)
        assert ratings.items.take(ratings.item).to_list() == plain.to_series(1).to_list()


@pytest.mark.parametrize(
    ("last", "users"), [("Total,6,8", 2), ("Average:,3,4", 2), ("total,5,5", 3)]
)
def test_a_last_row_is_skipped_only_if_it_sums_up_the_others(saved, last, users):
    text = f"```csv\nAbout,Films,\nuser,Up,Jaws\nann,4,5\nbob,2,3\n{last}\n```\n"
    assert len(read_ratings(saved(text), wide=True).users) == users


def test_an_empty_column_with_no_header_is_named(tmp_path):
    path = tmp_path / "gap.csv"
    path.write_text("u1,,a,4\nu2,,b,3\nu1,,b,5\n")
    with pytest.raises(InputError, match="column 2 would be the item, but it is empty"):
        read_ratings(path)
    assert len(read_ratings(path, user=1, item=3, rating=4)) == 3
