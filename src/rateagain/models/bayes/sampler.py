"""Blocked Gibbs sampling: all users given the items, then all items given the users."""

import numpy as np

from rateagain.data.arrays import Mask
from rateagain.models.bayes.block import Block
from rateagain.models.bayes.features import Described, Features, banded
from rateagain.models.bayes.posterior import Posterior, SideSummary, SideTotals, turn_towards
from rateagain.models.bayes.side import Side
from rateagain.models.histories import Matrix
from rateagain.models.training import Corpus
from rateagain.progress import tracked

_SETTLING_SWEEPS = 3
"""Until the factors fit at all, errors say nothing about who is noisy."""
_LEAST_BURN_IN = 6
_MOST_PRECISION = 1000.0
"""Beyond this, float32 cannot tell the errors from rounding."""
_GUESSED_NOISE_SHARE = 0.5
_GUESSED_REPEATS = 5
_MOST_NOISE_SHARE = 0.9
"""Trials also differ by the mood of a whole visit, which can make all error look like noise."""


def sample(
    corpus: Corpus, features: Features, of_items: Described, width: int, sweeps: int, seed: int
) -> Posterior:
    """Rows without ratings stay out of the chain, and get their prior."""
    census = corpus.census
    has_rated, is_rated = census.counts > 0, corpus.item_counts > 0
    newcomer = banded(features.from_directions(np.zeros_like(features.basis[:1]), np.zeros(1, int)))
    if corpus.pairs:
        random = np.random.default_rng(seed)
        blocks = corpus.users.kept(_block_of_users, is_rated, features)
        freedom = (census.counts + census.repeats)[has_rated]
        users = Side(blocks, freedom, newcomer.bands, width, random)
        blocks = corpus.items.kept(Block.of, has_rated, own=[of_items.columns])
        items = Side(blocks, corpus.item_counts[is_rated] * 1.0, of_items.bands, width, random)
        found = _run_chain(users, items, corpus, sweeps, random)
    else:
        sides = (SideSummary.guessed(len(each.bands), width) for each in (newcomer, of_items))
        found = Posterior(next(sides), next(sides), 0.5, _GUESSED_NOISE_SHARE, 0.25)
    return found._replace(
        users=found.users.extended(has_rated, newcomer.columns),
        items=found.items.extended(is_rated, of_items.columns[~is_rated]),
    )


def _block_of_users(part: Matrix, is_rated: Mask, features: Features) -> Block:
    return Block.of(part.by_user, is_rated, features.describe(part.by_user))


def _run_chain(
    users: Side, items: Side, corpus: Corpus, sweeps: int, random: np.random.Generator
) -> Posterior:
    census, units = corpus.census, (corpus.mean, corpus.deviation)
    scatter = census.scatter[census.counts > 0] / corpus.deviation**2
    pairs, repeats = corpus.pairs, float(census.repeats.sum())
    precision, noise_share = 2.0, _GUESSED_NOISE_SHARE
    burn_in = max(sweeps // 5, _LEAST_BURN_IN)
    totals = SideTotals(users), SideTotals(items)
    shared_totals = np.zeros(3)
    for sweep in tracked(range(sweeps), "Fitting"):
        guessed_scatter = _GUESSED_REPEATS * _GUESSED_NOISE_SHARE / precision
        trial_variance = (float(scatter @ users.precision) + guessed_scatter) / (
            repeats + _GUESSED_REPEATS
        )
        noise_share = min(trial_variance * precision, _MOST_NOISE_SHARE)
        for side, other in (users, items), (items, users):
            side.draw_rows(other, precision, units, noise_share)
            rate = 1 + float(side.squared_errors @ side.precision) / 2
            precision = min(random.gamma(2 + pairs / 2) / rate, _MOST_PRECISION)
            if sweep >= _SETTLING_SWEEPS:
                errors = precision * side.squared_errors
                if side is users:
                    errors += scatter / trial_variance
                side.draw_precisions(errors, also_steadiness=sweep % 4 == 0)
        if sweep >= burn_in:
            turn = turn_towards(items.means, totals[1].rows)
            for side_totals in totals:
                side_totals.add(turn)
            shared_totals += 1 / precision, noise_share, trial_variance
    kept = sweeps - burn_in
    return Posterior(totals[0].mean(kept), totals[1].mean(kept), *(shared_totals / kept).tolist())
