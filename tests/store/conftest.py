import pytest

from rateagain.store.database import Store


@pytest.fixture
def store(db):
    with Store.open(db, create=True) as opened:
        yield opened
