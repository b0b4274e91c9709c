import logging

import polars as pl
import pytest

import rateagain as ra
from rateagain.errors import InputError
from rateagain.files.pictures import with_pictures

WEB = "https://museum.example"


def matched(folder, works, files):
    for name in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    table = pl.DataFrame(
        {"id": list(works), "title": "Untitled", "picture": list(works.values())},
        schema_overrides={"picture": pl.String},
    )
    catalog = with_pictures(ra.read_catalog(table, picture="picture"), folder)
    pictures = dict(catalog.items.select("id", "picture").rows())
    return [pictures[work] for work in works], catalog.notes[-1]


@pytest.mark.parametrize(
    ("id", "value", "file"),
    [
        ("7", "halls/sea.jpg", "halls/sea.jpg"),
        ("7", "C:\\Scans\\Sea.TIF", "deep/er/sea.jpeg"),
        ("7", f"{WEB}/media/at%20sea.jpg?size=9", "At Sea.PNG"),
        ("7", f"{WEB}/media/sea", "sea.webp"),
        ("1975.1.2", None, "1975.1.2.jpg"),
        ("SK-A-1", f"{WEB}/other.jpg", "a/sk-a-1.TIFF"),
        (f"{WEB}/works/104/", None, "104.jpg"),
        (f"{WEB}/works#104", None, "104.svg"),
        ("urn:museum:104", None, "104.jpg"),
        ("\u00e9t\u00e9", None, "e\u0301te\u0301.jpg"),
    ],
)
def test_finds_a_file(tmp_path, id, value, file):
    pictures, note = matched(tmp_path, {id: value}, [file, "spare.jpg"])
    assert pictures == [file]
    assert "for 1 of 1 item. Did not use 1 picture, such as 'spare.jpg'" in note


@pytest.mark.parametrize(
    ("works", "files", "expected"),
    [
        # Addresses that end in a size, or in IIIF's one file name.
        (
            {"1000": f"{WEB}/a/1000", "2": f"{WEB}/b/1000"},
            ["1000.jpg"],
            ["1000.jpg", f"{WEB}/b/1000"],
        ),
        (
            {"1": f"{WEB}/a/default.jpg", "2": f"{WEB}/b/default.jpg"},
            ["default.jpg", "2.jpg"],
            [f"{WEB}/a/default.jpg", "2.jpg"],
        ),
        ({"1": "2.jpg", "2": None}, ["1.jpg", "2.jpg"], ["2.jpg", None]),
        ({"x": "a/1.jpg", "y": "b/1.jpg"}, ["b/1.jpg"], [None, "b/1.jpg"]),
        ({"x": "1.jpg", "y": "b/1.jpg"}, ["1.jpg", "b/1.jpg"], ["1.jpg", "b/1.jpg"]),
        ({"x": "1.jpg", "y": "b/1.jpg"}, ["b/1.jpg"], [None, "b/1.jpg"]),
        ({"x": "same.jpg", "y": "same.jpg"}, ["same.jpg"], ["same.jpg", "same.jpg"]),
        ({f"{WEB}/a/1": None, f"{WEB}/b/1": None}, ["1.jpg"], [None, None]),
        ({"aB": None, "Ab": None}, ["aB.jpg"], ["aB.jpg", None]),
        ({"1": None}, ["front/1.jpg", "back/1.jpg"], [None]),
        ({"1": None}, ["small/1.jpg", "1.tif", "1.jpg"], ["1.jpg"]),
    ],
)
def test_gives_no_work_anothers_picture(tmp_path, works, files, expected):
    assert matched(tmp_path, works, files)[0] == expected


def test_skips_what_the_portal_would_not_serve(tmp_path, caplog):
    folder = tmp_path / "pictures"
    folder.mkdir()
    (tmp_path / "out.jpg").touch()
    (folder / "1.jpg").symlink_to(tmp_path / "out.jpg")
    works = {"1": "../out.jpg", "2": None, "3": None}
    with caplog.at_level(logging.WARNING):
        assert matched(folder, works, [".old/2.jpg", "3.txt"])[0] == list(works.values())
        assert "holds no pictures" in caplog.text
        matched(folder, works, ["IMG_1.jpg"])
        assert "such as 'IMG_1.jpg', matches an item" in caplog.text
    with pytest.raises(InputError, match="not a folder"):
        matched(tmp_path / "missing", works, [])


@pytest.mark.parametrize("source", ["schema-org", "mauritshuis-edm.ttl", "."])
def test_the_mauritshuis(data_dir, source):
    museum = data_dir / "mauritshuis"
    catalog = with_pictures(ra.read_catalog(museum / source), museum / "images")
    local = catalog.items.filter(~pl.col("picture").str.starts_with("http"))
    assert len(local) == 126
    assert (local["picture"] == local["id"].str.extract(r"(\w+)$") + ".jpg").all()
    assert not catalog.topics["label"].str.starts_with("http").any()
    assert (catalog.topics["label"] == "Rembrandt van Rijn").sum() == 1
