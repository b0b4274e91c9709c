import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from planted import history_of, planted
from polars.testing import assert_frame_equal

import rateagain as ra

DATA = planted()


@pytest.fixture(scope="module")
def fitted():
    return ra.fit(DATA.train)


def test_numbers_and_text_are_the_same_ids(fitted):
    expected = fitted.predict([("7", "3")])
    for pairs in ([(7, 3)], [(7.0, np.int64(3))], pd.DataFrame({"userId": [7], "movieId": [3]})):
        assert_frame_equal(fitted.predict(pairs), expected)
    assert_frame_equal(fitted.recommend(7), fitted.recommend("7"))
    assert_frame_equal(fitted.recommend(history={3: 5}), fitted.recommend(history={"3": 5}))
    assert fitted.predict([("007", "3")])["basis"].item() == "new-user"


def test_users_come_in_the_order_asked_and_once_each(fitted):
    assert fitted.recommend([9, "x", "2", "9", "y"], n=1)["user"].to_list() == ["9", "x", "2", "y"]


def test_nothing_asked_gives_an_empty_frame_with_the_usual_columns(fitted):
    assert fitted.recommend([]).schema == fitted.recommend("1").schema
    assert fitted.predict([]).schema == fitted.predict([(1, 1)]).schema
    assert fitted.predict([], history={}).is_empty()
    assert fitted.similar("1", include=[]).is_empty()


def test_include_and_exclude_apply_before_the_cut(fitted, caplog):
    whole = fitted.recommend("4", n=60)["item"].to_list()
    assert fitted.recommend("4", n=3, exclude=whole[:2])["item"].to_list() == whole[2:5]
    seen = next(iter(history_of(DATA.train, "4")))
    chosen = fitted.recommend("4", include=[*whole[-3:], seen, "ghost"], exclude=whole[-2])
    assert chosen["item"].to_list() == [whole[-3], whole[-1]]
    assert "'ghost'" in caplog.text


def test_a_history_may_be_a_dict_or_a_frame(fitted):
    rows = DATA.train.filter(pl.col("user") == "4")
    expected = fitted.recommend(history=history_of(rows, "4"))
    for history in (rows, rows.drop("user"), rows.to_pandas()):
        assert_frame_equal(fitted.recommend(history=history), expected)


def test_a_history_of_unknown_items_is_not_passed_off_as_personal(fitted, caplog):
    assert set(fitted.recommend(history={"ghost": 5, "1": None})["basis"]) == {"new-user"}
    assert "left out of the history" in caplog.text


def test_similar_for_a_visitor_skips_what_they_rated(fitted):
    first, second = fitted.similar("1", n=2)["item"]
    result = fitted.similar("1", n=1, history={first: 5})
    assert result.select("item", "basis").row(0) == (second, "personal")
    assert (
        result["prediction"].item()
        == fitted.predict([second], history={first: 5})["prediction"].item()
    )


def test_similar_to_an_unknown_item_is_marked(fitted):
    result = fitted.similar("ghost", user="1")
    assert set(result["basis"]) == {"new-item"}
    assert result["similarity"].null_count() == len(result) == 10


def test_items_and_topics_are_listed_apart():
    kind = pl.when(pl.col("item").cast(int) < 10).then(pl.lit("topic")).otherwise(pl.lit("item"))
    fitted = ra.fit(DATA.train.with_columns(kind=kind), effort="fast")
    assert fitted.recommend()["item"].cast(int).min() >= 10
    assert fitted.recommend(kind="topic")["item"].cast(int).max() < 10
    assert fitted.similar(3)["item"].cast(int).max() < 10


def test_an_unknown_answer_is_no_rating():
    ratings = pl.concat([DATA.train, pl.DataFrame({"user": "shy", "item": "0", "rating": 0.0})])
    fitted = ra.fit(ra.read_ratings(ratings, unknown=0), effort="fast")
    lists = fitted.recommend("shy", n=99)
    assert (set(lists["basis"]), len(lists)) == ({"new-user"}, 60)


def test_a_nan_rating_is_skipped_and_noted(fitted, caplog):
    ratings = pl.concat([DATA.train, DATA.test.head(1).drop("truth").with_columns(rating=np.nan)])
    assert_frame_equal(ra.fit(ratings).predict(DATA.test), fitted.predict(DATA.test))
    assert "kipped" in caplog.text


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.recommend(n=0), "at least 1"),
        (lambda model: model.recommend(kinds="item"), "Did you mean 'kind'"),
        (lambda model: model.predict(["1", "2"]), "and a history"),
        (lambda _: ra.fit(DATA.train, wide=True), "option of read_ratings"),
        (lambda _: ra.fit(DATA.train.with_columns(pl.col("rating") + 1e8)), "Subtract"),
        (lambda model: model.recommend(n=2.5), "whole number"),
        (lambda model: model.recommend("1", history={}), "not both"),
        (lambda model: model.recommend({"1": 5}), "history="),
        (lambda model: model.recommend([None]), "empty"),
        (lambda model: model.recommend(kind="items"), "Did you mean 'item'"),
        (lambda model: model.recommend(kind="topic"), "no topics"),
        (lambda model: model.recommend(history={"1": 9}), "9 of '1' is off the model's scale"),
        (lambda model: model.recommend(history={"1": "good"}), "Give a number"),
        (lambda model: model.predict([("1", "2")], history={}), "list of ids"),
        (lambda _: ra.fit(DATA.train, model="bayse"), "Did you mean 'bayes'"),
        (lambda _: ra.fit(DATA.train, efort="fast"), "Did you mean 'effort'"),
        (lambda _: ra.fit(DATA.train, effort="fats"), "Did you mean 'fast'"),
        (lambda _: ra.fit(DATA.train, seed=-1), "seed"),
    ],
)
def test_mistakes_are_named(fitted, call, message):
    with pytest.raises(ra.InputError, match=message):
        call(fitted)


def test_lists_for_135_000_users_stream_in_bounded_memory(monkeypatch):
    monkeypatch.setenv("RATEAGAIN_THREADS", "2")
    users, random = 135_000, np.random.default_rng(0)
    columns = np.arange(users), random.integers(2_000, size=users), random.integers(1, 6, users)
    fitted = ra.fit(pl.DataFrame(columns, schema=["user", "item", "rating"]), model="item-mean")
    fitted.recommend("1")
    tracemalloc.start()
    sizes = [len(batch) for batch in fitted.recommend_batches(n=10)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sum(sizes) == 10 * users
    assert max(sizes) < sum(sizes) / 5
    assert peak < users * 2_000 * 4 / 8


def test_a_rule_for_repeats_changes_the_ratings_but_not_what_counts_as_seen(tmp_path):
    rows = [
        ("a", "x", 1),
        ("a", "x", 5),
        ("a", "y", 4),
        ("a", "y", 5),
        ("b", "z", 2),
        ("b", "x", 3),
    ]
    ratings = pl.DataFrame(rows, schema=["user", "item", "rating"], orient="row")
    ra.fit(ratings, model="user-mean", repeats="mildest").save(tmp_path / "saved.model")
    fitted = ra.load(tmp_path / "saved.model")
    for lists in (fitted.recommend("a"), fitted.recommend(history=ratings.head(4))):
        assert lists.select("item", "prediction").rows() == [("z", 4)]
    assert ra.fit(ratings, model="user-mean").recommend("a")["prediction"].item() == 3.75
    with pytest.raises(ra.InputError, match="after the rule mildest"):
        ra.fit(ratings.head(2), repeats="mildest")


def test_ask_picks_the_rating_that_looks_like_a_slip():
    rows = DATA.train.filter(pl.col("user") == "4")
    slip = rows.sort("rating")["item"][-1]
    rows = rows.with_columns(rating=pl.when(pl.col("item") == slip).then(1).otherwise("rating"))
    fitted = ra.fit(pl.concat([DATA.train.filter(pl.col("user") != "4"), rows]))
    assert fitted.ask("4", n=1, strategy="surprise")["item"].item() == slip
    assert fitted.ask(history=rows, n=1, strategy="surprise")["item"].item() == slip


@pytest.mark.parametrize(
    ("given", "message"), [(pd.NA, "An id is empty"), (np.array([1, 2]), "not a list of rows")]
)
def test_what_pandas_and_numpy_make_in_place_of_an_id_is_refused(fitted, given, message):
    with pytest.raises(ra.InputError, match=message):
        fitted.recommend([given])
