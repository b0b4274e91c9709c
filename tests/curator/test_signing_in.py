import pytest

from rateagain.service.studies_plans import Plan
from rateagain.store.refits import recent_refits
from rateagain.store.studies import all_studies
from rateagain.web.portal.curator import downloads, overview, studies
from rateagain.web.portal.curator.gate import MOST_FAILURES, SESSION_SECONDS

SIGN_IN = "/curator/sign-in"


@pytest.fixture
def curator(club):
    person = club.person()
    person.get("/curator")
    person.submit(SIGN_IN, key=club.key)
    assert person.path == "/curator"
    return person


def test_every_route_needs_the_key(club):
    club.invited(Plan("Secret"))
    stranger = club.person()
    stranger.get(f"/curator?key={club.key}")
    csrf = stranger.form(SIGN_IN)["csrf"]
    routes = [route for pages in (overview, studies, downloads) for route in pages.router.routes]
    assert len(routes) > 10
    for route in routes:
        path = "/curator" + route.path.format(number=1)
        response = stranger.client.request(*route.methods, path, data={"csrf": csrf, "count": 1})
        assert (response.status_code, response.url.path) == (401, SIGN_IN), path
    assert [(study.invited, study.closed) for study in all_studies(club.store)] == [(1, None)]
    assert not recent_refits(club.store)


def test_the_cookie_is_strict_and_holds_no_key(club):
    person = club.person(base_url="https://testserver")
    person.get("/curator/studies")
    cookie = person.submit(SIGN_IN, key=club.key).history[0].headers["set-cookie"]
    assert person.path == "/curator/studies"
    assert {"HttpOnly", "SameSite=strict", "Secure", "Path=/curator"} <= set(cookie.split("; "))
    assert club.key not in cookie


def test_signing_in_leads_nowhere_else(club):
    person = club.person()
    person.get(f"{SIGN_IN}?back=//elsewhere.example/curator/")
    assert str(person.submit(SIGN_IN, key=club.key).url) == "http://testserver/curator"


@pytest.mark.parametrize("ending", ["time", "key", "sign-out"])
def test_a_session_ends(club, curator, ending):
    club.clock.now += SESSION_SECONDS - 1
    assert curator.get("/curator").status_code == 200
    if ending == "time":
        club.clock.now += 1
    elif ending == "key":
        club.keys.replace()
    else:
        curator.submit("/curator/sign-out")
    assert curator.get("/curator").status_code == 401


def test_forms_need_their_csrf_token(club, curator):
    assert curator.client.post("/curator/refit").status_code == 403
    assert club.person().client.post(SIGN_IN, data={"key": club.key}).status_code == 403
    assert not recent_refits(club.store)


def test_only_failures_count_towards_the_limit(club, curator):
    def attempt(key):
        headers = {"Authorization": f"Bearer {key}"}
        return person.client.get("/curator/studies", headers=headers).status_code

    person = club.person()
    assert {attempt(club.key) for _ in range(MOST_FAILURES + 1)} == {200}
    person.get("/curator")
    for _ in range(MOST_FAILURES // 2):
        assert (attempt("wrong"), person.submit(SIGN_IN, key="wrong").status_code) == (401, 401)
    assert (attempt(club.key), person.submit(SIGN_IN, key=club.key).status_code) == (429, 429)
    assert curator.get("/curator").status_code == 200
    club.clock.now += 31
    assert attempt(club.key) == 200
