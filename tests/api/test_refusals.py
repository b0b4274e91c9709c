"""Bad requests get a 4xx that names the field, and change nothing."""

import json
import socket

import httpx
import pytest
from serving import KEY

from rateagain.store.answers import MOST_ID_LENGTH
from rateagain.web.api import limits

GOOD = {"user": "refused", "item": "a", "rating": 4}
TOO_MANY = limits.MOST_ROWS + 1


def place_of(response, status=422):
    assert response.status_code == status, response.text
    assert all(set(each) == {"loc", "msg", "type"} for each in response.json()["detail"])
    assert len(response.content) < 5000
    return response.json()["detail"][0]["loc"]


@pytest.mark.parametrize(
    ("field", "values"),
    [
        ("rating", [True, "4", None, 0, 10**20, [4]]),
        ("user", [True, None, "", " ", 1.5, 10**30, "a\0b", "x" * (MOST_ID_LENGTH + 1), {}]),
        ("time", ["yesterday", True, -1, 1772357400000, "0001-01-01"]),
        ("rerating", ["yes", 1]),
        ("id", [""]),
        ("ratng", [4]),
    ],
)
def test_a_wrong_field_is_named(server, field, values):
    for value in values:
        response = server.api.post("/ratings", json=[GOOD, GOOD | {field: value}])
        assert place_of(response) == ["body", 1, field], value
    assert server.results("/ratings", user=GOOD["user"]) == []


def test_what_is_not_json_is_refused(server):
    rated, named = (
        b'{"user": 1, "item": 1, "rating": %b}',
        b'{"user": "%b", "item": 1, "rating": 4}',
    )
    bodies = [rated % number for number in (b"NaN", b"-Infinity", b"1e999", b"9" * 5000)]
    bodies += [named % text for text in (rb"\ud800", b"\xff", b"\xed\xa0\x80")]
    bodies += [b"", b"{", b"null", b"[" * 100_000 + b"]" * 100_000]
    for body in bodies:
        assert place_of(server.api.post("/ratings", content=body)) == ["body"], body[:50]


def test_a_wrong_body_is_named(server):
    history = dict.fromkeys(range(TOO_MANY), 3)
    for path, body, place in (
        ("/ratings", [GOOD] * TOO_MANY, []),
        ("/ratings", GOOD | {"unknown": True}, ["rating"]),
        ("/ratings", json.loads("[" * 200 + "]" * 200), [0]),
        ("/ratings", GOOD | dict.fromkeys(map(str, range(100_000)), 1), ["0"]),
        ("/predictions", [[1, 2]] * TOO_MANY, []),
        ("/predictions", {"pairs": [[1, 2, 3]]}, ["pairs", 0]),
        ("/predictions", {"items": [1]}, ["user"]),
        ("/predictions", {"user": 1}, ["items"]),
        ("/predictions", {"history": {"a": 9}, "items": [1]}, ["history", "a"]),
        ("/recommendations", {"history": history}, ["history"]),
        ("/recommendations", {"history": {"a": True}}, ["history", "a"]),
        ("/recommendations", {"history": {"x" * 100_000: 1}}, ["history", "x" * 60]),
        ("/recommendations", {"history": {}, "user": 1}, ["history"]),
        ("/recommendations", {"n": True}, ["n"]),
        ("/recommendations", {"diversity": True}, ["diversity"]),
    ):
        assert place_of(server.api.post(path, json=body)) == ["body", *place], (path, place)


def test_a_wrong_query_is_named(server):
    for address, place in {
        "/recommendations": ["user"],
        "/recommendations?user=1&user=2": ["user"],
        "/recommendations?user=a%00": ["user"],
        "/recommendations?user=%ff": [],
        "/recommendations?user=1&n=0": ["n"],
        f"/recommendations?user=1&n={limits.MOST_RESULTS + 1}": ["n"],
        f"/recommendations?user=1&n={'9' * 5000}": ["n"],
        "/recommendations?user=1&diversity=nan": ["diversity"],
        "/recommendations?user=1&topics=a": ["topics"],
        "/recommendations?user=1&topic=absent": ["topic"],
        "/recommendations?user=1&topic=artist:Rembrandt&property=topic": ["property"],
        f"/recommendations?user=1{'&exclude=1' * limits.MOST_PARAMETERS}": [],
        f"/questions?user=1&n={limits.MOST_QUESTIONS + 1}": ["n"],
        "/questions?user=1&strategy=best": ["strategy"],
        f"/search?q={'a' * (limits.MOST_SEARCH_LENGTH + 1)}": ["q"],
        "/status?verbose=1": ["verbose"],
    }.items():
        assert place_of(server.api.get(address)) == ["query", *place], address[:80]
    assert place_of(server.api.get("/absent"), 404) == ["path"]
    refused = server.api.patch("/ratings")
    assert (place_of(refused, 405), refused.headers["Allow"]) == (["path"], "DELETE, GET, POST")


def reply_to(server, start):
    """The answer to the start of a request that is never finished."""
    address = httpx.URL(server.url)
    with socket.create_connection((address.host, address.port), timeout=60) as connection:
        connection.sendall(start.encode())
        return connection.recv(1000).decode().split()[1]


def test_a_large_request_is_refused_unread_and_the_key_comes_first(server):
    head = "POST /api/v1/ratings HTTP/1.1\r\nHost: localhost\r\n"
    key, size = f"Authorization: Bearer {KEY}\r\n", limits.MOST_BODY_BYTES + 1
    assert reply_to(server, f"{head}Content-Length: 10\r\n\r\n") == "401"
    assert reply_to(server, f"{head}{key}Content-Length: {size}\r\n\r\n") == "413"
    chunked = f"{head}{key}Transfer-Encoding: chunked\r\n\r\n{size:x}\r\n{' ' * size}\r\n"
    assert reply_to(server, chunked) == "413"
    assert reply_to(server, f"{head}Cookie: ".ljust(limits.MOST_HEAD_BYTES + 1, "a")) == "400"
    largest = b"[]".ljust(limits.MOST_BODY_BYTES)
    assert server.api.post("/ratings", content=largest).status_code == 200


def test_only_health_and_the_docs_are_open(server):
    paths = server.api.get(f"{server.url}/openapi.json").json()["paths"]
    with httpx.Client(base_url=server.url, trust_env=False) as anyone:
        for path, operations in paths.items():
            for method, operation in operations.items():
                assert ("security" in operation) == (path != "/health")
                for given in ("", KEY, "Bearer", f"Bearer {KEY}x", f"Basic {KEY}", "Bearer é"):
                    headers = {"Authorization": given.encode()} if given else {}
                    status = anyone.request(method, path, headers=headers).status_code
                    assert status == (200 if path == "/health" else 401), (method, path)
        for path in "/", "/redoc", "/curator", "/docs/oauth2-redirect", "/docs/assets/__init__.py":
            assert anyone.get(path).status_code == 404, path
