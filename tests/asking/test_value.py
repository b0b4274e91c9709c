import time

import numpy as np
import polars as pl
import pytest
from planted import history_of, planted, rmse

import rateagain as ra
from rateagain.asking.value import Person

DATA = planted()
DAY = 86_400


@pytest.fixture(scope="module")
def fitted():
    return ra.fit(DATA.train)


@pytest.fixture(scope="module")
def two_crowds():
    """Even users know the even items, and odd users the odd ones."""
    rows = planted(users=300, density=0.8).train
    return ra.fit(
        rows.filter(pl.col("user").cast(int) % 2 == pl.col("item").cast(int) % 2), effort="fast"
    )


def test_chosen_questions_beat_random_ones():
    data = planted(users=200, items=150, density=0.97, rank=3)
    is_visitor = pl.col("user").cast(int) < 60
    model, errors = ra.fit(data.train.filter(~is_visitor), effort="fast"), {}
    for strategy in "value", "random":
        errors[strategy] = []
        for seed, rows in enumerate(data.train.filter(is_visitor).partition_by("user")):
            asked = model.ask(history={}, n=4, strategy=strategy, seed=seed)["item"]
            answers = rows.filter(pl.col("item").is_in(asked.implode()))
            rest = rows.join(answers, on="item", how="anti")
            errors[strategy].append(
                rmse(model.predict(rest["item"], history=answers), rest["rating"])
            )
    assert np.mean(errors["value"]) < 0.95 * np.mean(errors["random"])


def test_the_value_of_each_pick_matches_a_slow_reference(fitted):
    valuer, rated, nothing = fitted.engines[0].valuer, np.array([3, 8]), np.zeros(0, int)
    person = Person(rated, np.ones(2), 1.0, rated, np.ones(2, bool), nothing, np.zeros(0))
    model, features, new = (
        valuer.model,
        valuer.features.astype(float),
        np.setdiff1d(np.arange(60), rated),
    )
    noise = (model.error_variance * model.item_noisiness + model.item_doubt) / 2
    chance = valuer.knowing.chances(rated, np.ones(2))
    target = (features[new].T * chance[new] / chance[new].sum()) @ features[new]
    covariance = np.linalg.inv(
        np.eye(len(target)) + (features[rated].T / noise[rated]) @ features[rated]
    )

    def after(item):
        return np.linalg.inv(
            np.linalg.inv(covariance) + np.outer(*features[[item, item]]) / noise[item]
        )

    for pick in valuer.picks(person, np.arange(61) < 60, 4, 0):
        values = [chance[item] * np.trace(target @ (covariance - after(item))) for item in new]
        assert pick.item == new[np.argmax(values)]
        assert pick.value == pytest.approx(max(values) * model.deviation**2, rel=1e-3)
        covariance = (1 - chance[pick.item]) * covariance + chance[pick.item] * after(pick.item)
        new = new[new != pick.item]


def test_unknown_answers_steer_away_and_are_never_asked_again(two_crowds):
    for side in 0, 1:
        unknown = [side, side + 2, side + 4]
        sheet = two_crowds.ask(history={7 - side: 4}, unknown=unknown, n=5)
        assert set(sheet["item"].cast(int) % 2) == {1 - side}
        everything = two_crowds.ask(history={7 - side: 4}, unknown=unknown, n=100)
        assert set(everything["item"].cast(int)) == set(range(60)) - {7 - side, *unknown}
        assert everything["why"].n_unique() == 2


def test_with_no_ratings_questions_span_the_catalogue():
    works = pl.DataFrame(
        {"item": range(120), "property": "artist", "topic": [f"a{n % 6}" for n in range(120)]}
    )
    model = ra.fit(catalog=works)
    assert (model.ask(history={}, n=6, only="item")["item"].cast(int) % 6).n_unique() == 6
    assert sorted(model.ask(history={}, n=6, only="topic")["item"]) == [f"a{n}" for n in range(6)]
    assert model.ask(history={"a0": 5, "a1": 2}, n=4)["item"].is_in(["0", "1"]).not_().all()


def test_a_slip_is_the_most_valuable_thing_to_ask_again(fitted):
    rows = DATA.train.filter(pl.col("user") == "4").drop("user")
    slip = rows.sort("rating")["item"][-1]
    rows = rows.with_columns(rating=pl.when(pl.col("item") == slip).then(1).otherwise("rating"))
    assert fitted.ask(history=rows, only="rerate", n=1).select("item", "question", "trial").row(
        0
    ) == (slip, "rerate", 2)
    assert set(fitted.ask(history=rows, n=99)["question"]) == {"rate", "rerate"}
    assert set(fitted.ask(history=dict(rows.iter_rows()), n=99)["question"]) == {"rate"}


def test_a_campaign_takes_the_most_valuable_questions_under_the_cap(fitted):
    campaign, everything = fitted.ask(budget=200, per_user=3), fitted.ask(n=3)
    assert campaign["user"].value_counts()["count"].max() == 3
    assert sorted(campaign["value"]) == sorted(everything["value"])[-200:]
    assert campaign["rating"].is_null().all()
    assert not campaign.select("user", "item").is_duplicated().any()


@pytest.mark.parametrize("strategy", ["popular", "entropy0", "random"])
def test_baselines_ask_only_what_is_new_and_spread_a_budget(fitted, strategy):
    sheet = fitted.ask(budget=300, strategy=strategy)
    assert set(sheet["user"].value_counts()["count"]) == {2}
    assert sheet.join(DATA.train, on=["user", "item"]).is_empty()


def test_popular_counts_raters_and_entropy0_prefers_disagreement():
    rows = [(user, "agreed", 3) for user in range(20)] + [
        (user, "split", 1 + user % 5) for user in range(15)
    ]
    model = ra.fit(pl.DataFrame(rows, ["user", "item", "rating"], orient="row"), model="item-mean")
    assert model.ask(history={}, n=1, strategy="popular")["item"].item() == "agreed"
    assert model.ask(history={}, n=1, strategy="entropy0")["item"].item() == "split"
    with pytest.raises(ra.InputError, match="only bayes"):
        model.ask(history={})


def timed(rows, days_ago):
    return rows.with_columns(time=(time.time() - DAY * pl.lit(days_ago)).cast(pl.Int64))


def test_manners_hold_wherever_ratings_have_times(fitted):
    rows = DATA.train.filter(pl.col("user") == "4")
    fresh, worn = rows["item"][0], rows["item"][1]
    history = pl.concat(
        [timed(rows[1:], 9), timed(rows[0], 0.5), timed(rows[1], 7), timed(rows[1], 5)]
    )

    def again(**options):
        return set(
            fitted.ask(history=history, n=99, **options).filter(pl.col("question") == "rerate")[
                "item"
            ]
        )

    assert again(only="rerate") == set(rows["item"]) - {fresh, worn}
    assert again(only="rerate", gap_days=0.25, most_trials=4) == set(rows["item"])
    assert 0 < len(again()) <= (60 - len(rows) + len(again())) / 10


def test_one_at_a_time_at_most_one_answer_in_ten_is_a_re_rating(fitted):
    everything = history_of(pl.concat([DATA.train, DATA.test.drop("truth")]), "4")
    history = timed(
        pl.DataFrame({"item": list(everything), "rating": list(everything.values())}), 9
    )
    while len(question := fitted.ask(history=history, n=1)):
        history = pl.concat([history, timed(question.select("item", rating=3.0), 0)])
    assert len(history) == 66


def test_a_marked_share_of_re_ratings_is_drawn_at_random():
    model = ra.fit(timed(DATA.train, 9), effort="fast")
    for size in {"budget": 600, "per_user": 6}, {"n": 4}:
        sheet = model.ask(strategy="surprise", **size)
        assert len(sheet.unique(["user", "item"])) == 600
        assert sheet["user"].value_counts()["count"].max() <= 6
        assert sheet["at_random"].mean() == pytest.approx(0.2, abs=0.002)
        asked = sheet.drop("rating").join(DATA.train, on=["user", "item"], maintain_order="left")
        surprise = (
            model.predict(asked.select("user", "item"))["prediction"] - asked["rating"]
        ).abs()
        assert (
            surprise.filter(asked["at_random"]).mean()
            < 0.75 * surprise.filter(~asked["at_random"]).mean()
        )
    assert (model.ask(n=40)["question"] == "rerate").mean() <= 0.1
