import numpy as np
import polars as pl
import pytest

import rateagain as ra
from rateagain.models import histories
from rateagain.models.histories import Histories

MANY_USERS = pl.DataFrame({"user": np.arange(20_000), "item": np.arange(20_000) % 500, "rating": 4})


def test_a_fit_that_cannot_fit_is_refused_with_the_estimate(monkeypatch):
    monkeypatch.setenv("RATEAGAIN_MEMORY", "10M")
    with pytest.raises(ra.InputError, match=r"needs about 25.6 MB of memory.*10 MB"):
        ra.fit(MANY_USERS)
    fitted = ra.fit(MANY_USERS, model="item-mean")
    with pytest.raises(ra.InputError, match="recommend_batches"):
        fitted.recommend(n=100)
    assert len(next(fitted.recommend_batches(n=100)))


@pytest.mark.parametrize("trials", [1, 2])
def test_a_long_log_gives_the_same_histories_in_blocks(monkeypatch, trials):
    ratings = ra.simulate(users=60, items=40, trials=trials, repeated=0.2, unknown=0.1)
    ratings = ratings.take(np.random.default_rng(0).permutation(len(ratings)))
    whole = Histories.of(ratings)
    monkeypatch.setattr(histories, "ROWS_A_BLOCK", 64)
    for name, column in vars(Histories.of(ratings)).items():
        np.testing.assert_array_equal(column, getattr(whole, name), name)
