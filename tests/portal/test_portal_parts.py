"""The portal's small rules, without a server."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rateagain.data.scale import Scale
from rateagain.errors import InputError
from rateagain.web.portal import accent
from rateagain.web.portal.confidence import chance_of_a_like, confidence
from rateagain.web.portal.controls import control_for
from rateagain.web.portal.guards import web_link
from rateagain.web.portal.limits import RateLimit, WriteLimits
from rateagain.web.portal.site import Site
from rateagain.web.portal.wording import property_name

STARS = Scale(1, 5, 1)


def test_contrast_agrees_with_the_known_figures():
    black, grey, white = map(accent.channels_of, ("#000", "#767676", "#fff"))
    assert accent.contrast(black, white) == pytest.approx(21)
    assert accent.contrast(grey, white) == pytest.approx(4.54, abs=0.01)


@given(st.binary(min_size=3, max_size=3), st.sampled_from([accent.LIGHT_WALL, accent.DARK_WALL]))
def test_any_accent_is_made_readable(channels, wall):
    shade = accent.readable(f"#{channels.hex()}", wall)
    assert accent.contrast(accent.channels_of(shade), accent.channels_of(wall)) >= 4.5


def test_a_readable_accent_is_left_alone():
    assert accent.readable("#1f5f8b", accent.LIGHT_WALL) == "#1f5f8b"


@pytest.mark.parametrize(
    "settings", [{"accent": "#fff;}*{color:red"}, {"accent": "red"}, {"name": " "}]
)
def test_a_bad_setting_is_refused(settings):
    with pytest.raises(InputError):
        Site(**settings)


@pytest.mark.parametrize(
    ("scale", "look", "keys"),
    [
        ("1:5:1", "stars", "12345"),
        ("1:5", "stars", "12345"),
        ("-1:1:0.5", "stars", "12345"),
        ("1:7:1", "stars", "1234567"),
        ("0.5:5:0.5", "halves", "12345"),
        ("1:5:0.5", "halves", "12345"),
        ("1:10:1", "numbers", "1234567890"),
        ("0:10:1", "numbers", "0123456789"),
        ("-1:1:2", "words", "12"),
        ("0:100:1", "slider", ""),
        ("0:1", "slider", ""),
    ],
)
def test_each_scale_has_a_fitting_control(scale, look, keys):
    control = control_for(Scale.of(scale))
    assert (control.look, "".join(control.keys)) == (look, keys)


def test_the_chance_of_a_like_is_read_off_the_interval_even_if_clipped():
    assert chance_of_a_like({"prediction": 4.7, "low": 3.5, "high": 5}, STARS) == pytest.approx(
        0.9, abs=1e-3
    )
    assert chance_of_a_like({"prediction": 3.5, "low": 2.5, "high": 4.5}, STARS) == 0.5


@pytest.mark.parametrize(
    ("prediction", "margin", "basis", "ratings", "words"),
    [
        (4.5, 0.5, "new-user", 0, "Not personal yet"),
        (4.5, 0.5, "personal", 1, "An early guess"),
        (4.5, 0.5, "personal", 9, "Very likely for you"),
        (4.0, 1.5, "personal", 9, "Likely for you"),
        (3.5, 1.0, "personal", 9, "You might like it"),
        (2.5, 1.0, "personal", 9, "A long shot"),
    ],
)
def test_confidence_in_words(prediction, margin, basis, ratings, words):
    row = {"prediction": prediction, "low": prediction - margin, "basis": basis}
    row["high"] = min(prediction + margin, 5)
    assert confidence(row, STARS, ratings, is_untried=False).words == words


@pytest.mark.parametrize(
    "name",
    ["artMedium", "art_medium", "Art Medium", "schema:artMedium", "http://schema.org/artMedium"],
)
def test_property_names_are_made_readable(name):
    assert property_name(name) == "Art medium"


def test_only_web_links_are_kept():
    for link in (
        "javascript:go()",
        " JavaScript://a/%0Ago()",
        "data:text/html,a",
        "//a",
        "http://[",
        None,
    ):
        assert web_link(link) is None
    assert web_link("https://museum.example/a?b=1") == "https://museum.example/a?b=1"


def test_a_rate_limit_refills_and_its_memory_is_bounded():
    now = 0
    limit = RateLimit(burst=3, per_second=1, clock=lambda: now)
    assert [limit.allows("a") for _ in range(4)] == [True, True, True, False]
    now = 2
    assert [limit.allows("a") for _ in range(3)] == [True, True, False]
    now = 3
    assert limit.allows("a")
    limit.refund("a")
    assert [limit.allows("a") for _ in range(2)] == [True, False]
    assert all(limit.allows(str(name)) for name in range(60_000))
    assert len(limit) == 50_000


def test_a_full_gallery_passes_but_endless_new_cookies_from_one_address_do_not():
    limits = WriteLimits()
    assert all(limits.allow(f"visitor {n % 300}", "gallery") for n in range(6000))
    assert not all(limits.allow(f"cookie {n}", "gallery") for n in range(20_000))
    assert limits.allow("someone", "elsewhere")
