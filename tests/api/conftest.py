from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from serving import KEY, Client, InProcess, serving

import rateagain as ra
from rateagain.service.refitting import Refitting
from rateagain.service.service import Service
from rateagain.store.catalogs import put_catalog
from rateagain.store.database import Store
from rateagain.store.importing import import_into
from rateagain.store.keys import Keys
from rateagain.web.app import App

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def empty(db):
    """The API on an empty store, in this process, with no automatic refits."""
    with (
        Store.open(db, create=True) as store,
        Service(store, refitting=Refitting(share=0), manners={"gap_days": 0}) as service,
        start_blocking_portal() as loop,
    ):
        client = Client(InProcess(loop, App(service, Keys(store, KEY))))
        client.service = service
        client.aim_at("http://testserver")
        client.wait_until_ready()
        yield client


@pytest.fixture
def gallery(empty):
    """The same with a catalogue, and no ratings yet."""
    empty.service.put_catalog(ra.read_catalog(EXAMPLES / "painters.csv"))
    return empty


@pytest.fixture(scope="session")
def fill():
    def fill(db):
        with Store.open(db, create=True) as store:
            import_into(store, ra.read_ratings(EXAMPLES / "paintings.csv"))
            put_catalog(store, ra.read_catalog(EXAMPLES / "painters.csv"))
        return db

    return fill


@pytest.fixture(scope="package")
def server(fill, tmp_path_factory):
    """A real one, fitted to the example's ratings, that many tests share."""
    db = fill(tmp_path_factory.mktemp("api") / "site.db")
    with serving(db, "--refit-share", 0, "--set", "effort=fast") as server:
        yield server
