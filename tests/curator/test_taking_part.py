from concurrent.futures import ThreadPoolExecutor

import pytest

from rateagain.errors import InputError
from rateagain.service.studies_plans import Plan
from rateagain.store import studies
from rateagain.store.log import events
from rateagain.store.study_design import Round

TWICE = Plan("Twice", size=3, rounds=(Round("random"), Round("obscure", 3600)))


def logged(club, *columns):
    return events(club.store).select(columns).rows()


def test_rounds_are_reratings_and_resume_on_another_device(each_club):
    study, (link, _) = each_club.invited(TWICE, 2)
    laptop = each_club.person().join(link)
    laptop.answer(4, "unknown")
    phone = each_club.person().join(link)
    assert (phone.asked, "3 of 3" in phone.text) == (study.design.shuffled[2], True)
    phone.answer(2)
    assert "Round 2 opens in 60 minutes, on 1 Jun 2026, 13:00 UTC" in phone.text
    each_club.clock.now += 3600
    laptop.open(link)
    assert laptop.asked == study.design.by_popularity[-1]
    laptop.answer(3, 3, 3)
    kinds = sorted(event for (event,) in logged(each_club, "event"))
    assert kinds == ["rating"] * 3 + ["rerating"] * 2 + ["unknown"]
    results = studies.study_ratings(each_club.store, "Twice").to_frame()
    assert results["rating"].to_list() == [4, None, 2, 3, 3, 3]
    assert results["trial"].to_list() == [1, 1, 1, 2, 2, 2]
    assert [(s.progress.state, s.progress.answers) for s in each_club.studies.seats(study)] == [
        ("finished", (3, 3)),
        ("asking", (0, 0)),
    ]


def test_no_answer_comes_early_twice_or_out_of_order(club):
    study, (link,) = club.invited(TWICE)
    person = club.person().join(link)
    old_tab = person.form("/study/answer")
    for question in "study:1:1:1", "study:1:2:0", "":
        person.submit("/study/answer", question=question, answer=5)
    assert person.submit("/study/answer", answer=6).status_code == 400
    assert not logged(club, "rating")
    person.get("/study")
    person.answer(1)
    assert (
        "first answer stands"
        in person.client.post("/study/answer", data=old_tab | {"answer": 5}).text
    )
    person.answer(1, 1)
    for place in range(3):
        early = old_tab | {"answer": 5, "question": f"study:1:2:{place}"}
        person.client.post("/study/answer", data=early)
    assert logged(club, "item", "rating") == [(item, 1) for item in study.design.shuffled]


def test_of_simultaneous_answers_one_counts(each_club):
    study, _ = each_club.invited(TWICE)
    (seat,) = each_club.studies.seats(study)
    with ThreadPoolExecutor(6) as pool:
        ratings = [1, 2, 2, 3, None, None]
        taken = list(pool.map(lambda r: each_club.studies.answer(seat, seat.question, r), ratings))
    assert sum(taken) == 1
    assert logged(each_club, "rating") == [(ratings[taken.index(True)],)]


def test_the_rest_of_the_portal_is_shut_until_they_finish(club):
    _, (link,) = club.invited(TWICE)
    person = club.person().join(link)
    item, csrf = person.asked, person.form("/study/answer")["csrf"]
    pages = ["/", "/taste", "/taste/download", "/taste/link", "/recommended", "/browse"]
    pages += [f"/work?id={item}", f"/why?id={item}", "/topic?id=genre:Drama", "/search?q=film"]
    for answers in [4], [4, 4]:  # In a round, and between rounds.
        person.answer(*answers)
        assert {person.get(path).url.path for path in pages} == {"/study"}
        rating = {"csrf": csrf, "item": item, "answer": 1}
        assert person.client.post("/rate", data=rating).url.path == "/study"
    assert logged(club, "rating") == [(4,)] * 3
    club.clock.now += 3600
    person.get("/study")
    person.answer(2, 2, 2)
    assert len(person.get("/taste/download").json()["answers"]) == 6


def test_without_free_use_they_can_still_download_their_answers_at_the_end(club):
    _, (link,) = club.invited(
        Plan("Once", size=2, rounds=(Round("random"),), allows_free_use=False)
    )
    person = club.person().join(link)
    person.answer(4)
    assert "Download my answers" not in person.text
    assert person.get("/taste/download").url.path == "/study"
    person.answer(2)
    assert "Download my answers" in person.text
    assert person.get("/taste").url.path == "/study"
    assert [each["rating"] for each in person.get("/taste/download").json()["answers"]] == [4, 2]


def test_a_short_gap_is_told_in_seconds_and_can_be_waited_out(club):
    _, (link,) = club.invited(Plan("Quick", size=2, rounds=(Round("random"), Round("random", 30))))
    person = club.person().join(link)
    person.answer(4, 4)
    assert "30 seconds after round 1 See if it has opened" in person.text


def test_a_link_asks_before_it_replaces_someone(club):
    _, (link,) = club.invited(TWICE)
    person = club.person()
    person.open(link)
    opened_earlier = person.form("/study/join")
    person.get("/work?id=f1")
    person.submit("/rate", answer=5)
    assert "already has 1 answer" in person.client.post("/study/join", data=opened_earlier).text
    person.open(link)
    assert "Leave them and begin" in person.text
    assert person.get("/taste").url.path == "/taste"
    assert person.join(link).asked
    assert len(logged(club, "rating")) == 1


def test_a_link_with_its_secret_in_the_query_still_works(club):
    _, (link,) = club.invited(TWICE)
    person = club.person()
    response = person.get(link.replace("invitation#", "join?link="))
    assert response.headers["Referrer-Policy"] == "strict-origin"
    person.submit("/study/join")
    assert person.asked


@pytest.mark.parametrize("ending", ["0", "\0", "é" * 400])
def test_a_wrong_link_opens_nothing(each_club, ending):
    _, (link,) = each_club.invited(TWICE)
    person = each_club.person()
    assert person.open(link + ending).status_code == 404
    person.get("/study")
    assert "Open the personal link" in person.text


def test_withdrawing_erases_the_participation(each_club):
    study, (link, other) = each_club.invited(TWICE, 2)
    each_club.person().join(other).answer(1)
    person = each_club.person().join(link)
    person.answer(5, 5)
    person.get("/taste/delete")
    person.submit("/taste/delete")
    assert person.path == "/taste/deleted"
    assert person.open(link).status_code == 404
    assert studies.study_ratings(each_club.store, "Twice").value.tolist() == [1]
    assert [each.number for each in each_club.studies.invite(study, 1)] == [3]
    curator = each_club.curator()
    curator.get("/curator/studies/1")
    assert "1 withdrew" in curator.text


def test_closing_ends_answers_and_invitations_and_frees_participants(each_club):
    _, (link,) = each_club.invited(TWICE)
    person, curator = each_club.person().join(link), each_club.curator()
    person.answer(5)
    assert curator.client.post("/curator/studies/1/discard").status_code == 400
    assert "Stopped in round 1" in curator.client.post("/curator/studies/1/close").text
    person.answer(5)
    assert "This study has ended" in person.text
    assert person.get("/taste").url.path == "/taste"
    assert curator.client.post("/curator/studies/1/links", data={"count": 1}).status_code == 400
    assert len(curator.rows("/curator/studies/1/results.csv")) == 1


def test_an_unanswered_study_can_be_discarded(each_club):
    _, (link,) = each_club.invited(TWICE)
    with pytest.raises(InputError, match="Nobody has answered"):
        studies.study_ratings(each_club.store, "Twice")
    with pytest.raises(InputError, match="Did you mean 'Twice'"):
        studies.study_ratings(each_club.store, "twice")
    each_club.curator().client.post("/curator/studies/1/discard")
    assert not studies.all_studies(each_club.store)
    assert each_club.person().open(link).status_code == 404


def test_what_leaves_the_catalogue_is_not_asked(club):
    study, (link,) = club.invited(TWICE)
    first, second, third = study.design.shuffled
    person = club.person().join(link)
    person.answer(3)
    club.service.withdraw_items([first, second])
    person.get("/study")
    assert (person.asked, "2 of 2" in person.text) == (third, True)
    person.answer(3)
    club.clock.now += 3600
    person.get("/study")
    assert (person.asked, "1 of 1" in person.text) == (third, True)
    club.service.withdraw_items([third])
    assert person.get("/study").status_code == 200
    assert not person.asked
