"""The routes that ask the model, on a real server with a fitted one."""

import pytest

USER, WATCH, MILKMAID = "visitor1", "The Night Watch", "The Milkmaid"


def posted(server, path, body):
    response = server.api.post(path, json=body)
    assert response.status_code == 200, response.text
    return response.json()["results"]


def items(rows):
    return [row["item"] for row in rows]


def test_every_shape_of_a_prediction_gives_the_same(server):
    pairs = [[USER, MILKMAID], [USER, "absent"], [USER, MILKMAID]]
    named = [{"user": user, "item": item} for user, item in pairs]
    rows = posted(server, "/predictions", named)
    assert [row["basis"] for row in rows] == ["personal", "new-item", "personal"]
    for body in {"pairs": pairs}, {"pairs": named}, {"user": USER, "items": items(named)}:
        assert posted(server, "/predictions", body) == rows
    liking, disliking = (
        posted(server, "/predictions", {"history": {WATCH: stars}, "items": [MILKMAID]})[0]
        for stars in (5, 1)
    )
    assert liking["prediction"] > disliking["prediction"]


def test_the_grouped_list_is_the_filtered_one(server):
    plain = server.results("/recommendations", user=USER, n=3)
    explained = server.results("/recommendations", user=USER, n=3, why=True)
    assert all(row.pop("why") for row in explained)
    assert [pytest.approx(row) for row in explained] == plain
    rest = server.results("/recommendations", user=USER, n=2, exclude=plain[0]["item"])
    assert items(rest) == items(plain[1:])


def test_filters(server):
    painters = ["artist:Rembrandt", "artist:Johannes Vermeer"]
    theirs = {row["id"] for topic in painters for row in server.results("/items", topic=topic)}
    assert set(items(server.results("/recommendations", user="new", topic=painters))) == theirs
    styles = server.results("/recommendations", user=USER, kind="topic", property="style")
    assert {item.partition(":")[0] for item in items(styles)} == {"style"}
    body = {"history": {WATCH: 5}, "n": 4}
    varied = posted(server, "/recommendations", body | {"diversity": 1})
    assert items(varied) != items(posted(server, "/recommendations", body))


def test_a_history_is_not_stored(server):
    before = server.api.get("/status").json()["changes_since_fit"]
    rows = posted(server, "/recommendations", {"history": {WATCH: 5, MILKMAID: None}, "n": 100})
    assert WATCH not in items(rows)
    assert server.api.get("/status").json()["changes_since_fit"] == before


def test_explanations_name_the_users_own_ratings_and_similar_items_share_a_style(server):
    [best] = items(server.results("/recommendations", user=USER, n=1))
    reasons = items(server.results("/explanations", user=USER, item=best))
    assert reasons
    assert set(reasons) <= set(items(server.results("/ratings", user=USER)))
    dutch = items(server.results("/items", topic="style:Dutch Golden Age"))
    assert set(items(server.results("/similar", item=WATCH, n=2))) <= set(dutch) - {WATCH}
    asked = server.results("/questions", user=USER, n=3, only="topic")
    assert [row["kind"] for row in asked] == ["topic"] * 3
