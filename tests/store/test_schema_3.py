"""`schema-3/` holds dumps of real databases of that version. They must never be edited."""

from pathlib import Path

import polars as pl
from databases import load_dump

import rateagain as ra
from rateagain.store.database import Store
from rateagain.store.importing import import_into


def test_it_still_knows_who_was_erased(db):
    load_dump(db, Path(__file__).with_name("schema-3"))
    old = ra.read_ratings(pl.DataFrame({"user": ["007", "bo"], "item": "1", "rating": 4.5}))
    with Store.open(db) as store:
        assert import_into(store, old).ratings == ({"rating": 1}, 0, 0, 1)
