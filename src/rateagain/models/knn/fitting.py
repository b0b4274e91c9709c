"""Fitting the baselines of a kNN, and its margins to ratings that a trial run did not see."""

from dataclasses import replace

import numpy as np

from rateagain.data.arrays import Floats, Mask, sums_by
from rateagain.models.baselines import BIAS, NO_BIAS, PULL, Baselines
from rateagain.models.hiding import hidden_entries, without
from rateagain.models.histories import Histories
from rateagain.models.knn.method import Method
from rateagain.models.knn.settings import KnnSettings
from rateagain.models.sparse import Runs
from rateagain.models.training import Training


def fit_method(
    training: Training, settings: KnnSettings, seed: int, of_users: bool, mediated: bool = False
) -> Method:
    """Rows are users if `of_users`, and otherwise items."""
    # Slicing by this turns (user, item) into (row, column), and back.
    turn = 1 if of_users else -1
    units = training.mean, training.deviation
    pulls = (PULL, PULL) if settings.baselines else (0.0, NO_BIAS)[::turn]

    def baselines_of(by_user: Histories, by_item: Histories) -> Baselines:
        if not mediated:
            return Baselines.of(by_user, by_item, units, *pulls)
        # Each kind keeps its own mean, as a part of its concepts' biases.
        shift = _kind_offsets(by_user, training.concepts.is_topic, training.mean)
        by_user = replace(by_user, value=by_user.value - shift[by_user.item])
        by_item = replace(by_item, value=by_item.value - shift[by_item.person])
        baselines = Baselines.of(by_user, by_item, units, *pulls)
        baselines.items[:, BIAS] += shift / training.deviation
        return baselines

    whole = training.by_user if of_users else training.by_item
    row, hidden = hidden_entries(whole, np.random.default_rng(seed))
    column, truth = whole.item[hidden], whole.value[hidden]
    rows = without(whole, hidden)
    columns = rows.transposed()
    by_user, by_item = (rows, columns)[::turn]
    trial = Method(settings, baselines_of(by_user, by_item), mediated)

    users, runs = trial.baselines.profile(by_user), Runs.of(row // trial.rows_each)
    selves = trial.rows_of(runs.rows)
    own, other = (users, trial.baselines.items)[::turn]
    asking = trial.residuals(rows, own, other, selves)
    voting = trial.residuals(columns, other, own)
    inverse_lengths = voting.inverse_lengths(len(rows))
    lifts = trial.poll(asking, selves, voting, inverse_lengths, runs, column).lifts
    user, item = (row, column)[::turn]
    scores = trial.scores(users[user], item, lifts)
    reach = trial.baselines.calibrated_reach(users[user], item, scores, truth, training.scale)

    baselines = baselines_of(training.by_user, training.by_item)
    return Method(settings, replace(baselines, reach=reach), mediated)


def _kind_offsets(by_user: Histories, is_topic: Mask, mean: float) -> Floats:
    """For each concept, how far the mean rating of its kind lies above `mean`."""
    kind = is_topic.astype(np.intp)
    rated = kind[by_user.item]
    offsets = sums_by(rated, by_user.value - mean, 2) / np.bincount(rated, minlength=2).clip(1)
    return np.asarray(offsets[kind], np.float32)
