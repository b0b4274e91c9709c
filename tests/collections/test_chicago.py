"""Against a stand-in on loopback that enforces the museum's documented limits."""

import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from rateagain.errors import InputError, UnavailableError
from rateagain.files.catalogs import chicago


def record(id, **changes):
    return {
        "id": id,
        "title": f"Work {id}",
        "image_id": f"image-{id}",
        "is_public_domain": True,
        "description": "<p>Boats &amp; <em>gulls</em>.</p>\n<p>At dawn.</p>",
        "date_start": 1872,
        "date_end": 1873,
        "artist_titles": [f"Painter {id % 7}"],
        "subject_titles": ["Venice, Italy", "boats"],
        "style_titles": ["Impressionism"] if id % 2 else [],
        "technique_titles": ["etching"],
    } | changes


class Museum(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Search)
        self.records, self.mishaps, self.times, self.breaches, self.now = [], {}, [], [], 0

    def sleep(self, seconds):
        self.now += seconds

    def fetch(self, most):
        address = f"http://127.0.0.1:{self.server_port}/api/v1"
        return chicago.fetch_chicago(most, address, self.sleep)

    def answer(self, path, headers):
        self.times.append(self.now)
        url = urlsplit(path)
        search = json.loads(parse_qs(url.query)["params"][0])
        page, limit = search["page"], search["limit"]
        rules = {
            "path": url.path == "/api/v1/artworks/search",
            "agent": "rateagain" in headers.get("AIC-User-Agent", ""),
            "rate": sum(time > self.now - 60 for time in self.times) <= 60,
            "depth": limit <= 100 and page >= 1 and page * limit <= 10_000,
        }
        if broken := [name for name, is_kept in rules.items() if not is_kept]:
            self.breaches += broken
            return 403, {}, ""
        if mishap := self.mishaps.get(len(self.times)):
            return mishap
        found = [each for each in self.records if self.matches(each, search["query"])]
        shown = found[(page - 1) * limit : page * limit]
        data = [{name: each.get(name) for name in search["fields"]} for each in shown]
        return 200, {}, json.dumps({"pagination": {"total": len(found)}, "data": data})

    def matches(self, record, query):
        return all(
            each["term"].items() <= record.items()
            if "term" in each
            else record[each["exists"]["field"]]
            for each in query["bool"]["must"]
        )


class Search(BaseHTTPRequestHandler):
    def do_GET(self):
        status, headers, body = self.server.answer(self.path, self.headers)
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())


@pytest.fixture
def museum(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Museum() as server:
        server.records = [record(id) for id in range(1, 251)]
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()
    assert server.breaches == []


def test_takes_public_domain_works_with_pictures_and_their_topics(museum):
    museum.records[:2] = record(1, is_public_domain=False), record(2, image_id=None)
    catalog = museum.fetch(150)
    assert set(catalog.items["id"]) == set(map(str, range(3, 153)))
    assert catalog.items.filter(id="3").row(0)[2:] == (
        "Work 3",
        None,
        "https://www.artic.edu/iiif/2/image-3/full/843,/0/default.jpg",
        "https://www.artic.edu/artworks/3",
        "Boats & gulls. At dawn.",
    )
    assert catalog.links.filter(item="3")["topic"].to_list() == [
        "artist:Painter 3",
        "period:1870s",
        "style:Impressionism",
        "subject:Venice, Italy",
        "subject:boats",
        "technique:etching",
    ]
    assert "CC BY 4.0" in catalog.notes[-1]


def test_the_deepest_search_keeps_to_the_limits(museum):
    museum.records = [record(id) for id in range(1, 10_200)]
    museum.matches = lambda *_: True
    assert (len(museum.fetch(10_000).items), len(museum.times)) == (10_000, 100)
    with pytest.raises(InputError, match="data dump"):
        museum.fetch(10_001)


def test_stops_at_the_last_page_and_trusts_no_filter(museum):
    museum.matches = lambda *_: True
    museum.records[100:102] = record(1), record(999, is_public_domain=False)
    assert (len(museum.fetch(1000).items), len(museum.times)) == (248, 3)


def test_waits_out_throttling_and_outages(museum):
    museum.mishaps = {2: (429, {"Retry-After": "45"}, ""), 3: (503, {}, "")}
    assert len(museum.fetch(250).items) == 250
    assert museum.times[2] - museum.times[1] == pytest.approx(45)


@pytest.mark.parametrize(
    ("mishap", "requests", "message"),
    [
        ((500, {}, ""), 6, "status 500, so nothing was imported"),
        ((429, {"Retry-After": "86400"}, ""), 2, "status 429.*try again later"),
        ((403, {}, ""), 2, "refused page 2.*given 100 works"),
        ((200, {}, "<html>"), 2, "other than a list of works"),
        ((200, {}, '{"data": [3]}'), 2, "other than a list of works"),
    ],
)
def test_gives_up_with_one_message(museum, mishap, requests, message):
    museum.mishaps = dict.fromkeys(range(2, 99), mishap)
    with pytest.raises(UnavailableError, match=message):
        museum.fetch(250)
    assert len(museum.times) == requests


def test_a_silent_server_times_out(museum, monkeypatch):
    monkeypatch.setattr(chicago, "_TIMEOUT_SECONDS", 0.02)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(UnavailableError, match="could not be reached"):
            chicago.fetch_chicago(5, address, museum.sleep)


def test_the_museums_own_records(museum, data_dir):
    museum.records = [json.loads(path.read_text()) for path in (data_dir / "chicago").iterdir()]
    catalog = museum.fetch(100)
    assert len(catalog.items) == sum(each["is_public_domain"] for each in museum.records)
    assert {"artist:Walter Shirlaw", "subject:self-portraits"} <= set(catalog.topics["id"])
    assert not catalog.items["description"].str.contains("<").any()
