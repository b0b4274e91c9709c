"""One side's half of a Gibbs sweep."""

from functools import reduce
from itertools import accumulate, pairwise, starmap
from operator import add

import numpy as np

from rateagain.data.arrays import Floats, Ints
from rateagain.kernels.memory import aligned_zeros
from rateagain.models.bayes.block import Block
from rateagain.models.bayes.noisiness import (
    USUAL_STEADINESS,
    Steadiness,
    expected_noisiness,
    precision_belief,
)
from rateagain.models.bayes.prior import Prior, PriorSampler, for_solver
from rateagain.models.bayes.shard import Given, as_design
from rateagain.models.parts import Parts, stacked


class Side:
    """The chain's state for the users, or for the items. Their ratings stay in the `blocks`."""

    def __init__(
        self,
        blocks: Parts[Block],
        freedom: Floats,
        bands: Ints,
        width: int,
        random: np.random.Generator,
    ) -> None:
        rows, shards, grams = zip(*blocks.each(Block.summary), strict=True)
        self._blocks = blocks
        self._cuts = list(starmap(slice, pairwise(accumulate(rows, initial=0))))
        self._shard_randoms = [random.spawn(count) for count in shards]
        self._random = random
        self._freedom = freedom
        self._steadiness = Steadiness(freedom)

        count, self.gram = len(freedom), np.sum(grams, axis=0)
        self._priors = PriorSampler(self.gram, count, bands, width - 1, random)
        self.prior = Prior.guessed(len(bands), width - 1)
        self._padded_prior = self.prior.padded()
        self.steadiness = USUAL_STEADINESS
        self.means: Floats = np.zeros((count, width), np.float32)
        self.design = as_design(self.means, aligned_zeros(count, width))
        # Smaller factors would shrink the next prior, which then takes many sweeps to recover.
        spread = np.sqrt(self.prior.covariance[0, 0], dtype=np.float32)
        self.design[:, :-2] = spread * random.standard_normal((count, width - 2), np.float32)
        self.precision = np.ones(count, np.float32)
        self.noisiness: Floats = np.ones(count)
        self.squared_errors = np.zeros(count)

    def draw_rows(
        self, other: "Side", precision: float, units: tuple[float, float], noise_share: float
    ) -> None:
        given = Given(other.design, other.precision, *units, noise_share, *self._padded_prior)
        precisions = [self.precision[cut] * np.float32(precision) for cut in self._cuts]
        drawn = self._blocks.each(Block.draw, given, own=(precisions, self._shard_randoms))
        means, designs, errors, crosses, squares, randoms = zip(*drawn, strict=True)
        self.means, self.design, self.squared_errors = map(stacked, (means, designs, errors))
        self._shard_randoms = list(randoms)
        cross, square = reduce(add, crosses), reduce(add, squares)
        self.prior, prior_precision = self._priors.draw(cross[:, :-1], square[:-1, :-1])
        self._padded_prior = for_solver(prior_precision, self.prior.effects)

    def draw_precisions(self, errors: Floats, also_steadiness: bool) -> None:
        """Given each row's squared errors, in units of the usual variance."""
        if also_steadiness:
            self.steadiness = self._steadiness.likeliest(errors)
        shape, rate = precision_belief(self.steadiness, self._freedom, errors)
        self.precision = (self._random.standard_gamma(shape) / rate).astype(np.float32)
        self.noisiness = expected_noisiness(self.steadiness, self._freedom, errors)
