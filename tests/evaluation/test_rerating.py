"""The whole study, on simulated ratings whose answers are known."""

import numpy as np
import polars as pl
import pytest
from planted import planted

from rateagain import InputError
from rateagain.data.simulator import simulate
from rateagain.evaluation.rerating.study import study_rerating

QUICK = {"models": "item-mean", "splits": 1, "test_share": 0.5}


def study(ratings, **options):
    return study_rerating(ratings, **{**QUICK, **options}).to_dict()


def rows(report, table, key):
    return {row[key]: row for row in report["tables"][table]["rows"]}


def tiny(trials=2, **options):
    return simulate(20, 12, trials, density=0.6, **options)


def with_trial(frame, number, **columns):
    return frame.with_columns(trial=pl.lit(number), **columns)


@pytest.fixture(scope="module")
def three():
    return study_rerating(simulate(40, 20, 3, density=0.6, unknown=0.2), splits=1).to_dict()


def test_a_scale_without_a_step_has_the_gamma_of_denoise():
    assert study(tiny(scale="1:7:1").to_frame(), scale="1:7")["gamma"] == 2


def test_three_trials_give_every_table_and_figure(three):
    assert {f"table{number}" for number in range(1, 7)} <= three["tables"].keys()
    assert {f"figure{number}" for number in range(1, 6)} <= three["charts"].keys()
    assert len(rows(three, "table2", "model")) == 5
    assert list(rows(three, "table4", "denoised")) == ["T1 with T2", "T1 with T3", "T2 with T3"]
    assert "unknown" in {row["answer"] for row in three["charts"]["figure1"]["rows"]}
    assert three["simulated"]
    assert "people knew only" in three["conclusion"][0]["evidence"]


def test_gains_come_under_both_protocols_with_intervals(three):
    strategies = rows(three, "table6", "strategy")
    assert {"noisy users (hindsight)", "noisy users (practical)"} <= strategies.keys()
    for sources in "one", "two":
        for protocol in "paper", "fixed":
            gain = strategies["extreme"][f"{sources}_source_{protocol}"]
            assert gain["low"] < gain["value"] < gain["high"]


def test_a_full_budget_is_complete_denoising(three):
    (point,) = (
        row
        for row in three["charts"]["figure2"]["rows"]
        if (row["panel"], row["series"], row["budget"]) == ("Fixed target: svd", "random", 1)
    )
    table = {(row["denoised"], row["model"]): row for row in three["tables"]["table4"]["rows"]}
    assert point["gain"] == table["T1 with T3", "svd"]["gain_fixed"]


def test_re_ratings_of_pure_noise_gain_only_under_the_papers_protocol():
    first = planted(users=80, items=30).train
    noise = np.random.default_rng(1).integers(1, 6, len(first)).astype(float)
    ratings = pl.concat([with_trial(first, 1), with_trial(first, 2, rating=noise)])
    report = study(ratings, models="user-knn", splits=2)
    (row,) = report["tables"]["table4"]["rows"]
    assert row["gain_paper"]["low"] > 0
    assert row["gain_fixed"]["high"] < 0
    assert "a re-rating is worth more" not in report["conclusion"][0]["claim"]
    assert "easier test" in report["conclusion"][2]["claim"]
    assert not report["simulated"]


def test_re_ratings_that_expose_slips_gain_on_the_fixed_target():
    item = np.tile(np.arange(150), 16)
    random = np.random.default_rng(0)
    truth = np.where(item % 2, 5.0, 1.0)
    pairs = pl.DataFrame({"user": np.repeat(np.arange(16), 150), "item": item, "rating": truth})
    slipped = np.where(random.random(len(item)) < 0.1, 6 - truth, truth)
    ratings = pl.concat([with_trial(pairs, 1, rating=slipped), with_trial(pairs, 2)])
    (row,) = study(ratings, scale="1:5:1", splits=2, test_share=0.8)["tables"]["table4"]["rows"]
    assert row["gain_fixed"]["low"] > 0
    assert row["dropped"] == pytest.approx(np.mean(slipped != truth), abs=1e-5)


def test_identical_re_ratings_gain_nothing():
    report = study(tiny(noise=0, slips=0))
    (row,) = report["tables"]["table4"]["rows"]
    assert row["gain_paper"] == row["gain_fixed"] == {"value": 0, "low": 0, "high": 0}
    assert report["barrier"] == 0


def test_two_trials_leave_out_what_needs_three_and_say_so():
    report = study(tiny(repeated=0.3))
    assert "table5" not in report["tables"]
    assert "two_source_paper" not in report["tables"]["table6"]["rows"][0]
    notes = " ".join(report["notes"])
    assert "need three" in notes
    assert "43 of the 144 ratings of T1 were asked again" in notes
    assert "Splits: 1, where the paper has 100" in notes


def test_results_depend_only_on_the_data_and_the_seed():
    frame = tiny().to_frame()
    report = study(frame)
    assert study(frame.reverse()) == report
    assert study(frame, seed=1)["tables"]["table4"] != report["tables"]["table4"]


def test_trials_keep_their_numbers_across_gaps():
    frame = tiny(3).to_frame()
    report = study(frame.with_columns(pl.col("trial") ** 2 + 1))
    assert report["trials"] == [2, 5, 10]
    (row,), (plain,) = (each["tables"]["table5"]["rows"] for each in (report, study(frame)))
    assert row == {**plain, "denoised": "T2 with T5+T10"}


def test_ratings_that_never_vary_have_no_gains():
    report = study(tiny().to_frame().with_columns(rating=3))
    assert report["tables"]["table4"]["rows"][0]["gain_paper"] is None


@pytest.mark.parametrize(
    ("ratings", "options", "message"),
    [
        (tiny(1), {}, "same item twice.*rateagain ask"),
        (tiny(repeated=0.03), {}, "too few re-ratings"),
        (simulate(3, 20, 2, density=1), {}, "60 ratings by 3 users"),
        (tiny(), {"splits": 0}, "splits is 0"),
        (tiny(), {"test_share": 1.0}, "between 0 and 1"),
        (tiny(), {"test_share": 0.001}, "Raise --test-share"),
        (tiny(), {"test_share": 0.999}, "nothing to train on"),
        (tiny(), {"gamma": -1}, "gamma is -1"),
        (tiny(), {"models": "svn"}, "Did you mean 'svd'"),
    ],
)
def test_what_cannot_be_studied_is_refused(ratings, options, message):
    with pytest.raises(InputError, match=message):
        study(ratings, **options)


def test_each_trial_is_summed_up():
    ratings = tiny(unknown=0.2)
    given = ratings.to_frame().drop_nulls("rating")
    in_both = (given.group_by("user", "item").len()["len"] == 2).sum()
    found = rows(study(ratings), "each_trial", "trial")
    for trial in 1, 2:
        own = given.filter(trial=trial)["rating"]
        expected = [trial, len(own), own.mean(), own.is_in([1.0, 5.0]).mean(), in_both / len(own)]
        assert list(found[trial].values()) == pytest.approx(expected, rel=1e-5)
