"""The live service under load from wrk, on ML-1M."""

import os
import re
import secrets
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import httpx
import uvicorn
from fastapi import FastAPI

from benchmarks.arena import ROOT
from benchmarks.sets import data_file
from benchmarks.tables import print_table, seconds
from tests.databases import PrivateServer
from tests.serving import children_of

KEY = secrets.token_urlsafe()
USERS = 6040
SECONDS = int(os.environ.get("RATEAGAIN_LOAD_SECONDS", 8))
LONGEST_REFIT_LOAD = 45
RATEAGAIN = Path(sys.executable).with_name("rateagain")

# Each script takes ML-1M's users in turn. The service keeps no answers, only ratings.
EMPTY = 'wrk.path = "/"'
RECOMMEND = f"""
local turn = 0
request = function()
  turn = turn + 1
  return wrk.format("GET", "/api/v1/recommendations?n=10&user=" .. (turn % {USERS} + 1))
end"""
RATE = f"""
local turn = 0
request = function()
  turn = turn + 1
  local body = '{{"user": %d, "item": %d, "rating": %d}}'
  body = body:format(turn % {USERS} + 1, math.random(90), math.random(5))
  return wrk.format("POST", "/api/v1/ratings", nil, body)
end"""
REPORT = """
done = function(summary, latency)
  local errors = 0
  for _, count in pairs(summary.errors) do errors = errors + count end
  local rate = summary.requests / summary.duration * 1e6
  print("figures", rate, latency:percentile(99) / 1000, errors)
end"""


class Load(NamedTuple):
    rate: float
    p99: float

    def __str__(self):
        return f"{self.rate:,.0f} a second, p99 {self.p99:.1f} ms"

    def beside(self, empty):
        return f"{self} ({self.rate / empty.rate:.0%})"


def service():
    columns = {}
    with TemporaryDirectory() as folder:
        columns["SQLite"] = _figures(str(Path(folder) / "films.db"))
    with PrivateServer() as postgres:
        columns["PostgreSQL"] = _figures(postgres.url)
    rows = [(what, *(each[what] for each in columns.values())) for what in columns["SQLite"]]
    print_table("The service, at 16 connections", ("What", *columns), rows)


def _figures(db):
    started = time.perf_counter()
    ratings = data_file("ml-1m/ratings.csv")
    subprocess.run([RATEAGAIN, "import", "--db", db, ratings], check=True, capture_output=True)
    import_seconds = time.perf_counter() - started
    serve = (RATEAGAIN, "serve", "--db", db, "--refit-share", "0", "--port")
    with started_server(serve, "/health") as (_, _, first_seconds):
        pass
    with started_server((sys.executable, "-m", "benchmarks.service"), "/") as (_, client, _):
        empty = _load(client, EMPTY)
    with started_server(serve, "/health") as (process, client, ready_seconds):
        recommending = _load(client, RECOMMEND)
        client.post("/api/v1/refit").raise_for_status()
        during, refit_mb = _during_refit(process, client)
        rating = _load(client, RATE)
        changed = _load(client, RECOMMEND)
        server_mb = _peak_mb(process.pid)
    return {
        "An empty FastAPI route": str(empty),
        "Top 10 for distinct users (share of the empty route)": recommending.beside(empty),
        "The same, when all have rated since the fit": changed.beside(empty),
        "The same, during a refit": during.beside(empty),
        "Single durable ratings": str(rating),
        "Import 1,000,209 ratings": seconds(import_seconds),
        "Ready at the first start, with a fit": seconds(first_seconds),
        "Ready after a restart": seconds(ready_seconds),
        "Peak memory of the server": f"{server_mb:,.0f} MB",
        "Peak memory of the refit's process": f"{refit_mb:,.0f} MB",
    }


def _load(client, script):
    with _loading(client, script) as wrk:
        return _report(wrk)


@contextmanager
def _loading(client, script, duration=SECONDS):
    with TemporaryDirectory() as folder:
        (path := Path(folder) / "load.lua").write_text(script + REPORT)
        command = ["wrk", "-t1", "-c16", f"-d{duration}s", "-s", path, str(client.base_url)]
        command += ["-H", f"Authorization: Bearer {KEY}", "-H", "Content-Type: application/json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as wrk:
            yield wrk


def _report(wrk):
    output = wrk.communicate()[0]
    rate, p99, errors = map(float, output.partition("figures")[2].split())
    if errors:
        raise RuntimeError(f"Requests failed:\n{output}")
    return Load(rate, p99)


def _during_refit(server, client):
    """The load lasts until the new model is swapped in. The process then measures its error."""

    def watch():
        with suppress(OSError, TypeError):  # It may end as we look.
            peaks.extend(map(_peak_mb, children_of(server.pid)))
        time.sleep(0.2)

    peaks = []
    with _loading(client, RECOMMEND, LONGEST_REFIT_LOAD) as wrk:
        while client.get("/api/v1/status").json()["is_refitting"]:
            watch()
        wrk.send_signal(signal.SIGINT)
        load = _report(wrk)
    while children_of(server.pid):
        watch()
    return load, max(peaks)


def _peak_mb(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def started_server(command, probe):
    """The process, a client of it, and the seconds until `probe` answered."""
    port, headers = _free_port(), {"Authorization": f"Bearer {KEY}"}
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, trust_env=False)
    with client, TemporaryDirectory() as folder, (Path(folder) / "log").open("w") as log:
        started, variables = time.perf_counter(), os.environ | {"RATEAGAIN_API_KEY": KEY}
        process = subprocess.Popen(
            [*command, str(port)], cwd=ROOT, env=variables, stdout=log, stderr=log
        )
        try:
            while not _answers(client, probe):
                if process.poll() is not None:
                    raise RuntimeError(Path(log.name).read_text()[-2000:])
                time.sleep(0.03)
            yield process, client, time.perf_counter() - started
        finally:
            process.terminate()
            process.wait()


def _answers(client, path):
    try:
        return client.get(path).is_success
    except httpx.TransportError:
        return False


def _serve_nothing(port):
    app = FastAPI()

    @app.get("/")
    async def nothing():
        return {}

    uvicorn.run(app, port=port, access_log=False)


if __name__ == "__main__":
    _serve_nothing(int(sys.argv[1]))
