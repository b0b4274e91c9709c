"""A visitor reaches only their own data, and only through our own pages."""

import html
import re

import httpx
import pytest

from rateagain.store.answers import VISITOR_PREFIX


def private_link(guest):
    return html.unescape(re.search(r"readonly>(.*?)</textarea>", guest.get("/taste/link").text)[1])


def test_looking_round_stores_nothing_and_sets_only_a_session_cookie(museum, guest):
    before, cookies = museum.store.head(), []
    for path in "/", "/browse", "/recommended", "/search?q=red", "/taste", "/taste/link":
        guest.client.cookies.clear()
        response = guest.get(path)
        assert response.status_code == 200
        cookies.append(response.headers["set-cookie"].lower())
    cookies.append(guest.post("/preferences", second_looks="off").headers["set-cookie"].lower())
    assert "Second looks are off" in guest.get("/taste").text
    assert museum.store.head() == before
    for cookie in cookies:
        assert "httponly" in cookie
        assert "samesite=lax" in cookie
        assert not re.search("max-age|expires|; secure", cookie)


def test_the_first_rating_makes_the_cookie_last_and_https_makes_it_secure(guest, logged):
    response = guest.post("/rate", {"X-Forwarded-Proto": "https"}, **guest.question, answer=4)
    assert re.search("Max-Age=.*; Secure", response.headers["set-cookie"])
    [(user, rating)] = logged("user", "rating")
    assert user.startswith(VISITOR_PREFIX)
    assert rating == 4


@pytest.mark.parametrize("path", ["/", "/taste", "/taste/download", "/nowhere"])
def test_pages_are_guarded_by_headers(guest, path):
    headers = guest.get(path).headers
    policy = headers["content-security-policy"]
    assert "script-src 'self';" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
    assert (headers["cache-control"], headers["x-content-type-options"]) == ("no-store", "nosniff")


@pytest.mark.parametrize(
    "path", ["/rate", "/preferences", "/taste/delete", "/taste/leave", "/carry-on"]
)
def test_every_write_needs_the_visitors_own_token_and_our_own_origin(new_guest, logged, path):
    guest, other = new_guest(), new_guest()
    fields = guest.question | {"answer": 5}
    refusals = [
        guest.post(path, **fields | {"csrf": ""}),
        guest.post(path, **fields | {"csrf": "é"}),
        guest.post(path, **fields | {"csrf": other.question["csrf"]}),
        guest.post(path, {"Origin": "https://elsewhere.example"}, **fields),
        guest.post(path, {"Origin": "null"}, **fields),
        guest.post(path, {"Sec-Fetch-Site": "same-site"}, **fields),
    ]
    guest.client.cookies.clear()
    refusals.append(guest.post(path, **fields))
    for response in refusals:
        assert response.status_code == 403
        assert "Nothing was saved" in response.text
        assert "set-cookie" not in response.headers
    assert not logged("user")


def test_an_id_is_taken_neither_from_a_request_nor_from_an_altered_cookie(
    museum, new_guest, logged
):
    owner, other = new_guest(), new_guest()
    owner.rate(museum.work_id(0), 5)
    [(user,)] = logged("user")
    other.rate(museum.work_id(1), 1, user=user)
    assert [row[0] == user for row in logged("user")] == [True, False]
    assert "Red study 0" not in other.get("/taste", user=user).text

    [(name, theirs)], [own] = owner.client.cookies.items(), other.client.cookies.values()
    mixed = f"{theirs.rpartition('.')[0]}.{own.rpartition('.')[2]}"
    for cookie, is_seen in (theirs, True), (mixed, False), (user, False):
        page = httpx.get(
            f"{museum.url}/taste", headers={"Cookie": f"{name}={cookie}"}, trust_env=False
        )
        assert ("Red study 0" in page.text) == is_seen


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"item": "not in the collection"}, 404),
        ({"item": "\0"}, 404),
        ({"answer": "6"}, 400),
        ({"answer": "2.5"}, 400),
        ({"answer": "nan"}, 400),
        ({"answer": ""}, 400),
        ({"ticket": "made up"}, 403),
        ({"padding": "x" * 40_000}, 413),
    ],
)
def test_a_bad_answer_is_refused_with_a_page(guest, logged, fields, status):
    response = guest.post("/rate", **guest.question | {"answer": 3} | fields)
    assert response.status_code == status
    assert "Nothing was saved" in response.text
    assert not logged("user")


def test_redirects_stay_within_the_site(guest):
    for back in "https://else.example", "//else.example", "/\\else.example", "/\t/else.example", "":
        assert guest.post("/preferences", back=back).headers["location"] == "/"
    assert (
        guest.post("/preferences", back="/work?id=a%2F#b").headers["location"] == "/work?id=a%2F#b"
    )


def test_one_hasty_visitor_is_slowed_and_their_neighbour_is_not(new_guest):
    hasty, neighbour = new_guest(), new_guest()
    responses = (hasty.post("/preferences") for _ in range(2000))
    count, refusal = next(pair for pair in enumerate(responses) if pair[1].status_code != 303)
    assert count >= 120
    assert (refusal.status_code, refusal.headers["retry-after"]) == (429, "5")
    assert "A little slower" in refusal.text
    assert neighbour.post("/preferences").status_code == 303


def test_unknown_addresses_get_a_page_but_the_api_keeps_to_json(museum, guest):
    for path in "/nowhere", "/work", "/work?id=none", "/works?page=9", "/works?page=x", "/static/x":
        response = guest.get(path)
        assert (response.status_code, "Nothing hangs here" in response.text) == (404, True)
    assert museum.api.get("/nowhere").headers["content-type"].endswith("json")


def test_a_private_link_asks_first_and_dies_with_its_ratings(museum, new_guest):
    phone, laptop, late = new_guest(), new_guest(), new_guest()
    phone.rate(museum.work_id(2), 5)
    link = private_link(phone)
    assert link.startswith(f"{museum.url}/carry-on#")
    laptop.get(link)
    assert "Red study 2" not in laptop.get("/taste").text
    assert laptop.post("/carry-on", link=link[:-3]).status_code == 403
    assert laptop.post("/carry-on", link=link).status_code == 303
    assert "Red study 2" in laptop.get("/taste").text

    phone.post("/taste/delete")
    assert "Red study 2" not in laptop.get("/taste").text
    assert late.post("/carry-on", link=link).status_code == 403
    assert laptop.rate(museum.work_id(3), 5).status_code == 303
    assert late.post("/carry-on", link=link).status_code == 403
    assert link.partition("#")[2] not in museum.log


def test_a_borrowed_browser_can_forget_someone_without_deleting_them(museum, guest):
    guest.rate(museum.work_id(2), 5)
    link = private_link(guest)
    guest.post("/taste/leave")
    assert "Red study 2" not in guest.get("/taste").text
    guest.post("/carry-on", link=link)
    assert "Red study 2" in guest.get("/taste").text
