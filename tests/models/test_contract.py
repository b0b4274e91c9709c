"""What every model promises. A model inherits these tests by being in the registry."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest
from planted import frame, history_of, planted, rmse
from polars.testing import assert_frame_equal

import rateagain as ra
from rateagain.models.registry import MODELS, model_named

DATA = planted()
PAIRS = DATA.test.select("user", "item")
STYLES = {
    str(item): int(np.arctan2(*traits) * 4 // np.pi) for item, traits in enumerate(DATA.traits)
}


def fit(ratings, model, **options):
    """Models that can use a catalogue get one, whose topics follow the planted tastes."""
    name = model.removesuffix(" alone")
    if name != model or not model_named(name).uses_catalog:
        return ra.fit(ratings, model=name, **options)
    links = [
        (item, "style", f"style {STYLES.get(item, len(item) + ord(item[-1]) % 3)}")
        for item in ratings["item"].unique()
    ]
    catalog = pl.DataFrame(links, schema=["item", "property", "topic"], orient="row")
    return ra.fit(ratings, catalog, model=name, **options)


@pytest.fixture(scope="module", params=[*MODELS, "bayes alone"])
def name(request):
    return request.param


@pytest.fixture(scope="module")
def fitted(name):
    return fit(DATA.train, model=name)


def assert_sound(result, low, high):
    assert not result.is_empty()
    lows, predictions, highs = result.select("low", "prediction", "high").to_numpy().T
    assert ((low <= lows) & (lows <= predictions) & (predictions <= highs) & (highs <= high)).all()


def test_predicts_in_the_order_asked_and_on_the_scale(fitted):
    pairs = PAIRS.sample(fraction=1.5, with_replacement=True, seed=1)
    result = fitted.predict(pairs)
    assert result.columns == ["user", "item", "prediction", "low", "high", "basis"]
    assert_frame_equal(result.select("user", "item"), pairs)
    assert_sound(result, 1, 5)
    assert set(result["basis"]) == {"personal"}


def test_a_prediction_does_not_depend_on_what_else_is_asked(fitted):
    together = fitted.predict(PAIRS)
    for row in (0, 17, len(PAIRS) - 1):
        assert_frame_equal(fitted.predict(PAIRS[row]), together[row], check_exact=True)


def test_beats_the_global_mean(fitted):
    truth = DATA.test["rating"].to_numpy()
    assert rmse(fitted.predict(PAIRS), truth) < 0.98 * truth.std()


def test_intervals_hold_about_80_percent(fitted):
    result = fitted.predict(PAIRS)
    assert 0.72 < DATA.test["rating"].is_between(result["low"], result["high"]).mean() < 0.88


def test_unknown_ids_get_a_marked_fallback(fitted, caplog):
    result = fitted.predict([("0", "0"), ("nobody", "0"), ("0", "nothing"), ("nobody", "nothing")])
    assert result["basis"].to_list() == ["personal", "new-user", "new-item", "new-both"]
    assert_sound(result, 1, 5)
    assert abs(result["prediction"][3] - DATA.train["rating"].mean()) < 0.6
    assert "'nobody'" in caplog.text
    assert "'nothing'" in caplog.text
    assert set(fitted.recommend("nobody")["basis"]) == {"new-user"}


def test_a_history_serves_about_as_well_as_being_in_the_fit(name, fitted):
    visitors = [str(user) for user in range(20)]
    without = fit(DATA.train.filter(~pl.col("user").is_in(visitors)), model=name)
    test = DATA.test.filter(pl.col("user").is_in(visitors))
    from_history = pl.concat(
        without.predict(rows["item"], history=history_of(DATA.train, user))
        for (user,), rows in test.group_by("user", maintain_order=True)
    )
    assert set(from_history["basis"]) == {"personal"}
    assert rmse(from_history, test["rating"]) < rmse(fitted.predict(test), test["rating"]) + 0.03


def test_an_empty_history_is_a_new_visitor(fitted):
    result = fitted.recommend(history={}, n=3)
    assert result["basis"].to_list() == ["new-user"] * 3
    assert result["item"].to_list() == fitted.recommend("nobody", n=3)["item"].to_list()


def test_lists_are_ranked_unseen_and_agree_with_predict(fitted):
    lists = fitted.recommend(n=5)
    columns = ["user", "rank", "item", "label", "prediction", "low", "high", "score", "basis"]
    assert lists.columns == columns
    assert lists["rank"].to_list() == [1, 2, 3, 4, 5] * 150
    assert lists.select((pl.col("score").diff().over("user") <= 0).all()).item()
    assert lists.join(DATA.train, on=["user", "item"]).is_empty()
    predicted = fitted.predict(lists.select("user", "item"))
    assert_frame_equal(lists.select(predicted.columns), predicted)


def test_a_short_list_is_the_top_of_the_whole_ranking(fitted):
    whole = fitted.recommend(n=10**9)
    assert len(whole) == len(DATA.test)
    assert_frame_equal(fitted.recommend(n=3), whole.filter(pl.col("rank") <= 3), check_exact=True)
    assert_frame_equal(fitted.recommend("7", n=3), whole.filter(pl.col("user") == "7").head(3))


def test_never_pads_a_list(fitted):
    all_but_one = dict.fromkeys(range(1, 60), 4)
    assert fitted.recommend(history=all_but_one, n=5)["item"].to_list() == ["0"]
    assert fitted.recommend(history={**all_but_one, 0: 3}, n=5).is_empty()


def test_similar_leaves_out_the_item_itself(fitted):
    result = fitted.similar("3", n=100)
    assert sorted(result["item"]) == sorted(str(item) for item in range(60) if item != 3)
    assert result["similarity"].is_sorted(descending=True)
    assert result["similarity"].is_between(-1, 1).all()


def test_a_saved_model_answers_the_same(fitted, tmp_path):
    fitted.save(tmp_path / "saved.model")
    loaded = ra.load(tmp_path / "saved.model")
    for ask in (
        lambda model: model.predict(PAIRS),
        lambda model: model.recommend(),
        lambda model: model.recommend(history={"1": 5, "2": 1}),
        lambda model: model.similar("1"),
    ):
        assert_frame_equal(ask(loaded), ask(fitted), check_exact=True)


def test_row_order_does_not_matter(name, fitted):
    shuffled = fit(DATA.train.sample(fraction=1, shuffle=True, seed=3), model=name)
    assert_frame_equal(shuffled.predict(PAIRS), fitted.predict(PAIRS), check_exact=True)


def test_the_same_seed_gives_the_same_result_on_any_number_of_threads(name, monkeypatch):
    data = planted(users=1500, items=800, density=0.03)
    results = []
    for threads in ("1", "3"):
        monkeypatch.setenv("RATEAGAIN_THREADS", threads)
        results.append(fit(data.train, model=name, seed=5).recommend(n=3))
    assert_frame_equal(*results, check_exact=True)


def test_threads_may_share_a_model(fitted):
    histories = [history_of(DATA.train, str(user)) for user in range(24)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda history: fitted.recommend(history=history), histories))
    for history, result in zip(histories, results, strict=True):
        assert_frame_equal(result, fitted.recommend(history=history), check_exact=True)


@pytest.mark.parametrize(("low", "high"), [(0.1, 0.9), (1, 660), (-1, 1), (0, 10)])
def test_any_scale_gives_the_same_quality(name, fitted, low, high):
    stretch = (high - low) / 4
    moved = DATA.train.with_columns((pl.col("rating") - 1) * stretch + low)
    result = fit(moved, model=name).predict(PAIRS)
    assert_sound(result, moved["rating"].min(), moved["rating"].max())
    error = rmse(result, (DATA.test["rating"] - 1) * stretch + low) / stretch
    assert error == pytest.approx(rmse(fitted.predict(PAIRS), DATA.test["rating"]), abs=0.01)


@pytest.mark.parametrize(
    "rows",
    [
        [("a", "x", 4)],
        [("a", "x", 0), ("b", "y", 0), ("a", "z", 0)],
        [("a", "x", 1), ("a", "y", 5), ("a", "z", 4)],
        [("a", "x", 1), ("b", "x", 5), ("c", "x", 4)],
        [("a", "x", 5), ("a", "y", 1), ("b", "x", 4)],
        [("a", "x", 5), ("a", "x", 1), ("a", "x", 4)],
        [(user, item, 3) for user in "abcdef" for item in "uvwxyz"],
        [(user, item, 0 if user == "a" else ord(item) % 5) for user in "abc" for item in "vwxyz"],
    ],
    ids=["one", "zeros", "one user", "one item", "three", "one pair", "one value", "a flat user"],
)
def test_degenerate_ratings_get_sound_answers(name, rows, tmp_path):
    ratings = frame(rows)
    fit(ratings, model=name).save(tmp_path / "tiny.model")
    tiny = ra.load(tmp_path / "tiny.model")
    bounds = tiny.scale.low, tiny.scale.high
    if ratings["rating"].n_unique() == 1:
        assert tiny.predict([("q", "x")])["prediction"].item() == pytest.approx(rows[0][2], abs=0.3)
    assert_sound(tiny.predict([(user, item) for user in "abq" for item in "xyq"]), *bounds)
    assert_sound(tiny.predict(["x", "y"], history={"x": bounds[1]}), *bounds)
    assert_sound(tiny.recommend(history={}), *bounds)
    lists = tiny.recommend(n=10)
    unseen = ratings["user"].n_unique() * ratings["item"].n_unique() - ratings[:, :2].n_unique()
    assert len(lists) == unseen
    assert np.isfinite(lists["score"].to_numpy()).all()
    assert np.isfinite(tiny.similar("x")["similarity"].to_numpy()).all()


def test_a_misspelt_setting_is_refused(name):
    with pytest.raises(ra.InputError, match=r"Unknown .*setting 'efort'"):
        fit(DATA.train, model=name, efort="fast")
