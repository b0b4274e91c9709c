import polars as pl
import pytest

import rateagain as ra
from rateagain.data.catalog import Catalog
from rateagain.errors import ConflictError, InputError
from rateagain.store.answers import Answer
from rateagain.store.catalogs import put_catalog, stored_catalog, withdraw_items
from rateagain.store.importing import import_into
from rateagain.store.log import snapshot
from rateagain.store.recording import record


def catalog(concepts, links=()):
    """Concepts are (id, kind, label, picture)."""
    parts = [pl.DataFrame(concepts, ["id", "kind", "label", "picture"], orient="row")]
    parts += [pl.DataFrame(links, ["item", "property", "topic"], orient="row")] if links else []
    return ra.read_catalog(*parts)


FIRST = catalog(
    [
        ("a", "item", "A", "a.jpg"),
        ("b", "item", 'B, "two"', None),
        ("t", "topic", "Tulips", "t.jpg"),
        ("f", "topic", "Flowers", None),
    ],
    [("a", "theme", "t"), ("b", "theme", "t"), ("t", "broader", "f")],
)


def held(store):
    found = stored_catalog(store).catalog
    return {row[0]: row[1:] for row in found.concepts["id", "label", "picture"].rows()}, set(
        found.links.rows()
    )


def test_it_comes_back_equal_and_twice_changes_nothing(store):
    assert stored_catalog(store) == (0, None, frozenset())
    for _ in range(2):
        put_catalog(store, FIRST)
        version, found, _ = stored_catalog(store)
        assert version == 1
        assert found.equals(FIRST)


def test_items_are_replaced_and_topics_merged(store):
    put_catalog(store, FIRST)
    links = [("a", "theme", "f"), ("c", "theme", "t")]
    put_catalog(store, catalog([("a", "item", "A2", None), ("c", "item", "C", None)], links))
    concepts, found = held(store)
    assert (concepts["a"], concepts["t"]) == (("A2", None), ("Tulips", "t.jpg"))
    assert found == {*links, ("b", "theme", "t"), ("t", "broader", "f")}


def test_a_file_of_tags_leaves_the_rest_alone(store):
    put_catalog(store, FIRST)
    before, links = held(store)
    tags = pl.DataFrame({"item": ["a"], "property": ["tag"], "topic": ["red"]})
    import_into(store, catalog=ra.read_catalog(tags))
    import_into(store, catalog=ra.read_catalog(pl.DataFrame({"id": ["f"], "label": ["Flora"]})))
    changed = {"red": ("red", None), "f": ("Flora", None)}
    assert held(store) == (before | changed, links | {("a", "tag", "red")})


def test_no_cycle_forms_and_no_id_changes_kind(store):
    put_catalog(store, FIRST)
    put_catalog(store, catalog([("f", "topic", "Flowers", None)], [("f", "broader", "t")]))
    assert sum(link[1] == "broader" for link in held(store)[1]) == 1
    with pytest.raises(ConflictError, match="'t' is given as an item"):
        put_catalog(store, catalog([("t", "item", "T", None)]))


def test_withdrawn_items_keep_their_ratings_and_may_return(store):
    put_catalog(store, FIRST)
    record(store, [[Answer("u", "a", 4), Answer("u", "only rated", 4)]])
    assert withdraw_items(store, ["a", "only rated", "never seen", "\0"]) == 2
    assert withdraw_items(store, ["a"]) == 0
    _, ratings, found, withdrawn = snapshot(store)
    assert (len(ratings), withdrawn) == (2, {"a", "only rated"})
    assert "a" not in [*found.concepts["id"], *found.links["item"]]
    put_catalog(store, FIRST)
    assert stored_catalog(store).withdrawn == {"only rated"}
    assert stored_catalog(store).catalog.equals(FIRST)


def test_what_no_database_holds_is_cleaned_or_refused(store):
    put_catalog(store, Catalog(FIRST.concepts.with_columns(label=pl.lit("a\0b")), FIRST.links))
    assert held(store)[0]["a"][0] == "a b"
    put_catalog(store, catalog([("a", "item", "A", None)], [("a", "theme", "x" * 5000)]))
    assert len(held(store)[0]) == 4
    for bad, cause in ("a\0", "NUL"), ("a" * 5000, "5,000 characters"):
        concepts = FIRST.items.head(1).with_columns(id=pl.lit(bad))
        with pytest.raises(InputError, match=cause):
            put_catalog(store, Catalog(concepts, FIRST.links.clear()))
