"""`schema-1/` holds dumps of real databases of that version. They must never be edited."""

from pathlib import Path

from databases import load_dump

from rateagain.data.scale import Scale
from rateagain.store import schema
from rateagain.store.answers import Answer
from rateagain.store.database import Store
from rateagain.store.log import events, snapshot
from rateagain.store.recording import record


def test_it_opens_whole_and_takes_more(db):
    load_dump(db, Path(__file__).with_name("schema-1"))
    with Store.open(db) as store:
        with store.reading() as connection:
            assert schema.version_of(connection, "it") == schema.VERSIONS[-1]
        head, ratings, catalog, withdrawn = snapshot(store)
        assert (head.log, head.erasures, head.keys, head.scale) == (10, 1, 1, Scale(0.5, 5, 0.5))
        assert ratings.to_frame().drop("time").rows() == [
            ("007", "1", 4.5, 1, "item", None),
            ("007", "blue", 2, 1, "topic", None),
            ("ann", "1", 3, 1, "item", None),
            ("ann", "1", 4, 2, "item", True),
            ("ann", "2", 5, 1, "item", None),
            ("ann", "flowers", None, 1, "topic", None),
        ]
        log = events(store)
        assert set(log["event"]) == {"rating", "rerating", "correction", "removal", "unknown"}
        assert log["time"].to_list() == [None] * 2 + [1700000000.25 + 86400 * n for n in range(7)]
        assert catalog.concepts["label"].to_list() == ["Irises", "Étang", "Flowers", "Nature"]
        assert catalog.links["topic"].to_list() == ["flowers", "nature", "nature"]
        assert (withdrawn, store.setting("images")) == ({"3"}, "/srv/art")
        more = [Answer("ann", "1", 3, id="first"), Answer("ann", "1", 0.5, rerating=True)]
        assert record(store, [more]) == [[("rating", 1, True, True), ("rerating", 3, False, True)]]
