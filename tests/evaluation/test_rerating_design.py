"""The parts that make the study fair: its splits, what a strategy may see, and its intervals."""

from dataclasses import replace

import numpy as np
import pytest

from rateagain.data.simulator import simulate
from rateagain.evaluation.rerating import robustness, study
from rateagain.evaluation.rerating.choices import queues, within
from rateagain.evaluation.rerating.results import Results
from rateagain.evaluation.rerating.split import Design, Split, default_splits
from rateagain.evaluation.rerating.trials import Trials
from rateagain.models.settings import settings_by_model
from rateagain.models.training import Training

RATINGS = simulate(30, 20, 2, density=0.6)


def design_of(ratings, splits=1):
    settings = settings_by_model(["item-mean", "bayes"], {"effort": "fast"})
    return Design(Trials(ratings, 1), splits, 0.1, 0, settings, ["item-mean"], ["item-mean"])


def flipped(ratings, rows):
    return replace(ratings, value=np.where(rows, 6 - ratings.value, ratings.value))


def test_ten_splits_test_every_pair_once():
    design = design_of(RATINGS)
    tested = np.concatenate([Split(design, number).test for number in range(10)])
    assert sorted(tested) == list(range(len(design.trials)))
    assert not np.array_equal(Split(design, 10).test, Split(design, 0).test)


def test_no_trial_of_a_test_pair_is_ever_trained_on(monkeypatch):
    split, trained, build = Split(design_of(RATINGS), 0), [], Training.of
    monkeypatch.setattr(Training, "of", lambda *given: trained.append(given[0]) or build(*given))
    for experiment in study._EXPERIMENTS:
        experiment.run(split)
    tested = split.trials.as_ratings(split.trials.raw, split.test).pair
    assert len(trained) > 30
    assert not any(np.isin(ratings.pair, tested).any() for ratings in trained)


def test_a_pair_first_rated_later_is_not_added_by_denoising():
    is_missing = (RATINGS.trial == 1) & (RATINGS.user < 5)
    trials = Trials(RATINGS.take(~is_missing), 1)
    is_late = trials.user < 5
    assert np.isnan(trials.denoised[trials.one_source][is_late]).all()
    assert not trials.can_ask[is_late].any()
    assert not np.isnan(trials.by_rules["first"]).any()


def test_an_unknown_answer_costs_a_question_and_leaves_the_rating():
    is_forgotten = (RATINGS.trial == 2) & (RATINGS.user < 5)
    trials = Trials(replace(RATINGS, value=np.where(is_forgotten, np.nan, RATINGS.value)), 1)
    own = trials.user < 5
    assert trials.can_ask.all()
    assert np.array_equal(trials.denoised[trials.one_source][own], trials.raw[own])


def test_a_thin_third_trial_is_not_the_one_source():
    ratings = simulate(30, 20, 4, density=0.6)
    trials = Trials(ratings.take((ratings.trial < 3) | (ratings.user < 5)), 1)
    assert trials.numbers == [1, 2, 3]
    assert trials.one_source.sources == (2,)


def test_surprise_chooses_training_pairs_without_seeing_test_ratings():
    split = Split(design_of(RATINGS), 0)
    is_test = ~split.is_train[split.trials.pair_of_rated]
    other = Split(design_of(flipped(RATINGS, is_test | (RATINGS.trial == 2))), 0)
    assert np.array_equal(queues(split, "surprise")[0], queues(other, "surprise")[0])


@pytest.mark.parametrize(
    ("strategy", "peeks"), [("noisy-users", False), ("noisy-users-hindsight", True)]
)
def test_only_hindsight_looks_at_answers_that_were_not_asked_for(strategy, peeks):
    split = Split(design_of(RATINGS), 0)
    lists = queues(split, strategy)
    assert sorted(lists[0]) == list(range(len(split.trials)))
    asked = within(0.4, lists)
    unasked = (RATINGS.trial == 2) & ~np.isin(split.trials.pair_of_rated, asked)
    other = Split(design_of(flipped(RATINGS, unasked)), 0)
    assert np.array_equal(within(0.4, queues(other, strategy)), asked) != peeks


def test_more_splits_of_the_same_ratings_do_not_shrink_an_interval_away():
    def width(splits):
        design = design_of(RATINGS, splits)
        done = [Split(design, number) for number in range(splits)]
        for split in done:
            robustness.run(split)
        results = Results(design, [(split.errors, split.shares) for split in done])
        error = results.estimate(results.rmse("item-mean", 1, "fixed"))
        return error.high - error.low

    assert width(100) == pytest.approx(width(10), rel=0.1)


def test_threads_change_no_result(monkeypatch):
    alone = study.study_rerating(RATINGS, "svd", splits=2).to_dict()
    monkeypatch.setattr(study, "_THREADED_PAIRS", 0)
    monkeypatch.setenv("RATEAGAIN_THREADS", "2")
    assert study.study_rerating(RATINGS, "svd", splits=2).to_dict() == alone


def test_the_number_of_splits_follows_the_size_of_the_data():
    sizes = 50, 2_400, 4_000, 10_000, 50_000, 200_000, 500_000, 10**8
    assert [default_splits(size, False) for size in sizes] == [100, 100, 100, 40, 10, 10, 4, 2]
    assert default_splits(2_400, is_costly=True) == 10
