"""Sums of cosines between concepts and all that a person has rated.

Cosines of unit vectors are linear, so a history is summed into one vector first. A prediction then
takes one step for each link of its concept, however long the history.
"""

import numpy as np

from rateagain.data.arrays import Floats, Ints
from rateagain.kernels.compiling import kernel
from rateagain.models.histories import Histories
from rateagain.models.sparse import Runs, Sparse


@kernel
def _fill_sums(
    vectors: Sparse, ratings: Sparse, runs: Runs, asked: Ints, taste: Floats, sums: Floats
) -> None:
    """`taste` is scratch memory: two zeros for each concept."""
    starts, members, values = vectors
    for run in range(len(runs.rows)):
        first, last = ratings.starts[runs.rows[run]], ratings.starts[runs.rows[run] + 1]
        for entry in range(first, last):
            rated, rating = ratings.members[entry], np.float64(ratings.values[entry])
            # To the other kind, a concept is the unit vector along its own axis.
            taste[rated, 0] += 1
            taste[rated, 1] += rating
            for link in range(starts[rated], starts[rated + 1]):
                feature, weight = np.uint32(members[np.uint64(link)]), values[np.uint64(link)]
                taste[feature, 0] += weight
                taste[feature, 1] += weight * rating
        for pair in range(runs.starts[run], runs.starts[run + 1]):
            cosines = weighted = 0.0
            for link in range(starts[asked[pair]], starts[asked[pair] + 1]):
                feature, weight = np.uint32(members[np.uint64(link)]), values[np.uint64(link)]
                cosines += weight * taste[feature, 0]
                weighted += weight * taste[feature, 1]
            sums[0, pair], sums[1, pair] = cosines, weighted
        for entry in range(first, last):
            rated = ratings.members[entry]
            taste[rated, 0] = taste[rated, 1] = 0
            for link in range(starts[rated], starts[rated + 1]):
                feature = np.uint32(members[np.uint64(link)])
                taste[feature, 0] = taste[feature, 1] = 0


def cosine_sums(vectors: Sparse, histories: Histories, person: Ints, concept: Ints) -> Floats:
    """Two rows, with a column for each pair: the sums of cosine, and of cosine times rating."""
    ratings = Sparse.of_ratings(histories)
    taste, sums = np.zeros((len(vectors.starts) - 1, 2)), np.empty((2, len(concept)))
    _fill_sums(vectors, ratings, Runs.of(person), concept, taste, sums)
    return sums
