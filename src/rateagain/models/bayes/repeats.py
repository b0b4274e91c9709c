"""What more trials of one pair are worth: they average away its noise, but not personal taste."""

from typing import Any

import numpy as np

from rateagain.kernels.compiling import step


def worth_of_trials(trials: Any, noise_share: Any) -> Any:
    """The precision of the mean of some trials, as a multiple of one trial's."""
    return trials / (trials + noise_share * (np.float32(1) - trials))


worth_in_kernel = step(worth_of_trials)
