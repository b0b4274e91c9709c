import time
from contextlib import ExitStack

import pytest
from gallery import gallery

import rateagain as ra
from rateagain.service.refitting import Refitting
from rateagain.service.service import Service
from rateagain.store.answers import Answer
from rateagain.store.catalogs import put_catalog
from rateagain.store.database import Store
from rateagain.store.recording import record


@pytest.fixture
def start(db):
    """Starts one more server on the same database, and stops them all afterwards."""
    with ExitStack() as running:

        def start(recipe=None, share=0.0, pause=0.0, **manners):
            store = running.enter_context(Store.open(db, create=True))
            recipe = {"effort": "fast"} if recipe is None else recipe
            service = running.enter_context(
                Service(store, recipe, Refitting(share, pause), manners)
            )
            assert service.wait_until_ready(120)
            return service

        start.stop_all = running.close
        yield start


@pytest.fixture
def filled(db):
    data = gallery(users=60)
    train = data.train.with_columns(user="person-" + data.train["user"])
    with Store.open(db, create=True) as store:
        put_catalog(store, ra.read_catalog(data.links))
        rows = train.select("user", "item", "rating").rows()
        record(store, [[Answer(*row) for row in rows]])
    return train


@pytest.fixture
def eventually():
    def eventually(condition):
        deadline = time.monotonic() + 120
        while not (found := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)
        return found

    return eventually
