"""What the pages ask, save and show."""

import re
import time

import pytest

from rateagain.data.scale import Scale
from rateagain.store.answers import Answer
from rateagain.store.log import events

FILMS = [{"id": f"film {n}", "title": f"Film {n}", "genre": "AB"[n % 2]} for n in range(14)]


def titles(page):
    return re.findall(r'class="title"[^>]*>(.*?)<', page)


def test_a_form_sent_twice_counts_once_and_a_change_is_a_correction(guest, logged):
    question = guest.question
    for answer in 4, 4, 2, "remove":
        guest.post("/rate", **question, answer=answer)
    assert logged("event", "rating") == [("rating", 4), ("correction", 2), ("removal", None)]


def test_a_second_look_is_the_same_page_whatever_the_earlier_rating(guest):
    guest.answer(5, 1, 2, 4)
    work, pages = guest.question["item"], set()
    assert "ticket" in guest.question
    for earlier in 1, 5:
        # Correcting all the others afterwards leaves this work the only one to ask about.
        others = [row["item"] for row in guest.client.get("/taste/download").json()["answers"]]
        guest.rate(work, earlier)
        for other in dict.fromkeys(each for each in others if each != work):
            guest.rate(other, 3)
        guest.get("/")
        assert guest.question["item"] == work
        pages.add(re.sub(r'name="(nonce|ticket)" value=".*?"', "", guest.page))
    [page] = pages
    assert not re.search(r'aria-pressed="true"|/why|/work\?|Last:|confidence', page)


def test_a_second_look_counts_once_however_often_it_is_sent(guest, logged):
    guest.answer(5, 1, 2, 4)
    first_tab = guest.question
    guest.get("/")
    for form, answer in (first_tab, 3), (first_tab, 3), (guest.question, 2):
        assert guest.post("/rate", **form, answer=answer).status_code == 303
    [(event, rating, trial, at_random)] = logged("event", "rating", "trial", "at_random")[4:]
    assert (event, rating, trial) == ("rerating", 3, 2)
    assert at_random is not None


def test_another_visitors_second_look_is_refused(new_guest):
    guest, other = new_guest(), new_guest()
    guest.answer(5, 1, 2, 4)
    borrowed = guest.question | {"csrf": other.question["csrf"]}
    assert other.post("/rate", **borrowed, answer=3).status_code == 403


def test_a_skipped_second_look_stays_away_and_they_can_be_turned_off(guest, logged):
    guest.answer(5, 1, 2, 4)
    skipped = guest.question["item"]
    for answer in "skip", 3, 3, 3:
        guest.answer(answer)
        assert "ticket" not in guest.question
    guest.answer(3)
    assert "ticket" in guest.question
    assert guest.question["item"] != skipped
    for answer in "stop", *[3] * 5:
        guest.answer(answer)
        assert "ticket" not in guest.question
    assert {event for (event,) in logged("event")} == {"rating"}


def test_by_default_a_second_look_waits_a_day_and_is_one_answer_in_ten(small_site):
    with small_site([{"id": n, "genre": "AB"[n % 2]} for n in range(40)]) as guest:
        for _ in range(11):
            guest.answer(4)
            assert "ticket" not in guest.question
        user = guest.client.get("/taste/download").json()["user"]
        old = [
            each for each in map(str, range(40)) if each not in events(guest.service.store)["item"]
        ]
        yesterday = [Answer(user, item, 2, time=time.time() - 90_000) for item in old[:5]]
        guest.service.record(yesterday).result()
        guest.get("/")
        guest.answer(*[4] * 21)
        asked = events(guest.service.store)["event"].to_list()[16:]
        assert [place for place, event in enumerate(asked) if event == "rerating"] == [0, 10, 20]


def test_works_with_pictures_come_first_and_the_end_is_said(small_site):
    pictures = {"film 3": "https://club.example/a.jpg", "film 8": "local.jpg"}
    with small_site([film | {"image": pictures.get(film["id"])} for film in FILMS[:9]]) as guest:
        asked = []
        for answer in [5, "unknown", 2] * 3:
            asked.append(guest.question["item"])
            guest.answer(answer)
        assert asked[:2] == ["film 8", "film 3"]
        assert len(set(asked)) == 9
        assert "You have seen every work" in guest.page


def test_an_empty_store_has_every_page(small_site):
    with small_site() as guest:
        assert "no works here yet" in guest.page
        lists = "/browse", "/works", "/recommended", "/recommended?kind=topic"
        for path in *lists, "/search?q=a", "/taste":
            assert guest.get(path).status_code == 200


def test_until_the_first_fit_pages_ask_for_patience_and_nothing_is_saved(small_site):
    with small_site(FILMS, is_started=False) as guest:
        assert "Back in a moment" in guest.page
        assert guest.get("/").status_code == guest.rate("film 1", 4).status_code == 503
        assert guest.service.store.head().log == 0


@pytest.mark.parametrize(
    ("scale", "fields", "said"),
    [
        ("0.5:5:0.5", {"answer": "3.5"}, "3.5 stars"),
        ("1:10:1", {"answer": "9.0"}, "9 out of 10"),
        ("-1:1:2", {"answer": "-1.0"}, "Not for me"),
        ("0:100:1", {"answer": "slider", "slider": "62"}, "62 out of 100"),
    ],
)
def test_the_control_follows_the_stores_scale(small_site, scale, fields, said):
    with small_site(FILMS, Scale.of(scale)) as guest:
        assert f'name="answer" value="{fields["answer"]}"' in guest.page
        guest.post("/rate", **guest.question, **fields)
        assert re.search(f"Last: .?{said}", guest.get("/").text)


def test_browsing_search_and_paging_reach_every_work(museum, guest):
    first, second = (titles(guest.get("/works", page=page).text) for page in (1, 2))
    assert len({*first, *second}) == len(first) + len(second) == 43
    assert "Art form" in guest.get("/browse").text
    assert sorted(titles(guest.get("/browse", property="artForm").text)) == [
        "Narrow",
        "Pointed",
        "Round",
        "Square",
    ]
    assert {title.split()[0] for title in titles(guest.get("/topic", id="colour:Red").text)} == {
        "Red"
    }
    assert len(titles(guest.get("/search", q="BLUE narrow").text)) == 5
    assert "Nothing matches" in guest.get("/search", q="green").text
    similar = titles(guest.get("/work", id=museum.work_id(0)).text)
    assert {title.split()[0] for title in similar} == {"Red"}


def test_why_is_honest_with_a_newcomer(museum, guest):
    page = guest.get("/why", id=museum.work_id(0)).text
    assert "You have not rated anything yet" in page
    assert "Not personal yet" in page
    assert "We expect" not in page


def test_a_work_that_nobody_has_rated_is_a_guess_from_its_topics(small_site):
    works = {"id": [f"w{n}" for n in range(20)], "colour": ["Red", "Blue"] * 10}
    with small_site(works) as guest:
        for number in range(16):
            guest.rate(f"w{number}", 1 if number % 2 else 5)
        page = guest.get("/why", id="w18").text
    assert "Likely for you" in page
    assert "a guess from its topics" in page


def test_the_download_holds_all_of_ones_own_answers_and_no_others(museum, guest):
    for answer in 5, 2:
        guest.rate("colour:Red", answer)
    guest.rate(museum.work_id(1), "unknown")
    response = guest.get("/taste/download")
    assert response.headers["content-disposition"].startswith("attachment")
    assert [(row["label"], row["event"], row["rating"]) for row in response.json()["answers"]] == [
        ("Red", "rating", 5),
        ("Red", "correction", 2),
        ("Blue study 1", "unknown", None),
    ]
