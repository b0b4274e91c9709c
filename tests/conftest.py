import os
from pathlib import Path

import pytest
from databases import PrivateServer, fresh_schema
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data_dir():
    folder = os.environ.get("RATEAGAIN_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("RATEAGAIN_DATA does not name the folder of real data")
    return Path(folder)


@pytest.fixture(autouse=True)
def _no_default_database(monkeypatch):
    monkeypatch.delenv("RATEAGAIN_DB", raising=False)


@pytest.fixture(scope="session")
def postgres_url():
    if url := os.environ.get("RATEAGAIN_TEST_POSTGRES"):
        yield url
    else:
        with PrivateServer() as server:
            yield server.url


@pytest.fixture
def postgres_db(postgres_url):
    with fresh_schema(postgres_url) as url:
        yield url


@pytest.fixture(params=["sqlite", "postgres"])
def db(request, tmp_path):
    """A place with no database yet, for `Store.open(db, create=True)`."""
    if request.param == "sqlite":
        return str(tmp_path / "site.db")
    return request.getfixturevalue("postgres_db")


@pytest.fixture
def own_postgres():
    """A server for this test alone, to stop, start or freeze. Its `url` is an empty database."""
    with PrivateServer() as server:
        yield server
