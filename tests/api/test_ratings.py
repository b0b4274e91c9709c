"""Storing, listing and taking back answers."""

from rateagain.store.answers import VISITOR_PREFIX, Answer

WATCH = "The Night Watch"


def events(client, body):
    response = client.api.post("/ratings", json=body)
    assert response.status_code == 200, response.text
    return [(row["event"], row["trial"], row["retry"]) for row in response.json()["results"]]


def standing(client, user):
    return [(r["item"], r["rating"], r["trial"]) for r in client.results("/ratings", user=user)]


def test_a_second_rating_corrects_unless_it_is_a_rerating(empty):
    pair = {"user": 7, "item": 1}
    assert events(empty, pair | {"rating": 2}) == [("rating", 1, False)]
    assert events(empty, [{"user": "7", "item": "1", "rating": 4}]) == [("correction", 1, False)]
    assert events(empty, pair | {"rating": 5, "rerating": True}) == [("rerating", 2, False)]
    assert standing(empty, 7) == [("1", 4, 1), ("1", 5, 2)]
    assert standing(empty, "007") == []
    removals = [empty.api.delete("/ratings", params=pair).json()["results"] for _ in range(2)]
    assert [rows[0]["event"] for rows in removals] == ["removal", None]
    assert standing(empty, 7) == []


def test_unknowns_times_and_iris_come_back(empty):
    user, iri = "https://example.org/people?id=1#me", "http://example.org/works/é 1"
    given = [
        {"item": iri, "unknown": True, "time": "2026-03-01T10:30:00+01:00"},
        {"item": "a", "rating": 3, "time": "2026-03-01T09:30:00", "at_random": True},
        {"item": "b", "rating": 3, "time": 1772357400},
    ]
    events(empty, [row | {"user": user} for row in given])
    rows = empty.results("/ratings", user=user)
    assert [row["time"] for row in rows] == [1772357400] * 3
    assert [row["unknown"] for row in rows] == [True, False, False]
    assert (rows[0]["user"], rows[0]["item"], rows[0]["rating"]) == (user, iri, None)


def test_a_receipt_says_when_an_answer_does_not_stand(empty):
    pair = {"user": "ana", "item": "a"}
    new, old = pair | {"rating": 5, "time": 2000}, pair | {"rating": 1, "time": 1000, "id": "late"}
    for body, stands in (new, True), (old, False), (old, False):
        assert empty.api.post("/ratings", json=body).json()["results"][0]["stands"] is stands
    assert standing(empty, "ana") == [("a", 5, 1)]


def test_a_retry_counts_once_and_a_batch_is_all_or_nothing(empty):
    first = {"user": "ana", "item": "a", "rating": 4, "rerating": True, "id": "r1"}
    assert events(empty, first) + events(empty, first) == [("rating", 1, r) for r in (False, True)]
    good = {"user": "ana", "item": "b", "rating": 3}
    for body, status, place in (
        ([good, first | {"rating": 5}], 409, [1, "id"]),
        ([good, good | {"rating": 6}], 422, [1, "rating"]),
        (good | {"rating": 3.5}, 422, ["rating"]),
    ):
        response = empty.api.post("/ratings", json=body)
        assert response.status_code == status
        assert response.json()["detail"][0]["loc"] == ["body", *place]
    assert events(empty, []) == []
    assert standing(empty, "ana") == [("a", 4, 1)]


def test_a_rating_changes_the_very_next_list_and_question(gallery):
    [asked] = gallery.results("/questions", user="ana")
    events(gallery, {"user": "ana", "item": asked["item"], "unknown": True})
    assert asked["item"] not in [row["item"] for row in gallery.results("/questions", user="ana")]
    events(gallery, {"user": "ana", "item": WATCH, "rating": 5})
    listed = gallery.results("/recommendations", user="ana", n=100)
    assert (listed[0]["item"], listed[0]["basis"]) == ("The Jewish Bride", "personal")
    assert WATCH not in [row["item"] for row in listed]


def test_an_empty_store_answers_every_read(empty):
    for path, query in (
        ("/recommendations", {"user": 1}),
        ("/recommendations", {"user": 1, "kind": "topic", "why": True}),
        ("/questions", {"user": 1}),
        ("/explanations", {"user": 1, "item": 1}),
        ("/similar", {"item": 1}),
        ("/items", {}),
        ("/topics", {}),
        ("/search", {"q": "a"}),
    ):
        assert empty.results(path, **query) == [], path
    [row] = empty.api.post("/predictions", json=[{"user": 1, "item": 1}]).json()["results"]
    assert (row["prediction"], row["basis"]) == (3, "new-both")
    assert empty.api.get("/status").json()["scale"] == {"low": 1, "high": 5, "step": 1}


def test_a_visitor_of_the_portal_can_only_be_erased(empty):
    user = f"{VISITOR_PREFIX}abc"
    empty.service.record([Answer(user, "a", 4)]).result()
    for spelling in user, f" {user}":
        pair = {"user": spelling, "item": "a"}
        refused = [
            *(empty.api.get(path, params=pair) for path in ("/explanations", "/similar")),
            *(
                empty.api.get(path, params={"user": spelling})
                for path in ("/ratings", "/recommendations", "/questions")
            ),
            empty.api.delete("/ratings", params=pair),
            empty.api.post("/ratings", json=pair | {"rating": 1}),
            empty.api.post("/recommendations", json={"user": spelling}),
            empty.api.post("/predictions", json=[[spelling, "a"]]),
            empty.api.post("/predictions", json={"user": spelling, "items": ["a"]}),
        ]
        assert {response.json()["detail"][0]["loc"][-1] for response in refused} == {"user"}
    assert empty.api.delete("/users", params={"user": user}).json() == {"erased": 1}
    assert empty.service.ratings(user) == []
