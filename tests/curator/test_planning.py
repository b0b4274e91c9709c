import random
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rateagain.errors import FieldError
from rateagain.service.directory import Directory
from rateagain.service.studies_panels import across_bands
from rateagain.service.studies_plans import Plan, design_of
from rateagain.store.studies import all_studies
from rateagain.store.study_design import Design, Round

PLAN = Plan("A study", size=3)
FORM = {"name": "A study", "choice": "popular", "size": "3", "order": ["random", "obscure"]}
FORM |= {"gap": "1.5", "unit": "hour"}


@pytest.fixture
def design(films):
    def made(ratings=(), **changes):
        plan = replace(PLAN, **changes)
        return design_of(plan, Directory(films), dict(ratings), random.Random(0))

    return made


def test_the_popular_are_chosen_and_ordered_by_their_ratings(design):
    made = design({"f7": 2, "f90": 9, "f30": 4, "f1": 1})
    assert made.by_popularity == ("f90", "f30", "f7")
    assert sorted(made.shuffled) == sorted(made.by_popularity)
    assert Design.from_json(made.to_json()) == made


def test_topics_can_come_from_one_property(design):
    made = design(kind="topic", choice="random", property="genre", size=4)
    assert {id.partition(":")[0] for id in made.shuffled} == {"genre"}
    assert [int(id[1:]) % 4 for id in made.examples["genre:Western"]] == [2] * 4


def test_each_band_holds_a_tenth_of_the_ratings():
    sizes = [5, 10, 20, 25, 40, 50, 100, 125, 200, 250]
    ratings = {
        f"{band}-{n}": 1000 // size - 1 for band, size in enumerate(sizes) for n in range(size)
    }
    chosen = across_bands(list(ratings), ratings, 50, random.Random(0))
    assert Counter(id[0] for id in chosen) == dict.fromkeys("0123456789", 5)


@given(st.lists(st.integers(0, 9).map(lambda n: n**5), min_size=1, max_size=40), st.data())
def test_bands_always_fill_the_panel(counts, data):
    ratings = {str(n): count for n, count in enumerate(sorted(counts, reverse=True))}
    size = data.draw(st.integers(1, len(counts)))
    chosen = across_bands(list(ratings), ratings, size, random.Random(0))
    assert len(set(chosen)) == len(chosen) == size


def test_a_list_takes_ids_and_labels(design):
    made = design(choice="listed", listed=" f118\r\n\r\nFILM   7\nFilm 70")
    assert sorted(made.shuffled) == ["f118", "f7", "f70"]


def test_a_list_gets_every_problem_with_its_line(design):
    with pytest.raises(FieldError) as error:
        design(choice="listed", listed="f1\nThe Twin\n\nFilm 1\nComedy\nThe Twinn\nZzz")
    assert str(error.value).splitlines() == [
        "Line 2: “The Twin” is the name of 2. Give one of their ids: f118, f119",
        "Line 4: “Film 1” is on line 1 too. Remove one.",
        "Line 5: “Comedy” is a topic, and this panel holds none. Remove it, or make a study of "
        "topics.",
        "Line 6: “The Twinn” is not in the catalogue. Did you mean “The Twin”?",
        "Line 7: “Zzz” is not in the catalogue. Check its spelling, or give its id.",
    ]


def test_the_form_makes_a_study_and_adds_rounds_without_a_script(club):
    curator = club.curator()
    curator.get("/curator/studies/new")
    curator.submit("/curator/studies/new", **FORM, rounds="add")
    assert "Round 3" in curator.text
    assert 'value="90"' in curator.page
    assert not all_studies(club.store)
    curator.submit("/curator/studies/new", **FORM | {"name": "<b>=1</b>", "welcome": "<i>Hi"})
    (study,) = all_studies(club.store)
    assert study.design.rounds == (Round("random"), Round("obscure", 5400))
    curator.submit("/curator/studies/1/links", count=51)
    assert "Page 1 of 2" in curator.text
    links = [row["link"] for row in curator.rows("/curator/studies/1/links.csv")]
    assert len(set(links)) == 51
    assert links[0] in curator.page
    pages = curator.page + club.person().open(links[0]).text
    assert "<b>" not in pages
    assert "<i>" not in pages


def test_a_slip_in_the_form_is_named_and_loses_nothing(club):
    club.invited(replace(PLAN, name="Taken"))
    curator = club.curator()
    for slip, message in [
        ({"name": " "}, "Give a name"),
        ({"name": "a\0b"}, "Give a name"),
        ({"name": "Taken"}, "There is a study called"),
        ({"size": "many"}, "Give a whole number"),
        ({"size": "121"}, "only 120"),
        ({"gap": "nan"}, "Give round 2 a gap"),
        ({"gap": "-1"}, "Give round 2 a gap"),
        ({"choice": "listed"}, "Paste an id"),
        ({"choice": "listed", "listed": "f1\n" * 1001}, "1,001 lines"),
        ({"kind": "topic", "property": "colour"}, "has none of these"),
    ]:
        curator.get("/curator/studies/new")
        response = curator.submit("/curator/studies/new", **FORM | slip, welcome="Long words")
        assert (response.status_code, message in curator.text) == (400, True), slip
        assert "Long words" in curator.text
    for fields in {}, FORM | {"unit": "moon"}, FORM | {"gap": ["1", "2"]}:
        assert curator.client.post("/curator/studies/new", data=fields).status_code == 400
    for count in "0", "5001", "1e400", "":
        response = curator.client.post("/curator/studies/1/links", data={"count": count})
        assert response.status_code == 400
    assert curator.get(f"/curator/studies/{10**30}").status_code == 404
    assert [study.invited for study in all_studies(club.store)] == [1]
