"""The default model finds what was planted."""

import numpy as np
import polars as pl
import pytest
from planted import history_of, planted, rmse

import rateagain as ra


@pytest.mark.parametrize("effort", ["fast", "normal", "best"])
def test_recovers_planted_tastes(effort):
    data = planted(noise=0.3, step=None)
    assert rmse(ra.fit(data.train, effort=effort).predict(data.test), data.test["truth"]) < 0.17


def test_noiseless_ratings_do_not_break_the_solver():
    data = planted(noise=0, step=None)
    assert rmse(ra.fit(data.train).predict(data.test), data.test["truth"]) < 0.08


def test_finds_nothing_in_pure_noise():
    data = planted(noise=30, step=None)
    truth = data.test["rating"].to_numpy()
    assert rmse(ra.fit(data.train).predict(data.test), truth) < 1.02 * truth.std()


def test_noisy_users_get_wide_intervals():
    is_noisy = np.arange(150) % 2 == 1
    data = planted(noise=np.where(is_noisy, 1.0, 0.4), step=None)
    fitted = ra.fit(data.train)
    result = fitted.predict(data.test).with_columns(
        width=pl.col("high") - pl.col("low"),
        is_inside=pl.lit(data.test["rating"]).is_between("low", "high"),
        is_noisy=pl.col("user").cast(int) % 2,
    )
    steady, noisy = (
        result.group_by("is_noisy").agg(pl.mean("width", "is_inside")).sort("is_noisy").to_dicts()
    )
    assert noisy["width"] > 1.6 * steady["width"]
    # Thirty ratings each leave both groups shrunk towards the middle.
    assert 0.67 < noisy["is_inside"] < 0.8 < steady["is_inside"] < 0.93
    calm, erratic = (fitted.predict(["0"], history=history_of(data.train, user)) for user in "01")
    assert (erratic["high"] - erratic["low"]).item() > 1.3 * (calm["high"] - calm["low"]).item()


def test_repeats_are_further_measurements():
    data, random = planted(noise=0, step=None, density=0.3), np.random.default_rng(1)
    trials = [
        data.train.with_columns(
            pl.col("rating") + random.normal(0, 0.9, len(data.train)), trial=trial
        )
        for trial in (1, 2, 3)
    ]
    once, thrice = (ra.fit(rows).predict(data.test) for rows in (trials[0], pl.concat(trials)))
    assert rmse(thrice, data.test["truth"]) < 0.8 * rmse(once, data.test["truth"])
    one_more_trial = data.test["truth"] + random.normal(0, 0.9, len(data.test))
    assert 0.76 < one_more_trial.is_between(thrice["low"], thrice["high"]).mean() < 0.85


def test_an_own_rating_pulls_the_prediction_and_a_repeated_one_pulls_harder():
    fitted = ra.fit(planted().train)
    others = [(str(item), 3.0, 1) for item in range(1, 30)]

    def predicted(trials):
        rows = others + [("0", 5.0, trial + 1) for trial in range(trials)]
        history = pl.DataFrame(rows, schema=["item", "rating", "trial"], orient="row")
        return fitted.predict(["0"], history=history)["prediction"].item()

    assert predicted(0) + 0.3 < predicted(1) < predicted(3) - 0.1


def test_a_sequel_echoes_its_first_part():
    """Eighty pairs are too many for the factors, but each is plain from who rated both."""
    random = np.random.default_rng(0)
    user, pair = np.nonzero(random.random((500, 80)) < 0.15)
    liking = random.normal(3, 0.8, len(user))
    parts = [
        pl.DataFrame(
            {
                "user": user,
                "item": 2 * pair + part,
                "rating": liking + random.normal(0, 0.3, len(user)),
            }
        )
        for part in (0, 1)
    ]
    fitted = ra.fit(pl.concat(parts))
    loved, hated = (
        fitted.predict([9], history={8: rating})["prediction"].item() for rating in (4.5, 1.5)
    )
    assert loved - hated > 1.5
    assert fitted.similar(8, n=1)["item"].item() == "9"
    assert fitted.recommend(history={8: 4.5}, n=1)["item"].item() == "9"


def test_another_seed_gives_another_but_equally_good_model():
    data = planted()
    first, second = (ra.fit(data.train, seed=seed).predict(data.test) for seed in (0, 1))
    assert 0 < rmse(first, second["prediction"]) < 0.08


def test_accuracy_on_movielens(data_dir):
    folder = data_dir / "ml-100k"
    figures = ra.evaluate(folder / "u1.base", "bayes", test=folder / "u1.test").row(0, named=True)
    assert figures["rmse"] < 0.879
    assert 0.77 < figures["interval_coverage"] < 0.83
    assert figures["ndcg"] > 0.48


def test_intervals_hold_on_likes_and_dislikes():
    data = planted(users=500, items=200, density=0.08, noise=0.7, step=0)
    train, test = (
        rows.with_columns((pl.col("rating") - 2.6).sign()) for rows in (data.train, data.test[::9])
    )
    result = ra.fit(train).predict(test)
    assert 0.77 < test["rating"].is_between(result["low"], result["high"]).mean() < 0.83
