"""Each kernel against a plain NumPy twin."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rateagain.data.scale import Scale
from rateagain.errors import InputError
from rateagain.kernels.memory import aligned
from rateagain.kernels.threads import even_slices, thread_count
from rateagain.models.affinity import Affinity
from rateagain.models.affinity_kernels import CLOSED
from rateagain.models.bayes.echoes import echo_weights
from rateagain.models.bayes.features import Features
from rateagain.models.bayes.forecasts import fill_forecasts, fill_surprises
from rateagain.models.bayes.model import Bayes
from rateagain.models.bayes.noisiness import expected_noisiness, precision_belief
from rateagain.models.bayes.prior import Prior, PriorSampler
from rateagain.models.bayes.repeats import worth_of_trials
from rateagain.models.bayes.settings import BayesSettings
from rateagain.models.bayes.shard import Given, Shard
from rateagain.models.bayes.shocks import normal_shocks
from rateagain.models.bayes.triangles import factor_upper, solve_upper
from rateagain.models.best import best_open
from rateagain.models.companions import shared_sums
from rateagain.models.concepts import Concepts
from rateagain.models.histories import Histories
from rateagain.models.means import ItemMean
from rateagain.models.model import Forecast, NoSettings, People
from rateagain.models.ordering import order_by
from rateagain.models.panels import Panels
from rateagain.models.products import sum_rows
from rateagain.models.ranking import Audience, Ranker, Request
from rateagain.models.shortlist import like_probability, liking_on, shortlisted
from rateagain.models.spectrum import damping
from rateagain.models.training import Training


def training_of(rated, seed=0):
    """With a last, empty user and item, and some pairs rated twice."""
    random = np.random.default_rng(seed)
    user, item = np.nonzero(rated)
    user, item = np.r_[user, user[::3]], np.r_[item, item[::3]]
    value = random.integers(1, 6, len(user)).astype(float)
    shape = np.add(rated.shape, 1)
    return Training(
        Histories.gather(user, item, value, None, *shape),
        Scale(1, 5, 1),
        Concepts.unlinked(np.zeros(shape[1], bool)),
    )


def dense(rows, values=1.0):
    matrix = np.zeros((len(rows), rows.item_count))
    matrix[rows.person, rows.item] = values
    return matrix


@pytest.fixture(scope="module")
def training():
    """Three communities, with histories on both sides of the solver's batch size."""
    random = np.random.default_rng(1)
    at_home = np.arange(230)[:, None] % 3 == np.arange(170) % 3
    chance = np.where(at_home, 0.9, 0.15) * random.uniform(0.05, 1.1, (230, 1))
    return training_of(random.random(chance.shape) < chance)


@given(st.lists(st.integers(0, 9)))
def test_order_by_is_a_stable_argsort(keys):
    keys = np.array(keys, np.int32)
    assert order_by(keys, 10).tolist() == np.argsort(keys, kind="stable").tolist()


@given(st.lists(st.integers(0, 50), min_size=1), st.integers(1, 200))
def test_even_slices_cover_every_row_once(work, most):
    parts = even_slices(np.r_[0, np.cumsum(work)], most)
    assert [row for part in parts for row in range(len(work))[part]] == list(range(len(work)))


def test_trials_fold_into_a_mean_and_old_ones_fade():
    person, item = np.array([0, 0, 0, 1, 1]), np.array([1, 0, 1, 0, 0])
    value, year = np.array([2.0, 3, 4, 1, 4]), 365.25 * 86_400
    rows = Histories.gather(person, item, value, np.array([0, 0, np.nan, 0, year]), 2, 2)
    assert rows.item.tolist() == [0, 1, 0]
    assert rows.value.tolist() == [3, 3, 3]
    assert rows.trials.tolist() == [1, 2, 1.5]
    assert (rows.scatter[0], rows.repeats[0]) == (2, 1)


def test_sum_rows(training):
    rows = training.by_user
    table = np.random.default_rng(0).normal(size=(rows.item_count, 32))
    np.testing.assert_allclose(
        sum_rows(rows.starts, rows.item, table), dense(rows) @ table, atol=1e-4
    )


@pytest.mark.parametrize("width", [16, 48])
def test_solve_rows(training, width):
    rows, random, size = training.by_user, np.random.default_rng(2), width - 1
    design = aligned(random.normal(0, 0.3, (rows.item_count, width)))
    other_precision, own_precision = (
        random.uniform(0.5, 2, count).astype("f") for count in (rows.item_count, len(rows))
    )
    root = random.normal(size=(size, 2 * size))
    prior = root @ root.T / size
    prior_means = np.pad(random.normal(0, 0.2, (len(rows), size)), ((0, 0), (0, 1))).astype("f")
    shocks = random.normal(size=prior_means.shape).astype("f")
    given = Given(
        design, other_precision, 3, 2, 0.6, aligned(np.pad(prior, (0, 1))), np.eye(width, dtype="f")
    )
    shard = Shard.of(rows, prior_means, slice(0, len(rows)))

    solved = shard.solve(given, own_precision, shocks.copy())

    for row in range(len(rows)):
        own = slice(*rows.starts[row : row + 2])
        inputs, target = (
            design[rows.item[own], :-1],
            (rows.value[own] - 3) / 2 + design[rows.item[own], -1],
        )
        weight = other_precision[rows.item[own]] / (0.4 + 0.6 / rows.trials[own])
        weighted = inputs.T.astype(float) * weight * own_precision[row]
        precision = prior + weighted @ inputs
        mean = np.linalg.solve(precision, prior @ prior_means[row, :-1] + weighted @ target)
        draw = mean + np.linalg.solve(np.linalg.cholesky(precision).T, shocks[row, :-1])
        np.testing.assert_allclose(solved.means[row], np.r_[mean, 0], atol=2e-4)
        np.testing.assert_allclose(solved.draws[row], np.r_[draw, 0], atol=2e-4)
        errors = weight @ (target - inputs @ draw) ** 2
        assert solved.squared_errors[row] == pytest.approx(errors, rel=1e-3, abs=1e-3)


def damped(training):
    rows = training.by_user
    return dense(rows) * damping(rows.counts)[:, None] * damping(rows.item_counts)


def test_the_spectrum_matches_a_full_svd_and_trusts_only_what_was_planted(training):
    _, strengths, vectors = np.linalg.svd(damped(training))
    spectrum = training.spectrum
    np.testing.assert_allclose(spectrum.strengths[:100], strengths[:100], rtol=1e-3)
    np.testing.assert_allclose(np.abs(vectors[0] @ spectrum.item_vectors[:, 0]), 1, rtol=1e-4)
    assert (spectrum.trust[:3] > 0.7).all()
    assert (spectrum.trust[3:] < 0.4).all()


def test_companions(training):
    matrix, spectrum, rows = damped(training), training.spectrum, training.by_user
    broad = (spectrum.item_vectors * spectrum.strengths * (spectrum.trust > 0))[:, :16]
    left_over = matrix.T @ matrix - broad @ broad.T
    one_rater = (damping(rows.counts)[rows.person] ** 2).mean() * damping(rows.item_counts) ** 2
    size = np.sqrt(np.diag(left_over) + 20 * one_rater)
    ties = np.maximum(left_over / size / size[:, None], 0) * (1 - np.eye(len(size)))
    found = training.companions
    np.testing.assert_allclose(found.tie, -np.sort(-ties)[:, :32], atol=1e-5)
    np.testing.assert_allclose(found.tie, np.take_along_axis(ties, found.item, 1), atol=1e-5)


def test_echoes(training):
    rows, companions, random = training.by_user, training.companions, np.random.default_rng(3)
    design, profiles = (
        aligned(random.normal(0, 0.3, (n, 16))) for n in (rows.item_count, len(rows))
    )
    factors, rated = profiles @ design.T, dense(rows)
    profiles = np.hstack([profiles, random.random(profiles.shape, "f")])
    variances = random.random((rows.item_count, 2), "f")
    noise, doubt = profiles[:, -2, None] * variances[:, 0], profiles[:, -1, None] + variances[:, 1]
    surprises, *spreads = found = np.empty((3, len(rows.value)), "f")
    fill_surprises(rows.starts, rows.item, rows.value - 3, design, variances, profiles, found)
    for own, twin in zip(spreads, (noise, doubt), strict=True):
        np.testing.assert_allclose(own, twin[rows.person, rows.item], atol=1e-6)
    surprise = dense(rows, rows.value - 3) - factors * rated
    np.testing.assert_allclose(dense(rows, surprises), surprise, atol=1e-5)

    weights = echo_weights(shared_sums(rows, surprises, companions.item), companions)
    products, raters = (np.take_along_axis(m.T @ m, companions.item, 1) for m in (surprise, rated))
    evidence = np.maximum(products - 1.25 * np.sqrt(raters), 0) / (raters + 64)
    np.testing.assert_allclose(
        weights, 2.4 * evidence + 0.25 * (companions.tie / 0.2) ** 2.65, atol=1e-5
    )

    person, item = np.indices(rated.shape, np.int32).reshape(2, -1)
    expected, margins = np.empty((2, rated.size), "f")
    scratch = np.zeros((rows.item_count, 5), "f")
    fill_forecasts(
        *(person, item, rows.starts, rows.item, rows.value, rows.trials, profiles, scratch),
        *(expected, margins, np.array([3, 1, 1.3, 0.6, 0], "f"), design, variances),
        *(companions.item, weights, *training.themes.vectors),
    )
    echo = (surprise[:, companions.item] * weights).sum(2) / (
        1 + (rated[:, companions.item] * weights).sum(2)
    )
    known = dense(rows, 0.4 / (0.4 + 0.6 / rows.trials))
    variance = noise * (1 - 0.4 * known) + doubt * (1 - known) ** 2
    np.testing.assert_allclose(margins, 1.3 * np.sqrt(variance).ravel(), atol=1e-5)
    assert not scratch[:, :2].any()
    np.testing.assert_allclose(
        expected, (3 + factors + echo + known * (surprise - echo)).ravel(), atol=1e-5
    )


def test_affinity_and_ranking(training):
    rows, affinity = training.by_user, Affinity.of(training)
    rated, items = dense(rows), rows.item_count
    links = np.zeros((items, items))
    np.add.at(links, (np.arange(items)[:, None], affinity.links), affinity.link_weights)
    counts = rows.counts[:, None]
    say, pulls = counts / (counts + 10), dense(rows, np.minimum((rows.value - 1) / 2, 1))
    twin = (rated + affinity.popularity) @ affinity.encoder @ affinity.decoder.T
    twin -= twin @ links
    twin += (say * pulls + (1 + (1 - say) * counts) * affinity.popularity) @ links
    is_open = np.arange(items) % 7 != 0
    twin = np.where(is_open & (rated == 0), np.maximum(twin, affinity.floor), CLOSED)
    who, ceiling = np.arange(len(rows), dtype=np.int32), affinity.ceiling(is_open)
    np.testing.assert_allclose(affinity.of_people(rows, who, ceiling)[:, :items], twin, atol=1e-5)

    model = ItemMean.fit(training, NoSettings(), 0)
    people = People(rows, model.profile(rows))
    scores = twin * like_probability(model.predict(people, who, np.arange(items)), training.scale)
    lists = Ranker(model, affinity, training.scale).best(
        Audience(people, rows), who, Request(7, ceiling)
    )
    np.testing.assert_allclose(lists.score, -np.sort(-scores)[:, :7].ravel(), atol=1e-5)
    np.testing.assert_allclose(lists.score, scores[lists.place, lists.item], atol=1e-5)


def test_links_carry_only_what_is_unexpected():
    training = training_of(np.random.default_rng(0).random((600, 40)) < 0.5)
    plain = Affinity.of(training)
    links, weights = plain.links.copy(), np.zeros_like(plain.link_weights)
    plain = replace(plain, link_weights=weights.copy())
    links[0, 0], weights[0, 0] = 1, 0.5
    linked = replace(plain, links=links, link_weights=weights)
    who, ceiling = np.arange(601, dtype=np.int32), plain.ceiling(np.arange(41) < 40)
    before, after = (
        each.of_people(training.by_user, who, ceiling)[:, 1] for each in (plain, linked)
    )
    change, has_first = after / before - 1, dense(training.by_user)[:, 0] > 0
    assert change[600] == pytest.approx(0, abs=0.05)
    assert change[has_first & (before > 0)].mean() > 0.1
    assert change[~has_first & (before > 0)].mean() < -0.1


def test_affinity_flattens_where_nearly_everyone_rates_everything():
    training = training_of(np.random.default_rng(0).random((300, 40)) < 0.9)
    affinity = Affinity.of(training)
    everyone = np.arange(300, dtype=np.int32)
    values = affinity.of_people(training.by_user, everyone, affinity.ceiling(np.arange(41) < 40))
    values = np.ma.masked_equal(values, CLOSED)
    assert np.ma.median(values.max(axis=1) / values.min(axis=1)) < 1.1


def test_the_kernels_agree_on_a_processor_with_narrow_registers(tmp_path):
    narrow = {
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CPU_FEATURES": "",
        "NUMBA_CACHE_DIR": str(tmp_path),
    }
    command = [sys.executable, "-m", "pytest", __file__, "-q", "-k", "not narrow"]
    done = subprocess.run(command, env=os.environ | narrow, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_a_bad_thread_count_is_named(monkeypatch):
    monkeypatch.setenv("RATEAGAIN_THREADS", "many")
    with pytest.raises(InputError, match="RATEAGAIN_THREADS"):
        thread_count()


def test_a_triangle_is_found_and_solved_as_numpy_does():
    random = np.random.default_rng(0)
    rows, right = random.normal(size=(30, 11)), random.normal(size=(9, 5))
    upper = rows.T @ rows
    factor_upper(upper)
    assert np.allclose(upper, np.linalg.cholesky(rows.T @ rows).T)
    assert np.allclose(solve_upper(upper, right), np.linalg.solve(upper[:9, :9], right))


def test_drawn_priors_have_the_posteriors_means():
    random = np.random.default_rng(0)
    features = random.normal(size=(40, 2))
    rows = features @ random.normal(size=(2, 3)) + random.normal(size=(40, 3)) * [1, 2, 3]
    gram, cross, squares = features.T @ features, features.T @ rows, rows.T @ rows
    samplers = (PriorSampler(gram, 40, np.zeros(2, int), 3, random) for _ in range(4000))
    priors, precisions = zip(*(each.draw(cross, squares) for each in samplers), strict=True)
    effects = np.linalg.solve(gram + 5 * np.eye(2), cross)
    scatter = squares - cross.T @ effects + 50 * Prior.guessed(2, 3).covariance
    assert np.allclose(precisions[0] @ priors[0].covariance, np.eye(3))
    assert np.allclose(np.mean([each.effects for each in priors], 0), effects, atol=0.02)
    whitened = np.mean(precisions, 0) @ scatter / (40 + 50 + 3 + 1)
    assert np.allclose(whitened, np.eye(3), atol=0.012)


def test_shocks_are_standard_normal():
    shocks = normal_shocks(np.random.default_rng(0), 50_000, 16)
    assert np.allclose(np.cov(shocks, rowvar=False), np.eye(16), atol=0.02)
    assert np.allclose(np.quantile(shocks, [0.01, 0.5, 0.9]), [-2.326, 0, 1.282], atol=0.02)


def test_products_with_one_row_are_those_of_numpy():
    table = aligned(np.random.default_rng(0).normal(size=(21, 32)))
    assert np.allclose(Panels.of(table).products_with(20), table @ table[20], atol=1e-4)
    assert np.array_equal(Panels.of(table).rows(np.array([20, 3])), table[[20, 3]])


@pytest.mark.parametrize("n", [1, 7, 33, 50, 80])
def test_the_best_open_values_are_those_of_a_stable_sort(n):
    random = np.random.default_rng(n)
    values, is_open = random.choice([-1.0, 0, 1, 2], 50), random.random(50) < 0.7
    expected = [each for each in np.argsort(-values, kind="stable") if is_open[each]][:n]
    scores, numbers = best_open(values, is_open, n)
    assert (numbers.tolist(), scores.tolist()) == (expected, values[expected].tolist())


def test_folding_in_is_a_ridge_regression_with_a_noise_level_of_ones_own(training):
    model, rows = Bayes.fit(training, BayesSettings("fast"), 0), training.by_user
    design, prior = model.design[:, :-1].astype(float), np.linalg.inv(model.covariance)
    noise = model.error_variance * model.item_noisiness
    means, profiles = model.features.describe(rows) @ model.effects, model.profile(rows)
    for person in range(len(rows)):
        own = rows.entries(person)
        item, trials, precision = rows.item[own], rows.trials[own], 1
        target = (rows.value[own] - model.mean) / model.deviation + model.design[item, -1]
        weight = worth_of_trials(trials, model.noise_share) / (noise + model.item_doubt)[item]
        evidence, freedom = (1 / noise[item]).sum(), len(item) + rows.repeats[person]
        for _ in range(2):
            weighted = design[item].T * weight * precision
            pull = weighted @ target + prior @ means[person]
            taste = np.linalg.solve(weighted @ design[item] + prior, pull)
            variances = model.doubt.variances
            errors = weight @ (target - design[item] @ taste) ** 2
            errors += evidence * (variances / (1 + evidence * precision * variances)).sum()
            errors += rows.scatter[person] / (model.deviation**2 * model.trial_variance)
            precision = np.divide(*precision_belief(model.steadiness, freedom, errors))
        np.testing.assert_allclose(profiles[person, : len(taste)], taste, atol=1e-3)
        noisiness = expected_noisiness(model.steadiness, freedom, errors)
        assert model.noisiness(profiles)[person] == pytest.approx(noisiness, rel=1e-3)


def test_a_history_is_copied_without_each_entry(training):
    rows = training.by_user
    whole, copies = dense(rows)[3], rows.without_each(3, np.array([0, 2, rows.counts[3] - 1]))
    gone = [np.flatnonzero(whole - copy).tolist() for copy in dense(copies)]
    rated = np.flatnonzero(whole)
    assert gone == [[rated[0]], [rated[2]], [rated[-1]], []]


@pytest.mark.parametrize("n", [1, 10, 700])
def test_a_shortlist_is_that_of_scoring_everything_when_likes_are_rare(n):
    random, scale = np.random.default_rng(n), Scale(1, 5, 1)
    affinity = np.where(random.random((9, 640)) < 0.1, CLOSED, random.random((9, 640), "f") ** 4)
    mean = random.normal(np.linspace(0, 4, 9)[:, None], 1, affinity.shape)

    def predict(person, item):
        return Forecast(mean[person, item], np.ones(len(item)))

    lists = shortlisted(affinity, np.arange(9, dtype=np.int32), n, predict, liking_on(scale))
    scores = affinity / (1 + 9 ** (3.5 - mean))
    for person, own in enumerate(scores):
        expected = [item for item in np.argsort(-own)[:n] if own[item] > 0]
        assert lists.item[lists.place == person].tolist() == expected
    np.testing.assert_allclose(lists.score, scores[lists.place, lists.item], rtol=1e-5)
    assert np.array_equal(lists.mean, mean[lists.place, lists.item])


def test_companions_of_rarely_rated_items():
    """Their few shared items are looked up, where a popular item's are scanned."""
    rated = np.zeros((300, 400), bool)
    rated[np.arange(300), np.arange(300) // 3 * 2] = True
    rated[np.arange(300), np.arange(300) // 3 * 2 + 1] = True
    companions = training_of(rated).companions
    assert companions.item[:200, 0].tolist() == (np.arange(200) ^ 1).tolist()
    assert not companions.tie[:200, 1:].any()


@pytest.mark.parametrize(("fewest", "lengths"), [(20, [0.55, 0.75, 1, 1]), (4, [1, 1, 1, 1])])
def test_a_history_that_has_just_begun_has_a_fainter_direction(fewest, lengths):
    features = Features(np.zeros((1, 16), "f"), 0.0, fewest, 100, 3.0)
    described = features.from_directions(np.ones((4, 16), "f"), np.array([2, 10, 20, 500]))
    np.testing.assert_allclose(np.linalg.norm(described[:, 2:], axis=1), lengths, rtol=1e-6)
    np.testing.assert_allclose(described[2:, 1], np.log([20, 100]) - 3, atol=1e-6)
