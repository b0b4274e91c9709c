"""A simulated museum: 12 painters in 3 schools, 10 works each, nearly all in oil."""

import numba
import numpy as np
import polars as pl
import pytest
from planted import frame, history_of, planted, rmse
from polars.testing import assert_frame_equal

import rateagain as ra
from rateagain.models.bayes.leanings import SCRATCH_COLUMNS, learn_leanings

WORKS = [f"{painter}.{work}" for painter in range(12) for work in range(10)]
PAINTERS = [f"painter {painter}" for painter in range(12)]
LINKS = pl.DataFrame(
    [(work, "artist", f"painter {work.split('.')[0]}") for work in WORKS]
    + [(work, "medium", "chalk" if work.endswith(".9") else "oil") for work in WORKS]
    + [(painter, "broader", f"school {place // 4}") for place, painter in enumerate(PAINTERS)],
    schema=["item", "property", "topic"],
    orient="row",
)
LABELS = pl.DataFrame(
    {"id": ["painter 0", "0.0"], "label": ["Vermeer", "The Milkmaid"], "kind": ["topic", "item"]}
)
CATALOG = ra.read_catalog(LINKS, LABELS)


def visitors(density=0.12):
    random = np.random.default_rng(0)
    taste = random.normal(3, 0.8, (200, 12)) + np.repeat(random.normal(0, 0.5, (200, 3)), 4, axis=1)
    truth = np.hstack([np.repeat(taste, 10, axis=1), taste])
    user, concept = np.indices(truth.shape).reshape(2, -1)
    rating = np.clip(np.round(truth + random.normal(0, 0.4, truth.shape)), 1, 5).ravel()
    rows = pl.DataFrame(
        {"user": user.astype(str), "item": np.array(WORKS + PAINTERS)[concept], "rating": rating}
    )
    is_train = random.random(len(rows)) < np.where(concept < 120, density, 0.4)
    return rows.filter(is_train), rows.filter(~is_train)


TRAIN, TEST = visitors()
IS_WORK = pl.col("item").is_in(WORKS)


def painters_of(lists):
    return [int(item.split(".")[0]) for item in lists["item"]]


@pytest.fixture(scope="module")
def joint():
    return ra.fit(TRAIN, CATALOG)


@pytest.fixture(scope="module")
def unrated():
    return ra.fit(catalog=CATALOG)


def test_each_kind_helps_the_other_and_same_keeps_them_apart(joint):
    apart = ra.fit(TRAIN, CATALOG, mix="same")
    for test in TEST.filter(IS_WORK), TEST.filter(~IS_WORK):
        assert rmse(joint.predict(test), test["rating"]) < 0.95 * rmse(
            apart.predict(test), test["rating"]
        )
    flipped = TRAIN.with_columns(
        rating=pl.when(IS_WORK).then("rating").otherwise(6 - pl.col("rating"))
    )
    other = ra.fit(flipped, CATALOG, mix="same")
    assert_frame_equal(other.recommend(), apart.recommend(), check_exact=True)
    assert set(apart.recommend(history={"painter 3": 5})["basis"]) == {"new-user"}


def test_an_item_that_nobody_rated_is_predicted_and_recommended():
    is_new = pl.col("item").str.ends_with(".5")
    train, test = TRAIN.filter(~is_new), TEST.filter(is_new)
    fitted = ra.fit(train, CATALOG)
    assert rmse(fitted.predict(test), test["rating"]) < 0.85 * rmse(
        ra.fit(train).predict(test), test["rating"]
    )
    fan = {f"4.{work}": 5 for work in (0, 1, 2, 3, 4, 6, 7)} | {"9.1": 2}
    assert "4.5" in fitted.recommend(history=fan, n=5)["item"]


@pytest.mark.parametrize(
    "history", [{"painter 0": 5}, {"0.0": 5}, {"0.0": 5, "7.1": 1, "painter 2": 2}]
)
def test_a_first_visitor_who_loves_vermeer_is_shown_vermeers(unrated, history):
    lists = unrated.recommend(history=history, n=8)
    assert painters_of(lists) == [0] * 8
    assert set(lists["basis"]) == {"personal"}
    assert lists["prediction"].min() > 3.3


def test_a_first_visitor_who_hates_vermeer_is_spared(unrated):
    assert 0 not in painters_of(unrated.recommend(history={"painter 0": 1}, n=50))


@pytest.mark.parametrize(
    "ratings", [frame([]), frame([("a", "5.1", 5), ("a", "6.1", 2), ("b", "5.1", 4)])]
)
def test_so_too_with_an_empty_or_a_tiny_table(ratings):
    assert painters_of(ra.fit(ratings, CATALOG).recommend(history={"0.0": 5}, n=5)) == [0] * 5


def test_topics_are_recommended_from_item_ratings_alone_and_say_something():
    fitted = ra.fit(TRAIN.filter(IS_WORK), CATALOG)
    history = {"0.0": 5, "0.1": 5, "6.0": 1, "6.1": 2}
    assert fitted.recommend(history=history, kind="topic")["label"][0] == "Vermeer"
    loved, hated = fitted.predict(["painter 0", "painter 6"], history=history)["prediction"]
    assert loved > hated + 1.5
    firsts = fitted.recommend(kind="topic", n=1)["item"]
    assert firsts.n_unique() > 9
    assert "oil" not in firsts


def test_a_catalogue_of_nonsense_does_no_harm():
    data, random = planted(), np.random.default_rng(0)
    links = pl.DataFrame(
        {
            "item": np.arange(180) % 60,
            "property": "tag",
            "topic": [f"t{n}" for n in random.integers(25, size=180)],
        }
    )
    with_it, without = (
        rmse(ra.fit(data.train, c).predict(data.test), data.test["rating"]) for c in (links, None)
    )
    assert with_it < 1.003 * without


def test_filters_apply_before_the_cut_and_reach_narrower_topics(joint):
    def listed(**filters):
        return joint.recommend(history={"0.0": 5}, n=200, **filters)

    assert sorted(painters_of(listed(topic="school 1"))) == sorted([4, 5, 6, 7] * 10)
    assert joint.recommend(history={"0.0": 5}, n=3, topic="school 1").equals(
        listed(topic="school 1").head(3)
    )
    assert sorted(listed(topic=["vermeer", "painter 5", "chalk"])["item"]) == ["0.9", "5.9"]
    assert sorted(listed(kind="topic", topic="school 0")["item"]) == PAINTERS[:4]
    assert sorted(listed(kind="topic", property="Medium")["item"]) == ["chalk", "oil"]
    assert set(painters_of(joint.similar("0.0", n=20, topic="school 2"))) <= {8, 9, 10, 11}


def test_diversity_spreads_a_list_over_painters(joint, unrated):
    for fitted in joint, unrated:
        lists = [fitted.recommend(history={"painter 0": 5}, n=8, diversity=d) for d in (0, 0.5, 1)]
        plain, some, most = (len(set(painters_of(each))) for each in lists)
        assert plain < some <= most
        assert most >= 7
        assert lists[2]["item"][0] == lists[0]["item"][0]
        assert lists[2]["rank"].to_list() == list(range(1, 9))
    assert (
        joint.recommend(n=3, diversity=0.5).group_by("user").n_unique()["item"].to_list()
        == [3] * 200
    )


def test_similar_works_from_topics_alone(unrated):
    assert painters_of(unrated.similar("3.0", n=9)) == [3] * 9


def test_a_reason_names_the_rating_and_the_shared_topic(unrated):
    history = {"0.0": 5, "7.1": 4, "0.2": 1}
    reason = unrated.explain("0.1", history=history).row(0, named=True)
    assert (reason["label"], reason["rating"], reason["topics"][0]) == (
        "The Milkmaid",
        5,
        "Vermeer",
    )
    assert reason["sentence"].startswith("Because you rated “The Milkmaid” 5 (shares Vermeer")
    assert "0.2" not in unrated.explain("0.1", history=history)["item"]
    assert unrated.explain("0.1", history={}).is_empty()
    why = unrated.recommend(history={"painter 0": 5}, n=1, why=True)["why"].item()
    assert why == "Because you rated “Vermeer” 5."
    why = unrated.recommend(history={"0.0": 5, "0.2": 4}, n=1, why=True)["why"].item()
    assert (why.count("rated"), why.count("“")) == (1, 2)


@pytest.mark.parametrize("density", [0.12, 0.6])
@pytest.mark.parametrize("model", ["bayes", "user-knn"])
def test_the_top_reason_matters_more_than_a_random_rating(model, density):
    train, random = visitors(density)[0], np.random.default_rng(0)
    fitted, falls = ra.fit(train, CATALOG, model=model), []
    for user in map(str, range(25)):
        history = history_of(train, user)
        item, whole = fitted.recommend(history=history, n=1).select("item", "score").row(0)
        reasons = fitted.explain(item, history=history)
        assert set(fitted.explain(user, item)["item"]) <= set(history)

        def fall(left_out, history=history, item=item, whole=whole):
            rest = {key: rating for key, rating in history.items() if key != left_out}
            return 1 - fitted.recommend(history=rest, include=item)["score"].item() / whole

        assert reasons["effect"][0] == pytest.approx(fall(reasons["item"][0]), abs=1e-3)
        falls.append((reasons["effect"][0], fall(random.choice(list(history)))))
    top, any_rating = np.transpose(falls)
    assert np.mean(top >= any_rating - 1e-4) > 0.95
    assert top.mean() > 2 * any_rating.mean()


def test_leanings_are_a_ridge_regression(joint):
    themes, history = joint.engines[0].model.themes.vectors, np.arange(0, 120, 7, dtype=np.int32)
    vectors = np.zeros((len(themes.starts) - 1,) * 2)
    vectors[themes.owners, themes.members] = themes.values
    own = np.zeros((len(vectors), SCRATCH_COLUMNS), np.float32)
    own[history, 0] = surprises = np.random.default_rng(0).normal(size=len(history))
    numba.njit(learn_leanings.py_func)(history, themes, np.float32(2), own)
    rated = vectors[history]
    exact = rated.T @ np.linalg.solve(rated @ rated.T + 2 * np.eye(len(history)), surprises)
    np.testing.assert_allclose(own[:, -1], exact, atol=0.01)


@pytest.mark.parametrize("mix", ["both", "same"])
def test_the_catalogue_travels_with_a_saved_model(mix, tmp_path):
    fitted = ra.fit(TRAIN, CATALOG, mix=mix, effort="fast")
    fitted.save(tmp_path / "saved.model")
    loaded = ra.load(tmp_path / "saved.model")
    assert_frame_equal(loaded.catalog.concepts, CATALOG.concepts)
    for options in {"kind": "topic"}, {"topic": "school 0", "why": True, "diversity": 0.3}:
        assert_frame_equal(
            loaded.recommend(["1", "2"], **options), fitted.recommend(["1", "2"], **options)
        )


def test_a_rated_id_missing_from_the_catalogue_is_kept_and_reported(caplog):
    fitted = ra.fit(pl.concat([TRAIN, frame([("0", "on loan", 5.0)])]), CATALOG, effort="fast")
    assert "lacks 1 of the 133 rated ids ('on loan')" in caplog.text
    assert fitted.recommend("1", include="on loan").select("label", "basis").row(0) == (
        "on loan",
        "personal",
    )


def test_evaluate_tells_the_kinds_apart():
    figures = ra.evaluate(TRAIN, "bayes", catalog=CATALOG, effort="fast").row(0, named=True)
    low, high = sorted((figures["rmse_items"], figures["rmse_topics"]))
    assert low < figures["rmse"] < high


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.recommend(topic="Vermer"), "Did you mean 'Vermeer'"),
        (lambda model: model.recommend(property="artists"), "Did you mean 'artist'"),
        (lambda model: model.recommend(diversity=2), "from 0 to 1"),
        (lambda model: model.explain("0.0"), "Give a user and an item"),
        (lambda _: ra.fit(), "nothing to fit"),
        (lambda _: ra.fit(TRAIN, CATALOG, mix="mediated"), "only for user-knn and hybrid"),
        (lambda _: ra.fit(None, CATALOG, model="svd"), "no ratings to fit svd"),
        (lambda _: ra.fit(TRAIN, model="item-mean").recommend(topic="oil"), "needs a catalogue"),
    ],
)
def test_mistakes_are_named(joint, call, message):
    with pytest.raises(ra.InputError, match=message):
        call(joint)


@pytest.mark.parametrize("first", [(5, 4), (5, 5)])
def test_a_few_high_ratings_do_not_shrink_the_scale(first):
    fitted = ra.fit(frame([("a", "5.1", first[0]), ("b", "6.1", first[1])]), CATALOG)
    assert fitted.scale == ra.Scale(1, 5, 1)
    assert painters_of(fitted.recommend(history={"painter 0": 4, "7.0": 2}, n=3)) == [0] * 3
