"""Files as an analyst, a museum and a researcher have them."""

import io
from datetime import UTC, datetime
from pathlib import Path

import polars as pl
import pytest
from commands import run
from PIL import Image
from typer.testing import CliRunner

import rateagain as ra
from rateagain.cli.main import app
from rateagain.files import workbook_output
from rateagain.files.output import write_frames

WORKS = """Inv. No.,Title,Artist(s),Subjects,Image file
1,Harbour,"Post, Ada; Okafor, Ben","ships, winter",one.jpg
2,Untitled,"Post, Ada",ships,two.jpg
3,Untitled,"Okafor, Ben","flowers, winter",
4,1,"Post, Ada",flowers,
"""


@pytest.fixture(autouse=True)
def works(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("works.csv").write_text(WORKS)


def refusal(*words):
    result = CliRunner().invoke(app, words)
    assert result.exit_code == 2
    return result.output


def test_a_column_of_subjects_does_not_keep_cells_whole():
    topics = set(ra.read_catalog("works.csv").topics["label"])
    assert topics == {"Post, Ada", "Okafor, Ben", "ships", "winter", "flowers"}


def test_an_import_names_what_is_public_and_what_is_missing():
    Path("pictures").mkdir()
    Image.new("RGB", (4, 4)).save("pictures/one.jpg")
    said = run("import --db site.db --catalog works.csv --images pictures").stderr
    assert "Did not find 1 file that the catalogue names, such as 'two.jpg'" in said
    assert "topics of: Artist(s), Subjects." in said


@pytest.mark.parametrize(
    "command",
    [
        "recommend --rated {}=5",
        "recommend --rated 2=5 --exclude {}",
        "similar {}",
        "explain {} --rated 2=5",
        "ask --rated 2=5 --not-known {}",
    ],
)
def test_a_label_will_do_for_an_id(command):
    by_id, by_label = (
        run(f"{command.format(typed)} --catalog works.csv") for typed in ("1", "harbour")
    )
    assert by_label.stdout == by_id.stdout
    assert "Took 'harbour' for the id '1'" in by_label.stderr
    assert "Took" not in by_id.stderr  # Though another work's label is 1.


def test_a_label_must_name_one_work_once():
    start = "recommend", "--catalog", "works.csv", "--rated"
    assert "Give an id: '2', '3'" in refusal(*start, "Untitled=5")
    assert "two ratings" in refusal(*start, "Harbour=5", "--rated", "1=2")


def test_a_shops_column_names():
    Path("shop.csv").write_text(
        "Review No.;Cust. No.;Article No.;Article Name;Stars given;Submitted on;Channel\n"
        "R1;K-1;007;Rosé;4;25.03.2024 18:30;web\n"
    )
    when = datetime(2024, 3, 25, 18, 30, tzinfo=UTC)
    assert ra.read_ratings("shop.csv").to_frame().rows() == [("K-1", "007", 4, 1, when)]
    with Path("shop.csv").open("a") as file:
        file.write("R2;K-2;007;Rosé;5;26.03.2024 09:00;app\n")
    names = ra.read_catalog("shop.csv", label="Article Name")
    assert names.concepts.select("id", "label").rows() == [("007", "Rosé")]


def test_dates_under_an_unusual_name_get_a_note():
    Path("shop.csv").write_text("user,item,rating,Eingang\nann,a,4,25.03.2024\n")
    assert "ignored the dates in column 'Eingang'" in "".join(ra.read_ratings("shop.csv").notes)


def test_a_survey_sheet_is_told_to_be_wide():
    Path("day1.csv").write_text("Participant,Age,Sex,Rose,Musk\nP1,20,F,3,4\nP2,31,M,5,1\n")
    assert "no item and rating columns. If each row is a user" in refusal("noise", "day1.csv")


def test_evaluate_points_to_read_ratings():
    with pytest.raises(ra.InputError, match="option of read_ratings"):
        ra.evaluate("works.csv", user="Title")


def test_a_test_set_in_several_files():
    for name, rows in {"train": "a,x,1\nb,y,5\n", "one": "a,y,5\n", "two": "b,x,4\n"}.items():
        Path(f"{name}.csv").write_text(f"user,item,rating\n{rows}")
    result = run("evaluate train.csv --test one.csv --test two.csv --model user-mean")
    assert "testing on 2" in result.stderr
    assert len(pl.read_csv(io.StringIO(result.stdout))) == 1


def test_a_workbook_keeps_text_as_text():
    ids = ["007", "=1+1", "{=1+1}", "Rosé", "https://example.org/"]
    frame = pl.DataFrame({"user": "ann", "item": ids, "rating": 4.2, "trial": 1})
    frame = frame.with_columns(time=datetime(2024, 3, 25, 18, 30, 5, tzinfo=UTC))
    write_frames([frame[:0], frame.cast({"rating": pl.Float32})], "out.xlsx")
    assert ra.read_ratings("out.xlsx").to_frame().rows() == frame.rows()


def test_a_workbook_never_makes_a_time_later():
    when = datetime(2024, 3, 25, 18, 30, 5, 123_900, tzinfo=UTC)
    write_frames([pl.DataFrame({"user": "ann", "item": "a", "rating": 4, "time": when})], "a.xlsx")
    read = ra.read_ratings("a.xlsx").to_frame()["time"][0]
    assert 0 <= (when - read).total_seconds() < 0.002


def test_a_workbook_is_never_cut_short(monkeypatch):
    monkeypatch.setattr(workbook_output, "MOST_ROWS", 2)
    for cells in ["a", "b", "c"], ["a" * 40_000]:
        with pytest.raises(ra.InputError, match="holds only"):
            write_frames([pl.DataFrame({"item": cells})], "out.xlsx")
    assert not Path("out.xlsx").exists()
