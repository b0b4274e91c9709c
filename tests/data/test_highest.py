import numpy as np
import pytest

from rateagain.data.sorting import highest


@pytest.mark.parametrize("n", [1, 7, 49, 50, 80])
def test_the_highest_are_those_of_a_stable_sort_with_ties_and_gaps(n):
    values = np.random.default_rng(n).choice([0.0, 1, 2, 3, np.nan], 50)
    assert highest(values, n).tolist() == np.argsort(-values, kind="stable")[:n].tolist()
