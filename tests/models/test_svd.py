"""The SVD against plain NumPy, and against planted answers."""

import numpy as np
import polars as pl
import pytest
from planted import planted, rmse
from polars.testing import assert_frame_equal

import rateagain as ra
from rateagain.models.model import People
from rateagain.models.svd.descent import Grid, Side, descend
from rateagain.models.svd.model import Svd
from rateagain.models.svd.settings import SvdSettings
from rateagain.models.training import Training

DATA = planted()


def slow_descend(user, item, value, users, items, rate):
    for u, i, rating in zip(user, item, value, strict=True):
        p, q = users.factors[u].copy(), items.factors[i].copy()
        error = rating - users.biases[u] - items.biases[i] - p @ q
        for side, row, other in (users, u, q), (items, i, p):
            pace, bias_pace, on_factors, on_bias = rate * side.steps[row]
            side.factors[row] += pace * error * other - on_factors * side.factors[row]
            side.biases[row] += bias_pace * error - on_bias * side.biases[row]


def random_ratings(count, rows):
    random = np.random.default_rng(0)
    user, item = random.integers(rows, size=(2, count), dtype=np.int32)
    return user, item, random.standard_normal(count, np.float32)


@pytest.mark.parametrize("factors", [1, 16, 37])
def test_descent_agrees_with_the_reference(factors):
    user, item, value = random_ratings(300, rows=12)
    results = []
    for method in descend, slow_descend:
        random, settings = np.random.default_rng(1), SvdSettings(factors=factors)
        users, items = (Side.start(np.bincount(rows), settings, 4, random) for rows in (user, item))
        method(user, item, value, users, items, np.float32(0.05))
        assert not users.factors[:, factors:].any()
        results.append(np.column_stack([*users, *items]))
    np.testing.assert_allclose(*results, atol=1e-5)


def test_predictions_agree_with_the_formula():
    training = Training.of(ra.read_ratings(DATA.train))
    svd = Svd.fit(training, SvdSettings(factors=20), seed=0)
    user, item = training.by_user.person, training.by_user.item
    scores = (svd.user_factors @ svd.item_factors.T + svd.item_biases).T + svd.user_biases
    forecast = svd.predict(People(training.by_user, svd.profile_users(training)), user, item)
    expected = training.mean + training.deviation * scores[item, user]
    np.testing.assert_allclose(forecast.mean, expected, atol=1e-5)


def test_folding_in_finds_what_descent_converges_to():
    training = Training.of(ra.read_ratings(DATA.train))
    svd = Svd.fit(training, SvdSettings(factors=4, epochs=400), seed=0)
    folded, learnt = svd.profile(training.by_user), svd.profile_users(training)
    np.testing.assert_allclose(folded, learnt, atol=0.02)


def test_the_cells_of_a_diagonal_share_no_row():
    user, item, value = random_ratings(900_000, rows=500)
    grid = Grid.of(user, item, value, hidden=1000)
    cell, is_hidden = np.divmod(np.repeat(np.arange(32), np.diff(grid.starts)), 2)
    for rows, stripe in (grid.user, cell // grid.stripes), (grid.item, cell % grid.stripes):
        assert (pl.DataFrame({"row": rows, "stripe": stripe}).n_unique(), grid.stripes) == (500, 4)
    assert sorted(grid.value[is_hidden == 1]) == sorted(value[:1000])


def test_threads_do_not_change_a_fit_that_uses_them(monkeypatch):
    data = planted(users=700, items=600)
    ratings, results = ra.read_ratings(data.train), []
    for threads, seed in ("1", 0), ("3", 0), ("3", 1):
        monkeypatch.setenv("RATEAGAIN_THREADS", threads)
        results.append(ra.fit(ratings, model="svd", epochs=3, seed=seed).predict(data.test[::99]))
    assert_frame_equal(results[0], results[1], check_exact=True)
    assert not results[1].equals(results[2])


def test_recovers_planted_tastes():
    data = planted(users=300, items=200, rank=3, step=0)
    assert rmse(ra.fit(data.train, model="svd").predict(data.test), data.test["truth"]) < 0.2


def test_factors_do_not_fit_sparse_noise():
    data = planted(users=400, items=200, density=0.04, noise=3)
    usual, biases_only = (
        rmse(ra.fit(data.train, model="svd", **given).predict(data.test), data.test["rating"])
        for given in ({}, {"prior": 1e4})
    )
    assert usual < 1.02 * biases_only


def test_biases_do_not_fit_pure_noise():
    user, item, value = random_ratings(30_000, rows=1_500)
    rows = pl.DataFrame({"user": user, "item": item, "rating": value})
    train, test = rows[:20_000], rows[20_000:]
    fitted = ra.fit(train, model="svd")
    assert rmse(fitted.predict(test), test["rating"]) < 1.005 * test["rating"].std()
    assert fitted.predict(test["item"], history={"1": 3})["prediction"].abs().mean() < 0.15


def test_a_crushing_prior_leaves_the_biases():
    svd = ra.fit(DATA.train, model="svd", prior=1e4).predict(DATA.test)
    baseline = ra.fit(DATA.train, model="user-knn", min_k=10**6).predict(DATA.test)
    assert rmse(svd, baseline["prediction"]) < 0.05


@pytest.mark.parametrize("power", [1, 3])
def test_the_defaults_survive_heavy_tails(power):
    counts = planted(density=0.2, step=0).train.with_columns((power * pl.col("rating")).exp())
    assert ra.fit(counts, model="svd").predict(DATA.test)["prediction"].is_finite().all()


@pytest.mark.parametrize(
    "given",
    [
        {"factors": 1, "epochs": 1},
        {"factors": 100},
        {"regularization": 0, "prior": 0},
        {"regularization": 50, "prior": 1e4},
    ],
    ids=str,
)
def test_extreme_settings_fit_save_and_fold_in(given, tmp_path):
    ra.fit(DATA.train, model="svd", **given).save(tmp_path / "svd.model")
    loaded = ra.load(tmp_path / "svd.model")
    for result in loaded.predict(DATA.test), loaded.recommend(history={"1": 5}):
        assert np.isfinite(result.select("prediction", "low", "high").to_numpy()).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("epochs", [1, 30])
def test_divergence_is_an_error_with_a_cure(epochs):
    with pytest.raises(ra.InputError, match=r"diverged with a learning_rate of 5\. Set a lower"):
        ra.fit(DATA.train, model="svd", learning_rate=5, epochs=epochs)
