from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest

import rateagain as ra
from rateagain.data.catalog import CONCEPT_COLUMNS, LINK_COLUMNS, Catalog
from rateagain.service import directory as module
from rateagain.service.directory import Directory


def catalog_of(links, labels=()):
    sources = [pl.DataFrame(links, schema=LINK_COLUMNS, orient="row")]
    if labels:
        sources.append(pl.DataFrame({"id": list(labels), "label": list(labels.values())}))
    return ra.read_catalog(*sources)


def ids(concepts):
    return [each.id for each in getattr(concepts, "concepts", concepts)]


@pytest.fixture(scope="module")
def museum():
    links = [
        ("w1", "artist", "vermeer"),
        ("w1", "theme", "ships"),
        ("w2", "artist", "kroyer"),
        ("w2", "theme", "ships"),
        ("w2", "theme", "travel"),
        ("w3", "theme", "roads"),
        ("w3", "owner", "vermeer"),
        ("ships", "broader", "travel"),
        ("roads", "broader", "travel"),
        ("travel", "broader", "life"),
        ("unused", "broader", "life"),
    ]
    labels = {
        "w1": "View of Delft",
        "w2": "Été à Skagen (100%)",
        "w3": "Delft",
        "w4": "Die Straße im Woodland",
        "w5": "神奈川沖浪裏",
        "vermeer": "Johannes Vermeer",
        "kroyer": "P. S. Krøyer",
        "ships": "Ships",
    }
    return Directory(catalog_of(links, labels), {"w2": 9, "w1": 5, "gone": 3})


def test_looks_up_concepts_and_their_links(museum):
    assert museum.get("ships") == ("ships", "topic", "Ships", "theme", None, None, None, 2)
    assert museum.get("nothing") is None
    assert ids(museum.many(["w3", "nothing", "w1"])) == ["w3", "w1"]
    assert [(name, topic.id) for name, topic in museum.topics_of("w3")] == [
        ("owner", "vermeer"),
        ("theme", "roads"),
    ]
    assert museum.topics_of("ships") == museum.topics_of("w4") == museum.topics_of("?") == []
    assert ids(museum.broader("travel")) == ["life"]
    assert ids(museum.narrower("travel")) == ["ships", "roads"]
    assert museum.properties() == [("artist", 2), ("theme", 4)]
    assert ids(museum.topics("artist")) == ["kroyer", "vermeer"]


def test_pages_are_by_popularity_and_count_a_work_once(museum):
    assert ids(museum.items("life")) == ["w2", "w1", "w3"]
    page = museum.items(offset=1, limit=2)
    assert (ids(page), page.total) == (["w1", "w3"], 5)
    assert museum.items(offset=10**30) == ([], 5)
    assert museum.items("nothing") == museum.topics("nothing") == ([], 0)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("DELFT", ["w3", "w1"]),
        ("ete a skag", ["w2"]),
        ("kroyer", ["kroyer", "w2"]),
        ("vermeer view", ["w1"]),
        ("delft life", ["w1", "w3"]),
        ("strasse land", ["w4"]),
        ("浪", ["w5"]),
        ("w4", ["w4"]),
        ("%", ["w2"]),
        ("elf", []),
        ("delft skagen", []),
        (".*", []),
        ("[", []),
        ("\0\ud800", []),
        (" ", []),
    ],
)
def test_search(museum, text, found):
    assert ids(museum.search(text)) == found


def test_search_by_kind(museum):
    assert ids(museum.search("ships", "topic")) == ["ships"]
    assert ids(museum.search("ships", "item")) == ["w2", "w1"]


def test_an_empty_catalogue():
    frames = (
        pl.DataFrame(schema=dict.fromkeys(c, pl.String)) for c in (CONCEPT_COLUMNS, LINK_COLUMNS)
    )
    empty = Directory(Catalog(*frames))
    assert empty.items() == empty.topics() == empty.search("a") == ([], 0)
    assert empty.properties() == empty.related("a") == empty.broader("a") == []


def test_related_topics_are_the_planted_ones():
    links = [("sea", "broader", "nature"), ("surf", "broader", "sea")]
    for work in range(8000):
        topics = ["everywhere", f"fifth {work % 5}", "surf" if work % 2 else "town"]
        topics += ["ships"] * (work % 2 and work % 7 > 0) + ["gulls"] * (work % 14 == 1)
        links += [(f"w{work}", "theme", topic) for topic in topics]
    directory = Directory(catalog_of(links))
    assert ids(directory.related("sea")) == ["ships", "gulls"]
    assert directory.related("everywhere") == directory.related("w1") == []


def test_topics_under_the_same_broader_one_are_related_if_they_have_works(museum):
    assert ids(museum.related("ships")) == ["roads"]
    assert ids(museum.related("travel")) == []


@pytest.mark.parametrize("seed", range(3))
def test_a_topics_works_match_a_slow_walk(seed):
    random = np.random.default_rng(seed)
    below = {(f"t{a}", f"t{b}") for a, b in np.sort(random.integers(20, size=(25, 2))) if a != b}
    own = {(f"w{work}", f"t{topic}") for work, topic in random.integers(20, size=(40, 2))}
    links = [(a, "broader", b) for a, b in below] + [(a, "theme", b) for a, b in own]
    liking = {f"w{work}": value for work, value in enumerate(random.permutation(20).tolist())}
    directory = Directory(catalog_of(links), liking)

    def works(topic):
        inherited = (works(narrow) for narrow, wide in below if wide == topic)
        return {work for work, its in own if its == topic}.union(*inherited)

    for topic in directory.topics().concepts:
        expected = sorted(works(topic.id), key=liking.get, reverse=True)
        assert (ids(directory.items(topic.id)), topic.items) == (expected, len(expected))


def test_threads_share_one_index_which_is_built_on_first_use(monkeypatch):
    built, index = [], module.Index
    monkeypatch.setattr(module, "Index", lambda *given: built.append(1) or index(*given))
    directory = Directory(catalog_of([("w", "theme", "sea")]))
    assert not built
    with ThreadPoolExecutor(8) as pool:
        assert {page.total for page in pool.map(directory.search, ["sea"] * 16)} == {2}
    assert built == [1]


def test_tells_the_items_with_pictures_from_the_rest():
    table = pl.DataFrame({"id": ["a", "b"], "title": ["A", "B"], "picture": ["a.jpg", None]})
    directory = Directory(ra.read_catalog(table, picture="picture"))
    assert [directory.item_ids(has).to_list() for has in (True, False)] == [["a"], ["b"]]
