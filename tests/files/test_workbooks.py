"""Workbooks as people save them."""

from datetime import date

import pytest
import xlsxwriter

import rateagain as ra

RATINGS = [["User", "Item", "Rating"], ["ann", "a", 4], ["bo", "a", 5], ["ann", "b", 3]]
WORKS = [["id", "title", "artist"], [1, "Sea", "Ada Post"], [2, "Sky", "Ada Post"]]


@pytest.fixture
def workbook(tmp_path):
    def save(*sheets, hide_first=False):
        path = tmp_path / "book.xlsx"
        with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yy"}) as book:
            for rows in sheets:
                sheet = book.add_worksheet()
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
                    if "#DIV/0!" in row:
                        sheet.write_formula(number, row.index("#DIV/0!"), "=1/0", None, "#DIV/0!")
            if hide_first:
                sheet.activate()
                book.worksheets()[0].hide()
        return path

    return save


def rows_of(ratings):
    return list(map(list, ratings.to_frame().select("user", "item", "rating").rows()))


@pytest.mark.parametrize("details", [["Year", 2024, "Wave", 2], ["Answers", 3, date(2024, 3, 5)]])
def test_details_as_wide_as_the_table_are_a_title(workbook, details):
    ratings = ra.read_ratings(workbook([details, [], *RATINGS]))
    assert rows_of(ratings) == RATINGS[1:]
    assert "skipped 1 row above the table" in ratings.notes[0]


def test_a_remark_below_the_table_is_no_item(workbook):
    catalog = ra.read_catalog(workbook([*WORKS, [], ["Source: the museum"], ["As of May"]]))
    assert catalog.items["id"].to_list() == ["1", "2"]
    assert "skipped 2 rows below the table" in catalog.notes[0]


@pytest.mark.parametrize("last", [[["Third work"]], [[], ["c3"]], [[], ["Third work", "Land"]]])
def test_a_last_row_that_may_be_an_item_stays(workbook, last):
    assert len(ra.read_catalog(workbook([*WORKS, *last])).items) == 3


def test_a_hidden_sheet_is_read_only_by_name(workbook):
    path = workbook([RATINGS[0], ["old", "a", 1]], RATINGS, hide_first=True)
    assert rows_of(ra.read_ratings(path)) == RATINGS[1:]
    assert rows_of(ra.read_ratings(path, sheet=1)) == [["old", "a", 1]]


def test_a_narrow_summary_before_the_ratings_is_passed_over(workbook):
    path = workbook([["Item", "Rating"], ["a", 4.5]], RATINGS)
    assert rows_of(ra.read_ratings(path)) == RATINGS[1:]


def test_a_failed_formula_is_not_dropped_in_silence(workbook):
    path = workbook([["user", "a", "b"], ["ann", 4, "#DIV/0!"], ["bo", 2, 3]])
    ratings = ra.read_ratings(path, wide=True)
    assert len(ratings) == 3
    assert "in cell C2" in ratings.notes[0]


def test_items_with_only_a_title_are_no_remarks(workbook):
    rows = [["title", "artist"], ["Irises", "Van Gogh"], ["Milkmaid", "Vermeer"], []]
    assert len(ra.read_catalog(workbook([*rows, ["The Night Watch"], ["Black Square"]])).items) == 4


def test_ratings_above_a_header_are_no_title(workbook):
    rows = [[1, 2, 3], [1, 3, 4], [], ["user", "item", "rating"], [3, 3, 3], [4, 4, 4]]
    with pytest.raises(ra.InputError, match="row 4"):
        ra.read_ratings(workbook(rows))
