"""The portal in Chromium."""

from urllib.parse import quote

import pytest
from browsing import DESKTOP, PHONE, assert_accessible
from playwright.sync_api import expect

expect.set_options(timeout=20_000)
STARS = "#stage .rating.large"


@pytest.fixture
def page(museum, visit):
    page = visit(museum.url)
    page.goto("/")
    return page


def title(page):
    return page.locator("#stage h1").inner_text()


def star(within, count):
    return within.get_by_role("button", name=f"{count} star")


def answered(page, act):
    """Do something that should put another question on the wall, and wait for it."""
    stage = page.locator("#stage").element_handle()
    act()
    stage.wait_for_element_state("hidden")


def rate(page, count):
    answered(page, star(page.locator(STARS), count).click)


def love_red(page, works=3):
    for _ in range(works):
        rate(page, 5 if title(page).startswith("Red") else 1)


def test_a_first_visit_learns_a_taste_without_a_reload(page, logged):
    expect(page).to_have_title("Hall of Tests")
    expect(page.get_by_text("How do you like this painting?")).to_be_visible()
    expect(page.locator(".cards .confidence")).to_have_text(["Not personal yet"] * 5)
    requests = []
    page.on("request", lambda sent: sent.resource_type != "image" and requests.append(sent.method))
    love_red(page)
    assert requests == ["POST"] * 3
    assert [text[:3] for text in page.locator(".card .title").all_inner_texts()] == ["Red"] * 5
    expect(page.get_by_role("status")).to_contain_text(f"Next: {title(page)}")
    expect(page.locator(f"{STARS} :focus")).to_have_count(1)
    answered(page, page.get_by_role("button", name="know this").click)
    assert logged("event") == [("rating",)] * 3 + [("unknown",)]
    page.get_by_role("link", name="See all recommended paintings").click()
    expect(page.locator(".card")).to_have_count(30)


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE])
def test_the_work_and_its_stars_are_in_view_and_never_move(museum, visit, viewport):
    page, places = visit(museum.url, viewport=viewport), []
    for address in "/", "/?show=crowded", "/?show=lost":
        page.goto(address)
        for _ in range(2):
            parts = page.locator(".wall"), page.locator(STARS)
            for part in parts:
                expect(part).to_be_in_viewport(ratio=1)
            places.append([part.bounding_box() for part in parts])
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
            answered(page, page.get_by_role("button", name="know this").click)
    assert all(place == places[0] for place in places)


def test_rating_a_topic_keeps_the_work_and_changes_the_recommendations(page, logged):
    work = title(page)
    colour, control = work.split()[0], page.locator("#stage [data-item^='colour:']")
    star(control, 5).click()
    expect(star(control, 5)).to_have_attribute("aria-pressed", "true")
    expect(page.get_by_role("heading", name="Paintings for you")).to_be_visible()
    expect(page.locator(".card .title").first).to_contain_text(colour)
    expect(star(control, 5)).to_be_focused()
    assert title(page) == work
    assert logged("item", "rating") == [(f"colour:{colour}", 5)]


def test_why_names_and_links_ones_own_ratings(museum, page):
    page.goto(f"/?show={quote(museum.work_id(4))}")
    rate(page, 5)
    why = page.get_by_role("link", name="Why?").first
    why.click()
    expect(page.get_by_role("dialog")).to_contain_text("You gave it 5 stars")
    assert_accessible(page)
    page.keyboard.press("Escape")
    expect(why).to_be_focused()
    why.click()
    page.get_by_role("dialog").get_by_role("link", name="Red study 4", exact=True).click()
    expect(page.locator(".rating.large [aria-pressed=true]")).to_have_accessible_name("5 stars")


def test_a_second_look_is_blind(page, logged):
    first = title(page)
    for count in 2, 5, 1, 4:
        rate(page, count)
    expect(page.locator("#stage .eyebrow")).to_have_text("A second look")
    assert title(page) == first
    expect(page.locator("[aria-pressed=true], .why, .confidence, .last")).to_have_count(0)
    assert "2 stars for" not in page.content()
    assert_accessible(page)
    rate(page, 3)
    expect(page.locator(".card")).to_have_count(5)
    assert logged("event", "rating", "trial")[4:] == [("rerating", 3, 2)]


def test_correcting_removing_and_deleting(page, logged):
    love_red(page, 2)
    page.get_by_role("link", name="My taste").click()
    row = page.locator(".rows li").first
    star(row, 3).click()
    expect(star(row, 3)).to_have_attribute("aria-pressed", "true")
    row.get_by_role("button", name="Remove").click()
    expect(row.locator("[aria-pressed=true]")).to_have_count(0)
    assert logged("event")[2:] == [("correction",), ("removal",)]
    page.get_by_role("link", name="Delete me").click()
    assert len(logged("event")) == 4
    page.get_by_role("button", name="Yes, delete me").click()
    expect(page.get_by_role("heading", name="Your data is deleted")).to_be_visible()
    assert not logged("event")
    assert_accessible(page)


def test_a_private_link_carries_on_in_another_browser(museum, page, visit):
    work = title(page)
    rate(page, 4)
    page.goto("/taste/link")
    other = visit(museum.url)
    other.goto(page.get_by_label("Copy this link").input_value())
    expect(other).to_have_url(f"{museum.url}/carry-on")
    other.get_by_role("button", name="Carry on here").click()
    expect(other.locator(".rows .title")).to_have_text(work)


def test_keys_rate_unless_turned_off(page, logged):
    for key in "4", "n":
        answered(page, lambda key=key: page.keyboard.press(key))
    page.keyboard.press("Alt+2")
    page.get_by_role("button", name="Turn keys off").click()
    expect(page.get_by_role("button", name="Turn rating keys on")).to_be_visible()
    page.wait_for_load_state()
    page.keyboard.press("1")
    rate(page, 5)
    assert logged("rating") == [(4,), (None,), (5,)]


def test_a_double_click_rates_one_work(page, logged):
    star(page.locator(STARS), 4).hover()
    answered(page, lambda: (page.mouse.down(), page.mouse.up()))
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    rate(page, 2)
    assert logged("rating") == [(4,), (2,)]


def test_quick_changes_of_mind_are_saved_in_order(page, logged):
    control = page.locator("#stage [data-item^='colour:']")
    control.evaluate("form => [4, 2, 4, 1].forEach(n => form.elements.answer[n - 1].click())")
    expect(star(control, 1)).to_have_attribute("aria-pressed", "true")
    assert logged("rating") == [(4,), (2,), (4,), (1,)]


def test_a_failure_is_shown_and_trying_again_counts_once(page, logged):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    work, busy = title(page), {"status": 503, "content_type": "text/plain", "body": "Not ready."}
    for fail, said in (
        (lambda route: route.fulfill(**busy), "not saved"),
        (lose_the_reply, "connection"),
    ):
        page.route("**/rate", fail, times=1)
        star(page.locator(STARS), 4).click()
        expect(page.get_by_role("alert")).to_contain_text(said)
        expect(page.locator("[aria-pressed=true]")).to_have_count(0)
        assert title(page) == work
    rate(page, 4)
    expect(page.locator("#failure")).to_be_empty()
    assert logged("event") == [("rating",)]


def test_everything_works_without_the_script(museum, visit, logged):
    page = visit(museum.url, java_script_enabled=False)
    page.goto("/")
    work, topic = title(page), page.locator("#stage [data-item^='colour:']")
    star(topic, 2).click()
    expect(star(topic, 2)).to_have_attribute("aria-pressed", "true")
    assert title(page) == work
    star(page.locator(STARS), 5).click()
    expect(page.locator(".last")).to_have_text(f"Last: 5 stars, {work}")
    assert title(page) != work
    page.get_by_role("link", name="Why?").first.click()
    expect(page.get_by_text("Why this painting?")).to_be_visible()
    assert logged("rating") == [(2,), (5,)]


def test_a_picture_that_fails_leaves_a_card_with_the_title(page):
    page.goto("/work?id=lost")
    expect(page.locator(".wall .placard")).to_have_attribute("data-title", "Lost")


def test_catalogue_text_and_links_cannot_run_script(museum, page):
    id = quote(museum.markup)
    page.goto(f"/?show={id}")
    expect(page.locator("#stage h1")).to_have_text(museum.markup)
    rate(page, 5)
    expect(page.locator(".last a")).to_have_text(museum.markup)
    for address in None, f"/work?id={id}", f"/why?id={id}", f"/search?q={id}", "/browse", "/taste":
        if address:
            page.goto(address)
        assert museum.markup in page.locator("main").text_content()
        unwanted = "#injected, body script, [href^='javascript' i], [src^='javascript' i]"
        expect(page.locator(unwanted)).to_have_count(0)


def test_axe_finds_no_violation_on_any_page(museum, page):
    assert_accessible(page)
    love_red(page, 2)
    work = quote(museum.work_id(0))
    for address in (
        "/?show=crowded",
        f"/work?id={work}",
        f"/why?id={work}",
        "/topic?id=artForm:Round",
        "/recommended?kind=topic",
        "/browse",
        "/browse?property=colour",
        "/works?page=2",
        "/search",
        "/search?q=red+round",
        "/taste",
        "/taste/link",
        "/taste/delete",
        "/carry-on",
        "/nowhere",
    ):
        page.goto(address)
        assert_accessible(page)
    page.set_viewport_size(PHONE)
    page.goto("/")
    assert_accessible(page)
