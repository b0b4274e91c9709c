"""The study of topics: its metrics by hand, its splits, and its conclusions on planted answers."""

import json

import numpy as np
import polars as pl
import pytest
from gallery import gallery

import rateagain as ra
from rateagain.evaluation.resampling import RowResampling
from rateagain.evaluation.topics.arms import Arm
from rateagain.evaluation.topics.runs import Design, Predictions, held_out
from rateagain.evaluation.topics.sample import Sample
from rateagain.evaluation.topics.scores import TOP, Scores
from rateagain.evaluation.topics.study import study_topics

RATINGS, _, LINKS = gallery(users=200, work_share=0.06, painter_share=0.8)
SMALL = RATINGS.filter(pl.col("user").cast(int) < 30)


@pytest.fixture(scope="module")
def report():
    return study_topics(RATINGS, LINKS, splits=2, test_share=0.25)


def rows(report, table):
    return {row["method"]: row for row in report.to_dict()["tables"][table]["rows"]}


def test_finds_that_painters_tell_of_their_works(report):
    gains = rows(report, "mixing")
    assert list(gains) == ["content both", "CF both", "CF mediated", "hybrid both", "bayes both"]
    assert all(row["item_nmae"]["low"] > 0 for row in gains.values())
    assert report.conclusion[0].claim.startswith("In the default model, mixing the two kinds helps")


def test_finds_no_gain_for_items_when_the_topics_are_other_peoples():
    shuffled = (pl.col("user").cast(int) + (pl.col("kind") == "topic")) % 200
    report = study_topics(RATINGS.with_columns(user=shuffled), LINKS, splits=2, test_share=0.25)
    assert all(row["item_rmse"]["low"] < 0 for row in rows(report, "mixing").values())


def test_says_when_the_ratings_are_simulated(report):
    marked = SMALL.with_columns(user="simulated-" + pl.col("user").cast(str))
    assert study_topics(marked, splits=1).is_simulated
    assert not report.is_simulated


def test_holds_the_papers_figures_in_every_rendering(report):
    data = json.loads(report.to_json())
    assert len(data["thresholds"]) == 21 * 9 * 2
    assert {"figure2_users", "figure2_values", "figure3_nmae", "figure3_curves"} < {*data["charts"]}
    assert sum(row["share"] for row in data["charts"]["figure2_values"]["rows"]) == pytest.approx(2)
    assert "CF mediated" in str(report)
    assert "Figure 3. Precision and recall" in report.to_html()


def test_metrics_by_hand():
    truth, predicted = [5, 5, 4, 1, 3], [4.2, 4.1, 4.6, 1.0, 3.0]
    table = {"user": "a", "item": list("vwxyz"), "rating": truth, "kind": ["item"] * 4 + ["topic"]}
    arm, sample = Arm("bayes", "same"), Sample("", ra.read_ratings(pl.DataFrame(table)), 0)
    scores = Scores(sample, Predictions(np.arange(5), {arm: np.array(predicted)}), seed=0)
    assert scores.error(arm, "item").value == pytest.approx((0.8 + 0.9 + 0.6) / 4 / 4)
    assert scores.error(arm, "item", "rmse").value == pytest.approx((1.81 / 4) ** 0.5)
    threshold, precision, recall = scores.curve(arm, "item")
    assert threshold == pytest.approx(np.arange(21) * 0.2 + 1)
    assert precision[[0, 1, TOP, 17, 19]] == pytest.approx(
        [1 / 2, 2 / 3, 1 / 2, 0, np.nan], nan_ok=True
    )
    assert recall[[0, 15, TOP, 17, 20]] == pytest.approx([1, 1, 1 / 2, 0, 0])
    assert np.isnan(scores.curve(arm, "topic").recall).all()


def test_intervals_cover_the_truth_though_a_users_rows_go_together():
    random, user = np.random.default_rng(0), np.repeat(np.arange(40), 10)
    users, covered = RowResampling(user, seed=0), 0
    for _ in range(300):
        values = random.normal(size=40)[user] + random.normal(size=400)
        covered += users.estimate(users.mean(values, user >= 0)).sign == 0
    assert 0.92 < covered / 300 < 0.98


def test_keeps_users_with_ten_concepts_and_a_topic():
    sizes = {"kept": (9, 1), "few": (4, 5), "no topic": (12, 0)}
    table = [
        (user, f"{kind}{number}", 1 + number % 5, kind, trial)
        for user, counts in sizes.items()
        for kind, count in zip(("item", "topic"), counts, strict=True)
        for number in range(count)
        for trial in (1, 2)
    ]
    frame = pl.DataFrame(table, ["user", "item", "rating", "kind", "trial"], orient="row")
    sample = Sample.of("", ra.read_ratings(frame))
    assert (sample.counts.tolist(), sample.left_out) == ([[9], [1]], 2)


def test_ten_splits_test_every_pair_once_with_all_its_trials():
    twice = pl.concat([SMALL.with_columns(trial=trial) for trial in (1, 2)])
    sample = Sample.of("", ra.read_ratings(twice))
    tests = [held_out(sample, Design(None, [], {}, 10, 0.1, 0), split) for split in range(10)]
    assert sorted(np.concatenate(tests)) == list(range(len(sample.ratings)))
    for test in tests:
        assert set(np.unique(sample.ratings.pair[test], return_counts=True)[1]) == {2}


def test_row_order_does_not_matter():
    shuffled = SMALL.sample(fraction=1, shuffle=True, seed=1)
    assert str(study_topics(shuffled, LINKS, splits=1)) == str(study_topics(SMALL, LINKS, splits=1))


def test_the_catalogue_may_say_which_are_topics():
    report = study_topics(SMALL.drop("kind"), LINKS, splits=1)
    assert str(report) == str(study_topics(SMALL, LINKS, splits=1))
    assert "so their figures are rough" in " ".join(report.to_dict()["notes"])


def test_without_a_catalogue_two_models_are_left_out():
    report = study_topics(SMALL, splits=1)
    assert {method.split()[0] for method in rows(report, "accuracy")} == {"CF", "bayes"}
    assert "content and hybrid are left out" in report.to_dict()["notes"][0]


def test_each_group_is_studied_alone_and_the_rest_is_noted():
    names = {**dict.fromkeys(range(30), "free"), **dict.fromkeys(range(30, 70), "led"), 70: "tiny"}
    use = pl.col("user").cast(int).replace_strict(names, default=None)
    report = study_topics(RATINGS.with_columns(use=use), LINKS, group="use", splits=1)
    assert report.to_dict()["groups"] == ["free", "led"]
    assert rows(report, "free: accuracy") == rows(study_topics(SMALL, LINKS, splits=1), "accuracy")
    notes = " ".join(report.to_dict()["notes"])
    assert "'tiny'" in notes
    assert "having no group" in notes


@pytest.mark.parametrize(
    ("ratings", "given", "message"),
    [
        (SMALL.filter(kind="item"), {}, "None of these ratings is of a topic"),
        (SMALL.head(15), {}, "Too few ratings"),
        (RATINGS.filter(kind="topic"), {}, "0 ratings of items"),
        (SMALL.with_columns(rating=3), {}, "All ratings are equal"),
        (SMALL, {"group": "knid"}, "Did you mean 'kind'"),
        (SMALL, {"group": "user"}, "30 different values"),
        (ra.read_ratings(SMALL), {"group": "use"}, "a file or a frame"),
        (SMALL, {"test_share": 0.9}, "test share is 0.9"),
        (SMALL, {"test_share": 1e-4}, "Raise --test-share"),
        (SMALL, {"splits": 0}, "splits is 0"),
        (SMALL, {"ancor": 1}, "Did you mean 'anchor'"),
    ],
)
def test_bad_input_is_refused(ratings, given, message):
    with pytest.raises(ra.InputError, match=message):
        study_topics(ratings, LINKS, **given)


def test_on_mindreader_the_default_model_gains_from_mixing(data_dir):
    folder = data_dir / "mindreader"
    catalog = [folder / "links.csv", folder / "labels.csv"]
    gains = rows(study_topics(folder / "ratings.csv", catalog, splits=1), "mixing")["bayes both"]
    assert min(gains["item_rmse"]["value"], gains["topic_rmse"]["value"]) > 0
