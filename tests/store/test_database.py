import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import func, select, text

from rateagain.errors import InputError, UnavailableError
from rateagain.store import studies, tables  # noqa: F401  # `studies` adds its tables.
from rateagain.store.answers import Answer
from rateagain.store.database import Store, bump, head_of
from rateagain.store.log import standing
from rateagain.store.recording import record

OPEN = """import sys, time
from rateagain.store.database import Store
store = Store.open(sys.argv[1], create=True)"""


@contextmanager
def python(db, code):
    command = [sys.executable, "-c", f"{OPEN}\n{code}", db]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def rate(store, item="i"):
    return record(store, [[Answer("u", item, 3)]])


def test_the_tables_are_what_the_migrations_build(store):
    with store.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def test_processes_may_create_it_at_once_and_a_restart_needs_no_alembic(db):
    with python(db, "print(store.secret())") as one, python(db, "print(store.secret())") as two:
        assert one.stdout.read() == two.stdout.read() != ""
    with python(db, "print('alembic' in sys.modules)") as again:
        assert again.stdout.read() == "False\n"


def test_threads_may_create_it_and_write_at_once(db):
    def work(number):
        with Store.open(db, create=True) as store:
            return [record(store, [[Answer("u", "i", 3, True)]])[0][0].trial for _ in range(10)]

    with ThreadPoolExecutor(4) as pool:
        trials = [trial for each in pool.map(work, range(4)) for trial in each]
    assert sorted(trials) == list(range(1, 41))


def test_reading_is_one_snapshot_and_a_failed_write_is_undone(store):
    with store.reading() as connection:
        before = head_of(connection)
        rate(store)
        assert head_of(connection) == before
        assert connection.scalar(select(func.count()).select_from(tables.log)) == 0
    with pytest.raises(KeyError), store.writing() as connection:  # noqa: PT012
        assert bump(connection, "model") == 1
        raise KeyError
    assert store.head() == before._replace(log=1)


def test_settings(store):
    store.set_setting("a", 1)
    store.set_setting("a", {"b": ["\0"]})
    assert (store.setting("a"), store.setting("b")) == ({"b": ["\0"]}, None)


def test_a_lock_is_freed_by_its_holders_death(db, store):
    holding = "with store.try_lock('refit') as got: print(got, flush=True); time.sleep(60)"
    with python(db, holding) as holder:
        assert holder.stdout.readline() == "True\n"
        with store.try_lock("refit") as same, store.try_lock("other") as other:
            assert (same, other) == (False, True)

    def is_free():
        with store.try_lock("refit") as got:
            return got

    assert any(is_free() for _ in range(1000))
    assert is_free()


def test_nothing_is_made_unless_asked(db, tmp_path):
    for _ in range(2):
        with pytest.raises(InputError, match="There is no database"):
            Store.open(db)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("change", "refusal"),
    [
        ("UPDATE alembic_version SET version_num = '9999'", "newer version"),
        ("DROP TABLE head", "another program"),
    ],
)
def test_a_newer_or_foreign_database_is_refused_untouched(db, tmp_path, change, refusal):
    with Store.open(db, create=True) as store, store.writing() as connection:
        connection.execute(text(change))
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    for create in False, True:
        with pytest.raises(InputError, match=refusal):
            Store.open(db, create=create)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_other_files_are_refused_untouched(tmp_path):
    (tmp_path / "ratings.csv").write_text("user,item,rating\n" * 20)
    with closing(sqlite3.connect(tmp_path / "shop.db")) as shop:
        shop.execute("CREATE TABLE orders (id)")
    with closing(sqlite3.connect(tmp_path / "live.db")) as live:
        live.executescript("PRAGMA journal_mode = WAL; CREATE TABLE orders (id)")
        for suffix in "", "-wal":  # As a crash leaves them.
            shutil.copy(tmp_path / f"live.db{suffix}", tmp_path / f"crashed.db{suffix}")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    refusals = {"ratings.csv": "not a database", "": "folder", "no/site.db": "No such file"}
    refusals |= dict.fromkeys(["shop.db", "live.db", "crashed.db"], "another program")
    for name, refusal in refusals.items():
        with pytest.raises(InputError, match=refusal):
            Store.open(tmp_path / name, create=True)
    assert {file: file.read_bytes() for file in before} == before


@pytest.mark.parametrize(
    "db",
    [
        "postgresql://me:hush@hush@127.0.0.1/x",
        "postgresql://me:hush/hush@127.0.0.1/x",
        "postgresql://me:hush%zz@127.0.0.1/x",
        "mysql://me:hush@127.0.0.1/x",
        "host=127.0.0.1 password=hush",
    ],
)
def test_a_wrong_address_is_refused_without_its_password(db):
    with pytest.raises(InputError) as refusal:
        Store.open(db, create=True)
    assert "hush" not in str(refusal.value)


def test_a_missing_driver_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    monkeypatch.delitem(sys.modules, "rateagain.store.postgres", raising=False)
    with pytest.raises(InputError, match=r"rateagain\[postgres\]"):
        Store.open("postgres://127.0.0.1/x")


def test_a_long_lock_stops_writes_but_not_reads(db, store):
    with Store.open(db, patience=0.3) as other:
        with store.writing():
            with pytest.raises(UnavailableError):
                rate(other)
            assert other.head().log == 0
        rate(other)
        assert store.head().log == 1


def test_a_full_disk_acknowledges_nothing_and_heals(tmp_path):
    with Store.open(tmp_path / "site.db", create=True) as store:
        rate(store, "before")
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        assert signal.getsignal(signal.SIGXFSZ) == signal.SIG_IGN
        resource.setrlimit(resource.RLIMIT_FSIZE, (1, limits[1]))
        try:
            with pytest.raises(UnavailableError):
                rate(store, "lost")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        rate(store, "after")
        assert [each.item for each in standing(store, ["u"])] == ["before", "after"]


def test_a_file_that_was_moved_away_takes_no_write(tmp_path):
    here, there = tmp_path / "site.db", tmp_path / "moved.db"
    with Store.open(here, create=True) as store:
        here.rename(there)
        with pytest.raises(UnavailableError, match="moved"):
            rate(store)
        there.rename(here)
        assert rate(store) == [[("rating", 1, False, True)]]


def test_a_server_may_go_away_freeze_and_come_back(own_postgres):
    url = own_postgres.url.replace("postgresql:", "postgres:")
    with Store.open(url, create=True) as store, Store.open(url, patience=0.3) as hasty:
        with store.reading(), store.reading(), store.reading():
            rate(store, "before")
        own_postgres.stop("immediate")
        own_postgres.start()
        assert [store.head().log for _ in range(5)] == [1] * 5
        rate(hasty, "between")
        with hasty.reading(), hasty.reading():
            pass
        with own_postgres.frozen():
            for attempt in hasty.head, lambda: rate(hasty, "lost"):
                with pytest.raises(UnavailableError, match=r"does not answer|timeout"):
                    attempt()
        with pytest.raises(UnavailableError), store.writing() as connection:  # noqa: PT012
            bump(connection, "model")
            own_postgres.stop()
        for attempt in store.head, store.secret, lambda: rate(store), lambda: Store.open(url):
            with pytest.raises(UnavailableError) as failure:
                attempt()
            assert own_postgres.password not in f"{failure.value} {store} {store!r}"
        own_postgres.start()
        rate(hasty, "after")
        assert [each.item for each in standing(store, ["u"])] == ["before", "between", "after"]
        assert store.head().model == 0
