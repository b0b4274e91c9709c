"""Starting, the key, what is logged and counted, and stopping."""

import re
import socket
import time
from pathlib import Path

import pytest
from commands import run
from prometheus_client.parser import text_string_to_metric_families
from serving import KEY, eventually, serving

from rateagain.store.database import Store
from rateagain.store.keys import Keys


def status_with(server, key):
    return server.api.get("/status", headers={"Authorization": f"Bearer {key}"}).status_code


def test_the_first_key_is_shown_once_and_can_be_replaced(tmp_path):
    db = tmp_path / "site.db"
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        failed = run(f"serve --db {db} --port {port}", status=2)
    assert failed.output.startswith(f"Error: Port {port} is in use")
    assert len(failed.output.splitlines()) == 1
    assert not db.exists()

    with serving(db, RATEAGAIN_API_KEY="", RATEAGAIN_SCALE="0:10") as server:
        assert server.url.startswith("http://127.0.0.1:")
        assert "Scale: 0:10" in server.output
        first = re.search(r"API key: (\S+)", server.output)[1]
        assert [status_with(server, key) for key in (first, KEY)] == [200, 401]
        second = run(f"key --db {db}").stdout.strip()
        assert [status_with(server, key) for key in (first, second)] == [401, 200]
        kept = b"".join(map(Path.read_bytes, tmp_path.iterdir()))
        assert server.stop() == 0
        assert not any(key in server.log or key.encode() in kept for key in (first, second))


def test_keys(db):
    with Store.open(db, create=True) as store:
        assert Keys(store, "given").make_first() is None
        keys, first = Keys(store, "given"), Keys(store).make_first()
        assert Keys(store).make_first() is None
        keys.refresh()
        assert [keys.knows(key) for key in (first, "given", "", "\ud800")] == [1, 1, 0, 0]
        session = keys.fingerprint(first)
        assert [keys.is_current(each) for each in (session, first, "é")] == [1, 0, 0]
        second = Keys(store).replace()
        assert [keys.is_current(session), keys.knows(first), keys.knows(second)] == [0, 0, 1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--model bays", "Did you mean 'bayes'"),
        ("--set efort=fast", "effort"),
        ("--mix mediated", "user-knn"),
        ("--repeats mild", "mildest"),
        ("--gamma 1", "--repeats mildest"),
        ("--seed -1", "seed"),
        ("--scale 5", "LOW:HIGH"),
        ("--catalog absent.csv", "absent.csv"),
        ("--refit-share -1", "share"),
        ("--rerate-share 2", "rerate_share"),
        ("--trusted-proxies everyone", "10.0.0.0/8"),
        ("--host ''", "--host"),
    ],
)
def test_wrong_settings_stop_the_start(tmp_path, options, cause):
    assert cause in run(f"serve --db {tmp_path}/site.db --port 0 {options}", status=2).output
    assert not list(tmp_path.iterdir())


def test_a_restart_with_the_same_catalogue_brings_back_no_withdrawn_item(tmp_path):
    db, works = tmp_path / "site.db", tmp_path / "works.csv"

    def listed(server):
        return sorted(row["id"] for row in server.results("/items"))

    works.write_text("item,title,style\na,A,old\nb,B,old\n")
    with serving(db, "--catalog", works) as server:
        assert server.api.delete("/items", params={"item": "a"}).json() == {"withdrawn": 1}
    with serving(db, "--catalog", works) as server:
        assert listed(server) == ["b"]
    works.write_text("item,title,style\nb,B,old\nc,C,old\n")
    with serving(db, "--catalog", works) as server:
        assert listed(server) == ["b", "c"]


def test_the_log_and_the_metrics_name_routes_and_no_people(server):
    secret = "someone-private"
    server.api.post("/ratings", json={"user": secret, "item": "a", "rating": 4})
    server.api.get("/ratings", params={"user": secret}, headers={"Cookie": f"id={secret}"})
    server.api.get(f"{server.url}/{secret}")
    server.api.request("PROPFIND", f"/{secret}")
    eventually(lambda: '"method":"other"' in server.log)
    wanted = {"level": "info", "method": "GET", "route": "/api/v1/ratings", "status": 200}
    assert any(event.items() >= wanted.items() for event in server.events())
    text = server.api.get(f"{server.url}/metrics").text
    assert not any(word in text + server.log for word in (secret, KEY, "PROPFIND"))
    samples = [each for family in text_string_to_metric_families(text) for each in family.samples]
    values = {(each.name, *each.labels.values()): each.value for each in samples}
    assert values["rateagain_requests_total", "POST", "/api/v1/ratings", "200"] >= 1
    assert values["rateagain_request_seconds_count", "GET", "/api/v1/ratings"] >= 1
    assert values["rateagain_ratings_total",] > values["rateagain_model_ratings",] > 600
    assert values["rateagain_refits_total",] == values["rateagain_database_up",] == 1
    assert 0 < values["rateagain_model_age_seconds",] < time.time()
