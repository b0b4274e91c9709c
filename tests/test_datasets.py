"""Fetching, from a server on loopback that holds simulated ratings in MovieLens's layouts."""

import hashlib
import io
import re
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from zipfile import ZipFile

import pytest

import rateagain as ra
from rateagain.datasets.releases import RELEASES

ROWS = [
    (user, item, 1 + user * item % 5, 900_000_000 + 977 * user + item)
    for user in range(1, 31)
    for item in range(1, 21)
    if (user + item) % 3
]
FILMS = {item: f"Café {item}: the Return, The (199{item % 10})" for item in range(1, 21)}
GENRES = ("Action|Comedy", "Drama")


def lines(separator, rows, encoding="utf-8"):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows).encode(encoding)


def members_of(name):
    if name == "ml-100k":
        flags = [[int(place in own) for place in range(19)] for own in ((1, 5), (8,))]
        films = [
            (item, title, "01-Jan-1995", "", f"http://films.example/{item}", *flags[item % 2])
            for item, title in FILMS.items()
        ]
        return {"u.data": lines("\t", ROWS), "u.item": lines("|", films, "latin-1"), "README": "."}
    if name in ("ml-1m", "ml-10m"):
        films = [(item, title, GENRES[item % 2]) for item, title in FILMS.items()]
        encoding = "latin-1" if name == "ml-1m" else "utf-8"
        return {"ratings.dat": lines("::", ROWS), "movies.dat": lines("::", films, encoding)}
    films = [(item, f'"{title}"', GENRES[item % 2]) for item, title in FILMS.items()]
    return {
        "ratings.csv": b"userId,movieId,rating,timestamp\n" + lines(",", ROWS),
        "movies.csv": b"movieId,title,genres\n" + lines(",", films),
    }


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        content = self.server.archives.get(self.path)
        if content is None:
            self.send_error(404)
            return
        self.send_response(200)
        if self.server.states_length:
            self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[: self.server.cut_at])

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def mirror(monkeypatch, tmp_path):
    """For every test here, so that none can reach the real address."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.archives, server.requests, server.cut_at, server.states_length = {}, 0, None, True
        server.address = f"http://127.0.0.1:{server.server_port}/sets"
        monkeypatch.setenv("RATEAGAIN_MIRROR", server.address)
        monkeypatch.setenv("RATEAGAIN_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def publish(mirror, monkeypatch):
    def publish(name, members=None, is_known=True):
        packed, folder = io.BytesIO(), "ml-10M100K" if name == "ml-10m" else name
        with ZipFile(packed, "w") as archive:
            for member, content in (members or members_of(name)).items():
                archive.writestr(f"{folder}/{member}", content)
        mirror.archives[f"/sets/{name}.zip"] = packed.getvalue()
        sha256 = hashlib.sha256(packed.getvalue()).hexdigest()
        if is_known:
            monkeypatch.setitem(RELEASES, name, RELEASES[name]._replace(sha256=sha256))
        return sha256

    return publish


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ra.datasets.names())
def test_each_layout_is_read_with_only_the_note_on_terms(name, publish, caplog):
    publish(name)
    ratings, catalog = ra.datasets.fetch(name)
    expected = [(str(user), str(item), rating) for user, item, rating, _ in ROWS]
    assert ratings.to_frame().select("user", "item", "rating").rows() == expected
    assert ratings.time.tolist() == [row[3] for row in ROWS]
    assert dict(catalog.items.select("id", "label").rows()) == {str(i): t for i, t in FILMS.items()}
    assert ("2", "genres", "genres:Comedy") in catalog.links.rows()
    assert ["GroupLens" in note for note in caplog.messages] == [True]


def test_the_manuals_examples_run(publish, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ra.datasets.names():
        publish(name)
    page = (Path(__file__).parent.parent / "docs/datasets.md").read_text()
    names = {}
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert names["rec"].recommend("1", n=1)["label"][0] in FILMS.values()
    assert all(f"`{name}`" in page for name in ra.datasets.names())


def test_the_second_call_is_silent_and_needs_no_server(publish, mirror, caplog):
    publish("ml-100k")
    first = ra.datasets.movielens("100K")
    caplog.clear()
    assert ra.datasets.fetch("ml-100k").catalog.equals(first.catalog)
    assert (mirror.requests, caplog.messages) == (1, [])


def test_a_whole_dataset_is_not_mistaken_for_ratings(publish):
    publish("ml-1m")
    with pytest.raises(ra.InputError, match="the catalogue apart"):
        ra.fit(ra.datasets.fetch("ml-1m"))


def test_only_the_expected_members_are_unpacked(publish, tmp_path):
    large = bytes(3 * 2**20 + 5)
    publish("ml-100k", members_of("ml-100k") | {"u.user": large, "../../outside": "x"})
    ra.datasets.download("ml-100k", cache=tmp_path / "own")
    unpacked = {f"own/ml-100k/{name}" for name in ("u.data", "u.item", "README")}
    assert files_in(tmp_path) == {"own/ml-100k.zip", *unpacked}


@pytest.mark.parametrize(("damaged", "requests"), [("ml-1m/ratings.dat", 1), ("ml-1m.zip", 2)])
def test_a_damaged_cache_is_mended(damaged, requests, publish, mirror):
    publish("ml-1m")
    path = ra.datasets.download("ml-1m").parent / damaged
    right = path.read_bytes()
    path.write_bytes(right.replace(b"::5::", b"::1::"))
    ra.datasets.download("ml-1m")
    assert (path.read_bytes(), mirror.requests) == (right, requests)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"cut_at": 500}, "cut off"),
        ({"cut_at": 500, "states_length": False}, "does not have the checksum"),
        ({"archives": {"/sets/ml-1m.zip": b"<p>Sign in to this network"}}, "not have the checksum"),
        ({"archives": {}}, "404 Not Found"),
    ],
)
def test_a_failed_download_leaves_nothing(fault, message, publish, mirror, tmp_path):
    publish("ml-1m")
    vars(mirror).update(fault)
    with pytest.raises(ra.UnavailableError, match=message):
        ra.datasets.fetch("ml-1m")
    assert not files_in(tmp_path)


def test_offline_the_message_says_where_a_copy_goes(publish, mirror, tmp_path, capfd):
    publish("ml-1m")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"http://me:secret@127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(ra.UnavailableError, match="cannot be reached") as failure:
            ra.datasets.fetch("ml-1m", mirror=address)
        assert "secret" not in str(failure.value) + capfd.readouterr().err
        assert not files_in(tmp_path)
        place = re.search(r"put a copy at (.*)\.$", str(failure.value))[1]
        Path(place).write_bytes(mirror.archives["/sets/ml-1m.zip"])
        assert len(ra.datasets.fetch("ml-1m", mirror=address).ratings) == len(ROWS)


def test_a_replaced_archive_is_taken_only_with_its_checksum(publish):
    sha256 = publish("ml-latest-small", is_known=False)
    with pytest.raises(ra.UnavailableError, match=r"may have replaced.*sha256="):
        ra.datasets.fetch("ml-latest-small")
    assert len(ra.datasets.fetch("ml-latest-small", sha256=sha256).ratings) == len(ROWS)


def test_an_archive_of_something_else_is_not_kept(publish, tmp_path):
    sha256 = publish("ml-1m", {"other.txt": "x"}, is_known=False)
    with pytest.raises(ra.InputError, match=r"lacks ml-1m/ratings\.dat"):
        ra.datasets.fetch("ml-1m", sha256=sha256)
    assert not files_in(tmp_path)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": "ml-latest-smal"}, "Did you mean 'ml-latest-small'"),
        ({"name": "1m", "mirror": "/a/folder"}, "not an http"),
        ({"name": "1m", "sha256": "abc"}, "64 hexadecimal"),
    ],
)
def test_bad_arguments_are_refused_before_any_request(arguments, message, mirror):
    with pytest.raises(ra.InputError, match=message):
        ra.datasets.fetch(**arguments)
    assert not mirror.requests


def test_a_cache_that_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ra.UnavailableError, match="Name another folder"):
        ra.datasets.fetch("ml-1m", cache=tmp_path / "file")


@pytest.mark.parametrize(
    ("name", "summary", "films"),
    [
        ("ml-100k", "100,000 ratings by 943 users of 1,682 items", 1682),
        ("ml-latest-small", "100,836 ratings by 610 users of 9,724 items", 9742),
    ],
)
def test_the_real_files(name, summary, films, publish, data_dir):
    publish(name, {path.name: path.read_bytes() for path in (data_dir / name).iterdir()})
    ratings, catalog = ra.datasets.fetch(name)
    assert ratings.summary.startswith(summary)
    assert (len(catalog.items), ratings.notes, catalog.notes) == (films, (), ())
    assert catalog.items["label"].str.contains("Misérables").any()
