"""PostgreSQL for the tests: the server that RATEAGAIN_TEST_POSTGRES names, or a private one."""

import os
import secrets
import shutil
import signal
import socket
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

import pytest

_SETTINGS = "-c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c max_connections=200"


def skip_or_fail(need, reason):
    if need in os.environ.get("RATEAGAIN_REQUIRE", "").split(","):
        pytest.fail(f"RATEAGAIN_REQUIRE lists {need}, but {reason}")
    pytest.skip(reason)


def require_driver():
    try:
        import psycopg
    except ImportError:
        skip_or_fail("postgres", "psycopg is not installed")
    return psycopg


class PrivateServer:
    """On loopback, in a temporary folder. Fault tests may stop, start and freeze it."""

    def __init__(self):
        require_driver()
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        if not (initdb := debian[-1] if debian else shutil.which("initdb")):
            skip_or_fail("postgres", "PostgreSQL is not installed (no initdb was found)")
        self._programs = Path(initdb).resolve().parent
        self._user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
        self._folder = Path(tempfile.mkdtemp(prefix="rateagain-postgres-"))
        self._data = self._folder / "data"
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.password = secrets.token_hex(12)
        self.url = f"postgresql://tester:{self.password}@127.0.0.1:{self.port}/postgres"

    def __enter__(self):
        (self._folder / "password").write_text(self.password)
        if self._user:
            shutil.chown(self._folder, self._user)
        login = "--username=tester", "--auth=password", "--pwfile=password"
        self._run("initdb", *login, "--encoding=UTF8", "--no-locale", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        with suppress(subprocess.CalledProcessError):
            self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log=log", "-o", f"-p {self.port} {_SETTINGS}")

    def stop(self, mode="fast"):
        """The mode "immediate" is a crash."""
        self._run("pg_ctl", "stop", "--wait", f"--mode={mode}")

    @contextmanager
    def frozen(self):
        """Its connections stay open, and nothing answers."""
        with require_driver().connect(self.url) as connection:
            others = "SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()"
            processes = [pid for (pid,) in connection.execute(others)]
        processes.append(int((self._data / "postmaster.pid").read_text().split()[0]))
        try:
            _signal(processes, signal.SIGSTOP)
            yield
        finally:
            _signal(processes, signal.SIGCONT)

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self._data, *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, capture_output=True)


def _signal(processes, number):
    for process in processes:
        with suppress(ProcessLookupError):
            os.kill(process, number)


@contextmanager
def fresh_schema(url):
    """The URL of an empty schema, which is far cheaper to make than a database."""
    psycopg, name = require_driver(), f"test_{secrets.token_hex(6)}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {name}")
    try:
        yield f"{url}{'&' if '?' in url else '?'}options={quote(f'-csearch_path={name}')}"
    finally:
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute(f"SET lock_timeout = '20s'; DROP SCHEMA {name} CASCADE")


def load_dump(db, folder):
    """Run the folder's `postgres.sql` or `sqlite.sql`."""
    if "://" in db:
        with require_driver().connect(db) as connection:
            connection.execute((folder / "postgres.sql").read_text("utf-8"))
    else:
        with closing(sqlite3.connect(db)) as connection:
            connection.executescript((folder / "sqlite.sql").read_text("utf-8"))
