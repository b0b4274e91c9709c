"""Reading and changing the catalogue."""

import polars as pl

import rateagain as ra
from rateagain.store.catalogs import stored_catalog


def put(client, body, status=200):
    response = client.api.put("/items", json=body)
    assert response.status_code == status, response.text
    return response.json()


def ids(client, path, **query):
    return [row["item"] for row in client.results(path, **query)]


def test_topics_by_property_are_those_of_a_table(empty):
    table = {
        "id": [1, 2],
        "title": ["A", "B"],
        "genres": ["Drama|War", "Drama"],
        "year": [1995, 2001],
    }
    topics = {"genres": ["Drama", " War "], "year": 1995}, {"genres": "Drama", "year": ["2001"]}
    put(empty, [{"id": n + 1, "label": "AB"[n], "topics": topics[n]} for n in range(2)])
    assert stored_catalog(empty.service.store).catalog.equals(ra.read_catalog(pl.DataFrame(table)))


def test_put_takes_what_get_gives(gallery):
    iri = "http://example.org/themes/dogs"
    dogs = {"id": iri, "label": "Dogs", "property": "theme", "broader": ["theme:Animals"]}
    shown = {"label": "Ñ", "picture": "https://example.org/a.jpg", "description": "A <b>."}
    put(gallery, {"item": "a", **shown, "topics": [dogs, "artist:Rembrandt", "size:small"]})
    put(gallery, {"id": "b", "topics": [iri]})
    [a, b] = gallery.results("/items", id=["a", "b", "absent"])
    assert a.items() >= shown.items()
    assert {topic["property"] for topic in a["topics"]} == {"theme", "artist", "size"}
    assert b["topics"] == [{"id": iri, "label": "Dogs", "property": "theme"}]
    assert ids(gallery, "/items", topic="theme:Animals") == ["a", "b"]
    assert gallery.results("/topics", item="b")[0]["broader"] == ["theme:Animals"]
    before = stored_catalog(gallery.service.store)
    put(gallery, gallery.results("/items"))
    assert stored_catalog(gallery.service.store).catalog.equals(before.catalog)


def test_a_new_item_is_recommended_at_once_and_a_withdrawn_one_never(gallery):
    gallery.api.post("/ratings", json={"user": "ana", "item": "artist:Rembrandt", "rating": 5})
    put(gallery, {"id": "new", "topics": {"artist": ["Rembrandt"]}})
    assert "new" in ids(gallery, "/recommendations", user="ana", n=3)
    assert gallery.api.delete("/items", params={"item": "new"}).json() == {"withdrawn": 1}
    assert "new" not in ids(gallery, "/recommendations", user="ana", n=100) + ids(gallery, "/items")


def test_paging_and_search(gallery):
    whole = ids(gallery, "/items")
    pages = [ids(gallery, "/items", offset=start, limit=10) for start in (0, 10, 20, 30)]
    assert [item for page in pages for item in page] == whole
    assert gallery.api.get("/items", params={"n": 1}).json()["total"] == len(whole) == 24
    assert {row["property"] for row in gallery.results("/topics", property="style")} == {"style"}
    assert ids(gallery, "/search", q="MÍLKMAID") == ["The Milkmaid"]
    assert ids(gallery, "/search", q="rembrandt", kind="topic") == ["artist:Rembrandt"]


def test_a_wrong_batch_names_its_place_and_stores_nothing(gallery):
    cycle = [{"id": "t:1", "broader": ["t:2"]}, {"id": "t:2", "broader": ["t:1"]}]
    for wrong, status, place in (
        ({"id": "good"}, 422, [1, "id"]),
        ({"id": "x", "item": "y"}, 422, [1, "item"]),
        ({"id": "x", "topics": {"broader": ["a"]}}, 422, [1, "topics"]),
        ({"id": "x", "topics": {"a" * 200: ["b" * 200]}}, 422, [1, "topics"]),
        ({"id": "x", "topics": {"tag": [True]}}, 422, [1, "topics", "tag", 0]),
        ({"id": "x", "topics": [{"label": "No id"}]}, 422, [1, "topics", 0, "id"]),
        ({"id": "x", "topics": ["good"]}, 422, [1, "topics"]),
        ({"id": "x", "topics": cycle}, 422, []),
        ({"id": "artist:Rembrandt"}, 409, [1, "id"]),
        ({"id": "x", "topics": ["The Milkmaid"]}, 409, [1, "topics"]),
    ):
        [detail] = put(gallery, [{"id": "good"}, wrong], status)["detail"]
        assert detail["loc"] == ["body", *place], detail
    assert put(gallery, [])["items"] == 0
    assert len(ids(gallery, "/items")) == 24
