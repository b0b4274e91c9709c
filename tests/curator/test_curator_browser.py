import re

import pytest
from browsing import PHONE, assert_accessible
from playwright.sync_api import expect
from serving import KEY, eventually, serving

from rateagain.demo.gallery import draw_pictures
from rateagain.demo.stocking import stock
from rateagain.store.database import Store
from rateagain.store.studies import study_ratings

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def rooms(browser, tmp_path_factory):
    """The demo's collection, with its simulated visitors and its study of ten pictures."""
    folder = tmp_path_factory.mktemp("rooms")
    draw_pictures(folder / "pictures")
    with Store.open(str(folder / "site.db"), create=True) as store:
        stock(store)
        store.set_setting("images", str(folder / "pictures"))
        options = "--portal", "--model", "item-mean", "--refit-share", 0
        with serving(store.location, *options) as server:
            server.store = store
            yield server


def signed_in(page, path):
    page.goto(path)
    page.get_by_label("Key").fill(KEY)
    page.keyboard.press("Enter")
    page.wait_for_url(f"**{path}")
    return page


def test_signing_in_looking_round_and_refitting(rooms, visit):
    page = visit(rooms.url)
    page.goto("/curator")
    page.get_by_label("Key").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_text("That is not the key")).to_be_visible()
    assert_accessible(page)
    signed_in(page, "/curator")
    expect(page.get_by_text("Simulated data.")).to_be_visible()
    expect(page.get_by_role("img", name=re.compile("Works: .* The busiest"))).to_be_visible()
    page.locator("summary").first.click()
    assert_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Ratings, as CSV").click()
    assert download.value.path().read_text().startswith("user,item,rating,trial,time")
    with page.expect_navigation():
        page.get_by_role("button", name="Refit now").click()
    eventually(lambda: "requested" in rooms.refits()[0]["reason"], "the refit")
    page.get_by_role("link", name="Studies", exact=True).click()
    expect(page.get_by_role("heading", name="Make a study")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Key")).to_be_visible()


def test_a_study_from_its_form_to_the_end_of_a_round(rooms, visit):
    curator = signed_in(visit(rooms.url, viewport=PHONE), "/curator/studies/new")
    curator.get_by_label("Name", exact=True).fill("Colours")
    curator.get_by_role("radio", name="Topics").check()
    curator.get_by_role("radio", name="My own list").check()
    curator.get_by_label("An id or a name").fill("Dusk\nEarth\nForrest")
    curator.get_by_label("Name", exact=True).press("Enter")
    expect(curator.get_by_text("Did you mean “Forest”?")).to_be_visible()
    assert_accessible(curator)
    curator.get_by_label("An id or a name").fill("Dusk\nEarth\nForest")
    curator.get_by_role("button", name="Make the study").click()
    curator.get_by_role("button", name="Make personal links").click()
    link = curator.locator(".personal").first.inner_text()

    page, logged = visit(rooms.url, timezone_id="Asia/Tokyo"), []
    page.on("request", lambda sent: logged.append(sent.url + sent.headers.get("referer", "")))
    page.goto(link)
    expect(page.get_by_text("You are invited")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Begin").click()
    expect(page.locator(".examples img")).to_have_count(4)
    assert_accessible(page)
    page.keyboard.press("4")
    expect(page.get_by_text("2 of 3")).to_be_visible()
    page.wait_for_load_state()
    page.get_by_role("button", name="2 stars").dblclick()
    expect(page.get_by_text("3 of 3")).to_be_visible()
    assert not any(link[-32:] in each for each in logged)
    page.goto("/study/invitation")
    assert_accessible(page)
    page.goto(link)
    expect(page.get_by_text("3 of 3")).to_be_visible()

    plain = visit(rooms.url, viewport=PHONE, java_script_enabled=False)
    plain.goto(link)
    plain.get_by_label("Paste the personal link").fill(link)
    plain.get_by_role("button", name="Open my invitation").click()
    plain.get_by_role("button", name="Carry on").click()
    plain.get_by_role("button", name="know this").click()
    expect(plain.get_by_text("Round 2 opens in 24 hours")).to_be_visible()
    page.goto("/taste")
    expect(page.locator("time")).to_contain_text("GMT+9")
    assert_accessible(page)
    assert study_ratings(rooms.store, "Colours").to_frame()["rating"].to_list() == [4, 2, None]
    curator.reload()
    expect(curator.get_by_text("1 of 10 done")).to_be_visible()
    assert_accessible(curator)
