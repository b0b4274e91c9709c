import json
import logging

import pandas as pd
import polars as pl
import pytest

from rateagain.errors import InputError
from rateagain.files.catalogs.read import read_catalog

FILMS = """movieId,title,genres
1,Paper Boats (1995),Comedy|Drama
2,"Harbour, The (2003)",Drama
7,Untold,(no genres listed)
"""
LINKS = "item,property,topic\na,artist,p\nb,artist,p\nb,theme,ships\nships,broader,travel\n"
LABELS = "id,label,kind\na,Dune,item\nb,Fleet,item\np,Ada Post,topic\nq,Unused,topic\n"


def test_films(saved, caplog, topics_of):
    with caplog.at_level(logging.WARNING):
        catalog = read_catalog(saved(FILMS))
    assert topics_of(catalog, "1") == {"genres:Comedy", "genres:Drama", "period:1990s"}
    assert topics_of(catalog, "7") == set()
    assert catalog.topics["label"].to_list() == ["Comedy", "Drama", "1990s", "2000s"]
    assert not catalog.notes
    assert not caplog.records


@pytest.mark.parametrize(
    "text",
    [
        "1::Paper Boats (1995)::Comedy|Drama\n2::Harbour, The (2003)::Drama\n7::Untold::\n",
        "\ufeffMy films\r\n\r\nmovieId;title;genres\r\n7;Untold;n/a\r\n"
        '2;Harbour, The (2003);Drama\r\n1; Paper Boats  (1995) ;"Drama; Comedy"\r\n',
        FILMS.replace("Comedy|Drama", '"Comedy, Drama"'),
        FILMS.replace("\n1,", "\n1.0,").replace("\n2,", "\n2.0,").replace("\n7,", "\n7.0,"),
        FILMS.replace("Comedy|Drama", "\"['Comedy', 'Drama']\""),
        "movieId,title,Comedy,Drama\n1,Paper Boats (1995),1,1\n"
        '2,"Harbour, The (2003)",0,1\n7,Untold,0,0\n',
    ],
)
def test_other_layouts_read_alike(saved, text):
    assert read_catalog(saved(text, "other")).equals(read_catalog(saved(FILMS)))


def test_frames(saved):
    clean = read_catalog(saved(FILMS))
    frame = pl.read_csv(FILMS.encode())
    lists = frame.with_columns(pl.col("genres").str.split("|"), pl.col("movieId").cast(float))
    for source in (frame, lists, pd.DataFrame(lists.to_dicts()), lists.to_dicts()):
        assert read_catalog(source).equals(clean)
    assert read_catalog([clean]) is clean


def test_links_and_labels_merge_in_any_order(saved):
    links, labels = saved(LINKS, "links.csv"), saved(LABELS, "labels.csv")
    catalog = read_catalog(links, labels)
    assert catalog.equals(read_catalog([labels, [read_catalog(links)]]))
    assert catalog.topics.select("id", "label", "property").rows() == [
        ("p", "Ada Post", "artist"),
        ("q", "Unused", "topic"),
        ("ships", "ships", "theme"),
        ("travel", "travel", "theme"),
    ]


def test_a_cycle_is_broken_and_reported(saved):
    catalog = read_catalog(saved(LINKS + "travel,broader,ships\np,broader,p\n"))
    assert catalog.links.filter(property="broader").rows() == [("ships", "broader", "travel")]
    assert "cycle" in catalog.notes[0]


def test_a_long_chain_of_broader_topics():
    ids = [f"t{number}" for number in range(5000)]
    links = pl.DataFrame({"item": ids[:-1], "property": "broader", "topic": ids[1:]})
    assert len(read_catalog(links).links) == 4999


def test_a_link_between_items_is_skipped(saved, topics_of):
    catalog = read_catalog(saved(LINKS + "a,sequel,b\n"))
    assert topics_of(catalog, "a") == {"p"}
    assert "'sequel'" in catalog.notes[0]


@pytest.fixture
def works():
    return pl.DataFrame(
        {
            "Inventory Number": f"W-{n}",
            "Title": f"Study {n}",
            "Artist": ["Post, Ada", "Veer, Bo"][n % 2],
            "Made": 1650 + n,
            "Format": f"{n} x 20 cm",
            "Shelf": f"S{n}",
            "Story": "A long sentence about how the work came to hang in this very room. " * 2,
            "Museum": "Ours",
            "Scan": f"https://example.org/{n}.jpg",
            "On view": n % 2 == 0,
        }
        for n in range(30)
    )


def test_defaults_leave_out_what_makes_no_topics(works, topics_of):
    catalog = read_catalog(works)
    assert topics_of(catalog, "W-1") == {"Artist:Veer, Bo", "period:1650s"}
    assert catalog.items["picture"][0] == "https://example.org/0.jpg"
    assert {choice.field for choice in catalog.choices} == set(works.columns)


def test_options_override(works, topics_of):
    catalog = read_catalog(works, id="shelf", label=1, properties=["Museum", "Artist"], split=",")
    assert topics_of(catalog, "S1") == {"Museum:Ours", "Artist:Veer", "Artist:Bo"}
    assert catalog.items["label"][0] == "W-0"
    assert topics_of(read_catalog(works, ignore="Artist"), "W-1") == {"period:1650s"}
    with pytest.raises(InputError, match="Unknown column or property 'Artst'"):
        read_catalog(works, ignore="Artst")


@pytest.mark.parametrize(
    ("date", "period"),
    [
        ("c. 1665", "1660s"),
        ("1957\u201358", "1950s"),
        ("01-Jan-1995", "1990s"),
        ("2004-05-06", "2000s"),
        ("1800-1883", "19th century"),
        ("late 12th century", "12th century"),
        ("1st century BCE", "1st century BCE"),
        ("450 B.C.", "5th century BCE"),
        ("-250", "3rd century BCE"),
        ("1203", "13th century"),
    ],
)
def test_periods(date, period, topics_of):
    frame = pl.DataFrame({"id": "a", "title": "A", "date": date})
    assert topics_of(read_catalog(frame), "a") == {f"period:{period}"}


def test_visitors_tags(saved, topics_of):
    tags = "userId,movieId,tag,timestamp\n1,1,boats,9\n2,2,boats,9\n3,7,Boats,9\n"
    catalog = read_catalog(saved(tags, "tags.csv"), saved(FILMS))
    assert topics_of(catalog, "7") == {"tag:boats"}
    assert len(catalog.items) == 3


def test_a_folder_of_records(saved, tmp_path, topics_of):
    for number in (1, 2):
        record = {"id": number, "title": "Sea", "artist_titles": ["A", "B"], "artist_title": "A"}
        record |= {"images": {"web": "https://example.org/a.jpg"}, "tags": [{"term": "Ships"}]}
        saved(json.dumps({"data": record} if number == 1 else record), f"{number}.json")
    saved(b"\xff\xd8\0", "1.jpg")
    saved("user,item,rating\n1,1,5\n")
    catalog = read_catalog(tmp_path)
    assert topics_of(catalog, "1") == {"artist:A", "artist:B", "tags:Ships"}
    assert catalog.items["picture"].count() == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows"),
        ("id,title\n", "no rows"),
        ("user,item,rating\n1,2,3\n", "holds ratings"),
        (LABELS + "r,Odd,itme\n", "line 6: 'itme'"),
        ("a,artist,p\nb,artist,p\n", "line 1: this is no header"),
        ("id,title\n1,Salt, the Sea\n", "line 2"),
        ("[" * 200 + "]" * 200, "100 levels"),
        (",".join(["id", *(f"c{n}" for n in range(2001))]) + "\n1\n", "limit is 2,000"),
    ],
)
def test_refusals(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_catalog(saved(text))


def test_a_range_that_is_the_artists_life_dates_nothing(saved, topics_of):
    text = "id,title,Nationality,BeginDate,EndDate,Date\n1,Sea,(Dutch) (Swiss),(1841),(1918),1896\n"
    found = topics_of(read_catalog(saved(text)), "1")
    assert found == {"period:1890s", "Nationality:Dutch", "Nationality:Swiss"}


def test_records_keyed_by_id_with_flags(saved, topics_of):
    records = {"a": {"title": "Sea", "History": 1, "Ships": 0, "is_new": 1}}
    records["b"] = {"title": "Dune", "History": 0, "Ships": 1, "is_new": 0}
    assert topics_of(read_catalog(saved(json.dumps(records))), "a") == {"tags:History"}


def test_works_may_have_subjects_and_a_rating(saved, topics_of):
    catalog = read_catalog(saved("Title,Subjects,Rating\nSea,Ships|Water,4\nSky,Clouds,5\n"))
    assert topics_of(catalog, "Sea") == {"Subjects:Ships", "Subjects:Water"}
    assert catalog.topics["property"].unique().to_list() == ["Subjects"]


@pytest.mark.parametrize("rows", ["Sea,1,4\nSky,2,5\n", "Sea,ann,4\nSea,bo,5\n"])
def test_the_subjects_of_an_experiment_give_ratings(saved, rows):
    with pytest.raises(InputError, match="holds ratings"):
        read_catalog(saved("Title,Subject,Rating\n" + rows))


def test_json_in_a_code_fence(saved):
    catalog = read_catalog(saved('```json\n[{"id": 1, "title": "Sea"}]\n```\n', "works.json"))
    assert catalog.items["label"].to_list() == ["Sea"]
