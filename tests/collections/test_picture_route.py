import asyncio
import os
import threading
from io import BytesIO

import httpx
import numpy as np
import pytest
from fastapi import FastAPI
from PIL import Image

from rateagain.files import thumbnails
from rateagain.web.portal import pictures
from rateagain.web.portal.pictures import picture_url, router

RED = (200, 30, 30)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "pictures").mkdir()
    Image.new("RGB", (1000, 500), RED).save(tmp_path / "pictures/red.jpg")
    return tmp_path / "pictures"


@pytest.fixture
def get(folder):
    app = FastAPI()
    app.include_router(router(folder))

    async def ask(url, headers):
        transport = httpx.ASGITransport(app)
        async with httpx.AsyncClient(transport=transport, base_url="http://portal") as client:
            return await client.get(url, headers=headers)

    return lambda url, headers=None: asyncio.run(ask(url, headers))


def opened(response):
    assert response.status_code == 200
    return Image.open(BytesIO(response.content))


@pytest.mark.parametrize(
    ("picture", "width", "url"),
    [
        ("a b/#1?.jpg", 300, "/pictures/a%20b/%231%3F.jpg?w=400"),
        ("1.jpg", 9000, "/pictures/1.jpg?w=1600"),
        ("1.svg", 300, "/pictures/1.svg"),
        ("https://m.example/1.jpg", 300, "https://m.example/1.jpg"),
        (
            "https://m.example/i/full/843,/0/default.jpg",
            400,
            "https://m.example/i/full/400,/0/default.jpg",
        ),
        (
            "https://m.example/i/full/843,/0/default.jpg",
            800,
            "https://m.example/i/full/843,/0/default.jpg",
        ),
        (
            "https://m.example/i/full/max/0/default.jpg",
            700,
            "https://m.example/i/full/800,/0/default.jpg",
        ),
        *(
            (bad, 300, None)
            for bad in (None, "", "javascript:alert(1)", "data:image/png;base64,AA")
        ),
        *(
            (bad, None, None)
            for bad in ("//m.example/1.jpg", "file:///1.jpg", "../1.jpg", "https://")
        ),
    ],
)
def test_picture_url(picture, width, url):
    assert picture_url(picture, width) == url


def test_serves_the_original_and_thumbnails_which_browsers_keep(folder, get):
    assert get("/pictures/red.jpg").content == (folder / "red.jpg").read_bytes()
    small = get("/pictures/red.jpg?w=400")
    assert opened(small).size == (400, 200)
    assert opened(get("/pictures/red.jpg?w=1600")).size == (1000, 500)
    assert "max-age" in small.headers["Cache-Control"]
    known = {"If-None-Match": small.headers["ETag"]}
    assert get("/pictures/red.jpg?w=400", known).status_code == 304
    Image.new("RGB", (800, 800)).save(folder / "red.jpg")
    assert opened(get("/pictures/red.jpg?w=400", known)).size == (400, 400)


def test_an_svg_is_sandboxed(folder, get):
    (folder / "a.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    headers = get("/pictures/a.svg").headers
    assert headers["Content-Type"].startswith("image/svg+xml")
    assert headers["X-Content-Type-Options"] == "nosniff"
    assert {"sandbox", "default-src 'none'"} <= set(headers["Content-Security-Policy"].split("; "))


def test_serves_nothing_but_the_folders_pictures(folder, get):
    outside = folder.parent / "private.jpg"
    for file in outside, folder / ".hidden.jpg", folder / "notes.txt":
        file.write_bytes((folder / "red.jpg").read_bytes())
    links = {"out.jpg": outside, "up": folder.parent, "loop.jpg": "loop.jpg", "in.jpg": "red.jpg"}
    for name, target in (links | {"notes.jpg": "notes.txt", "shown.jpg": ".hidden.jpg"}).items():
        (folder / name).symlink_to(target)
    (folder / "folder.jpg").mkdir()
    os.mkfifo(folder / "pipe.jpg")
    refused = [
        *(
            "%2e%2e/private.jpg",
            "..%2fprivate.jpg",
            str(outside),
            "red.jpg%00.jpg",
            "x" * 999 + ".jpg",
        ),
        *("out.jpg", "up/private.jpg", "loop.jpg", "notes.jpg", "shown.jpg", ".hidden.jpg", ""),
        *("notes.txt", "folder.jpg", "pipe.jpg", "missing.jpg", "red.jpg?w=401", "red.jpg?w=x"),
    ]
    assert [path for path in refused if get("/pictures/" + path).status_code != 404] == []
    assert get("/pictures/in.jpg").status_code == 200


@pytest.mark.parametrize(
    ("name", "image", "colour"),
    [
        ("inks.jpg", Image.new("RGB", (900, 600), RED).convert("CMYK"), (*RED, 255)),
        ("inks.tif", Image.new("RGB", (900, 600), RED).convert("CMYK"), (*RED, 255)),
        ("deep.png", Image.fromarray(np.full((600, 900), 2**15, "<u2")), (127, 127, 127, 255)),
        ("deep.tif", Image.fromarray(np.full((600, 900), 2**15, ">u2")), (127, 127, 127, 255)),
        ("clear.png", Image.new("RGBA", (900, 600), (*RED, 128)), (*RED, 128)),
        ("few.gif", Image.new("RGB", (900, 600), RED).quantize(), (*RED, 255)),
        ("bits.tif", Image.new("1", (900, 600), 1), (255, 255, 255, 255)),
    ],
)
def test_thumbnails_keep_their_colour(folder, get, name, image, colour):
    image.save(folder / name)
    small = opened(get(f"/pictures/{name}?w=200"))
    assert small.size == (200, 133)
    assert small.convert("RGBA").getpixel((50, 50)) == pytest.approx(colour, abs=5)


@pytest.mark.parametrize("name", ["turned.jpg", "turned.png", "turned.tif"])
def test_thumbnails_are_upright(folder, get, name):
    image, exif = Image.new("L", (1200, 600)), Image.Exif()
    image.paste(255, (0, 0, 600, 600))
    exif[0x0112] = 6
    image.save(folder / name, exif=exif)
    small = opened(get(f"/pictures/{name}?w=200"))
    assert (small.size, dict(small.getexif())) == ((200, 400), {})
    assert small.getpixel((100, 50)) > 250 > 5 > small.getpixel((100, 350))


def test_browsers_never_get_a_tiff(folder, get):
    Image.new("RGB", (90, 60)).save(folder / "a.tif")
    assert opened(get("/pictures/a.tif")).format == "JPEG"


def test_huge_and_damaged_files_are_not_found(folder, get):
    Image.new("1", (9000, thumbnails.MOST_PIXELS // 9000 + 1)).save(folder / "huge.png")
    (folder / "cut.jpg").write_bytes((folder / "red.jpg").read_bytes()[:900])
    (folder / "text.jpg").write_text("not a picture")
    for name in "huge.png", "cut.jpg", "text.jpg":
        assert get(f"/pictures/{name}?w=200").status_code == 404


def test_thumbnails_are_made_off_the_loop_and_the_least_used_forgotten(get, monkeypatch):
    made = []

    def counting(path, width):
        assert threading.current_thread() is not threading.main_thread()
        made.append(width)
        return thumbnails.Thumbnail(bytes(40_000), "image/jpeg")

    monkeypatch.setattr(pictures, "thumbnail", counting)
    monkeypatch.setattr(pictures, "CACHE_BYTES", 100_000)
    for width in 200, 400, 200, 800, 200, 400:
        assert get(f"/pictures/red.jpg?w={width}").status_code == 200
    assert made == [200, 400, 800, 400]


def test_a_large_jpeg_is_read_at_a_fraction_of_its_size_unless_progressive(folder, monkeypatch):
    monkeypatch.setattr(thumbnails, "MOST_PIXELS", 200_000)
    Image.new("RGB", (1000, 500)).save(folder / "progressive.jpg", progressive=True)
    assert thumbnails.thumbnail(folder / "red.jpg", 200) is not None
    assert thumbnails.thumbnail(folder / "progressive.jpg", 200) is None
