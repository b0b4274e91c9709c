import numpy as np
import polars as pl
import pytest
from gallery import gallery, link_table
from polars.testing import assert_frame_equal

import rateagain as ra
from rateagain.data.catalog import EMPTY_CATALOG
from rateagain.models.registry import MODELS
from rateagain.recommender.updating import grown, keeping_users, withdrawing

DATA = gallery()
NEW = link_table([(f"new{painter}", "painter", f"p{painter}") for painter in range(10)])
WIDER = ra.read_catalog(pl.concat([DATA.links, NEW]))
RECIPES = [{"model": name} for name in MODELS] + [
    {"model": "bayes", "mix": "same"},
    {"model": "user-knn", "mix": "mediated"},
]


@pytest.fixture(scope="module", params=RECIPES, ids=lambda recipe: "-".join(recipe.values()))
def fitted(request):
    return ra.fit(DATA.train, DATA.links, **request.param)


@pytest.fixture(scope="module")
def bayes():
    return ra.fit(DATA.train, DATA.links)


def test_new_ids_change_no_prediction_and_start_as_unknown_ones(fitted):
    larger = grown(fitted, fitted.catalog, ["extra", "w3", "more"], fitted.scale)
    pairs = [*DATA.test.select("user", "item").head(500).rows(), ("3", "extra"), ("?", "more")]
    assert len(larger.ratings.items) == len(fitted.ratings.items) + 2
    assert_frame_equal(larger.predict(pairs), fitted.predict(pairs), rel_tol=1e-5)


def test_every_model_offers_new_items_and_takes_ratings_of_them(fitted, tmp_path):
    grown(fitted, WIDER, [], fitted.scale).save(tmp_path / "grown.model")
    larger = ra.load(tmp_path / "grown.model")  # Loading checks every array's shape and bounds.
    assert set(NEW["item"]) <= set(larger.recommend("3", n=100)["item"])
    listed = larger.recommend(history={"new1": 5, "w2": 1}, n=100)
    assert "new1" not in listed["item"]
    assert listed["prediction"].is_finite().all()


def test_a_new_work_is_liked_as_its_painter_is(bayes):
    larger = grown(bayes, WIDER, [], bayes.scale)
    truth = DATA.test.filter(pl.col("item").is_in([f"w{work}" for work in range(10)]))
    pairs = truth.select("user", pl.col("item").str.replace("w", "new"))
    before, after = (
        np.std(each.predict(pairs)["prediction"].to_numpy() - truth["rating"].to_numpy())
        for each in (bayes, larger)
    )
    assert after < 0.65 * before
    assert "new4" in larger.recommend(history={"p4": 5}, n=9)["item"]


def test_a_catalogue_that_comes_after_the_fit_counts_at_once():
    blank = ra.fit(None, EMPTY_CATALOG)
    assert blank.recommend("anyone").is_empty()
    assert blank.ask(history={}).is_empty()
    late, usual = grown(blank, WIDER, [], blank.scale), ra.fit(None, WIDER)
    history = {"p4": 5, "w1": 1}
    lists = [each.recommend(history=history, n=200).sort("item") for each in (late, usual)]
    assert_frame_equal(*(each.drop("rank") for each in lists), rel_tol=1e-3)


def test_forgotten_users_leave_no_trace_and_the_others_stay(fitted, tmp_path):
    ids = fitted.ratings.users.ids
    keeping_users(fitted, ~ids.is_in(["7", "149"]).to_numpy()).save(tmp_path / "clean.model")
    clean = ra.load(tmp_path / "clean.model")
    assert set(ids) - set(clean.ratings.users.ids) == {"7", "149"}
    expected = fitted.ratings.to_frame().filter(~pl.col("user").is_in(["7", "149"]))
    assert_frame_equal(clean.ratings.to_frame(), expected)
    assert set(clean.recommend("7")["basis"]) == {"new-user"}
    pairs = DATA.test.filter(pl.col("user").is_in(["3", "8", "148"])).select("user", "item")
    gaps = (clean.predict(pairs)["prediction"] - fitted.predict(pairs)["prediction"]).abs()
    is_a_voter = fitted.model_name in ("user-knn", "hybrid")
    assert gaps.mean() < (0.05 if is_a_voter else 1e-6)


def test_a_forgotten_user_is_nobodys_neighbour():
    knn = ra.fit(DATA.train, model="user-knn", mix="both")
    clean = keeping_users(knn, (knn.ratings.users.ids != "7").to_numpy())
    votes = len(clean.engines[0].model.raters)
    assert votes == len(DATA.train.filter(pl.col("user") != "7"))


def test_withdrawn_items_are_never_offered_even_after_saving(bayes, tmp_path):
    best = bayes.recommend("3")["item"][0]
    withdrawing(bayes, [best, "never heard of"]).save(tmp_path / "fewer.model")
    fewer = ra.load(tmp_path / "fewer.model")
    assert best not in fewer.recommend("3", n=100, include=[best, "w1"])["item"]
    assert best not in fewer.ask("3", n=200)["item"]
    assert best not in fewer.similar("w0", n=100)["item"]
