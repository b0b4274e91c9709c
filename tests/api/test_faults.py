"""Real servers that are killed, stopped, starved of disk and cut off from their database."""

import os
import resource
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count, takewhile
from pathlib import Path

import httpx
import pytest
from serving import children_of, eventually, serving

from rateagain.store.database import Store
from rateagain.store.log import standing
from rateagain.store.saved_models import saved_model

QUICK = "--refit-share", 0, "--set", "effort=fast"
WRITERS = [f"writer-{number}" for number in range(6)]

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="These use /proc and prlimit.")


def rate(server, user, item):
    return server.api.post("/ratings", json={"user": user, "item": item, "rating": 4})


@contextmanager
def writing(server):
    """The acknowledged pairs, of writers that go on until the server has gone."""
    acknowledged = set()

    def write(user):
        with suppress(httpx.TransportError):
            for item in map(str, count()):
                rate(server, user, item).raise_for_status()
                acknowledged.add((user, item))

    with ThreadPoolExecutor(len(WRITERS)) as pool:
        writers = pool.map(write, WRITERS)
        try:
            eventually(lambda: len(acknowledged) > 50, "some ratings")
            yield acknowledged
            server.process.wait()
        finally:
            server.kill()
        list(writers)


def stored(db, users=WRITERS):
    with Store.open(db) as store:
        return {(row.user, row.item) for row in standing(store, users)}


def refit_processes(server):
    return children_of(server.process.pid)


def begin_refit(server):
    """The id of its process, which is held still."""
    eventually(lambda: not refit_processes(server), "the last refit to end")
    assert server.api.post("/refit").status_code == 202
    [process] = eventually(lambda: refit_processes(server), "a refit")
    os.kill(process, signal.SIGSTOP)
    return process


def assert_unavailable(response):
    assert response.status_code == 503, response.text
    assert response.headers["Retry-After"] == "1"


def test_no_acknowledged_rating_is_lost_to_kill_9_or_sigterm(db, fill):
    with serving(fill(db), *QUICK, ready=False) as server:
        [first_fit] = eventually(lambda: refit_processes(server), "the first fit")
        os.kill(first_fit, signal.SIGSTOP)
        assert_unavailable(server.health())
        assert_unavailable(server.api.get("/recommendations?user=1"))
        with writing(server) as acknowledged:
            server.kill()
    assert acknowledged <= stored(db)

    with serving(db, *QUICK) as server:
        eventually(lambda: server.refits()[0]["state"] == "done", "the fit to be taken over")
        fitted = server.api.get("/status").json()
        assert fitted["fitted_ratings"] > 600 + len(acknowledged)
        for user in WRITERS:
            server.api.delete("/users", params={"user": user}).raise_for_status()
        with Store.open(db) as store:
            assert b"writer-" not in saved_model(store).content
        if "://" not in db:
            assert not any(b"writer-" in path.read_bytes() for path in Path(db).parent.iterdir())
        with writing(server) as acknowledged:
            assert server.stop() == 0
        assert "error" not in {event["level"] for event in server.events()}
    assert acknowledged == stored(db)

    with serving(db, *QUICK) as server:
        restarted = server.api.get("/status").json()
        assert restarted["fitted_at"] == fitted["fitted_at"]
        assert restarted["refits"] == fitted["refits"]
        assert server.results("/recommendations", user="visitor1")[0]["basis"] == "personal"

        os.kill(begin_refit(server), signal.SIGKILL)
        eventually(lambda: server.refits()[0]["state"] == "failed", "the failure")
        assert server.health().is_success
        assert "refit failed" in server.health().text
        assert "rateagain_refit_failed 1" in server.api.get(f"{server.url}/metrics").text
        assert server.results("/recommendations", user="visitor1")[0]["basis"] == "personal"


def test_a_full_disk_gives_503_until_there_is_room(tmp_path):
    db, unlimited = tmp_path / "site.db", resource.RLIM_INFINITY
    large = [{"user": "ana", "item": f"lost-{item}", "rating": 4} for item in range(10_000)]
    with serving(db, *QUICK) as server:
        room = max(path.stat().st_size for path in tmp_path.iterdir()) + 100_000
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (room, unlimited))
        items = map(str, range(10_000))
        kept = list(takewhile(lambda item: rate(server, "ana", item).is_success, items))
        assert kept
        assert_unavailable(server.api.post("/ratings", json=large))
        assert [row["item"] for row in server.results("/ratings", user="ana")] == kept
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
        assert rate(server, "ana", "later").is_success
    assert stored(db, ["ana"]) == {("ana", item) for item in (*kept, "later")}


def test_two_servers_share_a_postgresql_that_goes_away_and_comes_back(own_postgres):
    with serving(own_postgres.url, *QUICK) as one, serving(own_postgres.url, *QUICK) as other:
        one.api.put("/items", json=[{"id": item} for item in "abc"]).raise_for_status()
        rate(one, "ana", "a").raise_for_status()
        assert {row["item"] for row in other.results("/recommendations", user="ana")} == {"b", "c"}

        one.api.post("/refit").raise_for_status()
        [held] = eventually(lambda: refit_processes(one) + refit_processes(other), "a refit")
        os.kill(held, signal.SIGSTOP)
        for server in one, other:
            server.api.post("/refit").raise_for_status()
        assert [refit["state"] for refit in other.refits()] == ["waiting", "running"]
        assert refit_processes(one) + refit_processes(other) == [held]
        os.kill(held, signal.SIGCONT)
        for server in one, other:
            eventually(lambda s=server: s.api.get("/status").json()["fitted_ratings"], "the model")

        own_postgres.stop("immediate")
        for response in rate(one, "ana", "lost"), one.api.get("/ratings?user=ana"), one.health():
            assert_unavailable(response)
        assert "rateagain_database_up 0" in one.api.get(f"{one.url}/metrics").text
        own_postgres.start()
        eventually(lambda: rate(one, "ana", "b").is_success, "recovery")
        other.wait_until_ready()
        assert [row["item"] for row in other.results("/recommendations", user="ana")] == ["c"]
        assert [row["item"] for row in other.results("/ratings", user="ana")] == ["a", "b"]
        assert own_postgres.password not in one.log + one.output
